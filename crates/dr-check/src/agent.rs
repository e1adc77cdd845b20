//! An agent as the judge.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::{CallContext, Dispatcher, Role, async_trait};
use dr_text::{extract_json_where, fence};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::case::find;
use crate::judge::{Fact, Judge, JudgeError, Judgement, Stance};
use crate::passages::closest;
use crate::question::Question;
use crate::source::{CitedSource, Quote};

const QUESTIONS_PER_CALL: usize = 12;
/// How much of its sources one call shows: about 20,000 tokens.
const SOURCE_BYTES_PER_CALL: usize = 80_000;
const BYTES_PER_WORD: usize = 7;

/// A [`Judge`] on any agent runtime, in the role `judge`. The agent is shown the sources, and gets
/// no tools of ours and no web.
#[derive(Debug)]
pub struct AgentJudge {
    dispatcher: Arc<Dispatcher>,
    folder: PathBuf,
    calls_at_once: usize,
    variant: String,
}

impl AgentJudge {
    /// One that makes a call at a time. The agent starts in `folder`, where it needs nothing.
    pub fn new(dispatcher: Arc<Dispatcher>, folder: impl Into<PathBuf>) -> Self {
        Self {
            dispatcher,
            folder: folder.into(),
            calls_at_once: 1,
            variant: String::new(),
        }
    }

    /// Makes this many calls at once.
    #[must_use]
    pub fn with_calls_at_once(mut self, calls: usize) -> Self {
        self.calls_at_once = calls;
        self
    }

    /// Adds to its [`id`](Judge::id) what the names of the runtime and the model do not tell, such
    /// as the command or the server.
    #[must_use]
    pub fn with_variant(mut self, variant: impl Into<String>) -> Self {
        self.variant = variant.into();
        self
    }
}

#[async_trait]
impl Judge for AgentJudge {
    fn id(&self) -> String {
        let (runtime, model) = (
            self.dispatcher.runtime().name(),
            self.dispatcher.models().get(Role::Judge),
        );
        dr_store::digest(
            json!([
                runtime,
                model,
                self.variant,
                include_str!("../prompts/judge.md")
            ])
            .to_string(),
        )
    }

    fn questions_per_call(&self) -> usize {
        QUESTIONS_PER_CALL
    }

    fn calls_at_once(&self) -> usize {
        self.calls_at_once
    }

    async fn judge(
        &self,
        questions: &[Question],
        context: &CallContext,
    ) -> Result<Vec<Judgement>, JudgeError> {
        let brief = Brief::new(questions);
        let mut call = self
            .dispatcher
            .prepare(Role::Judge, brief.prompt(), &self.folder);
        call.input = json!({"sources": brief.sources_as_json(), "claims": brief.claims()});
        // A reply whose only fault is in its quotes is sent back once, and stands if none better comes.
        let mut first = None;
        let parse = |reply: &str| {
            let judgements = brief.parse(reply)?;
            match complaint(questions, &judgements).filter(|_| first.is_none()) {
                None => Ok(judgements),
                Some(complaint) => {
                    first = Some(judgements);
                    Err(complaint)
                }
            }
        };
        match self.dispatcher.ask(call, context, parse).await? {
            Ok(judgements) => Ok(judgements),
            Err(why) => first.ok_or_else(|| JudgeError::Failed(why.to_string())),
        }
    }
}

/// What one call is shown.
struct Brief<'a> {
    questions: &'a [Question],
    sources: Vec<Shown<'a>>,
}

struct Shown<'a> {
    id: String,
    address: &'a str,
    text: String,
    is_whole: bool,
}

#[derive(Deserialize)]
struct Reply {
    claims: Vec<ClaimReply>,
}

#[derive(Deserialize)]
struct ClaimReply {
    id: Value,
    facts: Vec<FactReply>,
}

#[derive(Deserialize)]
struct FactReply {
    fact: String,
    stance: Stance,
    quotes: Option<Vec<QuoteReply>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum QuoteReply {
    Bare(String),
    Placed {
        source: Option<String>,
        quote: String,
    },
}

impl<'a> Brief<'a> {
    fn new(questions: &'a [Question]) -> Self {
        let mut cited: Vec<_> = questions
            .iter()
            .flat_map(|question| &question.sources)
            .collect();
        // The short ones come first, and leave what they do not need to the long ones.
        cited.sort_by_key(|source| (source.text.text().len(), &source.address));
        cited.dedup_by_key(|source| &source.address);
        let (mut sources, mut left) = (Vec::new(), SOURCE_BYTES_PER_CALL);
        for (index, source) in cited.iter().enumerate() {
            let share = left / (cited.len() - index);
            let is_whole = source.text.text().len() <= share;
            let text = match is_whole {
                true => source.text.text().to_owned(),
                false => excerpts(source, questions, share / BYTES_PER_WORD),
            };
            left = left.saturating_sub(text.len().min(share));
            sources.push(Shown {
                id: format!("S{}", index + 1),
                address: &source.address,
                text,
                is_whole,
            });
        }
        Self { questions, sources }
    }

    fn cited_by(&self, question: &Question) -> impl Iterator<Item = &Shown<'a>> {
        (self.sources.iter())
            .filter(|shown| question.sources().any(|source| source.0 == shown.address))
    }

    fn claims(&self) -> Vec<Value> {
        let claim = |(id, question): (usize, &Question)| {
            let sources: Vec<_> = self.cited_by(question).map(|shown| &shown.id).collect();
            json!({"id": id, "claim": question.statement, "context": question.context, "sources": sources})
        };
        (1..).zip(self.questions).map(claim).collect()
    }

    fn sources_as_json(&self) -> Vec<Value> {
        let source = |it: &Shown<'_>| json!({"id": it.id, "address": it.address, "text": it.text});
        self.sources.iter().map(source).collect()
    }

    fn prompt(&self) -> String {
        let source = |it: &Shown<'_>| {
            format!(
                "## {}\n\n{}",
                it.id,
                fence(&format!("{}\n\n{}", it.address, it.text))
            )
        };
        let claims: Vec<_> = self.claims().iter().map(Value::to_string).collect();
        format!(
            include_str!("../prompts/judge.md"),
            sources = Vec::from_iter(self.sources.iter().map(source)).join("\n\n"),
            claims = fence(&claims.join("\n")),
        )
    }

    fn parse(&self, reply: &str) -> Result<Vec<Judgement>, String> {
        let json = extract_json_where(reply, |json| json["claims"].is_array());
        let json =
            json.map_err(|error| format!("it has no object with a list of `claims`: {error}"))?;
        let Reply { claims } = serde_json::from_value(json).map_err(|error| error.to_string())?;
        let mut facts = BTreeMap::<String, Vec<Fact>>::new();
        for claim in claims {
            let id = claim.id.to_string().replace('"', "");
            facts
                .entry(id)
                .or_default()
                .extend(claim.facts.into_iter().map(|fact| self.fact(fact)));
        }
        let judgement = |(id, question): (usize, &Question)| {
            let facts = facts
                .remove(&id.to_string())
                .filter(|facts| !facts.is_empty());
            let mut judgement =
                Judgement::new(facts.ok_or(format!("it has no facts for claim {id}"))?);
            judgement.is_from_excerpts = self.cited_by(question).any(|shown| !shown.is_whole);
            Ok(judgement)
        };
        (1..).zip(self.questions).map(judgement).collect()
    }

    fn fact(&self, reply: FactReply) -> Fact {
        let quote = |reply| match reply {
            QuoteReply::Bare(quote) => Quote::new("", quote),
            QuoteReply::Placed { source, quote } => {
                let named = self
                    .sources
                    .iter()
                    .find(|it| Some(&it.id) == source.as_ref());
                Quote::new(named.map_or("", |it| it.address), quote)
            }
        };
        let quotes = reply.quotes.into_iter().flatten().map(quote);
        Fact::new(reply.fact, reply.stance, quotes.collect())
    }
}

/// The passages of a long source that are closest to each of its claims, in the source's order.
fn excerpts(source: &Arc<CitedSource>, questions: &[Question], words: usize) -> String {
    let cites = |question: &&Question| question.sources.iter().any(|it| Arc::ptr_eq(it, source));
    let citing: Vec<_> = questions.iter().filter(cites).collect();
    let text = source.text.text();
    // The opening says what the source is, and is all that a claim in another language gets.
    let mut ranges = BTreeMap::from([(0, text.floor_char_boundary(words * BYTES_PER_WORD / 10))]);
    for question in &citing {
        let one = std::slice::from_ref(source);
        for quote in closest(
            one,
            &question.statement,
            &question.context,
            words * 9 / 10 / citing.len(),
        ) {
            let start = quote.start.unwrap_or(0);
            let end = ranges.entry(start).or_default();
            *end = (start + quote.text.len()).max(*end);
        }
    }
    let (mut shown, mut at) = (String::new(), 0);
    for (start, end) in ranges {
        if start > at && !text[at..start].trim().is_empty() {
            shown += "\n[…]\n";
            at = start;
        }
        shown += &text[at..end.max(at)];
        at = end.max(at);
    }
    shown
}

/// What to tell a judge that took a side on words that are not there.
fn complaint(questions: &[Question], judgements: &[Judgement]) -> Option<String> {
    let mut faults = Vec::new();
    for ((id, question), judgement) in (1..).zip(questions).zip(judgements) {
        let takes_a_side =
            |fact: &&Fact| matches!(fact.stance, Stance::Supported | Stance::Contradicted);
        for fact in judgement.facts.iter().filter(takes_a_side) {
            if fact.quotes.is_empty() {
                faults.push(format!("claim {id}: no quote for {:?}", fact.text));
            }
            let invented = fact
                .quotes
                .iter()
                .filter(|quote| find(&question.sources, quote).is_none());
            faults.extend(
                invented.map(|quote| format!("claim {id}: {:?} is not in its sources", quote.text)),
            );
        }
    }
    let advice = "Copy the words exactly, or say not_stated. Answer for every claim again.";
    (!faults.is_empty()).then(|| format!("{}\n{advice}", faults.join("\n")))
}
