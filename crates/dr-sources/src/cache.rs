//! The source cache, and which of its files can be believed.
//!
//! A file is ours if the ledger has its digest. Otherwise it is another tool's if it has not
//! changed since before the run. Anything else may be an agent's.

mod page;
mod records;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dr_store::{DATA_LIMIT, Disk, OsDisk, Root, Stamp, StoreError, digest, read_bytes};
use dr_text::SourceMap;

pub(crate) use self::page::CachedPage;
use self::records::{Baseline, Ledger, is_page};
use crate::SourcesError;
use crate::threads::lock;
use crate::warnings::Warnings;

const FOLDER: &str = ".research/source-cache";
const BASELINE: &str = ".research/.source-cache-open";
const LEDGER: &str = ".ledger";
const SET_ASIDE: &str = "set-aside";
const SUPERSEDED: &str = "superseded";
/// Apart from the pages, whose folder other tools share.
const MAPS: &str = ".research/source-maps";

#[derive(Debug)]
pub(crate) struct Cache {
    root: Root,
    folder: PathBuf,
    baseline: Baseline,
    baseline_path: PathBuf,
    state: Mutex<State>,
    warnings: Warnings,
}

#[derive(Debug)]
struct State {
    /// Read once, before any agent runs. What is added to the file by others is never believed.
    ledger: Ledger,
    /// The ledger's file as we last left it.
    ledger_stamp: Option<Stamp>,
    /// Whether the file has been written anew, so that it ends in a whole line.
    appendable: bool,
    writable: bool,
    begun: bool,
}

enum Verdict {
    Absent,
    Ours(Vec<u8>),
    Foreign(Vec<u8>),
    Untrusted,
}

impl Cache {
    pub(crate) fn open(
        root: &Root,
        read_only: bool,
        warnings: Warnings,
    ) -> Result<Self, SourcesError> {
        let folder = root.resolve(FOLDER).map_err(StoreError::from)?;
        let baseline_path = root.resolve(BASELINE).map_err(StoreError::from)?;
        // A run that is still going on, or was killed, knows better what came before its agents.
        let baseline = match Baseline::read(&baseline_path)? {
            Some(baseline) => baseline,
            None => Baseline::new(pages_in(&folder)?),
        };
        let state = State {
            ledger: Ledger::read(&folder.join(LEDGER))?,
            ledger_stamp: own_stamp(&folder.join(LEDGER)),
            appendable: false,
            writable: !read_only,
            begun: false,
        };
        Ok(Self {
            root: root.clone(),
            folder,
            baseline,
            baseline_path,
            state: Mutex::new(state),
            warnings,
        })
    }

    /// Saves the baseline, so that it outlives a kill.
    pub(crate) fn begin(&self) -> Result<(), StoreError> {
        let mut state = lock(&self.state);
        if state.writable && !state.begun {
            let json = serde_json::to_vec(&self.baseline).unwrap_or_default();
            write(&self.baseline_path, &json)?;
            state.begun = true;
        }
        Ok(())
    }

    pub(crate) fn has_begun(&self) -> bool {
        lock(&self.state).begun
    }

    pub(crate) fn get(&self, url: &str) -> Option<CachedPage> {
        let state = lock(&self.state);
        match self.judge(&file_name(url), &state) {
            Verdict::Ours(bytes) => {
                let mut page = CachedPage::parse(bytes, true)?;
                let map = read_bytes(&self.root.path().join(MAPS).join(map_name(url)), DATA_LIMIT);
                let is_ours =
                    |json: &Vec<u8>| state.ledger.0.get(&map_name(url)) == Some(&digest(json));
                if let Some(json) = map.ok().flatten().filter(is_ours) {
                    page.take_map(&json);
                }
                Some(page)
            }
            Verdict::Foreign(bytes) => CachedPage::parse(bytes, false),
            Verdict::Absent | Verdict::Untrusted => None,
        }
    }

    pub(crate) fn put(&self, url: &str, text: &str, map: &SourceMap) {
        let mut state = lock(&self.state);
        if state.writable
            && let Err(error) = self.store(url, text, map, &mut state)
        {
            self.warnings.add(format!("a page was not cached: {error}"));
        }
    }

    /// Moves the copy of a page aside, unless it has this `text`. `None` is a page that is gone.
    pub(crate) fn supersede(&self, url: &str, text: Option<&str>) {
        let is_outdated = self
            .get(url)
            .is_some_and(|copy| Some(copy.text.as_str()) != text);
        if is_outdated
            && lock(&self.state).writable
            && let Err(error) = self.move_to(SUPERSEDED, &file_name(url))
        {
            self.warnings
                .add(format!("an old page was not moved aside: {error}"));
        }
    }

    /// Sets aside whatever cannot be believed, and stops writing.
    pub(crate) fn close(&self) {
        let mut state = lock(&self.state);
        if std::mem::take(&mut state.writable)
            && let Err(error) = self.sweep(&mut state)
        {
            // The baseline's file stays, so the next run distrusts the same pages.
            self.warnings
                .add(format!("the source cache was not tidied: {error}"));
        }
    }

    fn judge(&self, name: &str, state: &State) -> Verdict {
        let path = self.folder.join(name);
        // Before the stamp is taken, so that a write in between shows.
        let bytes = read_bytes(&path, DATA_LIMIT).ok().flatten();
        let Ok(file) = fs::symlink_metadata(&path) else {
            return Verdict::Absent;
        };
        let unchanged = self.baseline.files.get(name) == Some(&Stamp::from(&file));
        // A link's target can change while its stamp does not.
        match bytes.filter(|_| file.is_file()) {
            Some(bytes) if (state.ledger.0.get(name)).is_some_and(|it| *it == digest(&bytes)) => {
                Verdict::Ours(bytes)
            }
            Some(bytes) if unchanged => Verdict::Foreign(bytes),
            None if unchanged => Verdict::Absent,
            _ => Verdict::Untrusted,
        }
    }

    fn store(
        &self,
        url: &str,
        text: &str,
        map: &SourceMap,
        state: &mut State,
    ) -> Result<(), StoreError> {
        // The folder may have been swapped for a link since it was opened.
        self.root.resolve(FOLDER)?;
        let name = file_name(url);
        self.set_aside_if_untrusted(&name, state)?;
        let content = page::render(url, text);
        let map = page::render_map(text, map);
        let mut line = state.ledger.add(&name, digest(&content));
        line.extend(
            map.iter()
                .map(|json| state.ledger.add(&map_name(url), digest(json))),
        );

        // The ledger goes first, so that a kill in between leaves no page of unknown origin.
        let ledger = self.folder.join(LEDGER);
        if state.appendable && own_stamp(&ledger) == state.ledger_stamp {
            let appended = OsDisk.append(&ledger, line.as_bytes());
            appended.map_err(StoreError::io("write", &ledger))?;
            state.ledger_stamp = own_stamp(&ledger);
        } else {
            self.write_ledger(state)?;
        }
        if let Some(json) = map {
            write(&self.root.resolve(MAPS)?.join(map_name(url)), &json)?;
        }
        write(&self.folder.join(name), content.as_bytes())
    }

    fn write_ledger(&self, state: &mut State) -> Result<(), StoreError> {
        let path = self.folder.join(LEDGER);
        write(&path, state.ledger.render().as_bytes())?;
        state.ledger_stamp = own_stamp(&path);
        state.appendable = true;
        Ok(())
    }

    fn sweep(&self, state: &mut State) -> Result<(), StoreError> {
        self.root.resolve(FOLDER)?;
        if state.appendable || own_stamp(&self.folder.join(LEDGER)) != state.ledger_stamp {
            self.write_ledger(state)?;
        }
        for (name, stamp) in pages_in(&self.root.resolve(FOLDER)?)? {
            if self.baseline.files.get(&name) != Some(&stamp) {
                self.set_aside_if_untrusted(&name, state)?;
            }
        }
        if own_stamp(&self.baseline_path).is_none() {
            return Ok(());
        }
        let removed = OsDisk.remove(&self.baseline_path);
        removed.map_err(StoreError::io("remove", &self.baseline_path))
    }

    fn set_aside_if_untrusted(&self, name: &str, state: &State) -> Result<(), StoreError> {
        if !matches!(self.judge(name, state), Verdict::Untrusted) {
            return Ok(());
        }
        self.move_to(SET_ASIDE, name)?;
        self.warnings.add(format!(
            "{FOLDER}/{name} was written during a run, but not by a fetch; \
             it is not trusted, and was moved to {SET_ASIDE}/"
        ));
        Ok(())
    }

    fn move_to(&self, subfolder: &str, name: &str) -> Result<(), StoreError> {
        let from = self.folder.join(name);
        let folder = self.root.resolve(&format!("{FOLDER}/{subfolder}"))?;
        let mut to = folder.join(name);
        for copy in 2_u64.. {
            if own_stamp(&to).is_none() {
                break;
            }
            to = folder.join(format!("{name}.{copy}"));
        }
        fs::create_dir_all(&folder)
            .and_then(|()| OsDisk.rename(&from, &to))
            .map_err(StoreError::io("set aside", &from))
    }
}

/// The stamp of whatever is at `path`. That of a link is the link's own.
fn own_stamp(path: &Path) -> Option<Stamp> {
    fs::symlink_metadata(path).ok().as_ref().map(Stamp::from)
}

fn file_name(url: &str) -> String {
    format!("{}.txt", digest(url))
}

fn map_name(url: &str) -> String {
    format!("{}.json", digest(url))
}

fn pages_in(folder: &Path) -> Result<BTreeMap<String, Stamp>, StoreError> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
        other => other.map_err(StoreError::io("list", folder))?,
    };
    let pages = entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok();
        let name = name.filter(|name| is_page(name))?;
        Some((name, Stamp::from(&entry.metadata().ok()?)))
    });
    Ok(pages.collect())
}

/// Unlike [`Disk::replace`], this replaces a link at `path` and never writes through it.
fn write(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let staged = path.with_file_name(".source-cache.dr-new");
    OsDisk
        .create(&staged, bytes, None)
        .and_then(|()| OsDisk.sync(&staged))
        .and_then(|()| OsDisk.rename(&staged, path))
        .inspect_err(|_| drop(OsDisk.remove(&staged)))
        .map_err(StoreError::io("write", path))
}
