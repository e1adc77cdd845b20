//! Markdown as a list of classified lines.
//!
//! The documents read here mean things line by line (`Covers:` under a bold lead is one paragraph
//! to CommonMark) and hold unescaped pipes in table cells' commands, so a tree would fit badly.

mod inline;

use std::collections::HashMap;

use dr_findings::{Evidence, Location};

pub(crate) use self::inline::{cells, spans};
use crate::VerifyError;

/// Each line costs about 100 bytes however short it is, so the size limit does not bound memory.
const MOST_LINES: usize = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Also front matter, comments and the line under a table's header.
    Blank,
    Heading(usize),
    Bullet,
    Checkbox,
    TableHeader,
    /// A table's row. `table` is the index of that table's first line.
    Row {
        table: usize,
    },
    Rule,
    /// The opening of a fence. Its text is the language.
    Fence,
    Code,
    Text,
}

#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) kind: Kind,
    pub(crate) indent: usize,
    /// The line without its marker and comments.
    pub(crate) text: String,
    /// The same with comments, as it stands in the file.
    quote: String,
}

impl Line {
    /// Whether the line says something itself, rather than showing an example.
    pub(crate) fn is_content(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Blank | Kind::Rule | Kind::Fence | Kind::Code
        )
    }
}

#[derive(Debug)]
pub(crate) struct Document {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) text: String,
    pub(crate) lines: Vec<Line>,
    /// The column titles of each table that has a header.
    titles: HashMap<usize, Vec<String>>,
}

impl Document {
    pub(crate) fn parse(path: String, text: &str) -> Result<Self, VerifyError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.lines().nth(MOST_LINES).is_some() {
            let problem = "it has more than 1,000,000 lines; split it";
            return Err(VerifyError::in_file(path, problem));
        }
        let hidden = front_matter_lines(&text);
        let mut scanner = Scanner::default();
        for (index, raw) in text.lines().enumerate() {
            scanner.push(if index < hidden { "" } else { raw });
        }
        let fence = scanner.fence.map(|fence| (fence.line, "code fence"));
        if let Some((line, what)) = fence.or(scanner.comment.map(|line| (line, "comment"))) {
            return Err(VerifyError::InvalidFile {
                file: path,
                line: Some(line + 1),
                problem: format!(
                    "this {what} is never closed, which hides the rest of the file; close it"
                ),
            });
        }
        let Scanner { lines, titles, .. } = scanner;
        Ok(Self {
            path,
            text,
            lines,
            titles,
        })
    }

    pub(crate) fn location(&self, index: usize) -> Location {
        Location::new(&self.path, Some(index + 1))
    }

    /// The line at `index` as evidence. Ticking its checkbox does not change it.
    pub(crate) fn quote(&self, index: usize) -> Evidence {
        let quote = self.lines.get(index).map(|line| line.quote.as_str());
        Evidence::file_quote(self.location(index), quote.unwrap_or_default())
    }

    /// The cells of a table's row, each with its column's title in lower case.
    pub(crate) fn columns<'a>(&'a self, line: &'a Line) -> Vec<(&'a str, &'a str)> {
        let Kind::Row { table } = line.kind else {
            return Vec::new();
        };
        let titles = self
            .titles
            .get(&table)
            .into_iter()
            .flatten()
            .map(String::as_str);
        titles
            .chain(std::iter::repeat(""))
            .zip(cells(&line.text))
            .collect()
    }
}

/// A document that merely opens with a rule has no `key:` on its second line.
fn front_matter_lines(text: &str) -> usize {
    let mut lines = text.lines().map(str::trim_end);
    let is_key = |line: &str| {
        let key = line.split_once(':').map(|(key, _)| key);
        key.is_some_and(|key| key.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    if lines.next() != Some("---") || !lines.next().is_some_and(is_key) {
        return 0;
    }
    lines.position(|line| line == "---").map_or(0, |at| at + 3)
}

struct Fence {
    mark: char,
    length: usize,
    line: usize,
}

#[derive(Default)]
struct Scanner {
    lines: Vec<Line>,
    fence: Option<Fence>,
    /// The line on which an open comment began.
    comment: Option<usize>,
    table: Option<usize>,
    titles: HashMap<usize, Vec<String>>,
}

impl Scanner {
    fn push(&mut self, raw: &str) {
        let shown = match self.fence {
            Some(_) => raw.to_owned(),
            None => inline::blank_comments(raw, &mut self.comment, self.lines.len()),
        };
        let body = shown.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let width = |c| if c == '\t' { 4 } else { 1 };
        let indent = shown[..shown.len() - body.len()].chars().map(width).sum();
        let (kind, text) = self.classify(body);
        let quote = raw.get(shown.len() - text.len()..).unwrap_or(raw);
        self.lines.push(Line {
            kind,
            indent,
            text: text.trim().to_owned(),
            quote: quote.trim().to_owned(),
        });
    }

    /// Returns the end of `body` that follows the line's marker.
    fn classify<'a>(&mut self, body: &'a str) -> (Kind, &'a str) {
        if let Some(fence) = &self.fence {
            let rest = body.trim_start_matches(fence.mark);
            if body.len() - rest.len() >= fence.length && rest.trim().is_empty() {
                self.fence = None;
            }
            return (Kind::Code, body);
        }
        if let Some(kind) = self.table_line(body) {
            return (kind, body);
        }
        let (kind, text) = marker(body);
        for mark in ['`', '~'] {
            let language = text.trim_start_matches(mark);
            let (length, line) = (text.len() - language.len(), self.lines.len());
            if length >= 3 && !language.contains(mark) {
                self.fence = Some(Fence { mark, length, line });
                return (Kind::Fence, language);
            }
        }
        (kind, text)
    }

    fn table_line(&mut self, body: &str) -> Option<Kind> {
        if !body.contains('|') || matches!(marker(body).0, Kind::Heading(_) | Kind::Checkbox) {
            self.table = None;
            return None;
        }
        let index = self.lines.len();
        let underlines = body.contains('-') && body.chars().all(|c| "|-: \t".contains(c));
        if underlines && let Some(header) = self.lines.last_mut() {
            header.kind = Kind::TableHeader;
            let titles = cells(&header.text).into_iter().map(str::to_lowercase);
            self.titles.insert(index - 1, titles.collect());
            self.table = Some(index - 1);
            return Some(Kind::Blank);
        }
        self.table = self.table.or(body.starts_with('|').then_some(index));
        self.table.map(|table| Kind::Row { table })
    }
}

fn marker(body: &str) -> (Kind, &str) {
    let is_gap = |rest: &&str| rest.is_empty() || rest.starts_with(char::is_whitespace);
    let is_rule = |mark| {
        body.chars().all(|c| c == mark || c.is_whitespace()) && body.matches(mark).count() >= 3
    };
    if body.trim().is_empty() {
        return (Kind::Blank, body);
    }
    if ['-', '*', '_', '='].into_iter().any(is_rule) {
        return (Kind::Rule, body);
    }
    let title = body.trim_start_matches('#');
    if let level @ 1..=6 = body.len() - title.len()
        && is_gap(&title)
    {
        return (Kind::Heading(level), title);
    }
    let after_number = body.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = match after_number.len() < body.len() {
        true => after_number.strip_prefix(['.', ')']),
        false => body.strip_prefix(['-', '*', '+', '•']),
    };
    let Some(item) = item.filter(is_gap).map(str::trim_start) else {
        return (Kind::Text, body);
    };
    let mut boxes = ["[ ]", "[x]", "[X]", "[~]", "[-]", "[!]", "[]"].into_iter();
    match boxes.find_map(|mark| item.strip_prefix(mark)) {
        Some(rest) => (Kind::Checkbox, rest),
        None => (Kind::Bullet, item),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_short_lines_is_refused() {
        let error = Document::parse("prd.md".into(), &"\r".repeat(MOST_LINES + 1)).unwrap_err();
        assert!(error.to_string().contains("more than 1,000,000 lines"));
    }
}
