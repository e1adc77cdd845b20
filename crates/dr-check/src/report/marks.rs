//! Finds the citations in each block, and what they lead to.

use std::ops::Range;

use super::block::{Block, Mark, Shape};
use super::notes::{Note, bare_digits, bracketed, superscripts};
use super::references::References;
use super::{address, source_lines};
use crate::claim::{Reference, Target};
use crate::pattern::pattern;

/// Beside its links, a bracket that only cites has few words: `(see …)`, `(Smith et al., 2020, …)`.
const MOST_WORDS_IN_ASIDE: usize = 4;
const CLEAR_MAJORITY: usize = 3;
const MOST_SKIPPED_NOTES: u32 = 5;

pub(super) fn find(blocks: &mut [Block], references: &References) {
    let found = note_marks(blocks, references);
    for (block, notes) in blocks.iter_mut().zip(found) {
        let mut marks = links(block, references);
        let written = address::bare(block.prose());
        marks.extend(written.map(|(range, address)| aside(range, vec![Target::Address(address)])));
        marks.extend(notes);
        marks.extend(authors(block.prose(), references));
        marks.retain(|mark| mark.shape == Shape::Words || !block.is_code_at(mark.range.start));
        block.marks = in_order(marks);
        block.marks = joined(block);
        block.marks = with_brackets(block);
    }
    source_lines::find(blocks);
}

/// For each block. A report marks its notes in one way, and raised and bare digits are easily
/// mistaken, so those count only where they are the report's way.
fn note_marks(blocks: &[Block], references: &References) -> Vec<Vec<Mark>> {
    let count = |found: &[Vec<Mark>]| found.iter().map(Vec::len).sum::<usize>();
    let mut found: Vec<_> = blocks
        .iter()
        .map(|block| notes(block, references))
        .collect();
    let in_brackets = count(&found);
    let raised = |block: &Block| {
        let notes = superscripts(block.prose());
        notes
            .filter_map(|note| listed(note, block, references))
            .collect()
    };
    let mut digits: Vec<Vec<Mark>> = blocks.iter().map(raised).collect();
    for ((block, marks), raised) in blocks.iter().zip(&mut found).zip(&digits) {
        // No power follows a full stop.
        let is_sure = |mark: &&Mark| {
            block.text[..mark.range.start].ends_with(['.', ',', ';', '”', '"', '。'])
        };
        marks.extend(raised.iter().filter(is_sure).cloned());
    }
    let mut highest = 0;
    let bare = Vec::from_iter(
        blocks
            .iter()
            .map(|block| bare_notes(block, references, &mut highest)),
    );
    if count(&bare) > CLEAR_MAJORITY * count(&digits) {
        digits = bare;
    }
    if count(&digits) > CLEAR_MAJORITY * in_brackets {
        found
            .iter_mut()
            .zip(digits)
            .for_each(|(marks, more)| marks.extend(more));
    }
    found
}

fn aside(range: Range<usize>, targets: Vec<Target>) -> Mark {
    Mark {
        range,
        targets,
        shape: Shape::Aside,
    }
}

/// The mark of a note, if each of its labels is in the reference list.
fn listed((range, labels): Note, block: &Block, references: &References) -> Option<Mark> {
    let line = block.line_at(range.start).number;
    let target = |label: &String| references.labelled(label, line).map(Reference::target);
    Some(aside(
        range,
        labels.iter().map(target).collect::<Option<_>>()?,
    ))
}

fn notes(block: &Block, references: &References) -> Vec<Mark> {
    let mark = |(range, labels): Note| {
        let line = block.line_at(range.start).number;
        let is_footnote = block.text[range.clone()].starts_with("[^");
        let target = |label: String| match references.labelled(&label, line) {
            Some(entry) => Some(entry.target()),
            // `[0, 1]` and `[2020]` cite nothing.
            None => (references.has_labels()
                && (is_footnote || matches!(label.parse(), Ok(1..1000))))
            .then_some(Target::Unlisted(label)),
        };
        let targets = labels.into_iter().map(target).collect::<Option<_>>()?;
        (!block.is_code_at(range.start)).then(|| aside(range, targets))
    };
    bracketed(block.prose()).filter_map(mark).collect()
}

/// Notes are numbered roughly as they first appear, so a doubtful one is not far above the `highest` yet.
fn bare_notes(block: &Block, references: &References, highest: &mut u32) -> Vec<Mark> {
    let mark = |(note, is_joined): (Note, bool)| {
        let number: u32 = note.1.first()?.parse().ok()?;
        if !is_joined && (number > *highest + MOST_SKIPPED_NOTES || block.is_heading()) {
            return None;
        }
        let mark = listed(note, block, references)?;
        *highest = number.max(*highest);
        Some(mark)
    };
    bare_digits(block.prose()).filter_map(mark).collect()
}

fn links(block: &Block, references: &References) -> Vec<Mark> {
    let prose = block.prose();
    let only_points = pattern!(
        r"(?ix)^\s*(?:[\[(【^]*[0-9⁰¹²³⁴-⁹]{1,3}[\])】]*|[^\pL\pN]+|\[[^\]]*\]|(?:source|link|ref)\s*[0-9]*
            |https?://\S+|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?:com|org|net|gov|edu|int|io|ai|uk|de|cn|eu)(?:/\S*)?)\s*$"
    );
    let mut marks = Vec::new();
    for link in &block.links {
        let Some(words) = prose.get(link.words.clone()) else {
            continue;
        };
        let Some(address) = address::of_link(&link.target) else {
            // A number that links to the report's own reference list.
            let note = (link.words.clone(), vec![words.trim().to_owned()]);
            marks.extend(listed(note, block, references));
            continue;
        };
        let is_aside = only_points.is_match(words) || trails_a_sentence(prose, &link.words);
        marks.push(Mark {
            range: link.words.clone(),
            targets: vec![Target::Address(address)],
            shape: if is_aside { Shape::Aside } else { Shape::Words },
        });
    }
    marks
}

/// As in `It opened in 1932. [Museum](…) It closed…`.
fn trails_a_sentence(text: &str, link: &Range<usize>) -> bool {
    let before = text[..link.start].trim_end_matches([' ', '"', '”']);
    let after = &text[link.end..];
    let next = after.trim_start_matches([' ', '.', ',', ';']);
    let is_short = text[link.clone()].split_whitespace().count() <= 12;
    is_short
        && before.ends_with(['.', '!', '?', '。'])
        && (next.is_empty() || next.starts_with('\n') || next.starts_with(char::is_uppercase))
}

/// `(Smith et al., 2020; Jones 2019)`, where the reference list has such entries.
fn authors(text: &str, references: &References) -> impl Iterator<Item = Mark> {
    let work =
        pattern!(r"^\s*(?:see\s+)?(\p{Lu}[\pL'’-]+[^0-9]{0,60})((?:19|20)[0-9]{2}[a-z]?|n\.d\.)");
    let brackets = pattern!(r"\(([^()]{6,300})\)").captures_iter(text);
    brackets.filter_map(move |bracket| {
        let targets: Vec<_> = (bracket[1].split(';'))
            .filter_map(|part| work.captures(part))
            .filter_map(|work| references.by_author(&work[1], &work[2]))
            .map(Reference::target)
            .collect();
        (!targets.is_empty()).then(|| aside(bracket.get_match().range(), targets))
    })
}

/// Of marks that overlap, the one that was found first stays.
fn in_order(marks: Vec<Mark>) -> Vec<Mark> {
    let mut kept = std::collections::BTreeMap::<usize, Mark>::new();
    for mark in marks {
        let before = kept.range(..mark.range.end).next_back();
        if before.is_none_or(|(_, other)| other.range.end <= mark.range.start) {
            kept.insert(mark.range.start, mark);
        }
    }
    kept.into_values().collect()
}

/// Makes one mark of a run such as `[1], [2]`.
fn joined(block: &Block) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    for mark in &block.marks {
        let is_separator = |gap: &str| gap.chars().all(|c| " ,;，；、".contains(c));
        let ends_line = block.text[mark.range.end..].trim_start_matches([' ', '.']);
        let is_last = ends_line.is_empty() || ends_line.starts_with(['\n', ',', ';']);
        match marks.last_mut() {
            Some(last)
                if last.shape == Shape::Aside
                    && (mark.shape == Shape::Aside || is_last)
                    && is_separator(&block.text[last.range.end..mark.range.start]) =>
            {
                last.range.end = mark.range.end;
                last.targets.extend(mark.targets.iter().cloned());
            }
            _ => marks.push(mark.clone()),
        }
    }
    marks
}

/// Makes one mark of each bracket that holds little but citations.
fn with_brackets(block: &Block) -> Vec<Mark> {
    let brackets =
        pattern!(r"[(（](?:[^()（）]|\([^()]*\))*[)）]|\[[^\[\]]*\]").find_iter(block.prose());
    let cites_only = |bracket: regex::Match<'_>| {
        let inside = block.marks_in(&bracket.range());
        let (mut rest, mut from) = (String::new(), bracket.start());
        for mark in inside {
            rest.extend([block.text.get(from..mark.range.start)?, " "]);
            from = mark.range.end;
        }
        rest += block.text.get(from..bracket.end())?;
        let rest =
            pattern!(r"\b(?:19|20)[0-9]{2}[a-z]?\b|\bpp?\.\s*[0-9–-]+").replace_all(&rest, "");
        let words: Vec<_> = rest
            .split(|c: char| !c.is_alphanumeric())
            .filter(|w| !w.is_empty())
            .collect();
        let is_name = |word: &&str| {
            word.starts_with(char::is_uppercase)
                || [
                    "see", "also", "and", "et", "al", "e", "g", "via", "cf", "source", "sources",
                    "来源",
                ]
                .contains(word)
        };
        let is_aside =
            !inside.is_empty() && words.len() <= MOST_WORDS_IN_ASIDE && words.iter().all(is_name);
        let targets = inside.iter().flat_map(|mark| mark.targets.clone());
        is_aside.then(|| aside(bracket.range(), targets.collect()))
    };
    let mut marks: Vec<_> = brackets.filter_map(cites_only).collect();
    marks.extend(block.marks.iter().cloned());
    in_order(marks)
}
