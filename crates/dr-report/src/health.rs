//! Whether a project would run.

use std::path::Path;

use dr_research::{Project, ProjectError, RunOptions};
use serde::Serialize;

/// What is wrong with a project's files, found with no agent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Health {
    /// What would stop a run, or lose verdicts.
    pub problems: Vec<String>,
    /// What is odd, and stops nothing.
    pub warnings: Vec<String>,
}

impl Health {
    /// Examines the project in `folder`, if there is any trace of one.
    pub fn of(folder: impl AsRef<Path>) -> Option<Self> {
        let (folder, mut health) = (folder.as_ref(), Self::default());
        let project = match Project::load(folder) {
            Ok(project) => project,
            Err(ProjectError::Missing { .. }) if !folder.join(".research").exists() => return None,
            Err(error) => {
                health.problems.push(error.to_string());
                return Some(health);
            }
        };
        let mut options = RunOptions::default();
        options.all_phases = true;
        let of_data = project.data_files().into_iter().filter_map(|file| {
            (project.data(&file)).map_or_else(Some, |mut data| data.take_sidecar_error())
        });
        let errors = project.check_run(&options).err().into_iter().chain(of_data);
        health.problems = errors.map(|error| error.to_string()).collect();
        health.warnings = project.warnings();
        Some(health)
    }
}
