//! Markdown, a line at a time.
//!
//! These files are typed by hand and by agents, so this is looser than CommonMark: indentation
//! never turns a task into code, and a fence that was left open is noticed.

use std::{borrow::Cow, ops::Range};

use crate::text::{blank, is_padding, range_in};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Content,
    FenceOpen,
    Fenced,
    FenceClose,
}

pub(crate) struct Line<'a> {
    pub(crate) number: usize,
    /// The offset of the line in the file.
    pub(crate) start: usize,
    pub(crate) raw: &'a str,
    /// `raw` with comments turned to spaces, byte for byte.
    pub(crate) text: Cow<'a, str>,
    pub(crate) place: Place,
}

impl Line<'_> {
    pub(crate) fn is_content(&self) -> bool {
        self.place == Place::Content
    }
}

struct Fence {
    mark: char,
    length: usize,
    line: usize,
    /// Another block starts inside it, so the mark that ends it is probably that block's.
    overrun: bool,
}

pub(crate) struct Lines<'a> {
    text: &'a str,
    at: usize,
    number: usize,
    fence: Option<Fence>,
    /// The line on which the open comment began.
    comment: Option<usize>,
    unclosed: Vec<Range<usize>>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        Self {
            text,
            at,
            number: 0,
            fence: None,
            comment: None,
            unclosed: Vec::new(),
        }
    }

    /// After the last line: the start of a fence or comment that was never closed and holds one
    /// of `hidden`, a sorted list of lines, and that line.
    pub(crate) fn unclosed_over(&self, hidden: &[usize]) -> Option<(usize, usize)> {
        let open = self.fence.as_ref().map(|fence| fence.line).or(self.comment);
        let last = open.map(|line| line..usize::MAX);
        self.unclosed.iter().chain(&last).find_map(|block| {
            let line = hidden.get(hidden.partition_point(|&line| line < block.start))?;
            block.contains(line).then_some((block.start, *line))
        })
    }

    fn place(&mut self, raw: &str) -> Place {
        let Some(fence) = &mut self.fence else {
            let opening = fence_mark(bullet(raw).unwrap_or(raw)).filter(|_| self.comment.is_none());
            let Some((mark, length, _)) = opening else {
                return Place::Content;
            };
            self.fence = Some(Fence {
                mark,
                length,
                line: self.number,
                overrun: false,
            });
            return Place::FenceOpen;
        };
        match fence_mark(raw) {
            Some((mark, length, info)) if mark == fence.mark && length >= fence.length => {
                if !info.is_empty() {
                    fence.overrun = true;
                    return Place::Fenced;
                }
                if fence.overrun {
                    self.unclosed.push(fence.line..self.number);
                }
                self.fence = None;
                Place::FenceClose
            }
            _ => Place::Fenced,
        }
    }

    fn without_comments(&mut self, raw: &'a str, start: usize) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(raw);
        let mut at = 0;
        let mut in_code = false;
        while at < raw.len() {
            if self.comment.is_some() {
                let close = raw[at..].find("-->").map(|found| at + found + 3);
                let end = close.unwrap_or(raw.len());
                blank(text.to_mut(), at..end);
                self.comment = self.comment.filter(|_| close.is_none());
                at = end;
                continue;
            }
            let Some(found) = memchr::memchr(b'<', &raw.as_bytes()[at..]) else {
                break;
            };
            let open = at + found;
            in_code ^= raw[at..open].matches('`').count() % 2 == 1;
            let opens = !in_code
                && raw[open..].starts_with("<!--")
                && ((at == 0 && raw[..open].trim().is_empty()) || self.closes(start + open + 4));
            self.comment = opens.then_some(self.number);
            at = if opens { open } else { open + 1 };
        }
        text
    }

    /// A `<!--` in the middle of a line is only text, unless it has a `-->` of its own.
    fn closes(&self, from: usize) -> bool {
        self.text[from..]
            .split("<!--")
            .next()
            .is_some_and(|rest| rest.contains("-->"))
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let start = self.at;
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let (raw, tail) = rest.split_at(length);
        self.at += length + if tail.starts_with("\r\n") { 2 } else { 1 };
        self.number += 1;
        let place = self.place(raw);
        let text = match place {
            Place::Content => self.without_comments(raw, start),
            _ => Cow::Borrowed(raw),
        };
        Some(Line {
            number: self.number,
            start,
            raw,
            text,
            place,
        })
    }
}

/// The mark, its length and the info string.
fn fence_mark(line: &str) -> Option<(char, usize, &str)> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let length = line.len() - info.len();
    (length >= 3 && !info.contains(mark)).then(|| (mark, length, info.trim()))
}

/// The language of the block that this line opens.
pub(crate) fn fence_language(line: &str) -> &str {
    let info = fence_mark(bullet(line).unwrap_or(line)).map_or("", |(_, _, info)| info);
    info.split_whitespace().next().unwrap_or("")
}

pub(crate) fn indent(line: &str) -> usize {
    let spaces = line.chars().take_while(|c| c.is_whitespace());
    spaces.map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// The level and title of a `#` heading.
pub(crate) fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let numbered = title.starts_with(|c: char| c.is_ascii_digit());
    ((1..=6).contains(&level) && !numbered)
        .then(|| (level, title.trim().trim_end_matches('#').trim_end()))
}

/// The level and title of `line` as a heading of either kind, given the line after it.
pub(crate) fn heading_before<'a>(
    line: &'a Line<'_>,
    next: Option<&Line<'_>>,
) -> Option<(usize, &'a str)> {
    if !line.is_content() {
        return None;
    }
    heading(&line.text).or_else(|| {
        let rule = next?.text.trim();
        let level = ['=', '-']
            .iter()
            .position(|&c| rule.len() >= 3 && rule.chars().all(|r| r == c))?;
        let title = line.text.trim();
        // A rule straight under a list item or a field is a divider.
        let is_field =
            field(title).is_some_and(|(label, _)| !label.contains(|c: char| c.is_ascii_digit()));
        let plain =
            !title.is_empty() && bullet(title).is_none() && !title.starts_with('|') && !is_field;
        plain.then_some((level + 1, title))
    })
}

/// What follows a list item's marker.
pub(crate) fn bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line
        .strip_prefix(['-', '*', '+', '•', '–', '—'])
        .or_else(|| {
            let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
            rest.strip_prefix(['.', ')'])
                .filter(|_| rest.len() < line.len())
        })?;
    (rest.starts_with(char::is_whitespace) || rest.starts_with('[')).then(|| rest.trim_start())
}

/// A leading `[x]`: its mark, or its first space if it has none, and what follows the box.
pub(crate) fn checkbox(item: &str) -> Option<(&str, &str)> {
    let (inside, rest) = item.strip_prefix('[')?.split_once(']')?;
    let mark = match inside.trim() {
        "" => &inside[..inside.chars().next().map_or(0, char::len_utf8)],
        mark => mark,
    };
    (!rest.starts_with('(')).then_some((mark, rest))
}

/// The label and value of `- **Label:** value` and its plainer forms.
pub(crate) fn field(line: &str) -> Option<(&str, &str)> {
    let item = bullet(line).unwrap_or(line);
    let (label, value) = item.split_once([':', '：'])?;
    let label = label.trim_matches(|c: char| !c.is_alphanumeric());
    let value = match value.trim_start_matches(['*', '_']) {
        closed if closed.is_empty() || closed.starts_with(char::is_whitespace) => closed,
        _ => value,
    };
    (!label.is_empty() && label.len() <= 40).then(|| (label, value.trim()))
}

/// The cells of a table row, untrimmed.
pub(crate) fn cells(line: &str) -> Vec<&str> {
    let row = line.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let mut cells = Vec::new();
    let mut start = 0;
    for (at, _) in row
        .match_indices('|')
        .filter(|(at, _)| !row[..*at].ends_with('\\'))
    {
        cells.push(&row[start..at]);
        start = at + 1;
    }
    cells.extend(Some(&row[start..]).filter(|last| !last.is_empty()));
    cells
}

/// Whether this is the `|---|---|` under a table's header.
pub(crate) fn is_table_rule(line: &str) -> bool {
    line.contains('|')
        && line.contains('-')
        && line
            .chars()
            .all(|c| c.is_whitespace() || matches!(c, '|' | '-' | ':'))
}

/// The text with the markup of links, emphasis and code turned to spaces, byte for byte.
pub(crate) fn unmarked(text: &str) -> String {
    let mut plain = text.replace(['*', '`', '~'], " ");
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](") {
        let Some((target, after)) = after.split_once(')') else {
            break;
        };
        if let Some(open) = before.rfind('[') {
            let before = range_in(text, before);
            blank(&mut plain, before.start + open..before.start + open + 1);
            blank(&mut plain, before.end..range_in(text, target).end + 1);
        }
        rest = after;
    }
    plain
}

/// A title without its markup and with single spaces.
pub(crate) fn plain(text: &str) -> String {
    let text = unmarked(text);
    text.trim_matches(is_padding)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
