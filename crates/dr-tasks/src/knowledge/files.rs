//! The two JSON files. They are edited as plain values, which keeps what we do not know.

use std::path::{Path, PathBuf};

use dr_store::{DATA_LIMIT, Disk, Holder, Lock, OsDisk, Text};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Edge, Node};
use crate::error::{Result, TasksError};

const NODES: &str = "graph/nodes.json";
const EDGES: &str = "graph/edges.json";

pub(super) struct Files {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

impl Files {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        Ok(Self {
            nodes: List::read(folder.join(NODES))?.1,
            edges: List::read(folder.join(EDGES))?.1,
        })
    }
}

pub(super) struct Writer {
    pub(super) nodes: List,
    pub(super) edges: List,
    _lock: Lock,
}

impl Writer {
    pub(super) fn open(folder: &Path) -> Result<(Self, Files)> {
        let holder = Holder::new("editing the knowledge graph", "");
        let lock = Lock::acquire(&folder.join("graph/.run-tasks.lock"), &holder)?;
        let (node_list, nodes) = List::read(folder.join(NODES))?;
        let (edge_list, edges) = List::read(folder.join(EDGES))?;
        let writer = Self {
            nodes: node_list,
            edges: edge_list,
            _lock: lock,
        };
        Ok((writer, Files { nodes, edges }))
    }
}

/// One file: a JSON array of objects.
pub(super) struct List {
    path: PathBuf,
    text: Text,
    pub(super) values: Vec<Value>,
}

impl List {
    fn read<T: DeserializeOwned>(path: PathBuf) -> Result<(Self, Vec<T>)> {
        let text = Text::read(&path, DATA_LIMIT)?;
        let json = text.as_deref().unwrap_or("[]");
        let damaged = |error| {
            let path = path.display();
            TasksError::Input(format!(
                "{path}: {error}; repair it, or choose another folder with --knowledge"
            ))
        };
        let objects: Vec<Map<String, Value>> = serde_json::from_str(json).map_err(damaged)?;
        let typed = serde_json::from_str(json).map_err(damaged)?;
        let list = Self {
            values: objects.into_iter().map(Value::Object).collect(),
            text: text.unwrap_or_default(),
            path,
        };
        Ok((list, typed))
    }

    pub(super) fn write(&self) -> Result<()> {
        let json = serde_json::to_string_pretty(&self.values);
        let json = json.map_err(|error| TasksError::io("write", &self.path)(error.into()))? + "\n";
        let bytes = self.text.encode(&json.replace('\n', self.text.newline()));
        Ok(OsDisk.replace(&self.path, &bytes)?)
    }
}
