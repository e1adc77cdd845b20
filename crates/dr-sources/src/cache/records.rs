//! The cache's two files of bookkeeping.

use std::collections::BTreeMap;
use std::path::Path;

use dr_store::{DATA_LIMIT, Stamp, read_bytes};
use serde::{Deserialize, Serialize};

use crate::SourcesError;

const VERSION: u32 = 1;
const LEDGER_TITLE: &str = "dr-source-ledger ";

/// The digest of each file that we wrote, by the file's name.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Ledger(pub(super) BTreeMap<String, String>);

impl Ledger {
    /// A damaged line is passed over: its page is then not known as ours, and is fetched again.
    pub(super) fn read(path: &Path) -> Result<Self, SourcesError> {
        let bytes = read_bytes(path, DATA_LIMIT)?.unwrap_or_default();
        Self::parse(&String::from_utf8_lossy(&bytes)).ok_or_else(|| SourcesError::NewerFormat {
            path: path.to_owned(),
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let title = text.lines().next().unwrap_or_default();
        let version = title.strip_prefix(LEDGER_TITLE).map(str::parse::<u32>);
        if matches!(version, Some(Ok(version)) if version > VERSION) {
            return None;
        }
        let records = text
            .lines()
            .filter_map(|line| line.split_once("  "))
            .filter(|(digest, name)| is_digest(digest) && (is_page(name) || is_map(name)))
            .map(|(digest, name)| (name.to_owned(), digest.to_owned()));
        Some(Self(records.collect()))
    }

    /// Records a file, and returns its line.
    pub(super) fn add(&mut self, name: &str, digest: String) -> String {
        let line = Self::line(name, &digest);
        self.0.insert(name.to_owned(), digest);
        line
    }

    fn line(name: &str, digest: &str) -> String {
        format!("{digest}  {name}\n")
    }

    pub(super) fn render(&self) -> String {
        let lines = self.0.iter().map(|(name, digest)| Self::line(name, digest));
        format!("{LEDGER_TITLE}{VERSION}\n{}", lines.collect::<String>())
    }
}

/// The pages that were there before any agent ran. On disk, it marks a run that has not closed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Baseline {
    version: u32,
    pub(super) files: BTreeMap<String, Stamp>,
}

impl Baseline {
    pub(super) fn new(files: BTreeMap<String, Stamp>) -> Self {
        Self {
            version: VERSION,
            files,
        }
    }

    /// One that cannot be understood vouches for no file.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, SourcesError> {
        Ok(read_bytes(path, DATA_LIMIT)?.map(|bytes| {
            let known = serde_json::from_slice(&bytes).ok();
            let known = known.filter(|baseline: &Self| baseline.version == VERSION);
            known.unwrap_or_else(|| Self::new(BTreeMap::new()))
        }))
    }
}

pub(super) fn is_page(name: &str) -> bool {
    name.strip_suffix(".txt").is_some_and(is_digest)
}

fn is_map(name: &str) -> bool {
    name.strip_suffix(".json").is_some_and(is_digest)
}

fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..Default::default() })]

        #[test]
        fn a_ledger_survives_a_torn_line_and_other_line_ends(
            pages in prop::collection::btree_map("[0-9a-f]{64}\\.txt", "[0-9a-f]{64}", 0..3),
            torn in ".{0,60}",
        ) {
            let ledger = Ledger(pages);
            let text = ledger.render().replace('\n', "\r\n") + &torn;
            prop_assert_eq!(Ledger::parse(&text), Some(ledger));
        }
    }
}
