//! What a rule found.

use std::fmt;

use super::rule::Rule;
use crate::change::FileChange;

/// Which text of a changed file a line belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The text before the change.
    Old,
    /// The text after it.
    New,
}

/// One place where a change breaks a [`Rule`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: &'static Rule,
    /// The [path](crate::FileChange::path) of the changed file.
    pub path: String,
    /// The line's number, from 1.
    pub line: usize,
    /// The text in which the line is counted.
    pub side: Side,
    /// The line, trimmed and without secrets. It is empty if the file has no text to quote.
    pub quote: String,
    /// What happened here, in a few words.
    pub message: String,
}

impl Finding {
    /// The quote is filled in at the end.
    pub(super) fn new(
        rule: &'static Rule,
        file: &FileChange,
        side: Side,
        line: usize,
        message: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            path: file.path.clone(),
            line,
            side,
            quote: String::new(),
            message: message.into(),
        }
    }

    pub(super) fn added(
        rule: &'static Rule,
        file: &FileChange,
        line: usize,
        message: impl Into<String>,
    ) -> Self {
        Self::new(rule, file, Side::New, line, message)
    }

    pub(super) fn removed(
        rule: &'static Rule,
        file: &FileChange,
        line: usize,
        message: impl Into<String>,
    ) -> Self {
        Self::new(rule, file, Side::Old, line, message)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}: {} [{}]",
            self.path, self.line, self.message, self.rule.id
        )
    }
}
