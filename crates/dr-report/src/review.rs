//! What is wrong with a project's data.

mod schema;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;

use dr_research::{Project, ProjectError, TrustSummary, layout};
use dr_scoring::{Grounding, Verdict, name_key};
use dr_text::truncate;
use serde::Serialize;

use crate::corpus::{Corpus, Entry, Survey};
use crate::field;
use crate::table::Row;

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
}

/// One fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Issue {
    /// How much it matters.
    pub severity: Severity,
    /// Its kind.
    pub check: Check,
    /// The file that it is in, if it is in one.
    pub file: Option<String>,
    /// What is wrong, and where in the file.
    pub message: String,
}

/// How much an [`Issue`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The data should not be relied on until it is put right.
    Critical,
    /// It deserves a look.
    Warning,
}

/// A kind of [`Issue`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// A data file, a sidecar or an item of a sidecar cannot be read.
    Unreadable,
    /// An entry lacks something required, or departs from its schema.
    Schema,
    /// A claim's quote is not in its source, its source is missing, or it has no quote.
    Quote,
    /// A refuted value is still in the data.
    Refuted,
    /// An entity has values that disagree.
    Conflict,
    /// Entries of one file are about one entity, or two entities have one name.
    Duplicate,
    /// Most entries of a file have no value for a field.
    NotFound,
    /// Something is odd about the project's plan files.
    Project,
}

/// How often a field is empty or `NOT_FOUND` in one file.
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
        let corpus = Corpus::read(project);
        let mut review = Self::default();
        review.check_files(&corpus)?;
        schema::check(project, &corpus, &mut review)?;

        let (mut unquoted, mut gaps) = (BTreeMap::new(), Gaps::new());
        let survey = corpus.survey(|_, entry| {
            *unquoted.entry(entry.file).or_insert(0) += review.check_claims(entry);
            for (name, value) in field::fields(entry) {
                let (missing, all) = gaps.entry((entry.file, name.into())).or_default();
                *missing += usize::from(field::is_gap(value));
                *all += 1;
            }
        })?;
        for (file, count) in unquoted.into_iter().filter(|(_, count)| *count > 0) {
            let message = format_args!("claims with no quote: {count}");
            review.warn(Check::Quote, file, message);
        }
        review.check_entities(&corpus, &survey)?;
        review.check_gaps(gaps);
        review.files = corpus.files.len();
        (review.entries, review.trust) = (survey.entries(), survey.trust.into());
        review
            .issues
            .extend(project.warnings().into_iter().map(|message| Issue {
                severity: Severity::Warning,
                check: Check::Project,
                file: None,
                message,
            }));
        review
            .issues
            .sort_by_key(|issue| (issue.severity, issue.check));
        Ok(review)
    }

    /// How many issues are critical.
    pub fn critical(&self) -> usize {
        self.issues
            .iter()
            .filter(|issue| issue.severity == Severity::Critical)
            .count()
    }

    fn add(&mut self, severity: Severity, check: Check, file: &str, message: impl Display) {
        let (file, message) = (Some(file.to_owned()), message.to_string());
        self.issues.push(Issue {
            severity,
            check,
            file,
            message,
        });
    }

    fn warn(&mut self, check: Check, file: &str, message: impl Display) {
        self.add(Severity::Warning, check, file, message);
    }

    fn check_files(&mut self, corpus: &Corpus<'_>) -> Result<(), ProjectError> {
        for unreadable in &corpus.unreadable {
            let (file, error) = (&unreadable.file, unreadable.error.to_string());
            let problem = error.strip_prefix(&format!("{file}: ")).unwrap_or(&error);
            self.add(Severity::Critical, Check::Unreadable, file, problem);
        }
        for data in &corpus.files {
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

    fn check_entities(&mut self, corpus: &Corpus<'_>, survey: &Survey) -> Result<(), ProjectError> {
        let mut names = HashMap::new();
        for places in survey.entities() {
            let group = corpus.entries(&places)?;
            let Some(first) = group.first() else { continue };
            let row = Row::merge(0, &group, &mut Vec::new());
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
        Ok(())
    }

    fn check_gaps(&mut self, mut tallies: Gaps<'_>) {
        tallies.retain(|_, (missing, _)| *missing > 0);
        for ((file, field), (missing, entries)) in tallies {
            if missing * 2 > entries {
                let message = format!("`{field}` has no value in {missing} of {entries} entries");
                self.warn(Check::NotFound, file, message);
            }
            self.not_found.push(FieldGap {
                file: file.into(),
                field,
                missing,
                entries,
            });
        }
        self.not_found
            .sort_by(|a, b| (b.missing * a.entries).cmp(&(a.missing * b.entries)));
    }
}
