//! A phase's `Status`, `Input` and `Output`, as labelled lines or as columns.

use super::{
    field_name::Field,
    listing::{Layout, Listing},
    marks::Source,
};
use dr_markdown::Line;

use crate::{markup, text::is_any};

/// What the columns of a table of phases hold.
#[derive(Default)]
pub(super) struct Columns {
    phase: usize,
    /// The header says that the column holds phases, so a bare number is one.
    bare_id: bool,
    name: Option<usize>,
    fields: Vec<(usize, Field)>,
}

impl Columns {
    pub(super) fn of(header: &str) -> Self {
        let cells: Vec<_> = dr_markdown::cells(header)
            .into_iter()
            .map(markup::plain)
            .collect();
        let find = |names: &[&str]| cells.iter().position(|cell| is_any(cell, names));
        let mut fields: Vec<_> = cells
            .iter()
            .enumerate()
            .filter_map(|(at, cell)| Some((at, Field::named(cell)?)))
            .collect();
        if !fields.iter().any(|(_, field)| *field == Field::Status) {
            fields.extend(find(&["progress", "done", "complete"]).map(|at| (at, Field::Status)));
        }
        // A table of risks or tasks may have a phase column too, but it does not lead with it.
        let is_aside = |at: usize| {
            is_any(&cells[at], &["", "#", "no", "no.", "id"])
                || fields.contains(&(at, Field::Status))
        };
        let lead = (0..cells.len()).find(|&at| !is_aside(at)).unwrap_or(0);
        let bare_id = find(&["phase", "phases", "phase #", "phase id", "phase no."]) == Some(lead);
        Self {
            phase: lead,
            bare_id,
            name: find(&["name", "title", "phase name"]),
            fields,
        }
    }

    pub(super) fn row(&self, line: &Line<'_>) -> Option<Listing> {
        let cells = dr_markdown::cells(&line.text);
        let read = |at: usize| Listing::read(line, cells.get(at)?, Layout::Row, self.bare_id);
        // `| 2 | Funding |` under `| # | Phase |` has its id before its name.
        let (mut listing, name) = match read(self.phase) {
            Some(listing) => (
                listing,
                self.name.or(Some(self.phase + 1)
                    .filter(|at| self.fields.iter().all(|(field, _)| field != at))),
            ),
            None => (read(0)?, Some(self.phase)),
        };
        if listing.name.is_empty() {
            listing.name = name
                .and_then(|at| cells.get(at))
                .map(|cell| markup::plain(cell))
                .unwrap_or_default();
        }
        for &(at, field) in &self.fields {
            if let Some(cell) = cells.get(at) {
                set(&mut listing, field, line, cell);
            }
        }
        Some(listing)
    }
}

pub(super) fn set(listing: &mut Listing, field: Field, line: &Line<'_>, value: &str) {
    let text = match field {
        Field::Input => &mut listing.input,
        Field::Output => &mut listing.output,
        Field::Status => {
            let source = Source::new(line);
            return listing.marks.extend(source.value(source.same(line, value)));
        }
    };
    text.push_str(value);
    text.push('\n');
}
