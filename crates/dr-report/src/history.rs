//! What a value has been, as a report shows it.

use serde::Serialize;

use crate::entry::Entry;
use crate::field;

/// A person's word on a value.
#[derive(Debug, Serialize)]
pub(crate) struct Correction {
    /// The day.
    pub(crate) on: String,
    pub(crate) reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) previous: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_quote: Option<String>,
}

/// A value that another has replaced.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Superseded {
    pub(crate) text: String,
    /// The day.
    pub(crate) until: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_quote: Option<String>,
}

pub(crate) fn correction(entry: &Entry<'_>, name: &str) -> Option<Correction> {
    let it = dr_scoring::correction(&entry.value, name)?;
    let last = dr_scoring::superseded(&entry.value, name).pop();
    Some(Correction {
        on: day(&it.at),
        previous: (last.filter(|last| last.until == it.at)).map(|last| field::text(&last.value)),
        reason: it.reason,
        source_url: it.source_url,
        source_quote: it.source_quote,
    })
}

/// Oldest first.
pub(crate) fn superseded(entry: &Entry<'_>, name: &str) -> impl Iterator<Item = Superseded> {
    let all = dr_scoring::superseded(&entry.value, name).into_iter();
    all.map(|it| Superseded {
        text: field::text(&it.value),
        until: day(&it.until),
        source_url: it.source_url,
        source_quote: it.source_quote,
    })
}

fn day(time: &str) -> String {
    time.split('T').next().unwrap_or(time).to_owned()
}
