//! The fields of a phase, by their labels.

use crate::text::{is_any, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Status,
    Input,
    Output,
}

impl Field {
    pub(super) fn named(label: &str) -> Option<Self> {
        let mut words = words(label).filter(|word| {
            !is_any(
                word,
                &["phase", "current", "file", "files", "s", "expected"],
            )
        });
        let word = words.next().filter(|_| words.next().is_none())?;
        [
            (Self::Status, &["status", "state"][..]),
            (Self::Input, &["input", "inputs"]),
            (Self::Output, &["output", "outputs"]),
        ]
        .into_iter()
        .find_map(|(field, names)| is_any(word, names).then_some(field))
    }
}
