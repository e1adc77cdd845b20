//! A program's words, cut down to fit a message.

use std::fmt::Display;

use dr_process::{Ending, OUTPUT_LIMIT};

/// How `who` ended, with the end of what it said: that is where errors are.
pub(crate) fn last_words(who: impl Display, ending: Ending, said: &str) -> String {
    let lines = said.lines().rev().filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = lines.take(3).map(|l| dr_text::truncate(l, 300)).collect();
    lines.reverse();
    match dr_text::one_line(&lines.join(" ")) {
        words if words.is_empty() => format!("{who} {ending}"),
        words => format!("{who} {ending}: {words}"),
    }
}

/// An error that `who` reported, as one line.
pub(crate) fn reported(who: &str, message: &str) -> String {
    let message = dr_text::one_line(&dr_text::truncate(message, 600));
    format!("{who}: {message}")
}

/// That `what` is too large.
pub(crate) fn over_limit(what: impl Display) -> String {
    format!("{what} is over the limit of {} MiB", OUTPUT_LIMIT >> 20)
}
