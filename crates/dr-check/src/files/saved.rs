//! Which cited source a saved file is a copy of.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use dr_store::StoreError;
use percent_encoding::percent_decode_str;

use super::read::ReadError;
use crate::claim::Claim;
use crate::pattern::pattern;
use crate::report::Report;

/// A page says where it is from within this many bytes.
const HEAD_BYTES: u64 = 256 << 10;
/// A shorter name may be part of a title by chance.
const LEAST_TITLE_CHARS: usize = 12;

/// Copies of cited sources, which are read in their place.
///
/// A file is the copy of a source by the first of these rules that fits exactly one:
///
/// 1. Its name is the address, the number of the reference, or the name that the report gives.
/// 2. It says that it was saved from that address: in a browser's comment, a canonical link, or
///    one of its first lines.
/// 3. Its name is the last part of the address, or stands in the reference's title.
///
/// Names are compared by their letters and digits, without the extension.
#[derive(Debug, Clone, Default)]
pub struct SavedCopies {
    by_address: BTreeMap<String, PathBuf>,
    unmatched: Vec<PathBuf>,
}

impl SavedCopies {
    /// Matches the files in `folder` to the sources of `report`.
    ///
    /// # Errors
    ///
    /// If the folder cannot be listed.
    pub fn find(folder: &Path, report: &Report) -> Result<Self, ReadError> {
        let listing = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut files: Vec<PathBuf> = listing.map_err(StoreError::io("list", folder))?;
        files.retain(|path| path.is_file() && !name(path).starts_with('.'));
        files.sort();
        let cited: BTreeSet<_> = report.claims().iter().flat_map(Claim::sources).collect();
        let entries = |address| {
            let all = report.references().iter();
            all.filter(move |entry| entry.source.as_deref().unwrap_or(&entry.text) == address)
        };
        let mut matches = Vec::new();
        for path in files {
            let whole = name(&path);
            let names = [
                key(whole.rsplit_once('.').map_or(&whole, |parts| parts.0)),
                key(&whole),
            ];
            let is_named = |text: &str| !names[0].is_empty() && names.contains(&key(text));
            let origins = origins(&path);
            let by_name = |address| {
                is_named(address)
                    || entries(address).any(|it| it.label.as_deref().is_some_and(is_named))
            };
            let by_origin = |address| origins.contains(&key(address));
            let by_part = |address: &str| {
                let last = address
                    .split('?')
                    .next()
                    .and_then(|page| page.trim_end_matches('/').rsplit('/').next());
                last.is_some_and(|last| is_named(last) || is_named(last.trim_end_matches(".html")))
            };
            let by_title = |address| {
                names[0].chars().count() >= LEAST_TITLE_CHARS
                    && entries(address).any(|it| key(&it.text).contains(&names[0]))
            };
            let fitting: [Vec<&str>; 4] = [
                cited.iter().copied().filter(|it| by_name(it)).collect(),
                cited.iter().copied().filter(|it| by_origin(it)).collect(),
                cited.iter().copied().filter(|it| by_part(it)).collect(),
                cited.iter().copied().filter(|it| by_title(it)).collect(),
            ];
            // `http://x` and `https://www.x` are one page.
            let is_one = |found: &Vec<&str>| {
                !found.is_empty() && found.iter().all(|it| key(it) == key(found[0]))
            };
            let found = fitting.into_iter().enumerate().find(|it| is_one(&it.1));
            matches.push((found.unwrap_or((usize::MAX, Vec::new())), path));
        }
        matches.sort();
        let mut copies = Self::default();
        for ((_, addresses), path) in matches {
            if addresses
                .iter()
                .all(|it| copies.by_address.contains_key(*it))
            {
                copies.unmatched.push(path);
            } else {
                copies.by_address.extend(
                    addresses
                        .into_iter()
                        .map(|it| (it.to_owned(), path.clone())),
                );
            }
        }
        Ok(copies)
    }

    /// The copy of the source at `address`.
    pub fn get(&self, address: &str) -> Option<&Path> {
        self.by_address.get(address).map(PathBuf::as_path)
    }

    /// Each address that has a copy, with the copy.
    pub fn matched(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.by_address
            .iter()
            .map(|(address, path)| (&**address, &**path))
    }

    /// The files that are not used.
    pub fn unmatched(&self) -> &[PathBuf] {
        &self.unmatched
    }
}

fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// What is left of an address or a title in any file name.
fn key(text: &str) -> String {
    let text = percent_decode_str(text).decode_utf8_lossy().to_lowercase();
    let bare = pattern!(r"^(?:https?[^\pL\pN]+)?(?:www[^\pL\pN])?").replace(&text, "");
    bare.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The keys of the addresses that a file says it is from.
fn origins(path: &Path) -> Vec<String> {
    let mut head = Vec::new();
    // A file that cannot be read is reported when its name has it read.
    let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let head = String::from_utf8_lossy(&head);
    let first_lines = Vec::from_iter(head.lines().take(8)).join("\n");
    let labelled = pattern!(
        r#"(?im)^[\s#\x{feff}]*(?:(?:url(?: source)?|source|address|cached):\s*)?["<]?https?://\S+\s*$"#
    );
    let tagged = pattern!(
        r#"(?i)<!--\s*(?:saved from|page saved with)[^>]*>|<(?:link|meta)\s[^>]*(?:canonical|og:url)[^>]*>"#
    );
    let statements = labelled
        .find_iter(&first_lines)
        .chain(tagged.find_iter(&head));
    let addresses =
        statements.filter_map(|it| pattern!(r#"https?://[^\s"'<>#]+"#).find(it.as_str()));
    addresses
        .map(|address| key(&address.as_str().replace("&amp;", "&")))
        .collect()
}
