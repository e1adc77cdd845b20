//! What one line of a task list is.

use dr_markdown::{bullet, checkbox};

use crate::{TaskId, TaskState, text::is_padding};

pub(super) enum Item<'a> {
    /// `mark` may be one that we do not know.
    Task {
        mark: &'a str,
        id: TaskId,
        rest: &'a str,
    },
    /// A checkbox with no id, and its words.
    Checkbox(&'a str),
    /// An id that is set out like a task, but not as a list item with a box.
    Unboxed(TaskId),
    Other,
}

impl<'a> Item<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        let item = bullet(line).unwrap_or(line.trim_start());
        if let Some((mark, rest)) = checkbox(item) {
            // A date or a citation in brackets is no box.
            let is_box = !mark.contains(|c: char| c.is_ascii_digit()) && mark.len() <= 12;
            match take_id(rest) {
                Some((id, rest)) if is_box => return Self::Task { mark, id, rest },
                None if state(mark).is_some() => return Self::Checkbox(rest),
                _ => {}
            }
        }
        let inner =
            line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '>' | '#' | '|'));
        let inner = bullet(inner).unwrap_or(inner);
        let boxed = checkbox(inner).filter(|(mark, _)| state(mark).is_some());
        match take_id(boxed.map_or(inner, |(_, rest)| rest)) {
            Some((id, rest)) if boxed.is_some() || rest.trim_start().starts_with('|') => {
                Self::Unboxed(id)
            }
            _ => Self::Other,
        }
    }
}

pub(super) fn state(mark: &str) -> Option<TaskState> {
    match mark.trim() {
        "" => Some(TaskState::Open),
        "x" | "X" => Some(TaskState::Done),
        "!" => Some(TaskState::Failed),
        _ => None,
    }
}

/// An id in any emphasis, and what follows it.
fn take_id(text: &str) -> Option<(TaskId, &str)> {
    let text = text.trim_start_matches(|c| is_padding(c) || matches!(c, '[' | '(' | '~' | '|'));
    let (id, rest) = TaskId::take(text)?;
    Some((
        id,
        rest.trim_start_matches(['*', '_', '`', '~', ']', ')', ':', '：', '.']),
    ))
}
