//! `Covers:` and `Verifies:`.

use super::id::{self, Id};
use crate::document::{Document, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Covers,
    Verifies,
    /// The `Requirements:` of a task of Kiro's.
    Implements,
}

const KEYS: [(&str, Relation); 2] = [
    ("covers", Relation::Covers),
    ("verifies", Relation::Verifies),
];

/// One `Covers:` or `Verifies:`, with the ids that it names and their labels.
#[derive(Debug)]
pub(crate) struct Link<'a> {
    pub(crate) relation: Relation,
    pub(crate) targets: Vec<(Id, String)>,
    pub(crate) document: &'a Document,
    pub(crate) line: usize,
}

pub(super) fn find(document: &Document) -> Vec<Link<'_>> {
    let (mut links, mut allowance) = (Vec::new(), id::RANGE_ALLOWANCE);
    // A list that a line left unfinished.
    let mut open = None;
    for (index, line) in document.lines.iter().enumerate() {
        let mut add = |relation, list: &str| {
            let targets = id::all_in(list, &mut allowance);
            if !targets.is_empty() {
                links.push(Link {
                    relation,
                    targets,
                    document,
                    line: index,
                });
            }
        };
        let carried = open.take();
        if !line.is_content() {
            continue;
        }
        for (title, cell) in document.columns(line) {
            let title = title.trim_matches(['*', '_', ':']);
            if let Some((_, relation)) = KEYS.into_iter().find(|(key, _)| title == *key) {
                add(relation, cell);
            }
        }
        let text = without_examples(&line.text);
        let mut lists = lists(&text);
        let is_only_ids = id::at_start(&text).is_some() && !text.contains(':');
        if let Some(relation) = carried
            && (is_only_ids || (line.kind == Kind::Text && id::at_start(&text).is_some()))
            && lists.is_empty()
        {
            lists.push((relation, first_sentence(&text)));
        }
        for (relation, list) in lists {
            add(relation, list);
            let is_unfinished = list.is_empty() || list.ends_with(',') || list.ends_with(" and");
            let is_nested_item = carried.is_some() && line.kind == Kind::Bullet;
            open = (is_unfinished || is_nested_item).then_some(relation);
        }
    }
    links
}

/// The line in lower case, without emphasis, and with only those code spans that begin with an id.
fn without_examples(text: &str) -> String {
    let kept = |&(is_code, piece): &(bool, &str)| !is_code || id::at_start(piece).is_some();
    let pieces = dr_markdown::code_spans(text).into_iter().filter(kept);
    let text: String = pieces.map(|(_, piece)| piece).collect();
    text.replace(['*', '_'], "").to_lowercase()
}

fn lists(text: &str) -> Vec<(Relation, &str)> {
    let parts: Vec<_> = text.split(':').map(str::trim).collect();
    let mut lists = Vec::new();
    for [before, after] in parts.array_windows() {
        let word = before.rsplit(|c: char| !c.is_alphabetic()).next();
        if let Some((_, relation)) = KEYS.into_iter().find(|(key, _)| word == Some(key)) {
            lists.push((relation, first_sentence(after)));
        }
    }
    lists
}

fn first_sentence(text: &str) -> &str {
    let cell = text.split('|').next().unwrap_or_default();
    let mut stops = cell.match_indices(". ").map(|(at, _)| at);
    let end = stops.find(|&at| !cell[..at].ends_with('.'));
    cell[..end.unwrap_or(cell.len())].trim()
}
