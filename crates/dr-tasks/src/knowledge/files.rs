//! The two JSON files. An edit replaces one value's text, and keeps every other byte.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::path::{Path, PathBuf};

use dr_store::{Disk, Holder, Lock, OsDisk, StoreError, TEXT_LIMIT, Text};
use dr_text::parse_json;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Edge, Node, Result};
use crate::KnowledgeError;

const NODES: &str = "graph/nodes.json";
const EDGES: &str = "graph/edges.json";
const MOST_ENTRIES: usize = 250_000;

pub(super) struct Files {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// Of the two texts.
    pub(super) hash: u64,
}

impl Files {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        Self::parse(
            &List::read(folder.join(NODES))?,
            &List::read(folder.join(EDGES))?,
        )
    }

    fn parse(nodes: &List, edges: &List) -> Result<Self> {
        Ok(Self {
            nodes: nodes.parse()?,
            edges: edges.parse()?,
            hash: hash(nodes, edges),
        })
    }
}

fn hash(nodes: &List, edges: &List) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((&nodes.json, &edges.json))
}

pub(super) struct Writer {
    pub(super) nodes: List,
    pub(super) edges: List,
    _lock: Lock,
}

impl Writer {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let holder = Holder::new("editing the knowledge graph", "");
        Ok(Self {
            _lock: Lock::acquire(&folder.join("graph/.run-tasks.lock"), &holder)?,
            nodes: List::read(folder.join(NODES))?,
            edges: List::read(folder.join(EDGES))?,
        })
    }

    /// What the files hold, unless their [hash](Files::hash) is still `known`.
    pub(super) fn changed_since(&self, known: u64) -> Result<Option<Files>> {
        let is_changed = hash(&self.nodes, &self.edges) != known;
        (is_changed.then(|| Files::parse(&self.nodes, &self.edges))).transpose()
    }

    /// Writes what was edited, once both files are known to be within their limits.
    pub(super) fn write(self) -> Result<()> {
        let edited = [self.edges.encode()?, self.nodes.encode()?];
        for (path, bytes) in edited.into_iter().flatten() {
            OsDisk.replace(path, &bytes)?;
        }
        Ok(())
    }
}

/// One file: a JSON array of objects.
pub(super) struct List {
    path: PathBuf,
    /// As it was read, for its encoding and line ends.
    text: Text,
    json: String,
    is_edited: bool,
}

impl List {
    fn read(path: PathBuf) -> Result<Self> {
        let text = match Text::read(&path, TEXT_LIMIT) {
            Err(StoreError::TooLarge { .. }) => return Err(KnowledgeError::TooLarge { path }),
            text => text?,
        };
        Ok(Self {
            json: text.as_deref().unwrap_or("[]\n").to_owned(),
            text: text.unwrap_or_default(),
            path,
            is_edited: false,
        })
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.entries()?;
        parse_json(&self.json).map_err(|error| self.damaged(error))
    }

    /// Where each entry's text is.
    fn entries(&self) -> Result<Vec<Range<usize>>> {
        let entries: Vec<&RawValue> = parse_json(&self.json).map_err(|e| self.damaged(e))?;
        if entries.len() > MOST_ENTRIES {
            return Err(self.too_large());
        }
        let place = |(number, entry): (usize, &RawValue)| match entry.get().starts_with('{') {
            true => Ok(self.place_of(entry)),
            false => Err(self.damaged(format!("entry {number} is not an object"))),
        };
        (1..).zip(entries).map(place).collect()
    }

    /// `value` must be borrowed from the file's text.
    fn place_of(&self, value: &RawValue) -> Range<usize> {
        let start = value.get().as_ptr().addr() - self.json.as_ptr().addr();
        start..start + value.get().len()
    }

    pub(super) fn push(&mut self, entry: &Value) -> Result<()> {
        let (entries, newline) = (self.entries()?, self.text.newline());
        let indent = entries.last().map_or("  ", |last| self.indent(last.start));
        let text = format!("{newline}{indent}{}", self.pretty(entry, indent));
        match entries.last() {
            _ if entries.len() == MOST_ENTRIES => return Err(self.too_large()),
            Some(last) => self.json.insert_str(last.end, &format!(",{text}")),
            None => self.json = format!("[{text}{newline}]{newline}"),
        }
        self.is_edited = true;
        Ok(())
    }

    /// Sets one field of the entry at `index`, which has at least one.
    pub(super) fn set(&mut self, index: usize, key: &str, value: Value) -> Result<()> {
        let Some(place) = self.entries()?.get(index).cloned() else {
            return Ok(());
        };
        let entry = &self.json[place.clone()];
        let fields: BTreeMap<String, &RawValue> = parse_json(entry).map_err(|e| self.damaged(e))?;
        match fields.get(key).map(|old| self.place_of(old)) {
            Some(old) => self.json.replace_range(old, &value.to_string()),
            None => {
                let end = place.start + entry[..entry.len() - 1].trim_end().len();
                self.json.insert_str(end, &format!(r#", "{key}": {value}"#));
            }
        }
        self.is_edited = true;
        Ok(())
    }

    /// The white space between the start of a line and `at`, if there is nothing else.
    fn indent(&self, at: usize) -> &str {
        let before = self.json[..at].trim_end_matches([' ', '\t']);
        match before.ends_with(['\n', '\r']) {
            true => &self.json[before.len()..at],
            false => "",
        }
    }

    fn pretty(&self, entry: &Value, indent: &str) -> String {
        format!("{entry:#}").replace('\n', &format!("{}{indent}", self.text.newline()))
    }

    fn encode(&self) -> Result<Option<(&Path, Vec<u8>)>> {
        match self.is_edited.then(|| self.text.encode(&self.json)) {
            Some(bytes) if bytes.len() as u64 > TEXT_LIMIT => Err(self.too_large()),
            bytes => Ok(bytes.map(|bytes| (self.path.as_path(), bytes))),
        }
    }

    fn damaged(&self, problem: impl ToString) -> KnowledgeError {
        let (path, problem) = (self.path.clone(), problem.to_string());
        KnowledgeError::Damaged { path, problem }
    }

    fn too_large(&self) -> KnowledgeError {
        let path = self.path.clone();
        KnowledgeError::TooLarge { path }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::{Knowledge, KnowledgeError, Lesson, NodeKind, Relation};

    use super::*;

    fn graph(nodes: &str) -> (tempfile::TempDir, Knowledge) {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("graph")).unwrap();
        fs::write(folder.path().join(NODES), nodes).unwrap();
        let knowledge = Knowledge::open(&folder).unwrap();
        (folder, knowledge)
    }

    #[test]
    fn entries_that_are_not_edited_keep_their_bytes() {
        let theirs = "[\r\n\t{\"id\": \"a\", \"content\": \"\\u00e9\", \"n\": 1.50},\r\n\t";
        let (folder, mut knowledge) = graph(&format!(r#"{theirs}{{"id":"b","content":"B"}}]"#));
        let lesson = Lesson::new(NodeKind::Decision, "C");
        let id = knowledge.add(&lesson, Default::default()).unwrap();
        knowledge.link(&id, "b", Relation::Causal, 0.5).unwrap();

        let now = fs::read_to_string(folder.path().join(NODES)).unwrap();
        assert!(
            now.starts_with(theirs) && !now.replace("\r\n", "").contains('\n'),
            "{now}"
        );
        assert_eq!(knowledge.nodes()[1].links, [id]);
    }

    #[test]
    fn what_another_added_since_opening_is_kept_and_seen() {
        let (folder, mut first) = graph("[]");
        let mut second = Knowledge::open(&folder).unwrap();
        for (graph, text, id) in [(&mut first, "A", "mem-001"), (&mut second, "B", "mem-002")] {
            let added = graph.add(&Lesson::new(NodeKind::Memory, text), Default::default());
            assert_eq!(added.unwrap(), id);
        }
        assert_eq!(second.nodes().len(), 2);
    }

    #[test]
    fn a_full_graph_is_not_written_past_what_can_be_read() {
        let full = format!("[{}]", " ".repeat(TEXT_LIMIT as usize - 30)).replacen(
            '[',
            r#"[{"id":"a","content":"A"}"#,
            1,
        );
        let (folder, mut knowledge) = graph(&full);
        let added = knowledge.add(&Lesson::new(NodeKind::Memory, "B"), Default::default());
        assert!(matches!(added, Err(KnowledgeError::TooLarge { .. })));
        assert!(fs::read_to_string(folder.path().join(NODES)).unwrap() == full);
    }
}
