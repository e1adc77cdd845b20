//! Putting stored entries through the checks that a task's output must pass.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use dr_research::{DataFile, Project, ProjectError, layout};
use dr_roadmap::PhaseId;
use dr_scoring::{EntryRules, Failure, Kind, Warning, entry_name, name_key};
use serde_json::Value;

use super::issue::{Check, Issues, Severity};
use crate::data::{ProjectData, Survey};

/// It surveys the entries too, so that they are parsed once for both.
pub(super) fn check(
    project: &Project,
    all_data: &ProjectData,
    issues: &mut Issues,
) -> Result<Survey, ProjectError> {
    // An entry that can no longer be read fails the loop below.
    let names = LazyCell::new(|| -> HashSet<_> {
        let items = all_data.files.iter().flat_map(DataFile::entries).flatten();
        items
            .filter_map(|it| entry_name(&it).map(name_key))
            .collect()
    });
    let exists = |name: &str| names.contains(&name_key(name));
    let phases: HashMap<_, _> = project
        .tasks()
        .iter()
        .map(|task| (task.id.to_string(), task.id.phase()))
        .collect();

    let mut usual_phases = HashMap::new();
    for task in project.tasks() {
        if let Some(file) = task.output.as_deref() {
            usual_phases.entry(file).or_insert_with(|| task.id.phase());
        }
    }

    let (mut unusable, mut rules, mut last_file) = (BTreeSet::new(), HashMap::new(), "");
    let survey = all_data.survey(|entry| {
        let (file, index, entry) = (entry.file, entry.index, entry.value);
        if std::mem::replace(&mut last_file, file) != file {
            rules.clear();
        }
        let own_phase = entry["task_id"].as_str().and_then(|task| phases.get(task));
        let phase = own_phase.or_else(|| usual_phases.get(file));
        let rules = rules
            .entry(phase)
            .or_insert_with(|| rules_for(project, phase, file));
        let mut add = |severity, fault: &dyn Display| {
            // Entries are checked one at a time, so that one's failure hides no other's warning.
            let message = fault
                .to_string()
                .replacen("entry 1", &format!("entry {}", index + 1), 1);
            issues.add(severity, Check::Schema, file, message);
        };
        match rules.check(Value::Array(vec![entry]), Kind::Derive, exists) {
            Ok(accepted) => {
                for warning in accepted.warnings {
                    match warning {
                        Warning::UnusableSchema { message, .. } => {
                            unusable.insert(message);
                        }
                        other => add(Severity::Warning, &other),
                    }
                }
            }
            Err(rejected) => {
                for failure in rejected.failures {
                    // The check of conclusions names a basis that has since been removed.
                    if !matches!(failure, Failure::UnknownBasis { .. }) {
                        add(Severity::Critical, &failure);
                    }
                }
            }
        }
    })?;
    for message in unusable {
        issues.add(
            Severity::Critical,
            Check::Schema,
            layout::ARCHITECTURE,
            message,
        );
    }
    Ok(survey)
}

/// An entry that belongs to no phase may match any schema.
fn rules_for(project: &Project, phase: Option<&PhaseId>, file: &str) -> EntryRules {
    let architecture = project.architecture();
    let any = || {
        let schemas = architecture
            .schemas()
            .iter()
            .map(|schema| schema.json_schema.clone());
        EntryRules::new(schemas, architecture.provenance_fields())
    };
    phase.map_or_else(any, |phase| project.entry_rules(phase, file))
}
