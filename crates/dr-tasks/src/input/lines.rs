//! One task a line, with or without Markdown around it.

use super::{Draft, Result};
use crate::TaskListError;
use crate::task::MOST_TASKS;

/// Room for the longest list in YAML. Without it, 16 MiB of short lines would take gigabytes.
const MOST_LINES: usize = 10 * MOST_TASKS;

/// The numbered lines that are not blank, a heading, a comment or inside a code fence.
pub(super) fn content(text: &str, origin: &str) -> Result<Vec<(usize, String)>> {
    let mut content = Vec::new();
    // The line that opened a fence or a comment, and the text that closes it.
    let mut open: Option<(usize, &str)> = None;
    for (number, mut line) in (1..).zip(text.lines()) {
        let trimmed = line.trim();
        match open {
            Some((_, "-->")) => match line.split_once("-->") {
                Some((_, rest)) => (open, line) = (None, rest),
                None => continue,
            },
            Some((_, fence)) => {
                if fence_of(trimmed) == Some(trimmed) && trimmed.starts_with(fence) {
                    open = None;
                }
                continue;
            }
            None => {
                if let Some(fence) = fence_of(trimmed) {
                    open = Some((number, fence));
                    continue;
                }
            }
        }
        let mut kept = String::new();
        while let Some((before, after)) = line.split_once("<!--") {
            kept.push_str(before);
            if kept.bytes().rev().take(4096).filter(|&b| b == b'`').count() % 2 == 1 {
                kept.push_str("<!--");
                line = after;
            } else if let Some((_, rest)) = after.split_once("-->") {
                line = rest;
            } else {
                (open, line) = (Some((number, "-->")), "");
            }
        }
        kept.push_str(line);
        let after_hashes = kept.trim().trim_start_matches('#');
        // `#12 is still open` is a task; `# Notes` and `#note` are not.
        let is_comment =
            kept.trim().starts_with('#') && !after_hashes.starts_with(|c: char| c.is_ascii_digit());
        if !is_comment && !kept.trim().is_empty() {
            if content.len() == MOST_LINES {
                let problem = "the list has more than 1,000,000 lines; split it";
                return Err(TaskListError::at(origin, number, problem));
            }
            content.push((number, kept));
        }
    }
    match open {
        Some((line, closer)) => Err(TaskListError::at(
            origin,
            line,
            format!("this is never closed, which hides the rest of the file; add {closer}"),
        )),
        None => Ok(content),
    }
}

fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let fence = &line[..line.len() - rest.len()];
    (fence.len() >= 3 && !rest.contains('`')).then_some(fence)
}

pub(super) fn drafts(content: &[(usize, String)]) -> Vec<Draft> {
    let is_underline = |line: &str| {
        let line = line.trim();
        line.len() >= 3 && (line.bytes().all(|b| b == b'=') || line.bytes().all(|b| b == b'-'))
    };
    let mut drafts = Vec::new();
    for (index, (number, line)) in content.iter().enumerate() {
        let line = line.trim().trim_start_matches('>').trim_start();
        let item = crate::reply::list_item(line);
        let is_title = item.is_none()
            && (content.get(index + 1))
                .is_some_and(|(next, text)| *next == number + 1 && is_underline(text));
        let text = item.unwrap_or(line);
        let is_ticked = text.starts_with("[x]") || text.starts_with("[X]");
        let text = text.strip_prefix("[ ]").unwrap_or(text).trim();
        if !is_title && !is_ticked && text.chars().any(char::is_alphanumeric) {
            drafts.push(Draft::named(*number, text.to_owned()));
        }
        // One too many is enough for the list to be refused.
        if drafts.len() > MOST_TASKS {
            break;
        }
    }
    drafts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_short_lines_is_not_kept() {
        let error = content(&"x\n".repeat(MOST_LINES + 1), "tasks.txt").unwrap_err();
        assert!(error.to_string().contains("more than 1,000,000 lines"));

        let lines = vec![(1, "x".to_owned()); 2 * MOST_TASKS];
        assert_eq!(drafts(&lines).len(), MOST_TASKS + 1);
    }
}
