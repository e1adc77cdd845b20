//! Gives each citation the words that it stands for.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::{Block, Kind, Shape};
use super::layout::Layout;
use crate::claim::{Span, Target};
use crate::figures::stated;
use crate::terms::word_count;

const MOST_WORDS_IN_TITLE: usize = 7;

/// The cited stretches, in order.
pub(super) fn cited(layout: &Layout<'_>) -> Vec<Cited> {
    let cited = BTreeMap::new();
    let mut scopes = Scopes { layout, cited };
    let all = || 0..layout.blocks.len();
    all().for_each(|block| scopes.cite_sentences(block));
    if layout.cites_by_paragraph() {
        all().for_each(|block| scopes.widen_to_paragraph(block));
    }
    // These cover only what has no citation of its own.
    all().for_each(|block| scopes.cite_what_follows(block));
    all().for_each(|block| scopes.cite_what_came_before(block));
    scopes.cited.into_values().collect()
}

#[derive(Default)]
pub(super) struct Cited {
    pub(super) spans: Vec<Span>,
    pub(super) targets: Vec<Target>,
    /// Whether its citation is not in it, so that another such citation may join that one.
    is_inherited: bool,
}

struct Scopes<'a> {
    layout: &'a Layout<'a>,
    /// By the block and offset at which each starts.
    cited: BTreeMap<(usize, usize), Cited>,
}

impl Scopes<'_> {
    fn cite(&mut self, mut spans: Vec<Span>, targets: &[Target], is_inherited: bool) {
        spans.retain(|span| self.layout.has_words(span.block, &span.range));
        let Some(first) = spans.first().filter(|_| !targets.is_empty()) else {
            return;
        };
        let cited = self
            .cited
            .entry((first.block, first.range.start))
            .or_default();
        if cited.spans.len() < spans.len() {
            (cited.spans, cited.is_inherited) = (spans, is_inherited);
        }
        for target in targets {
            if !cited.targets.contains(target) {
                cited.targets.push(target.clone());
            }
        }
    }

    fn targets(&self, block: usize, range: &Range<usize>) -> Vec<Target> {
        let marks = self.layout.blocks[block].marks_in(range).iter();
        marks.flat_map(|mark| mark.targets.clone()).collect()
    }

    fn cite_sentences(&mut self, block: usize) {
        for range in self.layout.sentences[block].clone() {
            let targets = self.targets(block, &range);
            if targets.is_empty() {
                continue;
            }
            if self.layout.cites_its_row(block, &range) {
                self.cite(self.layout.row(block), &targets, false);
            } else if self.layout.has_words(block, &range) {
                let span = Span { block, range };
                if !self.is_title(&span) {
                    self.cite(vec![span], &targets, false);
                }
            }
        }
    }

    /// Whether a sentence only announces what follows, and claims nothing itself.
    fn is_title(&self, span: &Span) -> bool {
        let words = self.layout.words(span);
        let is_short = word_count(&words) <= MOST_WORDS_IN_TITLE
            || self.layout.blocks[span.block].is_heading();
        is_short
            && !self.layout.introduced(span.block, &span.range).is_empty()
            && stated(&words).is_empty()
    }

    /// Lets the mark that ends a paragraph, or the only one of a list, stand for all of it.
    fn widen_to_paragraph(&mut self, index: usize) {
        let layout = self.layout;
        let (Some(before), Some(last)) =
            (layout.closed_by_mark(index), layout.sentences[index].last())
        else {
            return;
        };
        let Some(Cited { targets, .. }) = self.cited.remove(&(index, last.start)) else {
            return;
        };
        let range = before.first().unwrap_or(last).start..last.end;
        self.cite(
            vec![Span {
                block: index,
                range,
            }],
            &targets,
            false,
        );
        let ends_list = !layout.blocks.get(index + 1).is_some_and(Block::is_item);
        if layout.blocks[index].is_item() && ends_list {
            let others = layout.run_ending_at(index, 0).start..index;
            if layout.blocks[others.clone()]
                .iter()
                .all(|item| item.marks.is_empty())
            {
                for spans in layout.parts(others) {
                    self.inherit(spans, &targets);
                }
            }
        }
    }

    fn cite_what_follows(&mut self, index: usize) {
        let Some(last) = self.layout.sentences[index].last().cloned() else {
            return;
        };
        let targets = self.targets(index, &last);
        if targets.is_empty() {
            return;
        }
        let mut introduced = self.layout.introduced(index, &last);
        if let Kind::Cell { column, .. } = self.layout.blocks[index].kind {
            let is_below = |&cell: &usize| cell - self.layout.row_range(cell).start == column;
            let below: Vec<_> = introduced.filter(is_below).collect();
            for cell in below {
                self.inherit(Vec::from_iter(self.layout.whole(cell)), &targets);
            }
            return;
        }
        let is_title = !introduced.is_empty();
        let mut is_used = false;
        if self.layout.blocks[index].is_heading() {
            // The first list or table, with its lead-in, or else the first paragraph.
            let mut rest = self.layout.blocks[introduced.clone()].iter().skip(1);
            let listed = rest.position(|block| !block.is_item() && !block.is_cell());
            introduced.end = listed.map_or(introduced.end, |count| introduced.start + 1 + count);
        }
        for spans in self.layout.parts(introduced) {
            is_used |= self.inherit(spans, &targets);
        }
        if is_title && !is_used {
            // No citation may go unchecked, so with nothing else to stand for it has its own words.
            self.cite(
                vec![Span {
                    block: index,
                    range: last,
                }],
                &targets,
                false,
            );
        }
    }

    /// Cites those sentences of `spans` that have no citation of their own. Says whether there were any.
    fn inherit(&mut self, spans: Vec<Span>, targets: &[Target]) -> bool {
        let is_own = |block, at| {
            self.cited
                .get(&(block, at))
                .is_some_and(|it| !it.is_inherited)
        };
        let mut runs: Vec<Span> = Vec::new();
        for span in &spans {
            let mut is_open = false;
            let sentences = self.layout.sentences[span.block].iter();
            for sentence in sentences.filter(|it| span.range.contains(&it.start)) {
                let is_free = !is_own(span.block, sentence.start);
                match runs.last_mut() {
                    Some(run) if is_free && is_open => run.range.end = sentence.end,
                    _ if is_free => runs.push(Span {
                        block: span.block,
                        range: sentence.clone(),
                    }),
                    _ => {}
                }
                is_open = is_free;
            }
        }
        let is_used = !runs.is_empty();
        if spans.len() > 1 {
            let is_whole_row = runs == spans;
            if is_whole_row {
                self.cite(runs, targets, true);
            }
            return is_whole_row;
        }
        for run in runs {
            self.cite(vec![run], targets, true);
        }
        is_used
    }

    fn cite_what_came_before(&mut self, index: usize) {
        let block = &self.layout.blocks[index];
        let mut from = 0;
        for mark in block
            .marks
            .iter()
            .filter(|mark| mark.shape == Shape::SourceLine)
        {
            let own = self.layout.within(index, from..mark.range.start);
            from = mark.range.end;
            let line = block.line_at(mark.range.start);
            let is_outside_list =
                block.is_item() && line.offset == mark.range.start && !line.is_indented;
            let parts = match own {
                Some(_) if is_outside_list => {
                    self.layout.parts(self.layout.run_ending_at(index, 0))
                }
                Some(span) => vec![vec![span]],
                None => {
                    let has_text = |&other: &usize| self.layout.whole(other).is_some();
                    let depth = match &block.kind {
                        Kind::Item { depth, marker } if *depth > 1 || marker.is_empty() => *depth,
                        _ => 0,
                    };
                    match (0..index).rev().find(has_text) {
                        Some(last) if self.layout.blocks[last].is_heading() => {
                            self.layout.parts(self.layout.run_after(index))
                        }
                        Some(last) => self.layout.parts(self.layout.run_ending_at(last, depth)),
                        None => self.layout.parts(self.layout.run_after(index)),
                    }
                }
            };
            let mut is_used = false;
            for spans in parts.clone() {
                is_used |= self.inherit(spans, &mark.targets);
            }
            if !is_used {
                let starts = parts
                    .iter()
                    .flatten()
                    .map(|span| (span.block, span.range.clone()));
                let inside = |(block, range): (usize, Range<usize>)| {
                    self.cited.range((block, range.start)..(block, range.end))
                };
                let own: Vec<_> = starts
                    .flat_map(inside)
                    .map(|(_, cited)| cited.spans.clone())
                    .collect();
                for spans in own {
                    self.cite(spans, &mark.targets, false);
                }
            }
        }
    }
}
