//! The folder in which shellcheck runs. It finds a script's settings by the script's place, so a
//! script or a `.shellcheckrc` that is not on disk is laid out in a scratch folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use dr_change::Version;
use tempfile::TempDir;

use super::remarks::RC_NAMES;
use super::scripts::Script;
use crate::change::Change;
use crate::settings::read_at;
use crate::work::Work;

pub(super) struct ScriptFolder {
    /// Where the scripts' paths start.
    pub(super) root: PathBuf,
    _scratch: Option<TempDir>,
}

impl ScriptFolder {
    /// The project's root if that holds `scripts` and the settings that count, else a scratch one.
    pub(super) fn holding(work: &Work<'_>, scripts: &[Script]) -> Result<Self, String> {
        let on_disk = Self {
            root: work.project.root().to_owned(),
            _scratch: None,
        };
        let Ok(change) = &work.change else {
            return Ok(on_disk);
        };
        let are_on_disk = scripts.iter().all(|script| script.is_in(&on_disk.root));
        let base = work.options.base.as_deref();
        if are_on_disk && base.is_none() && change.is_of_work_tree() {
            return Ok(on_disk);
        }
        let places = settings_places(change, scripts);
        let read_disk = |path: &str| fs::read(change.git().root().join(path)).ok();
        let read_all = |read: &dyn Fn(&str) -> Option<Vec<u8>>| {
            Vec::from_iter(
                places
                    .iter()
                    .filter_map(|path| Some((&**path, read(path)?))),
            )
        };
        let settings = match (base, change.diff.to()) {
            (Some(base), _) => read_at(change.git(), base, &places).map_err(|e| e.to_string())?,
            (None, Version::WorkTree) => read_all(&read_disk),
            (None, _) => read_all(&|path| change.diff.read_new(path).map(String::into_bytes)),
        };
        if are_on_disk && settings == read_all(&read_disk) {
            return Ok(on_disk);
        }
        let lay_out = || {
            let scratch = TempDir::with_prefix("dr-verify-")?;
            let root = scratch.path().join(&change.folder);
            for (path, content) in &settings {
                write(&scratch.path().join(path), content)?;
            }
            for script in scripts {
                write(&root.join(&script.path), &script.content)?;
            }
            let _scratch = Some(scratch);
            Ok(Self { root, _scratch })
        };
        lay_out().map_err(|e: std::io::Error| format!("could not copy the shell scripts: {e}"))
    }
}

/// Every path of the repository at which a settings file would apply to one of `scripts`.
fn settings_places(change: &Change, scripts: &[Script]) -> Vec<String> {
    let mut folders = BTreeSet::from([String::new()]);
    for script in scripts {
        let path = format!("{}{}", change.folder, script.path);
        folders.extend(
            path.match_indices('/')
                .map(|(at, _)| path[..=at].to_owned()),
        );
    }
    let places = |folder| RC_NAMES.map(|name| format!("{folder}{name}"));
    folders.iter().flat_map(places).collect()
}

fn write(path: &Path, content: &[u8]) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, content)
}
