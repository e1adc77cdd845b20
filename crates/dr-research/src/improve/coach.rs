//! What an improvement asks of whoever does the thinking.

use std::collections::HashMap;

use async_trait::async_trait;
use dr_agent::{CallContext, Halt, NoAnswer};
use dr_roadmap::TaskId;
use dr_scoring::Verdict;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MOST_CHANGES: usize = 3;
pub(super) const MOST_WEAKNESSES: usize = 5;
/// Without this, one change could replace everything.
const LONGEST_INSTRUCTION: usize = 800;
const WEAKNESSES_HEADING: &str = "## Known weaknesses";

/// Grades entries, and proposes better instructions for the researcher.
///
/// From either method, `Ok(Err(why))` reverts the attempt and lets the run go on.
#[async_trait]
pub trait Coach: Send + Sync {
    /// Answers each of `criteria` for each of `entries`.
    ///
    /// # Errors
    ///
    /// If the run must stop.
    async fn grade(
        &self,
        criteria: &[Criterion],
        entries: &[Value],
        context: &CallContext,
    ) -> Result<Result<Vec<Grade>, NoAnswer>, Halt>;

    /// Proposes changes that would cure the shortfalls of `assessment`.
    ///
    /// # Errors
    ///
    /// If the run must stop.
    async fn propose(
        &self,
        assessment: &Assessment,
        context: &CallContext,
    ) -> Result<Result<Proposal, NoAnswer>, Halt>;
}

/// A question with a yes or no for each entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Criterion {
    /// Its name.
    pub name: String,
    /// The question.
    pub question: String,
}

/// The answer to one criterion for one entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grade {
    /// The entry's place among those given, from 0.
    pub entry: usize,
    /// The criterion's name.
    pub criterion: String,
    /// The answer.
    pub passed: bool,
}

impl Grade {
    /// The answer to `criterion` for the entry at `entry`.
    pub fn new(entry: usize, criterion: impl Into<String>, passed: bool) -> Self {
        Self {
            entry,
            criterion: criterion.into(),
            passed,
        }
    }

    /// For each entry, the answer to each criterion. An answer that is left out is no pass.
    pub(crate) fn table(
        grades: &[Self],
        criteria: &[Criterion],
        entries: usize,
    ) -> Result<Vec<Vec<bool>>, String> {
        let given: HashMap<_, _> = grades
            .iter()
            .map(|grade| ((grade.entry, &grade.criterion), grade.passed))
            .collect();
        let answer = |entry, Criterion { name, .. }: &Criterion| {
            let passed = given.get(&(entry, name)).copied();
            passed.ok_or_else(|| format!("entry {entry} has no grade for {name}"))
        };
        (0..entries)
            .map(|entry| {
                criteria
                    .iter()
                    .map(|criterion| answer(entry, criterion))
                    .collect()
            })
            .collect()
    }
}

/// How the researcher is doing.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// Its instructions.
    pub instructions: String,
    /// What went wrong with the tasks that a change will be tried on.
    pub shortfalls: Vec<Shortfall>,
    /// What the adversary has found more than once, most frequent first.
    pub weaknesses: Vec<Weakness>,
    /// Proposals that were tried on these instructions and did not help.
    pub reverted: Vec<Proposal>,
}

/// What went wrong with one task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shortfall {
    /// The task.
    pub task_id: TaskId,
    /// Its text.
    pub task: String,
    /// Why it failed, or the criteria that its entries miss.
    pub problems: Vec<String>,
}

/// Claims on one field that met one fate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Weakness {
    /// The field.
    pub field_name: String,
    /// The verdict.
    pub verdict: Verdict,
    /// How many claims got it.
    pub count: usize,
    /// One of them.
    pub claim_text: String,
    /// The adversary's evidence against that one.
    pub evidence: Option<String>,
}

/// Changes to the researcher's instructions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Proposal {
    /// At most three.
    pub changes: Vec<Change>,
    /// At most five warnings, which take the place of any earlier ones.
    pub weaknesses: Vec<String>,
}

/// A change to one instruction.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Change {
    /// The text to replace, or nothing to add an instruction.
    pub old: String,
    /// What takes its place.
    pub new: String,
}

impl Change {
    /// Puts `new` in the place of `old`.
    pub fn new(old: impl Into<String>, new: impl Into<String>) -> Self {
        Self {
            old: old.into(),
            new: new.into(),
        }
    }
}

impl Proposal {
    /// `instructions` with these changes, or why they cannot be made.
    pub(crate) fn apply(&self, instructions: &str) -> Result<String, String> {
        if self.changes.len() > MOST_CHANGES || self.weaknesses.len() > MOST_WEAKNESSES {
            return Err(format!(
                "give at most {MOST_CHANGES} changes and {MOST_WEAKNESSES} weaknesses"
            ));
        }
        let texts = self
            .changes
            .iter()
            .flat_map(|change| [&change.old, &change.new]);
        if texts
            .chain(&self.weaknesses)
            .any(|text| text.chars().count() > LONGEST_INSTRUCTION)
        {
            return Err(format!(
                "an instruction is at most {LONGEST_INSTRUCTION} characters long"
            ));
        }
        let before = instructions.replace("\r\n", "\n");
        let mut text = before.clone();
        for Change { old, new } in &self.changes {
            let old = old.replace("\r\n", "\n");
            if old.trim().is_empty() {
                let (start, rest) =
                    text.split_at(text.find(WEAKNESSES_HEADING).unwrap_or(text.len()));
                text = format!("{}\n{}\n{rest}", start.trim_end(), bullet(new));
            } else if text.contains(&old) {
                text = text.replacen(&old, new, 1);
            } else {
                return Err(format!("the instructions do not hold this text: {old}"));
            }
        }
        if !self.weaknesses.is_empty() {
            let (start, section) = text.split_once(WEAKNESSES_HEADING).unwrap_or((&text, ""));
            let rest = section.find("\n#").map_or("", |at| &section[at..]);
            let list: String = self
                .weaknesses
                .iter()
                .map(|weakness| bullet(weakness))
                .collect();
            text = format!(
                "{}\n\n{WEAKNESSES_HEADING}\n\n{list}{rest}",
                start.trim_end()
            );
        }
        if text.trim() == before.trim() {
            return Err("it changes nothing".into());
        }
        Ok(format!("{}\n", text.trim_end()))
    }
}

fn bullet(text: &str) -> String {
    match dr_text::one_line(text).trim_start_matches("- ") {
        "" => String::new(),
        line => format!("- {line}\n"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn apply(proposal: Value, instructions: &str) -> Result<String, String> {
        Proposal::deserialize(proposal).unwrap().apply(instructions)
    }

    #[test]
    fn changes_replace_or_add_and_weaknesses_do_not_pile_up() {
        let old = "- Be brief.\n\n## Known weaknesses\n\n- Dates.\n\n## Tone\n\nPlain.\n";
        let proposal = json!({
            "changes": [{"old": "brief", "new": "exact"}, {"new": "Cite."}],
            "weaknesses": ["Units."],
        });
        let new = "- Be exact.\n- Cite.\n\n## Known weaknesses\n\n- Units.\n\n## Tone\n\nPlain.\n";
        assert_eq!(apply(proposal, old).as_deref(), Ok(new));
    }

    #[test]
    fn a_proposal_that_does_too_much_or_nothing_is_refused() {
        for proposal in [
            json!({}),
            json!({"changes": [{"old": "absent", "new": "x"}]}),
            json!({"changes": vec![json!({"new": "x"}); 4]}),
            json!({"changes": [{"new": "x".repeat(801)}]}),
            json!({"weaknesses": vec!["x"; 6]}),
        ] {
            assert!(
                apply(proposal.clone(), "- Be brief.\n").is_err(),
                "{proposal}"
            );
        }
    }
}
