//! The questions that are put to the model, worded like the tasks that FLAN-T5 was tuned on.

use crate::{Completion, LanguageModel, ModelError, Stop};

const ANSWER: &str = include_str!("../prompts/answer.txt");
const ANSWER_AGAIN: &str = include_str!("../prompts/answer-again.txt");
const ANSWER_ANYWAY: &str = include_str!("../prompts/answer-anyway.txt");
const ADDRESSES: &str = include_str!("../prompts/addresses.txt");
const ACCEPTS: &str = include_str!("../prompts/accepts.txt");
const ENTAILS: &str = include_str!("../prompts/entails.txt");

pub(crate) enum Answer {
    Given(Completion),
    /// The text does not say, with this probability.
    Declined(f64),
}

/// The probabilities of what a text makes of a statement. What is left is that it does not say.
pub(crate) struct Comparison {
    pub(crate) follows: f64,
    #[cfg_attr(not(feature = "check"), expect(dead_code))]
    pub(crate) is_ruled_out: f64,
}

/// A model, and the means to stop it.
#[derive(Clone, Copy)]
pub(crate) struct Ask<'a> {
    pub(crate) model: &'a dyn LanguageModel,
    pub(crate) stop: Stop<'a>,
}

impl Ask<'_> {
    /// The answer that `text` gives to `question`, if it gives one.
    pub(crate) fn answer(self, text: &str, question: &str) -> Result<Answer, ModelError> {
        self.complete(ANSWER, text, question)
    }

    /// The same in other words, so that a second look is not a replay of the first.
    pub(crate) fn answer_again(self, text: &str, question: &str) -> Result<Answer, ModelError> {
        self.complete(ANSWER_AGAIN, text, question)
    }

    /// The best guess, with no way to decline.
    pub(crate) fn answer_anyway(self, text: &str, question: &str) -> Result<Answer, ModelError> {
        self.complete(ANSWER_ANYWAY, text, question)
    }

    /// The probability that `text` holds some answer to `question`.
    pub(crate) fn addresses(self, text: &str, question: &str) -> Result<f64, ModelError> {
        let prompt = fill(ADDRESSES, &[("{text}", text), ("{question}", question)]);
        Ok(self.shares(&prompt, ["yes", "no"])?[0])
    }

    /// The probability that, by `text`, `answer` is right.
    pub(crate) fn accepts(
        self,
        text: &str,
        question: &str,
        answer: &str,
    ) -> Result<f64, ModelError> {
        let slots = [
            ("{text}", text),
            ("{question}", question),
            ("{answer}", answer),
        ];
        Ok(self.shares(&fill(ACCEPTS, &slots), ["yes", "no"])?[0])
    }

    /// The probability that `statement` follows from `text`.
    pub(crate) fn entails(self, text: &str, statement: &str) -> Result<f64, ModelError> {
        Ok(self.compares(text, statement)?.follows)
    }

    pub(crate) fn compares(self, text: &str, statement: &str) -> Result<Comparison, ModelError> {
        let prompt = fill(ENTAILS, &[("{text}", text), ("{statement}", statement)]);
        let [follows, _, is_ruled_out] =
            self.shares(&prompt, ["Yes", "It's impossible to say", "No"])?;
        Ok(Comparison {
            follows,
            is_ruled_out,
        })
    }

    fn complete(self, template: &str, text: &str, question: &str) -> Result<Answer, ModelError> {
        let prompt = fill(template, &[("{text}", text), ("{question}", question)]);
        let completion = self.model.complete(&prompt, self.stop)?;
        let said = completion.text.trim().to_lowercase();
        Ok(match said.is_empty() || said.starts_with("unanswerable") {
            true => Answer::Declined(completion.probability),
            false => Answer::Given(completion),
        })
    }

    fn shares<const N: usize>(
        self,
        prompt: &str,
        options: [&str; N],
    ) -> Result<[f64; N], ModelError> {
        let weights = self.model.weigh(prompt, &options, self.stop)?;
        Ok(std::array::from_fn(|option| {
            let share = weights.get(option).unwrap_or(&0.0) / weights.iter().sum::<f64>();
            if share.is_finite() { share } else { 0.0 }
        }))
    }
}

/// Fills `slots`, given in the template's order. What is filled in is never searched for a slot.
fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    let mut prompt = String::new();
    let mut rest = template.trim_end();
    for (slot, text) in slots {
        if let Some((before, after)) = rest.split_once(slot) {
            prompt.extend([before, text]);
            rest = after;
        }
    }
    prompt + rest
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn a_document_cannot_fill_a_slot() {
        let prompt = fill("{a} / {b}\n", &[("{a}", "x {b}"), ("{b}", "y")]);
        assert_eq!(prompt, "x {b} / y");
    }
}
