//! Code spans and table cells within one line.

/// Splits `text` into pieces, each with whether it is a code span. Backticks are left out.
pub fn code_spans(text: &str) -> Vec<(bool, &str)> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    for (start, ticks, end) in code_ranges(text) {
        pieces.push((false, &text[at..start]));
        pieces.push((true, text[start + ticks..end - ticks].trim()));
        at = end;
    }
    pieces.push((false, &text[at..]));
    pieces
}

/// Each code span's start, number of backticks and end.
fn code_ranges(text: &str) -> Vec<(usize, usize, usize)> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some((start, length)) if *start + *length == at => *length += 1,
            _ => runs.push((at, 1)),
        }
    }
    let (mut ranges, mut rest) = (Vec::new(), runs.as_slice());
    while let [(start, ticks), after @ ..] = rest {
        rest = after;
        if let Some(close) = after.iter().position(|(_, length)| length == ticks) {
            ranges.push((*start, *ticks, after[close].0 + ticks));
            rest = &after[close + 1..];
        }
    }
    ranges
}

fn is_in(ranges: &[(usize, usize, usize)], at: usize) -> bool {
    let next = ranges.get(ranges.partition_point(|&(_, _, end)| end <= at));
    next.is_some_and(|&(start, _, _)| start <= at)
}

/// A table row's cells, untrimmed. A pipe in a code span is part of the cell, as its writer meant.
pub fn cells(row: &str) -> Vec<&str> {
    let row = row.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let code = code_ranges(row);
    let (mut cells, mut start) = (Vec::new(), 0);
    for (at, _) in row.match_indices('|') {
        if !is_in(&code, at) && !row[..at].ends_with('\\') {
            cells.push(&row[start..at]);
            start = at + 1;
        }
    }
    cells.extend(Some(&row[start..]).filter(|last| !last.is_empty()));
    cells
}

/// Whether this is the `|---|---|` under a table's header.
pub fn is_table_rule(line: &str) -> bool {
    let is_part = |c: char| c.is_whitespace() || matches!(c, '|' | '-' | ':');
    line.contains('|') && line.contains('-') && line.chars().all(is_part)
}
