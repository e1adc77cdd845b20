//! Writing pages as one text, in which nothing interrupts a sentence.
//!
//! Footnotes, captions, tables and running heads that stand between the end of one column and the
//! start of the next are written after the paragraph that goes on there. A head or foot that
//! belongs to its page gives way only to a sentence that crosses it.

use std::ops::Range;

use dr_text::Locator;

use super::columns::in_reading_order;
use super::hyphens::Vocabulary;
use super::notes::Notes;
use super::page::{Page, Phrase, ends_sentence, may_continue, median, word_count};
use super::rows::Row;
use crate::document::{Document, Link};

/// A gap of this many ems is between cells. Two spaces there keep `12  345` from being one number.
pub(super) const CELL_GAP: f32 = 1.5;
/// How many paragraphs may stand between the two parts of one.
const LONGEST_INTERRUPTION: usize = 80;
/// Text that ends below this share of its page's height has run out of room.
const FULL_PAGE: f32 = 0.7;
/// The fewest words in a line of prose that has run out of room.
const FULL_LINE: usize = 6;
const YEARS: Range<u32> = 1800..2100;
const CAPTIONS: [&str; 8] = [
    "Figure ", "Fig. ", "FIG. ", "FIGURE ", "Table ", "TABLE ", "Listing ", "Exhibit ",
];

#[derive(Debug, Default)]
struct Line {
    text: String,
    links: Vec<(Range<usize>, u16)>,
    cells: usize,
}

impl From<Row> for Line {
    fn from(Row { mut phrases }: Row) -> Self {
        if phrases
            .iter()
            .filter(|phrase| phrase.is_right_to_left)
            .count()
            * 2
            > phrases.len()
        {
            phrases.reverse();
        }
        let (mut line, mut last) = (Self::default(), None::<Range<f32>>);
        for phrase in phrases {
            if let Some(last) = last.replace(phrase.left..phrase.right) {
                let is_cell = (phrase.left - last.end).max(last.start - phrase.right)
                    > CELL_GAP * phrase.size;
                let meets_digits = line.text.ends_with(|c: char| c.is_ascii_digit())
                    && phrase.text.starts_with(|c: char| c.is_ascii_digit());
                line.text += if is_cell || meets_digits { "  " } else { " " };
                line.cells += usize::from(is_cell);
            }
            let start = line.text.len();
            let links = phrase.links.into_iter();
            line.links
                .extend(links.map(|(words, link)| (start + words.start..start + words.end, link)));
            line.text += &phrase.text;
        }
        line
    }
}

/// Lines of one page. It is never empty.
#[derive(Debug, Default)]
struct Paragraph {
    lines: Vec<Line>,
    page: u32,
    size: f32,
    /// The first and the last baseline.
    top: f32,
    bottom: f32,
    /// Whether it is no part of the page's body.
    is_aside: bool,
    /// Whether it is one of the page's `own_margins`.
    is_own_margin: bool,
    /// Whether it reaches the lower part of its page.
    is_low: bool,
}

impl Paragraph {
    fn aside(page: u32, text: String) -> Self {
        Self {
            lines: vec![Line {
                text,
                ..Line::default()
            }],
            page,
            is_aside: true,
            ..Self::default()
        }
    }

    fn first(&self) -> &str {
        &self.lines[0].text
    }

    fn last(&self) -> &str {
        &self.lines[self.lines.len() - 1].text
    }

    fn is_of_size(&self, size: f32) -> bool {
        (self.size - size).abs() < 0.06 * size
    }

    fn starts_with_a_mark(&self) -> bool {
        !self.is_table()
            && self
                .first()
                .starts_with(|c: char| c.is_numeric() || "*∗†‡§".contains(c))
    }

    fn is_table(&self) -> bool {
        self.lines.iter().filter(|line| line.cells > 0).count() * 2 > self.lines.len()
    }

    fn is_caption(&self) -> bool {
        let numbered = CAPTIONS
            .iter()
            .find_map(|word| self.first().strip_prefix(word));
        numbered.is_some_and(|rest| {
            rest.starts_with(|c: char| c.is_ascii_digit() || "IVXA".contains(c))
        })
    }

    fn looks_like_a_page_number(&self) -> bool {
        let number = self.first().trim_matches([' ', '-', '–', '—', '[', ']']);
        self.lines.len() == 1 && number.parse().is_ok_and(|number| !YEARS.contains(&number))
    }

    /// Whether it stops for want of room. An address or an item has no full stop either.
    fn is_cut_short(&self) -> bool {
        let is_full_line = word_count(self.last()) >= FULL_LINE;
        self.last().ends_with([',', '-']) || self.is_low || (is_full_line && self.lines.len() > 1)
    }

    fn is_unfinished(&self) -> bool {
        let last = self.last();
        let is_in_a_word = last
            .strip_suffix('-')
            .is_some_and(|rest| rest.ends_with(char::is_alphabetic));
        let is_long = word_count(last) >= 3 || last.ends_with('-');
        is_in_a_word || (is_long && !ends_sentence(last) && !self.is_table())
    }
}

pub(super) fn write(mut pages: Vec<Page>) -> Document {
    let mut paragraphs = Vec::new();
    let mut document = Document::default();
    for (number, page) in (1..).zip(&mut pages) {
        paragraphs_of(page, number, &mut paragraphs);
        document
            .map
            .unread_pages
            .extend(page.is_unread.then_some(number));
        document.map.ocr_pages.extend(page.is_ocr.then_some(number));
    }
    let lines = paragraphs.iter().flat_map(|paragraph| &paragraph.lines);
    let sizes = paragraphs
        .iter()
        .flat_map(|paragraph| paragraph.lines.iter().map(|_| paragraph.size));
    let mut writer = Writer {
        document,
        vocabulary: Vocabulary::new(lines.map(|line| line.text.as_str())),
        notes: Notes::default(),
        pages: &pages,
        page: 0,
        body_size: median(sizes).unwrap_or_default(),
    };
    let mut is_written = vec![false; paragraphs.len()];
    for first in 0..paragraphs.len() {
        let mut next = Some((first, false));
        while let Some((at, goes_on)) = next.filter(|(at, _)| !is_written[*at]) {
            is_written[at] = true;
            writer.paragraph(&paragraphs[at], goes_on);
            next = sequel(&paragraphs, &is_written, at, writer.body_size)
                .filter(|(next, goes_on)| may_pass_margins(&paragraphs[at..=*next], *goes_on));
        }
    }
    writer.document.notes = writer.notes.paired();
    writer.document
}

fn paragraphs_of(page: &mut Page, number: u32, paragraphs: &mut Vec<Paragraph>) {
    let low = page.edges.start + FULL_PAGE * (page.edges.end - page.edges.start);
    let mut add = |phrases: Vec<Phrase>, is_aside, is_own_margin| {
        paragraphs.extend(split(in_reading_order(phrases)).map(|paragraph| Paragraph {
            page: number,
            is_aside,
            is_own_margin,
            is_low: paragraph.bottom > low,
            ..paragraph
        }));
    };
    let middle = page.edges.start.midpoint(page.edges.end);
    let [(heads, feet), (own_heads, own_feet)] = [&mut page.margins, &mut page.own_margins]
        .map(|margins| margins.drain(..).partition(|phrase| phrase.y < middle));
    let is_blank = page.phrases.is_empty();
    add(heads, true, false);
    add(own_heads, true, true);
    add(std::mem::take(&mut page.phrases), false, false);
    add(own_feet, true, true);
    add(feet, true, false);
    page.asides
        .drain(..)
        .for_each(|phrases| add(phrases, true, false));
    let comments = page
        .comments
        .drain(..)
        .map(|comment| format!("[Comment: {comment}]"));
    paragraphs.extend(comments.map(|text| Paragraph::aside(number, text)));
    if page.is_unread && is_blank {
        // Part of the body, so that no sentence is carried across what may be missing.
        paragraphs.push(Paragraph {
            is_aside: false,
            size: f32::INFINITY,
            ..Paragraph::aside(number, format!("[Page {number} could not be read.]"))
        });
    }
}

/// Cuts rows into paragraphs: at a jump, at more than the usual spacing, and at an indent.
fn split(rows: Vec<Row>) -> impl Iterator<Item = Paragraph> {
    let leadings = Vec::from_iter(rows.windows(2).map(|pair| pair[0].leading_to(&pair[1])));
    let usual = median(leadings.iter().flatten().copied()).unwrap_or_default();
    let widest = (usual * 1.25).clamp(1.45, 3.0);
    let mut is_first = true;
    let breaks = rows.windows(2).zip(leadings).map(|(pair, leading)| {
        let (above, em) = (pair[0].main(), pair[0].main().size);
        let is_indented = pair[1].left() > pair[0].left() + 0.8 * em;
        // The first line of an entry in a bibliography is full, and the others are indented.
        let is_full = above.right - above.left > 20.0 * em && above.right > pair[1].right() - em;
        let hangs = is_first && is_full && !above.text.ends_with(':');
        is_first = leading.is_none_or(|leading| leading > widest)
            || (is_indented && !hangs && ends_sentence(&above.text));
        is_first
    });
    let breaks = Vec::from_iter([true].into_iter().chain(breaks));
    let mut paragraphs = Vec::<Paragraph>::new();
    for (row, is_first) in rows.into_iter().zip(breaks) {
        let Phrase { y, size, .. } = *row.main();
        if is_first {
            paragraphs.push(Paragraph {
                size,
                top: y,
                ..Paragraph::default()
            });
        }
        if let Some(paragraph) = paragraphs.last_mut() {
            paragraph.bottom = y;
            paragraph.lines.push(row.into());
        }
    }
    paragraphs.into_iter()
}

/// The paragraph to write straight after the one `at`, and whether it finishes that one's sentence.
///
/// Footnotes are passed over in any case. Anything else is only for the lower-case end of a sentence.
fn sequel(
    paragraphs: &[Paragraph],
    is_written: &[bool],
    at: usize,
    body_size: f32,
) -> Option<(usize, bool)> {
    let this = Some(&paragraphs[at]).filter(|this| !this.is_aside && this.size.is_finite())?;
    let (is_unfinished, is_body) = (this.is_unfinished(), this.is_of_size(body_size));
    let may_pass_floats = is_unfinished && (is_body || this.lines.len() >= 3);
    let (mut has_jumped, mut in_footnotes, mut passed_floats) = (false, false, false);
    let later = paragraphs
        .iter()
        .enumerate()
        .skip(at + 1)
        .take(LONGEST_INTERRUPTION);
    for (index, next) in later.filter(|(index, next)| !is_written[*index] && !next.is_aside) {
        if next.page > this.page + 2 || next.size.is_infinite() {
            break;
        }
        has_jumped |= next.page != this.page || next.top < this.bottom;
        // What a colon announces may be in any type, as a listing is.
        if has_jumped && !passed_floats && this.last().ends_with(':') && !next.is_caption() {
            return Some((index, false));
        }
        if next.is_of_size(this.size) && !next.is_caption() {
            let is_lower_case = next.first().starts_with(char::is_lowercase);
            if is_unfinished && is_lower_case && !next.is_table() && (has_jumped || index == at + 1)
            {
                return Some((index, true));
            }
            if has_jumped && !passed_floats && next.is_table() == this.is_table() {
                return Some((index, is_unfinished));
            }
            if !next.is_table() && word_count(next.first()) >= 3 {
                break;
            }
        }
        let is_small = !has_jumped && next.size < this.size && !next.is_of_size(this.size);
        in_footnotes = is_small && is_body && (in_footnotes || next.starts_with_a_mark());
        passed_floats |= !in_footnotes;
        if passed_floats && !may_pass_floats {
            break;
        }
    }
    None
}

/// Whether the last of `paragraphs` may follow the first, ahead of the pages' own heads and feet.
fn may_pass_margins(paragraphs: &[Paragraph], goes_on: bool) -> bool {
    let [this, between @ .., next] = paragraphs else {
        return true;
    };
    let mut margins = between.iter().filter(|other| other.is_own_margin);
    match goes_on {
        true => {
            may_continue(next.first())
                || this.is_cut_short()
                || margins.all(Paragraph::looks_like_a_page_number)
        }
        false => margins.next().is_none() || (this.is_low && this.last().ends_with(':')),
    }
}

struct Writer<'a> {
    document: Document,
    vocabulary: Vocabulary<'a>,
    notes: Notes,
    pages: &'a [Page],
    /// That of the last line.
    page: u32,
    body_size: f32,
}

impl Writer<'_> {
    fn paragraph(&mut self, paragraph: &Paragraph, goes_on: bool) {
        if !goes_on {
            self.notes.end_paragraph();
        }
        for (index, line) in paragraph.lines.iter().enumerate() {
            let Document {
                text, map, links, ..
            } = &mut self.document;
            let is_in_a_link = links
                .last()
                .is_some_and(|link| link.words.end == text.len());
            match text.is_empty() {
                true => {}
                false if index == 0 && !goes_on => *text += "\n\n",
                false if !is_in_a_link && self.vocabulary.is_only_a_break(text, &line.text) => {
                    text.truncate(text.len() - 1)
                }
                false => text.push('\n'),
            }
            let start = text.len();
            if std::mem::replace(&mut self.page, paragraph.page) != paragraph.page {
                map.push(start, Locator::Page(paragraph.page));
            }
            *text += &line.text;
            for (words, link) in &line.links {
                let words = start + words.start..start + words.end;
                let target = self.pages[paragraph.page as usize - 1]
                    .links
                    .get(usize::from(*link));
                match (links.last_mut(), target) {
                    // A link that wraps has an area on each line.
                    (Some(last), Some(target))
                        if last.target == *target && last.words.end + 1 >= words.start =>
                    {
                        last.words.end = words.end;
                    }
                    (_, target) => {
                        links.extend(target.cloned().map(|target| Link { words, target }))
                    }
                }
            }
            let is_small = paragraph.size < 0.94 * self.body_size && !paragraph.is_aside;
            self.notes
                .add_line(&line.text, start, paragraph.page, is_small);
        }
    }
}
