//! The seam between reading, which is ordinary code, and the language model.

use std::path::PathBuf;

/// Asked between steps of work. `true` abandons the work with [`ModelError::Stopped`].
pub type Stop<'a> = &'a dyn Fn() -> bool;

/// What a model wrote.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// The most likely text, a token at a time.
    pub text: String,
    /// The probability of that whole text, from 0 to 1.
    pub probability: f64,
}

impl Completion {
    /// An answer, and the probability of all of it.
    pub fn new(text: impl Into<String>, probability: f64) -> Self {
        let text = text.into();
        Self { text, probability }
    }
}

/// A model that follows short instructions.
pub trait LanguageModel: Send {
    /// The model's answer to `prompt`.
    ///
    /// # Errors
    ///
    /// If the model fails, or `stop` says so.
    fn complete(&self, prompt: &str, stop: Stop<'_>) -> Result<Completion, ModelError>;

    /// For each of `answers`, the probability that it is the whole answer to `prompt`.
    ///
    /// # Errors
    ///
    /// If the model fails, or `stop` says so.
    fn weigh(&self, prompt: &str, answers: &[&str], stop: Stop<'_>)
    -> Result<Vec<f64>, ModelError>;
}

/// Why a model could not be loaded or gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// One of the model's files is not there.
    #[error(
        "{} is missing; a model folder holds config.json, tokenizer.json and model.safetensors",
        path.display()
    )]
    #[non_exhaustive]
    Missing {
        /// The file.
        path: PathBuf,
    },
    /// One of the model's files cannot be used.
    #[error("{} is not a usable FLAN-T5 file: {reason}", path.display())]
    #[non_exhaustive]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The computation failed, for this reason.
    #[error("the model failed: {0}")]
    Failed(String),
    /// The caller asked for a stop.
    #[error("the model was stopped")]
    Stopped,
}
