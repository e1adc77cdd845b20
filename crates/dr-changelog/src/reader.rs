//! Reads a whole changelog.

use dr_markdown::{Lines, UnclosedKind};

use crate::Entry;

/// One line of a changelog. The set is closed.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// A line that was understood.
    Entry(Entry),
    /// Any other, as it stands and without its line end: a heading, a blank, a note, an example.
    Unknown(String),
}

impl Line {
    /// The entry, if the line is one.
    pub fn into_entry(self) -> Option<Entry> {
        match self {
            Self::Entry(entry) => Some(entry),
            Self::Unknown(_) => None,
        }
    }
}

/// Gives one item for every line of `text`, so `enumerate` numbers them. Never fails.
///
/// Takes a byte-order mark and any line ending. A line inside a code fence or an HTML comment is
/// an example, not an entry. One that is never closed hides nothing, since entries follow it.
pub fn read(text: &str) -> impl Iterator<Item = Line> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let lines: Vec<_> = text.lines().flat_map(|line| line.split('\r')).collect();
    let examples = examples(&lines);
    (1..)
        .zip(lines)
        .map(move |(number, line)| match line.parse() {
            Ok(entry) if examples.binary_search(&number).is_err() => Line::Entry(entry),
            _ => Line::Unknown(line.to_owned()),
        })
}

/// The sorted numbers of the lines that lie in a closed fence or comment.
fn examples(lines: &[&str]) -> Vec<usize> {
    // The text inside an entry must neither open nor close a comment, and so hide other entries.
    let mut text = String::new();
    for line in lines {
        match line.contains("--") && line.parse::<Entry>().is_ok() {
            true => text.push_str(&line.replace(['<', '>'], " ")),
            false => text.push_str(line),
        }
        text.push('\n');
    }
    let scanned = Lines::new(&text);
    let unclosed = scanned.unclosed().iter();
    let mut left_open = unclosed
        .filter(|block| block.kind != UnclosedKind::OverrunFence)
        .map(|block| block.lines.clone())
        .collect::<Vec<_>>()
        .into_iter()
        .peekable();
    scanned
        .filter(|line| !line.is_prose() || (line.text != line.raw && line.text.trim().is_empty()))
        .map(|line| line.number)
        .filter(|&number| {
            while left_open.next_if(|lines| lines.end <= number).is_some() {}
            left_open.peek().is_none_or(|lines| number < lines.start)
        })
        .collect()
}
