//! Taking running heads and page numbers out of the prose.

use std::collections::HashSet;

use super::page::{Page, Phrase, median};

/// The share of a page's height, at either end, in which heads and feet are looked for.
const MARGIN: f32 = 0.22;
const MOST_LINES: usize = 4;
/// Left and right pages often differ, so a page is compared with this many on each side.
const NEIGHBOURS: usize = 2;
const LONGEST_LINE: usize = 300;

/// The index of the lines beside the text, after those above and below it.
const BESIDE: usize = 2;

/// A line at the top, the bottom or the side of a page.
#[derive(Debug)]
struct EdgeLine {
    /// Indices into the page's phrases.
    phrases: Vec<usize>,
    /// How far it is from its edge of the page.
    depth: f32,
    size: f32,
    /// Whether more than a line's spacing sets it off from what is further in.
    is_set_off: bool,
    /// Its text without its numbers.
    words: String,
    numbers: Vec<i64>,
}

/// Removes page numbers, and moves heads and feet to each page's `margins`.
pub(super) fn clear(pages: &mut [Page]) {
    let sizes = pages
        .iter()
        .flat_map(|page| &page.phrases)
        .filter(|phrase| phrase.is_long());
    let body_size = median(sizes.map(|phrase| phrase.size)).unwrap_or(f32::MAX);
    let edges = Vec::from_iter(pages.iter().map(|page| {
        [
            edge_lines(page, false),
            edge_lines(page, true),
            side_lines(page),
        ]
    }));
    let mut seen = HashSet::new();
    for (index, page) in pages.iter_mut().enumerate() {
        let near = index.saturating_sub(NEIGHBOURS)..edges.len().min(index + NEIGHBOURS + 1);
        let (mut dropped, mut moved) = (HashSet::<usize>::new(), HashSet::<usize>::new());
        for (side, lines) in edges[index].iter().enumerate() {
            let others = near
                .clone()
                .filter(|other| *other != index)
                .flat_map(|other| {
                    let pages_on = other as i64 - index as i64;
                    let sides = edges[other].iter().enumerate();
                    sides.flat_map(move |(at, lines)| {
                        lines.iter().map(move |line| (line, pages_on, at == side))
                    })
                });
            let others = others.filter(|(_, _, is_same_side)| *is_same_side || side != BESIDE);
            let verdict = |line| Some((judge(line, index, others.clone(), body_size)?, line));
            let verdicts = match side {
                BESIDE => Vec::from_iter(lines.iter().filter_map(verdict)),
                _ => Vec::from_iter(lines.iter().map_while(verdict)),
            };
            let count = verdicts.iter().rposition(|(_, line)| line.is_set_off);
            for (page_number, line) in &verdicts[..count.map_or(0, |last| last + 1)] {
                let numbers = Vec::from_iter(
                    line.numbers
                        .iter()
                        .filter(|number| Some(**number) != *page_number),
                );
                let is_new = !is_only_a_number(line) && seen.insert((&line.words, numbers));
                if is_new { &mut moved } else { &mut dropped }.extend(&line.phrases);
            }
        }
        for (at, phrase) in std::mem::take(&mut page.phrases).into_iter().enumerate() {
            if moved.contains(&at) {
                page.margins.push(phrase);
            } else if !dropped.contains(&at) {
                page.phrases.push(phrase);
            }
        }
    }
}

/// If `line` is a head or a foot, the page number in it. Each of the `others` comes with how many
/// pages further on it is, and whether it is at the same end of its page.
fn judge<'a>(
    line: &EdgeLine,
    page_index: usize,
    others: impl Iterator<Item = (&'a EdgeLine, i64, bool)>,
    body_size: f32,
) -> Option<Option<i64>> {
    let is_bare = is_only_a_number(line);
    let mut repeats = false;
    for (other, pages_on, is_same_side) in others {
        let is_level = is_same_side && (line.depth - other.depth).abs() < 0.6 * line.size;
        let is_alike = is_level && line.words == other.words;
        // A head that names its section changes, but for the number at one of its ends.
        let counts = |number: &i64| match is_alike {
            true => other.numbers.contains(&(number + pages_on)),
            false => {
                outer_numbers(line).contains(&Some(*number))
                    && outer_numbers(other).contains(&Some(number + pages_on))
                    && (is_bare || (is_level && line.is_set_off && other.is_set_off))
            }
        };
        let is_heading = !is_bare && line.size > 1.15 * body_size;
        match line.numbers.iter().copied().find(counts) {
            Some(number) if !is_heading => return Some(Some(number)),
            _ => repeats |= is_alike && !is_bare && !is_heading && !line.words.is_empty(),
        }
    }
    let is_own_number = is_bare && line.numbers.first() == Some(&(page_index as i64 + 1));
    (repeats || is_own_number).then_some(None)
}

/// The numbers that start and end a line. That of a footnote or a list has a stop or bracket after it.
fn outer_numbers(line: &EdgeLine) -> [Option<i64>; 2] {
    let first = line
        .numbers
        .first()
        .filter(|_| line.words.starts_with("# ") || is_only_a_number(line));
    [
        first.copied(),
        line.numbers
            .last()
            .copied()
            .filter(|_| line.words.ends_with(" #")),
    ]
}

fn is_only_a_number(line: &EdgeLine) -> bool {
    let bare = line
        .words
        .trim_matches([' ', '-', '–', '—', '[', ']', '|', '·'])
        .to_lowercase();
    matches!(
        bare.as_str(),
        "#" | "page #" | "page # of #" | "# of #" | "# / #" | "#/#" | "p. #"
    )
}

/// What stands well outside the text of a page that is full of prose.
fn side_lines(page: &Page) -> Vec<EdgeLine> {
    let prose = || page.phrases.iter().filter(|phrase| phrase.is_long());
    let left = prose().map(|phrase| phrase.left).fold(f32::MAX, f32::min);
    let right = prose().map(|phrase| phrase.right).fold(f32::MIN, f32::max);
    let is_outside =
        |phrase: &Phrase| phrase.right + phrase.size < left || phrase.left - phrase.size > right;
    let outside = || {
        page.phrases
            .iter()
            .enumerate()
            .filter(|(_, phrase)| is_outside(phrase))
    };
    if outside().count() > MOST_LINES || prose().count() < 3 * MOST_LINES {
        return Vec::new();
    }
    Vec::from_iter(outside().map(|(at, phrase)| {
        let (words, numbers) = without_numbers(&phrase.text);
        // Such heads are often large, and are no headings.
        let size = prose()
            .map(|phrase| phrase.size)
            .fold(phrase.size, f32::min);
        EdgeLine {
            phrases: vec![at],
            depth: phrase.y,
            size,
            is_set_off: true,
            words,
            numbers,
        }
    }))
}

/// The outermost lines of the head or the foot of a page, from the edge inwards.
fn edge_lines(page: &Page, is_foot: bool) -> Vec<EdgeLine> {
    let depth = |phrase: &Phrase| match is_foot {
        true => page.edges.end - phrase.y,
        false => phrase.y - page.edges.start,
    };
    let phrases = &page.phrases;
    let mut order = Vec::from_iter(0..phrases.len());
    order.sort_by(|a, b| depth(&phrases[*a]).total_cmp(&depth(&phrases[*b])));
    let levels = Vec::from_iter(order.chunk_by(|a, b| phrases[*a].is_level_with(&phrases[*b])));
    let mut lines = Vec::new();
    for (at, level) in levels.iter().enumerate().take(MOST_LINES) {
        let first = &phrases[level[0]];
        let mut level = level.to_vec();
        level.sort_by(|a, b| phrases[*a].left.total_cmp(&phrases[*b].left));
        let text = Vec::from_iter(level.iter().map(|at| phrases[*at].text.as_str())).join(" ");
        if depth(first) > MARGIN * (page.edges.end - page.edges.start) || text.len() > LONGEST_LINE
        {
            break;
        }
        let (words, numbers) = without_numbers(&text);
        let gap = |at: usize| {
            Some(depth(&phrases[levels.get(at + 1)?[0]]) - depth(&phrases[levels[at][0]]))
        };
        // Lines at even distances are a table's or a list's, however far apart.
        let spacing = gap(at + 1).map_or(0.0, |next| (1.15 * next).min(2.6 * first.size));
        let mut line = EdgeLine {
            phrases: level,
            depth: depth(first),
            size: first.size,
            is_set_off: gap(at).is_some_and(|gap| gap > spacing.max(1.55 * first.size)),
            words,
            numbers,
        };
        line.is_set_off |= is_only_a_number(&line)
            && at == 0
            && levels.len() > 1
            && gap(at).is_some_and(|gap| gap > 1.55 * first.size);
        lines.push(line);
    }
    lines
}

/// `text` with a `#` for each number, and those numbers. Only a word at either end may be Roman.
fn without_numbers(text: &str) -> (String, Vec<i64>) {
    let (mut words, mut numbers) = (String::new(), Vec::new());
    let last = text.split(' ').count() - 1;
    for (at, mut word) in text.split(' ').enumerate() {
        words.extend((at > 0).then_some(' '));
        if let Some(number) = roman(word).filter(|_| at == 0 || at == last) {
            numbers.push(number);
            (word, words) = ("", words + "#");
        }
        while let Some(start) = word.find(|c: char| c.is_ascii_digit()) {
            let rest = word[start..].trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &word[start..word.len() - rest.len()];
            numbers.push(
                digits[digits.len().saturating_sub(18)..]
                    .parse()
                    .unwrap_or(0),
            );
            words.extend([&word[..start], "#"]);
            word = rest;
        }
        words += word;
    }
    (words, numbers)
}

/// The value of a lower-case Roman number under 40, as front matter has them.
fn roman(word: &str) -> Option<i64> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = word.trim_start_matches('x');
    let number = (word.len() - units.len()) * 10 + UNITS.iter().position(|unit| *unit == units)?;
    (1..40).contains(&number).then_some(number as i64)
}
