//! A task's document as a list of classified lines.
//!
//! The documents read here mean things line by line (`Covers:` under a bold lead is one paragraph
//! to CommonMark) and hold unescaped pipes in table cells' commands, so a tree would fit badly.

use std::collections::HashMap;

use dr_findings::{Evidence, Location};
use dr_markdown::{Block, Lines, UnclosedKind};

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
        // Pasted from a terminal, a colour code before a line's number would hide that criterion.
        let text = dr_text::without_terminal_codes(&text).into_owned();
        if text.lines().nth(MOST_LINES).is_some() {
            let problem = "it has more than 1,000,000 lines; split it";
            return Err(VerifyError::in_file(path, problem));
        }
        let scanned = Lines::new(&text);
        let mut unclosed = scanned.unclosed().iter();
        if let Some(open) = unclosed.find(|open| open.kind != UnclosedKind::OverrunFence) {
            let what = match open.kind {
                UnclosedKind::Comment => "comment",
                _ => "code fence",
            };
            return Err(VerifyError::InvalidFile {
                file: path,
                line: Some(open.lines.start),
                problem: format!("this {what} is never closed, which hides what follows; close it"),
            });
        }
        let hidden = dr_markdown::front_matter_lines(&text);
        let mut classifier = Classifier::default();
        for line in scanned {
            match line.number <= hidden {
                true => classifier.push(Block::Prose, "", ""),
                false => classifier.push(line.block, line.raw, &line.text),
            }
        }
        let Classifier { lines, titles, .. } = classifier;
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

/// A table row's cells, trimmed.
pub(crate) fn cells(row: &str) -> Vec<&str> {
    dr_markdown::cells(row).into_iter().map(str::trim).collect()
}

#[derive(Default)]
struct Classifier {
    lines: Vec<Line>,
    table: Option<usize>,
    titles: HashMap<usize, Vec<String>>,
}

impl Classifier {
    /// `shown` is `raw` with its comments turned to spaces.
    fn push(&mut self, block: Block, raw: &str, shown: &str) {
        let body = shown.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let width = |c| if c == '\t' { 4 } else { 1 };
        let indent = shown[..shown.len() - body.len()].chars().map(width).sum();
        let (kind, text) = match block {
            Block::FenceOpen => (Kind::Fence, dr_markdown::fence_language(body)),
            Block::Fenced | Block::FenceClose => (Kind::Code, body),
            Block::Prose => {
                (self.table_line(body)).map_or_else(|| marker(body), |kind| (kind, body))
            }
        };
        let quote = raw.get(shown.len() - text.len()..).unwrap_or(raw);
        self.lines.push(Line {
            kind,
            indent,
            text: text.trim().to_owned(),
            quote: quote.trim().to_owned(),
        });
    }

    fn table_line(&mut self, body: &str) -> Option<Kind> {
        if !body.contains('|') || matches!(marker(body).0, Kind::Heading(_) | Kind::Checkbox) {
            self.table = None;
            return None;
        }
        let index = self.lines.len();
        if dr_markdown::is_table_rule(body)
            && let Some(header) = self.lines.last_mut()
        {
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

/// A line's kind, and the end of it that follows its marker.
fn marker(body: &str) -> (Kind, &str) {
    let is_rule = |mark| {
        body.chars().all(|c| c == mark || c.is_whitespace()) && body.matches(mark).count() >= 3
    };
    if body.trim().is_empty() {
        return (Kind::Blank, body);
    }
    if ['-', '*', '_', '='].into_iter().any(is_rule) {
        return (Kind::Rule, body);
    }
    if let Some((level, _)) = dr_markdown::heading(body) {
        return (Kind::Heading(level), &body[level..]);
    }
    let Some(item) = dr_markdown::bullet(body) else {
        return (Kind::Text, body);
    };
    match dr_markdown::checkbox(item) {
        Some(("" | " " | "x" | "X" | "~" | "-" | "!", rest)) => (Kind::Checkbox, rest),
        _ => (Kind::Bullet, item),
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
