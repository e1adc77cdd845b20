//! How many faults verification catches.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::{Archive, KEY, TaskOutcome};
use super::front_matter;
use crate::VerifyError;

/// The outcomes of the tasks completed since a date.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rate {
    /// The first day that counts.
    pub since: Date,
    /// All of the tasks.
    #[serde(flatten)]
    pub total: Tally,
    /// Those of each `dogfood_window`.
    pub by_dogfood_window: BTreeMap<String, Tally>,
    /// What the rate suggests.
    pub decision_hint: DecisionHint,
    /// Each file that is left out because it cannot be read, and why.
    pub unreadable: BTreeMap<String, String>,
}

/// Outcomes, added up. The sums leave out tasks that are `n_a`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// Every task, tagged or not.
    pub total_tasks: u64,
    /// Tasks that were not verified.
    pub n_a: u64,
    /// Tasks with no outcome.
    pub untagged: u64,
    /// Real faults found.
    pub caught_by_verify: u64,
    /// Real faults that came to light later.
    pub missed_by_verify: u64,
    /// Findings that were wrong.
    pub false_positive: u64,
    /// Five times the faults found, over the tagged tasks that are not `n_a`, if there are any.
    pub caught_per_5_tasks: Option<f64>,
}

dr_words::words! {
    /// What to do with the gate.
    #[non_exhaustive]
    DecisionHint {
        /// It catches at least one fault in five tasks.
        AutomateGate = "automate_gate",
        /// It catches at least one in ten.
        KeepAtReducedScope = "keep_at_reduced_scope",
        /// It catches fewer.
        DropGate = "drop_gate",
        /// No task has an outcome that counts.
        NoData = "no_data",
    }
}

impl Tally {
    fn add(&mut self, outcome: Option<&TaskOutcome>) {
        self.total_tasks += 1;
        match outcome {
            None => self.untagged += 1,
            Some(outcome) if outcome.n_a => self.n_a += 1,
            Some(outcome) => {
                self.caught_by_verify += u64::from(outcome.caught_by_verify);
                self.missed_by_verify += u64::from(outcome.missed_by_verify);
                self.false_positive += u64::from(outcome.false_positive);
                let counted = self.total_tasks - self.untagged - self.n_a;
                self.caught_per_5_tasks = Some(5.0 * self.caught_by_verify as f64 / counted as f64);
            }
        }
    }
}

impl Archive {
    /// Adds up the tasks whose `completed_date` is `since` or later. A file with no such date is
    /// dated by its modification time, in UTC.
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed.
    pub fn rate(&self, since: Date) -> Result<Rate, VerifyError> {
        let (mut total, mut unreadable) = (Tally::default(), BTreeMap::new());
        let mut by_dogfood_window = BTreeMap::<_, Tally>::new();
        for (_, name) in self.files()? {
            match self.outcome_since(&name, since) {
                Err(problem) => drop(unreadable.insert(name, problem)),
                Ok(None) => {}
                Ok(Some(outcome)) => {
                    total.add(outcome.as_ref());
                    if let Some(window) =
                        outcome.as_ref().and_then(|one| one.dogfood_window.clone())
                    {
                        by_dogfood_window
                            .entry(window)
                            .or_default()
                            .add(outcome.as_ref());
                    }
                }
            }
        }
        let decision_hint = match total.caught_per_5_tasks {
            None => DecisionHint::NoData,
            Some(1.0..) => DecisionHint::AutomateGate,
            Some(0.5..) => DecisionHint::KeepAtReducedScope,
            Some(_) => DecisionHint::DropGate,
        };
        Ok(Rate {
            since,
            total,
            by_dogfood_window,
            decision_hint,
            unreadable,
        })
    }

    /// `None` for a task that is too old, and `Some(None)` for one that is untagged.
    fn outcome_since(
        &self,
        name: &str,
        since: Date,
    ) -> Result<Option<Option<TaskOutcome>>, String> {
        let (path, text) = self.read(name).map_err(|error| error.to_string())?;
        let fields = Value::Object(front_matter::parse(&text)?);
        let date = match scalar(&fields, "completed_date") {
            Some(date) => (date.get(..10).and_then(|day| day.parse().ok()))
                .ok_or_else(|| format!("completed_date is {date:?}; write it as YYYY-MM-DD"))?,
            None => {
                let modified = path.metadata().and_then(|about| about.modified());
                let modified = Timestamp::try_from(modified.map_err(|error| error.to_string())?);
                TimeZone::UTC
                    .to_datetime(modified.map_err(|error| error.to_string())?)
                    .date()
            }
        };
        (date >= since)
            .then(|| outcome(field(&fields, KEY)))
            .transpose()
    }
}

fn field<'a>(mapping: &'a Value, key: &str) -> &'a Value {
    let mut entries = mapping.as_object().into_iter().flatten();
    entries
        .find(|(name, _)| name.eq_ignore_ascii_case(key))
        .map_or(&Value::Null, |(_, value)| value)
}

/// A value as text, so that `"3"` and `3` are the same. A blank is `None`.
fn scalar(mapping: &Value, key: &str) -> Option<String> {
    match field(mapping, key) {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}

fn outcome(block: &Value) -> Result<Option<TaskOutcome>, String> {
    if !block.is_object() && !block.is_null() {
        return Err(format!("{KEY} is not a mapping"));
    }
    let number = |key: &str| {
        let parse = |text: String| {
            text.parse::<u32>()
                .map_err(|_| format!("{key} is {text:?}, which is not a count"))
        };
        scalar(block, key).map(parse).transpose()
    };
    let counts = [
        number("caught_by_verify")?,
        number("missed_by_verify")?,
        number("false_positive")?,
    ];
    let n_a = match scalar(block, "n_a")
        .map(|text| text.to_lowercase())
        .as_deref()
    {
        None | Some("false" | "no") => false,
        Some("true" | "yes") => true,
        Some(other) => return Err(format!("n_a is {other:?}; write true or false")),
    };
    let [caught_by_verify, missed_by_verify, false_positive] =
        counts.map(Option::unwrap_or_default);
    let dogfood_window = scalar(block, "dogfood_window");
    let outcome = TaskOutcome {
        caught_by_verify,
        missed_by_verify,
        false_positive,
        n_a,
        dogfood_window,
    };
    // A template's block that no one filled in.
    Ok((n_a || counts.iter().any(Option::is_some)).then_some(outcome))
}
