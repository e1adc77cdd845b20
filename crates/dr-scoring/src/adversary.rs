//! The first stage of reading an adversary's reply: repair, validate, match.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use thiserror::Error;

use crate::{
    Claim, DEFAULT_DELTA, DropReason, Dropped, Record, SchemaError, Verdict, Verdicts,
    matching::{Answer, Matcher},
    record::OUR_FIELDS,
    schema::{Allowance, Schema},
    text::{first_few, is_blank},
};

/// The JSON Schema of a reply, for a project that has none of its own.
pub const DEFAULT_ADVERSARY_SCHEMA: &str = include_str!("../adversary-schema.json");

/// A reply of which nothing can be used. The message is fit to send back to the model.
#[derive(Debug, Clone, PartialEq, Eq, Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReplyError {
    /// It is not an array.
    #[error("the reply must be a JSON array with one verdict object for each claim")]
    NotAnArray,
    /// It has verdicts, and none is valid.
    #[error("no verdict fits the schema: {}", first_few(.0))]
    NoneValid(Vec<Dropped>),
}

/// What an adversary's verdicts must look like. It is compiled on first use, once for all clones.
#[derive(Debug, Clone)]
pub struct AdversarySchema {
    schema: Schema,
}

impl Default for AdversarySchema {
    /// [`DEFAULT_ADVERSARY_SCHEMA`].
    fn default() -> Self {
        // A test holds the file to being valid JSON.
        Self::new(serde_json::from_str(DEFAULT_ADVERSARY_SCHEMA).unwrap_or(Value::Bool(true)))
    }
}

impl AdversarySchema {
    /// A project's own schema, of the whole array or of one verdict.
    ///
    /// Whatever it says, a verdict may have `entity`, `facts` and `evidence_url`, needs no `task_id` for a
    /// claim that has none, and must name a field, a claim and one of the four verdicts.
    pub fn new(schema: Value) -> Self {
        Self {
            schema: Schema::new(schema),
        }
    }

    /// The schema as given, to show to the adversary.
    pub fn as_value(&self) -> &Value {
        self.schema.source()
    }

    /// Compiles the schema now. If it does not compile, [`read`](Self::read) uses the default one.
    ///
    /// # Errors
    ///
    /// The schema does not compile.
    pub fn compile(&self) -> Result<(), SchemaError> {
        self.schema.compile()
    }

    /// Repairs each verdict of `reply`, validates it alone, and matches it to one of `claims`.
    ///
    /// An objection with no evidence becomes `unverifiable`, and a weakening with no
    /// `confidence_delta` gets [`DEFAULT_DELTA`]. Verdicts match by task, field and claim text,
    /// then by `entity`. Claims that still read the same are answered in order if each has a
    /// verdict, and otherwise stay pending. Of two verdicts on one claim the first counts.
    ///
    /// # Errors
    ///
    /// The reply has verdicts and none is valid, or it is neither an array, a lone verdict, nor
    /// `{"verdicts": [...]}`. An empty array is no error.
    pub fn read(&self, reply: &Value, claims: &[Claim]) -> Result<Verdicts, ReplyError> {
        let items = verdicts_in(reply).ok_or(ReplyError::NotAnArray)?;
        let fallback = self.compile().is_err().then(Self::default);
        let schema = fallback.as_ref().unwrap_or(self);

        let matcher = Matcher::new(claims);
        let mut answers = Vec::new();
        let mut dropped = Vec::new();
        for (index, item) in items.iter().enumerate() {
            match schema.answer(index, item, &matcher) {
                Ok(answer) => answers.push(answer),
                Err(problem) => dropped.push(Dropped {
                    index,
                    reason: DropReason::Invalid(problem),
                }),
            }
        }
        if answers.is_empty() && !dropped.is_empty() {
            return Err(ReplyError::NoneValid(dropped));
        }
        let matched = matcher.assign(answers, &mut dropped);
        Ok(Verdicts::new(claims, matched, dropped))
    }

    fn answer(&self, index: usize, item: &Value, matcher: &Matcher<'_>) -> Result<Answer, String> {
        let mut record = Record::try_from(item.clone()).map_err(|_| {
            "it must be an object with `field_name`, `claim_text` and a `verdict` of confirmed, weakened, refuted or unverifiable"
        })?;
        let lacked_evidence = repair(&mut record);
        let candidates = matcher.candidates(&record);

        let verdict = Value::Object(record.fields.clone());
        let allowance = Allowance {
            extra: &[
                "entity",
                "facts",
                "evidence_url",
                "task_id",
                "adversary_evidence",
                "confidence_delta",
            ],
            free: if matcher.any_without_task(&candidates) {
                &["task_id"]
            } else {
                &[]
            },
            markers: false,
        };
        let faults = self
            .schema
            .faults(&verdict, allowance)
            .map_err(|error| error.to_string())?;
        if faults.is_empty() {
            return Ok(Answer {
                index,
                record,
                lacked_evidence,
                candidates,
            });
        }
        Err(faults
            .into_iter()
            .take(3)
            .map(|fault| fault.message)
            .collect::<Vec<_>>()
            .join(", "))
    }
}

/// Some models answer one claim with one object, and structured output cannot be a bare array.
fn verdicts_in(reply: &Value) -> Option<&[Value]> {
    if reply.get("verdict").is_some() {
        return Some(std::slice::from_ref(reply));
    }
    let list = reply.get("verdicts").unwrap_or(reply);
    list.as_array().map(Vec::as_slice)
}

/// Gives the original verdict if it was downgraded for want of evidence.
fn repair(record: &mut Record) -> Option<Verdict> {
    // Models write null for "does not apply", which these optional fields do not always allow.
    let optional = ["entity", "evidence_url", "facts", "verification_mode"];
    record.fields.retain(|key, value| {
        let unset = optional.contains(&key.as_str()) && is_blank(value);
        !unset && !OUR_FIELDS.contains(&key.as_str())
    });

    let verdict = record.verdict;
    if verdict.objects() && record.fields.get("adversary_evidence").is_none_or(is_blank) {
        record.set_verdict(Verdict::Unverifiable);
        return Some(verdict);
    }
    record.set_verdict(verdict);
    if verdict == Verdict::Weakened
        && record
            .fields
            .get("confidence_delta")
            .is_none_or(Value::is_null)
    {
        record.set("confidence_delta", DEFAULT_DELTA);
    }
    None
}
