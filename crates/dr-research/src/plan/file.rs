//! `parallel-plan.md`: tables for a person, and a last line that says what we wrote in them.

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;
use std::fs;

use dr_markdown::{Line, Lines};
use dr_planner::{Class, Recommendation};
use dr_roadmap::{PhaseId, TaskId};
use serde::{Deserialize, Serialize};

use super::rows::Plan;
use crate::{Advice, Project, ProjectError, layout};

const VERSION: u32 = 1;
const STAMP_OPENS: &str = "<!-- dr-plan ";
const STAMP_CLOSES: &str = " -->";

/// What the tables said before anyone edited them.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Stamp {
    version: u32,
    fingerprint: String,
    blocking: Vec<TaskId>,
    sequential: Vec<PhaseId>,
    advice: Advice,
}

/// What a plan file adds to the rules. The default stands for no file.
#[derive(Debug, Default)]
pub(crate) struct Saved {
    pub(crate) is_fresh: bool,
    has_tasks: bool,
    pub(crate) advice: Advice,
    /// Tasks that a person made BLOCKING.
    pub(crate) barriers: HashSet<TaskId>,
    /// For each phase in the file, whether it says SEQUENTIAL ONLY.
    is_sequential: HashMap<PhaseId, bool>,
    /// The phases of which we said so ourselves.
    sequential_by_rule: Vec<PhaseId>,
}

impl Saved {
    pub(crate) fn read(project: &Project) -> Result<Self, ProjectError> {
        let Some(text) = project.text(layout::PLAN)? else {
            return Ok(Self::default());
        };
        let is_ours = text.contains(STAMP_OPENS);
        let mut saved = read_tables(&text, project, is_ours)?;
        let stamp = text.split(['\n', '\r']).rev().find_map(|line| {
            let json = line
                .trim()
                .strip_prefix(STAMP_OPENS)?
                .strip_suffix(STAMP_CLOSES)?;
            Some(
                serde_json::from_str::<Stamp>(json)
                    .ok()
                    .filter(|stamp| stamp.version == VERSION),
            )
        });
        let Some(Some(stamp)) = stamp else {
            // Another tool's plan goes by its age. One with a stamp that we cannot read is stale.
            let modified = |file| {
                fs::metadata(project.root().path().join(file))
                    .ok()?
                    .modified()
                    .ok()
            };
            saved.is_fresh =
                saved.has_tasks && !is_ours && modified(layout::PLAN) >= modified(layout::TODO);
            saved.barriers.retain(|id| {
                project
                    .task(id)
                    .is_some_and(|task| !task.waits_for_others())
            });
            if !saved.is_fresh {
                saved.is_sequential.clear();
            }
            return Ok(saved);
        };
        saved.is_fresh = stamp.fingerprint == fingerprint(project);
        for id in &stamp.blocking {
            saved.barriers.remove(id);
        }
        saved.sequential_by_rule = stamp.sequential;
        if saved.is_fresh {
            saved.advice = stamp.advice;
        }
        Ok(saved)
    }

    /// Whether the file says SEQUENTIAL ONLY of `phase`, if it speaks of it.
    pub(crate) fn says_sequential(&self, phase: &PhaseId) -> Option<bool> {
        self.is_sequential.get(phase).copied()
    }

    pub(super) fn user_wants_sequential(&self, phase: &PhaseId) -> bool {
        self.says_sequential(phase) == Some(true) && !self.sequential_by_rule.contains(phase)
    }
}

fn read_tables(text: &str, project: &Project, is_ours: bool) -> Result<Saved, ProjectError> {
    let mut saved = Saved::default();
    let current = project.roadmap().current().ok().flatten();
    let mut phase = current.map(|phase| phase.id.clone());
    let mut awaits_recommendation = false;
    for line in Lines::new(text).filter(Line::is_prose) {
        let (number, line) = (line.number, line.text.trim());
        let upper = line.to_uppercase();
        if let Some((id, class)) = table_row(&upper) {
            saved.has_tasks = true;
            if class == Some(Class::Blocking) {
                saved.barriers.insert(id);
            } else if class.is_none() && is_ours {
                let problem =
                    format!("line {number}: the class of {id} must be SAFE, RISKY or BLOCKING");
                return Err(ProjectError::invalid(layout::PLAN, problem));
            }
            continue;
        }
        if line.starts_with('#') {
            let mut words = upper
                .split([' ', ':'])
                .skip_while(|word| *word != "PHASE")
                .skip(1);
            phase = words.next().and_then(|word| word.parse().ok()).or(phase);
        }
        // Other tools put the recommendation on the line after a heading.
        let label = upper.trim_start_matches(['#', '*', '-', '+', ' ']);
        awaits_recommendation |= label.starts_with("RECOMMEND");
        let is_sequential = upper.contains("SEQUENTIAL ONLY");
        if awaits_recommendation && (is_sequential || upper.contains("PARALLEL")) {
            saved
                .is_sequential
                .extend(phase.clone().map(|phase| (phase, is_sequential)));
            awaits_recommendation = false;
        }
    }
    Ok(saved)
}

/// The task of a table row, and its class.
fn table_row(line: &str) -> Option<(TaskId, Option<Class>)> {
    let plain = |c: char| c.is_whitespace() || "*_`".contains(c);
    let (task, rest) = line.trim_start_matches('|').split_once('|')?;
    let id = task.trim_matches(plain).parse().ok()?;
    let class = rest.split('|').find_map(|cell| {
        let word = cell
            .split(|c: char| !c.is_ascii_alphabetic())
            .find(|word| !word.is_empty());
        word?.parse::<Class>().ok()
    });
    Some((id, class))
}

/// Covers what the tasks say, and not their boxes or spacing.
fn fingerprint(project: &Project) -> String {
    let mut text = String::new();
    for task in project.tasks() {
        let (output, words) = (
            task.output.as_deref().unwrap_or_default(),
            dr_text::one_line(&task.text),
        );
        let _ = write!(text, "{}\0{}\0{output}\0{words}", task.id, task.kind);
        task.depends_on
            .iter()
            .for_each(|id| text.extend(["\0", id.as_str()]));
        text.push('\n');
    }
    dr_store::digest(text)
}

pub(super) fn render(project: &Project, plan: &Plan, saved: &Saved) -> String {
    let mut stamp = Stamp {
        version: VERSION,
        fingerprint: fingerprint(project),
        advice: saved.advice.clone(),
        ..Stamp::default()
    };
    let cell = |text: &str| {
        dr_text::one_line(text)
            .replace('\\', "\\\\")
            .replace('|', "\\|")
            .replace('<', "&lt;")
    };
    let mut text = String::from(include_str!("preamble.md"));
    for phase in &plan.phases {
        let _ = writeln!(text, "\n## Phase {}: {}\n", phase.phase, cell(&phase.name));
        let _ = writeln!(text, "Recommendation: {}\n", phase.recommendation);
        text += "| Task | Class | Notes |\n|---|---|---|\n";
        for row in &phase.tasks {
            let _ = writeln!(
                text,
                "| {} | {} | {} |",
                row.task,
                row.class,
                cell(&row.reason)
            );
            if row.class == Class::Blocking && !saved.barriers.contains(&row.task) {
                stamp.blocking.push(row.task.clone());
            }
        }
        if phase.recommendation == Recommendation::SequentialOnly
            && !saved.user_wants_sequential(&phase.phase)
        {
            stamp.sequential.push(phase.phase.clone());
        }
    }
    // `>` can occur only in a string, where it could end the comment.
    let stamp = serde_json::to_string(&stamp)
        .unwrap_or_default()
        .replace('>', "\\u003e");
    let _ = writeln!(text, "\n{STAMP_OPENS}{stamp}{STAMP_CLOSES}");
    text
}
