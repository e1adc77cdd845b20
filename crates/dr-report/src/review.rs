//! What is wrong with a project's data.

mod schema;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;

use dr_research::{Project, TrustSummary, layout};
use dr_scoring::{Grounding, Verdict, name_key};
use dr_text::truncate;
use serde::Serialize;

use crate::corpus::{self, Corpus, Entry};
use crate::table::Row;
use crate::{entity, field};

const MOST_QUOTED_CHARS: usize = 100;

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
    pub fn of(project: &Project) -> Self {
        let corpus = Corpus::read(project);
        let entries = corpus.entries(project);
        let mut review = Self {
            files: corpus.files.len(),
            entries: entries.len(),
            trust: corpus::trust(&entries).into(),
            ..Self::default()
        };
        review.check_files(&corpus);
        schema::check(project, &corpus, &mut review);
        review.check_claims(&entries);
        review.check_entities(&entries);
        review.check_gaps(&entries);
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
        review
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

    fn check_files(&mut self, corpus: &Corpus) {
        for unreadable in &corpus.unreadable {
            let (file, error) = (&unreadable.file, unreadable.error.to_string());
            let problem = error.strip_prefix(&format!("{file}: ")).unwrap_or(&error);
            self.add(Severity::Critical, Check::Unreadable, file, problem);
        }
        for data in &corpus.files {
            for item in data.sidecar.unreadable() {
                let message = format!(
                    "an item lacks a `field_name`, a `claim_text` or a known `verdict`: {}",
                    truncate(&item.to_string(), MOST_QUOTED_CHARS)
                );
                self.warn(Check::Unreadable, &layout::sidecar(&data.path), message);
            }
        }
    }

    fn check_claims(&mut self, entries: &[Entry<'_>]) {
        let mut unquoted = BTreeMap::<_, usize>::new();
        for entry in entries {
            for (claim, record) in &entry.claims {
                let verdict = record.map(|record| record.verdict());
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
                    Grounding::SourceMissing if url.is_empty() => {
                        "has a quote and no source".into()
                    }
                    Grounding::SourceMissing => format!("cites {url}, which does not exist"),
                    Grounding::NoQuote => {
                        *unquoted.entry(entry.file).or_default() += 1;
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
        }
        for (file, count) in unquoted {
            self.warn(
                Check::Quote,
                file,
                format_args!("claims with no quote: {count}"),
            );
        }
    }

    fn check_entities(&mut self, entries: &[Entry<'_>]) {
        let mut names = HashMap::new();
        for group in entity::group(entries) {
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
    }

    fn check_gaps(&mut self, entries: &[Entry<'_>]) {
        let mut tallies = BTreeMap::<_, (usize, usize)>::new();
        for entry in entries {
            for (name, value) in field::fields(entry) {
                let (missing, all) = tallies.entry((entry.file, name)).or_default();
                *missing += usize::from(field::is_gap(value));
                *all += 1;
            }
        }
        tallies.retain(|_, (missing, _)| *missing > 0);
        for ((file, field), (missing, entries)) in tallies {
            if missing * 2 > entries {
                let message = format!("`{field}` has no value in {missing} of {entries} entries");
                self.warn(Check::NotFound, file, message);
            }
            self.not_found.push(FieldGap {
                file: file.into(),
                field: field.into(),
                missing,
                entries,
            });
        }
        self.not_found
            .sort_by(|a, b| (b.missing * a.entries).cmp(&(a.missing * b.entries)));
    }
}
