use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use crate::code_quote;
use crate::{DiscardReason, Discarded, EvidenceKind, Finding, Fingerprint, Layer, Supported};

/// How many places of a repeated quote are weighed to find the nearest.
const MOST_PLACES: usize = 32;
const DOCUMENTS: [&str; 6] = ["adoc", "markdown", "md", "mdx", "rst", "txt"];

/// Which version of a file is wanted. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Revision {
    /// The file as it is now.
    Current,
    /// The file before the change under review. A deleted line is evidence too.
    Base,
}

/// Looks evidence up.
pub struct Examiner<F> {
    read: F,
    files: HashMap<(String, Revision), Option<File>>,
    test_output: Option<String>,
}

impl<F: FnMut(&str, Revision) -> Option<String>> Examiner<F> {
    /// An examiner that asks `read` for the text at a path, at most once for each revision.
    ///
    /// The paths come from findings, and so from models: `read` must refuse those that lead
    /// outside the project.
    pub fn new(read: F) -> Self {
        Self {
            read,
            files: HashMap::new(),
            test_output: None,
        }
    }

    /// Looks `test_output` evidence up in `output`. Without this, none is found.
    #[must_use]
    pub fn with_test_output(mut self, output: impl Into<String>) -> Self {
        self.test_output = Some(output.into());
        self
    }

    /// Checks the evidence of `finding`, and corrects its line.
    ///
    /// Matching forgives white space. In a document, such as a Markdown file, it also forgives
    /// letter case and typography, but never a changed word. Words that only the base holds are
    /// marked as [removed](crate::Evidence::removed). Code makes the findings of
    /// [`Layer::Floor`], so their excerpts are taken on trust.
    ///
    /// # Errors
    ///
    /// If the evidence is absent, or not in its source.
    pub fn examine(&mut self, mut finding: Finding) -> Result<Supported, Discarded> {
        let evidence = &finding.evidence;
        if evidence.kind == EvidenceKind::Absent {
            let detail = "it offers no evidence".to_owned();
            return Err(Discarded::new(
                DiscardReason::AbsentEvidence,
                detail,
                finding,
            ));
        }
        let fingerprint = match (finding.source_layer, evidence.kind) {
            (Layer::Floor, _) => Ok(self.trust(&finding)),
            (_, EvidenceKind::FileQuote) => self.find_in_file(&mut finding),
            _ => self.find_in_test_output(&finding),
        };
        match fingerprint {
            Ok(fingerprint) => Ok(Supported {
                finding,
                fingerprint,
                waiver: None,
                duplicates: Vec::new(),
            }),
            Err(detail) => Err(Discarded::new(
                DiscardReason::QuoteNotFound,
                detail,
                finding,
            )),
        }
    }

    fn trust(&mut self, finding: &Finding) -> Fingerprint {
        let evidence = &finding.evidence;
        let is_quote = evidence.kind == EvidenceKind::FileQuote;
        let revision = match evidence.removed {
            true => Revision::Base,
            false => Revision::Current,
        };
        let copy = evidence.source.line.filter(|_| is_quote).and_then(|line| {
            let file = self.file(&evidence.source.path, revision)?;
            Some(file.lines.get(line.checked_sub(1)?)?.copy)
        });
        Fingerprint::of(finding, &evidence.excerpt, copy.unwrap_or(0))
    }

    fn find_in_test_output(&self, finding: &Finding) -> Result<Fingerprint, String> {
        let excerpt = &finding.evidence.excerpt;
        match &self.test_output {
            None => Err("no tests were run, so there is no output to quote".into()),
            Some(output) if find(output, excerpt, false).is_none() => {
                Err("the excerpt is not in the test output".into())
            }
            Some(_) => Ok(Fingerprint::of(finding, excerpt, 0)),
        }
    }

    fn find_in_file(&mut self, finding: &mut Finding) -> Result<Fingerprint, String> {
        let cited = finding.evidence.source.clone();
        let mut problem = format!("{} is not a text file of the project", cited.path);
        for revision in [Revision::Current, Revision::Base] {
            let Some(file) = self.file(&cited.path, revision) else {
                continue;
            };
            problem = format!("the excerpt is not in {}", cited.path);
            let Some((number, line)) = file.locate(&finding.evidence.excerpt, cited.line) else {
                continue;
            };
            finding.evidence.source.line = Some(number);
            finding.evidence.removed = revision == Revision::Base;
            let place = &mut finding.artifact_ref;
            // A fault may lie on another line than its evidence, if the file has such a line.
            let is_elsewhere = |at| cited.line.is_some_and(|c| c != at) && at <= file.lines.len();
            if place.path == cited.path && !place.line.is_some_and(is_elsewhere) {
                place.line = Some(number);
            }
            // The whole line, since a reviewer quotes a little more or less of it each time.
            let words = file.text.get(line.bytes.clone()).unwrap_or_default();
            return Ok(Fingerprint::of(finding, words, line.copy));
        }
        Err(problem)
    }

    fn file(&mut self, path: &str, revision: Revision) -> Option<&File> {
        let entry = self.files.entry((path.to_owned(), revision));
        let read = || (self.read)(path, revision).map(|text| File::new(text, path));
        entry.or_insert_with(read).as_ref()
    }
}

impl<F> fmt::Debug for Examiner<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Examiner").finish_non_exhaustive()
    }
}

struct File {
    text: String,
    lines: Vec<Line>,
    is_prose: bool,
}

struct Line {
    bytes: Range<usize>,
    /// How many earlier lines are the same.
    copy: usize,
}

impl File {
    fn new(text: String, path: &str) -> Self {
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let copies = seen.entry(line.trim()).or_default();
            lines.push(Line {
                bytes: start..start + line.len(),
                copy: *copies,
            });
            *copies += 1;
            start += line.len();
        }
        Self {
            text,
            lines,
            is_prose: is_document(path),
        }
    }

    /// The line on which `quote` begins: of several, the nearest to `cited`.
    fn locate(&self, quote: &str, cited: Option<usize>) -> Option<(usize, &Line)> {
        let from_line = |number: usize| {
            let start = self.lines.get(number.checked_sub(1)?)?.bytes.start;
            let at = start + find(self.text.get(start..)?, quote, self.is_prose)?;
            Some(self.lines.partition_point(|line| line.bytes.start <= at))
        };
        let cited = cited.unwrap_or(1);
        let after = from_line(cited);
        let before = std::iter::successors(from_line(1), |&found| from_line(found + 1))
            .take(MOST_PLACES)
            .take_while(|&found| found < cited && after != Some(cited))
            .last();
        let places = before.into_iter().chain(after);
        let number = places.min_by_key(|found| found.abs_diff(cited))?;
        Some((number, self.lines.get(number.checked_sub(1)?)?))
    }
}

/// Code means what it says to the character, so only a document is also matched as prose.
fn find(text: &str, quote: &str, is_prose: bool) -> Option<usize> {
    let as_prose = is_prose.then(|| dr_text::find_quote(text, quote)).flatten();
    let as_prose = as_prose.map(|found| found.start);
    as_prose
        .into_iter()
        .chain(code_quote::find(text, quote))
        .min()
}

fn is_document(path: &str) -> bool {
    let extension = path.rsplit_once('.').map(|(_, end)| end.to_lowercase());
    extension.is_some_and(|extension| DOCUMENTS.contains(&extension.as_str()))
}
