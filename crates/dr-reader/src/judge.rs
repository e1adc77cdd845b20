//! The embedded model as the judge of a report's citations.

use std::fmt;

use dr_agent::{CallContext, Halt, async_trait};
use dr_check::{Fact, Judge, JudgeError, Judgement, Question, Quote, Stance, overlap};

use crate::ask::Ask;
use crate::model::{LanguageModel, ModelError};
use crate::shared::SharedModel;

/// Changes with the prompt, the passages, the weights or the thresholds, so that cached answers lapse.
const METHOD: u32 = 1;
/// A sentence and its passages have about this many words, which leaves room in a prompt.
const WORDS_IN_PROMPT: usize = 270;
/// A claim that is borne out is mostly borne out by this many sentences.
const BEST_PASSAGES: usize = 3;
const SURE_SUPPORT: f64 = 0.73;
/// How sure the model must be that the passages say otherwise, and then the best two alone.
const SURE_CONTRADICTION: (f64, f64) = (0.5, 0.9);
/// A passage that shares less with a claim is about something else, and contradicts nothing.
const SAME_TOPIC: f64 = 0.5;

/// A [`Judge`] that needs only a small model. It says `supported` or `contradicted` when it is
/// sure, and otherwise `unsure`. It reads English.
///
/// Its score weighs the model's answer, which sees what is contradicted, with the words that the
/// source lacks, which the model overlooks. It is fitted for the model of
/// [`Hub::for_judge`](crate::Hub::for_judge).
#[derive(Clone)]
pub struct ReaderJudge {
    model: SharedModel,
    name: String,
}

impl ReaderJudge {
    /// A judge whose answers are cached under `name`, which must tell `model` from any other.
    pub fn new(model: impl LanguageModel + 'static, name: impl Into<String>) -> Self {
        Self {
            model: SharedModel::new(model),
            name: name.into(),
        }
    }
}

impl fmt::Debug for ReaderJudge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReaderJudge")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

#[async_trait]
impl Judge for ReaderJudge {
    fn id(&self) -> String {
        format!("reader {METHOD} {}", self.name)
    }

    async fn judge(
        &self,
        questions: &[Question],
        context: &CallContext,
    ) -> Result<Vec<Judgement>, JudgeError> {
        let questions = questions.to_vec();
        let work = self.model.run(move |model, stop| {
            let judge = |question| judgement(Ask { model, stop }, question);
            questions.iter().map(judge).collect()
        });
        tokio::select! {
            biased;
            () = context.interrupt.raised() => Err(Halt::Interrupted.into()),
            done = work => done.map_err(|error| Halt::Unusable(error.to_string()).into()),
        }
    }
}

/// Each sentence is a fact, and the whole is as good as the worst.
fn judgement(ask: Ask<'_>, question: &Question) -> Result<Judgement, ModelError> {
    if !is_readable(&question.statement) {
        let fact = Fact::new(&question.statement, Stance::Unsure, Vec::new());
        return Ok(Judgement::new(vec![fact]));
    }
    let sentences = question.sentences().into_iter();
    let judged = sentences.map(|sentence| fact(ask, question, sentence));
    let (facts, scores): (Vec<_>, Vec<_>) = judged.collect::<Result<_, _>>()?;
    let mut judgement = Judgement::new(facts);
    judgement.support_score = scores.into_iter().reduce(f64::min);
    Ok(judgement)
}

/// The model has no tokens for other scripts, and would agree with what it cannot see.
fn is_readable(text: &str) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    letters().filter(|&c| c > 'ɏ').count() * 5 < letters().count()
}

fn fact(ask: Ask<'_>, question: &Question, sentence: &str) -> Result<(Fact, f64), ModelError> {
    let room = WORDS_IN_PROMPT.saturating_sub(sentence.split_whitespace().count());
    let passages = question.closest(sentence, room);
    let best = |count: usize| &passages[..count.min(passages.len())];
    if passages.is_empty() {
        return Ok((Fact::new(sentence, Stance::Unsure, Vec::new()), 0.0));
    }
    let answer = ask.compares(&Quote::joined(&passages), sentence)?;
    let signs = Signs {
        follows: answer.follows,
        overlap: overlap(sentence, &Quote::joined(best(BEST_PASSAGES))),
        missing_names: missing_names(question, sentence),
        is_faulted: question.is_faulted,
    };
    let score = signs.score();
    let is_contradicted = || {
        let closest = Quote::joined(best(2));
        Ok(answer.is_ruled_out >= SURE_CONTRADICTION.0
            && overlap(sentence, &closest) >= SAME_TOPIC
            && ask.compares(&closest, sentence)?.is_ruled_out >= SURE_CONTRADICTION.1)
    };
    let fact = if score >= SURE_SUPPORT && answer.follows > 0.5 {
        Fact::new(sentence, Stance::Supported, telling(&passages, sentence))
    } else if is_contradicted()? {
        Fact::new(sentence, Stance::Contradicted, telling(best(2), sentence))
    } else {
        Fact::new(sentence, Stance::Unsure, best(1).to_vec())
    };
    Ok((fact, score))
}

/// What speaks for or against one sentence.
struct Signs {
    follows: f64,
    overlap: f64,
    missing_names: usize,
    is_faulted: bool,
}

impl Signs {
    /// A logistic regression; `docs/check.md` says on what.
    fn score(&self) -> f64 {
        let follows = self.follows.clamp(1e-4, 1.0 - 1e-4);
        let sum = -2.14 + 0.35 * (follows / (1.0 - follows)).ln() + 3.32 * self.overlap
            - 0.48 * self.missing_names.min(2) as f64
            - 1.57 * f64::from(self.is_faulted);
        1.0 / (1.0 + (-sum).exp())
    }
}

/// How many capitalised words after the first stand nowhere in the sources.
fn missing_names(question: &Question, sentence: &str) -> usize {
    let words = sentence
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    // A word that overlaps with itself is no stop word.
    let names = words
        .skip(1)
        .filter(|word| word.starts_with(char::is_uppercase) && overlap(word, word) > 0.0);
    names.filter(|name| question.overlap(name) == 0.0).count()
}

/// Those of the passages that each bring a word of the sentence that no better one has.
fn telling(passages: &[Quote], sentence: &str) -> Vec<Quote> {
    let (mut kept, mut covered) = (Vec::new(), -1.0);
    for passage in passages {
        kept.push(passage.clone());
        match overlap(sentence, &Quote::joined(&kept)) {
            more if more > covered => covered = more,
            _ => drop(kept.pop()),
        }
    }
    kept
}
