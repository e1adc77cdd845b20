//! Where things are put before they are taken out of the user's sight.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dr_agent::EventSink;
use dr_git::Git;

use crate::error::{Result, TasksError};
use crate::{Event, Saved, SavedKind};

pub(crate) struct Keeper {
    /// The start of each ref's name, such as `refs/run-tasks/RUN/task-3`.
    pub(crate) reference: String,
    /// The subject of each saved commit.
    pub(crate) subject: String,
    /// A folder for what no commit can or should hold.
    pub(crate) folder: PathBuf,
    pub(crate) events: Arc<dyn EventSink<Event>>,
    pub(crate) saved: Vec<Saved>,
}

impl Keeper {
    pub(crate) fn record(
        &mut self,
        git: &Git,
        reference: &str,
        commit: &str,
        kind: SavedKind,
        files: Vec<String>,
    ) -> Result<()> {
        git.command(["update-ref", reference, commit]).run()?;
        self.saved.retain(|saved| saved.reference != reference);
        self.saved.push(Saved {
            reference: reference.to_owned(),
            kind,
            files,
        });
        Ok(())
    }

    pub(crate) fn unused_reference(&self, kind: SavedKind) -> String {
        let reference = match kind {
            SavedKind::Work => self.reference.clone(),
            kind => format!("{}-{kind}", self.reference),
        };
        let is_alike =
            |saved: &&Saved| saved.kind == kind && saved.reference.starts_with(&reference);
        match self.saved.iter().filter(is_alike).count() {
            0 => reference,
            earlier => format!("{reference}-{}", earlier + 1),
        }
    }

    /// Moves `from` into the folder, as `name`, and gives its new path.
    pub(crate) fn move_aside(&self, from: &Path, name: &Path) -> Result<PathBuf> {
        let mut places = (1..).map(|n| self.folder.join(n.to_string()).join(name));
        let is_free = |place: &PathBuf| {
            fs::symlink_metadata(place).is_err_and(|e| e.kind() != ErrorKind::NotADirectory)
        };
        let to = places.find(is_free).unwrap_or_default();
        let moved = (to.parent().map_or(Ok(()), fs::create_dir_all)).and_then(|()| {
            fs::rename(from, &to).or_else(|error| match error.kind() {
                ErrorKind::CrossesDevices => {
                    fs::copy(from, &to).and_then(|_| fs::remove_file(from))
                }
                _ => Err(error),
            })
        });
        moved.map_err(TasksError::io("move aside", from))?;
        Ok(to)
    }

    pub(crate) fn warn(&self, message: String) {
        self.events.emit(&Event::warning(message));
    }
}
