//! Takes `depends_on`, `kind` and the output from a task's words.

use std::ops::Range;

use crate::{
    Task, TaskId, TaskKind, TodoError, paths,
    references::{Span, take_tasks},
    text::{dedup, excerpt, is_any, is_dash, is_padding, strip_phrase},
};

pub(super) const MAX_DEPENDENCIES: usize = 1_000_000;

const DEPENDS_ON: &[&str] = &["depends on", "dependson", "depends"];

/// Adds a continuation line. The line break stays until the parts have been taken out.
pub(super) fn append(text: &mut String, line: &str) {
    text.push('\n');
    text.push_str(line.trim());
}

/// Fills in a task whose `text` is still all that follows its id.
pub(super) fn read(task: &mut Task, budget: &mut usize) -> Result<(), TodoError> {
    let text = std::mem::take(&mut task.text);
    let mut done = 0;
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        if colon >= done
            && let Some(part) = take_part(&text[done..], colon - done, task, budget)?
        {
            keep(&mut task.text, &text[done..done + part.start], true);
            done += part.end;
        }
    }
    keep(&mut task.text, &text[done..], false);
    dedup(&mut task.depends_on);
    task.output =
        paths::output_clause(&task.text, &paths::mentions(&task.text)).map(|clause| clause.path);
    Ok(())
}

/// Adds the words between two parts, without the separators that set those off.
fn keep(text: &mut String, piece: &str, before_part: bool) {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, '|' | ':' | ',' | ';');
    let mut piece = piece.trim_start_matches(is_separator);
    if let Some(rest) = piece
        .strip_prefix(|c| is_dash(c) || c == '.')
        .filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
    {
        piece = rest;
    }
    piece = piece.trim_end_matches(|c: char| {
        c.is_whitespace() || c == '|' || (before_part && (is_dash(c) || c == ','))
    });
    for line in piece
        .split('\n')
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(line);
    }
}

/// Reads the part whose label ends at `colon`, if there is one, and says where it lies.
fn take_part(
    text: &str,
    colon: usize,
    task: &mut Task,
    budget: &mut usize,
) -> Result<Option<Range<usize>>, TodoError> {
    let head = text[..colon].trim_end_matches(is_padding);
    let label = |label: &&str| {
        let start = head.len().checked_sub(label.len())?;
        strip_phrase(head.get(start..)?, label)?;
        (!head[..start].ends_with(char::is_alphanumeric)).then_some(start)
    };
    let kind = label(&"kind");
    let Some(start) = kind.or_else(|| DEPENDS_ON.iter().find_map(label)) else {
        return Ok(None);
    };
    let before = head[..start].trim_end_matches(|c| c != '\n' && is_padding(c));
    let own_line = before
        .strip_suffix(['-', '+'])
        .unwrap_or(before)
        .ends_with('\n');
    let bracketed = before.ends_with(['(', '[']);
    // In running prose these labels may be ordinary words.
    let set_off = before.is_empty() || before.ends_with('|') || own_line || bracketed;
    let value = text[colon + 1..].trim_start_matches(|c| c != '\n' && is_padding(c));

    let rest = match kind {
        Some(_) if task.kind.is_some() && !set_off => None,
        Some(_) => take_kind(value, set_off, task)?,
        None => take_dependencies(value, set_off || head[start..].contains('_'), task, budget)?,
    };
    Ok(rest.map(|rest| {
        let rest = rest.trim_start_matches(['*', '_', '`']);
        match rest.trim_start().strip_prefix([')', ']']) {
            Some(rest) if bracketed => before.len() - 1..text.len() - rest.len(),
            _ => before.len()..text.len() - rest.len(),
        }
    }))
}

fn ends_part(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|c| c != '\n' && (is_padding(c) || c == '.'));
    rest.is_empty() || rest.starts_with(['|', '\n', ')', ']'])
}

fn take_kind<'a>(
    value: &'a str,
    set_off: bool,
    task: &mut Task,
) -> Result<Option<&'a str>, TodoError> {
    let rest = value.trim_start_matches(|c: char| c.is_alphanumeric() || c == '-');
    let word = &value[..value.len() - rest.len()];
    task.kind = Some(match word.to_ascii_lowercase().as_str() {
        "collect" => TaskKind::Collect,
        "revise" => TaskKind::Revise,
        "derive" => TaskKind::Derive,
        _ if set_off && ends_part(rest) => {
            return Err(TodoError::UnknownKind {
                line: task.line,
                kind: excerpt(word),
            });
        }
        _ => return Ok(None),
    });
    Ok(Some(rest))
}

fn take_dependencies<'a>(
    value: &'a str,
    is_part: bool,
    task: &mut Task,
    budget: &mut usize,
) -> Result<Option<&'a str>, TodoError> {
    let line = task.line;
    let bad = |found: &str| TodoError::BadDependency {
        line,
        found: excerpt(found.split(['|', '\n']).next().unwrap_or(found)),
    };
    let listed = value.strip_prefix('[');
    let mut rest = listed.unwrap_or(value);
    let mut any = false;
    loop {
        // A list may go on over lines only after a comma or as bullets.
        let mut item =
            rest.trim_start_matches(|c| c != '\n' && (is_padding(c) || matches!(c, '"' | '\'')));
        let comma = item.starts_with([',', ';', '&', '+']);
        if comma {
            item = item[1..].trim_start();
        } else if let Some(next) = item.strip_prefix('\n').and_then(dr_markdown::bullet) {
            item = next;
        }
        let item = strip_phrase(item, "and").unwrap_or(item);
        let item =
            item.trim_start_matches(|c| c != '\n' && (is_padding(c) || matches!(c, '"' | '\'')));
        let Some((span, after)) = take_tasks(item) else {
            let mistyped = comma
                && item
                    .trim_start_matches(['P', 'p'])
                    .starts_with(|c: char| c.is_ascii_digit());
            if mistyped && is_part {
                return Err(bad(item));
            }
            break;
        };
        let ids = spell_out(&span).ok_or_else(|| bad(item))?;
        for id in ids {
            *budget = budget
                .checked_sub(1)
                .ok_or(TodoError::TooManyDependencies { line })?;
            task.depends_on.push(id);
        }
        (rest, any) = (after, true);
    }
    if !any {
        let word = rest
            .split(['|', '\n', ' ', ')', ']', '.'])
            .next()
            .unwrap_or(rest);
        if !is_part {
            return Ok(None);
        }
        if !is_any(
            word.trim_matches(is_padding),
            &["", "none", "nothing", "n/a", "-", "–", "—"],
        ) {
            return Err(bad(rest));
        }
        rest = &rest[word.len()..];
    }
    // Between pipes, whatever is left over would be a dependency that was silently lost.
    let left = rest
        .split_once(['|', '\n'])
        .filter(|(left, _)| rest[left.len()..].starts_with('|'));
    if is_part
        && left.is_some_and(|(left, _)| {
            !left.contains([':', '('])
                && left.split_whitespace().count() == 1
                && left.contains(char::is_numeric)
        })
    {
        return Err(bad(rest));
    }
    let closed = rest
        .trim_start_matches([' ', '"', '\'', '`'])
        .strip_prefix(']');
    Ok(Some(closed.filter(|_| listed.is_some()).unwrap_or(rest)))
}

/// Every id of a range, with numbers as wide as the first. Its ends must share a phase.
fn spell_out(span: &Span<TaskId>) -> Option<impl Iterator<Item = TaskId>> {
    let (stem, first) = span.first.parts();
    let mut numbers = 0..0_u32;
    if span.first != span.last {
        let (last_stem, last) = span.last.parts();
        numbers =
            first.parse::<u32>().ok()?.checked_add(1)?..last.parse::<u32>().ok()?.checked_add(1)?;
        (stem == last_stem).then_some(())?;
    }
    let width = first.len();
    let later = numbers.filter_map(move |number| format!("{stem}.{number:0width$}").parse().ok());
    Some(std::iter::once(span.first.clone()).chain(later))
}
