//! What has changed in a project's sources, and what must be done about it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use dr_agent::Sources;
use dr_evidence::Texts;
use dr_roadmap::{TaskId, TaskKind};
use dr_scoring::{CheckedClaim, Grounding, Lapse, entry_name, entry_urls, field_value, looked_in};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::new_tasks::{NewTask, NewTasks};
use crate::documents::Documents;
use crate::writer::Edit;
use crate::{ClaimChecker, Project, ProjectError, StaleValue, json_lines, layout, quotes};

/// What a refresh would do. Working it out reads every cited source, calls no model and changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RefreshPlan {
    /// The sources that have changed since a value was looked for in them.
    pub changed_sources: BTreeSet<String>,
    /// The sources that have gone. The values that cite a document among them are kept, and marked.
    pub missing_sources: BTreeSet<String>,
    /// The sources that could not be had, so that nothing is known of a change.
    pub unavailable_sources: BTreeSet<String>,
    /// The documents that no entry cites and no task names.
    pub new_documents: Vec<String>,
    /// The values that go back to the researcher: the quote is gone, or there was none to be found.
    pub stale_values: Vec<StaleValue>,
    /// How many verdicts no longer stand.
    pub lapsed_verdicts: usize,
    /// The tasks that run again for the stale values.
    pub rerun_tasks: Vec<TaskId>,
    /// The tasks to add.
    pub new_tasks: Vec<NewTask>,
    #[serde(skip)]
    pub(super) stale_by_task: HashMap<TaskId, Vec<StaleValue>>,
    /// The data files with a claim on any of those sources.
    #[serde(skip)]
    pub(super) files: BTreeSet<String>,
    #[serde(skip)]
    changes: BTreeSet<Change>,
}

/// A source at a version that some value has not seen.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
struct Change {
    source_url: String,
    source_version: String,
}

#[derive(Serialize)]
struct Done<'a> {
    at: Timestamp,
    #[serde(flatten)]
    change: &'a Change,
}

/// A value that was not found in this version of this source.
struct Gap {
    file: String,
    task: Option<TaskId>,
    value: StaleValue,
    version: String,
}

/// Gathers a plan from one reading of the data files.
struct Survey<'a> {
    project: &'a Project,
    plan: RefreshPlan,
    /// For each source, the version that a refresh last dealt with. That is not done again, even
    /// if the researcher left a value as it was.
    done: HashMap<String, String>,
    cited: HashSet<String>,
    gaps: BTreeMap<String, Vec<Gap>>,
    /// By data file, the stale values whose task cannot be run again.
    orphans: BTreeMap<String, Vec<StaleValue>>,
}

impl RefreshPlan {
    /// Compares `project` with `sources`.
    ///
    /// # Errors
    ///
    /// If a data file cannot be read.
    pub async fn of(project: &Project, sources: &dyn Sources) -> Result<Self, ProjectError> {
        let done = project.json_lines::<Change>(layout::REFRESHES)?.into_iter();
        let mut survey = Survey {
            project,
            plan: Self::default(),
            done: done.map(|it| (it.source_url, it.source_version)).collect(),
            cited: HashSet::new(),
            gaps: BTreeMap::new(),
            orphans: BTreeMap::new(),
        };
        let mut checker = ClaimChecker::new(project, sources)?;
        for file in project.data_files() {
            let data = project.data(&file)?;
            checker
                .check_file(&data, |entry, claims| survey.entry(&file, &entry, claims))
                .await?;
        }
        for (url, gaps) in std::mem::take(&mut survey.gaps) {
            let version = match quotes::version(checker.texts(), &url) {
                None => quotes::version(&Texts::load(sources, [&url]).await, &url),
                known => known,
            };
            survey.gaps_in(&url, version, gaps);
        }
        Ok(survey.into_plan(&sources.documents()))
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.new_tasks.is_empty() && self.lapsed_verdicts == 0
    }

    /// Notes each change as dealt with, but those that a failed task was to deal with.
    pub(super) fn done_edit(&self, at: Timestamp, failed: &HashSet<TaskId>) -> Option<Edit> {
        let left = failed
            .iter()
            .filter_map(|task| self.stale_by_task.get(task))
            .flatten();
        let left: HashSet<_> = left.map(|it| &it.source_url).collect();
        let done = self
            .changes
            .iter()
            .filter(|it| !left.contains(&it.source_url));
        let lines: Vec<_> = done
            .filter_map(|change| json_lines::line(Done { at, change }))
            .collect();
        (!lines.is_empty()).then(|| Edit::AppendLine {
            file: layout::REFRESHES.into(),
            line: lines.join("\n"),
        })
    }
}

impl Survey<'_> {
    fn entry(&mut self, file: &str, entry: &Value, claims: Vec<CheckedClaim>) {
        self.cited.extend(entry_urls(entry).map(str::to_owned));
        let task: Option<TaskId> = entry["task_id"].as_str().and_then(|id| id.parse().ok());
        let stale = |field: &str, url: &str| StaleValue {
            entity: entry_name(entry).unwrap_or_default().to_owned(),
            field_name: field.to_owned(),
            value: field_value(entry, field).cloned().unwrap_or_default(),
            source_url: url.to_owned(),
        };
        for CheckedClaim {
            claim,
            lapse,
            is_source_changed,
            ..
        } in claims.into_iter().filter(|it| !it.claim.is_corrected)
        {
            if lapse.is_some() {
                self.plan.lapsed_verdicts += 1;
                self.plan.files.insert(file.to_owned());
            }
            let Some(version) = &claim.source_version else {
                self.plan
                    .unavailable_sources
                    .extend(claim.urls().take(1).map(str::to_owned));
                continue;
            };
            if !is_source_changed && lapse != Some(Lapse::SourceChanged) {
                continue;
            }
            // A claim's version joins those of its sources, in their order.
            let versions = claim.urls().zip(version.split('+'));
            let noted: Vec<_> = versions
                .filter(|(url, version)| self.note_change(file, url, version))
                .collect();
            let is_gone = claim.grounding == Grounding::SourceMissing
                && claim.source_url.starts_with("file:");
            if let Some((url, _)) = noted
                .first()
                .filter(|_| claim.grounding.is_unsupported() && !is_gone)
            {
                self.note_stale(file, task.as_ref(), stale(&claim.field_name, url));
            }
        }
        for field in self.project.architecture().provenance_fields() {
            for (url, version) in looked_in(entry, field) {
                self.gaps.entry(url.to_owned()).or_default().push(Gap {
                    file: file.to_owned(),
                    task: task.clone(),
                    value: stale(field, url),
                    version: version.to_owned(),
                });
            }
        }
    }

    fn gaps_in(&mut self, url: &str, version: Option<String>, gaps: Vec<Gap>) {
        for gap in gaps {
            if let Some(version) = version.as_deref().filter(|it| *it != gap.version)
                && self.note_change(&gap.file, url, version)
                && version != quotes::MISSING
            {
                self.note_stale(&gap.file, gap.task.as_ref(), gap.value);
            }
        }
    }

    /// Says whether the change has yet to be dealt with.
    fn note_change(&mut self, file: &str, url: &str, version: &str) -> bool {
        if self.done.get(url).is_some_and(|done| done == version) {
            return false;
        }
        let plan = &mut self.plan;
        let sources = if version == quotes::MISSING {
            &mut plan.missing_sources
        } else {
            &mut plan.changed_sources
        };
        sources.insert(url.to_owned());
        plan.files.insert(file.to_owned());
        plan.changes.insert(Change {
            source_url: url.to_owned(),
            source_version: version.to_owned(),
        });
        true
    }

    fn note_stale(&mut self, file: &str, task: Option<&TaskId>, value: StaleValue) {
        let task = task.and_then(|id| self.project.task(id));
        self.plan.stale_values.push(value.clone());
        match task.filter(|it| it.kind != TaskKind::Revise && it.output.as_deref() == Some(file)) {
            Some(task) => self
                .plan
                .stale_by_task
                .entry(task.id.clone())
                .or_default()
                .push(value),
            None => self.orphans.entry(file.to_owned()).or_default().push(value),
        }
    }

    fn into_plan(self, documents: &[String]) -> RefreshPlan {
        let Self {
            project,
            mut plan,
            cited,
            orphans,
            ..
        } = self;
        let ids = project.tasks().iter().map(|task| &task.id);
        plan.rerun_tasks = ids
            .filter(|id| plan.stale_by_task.contains_key(id))
            .cloned()
            .collect();

        // A task's wording is still worth copying when its document has gone.
        let gone = cited.iter().filter(|url| url.starts_with("file:"));
        let known: Vec<_> = BTreeSet::from_iter(documents.iter().chain(gone))
            .into_iter()
            .cloned()
            .collect();
        let known = Documents::new(&known);
        let named: HashSet<_> = project
            .tasks()
            .iter()
            .flat_map(|task| known.named_by(task))
            .collect();
        plan.new_documents = project.unread_among(documents, &cited);
        plan.new_documents.retain(|it| !named.contains(it.as_str()));

        let mut new = NewTasks::new(project);
        new.read(&plan.new_documents, &known);
        for (file, values) in orphans {
            plan.stale_by_task
                .extend(new.revise(&file).map(|id| (id, values)));
        }
        plan.new_tasks = new.tasks;
        plan
    }
}
