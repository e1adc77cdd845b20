//! Reads a whole changelog.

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
    let lines: Vec<_> = text
        .strip_prefix('\u{feff}')
        .unwrap_or(text)
        .lines()
        .flat_map(|line| line.split('\r'))
        .collect();
    let examples = examples(&lines);
    lines
        .into_iter()
        .zip(examples)
        .map(|(line, is_example)| match line.parse() {
            Ok(entry) if !is_example => Line::Entry(entry),
            _ => Line::Unknown(line.to_owned()),
        })
}

/// Which lines lie in a closed fence or comment. Only the start of a line opens one, and there an
/// entry has its time, so no text inside an entry can.
fn examples(lines: &[&str]) -> Vec<bool> {
    let mut examples = vec![false; lines.len()];
    let mut open: Option<(usize, &str)> = None;
    for (number, line) in lines.iter().map(|line| line.trim()).enumerate() {
        match open {
            None => open = opener(line).map(|opener| (number, opener)),
            Some((start, opener)) if closes(line, opener) => {
                examples[start..=number].fill(true);
                open = None;
            }
            Some(_) => {}
        }
    }
    examples
}

const COMMENT: &str = "<!--";

fn opener(line: &str) -> Option<&str> {
    if line.starts_with(COMMENT) {
        return (!line.contains("-->")).then_some(COMMENT);
    }
    let mark = line
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let fence = line.strip_suffix(info)?;
    (fence.len() >= 3 && !info.contains('`')).then_some(fence)
}

fn closes(line: &str, opened_by: &str) -> bool {
    if opened_by == COMMENT {
        // An entry's text must not close a stray comment, and so hide the entries before it.
        line.contains("-->") && line.parse::<Entry>().is_err()
    } else {
        line.starts_with(opened_by) && opener(line) == Some(line)
    }
}
