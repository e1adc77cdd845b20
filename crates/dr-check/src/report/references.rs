//! Reference lists and footnotes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::address;
use super::block::{Block, Kind, lines};
use super::notes::lowered;
use crate::claim::{Reference, Target};
use crate::pattern::pattern;

pub(super) struct References {
    all: Vec<Reference>,
    /// The positions of the entries with each label, in the report's order.
    by_label: HashMap<String, Vec<usize>>,
}

impl References {
    /// Finds the entries in `blocks`, and notes in each block where they begin.
    pub(super) fn take(blocks: &mut [Block], mut all: Vec<Reference>) -> Self {
        let closing = closing_list(blocks);
        // Whether a reference list goes on. Under a title, even an entry with no label belongs to it.
        let mut is_listing = false;
        // The depth of the list item that gave the last entry, while its list goes on.
        let mut entry_depth: Option<usize> = None;
        for index in 0..blocks.len() {
            let block = &blocks[index];
            is_listing = match block.kind {
                Kind::Code => continue,
                // A heading that is followed by more entries only groups them.
                Kind::Heading(level) if level > 2 && is_listing => {
                    blocks.get(index + 1).is_some_and(is_linked_item)
                }
                Kind::Heading(_) => false,
                Kind::Paragraph if is_listing && is_prose(block) => false,
                _ => is_listing,
            } || index >= closing;
            let (from, mut entries) = entries(blocks, index, &mut is_listing);
            let (depth, goes_on) = match &blocks[index].kind {
                Kind::Item { depth, marker } => (Some(*depth), marker.is_empty()),
                _ => (None, false),
            };
            // An entry's address may stand under it, in a bullet or a paragraph of its own.
            if entry_depth.is_some_and(|above| goes_on || depth > Some(above))
                && entries.first().is_some_and(|entry| entry.label.is_none())
                && let Some(last) = all.last_mut()
                && last.source.is_none()
            {
                last.source = entries.remove(0).source;
            }
            if depth.is_none() || !entries.is_empty() {
                entry_depth = depth;
            }
            all.extend(entries);
            blocks[index].references_from = from;
        }
        all.sort_by_key(|entry| entry.line);
        for index in 1..all.len() {
            if all[index].source.is_none()
                && pattern!(r"(?i)^(?:ibid|id\.|ebd|同上)").is_match(&all[index].text)
            {
                all[index].source = all[index - 1].source.clone();
            }
        }
        let by_label = by_label(&all, blocks);
        Self { all, by_label }
    }

    pub(super) fn has_labels(&self) -> bool {
        !self.by_label.is_empty()
    }

    /// The entry that `label` means on `line`. Each section may have a list of its own after it.
    pub(super) fn labelled(&self, label: &str, line: usize) -> Option<&Reference> {
        let entries = self.by_label.get(&label.to_lowercase())?;
        let next = entries.partition_point(|&entry| self.all[entry].line < line);
        Some(&self.all[*entries.get(next).or(entries.last())?])
    }

    /// Of the entries that begin with the first of `authors` and name this year, the one that fits best.
    pub(super) fn by_author(&self, authors: &str, year: &str) -> Option<&Reference> {
        let names = pattern!(r"\p{Lu}[\pL'’-]+").find_iter(authors);
        let names: Vec<&str> = names.map(|name| name.as_str()).collect();
        let (first, digits) = (*names.first()?, year.get(..4)?);
        let is_group = |text: &str| pattern!(r"&|\band\b|\bet al").is_match(text);
        let fitting = self.all.iter().filter(|entry| {
            let rest = entry.text.strip_prefix(first);
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic) && rest.contains(digits))
        });
        fitting.min_by_key(|entry| {
            // A later year is that of a visit, or part of a title or an address.
            let date = pattern!(r"\b(?:19|20)[0-9]{2}[a-z]?\b|n\.d\.").find(&entry.text);
            let head = &entry.text[..date.map_or(entry.text.len(), |date| date.start())];
            (
                names.iter().filter(|name| !head.contains(**name)).count(),
                date.is_none_or(|date| date.as_str() != year),
                is_group(authors) != is_group(head),
            )
        })
    }

    pub(super) fn unused(&self, blocks: &[Block]) -> Vec<Reference> {
        let marks = blocks.iter().flat_map(|block| &block.marks);
        let cited: HashSet<_> = (marks.flat_map(|mark| &mark.targets))
            .filter_map(Target::address)
            .collect();
        let is_unused =
            |entry: &&Reference| !cited.contains(entry.source.as_deref().unwrap_or(&entry.text));
        self.all.iter().filter(is_unused).cloned().collect()
    }

    pub(super) fn into_all(self) -> Vec<Reference> {
        self.all
    }
}

/// Where two lists use a label and nothing is cited between them, the later is meant: a model wrote
/// the first, and the tool that ran it added the real one.
fn by_label(all: &[Reference], blocks: &[Block]) -> HashMap<String, Vec<usize>> {
    let citing = blocks.iter().filter(|block| has_note_mark(block));
    let citing: Vec<_> = citing.map(|block| block.line_at(0).number).collect();
    let section = |entry: &Reference| citing.partition_point(|&line| line <= entry.line);
    let mut by_label = HashMap::<_, Vec<usize>>::new();
    for (index, entry) in all.iter().enumerate() {
        if let Some(label) = &entry.label {
            let entries = by_label.entry(label.to_lowercase()).or_default();
            entries.pop_if(|last| entry.source.is_some() && section(&all[*last]) == section(entry));
            entries.push(index);
        }
    }
    by_label
}

/// The entries of one block, and where the list begins in it.
fn entries(
    blocks: &[Block],
    index: usize,
    is_listing: &mut bool,
) -> (Option<usize>, Vec<Reference>) {
    let block = &blocks[index];
    let mut from = is_listing.then_some(0);
    let mut found: Vec<(Option<String>, Range<usize>)> = Vec::new();
    let mut lines = lines(&block.text).peekable();
    while let Some(line) = lines.next() {
        let words = &block.text[line.clone()];
        let next = lines.peek().map(|next| &block.text[next.start..]);
        if is_title(words, blocks, index, next) {
            *is_listing = true;
            from.get_or_insert(line.start);
            continue;
        }
        let is_first = from.is_none() && block.text[..line.start].trim().is_empty();
        let label = label(words, *is_listing).filter(|(_, length)| {
            let goes_on_as_prose = words[*length..].starts_with(char::is_lowercase)
                && !words.starts_with("[^")
                && addresses(block, &line).next().is_none();
            let starts_entry =
                is_first && !goes_on_as_prose && !block.is_cell() && *length < words.len();
            from.is_some() || starts_entry
        });
        if let Some((label, length)) = label {
            from.get_or_insert(line.start);
            found.push((Some(label), line.start + length..line.end));
        } else if let Some((label, entry)) = found.last_mut()
            && (label.is_some() || addresses(block, entry).next().is_none())
        {
            entry.end = line.end;
        } else if from.is_some() && !block.is_heading() {
            let is_own_line = found.is_empty();
            found.push((row_label(blocks, index).filter(|_| is_own_line), line));
        }
    }
    let entry = |(label, range): (Option<String>, Range<usize>)| Reference {
        label,
        source: addresses(block, &range).next(),
        text: dr_text::one_line(&block.text[range.clone()]),
        line: block.line_at(range.start).number,
    };
    let is_entry =
        |entry: &Reference| entry.source.is_some() || (entry.label.is_some() && !block.is_cell());
    (
        from,
        found.into_iter().map(entry).filter(is_entry).collect(),
    )
}

/// The label that a line starts with, and its length. A bare number is one only in a list.
fn label(line: &str, is_listing: bool) -> Option<(String, usize)> {
    let marked = pattern!(
        r"^(?:\[\^([^\]\s]+)\]:|[\[【]([A-Za-z]{0,3}[0-9]{1,4})[\]】][:.：]?|([⁰¹²³⁴-⁹]+))\s*"
    );
    let bare = || pattern!(r"^\(?([0-9]{1,3})(?:[.)]\s+|、)").captures(line);
    let found = marked
        .captures(line)
        .or_else(|| bare().filter(|_| is_listing))?;
    let label = found.iter().skip(1).flatten().next()?.as_str();
    Some((label.chars().map(lowered).collect(), found[0].len()))
}

/// The number of a list item, or the one in the first cell of a table's row.
fn row_label(blocks: &[Block], index: usize) -> Option<String> {
    let written = match &blocks[index].kind {
        Kind::Item { marker, .. } => marker,
        Kind::Cell { column, .. } => &blocks.get(index.checked_sub(*column)?)?.text,
        _ => return None,
    };
    Some(pattern!(r"^\[?([0-9]+)[\].]?$").captures(written.trim())?[1].to_owned())
}

/// Those of links first, since an address that is written out may be shortened or wrapped.
fn addresses(block: &Block, range: &Range<usize>) -> impl Iterator<Item = String> {
    let first = block
        .links
        .partition_point(|link| link.words.start < range.start);
    let links = block.links[first..].iter();
    let linked = links.take_while(|link| link.words.start < range.end);
    let written = address::bare(&block.text[range.clone()]).map(|found| found.1);
    (linked.filter_map(|link| address::of_link(&link.target))).chain(written)
}

fn is_linked_item(block: &Block) -> bool {
    block.is_item() && addresses(block, &(0..block.text.len())).next().is_some()
}

/// Whether a paragraph after a reference list is the report going on.
fn is_prose(block: &Block) -> bool {
    let has_mark = pattern!(r"\S.*\[\^?[0-9]+\]").is_match(&block.text);
    has_mark && label(block.text.trim_start(), true).is_none()
}

/// Whether a line is the title of a reference list. `next` is the rest of its block.
fn is_title(line: &str, blocks: &[Block], index: usize, next: Option<&str>) -> bool {
    let title = pattern!(
        r"(?ix)^[^\pL]*(?:[一二三四五六七八九十]+、)?(?:(?:key|main|selected|primary|cited|data)\ )?(?:
            (references?(?:\ list)?|works\ cited|bibliograph(?:y|ie)|citations|(?:foot|end)notes|further\ reading
                |références|referencias|referências|literatur(?:verzeichnis)?|参考文献|参考资料|參考文獻|引用文献|引用的著作|참고\ ?문헌)
            |sources?|quellen|fuentes|fontes|来源|资料来源|参考来源|出典
        )(?:\ (?:and|&)\ (?:references|sources|notes|citations|further\ reading)|\ (?:cited|used|consulted))?\s*[:：]?$"
    );
    let Some(found) = title.captures(line).filter(|_| !blocks[index].is_cell()) else {
        return false;
    };
    if found.get(1).is_some() || blocks[index].is_heading() {
        return true;
    }
    // A mere "Sources:" cites the paragraph before it, unless its entries have labels that marks
    // use, or it closes a report whose citations are elsewhere.
    let after = &blocks[index + 1..];
    let is_numbered = match (next, after.first()) {
        (Some(next), _) => label(next, true).is_some(),
        (None, Some(next)) => label(&next.text, true)
            .or(row_label(blocks, index + 1).map(|it| (it, 0)))
            .is_some(),
        (None, None) => false,
    };
    let before = &blocks[..index];
    let mentions = |block: &Block| pattern!(r"(?i)\bsources?\s*:").is_match(&block.text);
    (is_numbered && blocks[..=index].iter().any(has_note_mark))
        || (after.iter().all(is_linked_item)
            && before.iter().any(|block| !block.links.is_empty())
            && !before.iter().any(mentions))
}

fn has_note_mark(block: &Block) -> bool {
    pattern!(r"\S\s*[\[【]\^?[0-9]+[\]】,–-]|[⁰¹²³⁴-⁹]|\pL[.,][0-9]{1,3}(?:\s|$)")
        .is_match(block.prose())
}

/// Where a numbered list of addresses begins that ends a report with marks, and has no title.
fn closing_list(blocks: &[Block]) -> usize {
    let is_entry =
        |&index: &usize| is_linked_item(&blocks[index]) && row_label(blocks, index).is_some();
    let start = (0..blocks.len()).rev().take_while(is_entry).last();
    let is_cited = |&start: &usize| blocks[..start].iter().any(has_note_mark);
    start.filter(is_cited).unwrap_or(blocks.len())
}
