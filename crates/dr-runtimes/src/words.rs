//! A program's words, cut down to fit a message.

use std::fmt::Display;
use std::io;

use dr_process::{Ending, OUTPUT_LIMIT};

/// `EMFILE`, on Linux and macOS alike.
const TOO_MANY_OPEN_FILES: i32 = 24;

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

/// Whether `said` holds one of `phrases`, which are in lower case.
pub(crate) fn mentions(said: &str, phrases: &[&str]) -> bool {
    let said = said.to_lowercase();
    phrases.iter().any(|phrase| said.contains(phrase))
}

/// An error of this machine's, with the way out if it is short of file descriptors.
pub(crate) fn with_advice(error: &io::Error) -> String {
    match error.raw_os_error() {
        Some(TOO_MANY_OPEN_FILES) => format!("{error}; lower --jobs, or raise `ulimit -n`"),
        _ => error.to_string(),
    }
}
