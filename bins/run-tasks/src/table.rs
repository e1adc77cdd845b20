//! A Markdown table, lined up for a terminal and compact for a pipe.

use std::io::{self, IsTerminal};

use console::{Alignment, measure_text_width, pad_str};

/// Someone else's text, made safe for a cell.
pub(crate) fn cell(text: &str) -> String {
    let text = dr_text::one_line(text).replace("\\|", "\\\\|");
    text.replace('|', "\\|").replace('<', "\\<")
}

pub(crate) fn table<const N: usize>(header: [&str; N], rows: &[[String; N]]) -> String {
    let mut widths = header.map(str::len);
    let is_terminal = io::stdout().is_terminal();
    for row in rows.iter().filter(|_| is_terminal) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure_text_width(cell).max(*width);
        }
    }
    let line = |cells: [&str; N]| {
        let padded = cells.into_iter().zip(widths).map(|(cell, width)| {
            let width = if is_terminal { width } else { 0 };
            pad_str(cell, width, Alignment::Left, None)
        });
        format!("| {} |", padded.collect::<Vec<_>>().join(" | "))
    };
    let rule = widths.map(|width| "-".repeat(width + 2)).join("|");
    let mut lines = vec![line(header), format!("|{rule}|")];
    lines.extend(rows.iter().map(|row| line(row.each_ref().map(|c| &**c))));
    lines.join("\n")
}
