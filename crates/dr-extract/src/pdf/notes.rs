//! Pairing the raised numbers of a page with its footnotes.

use std::collections::HashMap;
use std::ops::Range;

use crate::baseline::{is_raised_digit, raised_number};
use crate::document::Note;

/// The marks and the footnotes seen so far, each by its page and number.
#[derive(Debug, Default)]
pub(super) struct Notes {
    marks: Vec<((u32, u32), Range<usize>)>,
    bodies: HashMap<(u32, u32), Range<usize>>,
    open: Option<(u32, u32)>,
}

impl Notes {
    /// Looks at a line that was written at byte `start`. Footnotes are in small type.
    pub(super) fn add_line(&mut self, line: &str, start: usize, page: u32, is_small: bool) {
        let label = line.split_once(' ').map_or("", |(label, _)| label);
        let number = raised_number(label).or_else(|| label.parse().ok().filter(|_| is_small));
        let number = number.filter(|number| *number > 0);
        if let Some(number) = number {
            self.open = Some((page, number));
            self.bodies.insert((page, number), start..start);
        }
        if let Some(body) = self.open.and_then(|key| self.bodies.get_mut(&key)) {
            body.end = start + line.len();
        }
        let mut from = if number.is_some() { label.len() } else { 0 };
        while let Some(at) = line[from..].find(is_raised_digit) {
            let end = line.len() - line[from + at..].trim_start_matches(is_raised_digit).len();
            if let Some(number) = raised_number(&line[from + at..end]) {
                self.marks
                    .push(((page, number), start + from + at..start + end));
            }
            from = end;
        }
    }

    pub(super) fn end_paragraph(&mut self) {
        self.open = None;
    }

    pub(super) fn paired(self) -> Vec<Note> {
        let pair = |(key, mark): (_, Range<usize>)| {
            let body = self
                .bodies
                .get(&key)
                .filter(|body| !body.contains(&mark.start))?
                .clone();
            Some(Note { mark, body })
        };
        Vec::from_iter(self.marks.iter().cloned().filter_map(pair))
    }
}
