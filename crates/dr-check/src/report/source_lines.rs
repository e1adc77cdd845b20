//! `Sources: …` and addresses on lines of their own, which cite all that came before them.

use std::ops::Range;

use super::block::{Block, Mark, Shape, lines};
use crate::pattern::pattern;

/// Words that may name a source before its address, as in `Annual report: https://…`.
const MOST_WORDS_IN_NAME: usize = 12;

/// Makes one mark of each run of such lines.
pub(super) fn find(blocks: &mut [Block]) {
    // Whether a label has announced sources, which may then fill the blocks that follow.
    let mut is_announced = false;
    for index in 0..blocks.len() {
        let next_cites = blocks.get(index + 1).is_some_and(|next| {
            let first = lines(next.prose()).next();
            first.is_some_and(|line| is_entry(next, &line, next.is_item()))
        });
        let block = &mut blocks[index];
        if block.is_heading() || block.is_cell() {
            is_announced = false;
            continue;
        }
        let is_listed = is_announced && block.is_item();
        let runs = runs(block, is_listed, next_cites);
        let end = block.prose().trim_end().len();
        is_announced = runs
            .last()
            .is_some_and(|run| run.end >= end && (is_listed || block.marks_in(run).is_empty()));
        for range in runs {
            let first = block
                .marks
                .partition_point(|mark| mark.range.start < range.start);
            let count = block.marks_in(&range).len();
            let inside: Vec<_> = block.marks.drain(first..first + count).collect();
            let end = inside
                .last()
                .map_or(range.end, |last| last.range.end.max(range.end));
            let mark = Mark {
                range: range.start..end,
                targets: inside.into_iter().flat_map(|mark| mark.targets).collect(),
                shape: Shape::SourceLine,
            };
            block.marks.insert(first, mark);
        }
    }
}

fn runs(block: &Block, is_listed: bool, next_cites: bool) -> Vec<Range<usize>> {
    let label = pattern!(
        r"(?i)(?:^|[.!?。][\s”\x22)]*)((?:sources?|references?|citations?|quellen?|fuentes?|(?:资料|数据|参考)?来源|出典)\s*[:：])|^([—―]|--)\s"
    );
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    let text = block.prose();
    for line in lines(text) {
        let found = label.captures(&text[line.clone()]);
        let start =
            found.and_then(|found| Some(line.start + found.get(1).or(found.get(2))?.start()));
        let is_in_mark = |&at: &usize| {
            block
                .marks
                .iter()
                .any(|mark| mark.range.start < at && at < mark.range.end)
        };
        let starts_after_sentence = || {
            let before = text[..line.start].trim_end();
            (before.is_empty() && (is_listed || !block.is_item()))
                || before.ends_with(['.', '!', '?', '。', ':'])
        };
        if let Some(start) = start.filter(|at| !is_in_mark(at)) {
            runs.push(start..line.end);
            is_open = true;
        } else if let Some(run) = runs
            .last_mut()
            .filter(|_| is_open && is_entry(block, &line, true))
        {
            run.end = line.end;
        } else {
            is_open = starts_after_sentence() && is_entry(block, &line, is_listed);
            if is_open {
                runs.push(line);
            }
        }
    }
    let end = text.trim_end().len();
    runs.retain(|run| !block.marks_in(run).is_empty() || (next_cites && run.end == end));
    runs
}

/// Whether a line gives a source and claims nothing. Under a label, it may name the source freely.
fn is_entry(block: &Block, line: &Range<usize>, is_announced: bool) -> bool {
    let marks = block.marks_in(line);
    let (Some(first), Some(last)) = (marks.first(), marks.last()) else {
        return false;
    };
    let has_words = |range: Range<usize>| {
        block
            .text
            .get(range)
            .is_some_and(|text| text.contains(char::is_alphanumeric))
    };
    let name = &block.text[line.start..first.range.start];
    if is_announced {
        let is_address =
            block.text[first.range.clone()].contains("://") || first.shape == Shape::Words;
        return !has_words(line.start..first.range.start)
            || (is_address && name.split_whitespace().count() <= MOST_WORDS_IN_NAME);
    }
    let is_sentence = first.shape == Shape::Words
        && block.text[first.range.clone()].split_whitespace().count() > MOST_WORDS_IN_NAME;
    let starts_block = block.text[..line.start].trim().is_empty();
    // Note marks alone on a wrapped line still belong to their sentence.
    let is_note = !starts_block && !block.text[first.range.clone()].contains("://");
    !is_sentence
        && !is_note
        && !has_words(line.start..first.range.start)
        && !has_words(last.range.end..line.end)
        && marks
            .windows(2)
            .all(|pair| !has_words(pair[0].range.end..pair[1].range.start))
}
