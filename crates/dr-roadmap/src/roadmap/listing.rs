//! One place where a phase is listed.

use super::{
    field_name::Field,
    marks::{Mark, Source},
    vocabulary::{emoji_status, segments},
};
use dr_markdown::Line;

use crate::{
    PhaseId, markup,
    paths::{self, Cue},
    references::take_phase,
    text::{is_any, is_dash, range_in, strip_prefix},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Heading {
        level: usize,
    },
    /// A list item, or a line of its own.
    Item {
        indent: usize,
        bulleted: bool,
    },
    Row,
}

#[derive(Debug)]
pub(super) struct Listing {
    pub(super) id: PhaseId,
    pub(super) name: String,
    pub(super) line: usize,
    pub(super) layout: Layout,
    pub(super) marks: Vec<Mark>,
    pub(super) input: String,
    pub(super) output: String,
    /// Where in the file a status can be added: after the title, or after a heading's lines.
    pub(super) end: usize,
    /// It stands inside another listing, so it may be only a reference to the phase.
    pub(super) nested: bool,
}

impl Listing {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.layout, Layout::Heading { .. })
    }

    /// Whether a field of files has a value yet.
    pub(super) fn has(&self, field: Field) -> bool {
        match field {
            Field::Status => false,
            Field::Input => !self.input.trim_start().is_empty(),
            Field::Output => !self.output.trim_start().is_empty(),
        }
    }

    /// Reads `title`, a slice of the line, if it starts with a phase. With `bare_id`, a number
    /// is enough.
    pub(super) fn read(
        line: &Line<'_>,
        title: &str,
        layout: Layout,
        bare_id: bool,
    ) -> Option<Self> {
        let source = Source::new(line);
        let mut marks = Vec::new();
        let mut rest = title.trim();
        if let Some((mark, after)) =
            dr_markdown::checkbox(rest).filter(|(mark, _)| mark.chars().count() <= 1)
        {
            let mut checkbox = source.checkbox(source.same(line, mark));
            // `~` is markup anywhere else.
            if mark == "~" {
                (checkbox.status, checkbox.text) =
                    (Some(super::PhaseStatus::InProgress), mark.to_owned());
            }
            marks.push(checkbox);
            rest = after;
        }
        let mut rest = source.same(line, rest);
        if let Some((inside, after)) = dr_markdown::checkbox(rest.trim_start())
            && let Some(mark) = source.segment(inside)
        {
            marks.push(mark);
            rest = after;
        }
        if !bare_id && matches!(layout, Layout::Heading { .. }) {
            rest = dr_markdown::bullet(rest).unwrap_or(rest);
        }
        let start = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        source.emoji(&rest[..rest.len() - start.len()], &mut marks);
        let (id, rest) = take_id(start, layout, bare_id)?;

        let mut listing = Self {
            id,
            name: String::new(),
            line: line.number,
            layout,
            marks,
            input: String::new(),
            output: String::new(),
            end: line.start + range_in(&line.text, title.trim_end()).end,
            nested: false,
        };
        listing.read_title(&source, rest);
        if let Some(clause) = paths::output_clause(title, &paths::mentions(title))
            .filter(|clause| clause.cue != Cue::CodeSpan)
        {
            listing.output = format!("{}\n", &title[clause.range]);
        }

        // "Phase 1 is complete when..." is a sentence, not a listing.
        let runs_on = rest
            .trim_start()
            .starts_with(|c: char| c.is_alphanumeric() || matches!(c, ',' | '\'' | '’' | '&'));
        let is_prose = match layout {
            Layout::Item { bulleted: true, .. } => runs_on && listing.marks.is_empty(),
            Layout::Item { .. } => {
                runs_on
                    || (listing.marks.is_empty()
                        && !title.trim_start().starts_with(['*', '_'])
                        && rest.trim_end().ends_with('.'))
            }
            _ => false,
        };
        (!is_prose).then_some(listing)
    }

    /// Splits what follows the id into the name and the marks.
    fn read_title(&mut self, source: &Source, title: &str) {
        let whole = range_in(&source.text, title);
        let mut name_end = whole.end;
        let mut own = title;
        let mut marks = Vec::new();
        for (index, piece) in segments(title).enumerate() {
            let range = range_in(&source.text, piece);
            let after = source.text[range.end..whole.end].trim_start();
            let label = piece.rsplit(' ').next().filter(|_| after.starts_with(':'));
            if let Some(label) = label.filter(|label| {
                is_any(label, &["status"]) && (index > 0 || label.len() < piece.len())
            }) {
                let start = range_in(&source.text, label).start;
                marks.extend(source.value(&after[1..]));
                name_end = name_end.min(start);
                own = &source.text[whole.start..start];
                break;
            }
            if let Some(label) = label.filter(|label| is_any(label, &["output", "outputs"])) {
                name_end = name_end.min(range_in(&source.text, label).start);
            }
            if let Some(mark) = source.segment(piece).or_else(|| source.shouted(piece)) {
                name_end = name_end.min(
                    range
                        .end
                        .min(range.start + piece.rfind(&mark.text).unwrap_or(0)),
                );
                marks.push(mark);
            }
        }
        source.emoji(own, &mut marks);
        self.marks.append(&mut marks);

        let name = &source.text[whole.start..name_end];
        let name = name.split('→').next().unwrap_or(name);
        let name = name.replace(|c| emoji_status(c).is_some() || c == '\u{fe0f}', " ");
        let is_edge = |c: char| {
            c.is_whitespace() || is_dash(c) || matches!(c, ':' | '：' | '.' | '|' | '_' | '·' | ',')
        };
        let name = name.trim_start_matches(|c| is_edge(c) || matches!(c, ')' | ']'));
        self.name = markup::plain(name.trim_end_matches(|c| is_edge(c) || matches!(c, '(' | '[')));
    }
}

fn take_id(text: &str, layout: Layout, bare_id: bool) -> Option<(PhaseId, &str)> {
    let spelled = strip_prefix(text, "phase").is_some();
    if strip_prefix(text, "phases").is_some() {
        return None;
    }
    let (id, rest) = take_phase(text).or_else(|| PhaseId::take(text).filter(|_| bare_id))?;
    // Elsewhere `P1` is as often a priority, and `P1.03` is a task.
    let short_allowed =
        bare_id || (matches!(layout, Layout::Heading { .. }) && !id.as_str().contains('.'));
    let is_range = rest
        .strip_prefix(is_dash)
        .is_some_and(|end| end.starts_with(|c: char| c.is_ascii_digit()));
    ((spelled || short_allowed) && !is_range).then_some((id, rest))
}
