//! The journal on disk: a version line, then one JSON value a line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::patch::Patch;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line<Edits> {
    /// One transaction.
    Edits(Edits),
    /// These files are staged, with every edit so far, and about to be renamed into place.
    Replacing(Vec<Replacement>),
    /// Every edit so far is in its file.
    Flushed,
}

/// A file's digests on either side of a flush. `before` is absent for a new file.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Replacement {
    pub(super) file: String,
    pub(super) before: Option<String>,
    pub(super) after: String,
    /// Present if the file is changed in place, and nothing is staged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) patch: Option<Patch>,
}

pub(super) fn line(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut bytes =
        serde_json::to_vec(value).map_err(|error| format!("cannot hold an edit: {error}"))?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub(super) fn whole<E: Serialize>(edits: &[E]) -> Result<Vec<u8>, String> {
    let mut bytes = line(&Header { version: VERSION })?;
    if !edits.is_empty() {
        bytes.extend(line(&Line::Edits(edits))?);
    }
    Ok(bytes)
}

/// The journal's lines. A torn end, which a crash during an append leaves, was never recorded.
pub(super) fn parse<E: DeserializeOwned>(
    bytes: &[u8],
) -> impl Iterator<Item = Result<Line<Vec<E>>, String>> {
    let damaged = |number| {
        format!("is damaged at line {number}; move it away to go on without the work it records")
    };
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let header = match serde_json::from_slice(lines.next().unwrap_or_default()) {
        Ok(Header { version: VERSION }) => None,
        Ok(Header { version }) => Some(format!(
            "has version {version}; run the newer program that wrote it"
        )),
        Err(_) => Some(damaged(1)),
    };
    // A power cut can also leave the blocks of the last write as zeros.
    let complete = lines.take_while(|line| line.ends_with(b"\n") && !line.contains(&0));
    let parsed = (2..)
        .zip(complete)
        .map(move |(number, line)| serde_json::from_slice(line).map_err(|_| damaged(number)));
    header.map(Err).into_iter().chain(parsed)
}
