//! Reading a reviewer's reply.

mod shape;
mod wording;

use serde_json::{Deserializer, Value};

use crate::{Discarded, EvidenceKind, Finding, Layer};

const COUNT: &str = "total_new_findings";
const REFUSAL: &str = "unable_to_review";

/// What a reviewer's reply holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Review {
    /// The well-formed findings. Their evidence is not checked yet.
    pub findings: Vec<Finding>,
    /// What was offered as a finding and is not one.
    pub malformed: Vec<Discarded>,
    /// Why the reply is not a whole review. If this is set, finding nothing proves nothing.
    pub fault: Option<ReviewError>,
}

/// Why a reply is not a whole review.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReviewError {
    /// It has no summary line, so it may be cut off.
    #[error("the reply does not end with the summary line")]
    NoSummary,
    /// It holds fewer findings than its summary counts.
    #[error("the summary line counts {counted} findings, but the reply holds {found}")]
    #[non_exhaustive]
    FindingsMissing {
        /// How many the summary counts.
        counted: u64,
        /// How many there are.
        found: u64,
    },
    /// The reviewer says that it could not do the work.
    #[error("the reviewer could not review the work: {reason}")]
    #[non_exhaustive]
    Unable {
        /// Its own words.
        reason: String,
    },
}

impl Review {
    /// Reads JSON findings followed by `{"total_new_findings": N}`.
    ///
    /// A reviewer that could not read the work adds `"unable_to_review": REASON` to that line.
    /// The usual ways to say so in prose are recognised too.
    ///
    /// Prose, code fences, arrays and indented JSON are fine. Cut-off JSON is never repaired.
    /// Each finding is given `layer`, and nothing that the reply says of its own origin is kept.
    ///
    /// ```
    /// use dr_findings::{Layer, Review};
    ///
    /// let clean = Review::parse(r#"{"total_new_findings": 0}"#, Layer::Dispatch);
    /// assert_eq!(clean, Review::default());
    /// assert!(Review::parse("No issues found.", Layer::Dispatch).fault.is_some());
    /// ```
    pub fn parse(reply: &str, layer: Layer) -> Self {
        let mut reader = Reader {
            layer,
            review: Self::default(),
            counted: None,
            prose: String::new(),
        };
        reader.scan(reply);
        reader.finish()
    }
}

struct Reader {
    layer: Layer,
    review: Review,
    counted: Option<u64>,
    prose: String,
}

impl Reader {
    fn scan(&mut self, mut rest: &str) {
        let mut begins_line = true;
        while let Some(open) = rest.find(['{', '[']) {
            let (before, json) = rest.split_at(open);
            self.prose.push_str(before);
            let lead = before.rsplit('\n').next().unwrap_or_default();
            begins_line = (begins_line || before.contains('\n'))
                && lead.chars().all(|c| c.is_whitespace() || c == '`');
            let mut values = Deserializer::from_str(json).into_iter::<Value>();
            let used = match values.next() {
                Some(Ok(value)) => {
                    let after = json.get(values.byte_offset()..).unwrap_or_default();
                    let is_last = !after.trim_start().contains(char::is_alphanumeric);
                    self.take(&value, begins_line || is_last);
                    values.byte_offset()
                }
                _ if begins_line => self.take_broken_line(json),
                _ => 1,
            };
            rest = json.get(used..).unwrap_or_default();
            begins_line = false;
        }
        self.prose.push_str(rest);
    }

    /// A summary counts only where it `stands_alone`, and not where prose or a diff shows one.
    fn take(&mut self, value: &Value, stands_alone: bool) {
        if let Some(items) = value.as_array().or_else(|| value["findings"].as_array()) {
            items.iter().for_each(|item| self.take(item, stands_alone));
        }
        if shape::is_offered_as_finding(value) {
            match shape::read(value, self.layer) {
                Ok(finding) => self.review.findings.push(finding),
                Err(malformed) => self.review.malformed.push(malformed),
            }
        } else if stands_alone {
            self.counted = value[COUNT].as_u64().or(self.counted);
            let refusal = match &value[REFUSAL] {
                Value::Null | Value::Bool(false) => None,
                Value::String(why) => Some(why.clone()).filter(|why| !why.is_empty()),
                _ => Some(value.to_string()),
            };
            if let Some(reason) = refusal {
                self.review.fault = Some(ReviewError::Unable { reason });
            }
            // An excuse is the same in a note on the summary as beside it.
            let fields = value.as_object().into_iter().flatten();
            for note in fields.filter_map(|(_, field)| field.as_str()) {
                self.prose.extend(["\n", note, "\n"]);
            }
        }
    }

    /// The words in which the reviewer says that it could not look.
    fn excuse(&self) -> Option<&str> {
        let is_bare = |finding: &&Finding| finding.evidence.kind == EvidenceKind::Absent;
        let findings = || self.review.findings.iter();
        let subjects = match findings().all(|finding| is_bare(&finding)) {
            true => wording::THE_WORK,
            false => wording::THE_DIFF,
        };
        wording::admission(&self.prose, subjects).or_else(|| {
            findings()
                .filter(is_bare)
                .find_map(|finding| wording::admission(&finding.message, wording::THE_DIFF))
        })
    }

    /// Returns how many bytes to skip.
    fn take_broken_line(&mut self, json: &str) -> usize {
        let line = json.lines().next().unwrap_or_default();
        if !line.contains("severity") && !line.contains("artifact_ref") {
            return 1;
        }
        self.review.malformed.push(shape::broken(line));
        line.len()
    }

    fn finish(mut self) -> Review {
        let found = (self.review.findings.len() + self.review.malformed.len()) as u64;
        let fault = match (self.excuse(), self.counted) {
            (Some(words), _) => Some(ReviewError::Unable {
                reason: words.to_owned(),
            }),
            (_, None) => Some(ReviewError::NoSummary),
            (_, Some(counted)) if counted > found => {
                Some(ReviewError::FindingsMissing { counted, found })
            }
            _ => None,
        };
        self.review.fault = self.review.fault.or(fault);
        self.review
    }
}
