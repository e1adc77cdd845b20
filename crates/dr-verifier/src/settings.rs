//! The files that say how a change is judged: waivers, the config and the project's rules.

use std::io::Read;

use dr_git::Git;
use dr_store::{TEXT_LIMIT, Text};

use crate::{Project, VerifyError};

const SYMLINK_MODE: &str = "120000";

/// Where those files are read. A change cannot alter the ones at its base.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Settings<'a> {
    OnDisk,
    At(&'a str),
    /// They belong to a base that cannot be had.
    Missing,
}

/// One such file.
pub(crate) struct SettingsFile {
    /// What to call it in a message.
    pub(crate) name: String,
    pub(crate) text: Text,
}

impl Settings<'_> {
    /// Those of `paths` that exist, in the order given.
    pub(crate) fn read(
        self,
        project: &Project,
        paths: &[String],
    ) -> Result<Vec<SettingsFile>, VerifyError> {
        let mut files = Vec::new();
        match (self, &project.git) {
            (Self::OnDisk, _) => {
                let has_folder = |path: &&String| {
                    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
                    project.root().join(folder).is_dir()
                };
                for name in paths.iter().filter(has_folder).cloned() {
                    let text = Text::read(&project.own_path(&name)?, TEXT_LIMIT)?;
                    files.extend(text.map(|text| SettingsFile { name, text }));
                }
            }
            (Self::At(revision), Some(git)) => {
                let folder = project.folder_in_repository();
                let whole: Vec<_> = paths.iter().map(|path| format!("{folder}{path}")).collect();
                for (path, bytes) in read_at(git, revision, &whole)? {
                    let name = format!("{} at {revision}", &path[folder.len()..]);
                    let text = Text::decode(bytes).map_err(|e| VerifyError::in_file(&name, e))?;
                    files.push(SettingsFile { name, text });
                }
            }
            (Self::At(_), None) | (Self::Missing, _) => {}
        }
        Ok(files)
    }
}

/// Those of `paths`, from the top of the repository, that are plain files at `revision`.
pub(crate) fn read_at<'a>(
    git: &Git,
    revision: &str,
    paths: &'a [String],
) -> Result<Vec<(&'a str, Vec<u8>)>, VerifyError> {
    let list = git.command(["ls-tree", "-z", "--end-of-options", revision]);
    let listing = match list.literal_paths().args(paths).text() {
        Ok(listing) => listing,
        // Before the first commit, `HEAD` is a base with no files.
        Err(_) if revision == "HEAD" && git.command(["rev-parse", "HEAD"]).run().is_err() => {
            String::new()
        }
        Err(error) => return Err(VerifyError::in_file(revision, error)),
    };
    let blob_of = |path: &str| {
        listing.split('\0').find_map(|entry| {
            let (about, name) = entry.split_once('\t')?;
            let (mode, blob) = about.split_once(" blob ")?;
            (name == path && mode != SYMLINK_MODE).then_some(blob)
        })
    };
    let mut files = Vec::new();
    for (path, blob) in paths.iter().filter_map(|path| Some((path, blob_of(path)?))) {
        let bad = |problem: String| VerifyError::in_file(format!("{revision}:{path}"), problem);
        let mut bytes = Vec::new();
        let read = (git.command(["cat-file", "blob", blob]))
            .stream(|blob| blob.take(TEXT_LIMIT + 1).read_to_end(&mut bytes));
        if bytes.len() as u64 > TEXT_LIMIT {
            return Err(bad("it is larger than the limit of 16 MiB; split it".into()));
        }
        read.map_err(|error| bad(error.to_string()))?;
        files.push((path.as_str(), bytes));
    }
    Ok(files)
}
