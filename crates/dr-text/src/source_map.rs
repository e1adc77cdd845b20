//! Where each stretch of a document's text stands in the document.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A place in a document, as a person would name it. Numbers count from 1.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Locator {
    /// A page, counted from the first one in the file.
    Page(u32),
    /// A slide, with its notes.
    Slide(u32),
    /// A cell of a spreadsheet.
    Cell {
        /// The name of the sheet.
        sheet: String,
        /// Its column and row, such as `B7`.
        cell: String,
    },
}

impl Locator {
    fn cell(sheet: &str, mut column: u32, row: u32) -> Self {
        let mut cell = row.to_string();
        while let Some(rest) = column.checked_sub(1) {
            cell.insert(0, char::from(b'A' + (rest % 26) as u8));
            column = rest / 26;
        }
        let sheet = sheet.to_owned();
        Self::Cell { sheet, cell }
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(number) => write!(f, "page {number}"),
            Self::Slide(number) => write!(f, "slide {number}"),
            Self::Cell { sheet, cell } => write!(f, "sheet {sheet}, cell {cell}"),
        }
    }
}

/// What a document says of its text: its title, where each stretch stands, and what was not read.
///
/// ```
/// use dr_text::{Locator, SourceMap};
///
/// let mut map = SourceMap::default();
/// map.push(0, Locator::Page(1));
/// map.push(120, Locator::Page(2));
/// assert_eq!(map.locate(130), Some(Locator::Page(2)));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SourceMap {
    /// The title that the document gives itself.
    pub title: Option<String>,
    /// Pages whose words are not in the text, so that a missing quote proves nothing.
    pub unread_pages: Vec<u32>,
    /// Pages whose text was recognised from a picture, and may be misread.
    pub ocr_pages: Vec<u32>,
    starts: Vec<(usize, Locator)>,
    /// The start, column and row of each cell. A sheet can have a million, so its name is in
    /// `starts`, once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cells: Vec<(usize, u32, u32)>,
}

impl SourceMap {
    /// Notes that the text from byte `start` on stands at `locator`. Call it in the text's order.
    pub fn push(&mut self, start: usize, locator: Locator) {
        self.starts.push((start, locator));
    }

    /// As [`push`](Self::push), for the cell in this column and row, both counted from 1.
    pub fn push_cell(&mut self, start: usize, sheet: &str, column: u32, row: u32) {
        match self.starts.last() {
            Some((_, Locator::Cell { sheet: last, .. })) if last == sheet => {
                self.cells.push((start, column, row));
            }
            _ => self.push(start, Locator::cell(sheet, column, row)),
        }
    }

    /// Where the byte at `offset` stands, if the document has pages, slides or cells.
    pub fn locate(&self, offset: usize) -> Option<Locator> {
        let after = self.starts.partition_point(|(start, _)| *start <= offset);
        let (start, locator) = self.starts.get(after.checked_sub(1)?)?;
        let cells = &self.cells[..self.cells.partition_point(|cell| cell.0 <= offset)];
        Some(match (locator, cells.last()) {
            (Locator::Cell { sheet, .. }, Some(&(at, column, row))) if at >= *start => {
                Locator::cell(sheet, column, row)
            }
            _ => locator.clone(),
        })
    }

    /// Whether the byte at `offset` was recognised from a picture.
    pub fn is_ocr(&self, offset: usize) -> bool {
        matches!(self.locate(offset), Some(Locator::Page(page)) if self.ocr_pages.contains(&page))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_named_by_its_sheet_column_and_row() {
        let mut map = SourceMap::default();
        map.push_cell(5, "Costs", 1, 1);
        map.push_cell(10, "Costs", 28, 7);
        map.push_cell(20, "Staff", 26, 2);
        let name = |offset| map.locate(offset).map(|locator| locator.to_string());
        assert_eq!(name(4), None);
        assert_eq!(name(9).unwrap(), "sheet Costs, cell A1");
        assert_eq!(name(10).unwrap(), "sheet Costs, cell AB7");
        assert_eq!(name(25).unwrap(), "sheet Staff, cell Z2");
    }
}
