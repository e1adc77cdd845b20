//! Which files are shell scripts to check.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use dr_change::Content;
use dr_store::{StoreError, TEXT_LIMIT, read_bytes};

use crate::change::Change;
use crate::work::Work;

/// A task answers for these folders' scripts, changed or not.
const FOLDERS: [&str; 2] = ["dev-tools", "scripts"];
const NOT_OURS: [&str; 4] = [".git", ".venv", "node_modules", "venv"];
const SHELLS: [&str; 4] = ["bash", "dash", "ksh", "sh"];

#[derive(Debug)]
pub(super) struct Script {
    pub(super) path: String,
    pub(super) content: Vec<u8>,
}

impl Script {
    pub(super) fn is_in(&self, root: &Path) -> bool {
        fs::read(root.join(&self.path)).is_ok_and(|now| now == self.content)
    }
}

/// The scripts, and what kept any file or folder from being read.
pub(super) fn find(work: &Work<'_>) -> (Vec<Script>, Option<String>) {
    if let Ok(change) = &work.change
        && !change.is_of_work_tree()
    {
        return (in_git(change), None);
    }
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
        .filter(|_| work.project.task.is_some())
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
        let content = match is_script_file(&real).map_err(StoreError::io("read", &real)) {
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

/// The scripts that a commit or the index changes, as they are there.
fn in_git(change: &Change) -> Vec<Script> {
    let scripts = change.files.iter().filter_map(|file| {
        let text = match &change.file(&file.path)?.new {
            Content::Text(text) => Cow::Borrowed(text.as_str()),
            Content::Unread => change.read_new(&file.path)?.into(),
            _ => return None,
        };
        is_script(Path::new(&file.path), &text).then(|| Script {
            path: file.path.clone(),
            content: text.as_bytes().to_vec(),
        })
    });
    scripts.collect()
}

fn is_script_file(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    Ok(is_script(path, &String::from_utf8_lossy(&start)))
}

/// The `#!` line decides, since shellcheck cannot read zsh. With none, the extension does.
fn is_script(path: &Path, start: &str) -> bool {
    let first = start
        .trim_start_matches('\u{FEFF}')
        .lines()
        .next()
        .unwrap_or_default();
    let has_extension = path
        .extension()
        .is_some_and(|end| SHELLS.iter().any(|shell| end == *shell));
    let Some(interpreter) = first.strip_prefix("#!") else {
        return has_extension;
    };
    let mut programs = interpreter
        .split_whitespace()
        .filter_map(|word| word.rsplit('/').next());
    programs.any(|program| SHELLS.contains(&program))
}
