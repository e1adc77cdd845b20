//! Lessons from earlier work, in files that another tool may own too.

mod files;
mod node;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use dr_text::Bm25;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::files::{Files, Writer};
pub use self::node::{Edge, Lesson, Node, NodeKind, Relation};
use crate::KnowledgeError;

type Result<T> = std::result::Result<T, KnowledgeError>;

/// A node found by way of an edge ranks at this share of the node that led to it.
const NEIGHBOUR_SHARE: f64 = 0.5;

/// Words that would make any task match any lesson. A graph is too small for BM25 to learn them.
const FILLER: &str = "a about add after all also an and any are as at be been before but by can do \
    does each every fix for from has have how i if in into is it its make may more must my new no \
    not of on one only or our s should so some t than that the their them then there these they \
    this to up update use was we were what when where which while who why will with you your";

/// A knowledge graph, as it was when opened. The default is empty, and is stored nowhere.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Knowledge {
    folder: Option<PathBuf>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Of the files that these were read from.
    hash: u64,
}

/// A node that a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// The node.
    #[serde(flatten)]
    pub node: &'a Node,
    /// Higher is closer to the query.
    pub score: f64,
    /// The id of the node that it is linked to, if it does not match by itself.
    pub via: Option<&'a str>,
}

/// How well kept a graph is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// From 55 to 100. An empty graph has 70.
    pub score: u8,
    /// How many nodes there are.
    pub nodes: usize,
    /// How many edges there are.
    pub edges: usize,
    /// The decisions: 3 points each, up to 15.
    pub decisions: usize,
    /// The solutions: 5 points each, up to 10.
    pub solutions: usize,
    /// The nodes linked to no other: 2 points off each, up to 15.
    pub unlinked: usize,
}

impl Knowledge {
    /// Reads `graph/nodes.json` and `graph/edges.json` in `folder`. A missing file is empty.
    ///
    /// # Errors
    ///
    /// If a file is there and cannot be read, or has more than 16 MiB or 250,000 entries.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let Files { nodes, edges, hash } = Files::read(folder)?;
        Ok(Self {
            folder: Some(folder.to_owned()),
            nodes,
            edges,
            hash,
        })
    }

    /// The nodes, in the file's order.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The edges, in the file's order.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// At most `limit` nodes: those that match `query`, best first, then their neighbours.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Hit<'_>> {
        let words =
            query.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation() && c != '_');
        let is_telling = |word: &&str| !FILLER.split(' ').any(|f| f.eq_ignore_ascii_case(word));
        let query = Vec::from_iter(words.filter(is_telling)).join(" ");
        let ranked = Bm25::new(self.nodes.iter().map(Node::searchable)).rank(&query);
        let direct = |(index, score): (usize, f32)| Hit {
            node: &self.nodes[index],
            score: score.into(),
            via: None,
        };
        let mut hits: Vec<_> = ranked.into_iter().take(limit).map(direct).collect();
        let by_id: HashMap<_, _> = self.nodes.iter().map(|n| (n.id.as_str(), n)).collect();
        let mut neighbours = Vec::new();
        for (from, to, weight) in self.links() {
            let hit = hits.iter().find(|hit| hit.node.id == from);
            if let (Some(hit), Some(node)) = (hit, by_id.get(to)) {
                neighbours.push(Hit {
                    node,
                    score: hit.score * weight.clamp(0.0, 1.0) * NEIGHBOUR_SHARE,
                    via: Some(from),
                });
            }
        }
        neighbours.sort_by(|a, b| b.score.total_cmp(&a.score));
        for neighbour in neighbours {
            if hits.len() < limit && hits.iter().all(|hit| hit.node.id != neighbour.node.id) {
                hits.push(neighbour);
            }
        }
        hits
    }

    /// The graph's part in the gate.
    pub fn health(&self) -> Health {
        let ids: HashSet<_> = self.nodes.iter().map(|node| node.id.as_str()).collect();
        let real = self
            .links()
            .filter(|(from, to, _)| from != to && ids.contains(to));
        let linked: HashSet<_> = real.map(|(from, ..)| from).collect();
        let count = |kind: NodeKind| {
            let is_one = |node: &&Node| node.kind().eq_ignore_ascii_case(kind.as_str());
            self.nodes.iter().filter(is_one).count()
        };
        let (nodes, edges) = (self.nodes.len(), self.edges.len());
        let (decisions, solutions) = (count(NodeKind::Decision), count(NodeKind::Solution));
        let unlinked = ids.difference(&linked).count();
        let density = if nodes > 0 && 2 * edges >= 3 * nodes {
            5
        } else {
            0
        };
        let score = 70 + (3 * decisions).min(15) + (5 * solutions).min(10) + density
            - (2 * unlinked).min(15);
        Health {
            score: u8::try_from(score).unwrap_or(100),
            nodes,
            edges,
            decisions,
            solutions,
            unlinked,
        }
    }

    /// Stores `lesson` and gives its id, or the id of a node that already says the same.
    ///
    /// # Errors
    ///
    /// If it is empty or holds a secret, or the files cannot be read or written.
    pub fn add(&mut self, lesson: &Lesson, now: Timestamp) -> Result<String> {
        let content = lesson.content.trim();
        if content.is_empty() {
            return Err(KnowledgeError::EmptyLesson);
        }
        if !dr_text::find_secrets(content).is_empty() {
            return Err(KnowledgeError::SecretInLesson);
        }
        let mut writer = self.writer()?;
        if let Some(known) = self.nodes.iter().find(|n| n.content.trim() == content) {
            return Ok(known.id.clone());
        }
        // An edge can outlive its node, and must not come to point at a new one.
        let ids = self.nodes.iter().map(|node| node.id.as_str());
        let ids = ids.chain(self.links().map(|(from, ..)| from));
        let prefix = lesson.kind.prefix();
        let numbers = ids.filter_map(|id| id.strip_prefix(prefix)?.parse::<u32>().ok());
        let id = format!("{prefix}{:03}", u64::from(numbers.max().unwrap_or(0)) + 1);
        writer.nodes.push(&json!({
            "id": id,
            "content": content,
            "timestamp": format!("{now:.0}"),
            "keywords": lesson.keywords,
            "tags": lesson.tags,
            "context": lesson.context,
            "links": [],
            "metadata": {"type": lesson.kind},
        }))?;
        writer.write()?;
        self.reload()?;
        Ok(id)
    }

    /// Adds an edge with a weight from 0 to 1, or sets the weight of one that is there.
    ///
    /// # Errors
    ///
    /// If either id is unknown or they are the same, or the files cannot be read or written.
    pub fn link(
        &mut self,
        source: &str,
        target: &str,
        relation: Relation,
        weight: f64,
    ) -> Result<()> {
        if source == target || !(0.0..=1.0).contains(&weight) {
            return Err(KnowledgeError::InvalidEdge);
        }
        let mut writer = self.writer()?;
        let ends = (source, target, relation.as_str());
        let is_same = |e: &Edge| (&*e.source, &*e.target, &*e.relation) == ends;
        match self.edges.iter().position(is_same) {
            Some(index) => writer.edges.set(index, "weight", json!(weight))?,
            None => writer.edges.push(&json!({
                "source": source,
                "target": target,
                "relation": relation.as_str(),
                "weight": weight,
                "metadata": {},
            }))?,
        }
        for (id, other) in [(source, target), (target, source)] {
            let index = self.nodes.iter().position(|node| node.id == id);
            let index = index.ok_or_else(|| KnowledgeError::UnknownNode { id: id.to_owned() })?;
            let mut links: Vec<_> = self.nodes[index].links.iter().map(String::as_str).collect();
            if !links.contains(&other) {
                links.push(other);
                writer.nodes.set(index, "links", json!(links))?;
            }
        }
        writer.write()?;
        self.reload()
    }

    /// Every link, once in each direction, with its weight.
    fn links(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        let edges = self
            .edges
            .iter()
            .map(|e| (&*e.source, &*e.target, e.weight));
        let listed = self.nodes.iter().flat_map(|node| {
            let others = node.links.iter();
            others.map(|other| (node.id.as_str(), other.as_str(), 0.0))
        });
        (edges.chain(listed)).flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)])
    }

    /// Locks the files and reads them afresh, so that no one else's addition is lost.
    fn writer(&mut self) -> Result<Writer> {
        let writer = Writer::open(self.folder.as_ref().ok_or(KnowledgeError::NoFolder)?)?;
        if let Some(files) = writer.changed_since(self.hash)? {
            (self.nodes, self.edges, self.hash) = (files.nodes, files.edges, files.hash);
        }
        Ok(writer)
    }

    fn reload(&mut self) -> Result<()> {
        if let Some(folder) = &self.folder {
            *self = Self::open(folder)?;
        }
        Ok(())
    }
}
