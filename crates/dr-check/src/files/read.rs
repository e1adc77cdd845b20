//! A file as a document, and a document as a report.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use dr_extract::{Converter, Document, ExtractError, Format};
use dr_store::{StoreError, read_bytes};

use crate::pattern::pattern;
use crate::report::Report;

const MOST_FILE_BYTES: u64 = 64 << 20;

/// Why a file or folder could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It is not there.
    #[error("{} does not exist", .0.display())]
    Missing(PathBuf),
    /// The system refused, or it is too large.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// It gave no text.
    #[error("{} cannot be read: {error}", path.display())]
    #[non_exhaustive]
    Extract {
        /// The file.
        path: PathBuf,
        /// Why not.
        error: ExtractError,
    },
}

pub(super) async fn document(
    path: &Path,
    converter: &Converter,
) -> Result<(Document, Format), ReadError> {
    let bytes =
        read_bytes(path, MOST_FILE_BYTES)?.ok_or_else(|| ReadError::Missing(path.to_owned()))?;
    let format =
        Format::of_name(&path.to_string_lossy()).or_else(|| Format::of_download(&bytes, None));
    let format = format.unwrap_or(Format::Text);
    match converter.convert(bytes, format).await {
        Ok(document) => Ok((document, format)),
        Err(error) => {
            let path = path.to_owned();
            Err(ReadError::Extract { path, error })
        }
    }
}

impl Report {
    /// Reads the report at `path`. The lines of a file that is not text are those of its converted text.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or converted.
    pub async fn read(path: &Path, converter: &Converter) -> Result<Self, ReadError> {
        let (document, format) = document(path, converter).await?;
        if format == Format::Text {
            return Ok(Self::from_markdown(&document.text));
        }
        let (mut text, mut from) = (String::new(), 0);
        // After each edit, an offset of the document and the same place in `text`.
        let mut moves = vec![(0, 0)];
        for (range, words) in edits(&document).into_values() {
            if let Some(before) = document.text.get(from..range.start) {
                text.extend([before, &words]);
                from = range.end;
                moves.push((from, text.len()));
            }
        }
        text += document.text.get(from..).unwrap_or_default();
        let moved = |at: usize| {
            let (old, new) = moves[moves.partition_point(|step| step.0 <= at) - 1];
            new + (at - old)
        };
        let links = document.links.iter().filter(|link| !link.words.is_empty());
        let links = links.map(|it| {
            (
                moved(it.words.start)..moved(it.words.end - 1) + 1,
                &*it.target,
            )
        });
        let mut report = Self::from_text(&text, links);
        report.unread_pages.clone_from(&document.map.unread_pages);
        Ok(report)
    }
}

/// Writes out what the document knows beside its text: list numbers, and which note a mark means.
fn edits(document: &Document) -> BTreeMap<usize, (Range<usize>, String)> {
    let numbers = document.list_numbers.iter();
    let mut edits: BTreeMap<_, _> = numbers
        .map(|&(at, number)| (at, (at..at, format!("{number}. "))))
        .collect();
    let mut labels = BTreeMap::new();
    for note in &document.notes {
        let (Some(mark), Some(body)) = (
            document.text.get(note.mark.clone()),
            document.text.get(note.body.clone()),
        ) else {
            continue;
        };
        if pattern!(r"^\[[0-9]+\]$").is_match(mark) && body.starts_with(mark) {
            continue;
        }
        let (start, next) = (note.body.start, labels.len() + 1);
        let label = *labels.entry(start).or_insert(next);
        edits.insert(note.mark.start, (note.mark.clone(), format!("[^{label}]")));
        let gap = if document.text[..start].ends_with("\n\n") {
            ""
        } else {
            "\n\n"
        };
        edits.insert(start, (start..start, format!("{gap}[^{label}]: ")));
    }
    edits
}
