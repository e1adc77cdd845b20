//! A text's line ends, and the parser's view of it.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

/// Where the first line starts: after any byte-order mark.
pub(crate) fn first_line_start(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}

/// The line that starts at `start`, without its end, and where the next one starts.
pub(crate) fn line_at(text: &str, start: usize) -> Option<(&str, usize)> {
    let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
    let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
    let (line, tail) = rest.split_at(length);
    let ending = if tail.starts_with("\r\n") { 2 } else { 1 };
    Some((line, start + length + ending))
}

/// A text with the start of each of its lines.
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let (mut starts, mut at) = (Vec::new(), first_line_start(text));
        while let Some((_, next)) = line_at(text, at) {
            starts.push(at);
            at = next;
        }
        Self { text, starts }
    }

    /// The line with this number, from 1.
    pub(crate) fn line(&self, number: usize) -> Option<&'a str> {
        let start = *self.starts.get(number.checked_sub(1)?)?;
        Some(line_at(self.text, start)?.0)
    }

    /// The number of the line that holds the byte at `offset`.
    pub(crate) fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The lines from the first to the last visible character of `bytes`.
    pub(crate) fn numbers(&self, bytes: &Range<usize>) -> Range<usize> {
        let text = self.text.get(bytes.clone()).unwrap_or_default();
        let text = text.trim_ascii_end();
        let start = bytes.start + text.len() - text.trim_ascii_start().len();
        let last = (bytes.start + text.len()).saturating_sub(1).max(start);
        self.number_at(start)..self.number_at(last) + 1
    }

    /// Calls `visit` with each of the parser's events and its bytes.
    pub(crate) fn parse(&self, mut visit: impl FnMut(Event<'_>, Range<usize>)) {
        let skipped = first_line_start(self.text);
        let text = without_lone_returns(&self.text[skipped..]);
        for (event, bytes) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
            visit(event, bytes.start + skipped..bytes.end + skipped);
        }
    }
}

/// The parser does not end a line of code at a lone carriage return, though CommonMark does.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        if text.as_bytes().get(at + 1) != Some(&b'\n') {
            mended.to_mut().replace_range(at..=at, "\n");
        }
    }
    mended
}
