//! The ids of tasks and phases.

use std::{cmp::Ordering, fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use thiserror::Error;

use crate::text::excerpt;

/// A string that is not the id, mode or permission it was parsed as.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[error("`{found}` is not {expected}")]
pub struct ParseError {
    found: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(found: &str, expected: &'static str) -> Self {
        Self {
            found: excerpt(found),
            expected,
        }
    }
}

/// A task's id: `P`, its phase, a dot and its number, as in `P1.03`, `P2.5.01` or `P4B.12`.
///
/// Letters are kept in upper case. Ids sort by number, so `P2.9` comes before `P2.10`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TaskId(Arc<str>);

/// A phase's id, without the `P`: `1`, `2.5` or `4B`.
///
/// Letters are kept in upper case and leading zeros dropped. Ids sort by number.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PhaseId(Arc<str>);

impl TaskId {
    /// The phase that the task belongs to: all that stands between the `P` and the last dot.
    pub fn phase(&self) -> PhaseId {
        PhaseId(self.phase_str().into())
    }

    pub(crate) fn phase_str(&self) -> &str {
        without_zeros(&self.parts().0[1..])
    }

    /// What stands before and after the last dot.
    pub(crate) fn parts(&self) -> (&str, &str) {
        self.0.rsplit_once('.').unwrap_or((&self.0, ""))
    }

    /// The id that `text` starts with, and the rest.
    pub(crate) fn take(text: &str) -> Option<(Self, &str)> {
        let (number, rest) = take_number(text.strip_prefix(['P', 'p'])?)?;
        number
            .contains('.')
            .then(|| (Self(upper(&text[..=number.len()])), rest))
    }
}

impl PhaseId {
    /// The id, with no `P`, that `text` starts with, and the rest.
    pub(crate) fn take(text: &str) -> Option<(Self, &str)> {
        take_number(text).map(|(number, rest)| (Self(upper(without_zeros(number))), rest))
    }
}

impl FromStr for TaskId {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match Self::take(text) {
            Some((id, "")) => Ok(id),
            _ => Err(ParseError::new(text, "a task id such as P1.03")),
        }
    }
}

impl FromStr for PhaseId {
    type Err = ParseError;

    /// A leading `P` is allowed.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        match Self::take(text.strip_prefix(['P', 'p']).unwrap_or(text)) {
            Some((id, "")) => Ok(id),
            _ => Err(ParseError::new(text, "a phase id such as 1, 2.5 or 4B")),
        }
    }
}

/// Splits off dotted groups of digits, each with at most one letter after it.
fn take_number(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let is = |at: usize, test: fn(&u8) -> bool| bytes.get(at).is_some_and(test);
    let mut end = 0;
    while is(end, u8::is_ascii_digit) {
        while is(end, u8::is_ascii_digit) {
            end += 1;
        }
        end += usize::from(is(end, u8::is_ascii_alphabetic));
        if bytes.get(end) != Some(&b'.') || !is(end + 1, u8::is_ascii_digit) {
            break;
        }
        end += 1;
    }
    ((1..=40).contains(&end) && !is(end, u8::is_ascii_alphanumeric)).then(|| text.split_at(end))
}

fn upper(text: &str) -> Arc<str> {
    if text.bytes().any(|byte| byte.is_ascii_lowercase()) {
        text.to_ascii_uppercase().into()
    } else {
        text.into()
    }
}

fn without_zeros(mut number: &str) -> &str {
    while let [b'0', b'0'..=b'9', ..] = number.as_bytes() {
        number = &number[1..];
    }
    number
}

/// Orders dotted groups by value, then by letter.
pub(crate) fn by_number(a: &str, b: &str) -> Ordering {
    fn key(group: &str) -> (usize, &str) {
        let group = without_zeros(group.trim_start_matches('P'));
        (group.bytes().take_while(u8::is_ascii_digit).count(), group)
    }
    a.split('.').map(key).cmp(b.split('.').map(key))
}

macro_rules! string_id {
    ($id:ident) => {
        impl $id {
            /// The id as it is displayed.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $id {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl Ord for $id {
            fn cmp(&self, other: &Self) -> Ordering {
                by_number(&self.0, &other.0).then_with(|| self.0.cmp(&other.0))
            }
        }

        impl PartialOrd for $id {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Serialize for $id {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.0)
            }
        }

        impl<'de> Deserialize<'de> for $id {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?
                    .parse()
                    .map_err(de::Error::custom)
            }
        }
    };
}

string_id!(TaskId);
string_id!(PhaseId);
