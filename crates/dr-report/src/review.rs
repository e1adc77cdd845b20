//! What is wrong with a project's data.

mod issue;
mod schema;

use std::collections::{BTreeMap, HashMap};

use dr_research::{Project, ProjectError, TrustSummary, layout};
use dr_scoring::{Grounding, Verdict, name_key};
use dr_text::truncate;
use serde::Serialize;

use self::issue::Issues;
pub use self::issue::{Check, Issue, Severity};
use crate::data::{ProjectData, Survey};
use crate::entry::Entry;
use crate::field;
use crate::row::Row;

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

impl Review {
    /// Checks every data file. One that cannot be read is an issue like any other.
    ///
    /// # Errors
    ///
    /// If a file changes while it is read.
    pub fn of(project: &Project) -> Result<Self, ProjectError> {
        let all_data = ProjectData::read(project);
        let mut issues = Issues::default();
        issues.check_files(&all_data)?;
        schema::check(project, &all_data, &mut issues)?;

        let (mut unquoted, mut gaps) = (BTreeMap::new(), Gaps::new());
        let survey = all_data.survey(|_, entry| {
            *unquoted.entry(entry.file).or_insert(0) += issues.check_claims(entry);
            for (name, value) in field::fields(entry) {
                let (missing, all) = gaps.entry((entry.file, name.into())).or_default();
                *missing += usize::from(field::is_gap(value));
                *all += 1;
            }
        })?;
        for (file, count) in unquoted.into_iter().filter(|(_, count)| *count > 0) {
            let message = format_args!("claims with no quote: {count}");
            issues.warn(Check::Quote, file, message);
        }
        let never_looked_for = ranked(issues.check_entities(&all_data, &survey)?);
        let not_found = ranked(gaps);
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
            trust: survey.trust.into(),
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
    fn check_files(&mut self, all_data: &ProjectData<'_>) -> Result<(), ProjectError> {
        for unreadable in &all_data.unreadable {
            let (file, error) = (&unreadable.file, unreadable.error.to_string());
            let problem = error.strip_prefix(&format!("{file}: ")).unwrap_or(&error);
            self.add(Severity::Critical, Check::Unreadable, file, problem);
        }
        for data in &all_data.files {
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

    /// Gives how many of its claims have no quote.
    fn check_claims(&mut self, entry: &Entry<'_>) -> usize {
        let mut unquoted = 0;
        for (claim, record) in &entry.claims {
            let verdict = record.as_ref().map(|record| record.verdict());
            let about = || format!("{}: `{}`", entry.label(), claim.field_name);
            if verdict == Some(Verdict::Refuted) {
                let value = field::text(&claim.value);
                let message = format!(
                    "{} is refuted: {}",
                    about(),
                    truncate(&value, MOST_QUOTED_CHARS)
                );
                self.warn(Check::Refuted, entry.file, message);
            }
            let url = truncate(&claim.source_url, 2 * MOST_QUOTED_CHARS);
            let problem = match claim.grounding {
                Grounding::QuoteNotFound => format!("has a quote that is not in {url}"),
                Grounding::SourceMissing if url.is_empty() => "has a quote and no source".into(),
                Grounding::SourceMissing => format!("cites {url}, which does not exist"),
                Grounding::NoQuote => {
                    unquoted += 1;
                    continue;
                }
                Grounding::Quoted | Grounding::Unchecked => continue,
            };
            // Such a claim is confirmed only if the adversary brought a quote that was found.
            let is_rescued = verdict == Some(Verdict::Confirmed);
            let severity = if is_rescued {
                Severity::Warning
            } else {
                Severity::Critical
            };
            self.add(
                severity,
                Check::Quote,
                entry.file,
                format_args!("{} {problem}", about()),
            );
        }
        unquoted
    }

    /// Gives how often each field was never looked for.
    fn check_entities<'a>(
        &mut self,
        all_data: &'a ProjectData<'_>,
        survey: &Survey,
    ) -> Result<Gaps<'a>, ProjectError> {
        let (mut names, mut gaps) = (HashMap::new(), Gaps::new());
        for places in survey.entities() {
            let group = all_data.entries(&places)?;
            let Some(first) = group.first() else { continue };
            let row = Row::merge(0, &group, &mut Vec::new());
            let asked = row.cells.keys().map(|field| (field, 0));
            for (field, is_missing) in asked.chain(row.never_looked_for.iter().map(|it| (it, 1))) {
                let (missing, all) = gaps.entry((first.file, field.clone())).or_default();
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
                    let message =
                        format!("entries {} are all about {}", places.join(", "), row.name);
                    self.warn(Check::Duplicate, first.file, message);
                }
            }
            if let Some(earlier) = names.insert((first.file, name_key(&row.name)), first.index + 1)
            {
                let (place, name) = (first.index + 1, &row.name);
                let message = format!(
                    "entries {earlier} and {place} are both called {name}, but share no site"
                );
                self.warn(Check::Duplicate, first.file, message);
            }
        }
        Ok(gaps)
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
