//! Puts cited and uncited stretches into words.

use dr_text::Figure;

use super::block::{Block, Kind, Shape};
use super::layout::Layout;
use super::scope::Cited;
use crate::claim::{Claim, Span, Uncited};
use crate::figures::stated;

const MOST_CONTEXT_CHARS: usize = 300;

pub(super) fn claim(layout: &Layout<'_>, Cited { spans, targets, .. }: Cited) -> Option<Claim> {
    let first = spans.first()?;
    let block = &layout.blocks[first.block];
    let links = block
        .marks_in(&first.range)
        .iter()
        .filter(|mark| mark.shape == Shape::Words);
    Some(Claim {
        text: Vec::from_iter(spans.iter().map(|span| layout.words(span))).join(" | "),
        line: block.line_at(first.range.start).number,
        with_headings: block.is_cell().then(|| with_headings(layout, &spans)),
        context: dr_text::truncate(&context(layout, first), MOST_CONTEXT_CHARS).into_owned(),
        link_words: links
            .map(|mark| format!("{} ", &block.text[mark.range.clone()]))
            .collect(),
        targets,
        spans,
    })
}

/// Such as `Mill, Opened: 1932; Length: 420 m`.
fn with_headings(layout: &Layout<'_>, cells: &[Span]) -> String {
    let headed = |cell: &Span| match layout
        .column_heading(cell.block)
        .filter(|it| !it.is_empty())
    {
        Some(heading) => format!("{heading}: {}", layout.words(cell)),
        None => layout.words(cell),
    };
    let headed = Vec::from_iter(cells.iter().map(headed)).join("; ");
    let row_start = layout.row_range(cells[0].block).start;
    match layout
        .whole(row_start)
        .filter(|_| row_start < cells[0].block)
    {
        Some(name) => format!("{}, {headed}", layout.words(&name)),
        None => headed,
    }
}

/// The sentence before, or the lead-in of the list or table.
fn context(layout: &Layout<'_>, span: &Span) -> String {
    let own = layout.sentences[span.block]
        .iter()
        .rfind(|it| it.end <= span.range.start);
    let before = own.map(|range| (span.block, range)).or_else(|| {
        let is_lead = |block: &Block| !block.is_item() && !block.is_cell();
        let lead = layout.blocks[..span.block].iter().rposition(is_lead)?;
        Some((lead, layout.sentences[lead].last()?))
    });
    before.map_or_else(String::new, |(block, range)| {
        layout.blocks[block].words(range.clone())
    })
}

/// The sentences with figures that are in no claim.
pub(super) fn uncited(layout: &Layout<'_>, claims: &[Claim]) -> Vec<Uncited> {
    let mut covered = vec![Vec::new(); layout.blocks.len()];
    for span in claims.iter().flat_map(|claim| &claim.spans) {
        covered[span.block].push(&span.range);
    }
    let mut uncited = Vec::new();
    for (index, block) in layout.blocks.iter().enumerate() {
        if matches!(block.kind, Kind::Heading(_) | Kind::Cell { row: 0, .. }) {
            continue;
        }
        for range in &layout.sentences[index] {
            if !block.marks_in(range).is_empty()
                || covered[index].iter().any(|it| it.contains(&range.start))
            {
                continue;
            }
            let text = block.words(range.clone());
            let written = |figure: Figure| text[figure.range()].to_owned();
            let figures: Vec<_> = stated(&text).into_iter().map(written).collect();
            if !figures.is_empty() {
                uncited.push(Uncited {
                    line: block.line_at(range.start).number,
                    span: Span {
                        block: index,
                        range: range.clone(),
                    },
                    figures,
                    text,
                });
            }
        }
    }
    uncited
}
