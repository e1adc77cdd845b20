//! What is wrong with a project's data.

mod claims;
mod issue;
mod schema;

use std::collections::{BTreeMap, HashMap};

use dr_agent::Sources;
use dr_research::{ClaimChecker, Project, ProjectError, TrustSummary, layout};
use dr_scoring::{Trust, name_key};
use dr_text::truncate;
use serde::Serialize;

use self::issue::Issues;
pub use self::issue::{Check, Issue, Severity};
use crate::checking::Checking;
use crate::conclusions::Conclusions;
use crate::data::{EntryAt, ProjectData};
use crate::entry::Entry;
use crate::field;
use crate::row::Row;
use crate::unread::{self, Unread};

const MOST_QUOTED_CHARS: usize = 100;

/// By file and field, how many entries lack a value, and how many have the field.
type Gaps<'a> = BTreeMap<(&'a str, String), (usize, usize)>;

/// The faults and gaps in a project's data.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// How many data files were read.
    pub files: usize,
    /// How many entries they hold.
    pub entries: usize,
    /// The tally of their claims.
    pub trust: TrustSummary,
    /// Critical ones first, then by check.
    pub issues: Vec<Issue>,
    /// Each field that some entry lacks a value for, the emptiest first.
    pub not_found: Vec<FieldGap>,
    /// Each field of a schema that no entry about some entity speaks of. These count entities.
    pub never_looked_for: Vec<FieldGap>,
}

/// How often a field has no value in one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FieldGap {
    /// The file.
    pub file: String,
    /// The field.
    pub field: String,
    /// Entries that have no value for it.
    pub missing: usize,
    /// Entries that have the field.
    pub entries: usize,
}

/// What is counted as the entries pass.
#[derive(Default)]
struct Tally<'a> {
    trust: Trust,
    conclusions: Conclusions,
    unquoted: BTreeMap<&'a str, usize>,
    not_found: Gaps<'a>,
    never_looked_for: Gaps<'a>,
    /// The first entry of the last entity of each name, by file.
    names: HashMap<(&'a str, String), usize>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, at: EntryAt, entry: &Entry<'a>) {
        self.trust += entry.trust();
        self.conclusions.add(at, entry);
        for (name, value) in field::fields(entry) {
            let (missing, all) = self.not_found.entry((entry.file, name.into())).or_default();
            *missing += usize::from(field::is_gap(value));
            *all += 1;
        }
    }
}

impl Review {
    /// As [`checked`](Self::checked), but it reads no source, and so cannot see that one has changed.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn of(project: &Project) -> Result<Self, ProjectError> {
        unread::finish(Self::checked(project, &Unread))
    }

    /// Checks every data file, and looks each quote up again in `sources`. A file that cannot be
    /// read is an issue like any other.
    ///
    /// # Errors
    ///
    /// If a file changes while it is read.
    pub async fn checked(project: &Project, sources: &dyn Sources) -> Result<Self, ProjectError> {
        let all_data = ProjectData::read(project);
        let mut issues = Issues::default();
        issues.check_files(&all_data)?;
        let survey = schema::check(project, &all_data, &mut issues)?;

        let mut tally = Tally::default();
        let mut checker = ClaimChecker::new(project, sources)?;
        let mut entries = Checking::new(project, &all_data, survey.places());
        for places in survey.entities() {
            let group = entries.take(places.len(), &mut checker).await?;
            for (&at, entry) in places.iter().zip(&group) {
                tally.add(at, entry);
                *tally.unquoted.entry(entry.file).or_default() += claims::check(entry, &mut issues);
            }
            issues.check_entity(&group, &mut tally);
        }
        for (file, count) in tally.unquoted.into_iter().filter(|(_, count)| *count > 0) {
            let message = format_args!("claims with no quote: {count}");
            issues.warn(Check::Quote, file, message);
        }
        for citation in checker.check_memos().await? {
            tally.trust.count_memo(citation.grounding);
            if citation.grounding.is_unsupported() {
                issues.add(Severity::Critical, Check::Quote, &citation.file, &citation);
            }
        }
        for it in tally.conclusions.marked(&all_data)? {
            let message = format_args!("{}: {}", it.name, it.reasons);
            issues.warn(Check::Conclusion, it.file, message);
        }
        let (not_found, never_looked_for) =
            (ranked(tally.not_found), ranked(tally.never_looked_for));
        issues.check_gaps(&not_found, &never_looked_for);

        let Issues(mut issues) = issues;
        issues.extend(project.warnings().into_iter().map(|message| Issue {
            severity: Severity::Warning,
            check: Check::Project,
            file: None,
            message,
        }));
        issues.sort_by_key(|issue| (issue.severity, issue.check));
        Ok(Self {
            files: all_data.files.len(),
            entries: survey.entries(),
            trust: tally.trust.into(),
            issues,
            not_found,
            never_looked_for,
        })
    }

    /// How many issues are critical.
    pub fn critical(&self) -> usize {
        self.issues
            .iter()
            .filter(|issue| issue.severity == Severity::Critical)
            .count()
    }
}

impl Issues {
    fn check_files(&mut self, all_data: &ProjectData) -> Result<(), ProjectError> {
        for unreadable in &all_data.unreadable {
            let (file, error) = (&unreadable.file, unreadable.error.to_string());
            let problem = error.strip_prefix(&format!("{file}: ")).unwrap_or(&error);
            self.add(Severity::Critical, Check::Unreadable, file, problem);
        }
        for data in all_data.files.iter() {
            for item in data.non_records() {
                let message = format!(
                    "an item lacks a `field_name`, a `claim_text` or a known `verdict`: {}",
                    truncate(&item?.to_string(), MOST_QUOTED_CHARS)
                );
                self.warn(Check::Unreadable, &layout::sidecar(data.path()), message);
            }
        }
        Ok(())
    }

    fn check_entity<'a>(&mut self, group: &[Entry<'a>], tally: &mut Tally<'a>) {
        let Some(first) = group.first() else { return };
        let row = Row::merge(0, group, |_, _| 0);
        let asked = row.cells.keys().map(|field| (field, 0));
        for (field, is_missing) in asked.chain(row.never_looked_for.iter().map(|it| (it, 1))) {
            let (missing, all) = tally
                .never_looked_for
                .entry((first.file, field.clone()))
                .or_default();
            (*missing, *all) = (*missing + is_missing, *all + 1);
        }
        for (field, cell) in row.conflicts() {
            let values = cell
                .values
                .iter()
                .map(|value| truncate(&value.text, MOST_QUOTED_CHARS));
            let values = values.collect::<Vec<_>>().join(" vs ");
            self.warn(
                Check::Conflict,
                first.file,
                format_args!("{}: `{field}` is {values}", row.name),
            );
        }
        // A later phase is meant to come back to an entity, so only one file's repeats count.
        for repeats in group.chunk_by(|one, other| one.file == other.file) {
            if let [first, _, ..] = repeats {
                let places: Vec<_> = repeats
                    .iter()
                    .map(|it| (it.index + 1).to_string())
                    .collect();
                let message = format!("entries {} are all about {}", places.join(", "), row.name);
                self.warn(Check::Duplicate, first.file, message);
            }
        }
        if let Some(earlier) = tally
            .names
            .insert((first.file, name_key(&row.name)), first.index + 1)
        {
            let (place, name) = (first.index + 1, &row.name);
            let message =
                format!("entries {earlier} and {place} are both called {name}, but share no site");
            self.warn(Check::Duplicate, first.file, message);
        }
    }

    fn check_gaps(&mut self, not_found: &[FieldGap], never_looked_for: &[FieldGap]) {
        let is_most = |gap: &&FieldGap| gap.missing * 2 > gap.entries;
        for gap in not_found.iter().filter(is_most) {
            let FieldGap {
                file,
                field,
                missing,
                entries,
            } = gap;
            let message = format!("`{field}` has no value in {missing} of {entries} entries");
            self.warn(Check::NotFound, file, message);
        }
        for gap in (never_looked_for.iter().filter(is_most)).filter(|gap| gap.missing > 1) {
            let FieldGap {
                file,
                field,
                missing,
                entries,
            } = gap;
            let message =
                format!("`{field}` was never looked for in {missing} of {entries} entities");
            self.warn(Check::NeverLookedFor, file, message);
        }
    }
}

/// The fields that have gaps, the emptiest first.
fn ranked(tallies: Gaps<'_>) -> Vec<FieldGap> {
    let gap = |((file, field), (missing, entries)): ((&str, _), _)| FieldGap {
        file: file.into(),
        field,
        missing,
        entries,
    };
    let mut gaps: Vec<_> = tallies.into_iter().map(gap).collect();
    gaps.retain(|gap| gap.missing > 0);
    gaps.sort_by(|a, b| (b.missing * a.entries).cmp(&(a.missing * b.entries)));
    gaps
}
