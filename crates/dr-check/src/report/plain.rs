//! The text of a converted document as blocks. Its list items and table rows are known by their look.

use std::ops::Range;

use super::block::{Block, Kind, LineStart, Link, lines};
use crate::pattern::pattern;

const CELL_BORDER: &str = " | ";

pub(super) fn blocks(text: &str, mut links: Vec<(Range<usize>, &str)>) -> Vec<Block> {
    // A path from a site's root is a saved page's own navigation.
    links.retain(|(words, target)| {
        text.get(words.clone()).is_some() && (!target.starts_with('/') || target.starts_with("//"))
    });
    links.sort_by_key(|link| link.0.start);
    let line_ends: Vec<usize> = text.match_indices('\n').map(|end| end.0).collect();
    let line_start = |at: usize, block: usize| LineStart {
        offset: at - block,
        number: line_ends.partition_point(|&end| end < at) + 1,
        is_indented: false,
    };
    let block = |(kind, range): (Kind, Range<usize>)| {
        let first = links.partition_point(|link| link.0.start < range.start);
        let inside = links[first..]
            .iter()
            .take_while(|link| link.0.start < range.end);
        let link = |(words, target): &(Range<usize>, &str)| Link {
            words: words.start - range.start..words.end.min(range.end) - range.start,
            target: (*target).to_owned(),
        };
        Block {
            kind,
            lines: lines(&text[range.clone()])
                .map(|line| line_start(range.start + line.start, range.start))
                .collect(),
            links: inside
                .map(link)
                .filter(|link| !link.words.is_empty())
                .collect(),
            text: text[range.clone()].to_owned(),
            ..Block::default()
        }
    };
    stretches(text).into_iter().map(block).collect()
}

fn stretches(text: &str) -> Vec<(Kind, Range<usize>)> {
    let mut found: Vec<(Kind, Range<usize>)> = Vec::new();
    for line in lines(text) {
        let words = &text[line.clone()];
        let marker = pattern!(r"^(?:[-*•◦▪●]|([0-9]{1,3})[.)])\s+").captures(words);
        let last = found.last_mut();
        if let Some(marker) = marker {
            let number = marker.get(1).map(|number| format!("{}.", number.as_str()));
            let kind = Kind::Item {
                depth: 1,
                marker: number.unwrap_or_else(|| "•".to_owned()),
            };
            found.push((kind, line.start + marker[0].len()..line.end));
        } else if words.contains(CELL_BORDER) && !words.starts_with('[') {
            let row = match last {
                Some((Kind::Cell { row, .. }, _)) => *row + 1,
                _ => 0,
            };
            let mut start = line.start;
            for (column, cell) in words.split(CELL_BORDER).enumerate() {
                found.push((Kind::Cell { row, column }, start..start + cell.len()));
                start += cell.len() + CELL_BORDER.len();
            }
        } else if let Some((Kind::Paragraph | Kind::Item { .. }, range)) = last
            && text[range.end..line.start].matches('\n').count() == 1
        {
            range.end = line.end;
        } else {
            found.push((Kind::Paragraph, line));
        }
    }
    found
}
