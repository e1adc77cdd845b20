//! The two JSON files. An edit replaces one value's text, and keeps every other byte.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use dr_store::json_array::{ArrayEditor, spans};
use dr_store::{Disk, Holder, Lock, OsDisk, StoreError, TEXT_LIMIT, Text};
use dr_text::parse_json;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::node::{Edge, Node};
use crate::KnowledgeError;

type Result<T> = std::result::Result<T, KnowledgeError>;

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
    BuildHasherDefault::<DefaultHasher>::new().hash_one((nodes.json(), edges.json()))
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
            OsDisk.replace(&path, &bytes)?;
        }
        Ok(())
    }
}

/// One file: a JSON array of objects.
pub(super) struct List {
    path: PathBuf,
    /// As it was read, or `None` if there is no file.
    text: Option<Text>,
    /// Made by the first edit.
    editor: Option<ArrayEditor>,
}

impl List {
    fn read(path: PathBuf) -> Result<Self> {
        let text = match Text::read(&path, TEXT_LIMIT) {
            Err(StoreError::TooLarge { .. }) => return Err(KnowledgeError::TooLarge { path }),
            text => text?,
        };
        Ok(Self {
            path,
            text,
            editor: None,
        })
    }

    fn json(&self) -> &str {
        self.text.as_deref().unwrap_or("[]")
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let json = self.json();
        let entries = spans(json).map_err(|error| damaged(&self.path, error))?;
        if entries.len() > MOST_ENTRIES {
            return Err(too_large(&self.path));
        }
        if let Some(index) = entries
            .iter()
            .position(|at| !json[at.start..].starts_with('{'))
        {
            return Err(damaged(
                &self.path,
                format!("entry {} is not an object", index + 1),
            ));
        }
        parse_json(json).map_err(|error| damaged(&self.path, error))
    }

    pub(super) fn push(&mut self, entry: &Value) -> Result<()> {
        if self.editor()?.len() >= MOST_ENTRIES {
            return Err(too_large(&self.path));
        }
        self.editor()?.push(entry);
        Ok(())
    }

    pub(super) fn set(&mut self, index: usize, key: &str, value: Value) -> Result<()> {
        let set = self.editor()?.set_field(index, key, &value);
        set.map_err(|error| damaged(&self.path, error))
    }

    fn editor(&mut self) -> Result<&mut ArrayEditor> {
        let newline = self.text.as_ref().map_or("\n", Text::newline);
        let editor = match self.editor.take() {
            Some(editor) => editor,
            None => ArrayEditor::parse(self.json().to_owned(), newline)
                .map_err(|error| damaged(&self.path, error))?,
        };
        Ok(self.editor.insert(editor))
    }

    /// The file's new bytes, if it was edited.
    fn encode(self) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let Some(editor) = self.editor else {
            return Ok(None);
        };
        let json = editor
            .into_text()
            .map_err(|error| damaged(&self.path, error))?;
        match self.text.unwrap_or_default().encode(&json) {
            bytes if bytes.len() as u64 > TEXT_LIMIT => Err(too_large(&self.path)),
            bytes => Ok(Some((self.path, bytes))),
        }
    }
}

fn damaged(path: &Path, problem: impl ToString) -> KnowledgeError {
    let (path, problem) = (path.to_owned(), problem.to_string());
    KnowledgeError::Damaged { path, problem }
}

fn too_large(path: &Path) -> KnowledgeError {
    let path = path.to_owned();
    KnowledgeError::TooLarge { path }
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
