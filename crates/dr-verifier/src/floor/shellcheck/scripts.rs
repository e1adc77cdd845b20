//! Which files are shell scripts to check.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use dr_store::{StoreError, TEXT_LIMIT, read_bytes};

use crate::Project;
use crate::work::Work;

const FOLDERS: [&str; 2] = ["dev-tools", "scripts"];
const NOT_OURS: [&str; 4] = [".git", ".venv", "node_modules", "venv"];
const SHELLS: [&str; 4] = ["bash", "dash", "ksh", "sh"];

#[derive(Debug)]
pub(super) struct Script {
    pub(super) path: String,
    pub(super) content: Vec<u8>,
}

impl Script {
    pub(super) fn is_unchanged(&self, project: &Project) -> bool {
        fs::read(project.root().join(&self.path)).is_ok_and(|now| now == self.content)
    }
}

/// The scripts, and what kept any file or folder from being read.
pub(super) fn find(work: &Work<'_>) -> (Vec<Script>, Option<String>) {
    let root = work.project.root();
    let mut paths: BTreeSet<_> = work
        .changed_files()
        .iter()
        .map(|file| file.path.clone())
        .collect();
    let mut problem = None;
    let is_ours = |folder: &&str| {
        work.project
            .root
            .resolve(folder)
            .is_ok_and(|real| real.is_dir())
    };
    let mut folders: Vec<_> = FOLDERS
        .into_iter()
        .filter(is_ours)
        .map(str::to_owned)
        .collect();
    while let Some(folder) = folders.pop() {
        let listed = fs::read_dir(root.join(&folder)).and_then(|entries| {
            for entry in entries {
                let (name, kind) =
                    entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)))?;
                let path = format!("{folder}/{}", name.display());
                match kind.is_dir() {
                    true if NOT_OURS.iter().any(|other| name == *other) => {}
                    true => folders.push(path),
                    false => drop(paths.insert(path)),
                }
            }
            Ok(())
        });
        problem = problem.or(listed
            .err()
            .map(|error| format!("could not list {folder}: {error}")));
    }

    let mut scripts = Vec::new();
    for path in paths {
        let is_misread = path.contains(char::REPLACEMENT_CHARACTER) && !root.join(&path).exists();
        if is_misread && path.ends_with("sh") {
            problem = Some(format!("the name of {path} is not UTF-8; rename it"));
        }
        let Some(real) = work
            .project
            .root
            .resolve(&path)
            .ok()
            .filter(|real| real.is_file())
        else {
            continue;
        };
        let content = match is_script(&real).map_err(StoreError::io("read", &real)) {
            Ok(true) => read_bytes(&real, TEXT_LIMIT),
            other => other.map(|_| None),
        };
        match content {
            Ok(content) => scripts.extend(content.map(|content| Script { path, content })),
            Err(error) => problem = Some(error.to_string()),
        }
    }
    (scripts, problem)
}

/// The `#!` line decides, since shellcheck cannot read zsh. With none, the extension does.
fn is_script(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    let first = start
        .trim_start_matches('\u{FEFF}')
        .lines()
        .next()
        .unwrap_or_default();
    let has_extension = path
        .extension()
        .is_some_and(|end| SHELLS.iter().any(|shell| end == *shell));
    let Some(interpreter) = first.strip_prefix("#!") else {
        return Ok(has_extension);
    };
    let mut programs = interpreter
        .split_whitespace()
        .filter_map(|word| word.rsplit('/').next());
    Ok(programs.any(|program| SHELLS.contains(&program)))
}
