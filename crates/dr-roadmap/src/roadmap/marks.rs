//! The words, emoji, boxes and percentages that state a status.

use std::ops::Range;

use super::{
    PhaseStatus::{self, Complete, InProgress, NotStarted},
    vocabulary::{FIELD_PHRASES, PHRASES, emoji_status, is_remark, percent, phrase, segments},
};
use dr_markdown::Line;

use crate::{
    PhaseId, RoadmapError,
    text::{excerpt, is_dash, is_padding, range_in},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Words,
    Emoji,
    Checkbox,
    Percent,
    /// An empty `Status` field or cell.
    Blank,
}

#[derive(Debug, Clone)]
pub(super) struct Mark {
    pub(super) form: Form,
    pub(super) status: Option<PhaseStatus>,
    pub(super) text: String,
    pub(super) line: usize,
    /// Where it is in the file.
    pub(super) range: Range<usize>,
}

impl Mark {
    /// An empty box says only that the phase is not complete, and people use an hourglass or a
    /// red light for either of the other two. Such a mark yields to a plainer one.
    fn is_firm(&self) -> bool {
        match self.form {
            Form::Words => true,
            Form::Emoji => {
                self.status.is_some()
                    && self.status != Some(NotStarted)
                    && !self.text.starts_with(['🟢', '🟡'])
            }
            Form::Checkbox => self.status != Some(NotStarted),
            Form::Percent | Form::Blank => false,
        }
    }
}

/// What the marks of one phase say together.
pub(super) fn status<'a>(
    phase: &PhaseId,
    marks: impl Iterator<Item = &'a Mark>,
) -> Result<PhaseStatus, RoadmapError> {
    let marks: Vec<_> = marks.filter(|mark| mark.form != Form::Blank).collect();
    let weight = |mark: &&&Mark| {
        (
            !mark.is_firm(),
            mark.status.is_some(),
            mark.status == Some(NotStarted),
        )
    };
    let Some(first) = marks.iter().min_by_key(weight) else {
        return Ok(NotStarted);
    };
    let shown = |mark: &Mark| match mark.form {
        Form::Checkbox => format!("[{}]", mark.text),
        _ => excerpt(&mark.text),
    };
    let Some(status) = first.status else {
        return Err(RoadmapError::UnknownStatus {
            phase: phase.clone(),
            line: first.line,
            found: shown(first),
        });
    };
    let disagrees = |mark: &&&Mark| match mark.form {
        _ if mark.status == Some(status) => false,
        _ if mark.is_firm() => true,
        // Figures go stale, so one counts against a status only if it is the whole case for it.
        Form::Percent => !first.is_firm() && status == Complete,
        _ => status == Complete,
    };
    match marks.iter().find(disagrees) {
        None => Ok(status),
        Some(other) => {
            let (first, second) = if other.range.start < first.range.start {
                (other, first)
            } else {
                (first, other)
            };
            Err(RoadmapError::Contradiction {
                phase: phase.clone(),
                first: shown(first),
                first_line: first.line,
                second: shown(second),
                second_line: second.line,
            })
        }
    }
}

/// A line without its markup. Every `&str` given to its methods is a slice of `text`.
pub(super) struct Source {
    pub(super) text: String,
    pub(super) line: usize,
    start: usize,
}

impl Source {
    pub(super) fn new(line: &Line<'_>) -> Self {
        Self {
            text: crate::markup::unmarked(&line.text),
            line: line.number,
            start: line.start,
        }
    }

    /// The same stretch as `part` is of the line.
    pub(super) fn same(&self, line: &Line<'_>, part: &str) -> &str {
        &self.text[range_in(&line.text, part)]
    }

    pub(super) fn mark(&self, form: Form, status: Option<PhaseStatus>, part: &str) -> Mark {
        let range = range_in(&self.text, part);
        Mark {
            form,
            status,
            text: part.to_owned(),
            line: self.line,
            range: self.start + range.start..self.start + range.end,
        }
    }

    pub(super) fn checkbox(&self, mark: &str) -> Mark {
        let status = match mark.trim() {
            "" => Some(NotStarted),
            "x" | "X" => Some(Complete),
            "~" | "/" | ">" | "-" => Some(InProgress),
            _ => None,
        };
        self.mark(Form::Checkbox, status, mark)
    }

    pub(super) fn emoji(&self, part: &str, marks: &mut Vec<Mark>) {
        for (at, c) in part.char_indices() {
            if let Some(status) = emoji_status(c) {
                let end = at + c.len_utf8();
                let end = end
                    + if part[end..].starts_with('\u{fe0f}') {
                        3
                    } else {
                        0
                    };
                marks.push(self.mark(Form::Emoji, status, &part[at..end]));
            }
        }
    }

    /// The marks of a `Status` field or cell.
    pub(super) fn value(&self, value: &str) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut rest = value.trim();
        if let Some((mark, after)) = dr_markdown::checkbox(rest).filter(|(mark, _)| mark.len() <= 1)
        {
            marks.push(self.checkbox(mark));
            rest = after;
        }
        let lead = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        self.emoji(&rest[..rest.len() - lead.len()], &mut marks);
        let mut pieces = segments(lead);
        if let Some(first) = pieces.next().filter(|first| !first.is_empty()) {
            let known = [PHRASES, FIELD_PHRASES]
                .iter()
                .find_map(|table| phrase(first, table));
            match known {
                // "Complete except for prices" is not complete.
                Some((status, said, after)) if status != Some(Complete) || is_remark(after) => {
                    marks.push(self.mark(Form::Words, status, said));
                }
                _ if percent(first).is_some() => marks.extend(self.percent(first)),
                _ if !marks.is_empty() && is_remark(first) => {}
                _ => marks.push(self.mark(Form::Words, None, first)),
            }
        }
        // What stands further on is commentary.
        for piece in pieces.take(8) {
            let before = &lead[..range_in(lead, piece).start];
            // A template's list of choices, left as it was.
            let is_choice = before
                .trim_end_matches(|c: char| c.is_whitespace() || !c.is_ascii())
                .ends_with(['/', '|']);
            let decides =
                marks.iter().all(|mark| mark.form != Form::Words) && !before.ends_with(':');
            marks.extend(
                self.segment(piece)
                    .filter(|mark| mark.form == Form::Percent || is_choice || decides),
            );
        }
        // An emoji further on is the phase's only if no other words come first.
        let whole = range_in(&self.text, lead);
        let said = marks.iter().map(|mark| mark.range.end - self.start).max();
        let after = &self.text[said.unwrap_or(0).clamp(whole.start, whole.end)..whole.end];
        self.emoji(
            after.split(char::is_alphanumeric).next().unwrap_or(after),
            &mut marks,
        );
        if marks.is_empty() {
            let is_blank = rest.chars().all(|c| is_dash(c) || is_padding(c));
            let slot = if rest.is_empty() {
                &value[usize::from(value.starts_with(' '))..][..0]
            } else {
                rest
            };
            marks.push(self.mark(if is_blank { Form::Blank } else { Form::Words }, None, slot));
        }
        marks
    }

    /// The mark that a stretch of a title is, if it is nothing else.
    pub(super) fn segment(&self, piece: &str) -> Option<Mark> {
        match phrase(piece, PHRASES) {
            Some((status, said, after)) if is_remark(after) => {
                Some(self.mark(Form::Words, status, said))
            }
            _ => self.percent(piece),
        }
    }

    /// A status in capitals at the end of a name, as in `Mapping COMPLETE`.
    pub(super) fn shouted(&self, name: &str) -> Option<Mark> {
        let starts = name.rmatch_indices(' ').take(3).map(|(at, _)| at + 1);
        let marks = starts.filter_map(|at| match phrase(&name[at..], PHRASES)? {
            (status, said, "")
                if !said.contains(char::is_lowercase)
                    && name[..at].contains(char::is_lowercase) =>
            {
                Some(self.mark(Form::Words, status, said))
            }
            _ => None,
        });
        marks.last()
    }

    fn percent(&self, piece: &str) -> Option<Mark> {
        let number = percent(piece)?;
        let status = match number.parse::<f32>().ok()? {
            0.0 => NotStarted,
            100.0.. => Complete,
            _ => InProgress,
        };
        Some(self.mark(Form::Percent, Some(status), number))
    }
}
