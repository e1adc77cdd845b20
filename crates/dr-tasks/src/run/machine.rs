//! Faults of the machine, for which no task is to blame.

use std::io::Write;
use std::path::Path;

use dr_git::Git;

use crate::Stop;
use crate::scope::Scope;

/// A disk with less room than this counts as full.
const ROOM: usize = 256 << 10;

/// Stops the run if the task's folders or the temporary one cannot be written.
pub(super) fn check(git: &Git, scope: &Scope) -> Result<(), Stop> {
    let scoped = scope.stems().iter().map(|stem| git.root().join(stem));
    for place in scoped.chain([git.git_dir().to_owned()]) {
        if let Some(folder) = place.ancestors().find(|folder| folder.is_dir()) {
            try_writing(folder)?;
        }
    }
    try_writing(&std::env::temp_dir())
}

fn try_writing(folder: &Path) -> Result<(), Stop> {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&vec![1; ROOM]));
    written.map_err(|error| {
        Stop::Broken(format!(
            "cannot write in {}: {error}; no task has failed, so mend that and run again",
            folder.display()
        ))
    })
}
