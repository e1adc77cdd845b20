//! The wording of the claims that the reader makes.

use serde_json::Value;

/// A finding as a claim. It carries the question, so that the adversary can ask it
/// again in a later run, with no schema at hand.
pub(super) fn claim_text(entity: &str, question: &str, value: &Value) -> String {
    format!("{entity}: {question} {}", crate::field::show(value))
}

/// The question in a [`claim_text`]. A claim from another researcher has none.
pub(super) fn question_in<'a>(text: &'a str, entity: &str, value: &Value) -> Option<&'a str> {
    let text = text.strip_prefix(entity)?.strip_prefix(": ")?;
    let question = text.strip_suffix(&crate::field::show(value))?.trim_end();
    question.ends_with('?').then_some(question)
}
