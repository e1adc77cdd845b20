//! Putting the words of marked-up documents together, with no decoration that a quote would have to
//! repeat.

use std::ops::Range;

use crate::baseline::{Baseline, BaselineWriter};
use crate::document::{Document, Link, TEXT_LIMIT};

/// Far more than any reader follows.
const MOST_LINKS: usize = 100_000;

/// What separates the last word from the next. The widest one asked for wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    #[default]
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

#[derive(Debug, Default)]
pub(crate) struct Writer {
    pub(crate) document: Document,
    pub(crate) baseline: Baseline,
    baselines: BaselineWriter,
    gap: Gap,
    in_cell: bool,
    /// The cells opened in this row since the last word.
    new_cells: usize,
    /// What goes before the next word, if one comes in this paragraph.
    label: Option<String>,
}

impl Writer {
    pub(crate) fn len(&self) -> usize {
        self.document.text.len()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.len() > TEXT_LIMIT
    }

    pub(crate) fn is_in_cell(&self) -> bool {
        self.in_cell
    }

    /// Whether what is written next will touch the last word.
    pub(crate) fn is_in_word(&self) -> bool {
        self.gap == Gap::None && !self.document.text.is_empty()
    }

    /// Starts a paragraph with the number of an item or a note.
    pub(crate) fn label(&mut self, label: &str) {
        self.label = Some(dr_text::one_line(label));
    }

    pub(crate) fn end_paragraph(&mut self) {
        self.label = None;
        self.separate(Gap::Paragraph);
    }

    /// Writes a reader's comment, marked so that it is not taken for the author's words.
    pub(crate) fn comment(&mut self, comment: &str) {
        if !comment.trim().is_empty() {
            self.break_row(Gap::Paragraph);
            self.words(&format!("[Comment: {}]", comment.trim()));
            self.separate(Gap::Paragraph);
        }
    }

    /// Writes the name of a sheet, and returns it as locators give it.
    pub(crate) fn begin_sheet(&mut self, name: &str) -> String {
        let name = dr_text::one_line(&dr_text::truncate(name, 100));
        self.break_row(Gap::Paragraph);
        self.locate_cell(&name, 1, 1);
        self.words(&name);
        self.separate(Gap::Paragraph);
        name
    }

    pub(crate) fn locate_cell(&mut self, sheet: &str, column: u32, row: u32) {
        let start = self.len();
        self.document.map.push_cell(start, sheet, column, row);
    }

    pub(crate) fn sheet_cell(&mut self, sheet: &str, column: u32, row: u32, shown: &str) {
        self.locate_cell(sheet, column, row);
        self.open_cell();
        self.words(shown);
        self.close_cell();
    }

    /// Asks for a gap. A row stays on one line, whatever wraps the content of its cells.
    pub(crate) fn separate(&mut self, gap: Gap) {
        self.gap = self.gap.max(if self.in_cell {
            gap.min(Gap::Space)
        } else {
            gap
        });
    }

    pub(crate) fn open_cell(&mut self) {
        self.gap = self.gap.max(Gap::Cell);
        self.in_cell = true;
        self.new_cells += 1;
    }

    /// Leaves out `count` cells. A few keep their places, so that later ones stay in their columns.
    pub(crate) fn skip_cells(&mut self, count: usize) {
        const MOST_SHOWN: usize = 64;
        self.new_cells = self.new_cells.saturating_add(count).min(MOST_SHOWN);
    }

    pub(crate) fn close_cell(&mut self) {
        self.in_cell = false;
    }

    /// Notes the start or the end of a row or a table.
    pub(crate) fn break_row(&mut self, gap: Gap) {
        (self.in_cell, self.new_cells) = (false, 0);
        self.separate(gap);
    }

    /// Writes text in which any run of white space is one space.
    pub(crate) fn words(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.separate(Gap::Space);
            }
            self.verbatim(word);
        }
    }

    pub(crate) fn verbatim(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let text = &mut self.document.text;
        text.push_str(match std::mem::take(&mut self.gap) {
            _ if text.is_empty() => "",
            Gap::None => "",
            Gap::Space if self.baselines.continues_marks(text, word, self.baseline) => "",
            Gap::Space => " ",
            Gap::Cell => " | ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        });
        // An empty cell keeps its place, or those after it would seem to be in other columns.
        let empty_cells = std::mem::take(&mut self.new_cells).saturating_sub(1);
        text.extend(std::iter::repeat_n("| ", empty_cells));
        if let Some(label) = self.label.take() {
            text.extend([&label, " "]);
        }
        for part in word.split(['\0', '\u{AD}']) {
            self.baselines.push(text, part, self.baseline);
        }
    }

    /// The words written since the text was `start` bytes long, without the gap before them.
    pub(crate) fn since(&self, start: usize) -> Range<usize> {
        let words = self.document.text.get(start..).unwrap_or_default();
        self.len() - words.trim_start_matches([' ', '\n', '|']).len()..self.len()
    }

    /// Makes a link of the words written since `start`.
    pub(crate) fn link(&mut self, start: usize, target: String) {
        let words = self.since(start);
        if !words.is_empty() && self.document.links.len() < MOST_LINKS {
            match self.document.links.last_mut() {
                // One link can span several runs of text.
                Some(last) if last.words.end == start && last.target == target => {
                    last.words.end = words.end;
                }
                _ => self.document.links.push(Link { words, target }),
            }
        }
    }
}
