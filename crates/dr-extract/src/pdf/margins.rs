//! Taking running heads and page numbers out of the prose.

use std::collections::HashMap;
use std::ops::Range;

use super::flow::CELL_GAP;
use super::page::{Page, Phrase, median, word_count};

/// The share of a page's height, at either end, in which heads and feet are looked for.
const MARGIN: f32 = 0.22;
const MOST_LINES: usize = 4;
/// Left and right pages often differ, so a page is compared with this many on each side.
const NEIGHBOURS: usize = 2;
const LONGEST_LINE: usize = 300;
/// A number that is this many ems from the rest of its line has no label there.
const LONE_NUMBER_GAP: f32 = 8.0;
/// Nor has one that is set apart from this many words, which are a title.
const TITLE_WORDS: usize = 6;
/// From here on, a number may as well be a year or that of a document.
const LEAST_SERIAL_NUMBER: i64 = 1000;

const ABOVE: usize = 0;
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
    /// Which `numbers` are in its first phrase, and in its last, if that has no words or label.
    lone_numbers: [Option<Range<usize>>; 2],
}

/// A head or a foot.
struct Margin<'a> {
    line: &'a EdgeLine,
    /// Its numbers, but for one that is surely the page's.
    numbers: Vec<i64>,
    is_page_number: bool,
}

impl Margin<'_> {
    fn text(&self) -> (&str, &[i64]) {
        (&self.line.words, &self.numbers)
    }
}

/// Removes page numbers and repeats, and moves other heads and feet out of each page's `phrases`.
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
    let margins =
        Vec::from_iter((0..pages.len()).map(|index| margins_of(&edges, index, body_size)));
    // How often each wording comes with each list of numbers.
    let mut uses = HashMap::<&str, HashMap<&[i64], usize>>::new();
    for (words, numbers) in margins.iter().flatten().map(Margin::text) {
        *uses.entry(words).or_default().entry(numbers).or_default() += 1;
    }
    for (index, page) in pages.iter_mut().enumerate() {
        let earlier = &margins[index.saturating_sub(NEIGHBOURS)..index];
        let mut phrases = Vec::from_iter(std::mem::take(&mut page.phrases).into_iter().map(Some));
        for margin in &margins[index] {
            let taken = Vec::from_iter(
                margin
                    .line
                    .phrases
                    .iter()
                    .filter_map(|at| phrases[*at].take()),
            );
            let variants = &uses[margin.line.words.as_str()];
            // Two totals that happen to be equal are no repeat.
            let is_constant = variants.len() == 1;
            let is_repeat = is_constant
                && earlier
                    .iter()
                    .flatten()
                    .any(|other| other.text() == margin.text());
            if margin.is_page_number || is_repeat {
                continue;
            }
            // A third, since left and right pages may differ and the first often has none.
            match is_constant
                && variants
                    .values()
                    .all(|count| *count > 2 && count * 3 > margins.len())
            {
                true => page.margins.extend(taken),
                false => page.own_margins.extend(taken),
            }
        }
        page.phrases.extend(phrases.into_iter().flatten());
    }
}

/// The heads and feet among the edge lines of one page.
fn margins_of(edges: &[[Vec<EdgeLine>; 3]], index: usize, body_size: f32) -> Vec<Margin<'_>> {
    let near = index.saturating_sub(NEIGHBOURS)..edges.len().min(index + NEIGHBOURS + 1);
    let mut margins = Vec::new();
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
        for &(counter, line) in &verdicts[..count.map_or(0, |last| last + 1)] {
            let page_number =
                counter.and_then(|counter| page_number_at(line, counter, side, edges.len()));
            let mut numbers = line.numbers.clone();
            if let Some(at) = page_number {
                numbers.remove(at);
            }
            margins.push(Margin {
                line,
                numbers,
                is_page_number: page_number.is_some() && is_only_a_number(line),
            });
        }
    }
    margins
}

/// The index of `counter` among the line's numbers, if it is surely the page's number. Counting up
/// is not enough: so do invoices and years.
fn page_number_at(line: &EdgeLine, counter: i64, side: usize, pages: usize) -> Option<usize> {
    let is_within_file = |number: &i64| *number <= pages as i64;
    let words = line.words.to_lowercase();
    let at = if let Some((before, _)) = words.split_once("page #") {
        before.matches('#').count()
    } else if is_only_a_number(line) {
        let is_off_the_head = side != ABOVE
            && line
                .numbers
                .iter()
                .all(|number| *number < LEAST_SERIAL_NUMBER);
        (is_off_the_head || words.contains("p.") || line.numbers.iter().all(is_within_file))
            .then_some(0)?
    } else {
        let mut lone = line.lone_numbers.iter().flatten();
        let is_page = |numbers: &[i64]| {
            numbers.first() == Some(&counter) && numbers.iter().all(is_within_file)
        };
        lone.find(|at| line.numbers.get((*at).clone()).is_some_and(is_page))?
            .start
    };
    (line.numbers.get(at) == Some(&counter)).then_some(at)
}

/// If `line` is a head or a foot, the number in it that counts up with the pages. Each of the
/// `others` comes with how many pages further on it is, and whether it is at the same end.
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
    let own_number = page_index as i64 + 1;
    if is_bare && line.numbers.first() == Some(&own_number) {
        return Some(Some(own_number));
    }
    repeats.then_some(None)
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
    is_bare_number(&line.words)
}

fn is_bare_number(words: &str) -> bool {
    let bare = words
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
            lone_numbers: [None, None],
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
        let count_if_lone = |pair: &[usize; 2], end: usize| {
            let pair = pair.map(|at| &phrases[at]);
            let gap = (pair[1].left - pair[0].right) / first.size;
            let is_title = word_count(&pair[1 - end].text) >= TITLE_WORDS;
            let (words, numbers) = without_numbers(&pair[end].text);
            let is_lone = gap > LONE_NUMBER_GAP || (is_title && gap > CELL_GAP);
            (is_lone && is_bare_number(&words)).then_some(numbers.len())
        };
        let leading = level.first_chunk().and_then(|pair| count_if_lone(pair, 0));
        let trailing = level.last_chunk().and_then(|pair| count_if_lone(pair, 1));
        let mut line = EdgeLine {
            lone_numbers: [
                leading.map(|count| 0..count),
                trailing.map(|count| numbers.len().saturating_sub(count)..numbers.len()),
            ],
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
