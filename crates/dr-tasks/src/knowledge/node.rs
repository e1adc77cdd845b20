use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

/// One lesson in the graph. Whatever else other tools keep with it stays in the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// Such as `pat-001`.
    pub id: String,
    /// The lesson itself.
    pub content: String,
    /// More words to find it by.
    #[serde(default, deserialize_with = "or_default")]
    pub keywords: Vec<String>,
    /// Labels, which are searched too.
    #[serde(default, deserialize_with = "or_default")]
    pub tags: Vec<String>,
    /// Where it applies.
    #[serde(default, deserialize_with = "or_default")]
    pub context: String,
    /// The ids of related nodes.
    #[serde(default, deserialize_with = "or_default")]
    pub links: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    metadata: Metadata,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Metadata {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
}

impl Node {
    /// Its type. Another tool may use one that is not a [`NodeKind`].
    pub fn kind(&self) -> &str {
        let stated = self.metadata.kind.as_deref().map(str::trim);
        let mut kinds = NodeKind::ALL.iter();
        let implied = kinds.find(|kind| self.id.starts_with(kind.prefix()));
        stated.unwrap_or(implied.unwrap_or(&NodeKind::Memory).as_str())
    }

    pub(super) fn searchable(&self) -> String {
        let (keywords, tags) = (self.keywords.join(" "), self.tags.join(" "));
        format!("{} {keywords} {tags} {}", self.content, self.context)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let content = dr_text::truncate(&self.content, 2000);
        let line = format!("{} ({}): {content}", self.id, self.kind());
        f.write_str(&dr_text::one_line(&line))
    }
}

/// A link between two nodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// A node's id.
    pub source: String,
    /// A node's id.
    pub target: String,
    /// Usually a [`Relation`].
    #[serde(default, deserialize_with = "or_default")]
    pub relation: String,
    /// How strong it is, from 0 to 1.
    #[serde(default, deserialize_with = "or_default")]
    pub weight: f64,
}

/// What is [added](crate::Knowledge::add) to the graph.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lesson {
    /// What sort of lesson it is.
    #[serde(rename = "type")]
    pub kind: NodeKind,
    /// The lesson itself.
    pub content: String,
    /// More words to find it by.
    #[serde(default, deserialize_with = "or_default")]
    pub keywords: Vec<String>,
    /// Labels.
    #[serde(default, deserialize_with = "or_default")]
    pub tags: Vec<String>,
    /// Where it applies.
    #[serde(default, deserialize_with = "or_default")]
    pub context: String,
}

impl Lesson {
    /// A lesson with no keywords, tags or context.
    pub fn new(kind: NodeKind, content: impl Into<String>) -> Self {
        Self {
            kind,
            content: content.into(),
            keywords: Vec::new(),
            tags: Vec::new(),
            context: String::new(),
        }
    }
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

dr_words::words! {
    /// What sort of lesson a node is.
    #[non_exhaustive]
    NodeKind {
        /// Something that works.
        Pattern = "pattern",
        /// Something to avoid.
        Antipattern = "antipattern",
        /// Steps to follow.
        Workflow = "workflow",
        /// A guess that is still to be tested.
        Hypothesis = "hypothesis",
        /// The fix for a problem.
        Solution = "solution",
        /// A choice that was made.
        Decision = "decision",
        /// Anything else.
        Memory = "memory",
    }
}

dr_words::words! {
    /// How two nodes are related.
    #[non_exhaustive]
    Relation {
        /// They are about the same subject.
        Semantic = "semantic",
        /// One came after the other.
        Temporal = "temporal",
        /// One led to the other.
        Causal = "causal",
        /// They name the same thing.
        Entity = "entity",
    }
}

impl NodeKind {
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Pattern => "pat-",
            Self::Antipattern => "anti-",
            Self::Workflow => "wf-",
            Self::Hypothesis => "hyp-",
            Self::Solution => "sol-",
            Self::Decision => "dec-",
            Self::Memory => "mem-",
        }
    }
}
