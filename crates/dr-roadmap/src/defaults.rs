//! `CLAUDE.md`: how a run goes when the command line does not say.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use thiserror::Error;

use dr_markdown::{Line, Lines};

use crate::{
    ParseError, markup,
    text::{is_any, is_dash, is_padding, is_quote, strip_phrase, words},
};

/// How tasks are run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// One at a time.
    Sequential,
    /// Several at a time.
    Parallel,
    /// One at a time, improving the researcher after each phase.
    SequentialAutoImprove,
    /// Several at a time, improving the researcher after each phase.
    ParallelAutoImprove,
}

impl Mode {
    /// Every mode.
    pub const ALL: &'static [Self] = &[
        Self::Sequential,
        Self::Parallel,
        Self::SequentialAutoImprove,
        Self::ParallelAutoImprove,
    ];

    /// Whether tasks may overlap.
    pub fn is_parallel(self) -> bool {
        matches!(self, Self::Parallel | Self::ParallelAutoImprove)
    }

    /// Whether the researcher is improved after each phase.
    pub fn auto_improves(self) -> bool {
        matches!(
            self,
            Self::SequentialAutoImprove | Self::ParallelAutoImprove
        )
    }

    /// Its name, such as `parallel-auto-improve`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sequential => "sequential",
            Self::Parallel => "parallel",
            Self::SequentialAutoImprove => "sequential-auto-improve",
            Self::ParallelAutoImprove => "parallel-auto-improve",
        }
    }
}

impl FromStr for Mode {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let name = text.replace(|c| is_dash(c) || matches!(c, '_' | ' '), "-");
        let mode = Self::ALL
            .iter()
            .copied()
            .find(|mode| mode.as_str().eq_ignore_ascii_case(&name));
        mode.ok_or_else(|| ParseError::new(text, "a mode; use sequential, parallel, sequential-auto-improve or parallel-auto-improve"))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Whether an agent's actions are put to the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Permission {
    /// They go ahead.
    Auto,
    /// Each needs approval.
    Ask,
}

impl Permission {
    /// Its name: `auto` or `ask`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Ask => "ask",
        }
    }
}

impl FromStr for Permission {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = [Self::Auto, Self::Ask]
            .into_iter()
            .find(|it| it.as_str().eq_ignore_ascii_case(text));
        found.ok_or_else(|| ParseError::new(text, "a permission mode; use auto or ask"))
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Why the defaults cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum DefaultsError {
    /// A default is not one of the known values.
    #[error("line {line}: {problem}")]
    #[non_exhaustive]
    UnknownValue { line: usize, problem: ParseError },
    /// A setting has two different defaults.
    #[error("lines {first} and {second} set different defaults; keep one of them")]
    #[non_exhaustive]
    Conflict { first: usize, second: usize },
}

/// The defaults in a `CLAUDE.md` or `AGENTS.md`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Defaults {
    /// `Default mode: parallel` under the heading `Execution Mode`.
    pub mode: Option<Mode>,
    /// `Default: auto` under the heading `Permission Mode`.
    pub permission: Option<Permission>,
}

impl Defaults {
    /// Reads both defaults. Prose that only describes the modes sets nothing.
    ///
    /// # Errors
    ///
    /// A default has an unknown value, or two different ones.
    pub fn parse(text: &str) -> Result<Self, DefaultsError> {
        let lines: Vec<_> = Lines::new(text).collect();
        Ok(Self {
            mode: setting(&lines, &["execution"])?,
            permission: setting(&lines, &["permission", "permissions"])?,
        })
    }
}

/// The default in the sections whose heading is about `topic`.
fn setting<T>(lines: &[Line<'_>], topic: &[&str]) -> Result<Option<T>, DefaultsError>
where
    T: FromStr<Err = ParseError> + PartialEq,
{
    let mut found: Option<(T, usize)> = None;
    let mut section = None;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.is_prose()) {
        let value = if let Some((level, title)) = markup::heading_before(line, lines.get(index + 1))
        {
            section = section.filter(|&open| level > open);
            let mut from_topic = words(title).skip_while(|word| !is_any(word, topic));
            if from_topic
                .nth(1)
                .is_some_and(|word| is_any(word, &["mode", "modes"]))
            {
                section = Some(level);
                markup::field(title)
                    .and_then(|(_, value)| parse_value(value).ok())
                    .map(Ok)
            } else {
                section.and_then(|_| stated(title, topic, false))
            }
        } else {
            section.and_then(|_| stated(&line.text, topic, true))
        };
        let Some(value) = value else { continue };
        let value = value.map_err(|problem| DefaultsError::UnknownValue {
            line: line.number,
            problem,
        })?;
        match &found {
            Some((first, _)) if *first == value => {}
            Some((_, first)) => {
                return Err(DefaultsError::Conflict {
                    first: *first,
                    second: line.number,
                });
            }
            None => found = Some((value, line.number)),
        }
    }
    Ok(found.map(|(value, _)| value))
}

/// The default that a line states, if it states one.
fn stated<T: FromStr<Err = ParseError>>(
    line: &str,
    topic: &[&str],
    is_prose: bool,
) -> Option<Result<T, ParseError>> {
    let (label, value) = markup::field(line)
        .or_else(|| line.split_once('='))
        .or_else(|| {
            line.split_once(" is ")
                .filter(|(_, value)| parse_value::<T>(value).is_ok())
        })
        .unwrap_or(("", line));
    let known = |word| is_any(word, topic) || is_any(word, &["the", "default", "mode", "current"]);
    if words(label).any(|word| is_any(word, &["default"])) && words(label).all(known) {
        return Some(parse_value(value));
    }
    // `Mode: parallel` or the bare word, but not an item in a list of the choices.
    let bare = is_prose && dr_markdown::bullet(line).is_none() && words(label).all(known);
    value
        .trim_matches(is_padding)
        .parse()
        .ok()
        .filter(|_| bare)
        .map(Ok)
}

/// The value without its markup, or a remark after it.
fn parse_value<T: FromStr<Err = ParseError>>(value: &str) -> Result<T, ParseError> {
    let is_markup = |c| is_padding(c) || is_quote(c);
    let value = value.trim_start_matches(is_markup);
    let value = value
        .split(['(', '.', ',', ';', '#', '—', '`', '*'])
        .next()
        .unwrap_or(value);
    let value = value.split(" - ").next().unwrap_or(value);
    let value = value
        .split(" – ")
        .next()
        .unwrap_or(value)
        .trim_end_matches(is_markup);
    match value.rsplit_once(' ') {
        Some((name, last)) if strip_phrase(last, "mode") == Some("") => name.parse(),
        _ => value.parse(),
    }
}
