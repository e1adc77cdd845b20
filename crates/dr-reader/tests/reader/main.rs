//! The reading logic, with a scripted model.
#![cfg(test)]

mod documents;
mod fields;
#[cfg(feature = "check")]
mod judge;
mod real_model;
mod review;
#[cfg(feature = "research")]
mod roles;

use dr_reader::{Completion, Document, Field, Finding, LanguageModel, ModelError, Stop};
use serde_json::{Value, json};

/// Answers by the first rule whose words are in the prompt, and declines if there is none.
#[derive(Clone, Default)]
struct Scripted {
    rules: Vec<(String, Completion)>,
    /// It says no to a yes-or-no prompt with any of these words.
    doubts: Vec<&'static str>,
}

impl Scripted {
    fn saying(text: &str) -> Self {
        Self::default().on("", text, 0.9)
    }

    fn on(mut self, words: &str, text: &str, probability: f64) -> Self {
        self.rules
            .push((words.to_owned(), Completion::new(text, probability)));
        self
    }

    fn doubting(mut self, words: &'static str) -> Self {
        self.doubts.push(words);
        self
    }
}

impl LanguageModel for Scripted {
    fn complete(&self, prompt: &str, _: Stop<'_>) -> Result<Completion, ModelError> {
        let rule = self.rules.iter().find(|(words, _)| prompt.contains(words));
        let declined = Completion::new("unanswerable", 0.9);
        Ok(rule.map_or(declined, |(_, completion)| completion.clone()))
    }

    fn weigh(&self, prompt: &str, _: &[&str], _: Stop<'_>) -> Result<Vec<f64>, ModelError> {
        let doubts = self.doubts.iter().any(|words| prompt.contains(words));
        Ok(if doubts {
            vec![0.02, 0.98]
        } else {
            vec![0.98, 0.02]
        })
    }
}

fn document(text: &str) -> Document {
    Document::new("file:sources/bridge.md", text)
}

/// Reads one field, called `toll`, whose schema is `property`.
fn read(property: Value, text: &str, model: &Scripted) -> Option<Finding> {
    let fields = Field::all_in(&json!({"properties": {"toll": property}})).unwrap();
    fields[0].read(&document(text), model, &|| false).unwrap()
}
