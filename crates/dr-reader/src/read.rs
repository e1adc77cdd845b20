//! Finding one field's value in one document.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ask::{Answer, Ask};
use crate::document::Passage;
use crate::field::Shape;
use crate::locate::locate;
use crate::{Completion, Document, Field, LanguageModel, ModelError, Stop};

/// How many passages the model reads together.
const PASSAGES: usize = 4;
/// An answer less likely than this may come of a distracting passage, so the best are read alone.
const UNSURE: f64 = 0.5;
const PASSAGES_READ_ALONE: usize = 2;
/// What it takes to overrule the first answer, or to let a refusal stand unquestioned.
const SURE: f64 = 0.8;
/// How many sentences are considered as a value's quote.
const QUOTES: usize = 3;
/// Below this, a gap is more use than the value.
const MIN_CONFIDENCE: f64 = 0.4;
/// For an ordinary answer, [`MIN_CONFIDENCE`] is test enough.
const ANY_SUPPORT: f64 = 0.0;
/// A yes or no stands nowhere in the text, so its sentence alone must carry it.
const MIN_BOOLEAN_SUPPORT: f64 = 0.5;

/// A value, and the words that it rests on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Of the field's type, and in the document's spelling.
    pub value: Value,
    /// The sentence that holds it, cut from the document.
    pub quote: String,
    /// From 0 to 1. It ranks findings, and is not a calibrated probability.
    pub confidence: f64,
}

impl Field {
    /// What `document` says of this field, or `None` if it seems not to say.
    ///
    /// # Errors
    ///
    /// If the model fails, or `stop` says so.
    pub fn read(
        &self,
        document: &Document,
        model: &dyn LanguageModel,
        stop: Stop<'_>,
    ) -> Result<Option<Finding>, ModelError> {
        let ask = Ask { model, stop };
        let ranked = document.ranked(&self.question).into_iter();
        let mut best: Vec<_> = ranked
            .filter(|(_, passage)| self.shape.may_be_in(&passage.text))
            .take(PASSAGES)
            .collect();
        let passages: Vec<_> = best.iter().map(|(_, passage)| *passage).collect();
        if passages.is_empty() {
            return Ok(None);
        }

        best.sort_by_key(|(position, _)| *position);
        let texts: Vec<_> = best.iter().map(|(_, passage)| &*passage.text).collect();
        let text = texts.join("\n");
        let ground = |passages: &[&Passage], answer: &Completion, least_support| {
            self.ground(ask, document, passages, answer, least_support)
        };
        let answer = match ask.answer(&text, &self.question)? {
            Answer::Given(answer) => answer,
            // The model declines too readily. A guess is safe only where code can check its form.
            Answer::Declined(probability) if probability < SURE && self.shape.is_strict() => {
                return match ask.answer_anyway(&text, &self.question)? {
                    Answer::Given(guess) => ground(&passages, &guess, SURE),
                    Answer::Declined(_) => Ok(None),
                };
            }
            Answer::Declined(_) => return Ok(None),
        };
        if matches!(self.shape, Shape::Boolean) {
            return ground(&passages, &answer, MIN_BOOLEAN_SUPPORT);
        }
        let mut found = ground(&passages, &answer, ANY_SUPPORT)?;
        if answer.probability >= UNSURE || passages.len() == 1 {
            return Ok(found);
        }
        for passage in passages.into_iter().take(PASSAGES_READ_ALONE) {
            if let Answer::Given(answer) = ask.answer(&passage.text, &self.question)?
                && answer.probability >= SURE
            {
                found = better(found, ground(&[passage], &answer, ANY_SUPPORT)?);
            }
        }
        Ok(found)
    }

    /// Turns an answer into a finding, if it stands in `passages`, fits, and is to the point.
    fn ground(
        &self,
        ask: Ask<'_>,
        document: &Document,
        passages: &[&Passage],
        answer: &Completion,
        least_support: f64,
    ) -> Result<Option<Finding>, ModelError> {
        let is_boolean = matches!(self.shape, Shape::Boolean);
        let places = passages.iter().flat_map(|passage| {
            let ranges = match is_boolean {
                true => passage.sentences().collect(),
                false => locate(&passage.text, &answer.text),
            };
            ranges.into_iter().map(move |range| (passage, range))
        });
        let mut candidates: Vec<_> = places
            .filter_map(|(passage, range)| {
                let words = match is_boolean {
                    true => &answer.text,
                    false => &passage.text[range.clone()],
                };
                Some((self.shape.fit(words)?, document.excerpt(passage, range)?))
            })
            .collect();
        candidates.dedup_by(|a, b| a.1.quote == b.1.quote);
        let most = if is_boolean { 2 * QUOTES } else { QUOTES };

        let mut found = None;
        for (value, excerpt) in candidates.into_iter().take(most) {
            let support = ask.addresses(&excerpt.text, &self.question)?;
            let finding = Finding {
                value,
                quote: excerpt.quote,
                confidence: (answer.probability * support).sqrt(),
            };
            if support >= least_support && finding.confidence >= MIN_CONFIDENCE {
                found = better(found, Some(finding));
            }
        }
        Ok(found)
    }
}

fn better(first: Option<Finding>, second: Option<Finding>) -> Option<Finding> {
    match (first, second) {
        (Some(first), Some(second)) if second.confidence > first.confidence => Some(second),
        (first, second) => first.or(second),
    }
}
