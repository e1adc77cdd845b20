//! The ways in which people write a status.

use super::PhaseStatus::{self, Complete, InProgress, NotStarted};
use crate::text::{is_any, is_padding, strip_phrase, words};

/// Longer phrases come before those that they start with.
pub(super) const PHRASES: &[(Option<PhaseStatus>, &[&str])] = &[
    (
        Some(NotStarted),
        &[
            "not started",
            "notstarted",
            "not yet started",
            "unstarted",
            "pending",
            "planned",
            "todo",
            "to do",
            "upcoming",
            "queued",
        ],
    ),
    (
        Some(InProgress),
        &[
            "in progress",
            "inprogress",
            "wip",
            "started",
            "ongoing",
            "underway",
            "under way",
            "doing",
        ],
    ),
    (
        Some(Complete),
        &["completed", "complete", "done", "finished"],
    ),
    (
        None,
        &[
            "blocked",
            "on hold",
            "paused",
            "skipped",
            "cancelled",
            "canceled",
            "deferred",
            "abandoned",
            "failed",
            "incomplete",
            "not done",
            "not complete",
        ],
    ),
];
/// In a title these are likelier to be part of the name.
pub(super) const FIELD_PHRASES: &[(Option<PhaseStatus>, &[&str])] = &[
    (
        Some(NotStarted),
        &["open", "next", "ready", "waiting", "backlog", "future"],
    ),
    (Some(InProgress), &["active", "running", "current"]),
];
/// The first of each is the one that we write.
pub(super) const EMOJI: &[(Option<PhaseStatus>, &str)] = &[
    (Some(NotStarted), "⏳⌛⬜☐🔲⚪📋🔜📅"),
    (Some(InProgress), "🚧🔄🟡🔨🏗▶🟨"),
    (Some(Complete), "✅✔✓☑🟢🟩"),
    (None, "❌⛔🚫⏸🔴🛑"),
];

pub(super) fn emoji_status(c: char) -> Option<Option<PhaseStatus>> {
    let found = EMOJI
        .iter()
        .find(|(_, emoji)| !c.is_ascii() && emoji.contains(c));
    found.map(|(status, _)| *status)
}

/// The stretches of a title between its dashes, brackets, colons and emoji.
pub(super) fn segments(text: &str) -> impl Iterator<Item = &str> {
    let ends = |c| {
        matches!(
            c,
            '(' | ')'
                | '['
                | ']'
                | '|'
                | ':'
                | '/'
                | '—'
                | '–'
                | '·'
                | '→'
                | '：'
                | '（'
                | '）'
                | '\u{fe0f}'
        ) || emoji_status(c).is_some()
    };
    text.split(ends)
        .flat_map(|piece| piece.split(" - "))
        .flat_map(|piece| piece.split(" -- "))
        .map(|piece| {
            piece.trim_matches(|c: char| {
                is_padding(c)
                    || !(c.is_alphanumeric() || c == '%' || c.is_ascii_punctuation())
                    || c == '-'
            })
        })
        .filter(|piece| !piece.is_empty())
}

/// The status that `text` starts with, its words and the rest.
pub(super) fn phrase<'a>(
    text: &'a str,
    table: &[(Option<PhaseStatus>, &[&str])],
) -> Option<(Option<PhaseStatus>, &'a str, &'a str)> {
    table.iter().find_map(|(status, phrases)| {
        let rest = phrases
            .iter()
            .find_map(|phrase| strip_phrase(text, phrase))?;
        Some((*status, &text[..text.len() - rest.len()], rest))
    })
}

/// Whether what follows a status leaves its meaning alone: a date, a figure or a new sentence.
pub(super) fn is_remark(text: &str) -> bool {
    const DATE_WORDS: &[&str] = &[
        "on",
        "in",
        "at",
        "as",
        "of",
        "since",
        "q",
        "t",
        "z",
        "utc",
        "st",
        "nd",
        "rd",
        "th",
        "jan",
        "feb",
        "mar",
        "apr",
        "may",
        "jun",
        "jul",
        "aug",
        "sep",
        "sept",
        "oct",
        "nov",
        "dec",
        "january",
        "february",
        "march",
        "april",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let sentence = text.split(['.', ';']).next().unwrap_or(text);
    let counted = sentence
        .strip_prefix(", ")
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let mut letters = words(sentence)
        .flat_map(|word| word.split(char::is_numeric))
        .filter(|word| !word.is_empty());
    !text.contains('?') && (counted || letters.all(|word| is_any(word, DATE_WORDS)))
}

/// The number in `40%` or `40% done`.
pub(super) fn percent(piece: &str) -> Option<&str> {
    let (number, rest) = piece.split_once('%')?;
    let number = number.trim_end();
    let is_number =
        number.starts_with(|c: char| c.is_ascii_digit()) && number.parse::<f32>().is_ok();
    (is_number && words(rest).all(|word| is_any(word, &["complete", "completed", "done"])))
        .then_some(number)
}

/// Whether these words are read as a status wherever they stand.
pub(super) fn is_plain(said: &str) -> bool {
    phrase(said, PHRASES).is_some()
}
