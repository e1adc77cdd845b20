//! What reviewers are told.
//!
//! In a prompt's file, a line that begins with `[if tests] ` is kept only when the prompt has test
//! output, and one that begins with `[if no tests] ` only when it has none. So too for `criteria`,
//! `documents`, `intent`, `rules` and `probes`.

use dr_agent::Role;
use dr_findings::Assessment;
use dr_text::{fence, truncate};
use serde_json::{Value, json};

use crate::Stage;
use crate::floor::Tested;
use crate::intent::Intent;
use crate::work::Work;

const DOCUMENT_CHARS: usize = 50_000;
/// A folder of specifications may hold any number of documents.
const ALL_DOCUMENTS_CHARS: usize = 200_000;
const TEST_OUTPUT_BYTES: usize = 20_000;
const LIST_CHARS: usize = 20_000;

/// What differs from one call of a reviewer to the next.
pub(super) struct Turn<'a> {
    pub(super) iteration: u32,
    /// Which part of the change this is, and of how many, if there are several.
    pub(super) part: Option<(usize, usize)>,
    pub(super) diff: &'a str,
    /// The findings of the floor and of earlier turns.
    pub(super) known: &'a Assessment,
}

pub(super) struct Briefing {
    stage: &'static str,
    /// The conditions of the prompts' lines that hold.
    has: Vec<&'static str>,
    /// The sections that stand before the diff, and those after it.
    purpose: String,
    results: String,
    /// For the tester alone.
    probes: String,
    changed_files: String,
    facts: Value,
}

impl Briefing {
    pub(super) fn new(work: &Work<'_>, intent: &Intent, tests: Option<&Tested>) -> Self {
        let stage = work.options.stage;
        // Secrets go before the cut, since half a key is no longer known for one.
        let cut = |text: &str, most| {
            let text = work.redactor.redact(text.trim());
            match truncate(&text, most) {
                short if short == text => short.into_owned(),
                short => format!("{short}\n[Cut here for length.]"),
            }
        };
        let criteria: Vec<_> = work.requirements.criteria().collect();
        let listed = criteria.iter();
        let listed =
            listed.map(|one| format!("{} at {}\n", one.label, one.document.location(one.line)));
        let each =
            DOCUMENT_CHARS.min(ALL_DOCUMENTS_CHARS / work.artifacts.at(stage).count().max(1));
        let documents = work.artifacts.at(stage).map(|(title, document)| {
            let text = cut(&document.text, each);
            section(title, &format!("File: {}\n\n{text}", document.path))
        });
        let documents: String = documents.collect();
        let stated = cut(&intent.stated, LIST_CHARS);
        let messages = cut(&intent.commit_messages, LIST_CHARS);
        let rules = (intent.rules.as_ref()).map(|file| cut(&file.text, LIST_CHARS));
        let unnoticed = cut(tests.map_or("", |tests| &tests.unnoticed), LIST_CHARS);
        let conditions = [
            ("criteria", !criteria.is_empty()),
            ("documents", !documents.is_empty()),
            ("intent", !stated.is_empty() || !messages.is_empty()),
            ("rules", rules.is_some()),
            ("tests", tests.is_some()),
            ("probes", !unnoticed.is_empty()),
        ];
        let purpose = [
            section("The project's rules", rules.as_deref().unwrap_or_default()),
            section("What the change is for", &stated),
            section("Commit messages", &messages),
            documents,
            section(
                "Acceptance criteria",
                &cut(&listed.collect::<String>(), LIST_CHARS),
            ),
        ];
        let paths = work
            .changed_files()
            .iter()
            .map(|file| format!("{}\n", file.path));
        Self {
            stage: match stage {
                Stage::Prd => include_str!("../../prompts/stage-prd.md"),
                _ if !work.changed_files().is_empty() => {
                    include_str!("../../prompts/stage-change.md")
                }
                Stage::Do => include_str!("../../prompts/stage-merged.md"),
                _ => include_str!("../../prompts/stage-plan.md"),
            },
            has: (conditions.iter().filter(|(_, holds)| *holds))
                .map(|(name, _)| *name)
                .collect(),
            purpose: purpose.concat(),
            results: section("Test output", &tests.map(test_results).unwrap_or_default()),
            probes: section("Hunks that no test notices", &unnoticed),
            changed_files: cut(&paths.collect::<String>(), LIST_CHARS),
            facts: json!({
                "task_id": work.project.task,
                "stage": stage,
                "artifacts": Vec::from_iter(work.artifacts.at(stage).map(|(_, one)| &one.path)),
                "criteria": Vec::from_iter(criteria.iter().map(|one| &one.label)),
                "intent": stated,
                "commit_messages": messages,
                "rules": rules,
                "base": work.change.as_ref().ok().map(|change| change.start()),
                "changed_files": work.changed_files(),
                "test_output": tests.map(|tests| &tests.run.output),
                "unnoticed_hunks": unnoticed,
            }),
        }
    }

    pub(super) fn prompt(&self, role: Role, turn: &Turn<'_>) -> String {
        let (reviewer, tester, security) = (
            include_str!("../../prompts/reviewer.md"),
            include_str!("../../prompts/tester.md"),
            include_str!("../../prompts/security.md"),
        );
        let single = include_str!("../../prompts/single.md");
        let (focus, probes) = match role {
            Role::Peer => (include_str!("../../prompts/peer.md").to_owned(), ""),
            Role::Tester => (tester.to_owned(), &*self.probes),
            Role::Security => (security.to_owned(), ""),
            Role::Reviewer => (reviewer.to_owned(), ""),
            _ => (
                [single, reviewer, tester, security].join("\n"),
                &*self.probes,
            ),
        };
        let mut stage = self.stage.to_owned();
        let change = match turn.part {
            None => section("The change", turn.diff),
            Some((number, count)) => {
                stage += "\n";
                stage += include_str!("../../prompts/part.md");
                section("Every changed file", &self.changed_files)
                    + &section(&format!("The change, part {number} of {count}"), turn.diff)
            }
        };
        let known = turn.known.findings.iter().chain(&turn.known.waived);
        let known: String = (known.map(|one| &one.finding))
            .map(|one| {
                format!(
                    "{} {}: {}\n",
                    one.severity,
                    one.artifact_ref,
                    one.description()
                )
            })
            .collect();
        let known = section(
            "Already reported: repeat one only to show that it is more severe",
            &truncate(&known, LIST_CHARS),
        );
        let material = [&*self.purpose, &change, &self.results, probes, &known].concat();
        format!(
            include_str!("../../prompts/review.md"),
            focus = self.select(&focus),
            stage = self.select(&stage),
            high = self.select(include_str!("../../prompts/high.md")),
            material = material.trim_end(),
            reply = self.select(include_str!("../../prompts/reply.md")),
        )
    }

    /// The lines of `template` whose conditions hold.
    fn select(&self, template: &str) -> String {
        let lines = template.lines().filter_map(|line| {
            let conditional = line
                .strip_prefix("[if ")
                .and_then(|rest| rest.split_once("] "));
            let Some((condition, text)) = conditional else {
                return Some(line);
            };
            let name = condition.trim_start_matches("no ");
            (self.has.contains(&name) == (name == condition)).then_some(text)
        });
        Vec::from_iter(lines).join("\n").trim_end().to_owned()
    }

    /// The same facts as data, for a reviewer that is a script.
    pub(super) fn input(&self, turn: &Turn<'_>) -> Value {
        let mut facts = self.facts.clone();
        let (part, parts) = turn.part.unwrap_or((1, 1));
        facts["diff"] = turn.diff.into();
        (facts["part"], facts["parts"]) = (part.into(), parts.into());
        facts["iteration"] = turn.iteration.into();
        facts["known_findings"] = json!(turn.known.findings);
        facts
    }
}

/// Nothing, if there is no text.
fn section(title: &str, text: &str) -> String {
    match text.is_empty() {
        true => String::new(),
        false => format!("## {title}\n\n{}\n\n", fence(text)),
    }
}

fn test_results(tests: &Tested) -> String {
    let (run, notes) = (&tests.run, tests.report.notes());
    let from = (run.output).ceil_char_boundary(run.output.len().saturating_sub(TEST_OUTPUT_BYTES));
    let notes: String = notes.iter().map(|note| format!("\n[{note}]")).collect();
    format!(
        "$ {}\n{}\n[{}]{notes}",
        run.command,
        &run.output[from..],
        run.ending
    )
}
