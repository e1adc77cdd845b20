//! One call to the adversary, from claims to checked verdicts.

use dr_agent::{Answer, CallContext};
use dr_scoring::{AdversarySchema, Claim, Grounding, Record, Verdicts};
use serde_json::Value;

use super::quotes::{grounding, load_texts};
use super::resumable_call::{CallOutput, CallResult, ResumableCall, Unfinished};
use crate::{Challenge, Runner};

pub(crate) struct AdversaryCall {
    pub(crate) challenge: Challenge,
    pub(crate) schema: AdversarySchema,
    pub(crate) call: ResumableCall,
}

impl AdversaryCall {
    pub(crate) async fn run(
        &self,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<CallResult<Vec<Record>>, Unfinished> {
        let challenge = self.grounded(runner, context).await?;
        let ask = |correction: Option<_>| {
            let attempt = self.challenge.attempt + u32::from(correction.is_some());
            let challenge = Challenge {
                attempt,
                correction,
                ..challenge.clone()
            };
            async move { runner.team.adversary.challenge(&challenge, context).await }
        };
        let CallResult {
            result,
            asked_twice,
        } = self
            .call
            .run(ask, |output| self.check(output, &challenge.claims))
            .await?;
        let result = match result {
            Ok(verdicts) if verdicts.is_empty() => {
                Err("it gave no verdict on the claims that it was sent".into())
            }
            Ok(verdicts) => {
                let urls = verdicts.urls().into_iter().map(str::to_owned).collect();
                let texts = load_texts(&*runner.sources, urls, &context.interrupt).await?;
                Ok(verdicts.judge(|url, evidence| grounding(&texts.find_evidence(url, evidence))))
            }
            Err(why) => Err(why),
        };
        Ok(CallResult {
            result,
            asked_twice,
        })
    }

    /// Looks for the quotes that no one has yet: another tool's, or those of an offline run.
    async fn grounded(
        &self,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<Challenge, Unfinished> {
        let mut challenge = self.challenge.clone();
        let is_unchecked = |claim: &Claim| claim.grounding == Grounding::Unchecked;
        let urls = challenge
            .claims
            .iter()
            .filter(|claim| is_unchecked(claim))
            .map(|claim| claim.source_url.clone());
        let texts = load_texts(&*runner.sources, urls.collect(), &context.interrupt).await?;
        for claim in challenge
            .claims
            .iter_mut()
            .filter(|claim| is_unchecked(claim))
        {
            claim.grounding =
                grounding(&texts.find_any(&claim.source_url, claim.source_quote.as_deref()));
        }
        Ok(challenge)
    }

    fn check(&self, output: &CallOutput, claims: &[Claim]) -> Result<Verdicts, String> {
        if !matches!(output.answer, Answer::Reply(_)) {
            return Err("the call did not finish".into());
        }
        let is_verdicts = |value: &Value| {
            value
                .as_array()
                .is_some_and(|items| items.iter().all(Value::is_object))
        };
        (output.json(is_verdicts))
            .and_then(|reply| (self.schema.read(&reply, claims)).map_err(|why| why.to_string()))
            .map_err(|why| format!("Adversary output malformed, claims unverified: {why}"))
    }
}
