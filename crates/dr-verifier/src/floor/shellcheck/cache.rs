//! Shellcheck's results, kept under a hash of everything that they depend on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use dr_store::digest;

use super::remarks::{ARGUMENTS, RC_NAMES, Remarks};
use super::scripts::Script;
use crate::work::Work;

/// The last part changes with the format of an entry.
const FOLDER: &str = "shellcheck-v1";

pub(super) struct Cache<'a> {
    root: &'a Path,
    folder: Option<PathBuf>,
    /// Shellcheck's version and the user's own settings for it.
    common: String,
    /// For each folder, the settings files in and above it.
    settings: HashMap<PathBuf, String>,
}

pub(super) struct Entry(PathBuf);

impl<'a> Cache<'a> {
    pub(super) fn new(work: &Work<'_>, root: &'a Path, version: &[u8]) -> Self {
        let flags = env::var("SHELLCHECK_OPTS").unwrap_or_default();
        let follows_sources = flags.split_whitespace().any(|flag| {
            flag == "--external-sources"
                || (flag.starts_with('-') && !flag.starts_with("--") && flag.contains('x'))
        });
        let home = env::home_dir();
        let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let config = config.or_else(|| Some(home.as_ref()?.join(".config")));
        let own: String = home
            .iter()
            .chain(&config)
            .map(|folder| settings_in(folder))
            .collect();
        let folder = work
            .options
            .cache_folder
            .as_ref()
            .filter(|_| !follows_sources);
        Self {
            root,
            folder: folder.map(|folder| folder.join(FOLDER)),
            common: format!("{}\0{ARGUMENTS:?}\0{flags}\0{own}", digest(version)),
            settings: HashMap::new(),
        }
    }

    /// `None` if the result must not be kept, as when it depends on files that the script sources.
    pub(super) fn entry(&mut self, script: &Script) -> Option<Entry> {
        let folder = self.folder.as_ref()?;
        let path = self.root.join(&script.path);
        let settings = self.settings.entry(path.parent()?.to_owned());
        let settings = settings.or_insert_with_key(|at| at.ancestors().map(settings_in).collect());
        // The extension may decide the dialect.
        let extension = path.extension().unwrap_or_default().display();
        let key = format!(
            "{}\0{settings}\0{extension}\0{}",
            self.common,
            digest(&script.content)
        );
        (!key.contains("external-sources")).then(|| Entry(folder.join(digest(key))))
    }
}

impl Entry {
    pub(super) fn read(&self) -> Option<Remarks> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    /// A cache that cannot be written only costs time, and half an entry does not parse.
    pub(super) fn write(&self, remarks: &Remarks) {
        if let (Some(folder), Ok(json)) = (self.0.parent(), serde_json::to_vec(remarks)) {
            let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&self.0, json));
        }
    }
}

fn settings_in(folder: &Path) -> String {
    let files = RC_NAMES
        .iter()
        .filter_map(|name| fs::read(folder.join(name)).ok());
    files
        .map(|bytes| format!("{}\0", String::from_utf8_lossy(&bytes)))
        .collect()
}
