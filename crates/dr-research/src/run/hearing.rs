//! One call to the adversary, from claims to checked verdicts.

use dr_agent::{Answer, CallContext};
use dr_scoring::{AdversarySchema, Claim, Grounding, Record, Verdicts};
use serde_json::Value;

use super::exchange::{Concluded, Delivery, Exchange, Unfinished};
use super::grounding::Texts;
use crate::{Challenge, Runner};

pub(crate) struct Hearing {
    pub(crate) challenge: Challenge,
    pub(crate) schema: AdversarySchema,
    pub(crate) exchange: Exchange,
}

impl Hearing {
    pub(crate) async fn hold(
        &self,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<Concluded<Vec<Record>>, Unfinished> {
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
        let Concluded {
            result,
            asked_twice,
        } = self
            .exchange
            .conduct(ask, |delivery| self.check(delivery, &challenge.claims))
            .await?;
        let result =
            match result {
                Ok(verdicts) if verdicts.is_empty() => {
                    Err("it gave no verdict on the claims that it was sent".into())
                }
                Ok(verdicts) => {
                    let urls = verdicts.urls().into_iter().map(str::to_owned).collect();
                    let texts = Texts::load(&runner.sources, urls, &context.interrupt).await?;
                    Ok(verdicts
                        .judge(|url, evidence| texts.ground(url, dr_text::quotations(evidence))))
                }
                Err(why) => Err(why),
            };
        Ok(Concluded {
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
        let texts = Texts::load(&runner.sources, urls.collect(), &context.interrupt).await?;
        for claim in challenge
            .claims
            .iter_mut()
            .filter(|claim| is_unchecked(claim))
        {
            claim.grounding = texts.ground(&claim.source_url, claim.source_quote.as_deref());
        }
        Ok(challenge)
    }

    fn check(&self, delivery: &Delivery, claims: &[Claim]) -> Result<Verdicts, String> {
        if !matches!(delivery.answer, Answer::Reply(_)) {
            return Err("the call did not finish".into());
        }
        let is_verdicts = |value: &Value| {
            value
                .as_array()
                .is_some_and(|items| items.iter().all(Value::is_object))
        };
        (delivery.json(is_verdicts))
            .and_then(|reply| (self.schema.read(&reply, claims)).map_err(|why| why.to_string()))
            .map_err(|why| format!("Adversary output malformed, claims unverified: {why}"))
    }
}
