//! A second look at a claim.
//!
//! A wrong value is nearly always a real string of its document, so finding the quote proves
//! little. Here the quote must give the value on its own, and no other passage a likelier one.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ask::{Answer, Ask};
use crate::document::Excerpt;
use crate::field::{numbers, show};
use crate::locate::{holds, locate};
use crate::{Document, LanguageModel, ModelError, Stop};

const LIKELY: f64 = 0.5;
/// Lower than [`LIKELY`], since the wordings of one answer share its probability.
const PLAUSIBLE: f64 = 1.0 / 3.0;
/// A statement has no second test, so its one must be passed clearly.
const ENTAILED: f64 = 0.9;
/// How many places in a document may speak for a claim, besides its quote.
const WITNESSES: usize = 2;
/// How many passages are searched for another answer.
const RIVALS: usize = 3;

/// Something said about a document, to be checked against it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assertion {
    form: Form,
    quote: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Form {
    Answer { question: String, value: Value },
    Statement(String),
}

/// What a second look found.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Opinion {
    /// These words bear the claim out, and none say otherwise more clearly.
    Confirmed(Evidence),
    /// Other words give another answer more clearly.
    Weakened(Evidence),
    /// The claim's own quote gives another answer.
    Refuted(Evidence),
    /// Nothing was learned.
    Unverifiable,
}

/// The words behind an [`Opinion`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The document that they are in.
    pub url: String,
    /// The words, cut from it.
    pub quote: String,
    /// The other answer that they give, if they speak against the claim.
    pub other_answer: Option<String>,
}

impl Assertion {
    /// That `value` is the answer to `question`.
    pub fn answer(question: impl Into<String>, value: Value) -> Self {
        let question = question.into();
        Self {
            form: Form::Answer { question, value },
            quote: None,
        }
    }

    /// That a sentence is true. It can be confirmed, but is never weakened or refuted.
    pub fn statement(text: impl Into<String>) -> Self {
        Self {
            form: Form::Statement(text.into()),
            quote: None,
        }
    }

    /// The words offered as proof. They count only if they are in the cited document.
    #[must_use]
    pub fn with_quote(mut self, quote: impl Into<String>) -> Self {
        self.quote = Some(quote.into());
        self
    }

    /// Checks this against the `cited` document. Passages of `others` that name its subject can
    /// confirm an answer too, but not oppose it: they may be about something else.
    ///
    /// # Errors
    ///
    /// If the model fails, or `stop` says so.
    pub fn review(
        &self,
        cited: &Document,
        others: &[Document],
        model: &dyn LanguageModel,
        stop: Stop<'_>,
    ) -> Result<Opinion, ModelError> {
        let ask = Ask { model, stop };
        let quoted = self.quote.as_deref().and_then(|quote| cited.around(quote));
        match &self.form {
            Form::Statement(text) => review_statement(ask, text, cited, quoted),
            Form::Answer { question, value } => {
                let look = Look {
                    ask,
                    question,
                    value,
                    cited,
                };
                look.review(quoted, others)
            }
        }
    }
}

fn review_statement(
    ask: Ask<'_>,
    statement: &str,
    cited: &Document,
    quoted: Option<Excerpt>,
) -> Result<Opinion, ModelError> {
    let passages = cited.ranked(statement).into_iter().take(WITNESSES);
    let passages = passages.filter_map(|(_, whole)| cited.excerpt(whole, 0..whole.text.len()));
    let figures = numbers(statement);
    for excerpt in quoted.into_iter().chain(passages) {
        let text = titled(cited, &excerpt);
        // The model overlooks a changed figure.
        let stated = numbers(&text);
        if figures.iter().all(|figure| stated.contains(figure))
            && ask.entails(&text, statement)? >= ENTAILED
        {
            return Ok(Opinion::Confirmed(evidence(cited, excerpt, None)));
        }
    }
    Ok(Opinion::Unverifiable)
}

struct Look<'a> {
    ask: Ask<'a>,
    question: &'a str,
    value: &'a Value,
    cited: &'a Document,
}

/// What one excerpt says when it is read alone.
enum Testimony {
    For(f64),
    Against(String),
    Silent,
}

impl Look<'_> {
    fn review(&self, quoted: Option<Excerpt>, others: &[Document]) -> Result<Opinion, ModelError> {
        let own_quote = quoted.as_ref().map(|excerpt| excerpt.quote.clone());
        let is_own = |excerpt: &Excerpt| Some(&excerpt.quote) == own_quote.as_ref();
        let here = self.mentions(self.cited, None).filter(|(_, e)| !is_own(e));
        let subject = Some(self.cited.subject());
        let elsewhere = others
            .iter()
            .flat_map(|other| self.mentions(other, subject));
        let witnesses = (quoted.into_iter().map(|excerpt| (self.cited, excerpt)))
            .chain(here.take(WITNESSES))
            .chain(elsewhere.take(WITNESSES));

        let (mut opinion, mut strength) = (Opinion::Unverifiable, 0.0);
        for (document, excerpt) in witnesses {
            match self.hear(document, &excerpt)? {
                Testimony::For(probability) => {
                    opinion = Opinion::Confirmed(evidence(document, excerpt, None));
                    strength = probability;
                    break;
                }
                Testimony::Against(other) if is_own(&excerpt) => {
                    opinion = Opinion::Refuted(evidence(document, excerpt, Some(other)));
                }
                Testimony::Against(_) | Testimony::Silent => {}
            }
        }
        if matches!(opinion, Opinion::Refuted(_)) {
            return Ok(opinion);
        }
        Ok(self.rival(strength)?.map_or(opinion, Opinion::Weakened))
    }

    /// The sentences that hold the value, in passages that name `subject` if one is given.
    fn mentions<'a>(
        &'a self,
        document: &'a Document,
        subject: Option<&'a str>,
    ) -> impl Iterator<Item = (&'a Document, Excerpt)> {
        (document.ranked(self.question).into_iter())
            .filter(move |(_, passage)| subject.is_none_or(|name| holds(&passage.text, name)))
            .flat_map(|(_, passage)| passage.sentences().map(move |range| (passage, range)))
            .filter(|(passage, range)| states(&passage.text[range.clone()], self.value))
            .filter_map(move |(passage, range)| Some((document, document.excerpt(passage, range)?)))
    }

    fn hear(&self, document: &Document, excerpt: &Excerpt) -> Result<Testimony, ModelError> {
        let text = titled(document, excerpt);
        let Answer::Given(answer) = self.ask.answer_again(&text, self.question)? else {
            return Ok(Testimony::Silent);
        };
        let accepted = || -> Result<bool, ModelError> {
            Ok(self.ask.accepts(&text, self.question, &show(self.value))? >= LIKELY)
        };
        if self.agrees(&answer.text) {
            let in_words = self.value.is_boolean() || states(&excerpt.text, self.value);
            if in_words && answer.probability >= PLAUSIBLE && accepted()? {
                return Ok(Testimony::For(answer.probability));
            }
        } else if answer.probability >= LIKELY
            && self.is_alike(&answer.text)
            && let Some(range) = locate(&excerpt.text, &answer.text).pop()
            && !accepted()?
        {
            return Ok(Testimony::Against(excerpt.text[range].to_owned()));
        }
        Ok(Testimony::Silent)
    }

    /// Another answer that is likelier than `strength`, from the document without the value.
    fn rival(&self, strength: f64) -> Result<Option<Evidence>, ModelError> {
        // Another item does not speak against a list.
        if self.value.is_array() || self.value.is_boolean() {
            return Ok(None);
        }
        let ranked = self.cited.ranked(self.question).into_iter();
        let without_value = ranked.filter_map(|(_, passage)| {
            let sentences = passage.sentences().map(|range| &passage.text[range]);
            let rest: Vec<_> = sentences.filter(|text| !states(text, self.value)).collect();
            (!rest.is_empty()).then(|| (passage, rest.join(" ")))
        });
        for (passage, text) in without_value.take(RIVALS) {
            let Answer::Given(answer) = self.ask.answer_again(&text, self.question)? else {
                continue;
            };
            if answer.probability > strength.max(LIKELY)
                && !self.agrees(&answer.text)
                && self.is_alike(&answer.text)
                && let Some(range) = locate(&passage.text, &answer.text).into_iter().next()
                && let Some(excerpt) = self.cited.excerpt(passage, range.clone())
                && self.ask.addresses(&excerpt.text, self.question)? >= LIKELY
            {
                let other = passage.text[range].to_owned();
                return Ok(Some(evidence(self.cited, excerpt, Some(other))));
            }
        }
        Ok(None)
    }

    /// Whether `answer` is the value, in more words or fewer.
    fn agrees(&self, answer: &str) -> bool {
        match self.value {
            Value::Bool(_) => answer.eq_ignore_ascii_case(&show(self.value)),
            value => states(answer, value) || holds(&show(value), answer),
        }
    }

    /// Whether `answer` could be a value of the same field: a name is no rival to a date.
    fn is_alike(&self, answer: &str) -> bool {
        let (ours, theirs) = (figure_forms(&show(self.value)), figure_forms(answer));
        ours.is_empty() == theirs.is_empty() && ours.iter().all(|form| theirs.contains(form))
    }
}

/// For each word with a digit, whether it has a letter, a dot and a hyphen inside.
fn figure_forms(text: &str) -> Vec<[bool; 3]> {
    (text.split_whitespace())
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
        .map(|word| {
            [
                word.contains(char::is_alphabetic),
                word.contains('.'),
                word.contains('-'),
            ]
        })
        .collect()
}

/// Whether `value` stands in `text`.
fn states(text: &str, value: &Value) -> bool {
    match value {
        Value::String(words) => holds(text, words) || holds(text, &format!("v{words}")),
        Value::Number(number) => number.as_f64().is_some_and(|n| numbers(text).contains(&n)),
        Value::Array(items) => !items.is_empty() && items.iter().all(|item| states(text, item)),
        _ => false,
    }
}

/// A sentence often calls its subject "it".
fn titled(document: &Document, excerpt: &Excerpt) -> String {
    format!("{}\n{}", document.subject(), excerpt.text)
}

fn evidence(document: &Document, excerpt: Excerpt, other_answer: Option<String>) -> Evidence {
    Evidence {
        url: document.url().to_owned(),
        quote: excerpt.quote,
        other_answer,
    }
}
