//! One task a line, with or without Markdown around it.

use dr_markdown::{Line, Lines, UnclosedKind, bullet, front_matter_lines};

use super::draft::{Draft, MOST_TASKS};
use crate::error::TaskListError;

/// Room for the longest list in YAML. Without it, 16 MiB of short lines would take gigabytes.
const MOST_LINES: usize = 10 * MOST_TASKS;

/// The lines that are not blank, a comment or front matter.
pub(super) fn scan<'a>(text: &'a str, origin: &str) -> Result<Vec<Line<'a>>, TaskListError> {
    let is_blank = |line: &str| line.trim().is_empty();
    let mut numbered = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line));
    if let Some((number, _)) = numbered.nth(MOST_LINES) {
        let problem = "the list has more than 1,000,000 lines; split it";
        return Err(TaskListError::at(origin, number, problem));
    }
    let lines = Lines::new(text);
    if let Some(unclosed) = lines.unclosed().first() {
        let what = match unclosed.kind {
            UnclosedKind::Comment => "comment",
            UnclosedKind::Fence | UnclosedKind::OverrunFence => "code fence",
        };
        let problem = format!("this {what} is never closed, which hides what follows; close it");
        return Err(TaskListError::at(origin, unclosed.lines.start, problem));
    }
    // With nothing after it, what looks like front matter is a YAML document.
    let front_matter = Some(front_matter_lines(text))
        .filter(|&count| !text.lines().skip(count).all(is_blank))
        .unwrap_or(0);
    let lines = lines.skip(front_matter);
    Ok(lines.filter(|line| !is_blank(&line.text)).collect())
}

/// The lines that are not code, a heading or a `#` comment.
pub(super) fn content<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = &'a Line<'a>> {
    lines.iter().filter(|line| {
        let text = line.text.trim_start();
        // `#12 is still open` is a task; `# Notes` and `#note` are not.
        let is_number = (text.trim_start_matches('#')).starts_with(|c: char| c.is_ascii_digit());
        line.is_prose() && (!text.starts_with('#') || is_number)
    })
}

pub(super) fn drafts(lines: &[Line<'_>]) -> Vec<Draft> {
    let is_underline = |line: &str| {
        let line = line.trim();
        line.len() >= 3 && (line.bytes().all(|b| b == b'=') || line.bytes().all(|b| b == b'-'))
    };
    let (mut drafts, mut lines) = (Vec::new(), content(lines).peekable());
    // One too many is enough for the list to be refused.
    while let Some(line) = lines.next().filter(|_| drafts.len() <= MOST_TASKS) {
        let text = line.text.trim().trim_start_matches('>').trim_start();
        let item = bullet(text);
        let is_title = item.is_none()
            && (lines.peek())
                .is_some_and(|next| next.number == line.number + 1 && is_underline(&next.text));
        let text = item.unwrap_or(text);
        if !is_title && !is_struck(text) && text.contains(char::is_alphanumeric) {
            drafts.push(Draft::named(line.number, text.to_owned()));
        }
    }
    drafts
}

/// Whether the task is crossed out, after any number and before any remark in brackets.
pub(super) fn is_struck(text: &str) -> bool {
    let parts: Vec<_> = text.splitn(3, "~~").map(str::trim).collect();
    let [before, _, after] = parts[..] else {
        return false;
    };
    let is_label = before.is_empty() || before.contains(char::is_numeric) && !before.contains(' ');
    is_label && !after.starts_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_short_lines_is_not_kept() {
        let error = scan(&"x\n".repeat(MOST_LINES + 1), "tasks.txt").unwrap_err();
        assert!(error.to_string().contains("more than 1,000,000 lines"));

        let lines = vec![Lines::new("x").next().unwrap(); 2 * MOST_TASKS];
        assert_eq!(drafts(&lines).len(), MOST_TASKS + 1);
    }
}
