//! The seam between the audit and whoever reads for meaning.

use dr_agent::{CallContext, Halt, async_trait};
use serde::{Deserialize, Serialize};

use crate::question::Question;
use crate::source::Quote;

/// Says what sources say of claims. Its word counts only where its quotes are found.
#[async_trait]
pub trait Judge: Send + Sync {
    /// Changes whenever its answers might, as with the model or the prompt. Cached answers go by it.
    fn id(&self) -> String;

    /// How many questions on the same sources it takes in one call.
    fn questions_per_call(&self) -> usize {
        1
    }

    /// How many calls may be under way at once.
    fn calls_at_once(&self) -> usize {
        1
    }

    /// One judgement for each question, in order.
    ///
    /// # Errors
    ///
    /// If it has no answer. That is never held against a claim.
    async fn judge(
        &self,
        questions: &[Question],
        context: &CallContext,
    ) -> Result<Vec<Judgement>, JudgeError>;
}

/// Why a judge gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JudgeError {
    /// This call failed, for this reason. Others may work.
    #[error("the judge failed: {0}")]
    Failed(String),
    /// No more calls can be made.
    #[error("the judge stopped: {0}")]
    Halted(#[from] Halt),
}

/// A judge's answer to one [`Question`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgement {
    /// Every fact that the statement asserts.
    pub facts: Vec<Fact>,
    /// How likely the whole is to be supported, from 0 to 1, if the judge can say.
    pub support_score: Option<f64>,
    /// Whether it read only parts of a source.
    pub is_from_excerpts: bool,
}

impl Judgement {
    /// One with no score, from whole sources.
    pub fn new(facts: Vec<Fact>) -> Self {
        Self {
            facts,
            support_score: None,
            is_from_excerpts: false,
        }
    }
}

/// One thing that a statement asserts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fact {
    /// The fact, in the judge's words.
    pub text: String,
    /// What the sources say of it.
    pub stance: Stance,
    /// The words in which they say so.
    pub quotes: Vec<Quote>,
}

impl Fact {
    /// A fact, what the sources say of it, and in which words.
    pub fn new(text: impl Into<String>, stance: Stance, quotes: Vec<Quote>) -> Self {
        let text = text.into();
        Self {
            text,
            stance,
            quotes,
        }
    }
}

dr_words::words! {
    /// What sources say of a fact.
    #[non_exhaustive]
    Stance {
        /// They state it.
        Supported = "supported",
        /// They state something that rules it out.
        Contradicted = "contradicted",
        /// They are silent on it.
        NotStated = "not_stated",
        /// The judge cannot tell.
        Unsure = "unsure",
    }
}
