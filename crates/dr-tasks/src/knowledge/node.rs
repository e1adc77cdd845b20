use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::TasksError;

/// One lesson in the graph.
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
    /// Its `type`, and whatever other tools keep.
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Map<String, Value>,
}

impl Node {
    /// Its type. Another tool may use one that is not a [`NodeKind`].
    pub fn kind(&self) -> &str {
        let stated = self.metadata.get("type").and_then(Value::as_str);
        let mut kinds = NodeKind::ALL.iter();
        let implied = kinds.find(|kind| self.id.starts_with(kind.prefix()));
        stated.unwrap_or(implied.unwrap_or(&NodeKind::Memory).name())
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

/// Declares an enum whose variants have names in files and flags.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $kind {
            $($(#[$about])* #[serde(rename = $name)] $variant,)*
        }

        impl $kind {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used in files and flags.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl FromStr for $kind {
            type Err = TasksError;

            fn from_str(name: &str) -> Result<Self, TasksError> {
                let found = Self::ALL.iter().find(|one| one.name().eq_ignore_ascii_case(name));
                let expected = || format!("expected one of {}", [$($name),*].join(", "));
                found.copied().ok_or_else(|| TasksError::Input(expected()))
            }
        }
    };
}

named! {
    /// What sort of lesson a node is.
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

named! {
    /// How two nodes are related.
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
