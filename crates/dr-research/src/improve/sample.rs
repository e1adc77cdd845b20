//! Choosing the tasks to try a change on, and scoring their work.

use std::collections::{BTreeMap, HashMap};

use dr_changelog::{Outcome, Record};
use dr_roadmap::{PhaseId, TaskKind, TaskState};
use dr_scoring::{EntryRules, Verdict};
use serde_json::Value;

use super::coach::MOST_WEAKNESSES;
use super::criteria::Examined;
use super::revised::was_revised;
use crate::{
    Criterion, DataFile, OutputFormat, Project, ProjectError, Shortfall, Task, Weakness, layout,
};

/// One task, and how one attempt at it did.
#[derive(Debug, Clone)]
pub(super) struct Scored {
    pub(super) task: Task,
    /// Its entries, or why it failed.
    pub(super) work: Result<Vec<Value>, String>,
    pub(super) quotes_found: usize,
    rules: EntryRules,
    /// Entries short of this many fail every check, so that finding less never pays.
    least_entries: usize,
    /// For each criterion answered so far, how many entries miss it.
    misses: BTreeMap<String, usize>,
}

impl Scored {
    /// Scores `work` on the criteria that code can answer.
    fn new(
        task: Task,
        rules: EntryRules,
        work: Result<Vec<Value>, String>,
        criteria: &[Criterion],
    ) -> Self {
        let (mut misses, mut quotes_found) = (BTreeMap::new(), 0);
        for entry in work.iter().flatten() {
            let examined = Examined::new(entry, &rules);
            quotes_found += examined.quotes_found();
            for Criterion { name, .. } in criteria {
                if let Some(passed) = examined.meets(name) {
                    *misses.entry(name.clone()).or_default() += usize::from(!passed);
                }
            }
        }
        Self {
            task,
            work,
            quotes_found,
            rules,
            least_entries: 0,
            misses,
        }
    }

    pub(super) fn again(&self, work: Result<Vec<Value>, String>, criteria: &[Criterion]) -> Self {
        Self {
            least_entries: self.entries().len().div_ceil(2),
            ..Self::new(self.task.clone(), self.rules.clone(), work, criteria)
        }
    }

    pub(super) fn entries(&self) -> &[Value] {
        self.work.as_deref().unwrap_or_default()
    }

    pub(super) fn unanswered(&self, criteria: &[Criterion]) -> Vec<Criterion> {
        let is_open = |criterion: &&Criterion| {
            !self.entries().is_empty() && !self.misses.contains_key(&criterion.name)
        };
        criteria.iter().filter(is_open).cloned().collect()
    }

    pub(super) fn add_grades(&mut self, criteria: &[Criterion], table: &[Vec<bool>]) {
        for (criterion, passed) in table.iter().flat_map(|row| criteria.iter().zip(row)) {
            *self.misses.entry(criterion.name.clone()).or_default() += usize::from(!passed);
        }
    }

    /// The share of checks that pass. Work with no entries passes none, so giving up never pays.
    pub(super) fn pass_rate(&self) -> f64 {
        let (entries, criteria) = (self.entries().len(), self.misses.len().max(1));
        let passed = entries * criteria - self.misses.values().sum::<usize>();
        passed as f64 / (entries.max(self.least_entries).max(1) * criteria) as f64
    }

    /// Whether this work may take the place of `old`.
    pub(super) fn can_replace(&self, old: &Self, project: &Project) -> bool {
        self.entries().len() >= self.least_entries.max(1)
            && self.pass_rate() >= old.pass_rate()
            && (old.entries().is_empty() || !was_revised(project, &old.task, old.entries()))
    }

    pub(super) fn shortfall(&self, criteria: &[Criterion]) -> Option<Shortfall> {
        let missed = criteria.iter().filter_map(|Criterion { name, question }| {
            let misses = self.misses.get(name).filter(|misses| **misses > 0)?;
            Some(format!(
                "{misses} of {} entries miss {name}: {question}",
                self.entries().len()
            ))
        });
        let failure = self
            .work
            .as_ref()
            .err()
            .map(|why| format!("the task failed: {why}"));
        let problems: Vec<_> = failure.into_iter().chain(missed).collect();
        (!problems.is_empty()).then(|| Shortfall {
            task_id: self.task.id.clone(),
            task: self.task.text.clone(),
            problems,
        })
    }
}

/// Of the collecting tasks whose work can be told from others', the `size` that did worst. Failed
/// ones come first.
pub(super) fn worst(
    project: &Project,
    phase: Option<&PhaseId>,
    files: &[DataFile],
    criteria: &[Criterion],
    size: usize,
) -> Result<Vec<Scored>, ProjectError> {
    let mut places = HashMap::<_, Vec<_>>::new();
    for file in files {
        for (index, entry) in file.entries().enumerate() {
            if let Some(task) = entry?["task_id"].as_str() {
                let key = (file.path(), task.to_owned());
                places.entry(key).or_default().push((file, index));
            }
        }
    }
    let reasons = failure_reasons(project);
    let mut rules = HashMap::new();
    let could_run = |task: &&Task| {
        let has_its_needs = task
            .depends_on
            .iter()
            .filter_map(|id| project.task(id))
            .all(|other| other.state == TaskState::Done);
        task.kind == TaskKind::Collect
            && has_its_needs
            && phase.is_none_or(|phase| task.id.phase() == *phase)
    };
    let candidates = project.tasks().iter().filter(could_run).filter_map(|task| {
        let output = task.output.as_deref().filter(|file| {
            OutputFormat::of(file) == Some(OutputFormat::Json) && !layout::is_reserved(file)
        })?;
        let places = match task.state {
            TaskState::Open => return None,
            TaskState::Failed => Err(reasons.get(task.id.as_str()).cloned().unwrap_or_default()),
            TaskState::Done => Ok(places.remove(&(output, task.id.to_string()))?),
        };
        let phase = project.roadmap().get(&task.id.phase())?;
        let rules = rules
            .entry((&phase.id, output))
            .or_insert_with(|| project.entry_rules(&phase.id, output));
        Some((task, rules.clone(), places))
    });
    let mut worst = Vec::<Scored>::new();
    for (task, rules, places) in candidates {
        let work = match places {
            Ok(places) => {
                let entries = places.into_iter().map(|(file, index)| file.entry(index));
                Ok(entries.collect::<Result<_, _>>()?)
            }
            Err(why) => Err(why),
        };
        let scored = Scored::new(task.clone(), rules, work, criteria);
        let rank = |it: &Scored| (it.work.is_ok(), it.pass_rate());
        worst.insert(
            worst.partition_point(|it| rank(it) <= rank(&scored)),
            scored,
        );
        worst.truncate(size);
    }
    Ok(worst)
}

fn failure_reasons(project: &Project) -> HashMap<String, String> {
    let log = project.changelog().unwrap_or_default();
    let failures = dr_changelog::read(&log).filter_map(|line| match line.into_entry()?.record {
        Record::Task {
            id,
            outcome: Outcome::Fail,
            summary,
            ..
        } => Some((id, summary)),
        _ => None,
    });
    failures.collect()
}

pub(super) fn weaknesses(files: &[DataFile]) -> Result<Vec<Weakness>, ProjectError> {
    let mut found = BTreeMap::new();
    for record in files.iter().flat_map(DataFile::records) {
        let record = record?;
        if record.verdict() == Verdict::Confirmed {
            continue;
        }
        let key = (record.field_name().to_owned(), record.verdict().as_str());
        let weakness = found.entry(key).or_insert_with(|| Weakness {
            field_name: record.field_name().to_owned(),
            verdict: record.verdict(),
            count: 0,
            claim_text: record.claim_text().to_owned(),
            evidence: record.evidence().map(str::to_owned),
        });
        weakness.count += 1;
    }
    let mut recurring: Vec<_> = found
        .into_values()
        .filter(|weakness| weakness.count > 1)
        .collect();
    recurring.sort_by_key(|weakness| std::cmp::Reverse(weakness.count));
    recurring.truncate(MOST_WEAKNESSES);
    Ok(recurring)
}
