//! `grep` and `list`. Neither follows a symlink or enters `.git`.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dr_agent::redactor_for_file;
use dr_text::Redactor;
use ignore::overrides::OverrideBuilder;
use ignore::{DirEntry, WalkBuilder};
use regex::Regex;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::files;
use crate::message::ToolResult;

/// How much of a matching line is shown on each side of where the match starts.
const CONTEXT_BYTES: usize = 200;

#[derive(Deserialize)]
pub(super) struct Grep {
    pattern: String,
    glob: Option<String>,
}

impl Grep {
    pub(super) async fn run(
        self,
        folder: &Path,
        path: PathBuf,
        page: usize,
        redactor: Arc<Redactor>,
    ) -> ToolResult {
        let pattern = Regex::new(&self.pattern).map_err(|error| error.to_string())?;
        let walk = Walk {
            folder: folder.to_owned(),
            path,
            glob: self.glob,
            depth: None,
            page,
        };
        walk.collect(move |entry, name, found| {
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            let Some(text) = is_file.then(|| files::read(entry.path()).ok()).flatten() else {
                return;
            };
            if !text.lines().any(|line| pattern.is_match(line)) {
                return;
            }
            let text = redactor_for_file(&redactor, entry.path(), &text).redact(&text);
            for (number, line) in (1_u64..).zip(text.lines()) {
                if found.len() > page {
                    break;
                }
                if let Some(hit) = pattern.find(line) {
                    let from = line.floor_char_boundary(hit.start().saturating_sub(CONTEXT_BYTES));
                    let to = line.floor_char_boundary(hit.start() + CONTEXT_BYTES);
                    let cut = |is_cut| if is_cut { "…" } else { "" };
                    let (before, after) = (cut(from > 0), cut(to < line.len()));
                    let _ = writeln!(found, "{name}:{number}:{before}{}{after}", &line[from..to]);
                }
            }
        })
        .await
    }
}

#[derive(Deserialize)]
pub(super) struct List {
    glob: Option<String>,
}

impl List {
    pub(super) async fn run(self, folder: &Path, path: PathBuf, page: usize) -> ToolResult {
        let glob = self.glob.filter(|glob| !glob.is_empty());
        let depth = glob.is_none().then_some(1);
        let walk = Walk {
            folder: folder.to_owned(),
            path,
            glob,
            depth,
            page,
        };
        walk.collect(|entry, name, found| {
            let _ = writeln!(found, "{name}{}", if is_folder(entry) { "/" } else { "" });
        })
        .await
    }
}

struct Walk {
    folder: PathBuf,
    path: PathBuf,
    glob: Option<String>,
    depth: Option<usize>,
    page: usize,
}

impl Walk {
    /// Lets `visit` add lines for each entry, off this thread, until a page is full.
    async fn collect(
        self,
        visit: impl Fn(&DirEntry, &str, &mut String) + Send + 'static,
    ) -> ToolResult {
        if !self.path.exists() {
            return Err(format!("there is no {}", self.path.display()));
        }
        let glob = self.glob.as_deref().filter(|glob| !glob.is_empty());
        // A model may mean the glob from either place.
        let globs = glob.into_iter().flat_map(|glob| {
            [&self.path, &self.folder].map(|base| OverrideBuilder::new(base).add(glob)?.build())
        });
        let globs = globs
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| error.to_string())?;
        let entries = WalkBuilder::new(&self.path)
            .hidden(false)
            // Rules from above would hide all of a worktree that lies in an ignored folder.
            .parents(self.path != self.folder)
            .max_depth(self.depth)
            .filter_entry(|entry| !entry.file_name().eq_ignore_ascii_case(".git"))
            .sort_by_file_name(Ord::cmp)
            .build();
        let abandoned = CancellationToken::new();
        let _guard = abandoned.clone().drop_guard();
        let work = move || {
            let mut found = String::new();
            for entry in entries.flatten().take_while(|_| !abandoned.is_cancelled()) {
                let matches = |glob: &ignore::overrides::Override| {
                    !glob.matched(entry.path(), false).is_ignore()
                };
                let is_wanted = if is_folder(&entry) {
                    globs.is_empty() && entry.depth() > 0
                } else {
                    globs.is_empty() || globs.iter().any(matches)
                };
                if is_wanted {
                    let name = entry
                        .path()
                        .strip_prefix(&self.folder)
                        .unwrap_or(entry.path());
                    visit(&entry, &name.to_string_lossy(), &mut found);
                }
                if found.len() > self.page {
                    let page = &found[..found.floor_char_boundary(self.page)];
                    found.truncate(page.rfind('\n').unwrap_or(page.len()));
                    return found + "\n[There is more. Narrow the path, glob or pattern.]";
                }
            }
            found
        };
        tokio::task::spawn_blocking(work)
            .await
            .map_err(|error| error.to_string())
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
