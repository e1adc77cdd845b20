//! The documents in `sources/`, as they were when the project was opened.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use dr_extract::{Document, Format};
use dr_store::{Root, Stamp, digest, read_bytes};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use crate::address::Lookup;
use crate::conversions::Conversions;
use crate::folder::{Unlisted, format_of, is_hidden};
use crate::once_map::OnceMap;
use crate::text_pool::{PooledText, TextPool};
use crate::threads::off_thread;
use crate::warnings::Warnings;

const FOLDER: &str = "sources";
/// Where runs write. `sources` may be a link to any other folder of the project.
const WRITTEN: [&str; 3] = ["data", "output", ".research"];

#[derive(Debug, PartialEq, Eq)]
struct File {
    real: PathBuf,
    stamp: Stamp,
    format: Result<Format, Unlisted>,
}

/// What the folder holds, by path from the project's folder.
#[derive(Debug, Default)]
struct Listing {
    files: BTreeMap<String, File>,
    problems: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Documents {
    root: Root,
    listing: Listing,
    /// The size of the largest one that is read.
    limit: u64,
    texts: OnceMap<PooledText>,
    fingerprints: OnceMap<String>,
    pool: TextPool,
    conversions: Conversions,
    warnings: Warnings,
}

impl Documents {
    pub(crate) fn open(
        root: &Root,
        limit: u64,
        pool: TextPool,
        conversions: Conversions,
        warnings: Warnings,
    ) -> Self {
        Self {
            root: root.clone(),
            listing: Listing::of(root),
            limit,
            texts: OnceMap::default(),
            fingerprints: OnceMap::default(),
            pool,
            conversions,
            warnings,
        }
    }

    pub(crate) fn addresses(&self) -> Vec<String> {
        let listed = self
            .listing
            .files
            .iter()
            .filter(|(_, file)| file.format.is_ok());
        listed.map(|(name, _)| format!("file:{name}")).collect()
    }

    /// The SHA-256 of the bytes that [`read`](Self::read) converts.
    pub(crate) async fn fingerprint(&self, path: &str) -> Option<String> {
        let (name, file) = self.find(&self.names_for(path))?;
        let hash = async {
            let bytes = self.bytes(name, file).await?;
            off_thread(move || digest(bytes)).await
        };
        self.fingerprints.get(name, hash).await.ok()
    }

    /// The text of the document that `path`, the part of an address after `file:`, names.
    pub(crate) async fn read(&self, path: &str) -> Lookup<PooledText> {
        let names = self.names_for(path);
        let Some((name, file)) = self.find(&names) else {
            let exists = |name: &&String| self.root.path().join(name).is_file();
            let is_new = |name: &&String| Listing::of(&self.root).files.contains_key(*name);
            return match names.iter().filter(exists).find(is_new) {
                Some(name) => Err(changed(name)),
                None => Ok(None),
            };
        };
        let text = self.texts.get(name, self.load(name, file)).await;
        text.map(Some).inspect_err(|why| self.warnings.add(why))
    }

    async fn load(&self, name: &str, file: &File) -> Result<PooledText, String> {
        let format = match file.format {
            Ok(format) => format,
            Err(why @ (Unlisted::Unsupported | Unlisted::Archive)) => {
                return Err(format!("{name}: {}", why.reason()));
            }
            // What is not searched can still be cited.
            Err(_) => Format::of_name(name).unwrap_or(Format::Text),
        };
        let bytes = self.bytes(name, file).await?;
        // Now, since the file may change before anyone asks.
        let (fingerprint, bytes) = off_thread(move || (digest(&bytes), bytes)).await?;
        self.fingerprints
            .get(name, async { Ok(fingerprint) })
            .await?;
        let converted = self.conversions.convert(name, bytes, format).await;
        let Document { text, map, .. } = converted.map_err(|why| format!("{name}: {why}"))?;
        Ok(self.pool.add(text, map))
    }

    async fn bytes(&self, name: &str, file: &File) -> Result<Vec<u8>, String> {
        let (path, limit) = (file.real.clone(), self.limit);
        let bytes = off_thread(move || read_bytes(&path, limit)).await?;
        let bytes = bytes.map_err(|error| error.to_string())?;
        // After the read, so that a write in between shows.
        let unchanged = Stamp::at(&file.real) == Some(file.stamp);
        bytes.filter(|_| unchanged).ok_or_else(|| changed(name))
    }

    /// Warns of what was left out, and of what changed since the project was opened.
    pub(crate) fn close(&self) {
        let now = Listing::of(&self.root);
        for (name, file) in &now.files {
            if self.listing.files.get(name) != Some(file) {
                self.warnings.add(changed(name));
            }
        }
        for problem in now.problems {
            self.warnings.add(problem);
        }
    }

    /// What `path` may mean, most literal first: a name can hold `#` or `%` itself.
    fn names_for(&self, path: &str) -> Vec<String> {
        let bare = path.rsplit_once('#').map_or(path, |(bare, _)| bare);
        let unnumbered = bare
            .rsplit_once(':')
            .filter(|(_, lines)| lines.bytes().all(|b| b.is_ascii_digit() || b == b'-'))
            .map_or(bare, |(name, _)| name);
        let decoded = percent_decode_str(unnumbered).decode_utf8_lossy();
        [path, bare, unnumbered, &decoded]
            .into_iter()
            .filter_map(|path| self.tidy(path))
            .collect()
    }

    /// `path` from the project's folder, with no `.` or `..`. It is only ever a key of the listing.
    fn tidy(&self, path: &str) -> Option<String> {
        let inside = Path::new(path).strip_prefix(self.root.path()).ok();
        let mut parts = Vec::new();
        for part in inside.and_then(Path::to_str).unwrap_or(path).split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        Some(parts.join("/"))
    }

    fn find(&self, names: &[String]) -> Option<(&String, &File)> {
        let files = &self.listing.files;
        let fold = |name: &str| name.nfc().collect::<String>().to_lowercase();
        let only_one_alike = |name: &String| {
            let name = fold(name);
            let mut alike = files.iter().filter(|(other, _)| fold(other) == name);
            alike.next().filter(|_| alike.next().is_none())
        };
        let exact = names.iter().find_map(|name| files.get_key_value(name));
        exact.or_else(|| names.iter().find_map(only_one_alike))
    }
}

impl Listing {
    fn of(root: &Root) -> Self {
        let mut listing = Self::default();
        let folder = match root.relative(FOLDER) {
            Ok(real) if is_apart(&real) => root.path().join(real),
            Ok(_) => return listing.refusing("it leads to where runs write"),
            Err(_) => return listing.refusing("it leads out of the project"),
        };
        let walk = WalkDir::new(&folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_hidden(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => listing.add(&folder, &entry),
                Err(error) if error.io_error().map(|e| e.kind()) == Some(ErrorKind::NotFound) => {}
                Err(error) => listing.problems.push(error.to_string()),
            }
        }
        listing
    }

    fn refusing(mut self, why: &str) -> Self {
        self.problems.push(format!(
            "{FOLDER}/ is not read, because {why}; copy the documents into a folder of that name"
        ));
        self
    }

    fn add(&mut self, folder: &Path, entry: &walkdir::DirEntry) {
        let path = entry.path();
        let relative = path.strip_prefix(folder).unwrap_or(path);
        let name = format!("{FOLDER}/{}", relative.display());
        let real = if entry.path_is_symlink() {
            let target = path.canonicalize().ok();
            target.filter(|target| target.starts_with(folder))
        } else {
            Some(path.to_owned())
        };
        let file = real.and_then(|real| Some((fs::metadata(&real).ok()?, real)));
        let Some((metadata, real)) = file.filter(|(metadata, _)| metadata.is_file()) else {
            self.problems.push(format!(
                "{name} is not read: it is neither a file nor a link to a file in {FOLDER}/"
            ));
            return;
        };
        let format = format_of(&name, &real);
        if format == Err(Unlisted::Unsupported) {
            self.problems
                .push(format!("{name}: {}", Unlisted::Unsupported.reason()));
        }
        let stamp = Stamp::from(&metadata);
        self.files.insert(
            name,
            File {
                real,
                stamp,
                format,
            },
        );
    }
}

fn is_apart(real: &Path) -> bool {
    let top = real.iter().next();
    top.is_some_and(|top| !WRITTEN.iter().any(|name| top.eq_ignore_ascii_case(name)))
}

fn changed(name: &str) -> String {
    format!(
        "{name} was added, changed or removed during the run, so that version is not a source \
         until the next run; if an agent wrote it, remove it"
    )
}
