//! A JSON array on disk, read one item at a time.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use dr_store::json_array;
use dr_store::{DATA_LIMIT, Root, Stamp, StoreError, Text};
use serde_json::Value;

use crate::{ProjectError, layout, long_integers};

/// The items as they were when the file was opened. A run replaces a file and never writes into
/// it, so they stay the same.
#[derive(Default)]
pub(super) struct Items {
    name: String,
    content: Content,
    spans: Vec<Range<usize>>,
}

enum Content {
    Held(String),
    /// UTF-8 that starts at `offset`, after any byte order mark.
    Open {
        file: File,
        offset: u64,
    },
}

impl Default for Content {
    fn default() -> Self {
        Self::Held(String::new())
    }
}

impl Items {
    /// Checks the whole of the file `name`. One that does not exist has no items.
    pub(super) fn open(root: &Root, name: &str) -> Result<Self, ProjectError> {
        let path = root.resolve(name).map_err(StoreError::from)?;
        let stamp = Stamp::at(&path);
        let text = String::from(Text::read(&path, DATA_LIMIT)?.unwrap_or_default());
        let spans = json_array::spans(&text)
            .and_then(|spans| json_array::check_values(&text).map(|()| spans))
            .map_err(|error| ProjectError::invalid(name, format!("not a JSON array: {error}")))?;
        let is_large = text.len() as u64 > layout::MOST_HELD_BYTES;
        let open = stamp.filter(|_| is_large).and_then(|it| reopen(&path, it));
        Ok(Self {
            name: name.to_owned(),
            content: open.unwrap_or(Content::Held(text)),
            spans,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn get(&self, index: usize) -> Result<Value, ProjectError> {
        let invalid = |problem: String| ProjectError::invalid(&self.name, problem);
        let span = self.spans.get(index);
        let span = span.ok_or_else(|| invalid(format!("it has only {} items", self.len())))?;
        let changed = || invalid("it was changed while it was being read; try again".into());
        let text = self.text(span.clone()).ok_or_else(changed)?;
        let json = long_integers::as_strings(&text);
        // The first is quicker, and gives up at a lesser depth.
        let value = serde_json::from_str(&json).or_else(|_| dr_text::parse_json(&json));
        value.map_err(|error| match self.content {
            Content::Held(_) => invalid(format!("item {}: {error}", index + 1)),
            Content::Open { .. } => changed(),
        })
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Result<Value, ProjectError>> {
        (0..self.len()).map(|index| self.get(index))
    }

    fn text(&self, span: Range<usize>) -> Option<Cow<'_, str>> {
        match &self.content {
            Content::Held(text) => text.get(span).map(Cow::from),
            Content::Open { file, offset } => {
                let mut bytes = vec![0; span.len()];
                (file.read_exact_at(&mut bytes, offset + span.start as u64)).ok()?;
                String::from_utf8(bytes).ok().map(Cow::from)
            }
        }
    }
}

/// The file that was just read, unless it has changed since or is in UTF-16.
fn reopen(path: &Path, stamp: Stamp) -> Option<Content> {
    let (file, mut start) = (File::open(path).ok()?, [0; 3]);
    file.read_exact_at(&mut start, 0).ok()?;
    let offset = match start {
        [0xEF, 0xBB, 0xBF] => 3,
        [0xFE | 0xFF, ..] => return None,
        _ => 0,
    };
    (Stamp::from(&file.metadata().ok()?) == stamp).then_some(Content::Open { file, offset })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use dr_store::{Disk, OsDisk};
    use serde_json::json;

    use super::*;

    fn large() -> String {
        let padding = " ".repeat(layout::MOST_HELD_BYTES as usize);
        format!(r#"[{{"name": "橋"}},{padding}2]"#)
    }

    fn open(bytes: &[u8]) -> (tempfile::TempDir, Items) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.json"), bytes).unwrap();
        let items = Items::open(&Root::new(&folder).unwrap(), "a.json").unwrap();
        (folder, items)
    }

    #[test]
    fn a_large_file_reads_the_same_in_any_encoding_and_once_it_is_replaced() {
        let marked = format!("\u{FEFF}{}", large());
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (bytes, is_held) in [
            (large().into(), false),
            (marked.into(), false),
            (utf16, true),
        ] {
            let (folder, items) = open(Vec::as_slice(&bytes));
            OsDisk
                .replace(&folder.path().join("a.json"), b"[]")
                .unwrap();
            assert_eq!(matches!(items.content, Content::Held(_)), is_held);
            let values: Result<Vec<_>, _> = items.iter().collect();
            assert_eq!(values.unwrap(), [json!({"name": "橋"}), json!(2)]);
        }
    }

    #[test]
    fn a_large_file_that_is_written_into_gives_an_error() {
        let (folder, items) = open(large().as_bytes());
        fs::write(folder.path().join("a.json"), "[]").unwrap();
        assert_eq!(
            items.get(1).unwrap_err().to_string(),
            "a.json: it was changed while it was being read; try again"
        );
    }
}
