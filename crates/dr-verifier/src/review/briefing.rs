//! What reviewers are told.

use std::collections::BinaryHeap;

use dr_agent::Role;
use dr_findings::Assessment;
use dr_git::GitError;
use dr_text::{fence, truncate};
use serde_json::{Value, json};

use crate::Stage;
use crate::change::FileDiff;
use crate::floor::TestRun;
use crate::work::Work;

/// Together these keep a prompt within about 130,000 tokens.
const DIFF_BYTES: usize = 240_000;
const DOCUMENT_CHARS: usize = 50_000;
const TEST_OUTPUT_BYTES: usize = 20_000;
const LIST_CHARS: usize = 20_000;

pub(super) struct Briefing {
    stage: &'static str,
    material: String,
    facts: Value,
    /// The files whose diff did not fit.
    left_out: Vec<String>,
}

impl Briefing {
    pub(super) fn new(work: &Work<'_>, tests: Option<&TestRun>) -> Result<Self, GitError> {
        let stage = work.options.stage;
        let mut material = String::new();
        let mut add =
            |title: &str, text: &str| material += &format!("## {title}\n\n{}\n\n", fence(text));

        for (title, document) in work.artifacts.at(stage) {
            let text = truncate(&document.text, DOCUMENT_CHARS);
            let rest = if text == document.text {
                ""
            } else {
                "\n[Cut here. Open the file for the rest.]"
            };
            add(title, &format!("File: {}\n\n{text}{rest}", document.path));
        }
        let criteria: Vec<_> = work.requirements.criteria().collect();
        let listed = criteria
            .iter()
            .map(|one| format!("{} at {}\n", one.label, one.document.location(one.line)));
        let listed: String = listed.collect();
        if !listed.is_empty() {
            add("Acceptance criteria", &truncate(&listed, LIST_CHARS));
        }
        let (diff, left_out) = fitting_diff(work)?;
        if !diff.is_empty() {
            add("The change", &diff);
        }
        if !left_out.is_empty() {
            add(
                "Also changed, and too long to show: open these files",
                &truncate(&left_out.join("\n"), LIST_CHARS),
            );
        }
        if let Some(tests) = tests {
            let from = tests
                .output
                .ceil_char_boundary(tests.output.len().saturating_sub(TEST_OUTPUT_BYTES));
            add(
                "Test output",
                &format!(
                    "$ {}\n{}\n[{}]",
                    tests.command,
                    &tests.output[from..],
                    tests.ending
                ),
            );
        }

        let facts = json!({
            "task_id": work.project.task,
            "stage": stage,
            "artifacts": Vec::from_iter(work.artifacts.at(stage).map(|(_, document)| &document.path)),
            "criteria": Vec::from_iter(criteria.iter().map(|one| &one.label)),
            "base": work.change.as_ref().ok().map(|change| &change.start),
            "changed_files": work.changed_files(),
            "diff": diff,
            "test_output": tests.map(|tests| &tests.output),
        });
        let stage = match stage {
            Stage::Prd => include_str!("../../prompts/stage-prd.md"),
            _ if !work.changed_files().is_empty() => include_str!("../../prompts/stage-change.md"),
            Stage::Do => include_str!("../../prompts/stage-merged.md"),
            _ => include_str!("../../prompts/stage-plan.md"),
        };
        Ok(Self {
            stage,
            material,
            facts,
            left_out,
        })
    }

    pub(super) fn warning(&self) -> Option<String> {
        let (first, count) = (self.left_out.first()?, self.left_out.len());
        Some(format!(
            "the change is too long for one prompt, so reviewers are told to open some files \
             themselves ({count}, such as {first})"
        ))
    }

    /// `known` holds the findings of the floor and of earlier rounds.
    pub(super) fn prompt(&self, role: Role, known: &Assessment) -> String {
        let (reviewer, tester, security) = (
            include_str!("../../prompts/reviewer.md"),
            include_str!("../../prompts/tester.md"),
            include_str!("../../prompts/security.md"),
        );
        let focus = match role {
            Role::Peer => include_str!("../../prompts/peer.md").to_owned(),
            Role::Tester => tester.to_owned(),
            Role::Security => security.to_owned(),
            Role::Reviewer => reviewer.to_owned(),
            _ => [
                include_str!("../../prompts/single.md"),
                reviewer,
                tester,
                security,
            ]
            .join("\n"),
        };
        let findings = known
            .findings
            .iter()
            .chain(&known.waived)
            .map(|one| &one.finding);
        let known: String = findings
            .map(|one| format!("{} {}: {}\n", one.severity, one.artifact_ref, one.message))
            .collect();
        format!(
            include_str!("../../prompts/review.md"),
            focus = focus.trim_end(),
            stage = self.stage.trim_end(),
            material = self.material.trim_end(),
            known = fence(&truncate(
                if known.is_empty() {
                    "Nothing yet."
                } else {
                    &known
                },
                LIST_CHARS
            )),
            reply = include_str!("../../prompts/reply.md").trim_end(),
        )
    }

    /// The same facts as data, for a reviewer that is a script.
    pub(super) fn input(&self, iteration: u32, known: &Assessment) -> Value {
        let mut facts = self.facts.clone();
        facts["iteration"] = iteration.into();
        facts["known_findings"] = json!(known.findings);
        facts
    }
}

/// The shortest files go in first, so that one generated file cannot crowd out the rest.
fn fitting_diff(work: &Work<'_>) -> Result<(String, Vec<String>), GitError> {
    let (mut shown, mut left_out, mut total) = (BinaryHeap::new(), Vec::new(), 0);
    if let Ok(change) = &work.change {
        change.for_each_diff(work.project, 8, |FileDiff { path, text }| {
            total += text.len();
            shown.push((text.len(), path, text));
            while total > DIFF_BYTES
                && let Some((length, longest, _)) = shown.pop()
            {
                total -= length;
                left_out.push(longest);
            }
        })?;
    }
    let mut shown = shown.into_vec();
    shown.sort_by(|a, b| a.1.cmp(&b.1));
    left_out.sort();
    Ok((shown.into_iter().map(|(.., text)| text).collect(), left_out))
}
