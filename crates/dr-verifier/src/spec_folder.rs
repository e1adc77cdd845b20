//! The documents in a folder of spec-kit, Kiro or OpenSpec.

use std::fs;
use std::path::{Path, PathBuf};

use crate::VerifyError;

/// How far below `specs/` OpenSpec's capabilities are looked for.
const DEEPEST: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct SpecFolder {
    /// The documents that hold the requirements. A folder that was read has at least one.
    pub(crate) requirements: Vec<PathBuf>,
    pub(crate) proposal: Option<PathBuf>,
    pub(crate) design: Option<PathBuf>,
    pub(crate) tasks: Option<PathBuf>,
}

impl SpecFolder {
    pub(crate) fn read(folder: &Path) -> Result<Self, VerifyError> {
        let first_of = |names: &[&str]| {
            let mut paths = names.iter().map(|name| folder.join(name));
            paths.find(|path| path.is_file())
        };
        let mut proposal = first_of(&["proposal.md"]);
        let mut requirements =
            Vec::from_iter(first_of(&["requirements.md", "spec.md", "bugfix.md"]));
        // At the top of a spec-kit project, `specs/` holds every feature, so this needs a sign.
        if proposal.is_some() || folder.join("tasks.md").is_file() {
            add_specs(&folder.join("specs"), DEEPEST, &mut requirements);
        }
        if requirements.is_empty() {
            let folder = folder.to_owned();
            requirements.push(proposal.take().ok_or(VerifyError::NoSpec { folder })?);
        }
        let mut design = first_of(&["design.md", "plan.md"]);
        Ok(Self {
            requirements,
            proposal,
            tasks: first_of(&["tasks.md"]).or_else(|| design.take()),
            design,
        })
    }
}

fn add_specs(folder: &Path, depth: usize, specs: &mut Vec<PathBuf>) {
    specs.extend(Some(folder.join("spec.md")).filter(|spec| spec.is_file()));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders = Vec::from_iter(
        entries
            .map(|entry| entry.path())
            .filter(|path| path.is_dir()),
    );
    folders.sort();
    for folder in folders.iter().filter(|_| depth > 0) {
        add_specs(folder, depth - 1, specs);
    }
}
