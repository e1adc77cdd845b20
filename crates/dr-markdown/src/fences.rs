//! The marks that open and close a code fence.

use crate::markers::bullet;

/// A run of backticks or tildes that could open or close a fence.
#[derive(Clone, Copy)]
pub(crate) struct FenceMark<'a> {
    mark: char,
    length: usize,
    pub(crate) info: &'a str,
}

impl<'a> FenceMark<'a> {
    pub(crate) fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = line.trim_start_matches(mark);
        let length = line.len() - info.len();
        let info = info.trim();
        (length >= 3 && !(mark == '`' && info.contains('`'))).then_some(Self { mark, length, info })
    }

    /// The same, behind the markers of any list items that begin on the line.
    pub(crate) fn opening(mut line: &'a str) -> Option<Self> {
        while let Some(rest) = bullet(line.trim_start_matches([' ', '\t', '>'])) {
            line = rest;
        }
        Self::of(line)
    }

    /// Whether it is of the kind that `opening` is, and no shorter.
    pub(crate) fn matches(self, opening: Self) -> bool {
        self.mark == opening.mark && self.length >= opening.length
    }
}

/// The language of the fence that `line` opens, or `""`.
pub fn fence_language(line: &str) -> &str {
    let info = FenceMark::opening(line).map_or("", |fence| fence.info);
    info.split_whitespace().next().unwrap_or("")
}
