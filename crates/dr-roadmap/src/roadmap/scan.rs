//! Finds every place where a roadmap lists a phase, and the fields that belong to each.

use std::collections::{HashMap, HashSet};

use super::{
    field_name::Field,
    fields::{Columns, set},
    listing::{Layout, Listing},
    marks::Form,
};
use dr_markdown::{Line, Lines};

use crate::{RoadmapError, markup, text::range_in};

#[derive(Default)]
struct Scanner {
    listings: Vec<Listing>,
    /// The listing whose section we are in.
    section: Option<usize>,
    /// A subheading has come, and the fields under it are not the phase's.
    in_subsection: bool,
    /// The list item or bold line whose fields may follow.
    item: Option<usize>,
    table: Option<Columns>,
    /// A field whose value may go on: its listing, and the indentation that its lines exceed.
    open_field: Option<(usize, Field, Option<usize>)>,
    /// The indentation of a list item that is neither a phase nor a field. What is under it is its own.
    other_item: Option<usize>,
}

pub(super) fn listings(text: &str) -> Result<Vec<Listing>, RoadmapError> {
    let mut reader = Lines::new(text);
    let lines: Vec<_> = reader.by_ref().collect();
    let hidden = lines
        .iter()
        .filter(|line| (!line.is_prose() || line.text.trim().is_empty()) && matters(line.raw));
    if let Some((line, hidden)) =
        reader.unclosed_over(&hidden.map(|line| line.number).collect::<Vec<_>>())
    {
        return Err(RoadmapError::Unclosed { line, hidden });
    }

    let mut scanner = Scanner::default();
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1);
        if !line.is_prose() || !line.text.contains('|') {
            scanner.table = None;
        }
        if !line.is_prose()
            || line
                .text
                .trim()
                .chars()
                .all(|c| matches!(c, '-' | '=' | '|' | ':' | ' '))
        {
            continue;
        }
        if let Some((level, title)) = markup::heading_before(line, next) {
            let last = next
                .filter(|_| markup::heading(&line.text).is_none())
                .unwrap_or(line);
            scanner.heading(line, level, title, last.start + last.raw.len());
        } else if next.is_some_and(|next| dr_markdown::is_table_rule(&next.text))
            && line.text.contains('|')
        {
            scanner.table = Some(Columns::of(&line.text));
        } else if scanner.table.is_some() || line.text.trim_start().starts_with('|') {
            scanner.row(line);
        } else {
            scanner.text(line);
        }
    }
    Ok(without_references(scanner.listings))
}

/// Whether a line would list a phase or give a status, if it were not hidden.
fn matters(raw: &str) -> bool {
    let start = raw.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'x');
    crate::references::take_phase(start).is_some()
        || markup::field(raw).is_some_and(|(label, _)| Field::named(label) == Some(Field::Status))
}

/// Inside a phase's section, "- Phase 1: must be done" is only a reference. It is a listing if it
/// repeats that phase's name, or if it has a status and the phase is listed nowhere else.
fn without_references(mut listings: Vec<Listing>) -> Vec<Listing> {
    let mut names: HashMap<_, HashSet<_>> = HashMap::new();
    for listing in listings.iter().filter(|listing| !listing.nested) {
        names
            .entry(listing.id.clone())
            .or_default()
            .insert(listing.name.to_lowercase());
    }
    listings.retain(|listing| match names.get(&listing.id) {
        _ if !listing.nested => true,
        Some(names) => {
            names.contains(&listing.name.to_lowercase())
                || (listing.layout == Layout::Row && !listing.marks.is_empty())
        }
        None => listing.is_heading() || !listing.marks.is_empty(),
    });
    listings
}

impl Scanner {
    fn section_level(&self) -> Option<usize> {
        match self.listings[self.section?].layout {
            Layout::Heading { level } => Some(level),
            _ => None,
        }
    }

    fn heading(&mut self, line: &Line<'_>, level: usize, title: &str, end: usize) {
        (self.item, self.open_field, self.other_item, self.table) = (None, None, None, None);
        let inside = self
            .section
            .filter(|_| self.section_level().is_some_and(|open| level > open));
        let listing = Listing::read(line, title, Layout::Heading { level }, false);
        // "### Phase 1 deliverables" is a subheading of phase 1.
        match listing
            .filter(|listing| inside.is_none_or(|open| self.listings[open].id != listing.id))
        {
            Some(listing) => {
                (self.section, self.in_subsection) = (Some(self.listings.len()), false);
                self.listings.push(Listing { end, ..listing });
            }
            None => {
                (self.section, self.in_subsection) = (inside, true);
                let (label, value) = markup::field(title).unwrap_or((title, ""));
                let direct = self.section_level().is_some_and(|open| level == open + 1);
                if let (Some(owner), Some(field), true) = (inside, Field::named(label), direct) {
                    match value {
                        "" => self.open_field = Some((owner, field, None)),
                        _ => set(&mut self.listings[owner], field, line, value),
                    }
                }
            }
        }
    }

    fn row(&mut self, line: &Line<'_>) {
        (self.item, self.open_field) = (None, None);
        let headless = Columns::default();
        if let Some(listing) = self.table.as_ref().unwrap_or(&headless).row(line) {
            self.listings.push(Listing {
                nested: self.section.is_some(),
                ..listing
            });
        } else if let Some(owner) = self.section.filter(|_| !self.in_subsection)
            && let [label, value] = dr_markdown::cells(&line.text)[..]
            && let Some(field) = Field::named(label)
        {
            set(&mut self.listings[owner], field, line, value);
        }
    }

    fn text(&mut self, line: &Line<'_>) {
        let indent = dr_markdown::indent(&line.text);
        let unquoted = line
            .text
            .trim_start_matches(|c: char| c == '>' || c.is_whitespace());
        let item = dr_markdown::bullet(unquoted);
        let content = item.unwrap_or(unquoted);
        self.other_item = self.other_item.filter(|&other| indent > other);
        self.item = self.item.filter(|&open| match self.listings[open].layout {
            Layout::Item {
                indent: open,
                bulleted: true,
            } => indent > open,
            _ => true,
        });

        let is_field = markup::field(content).is_some_and(|(label, _)| !label.contains(['/', '.']));
        if let Some((owner, field, floor)) = self.open_field.take()
            && floor.map_or(
                !is_field && (item.is_some() || !self.listings[owner].has(field)),
                |floor| indent > floor,
            )
            && self.continue_field(owner, field, line, content)
        {
            self.open_field = Some((owner, field, floor)).filter(|_| field != Field::Status);
            return;
        }

        let layout = Layout::Item {
            indent,
            bulleted: item.is_some(),
        };
        if let Some(listing) = Listing::read(line, content, layout, false) {
            let under_item = self
                .item
                .is_some_and(|open| match self.listings[open].layout {
                    Layout::Item { bulleted: true, .. } => true,
                    _ => item.is_some(),
                });
            let nested = self.section.is_some() || under_item;
            if !nested || (item.is_some() && !listing.marks.is_empty()) {
                (self.item, self.other_item) = (Some(self.listings.len()), None);
            }
            return self.listings.push(Listing { nested, ..listing });
        }

        let owner = self.item.or(self.section.filter(|_| !self.in_subsection));
        let found = owner
            .filter(|_| self.other_item.is_none())
            .is_some_and(|owner| self.fields(owner, line, content, item.map(|_| indent)));
        if !found && item.is_some() {
            self.other_item.get_or_insert(indent);
        }
    }

    /// Takes a line as the value of the field above it, if it can be one.
    fn continue_field(
        &mut self,
        owner: usize,
        field: Field,
        line: &Line<'_>,
        content: &str,
    ) -> bool {
        let listing = &mut self.listings[owner];
        if field == Field::Status {
            listing.marks.pop_if(|mark| mark.form == Form::Blank);
        } else if Listing::read(
            line,
            content,
            Layout::Item {
                indent: 0,
                bulleted: false,
            },
            false,
        )
        .is_some_and(|other| !other.marks.is_empty())
        {
            return false;
        }
        set(listing, field, line, content);
        true
    }

    /// Reads `Status: x`, or several such fields with pipes between.
    fn fields(
        &mut self,
        owner: usize,
        line: &Line<'_>,
        content: &str,
        bullet_indent: Option<usize>,
    ) -> bool {
        let pieces = content.split(['|', '·']);
        let labelled: Vec<_> = pieces
            .filter_map(|piece| Some((range_in(content, piece).start, markup::field(piece)?)))
            .collect();
        let mut found = false;
        for (index, (_, (label, value))) in labelled.iter().enumerate() {
            let Some(field) = Field::named(label) else {
                continue;
            };
            let end = labelled
                .get(index + 1)
                .map_or(content.len(), |(start, _)| *start);
            let value = content[range_in(content, value).start..end]
                .trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '|' | '·'));
            // An empty value is found after the label's markup.
            let value = if value.is_empty() {
                &content[..end].trim_end()[content[..end].trim_end().len()..]
            } else {
                value
            };
            set(&mut self.listings[owner], field, line, value);
            let floor = bullet_indent.or(Some(dr_markdown::indent(&line.text))
                .filter(|_| !value.is_empty() || field == Field::Status));
            self.open_field =
                Some((owner, field, floor)).filter(|_| field != Field::Status || value.is_empty());
            found = true;
        }
        found
    }
}
