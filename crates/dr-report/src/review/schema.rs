//! Putting stored entries through the checks that a task's output must pass.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use dr_research::{DataFile, Project, ProjectError, layout};
use dr_roadmap::PhaseId;
use dr_scoring::{EntryRules, Failure, Kind, Warning, entry_name, name_key};
use serde_json::Value;

use super::issue::{Check, Issues, Severity};
use crate::data::ProjectData;

pub(super) fn check(
    project: &Project,
    all_data: &ProjectData,
    issues: &mut Issues,
) -> Result<(), ProjectError> {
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

    let mut unusable = BTreeSet::new();
    for data in &all_data.files {
        let file = data.path();
        let writer = project
            .tasks()
            .iter()
            .find(|task| task.output.as_deref() == Some(file));
        let usual_phase = writer.map(|task| task.id.phase());
        let mut rules = HashMap::new();
        for (index, entry) in data.entries().enumerate() {
            let entry = entry?;
            let own_phase = entry["task_id"].as_str().and_then(|task| phases.get(task));
            let phase = own_phase.or(usual_phase.as_ref());
            let rules = rules
                .entry(phase)
                .or_insert_with(|| rules_for(project, phase, file));
            let mut add = |severity, fault: &dyn Display| {
                // Entries are checked one at a time, so that one's failure hides no other's warning.
                let message =
                    fault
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
        }
    }
    for message in unusable {
        issues.add(
            Severity::Critical,
            Check::Schema,
            layout::ARCHITECTURE,
            message,
        );
    }
    Ok(())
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
