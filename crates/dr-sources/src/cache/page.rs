//! The file of a cached page, and that of its source map.

use std::time::SystemTime;

use dr_store::{Text, digest};
use dr_text::SourceMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const HEADER: &str = "# Cached:";
const MAP_VERSION: u32 = 1;

#[derive(Debug)]
pub(crate) struct CachedPage {
    pub(crate) text: String,
    pub(crate) map: SourceMap,
    pub(crate) fetched_at: Option<SystemTime>,
    /// Whether we fetched it, and not another tool.
    pub(crate) is_ours: bool,
}

#[derive(Serialize, Deserialize)]
struct MapFile<M> {
    version: u32,
    /// The SHA-256 of the text that it describes.
    text: String,
    map: M,
}

impl CachedPage {
    pub(super) fn parse(bytes: Vec<u8>, is_ours: bool) -> Option<Self> {
        let file = Text::decode(bytes).ok()?;
        let (header, text) = file.strip_prefix(HEADER)?.split_once(file.newline())?;
        let time = header
            .rsplit('|')
            .next()
            .and_then(|time| time.trim().parse::<Timestamp>().ok());
        (!text.trim().is_empty()).then(|| Self {
            text: text.into(),
            map: SourceMap::default(),
            fetched_at: time.and_then(|time| time.try_into().ok()),
            is_ours,
        })
    }

    /// A map of another version, or of another text, is passed over.
    pub(super) fn take_map(&mut self, json: &[u8]) {
        if let Ok(MapFile {
            version: MAP_VERSION,
            text,
            map,
        }) = serde_json::from_slice(json)
            && text == digest(&self.text)
        {
            self.map = map;
        }
    }
}

pub(super) fn render(url: &str, text: &str) -> String {
    let now = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ");
    format!("{HEADER} {url} | {now}\n{text}")
}

/// `None` if the map says nothing.
pub(super) fn render_map(text: &str, map: &SourceMap) -> Option<Vec<u8>> {
    let map = Some(map).filter(|map| **map != SourceMap::default())?;
    let (version, text) = (MAP_VERSION, digest(text));
    serde_json::to_vec(&MapFile { version, text, map }).ok()
}
