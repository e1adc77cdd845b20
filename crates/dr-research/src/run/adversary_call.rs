//! One call to the adversary, from claims to checked verdicts.

use dr_agent::{Answer, CallContext};
use dr_evidence::Texts;
use dr_scoring::{AdversarySchema, Claim, Record, StoredClaim, Verdicts};
use serde_json::Value;

use super::call_output::CallOutput;
use super::resumable_call::{CallResult, ResumableCall, Unfinished};
use crate::quotes::{self, grounding, load_texts};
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
        let (challenge, mut texts) = self.checked(runner, context).await?;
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
            output,
        } = self
            .call
            .run(ask, |output| self.check(output, &challenge.claims))
            .await?;
        let result = match result {
            Ok(verdicts) if verdicts.is_empty() => {
                Err("it gave no verdict on the claims that it was sent".into())
            }
            Ok(verdicts) => {
                let verdicts = verdicts.against(challenge.refutations);
                let reading = texts.add(&*runner.sources, verdicts.urls());
                quotes::unless_interrupted(reading, &context.interrupt).await?;
                Ok(verdicts.judge_quotes(|url, quote| grounding(&texts.find(url, quote))))
            }
            Err(why) => Err(why),
        };
        Ok(CallResult {
            result,
            asked_twice,
            output,
        })
    }

    /// Looks for each quote again, so that a verdict is on the source as it is now.
    async fn checked(
        &self,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<(Challenge, Texts), Unfinished> {
        let mut challenge = self.challenge.clone();
        let urls = challenge
            .claims
            .iter()
            .flat_map(Claim::urls)
            .map(str::to_owned)
            .collect();
        let texts = load_texts(&*runner.sources, urls, &context.interrupt).await?;
        let check = |claim| quotes::check(&texts, StoredClaim::new(claim, None)).claim;
        challenge.claims = challenge.claims.into_iter().map(check).collect();
        Ok((challenge, texts))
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
