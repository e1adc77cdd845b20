//! Footnotes and endnotes, which are numbered in one series and written after the body.

use std::ops::Range;

use crate::baseline::Baseline;
use crate::document::Note;
use crate::error::OfficeError;
use crate::writer::{Gap, Writer};

/// The marks written so far, each with the means to find its note.
#[derive(Debug)]
pub(super) struct Endnotes<T>(Vec<(Range<usize>, T)>);

impl<T> Default for Endnotes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Endnotes<T> {
    pub(super) fn mark(&mut self, note: T, out: &mut Writer) {
        let (start, baseline) = (
            out.len(),
            std::mem::replace(&mut out.baseline, Baseline::Normal),
        );
        out.verbatim(&format!("[{}]", self.0.len() + 1));
        out.baseline = baseline;
        self.0.push((out.since(start), note));
    }

    pub(super) fn write(
        self,
        out: &mut Writer,
        mut body: impl FnMut(T, &mut Writer) -> Result<(), OfficeError>,
    ) -> Result<(), OfficeError> {
        for (number, (mark, note)) in (1_usize..).zip(self.0) {
            out.break_row(Gap::Paragraph);
            let start = out.len();
            out.label(&format!("[{number}]"));
            body(note, out)?;
            let body = out.since(start);
            out.document.notes.push(Note { mark, body });
            if out.is_full() {
                return Err(OfficeError::TooMuchText);
            }
        }
        Ok(())
    }
}
