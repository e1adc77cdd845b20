//! The loop of one call: ask the model, run its tools, and ask again.

use std::time::Duration;

use dr_agent::{Access, AgentEvent, Budget, Call, CallContext, CallError, Reply};

use crate::allowance::Allowance;
use crate::client::Client;
use crate::conversation::Conversation;
use crate::tools::Toolbox;
use crate::turn::{Flaw, Outcome, Tokens};
use crate::wire::Request;
use crate::{Endpoint, Price};

/// The waits before a request is repeated, when the server states none.
const RETRY_WAITS: [Duration; 3] = [
    Duration::from_secs(1),
    Duration::from_secs(4),
    Duration::from_secs(16),
];
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(60);
/// From here on, the model is told how many turns it has left.
const LAST_TURNS: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) turns: u32,
    pub(crate) output_tokens: Option<u32>,
}

pub(crate) struct Session<'a> {
    pub(crate) call: &'a Call,
    pub(crate) context: &'a CallContext,
    pub(crate) client: &'a Client,
    pub(crate) endpoint: &'a Endpoint,
    pub(crate) limits: Limits,
    pub(crate) model: &'a str,
    pub(crate) price: Option<Price>,
    pub(crate) time: Allowance<'a>,
}

impl Session<'_> {
    pub(crate) async fn run(mut self) -> Result<Reply, CallError> {
        let mut tools = Toolbox::new(self.call, self.context, self.endpoint)?;
        let result = self.converse(&mut tools).await;
        let denied = tools.into_denied();
        match result {
            Ok(text) => {
                let mut reply = Reply::new(text);
                reply.denied_tools = denied;
                Ok(reply)
            }
            Err(CallError::Crashed(why)) if !denied.is_empty() => Err(CallError::Crashed(format!(
                "{why}; it was denied {}",
                denied.join(", ")
            ))),
            Err(error) => Err(error),
        }
    }

    async fn converse(&mut self, tools: &mut Toolbox<'_>) -> Result<String, CallError> {
        let (system, definitions) = (system_prompt(self.call, tools), tools.definitions());
        let mut conversation = Conversation::new(&self.call.prompt);
        let mut was_spoiled = false;
        for turns_left in (0..self.limits.turns).rev() {
            let request = Request {
                model: self.model,
                system: &system,
                tools: &definitions,
                messages: conversation.messages(),
                max_output_tokens: self.limits.output_tokens,
            };
            let is_under_way = turns_left + 1 < self.limits.turns;
            match self.request(&request, is_under_way).await? {
                Outcome::Said(said) if said.calls.is_empty() => return Ok(said.text),
                Outcome::Said(_) if turns_left == 0 => break,
                Outcome::Said(said) => {
                    was_spoiled = false;
                    let bytes = conversation.result_bytes();
                    let mut results = tools.run(&said.calls, bytes, &mut self.time).await?;
                    if turns_left <= LAST_TURNS
                        && let Some(last) = results.last_mut()
                    {
                        last.push_str("\n\n");
                        *last +=
                            &format!(include_str!("../prompts/last_turns.md"), turns = turns_left);
                    }
                    conversation.add_tool_use(said, results);
                }
                // Models often have nothing to add once the file that was asked for is written.
                Outcome::Spoiled(Flaw::Empty) if tools.wrote_output() => return Ok(String::new()),
                Outcome::Spoiled(flaw) if was_spoiled => {
                    let flaw = flaw.describe();
                    return Err(CallError::Crashed(format!(
                        "the model's reply {flaw}, though it was asked again"
                    )));
                }
                Outcome::Spoiled(flaw) => {
                    was_spoiled = true;
                    conversation.add_correction(flaw.correction());
                }
                Outcome::ContextFull(said) => {
                    if !conversation.shrink() {
                        let model = self.model;
                        return Err(CallError::Crashed(format!(
                            "the work does not fit the context of {model} ({said})"
                        )));
                    }
                    let role = self.call.role;
                    let warning = format!(
                        "the {role}'s context was full; it carries on from a shortened record"
                    );
                    self.context.events.emit(&AgentEvent::Warning(warning));
                }
                Outcome::Stopped(reason) => {
                    return Err(CallError::Crashed(format!(
                        "the model's reply was stopped: {reason}"
                    )));
                }
            }
        }
        Err(CallError::Crashed(format!(
            "the model gave no answer in {} turns",
            self.limits.turns
        )))
    }

    /// A rate limit goes to the dispatcher, which starts the call over. That would throw away a
    /// conversation that is under way and paid for, so short waits are sat out here first.
    async fn request(
        &mut self,
        request: &Request<'_>,
        is_under_way: bool,
    ) -> Result<Outcome, CallError> {
        let mut waits = RETRY_WAITS.into_iter().filter(|_| is_under_way);
        loop {
            let response = self.client.complete(request);
            let (message, retry_after) = match self.time.limit(response).await? {
                Ok(turn) => {
                    self.account(turn.tokens, matches!(turn.outcome, Outcome::Said(_)))?;
                    return Ok(turn.outcome);
                }
                Err(CallError::RateLimited {
                    message,
                    retry_after,
                    ..
                }) => (message, retry_after),
                Err(error) => return Err(error),
            };
            let wait = waits.next().map(|wait| retry_after.unwrap_or(wait));
            let Some(wait) = wait.filter(|wait| *wait <= LONGEST_RETRY_WAIT) else {
                return Err(CallError::rate_limited_for(message, retry_after));
            };
            self.context
                .events
                .emit(&AgentEvent::rate_limited(message, wait));
            self.time.pause(wait).await?;
        }
    }

    fn account(&self, tokens: Option<Tokens>, was_billed: bool) -> Result<(), CallError> {
        match tokens {
            Some(tokens) => {
                let mut usage = tokens.usage();
                usage.cost_usd = self.price.map(|price| price.of(tokens));
                self.context.spend(usage);
            }
            None if was_billed && self.context.budget() != Budget::default() => {
                let server = self.endpoint;
                return Err(CallError::Unusable(format!(
                    "{server} does not report token use, so a cap could not be kept"
                )));
            }
            None => {}
        }
        Ok(())
    }
}

fn system_prompt(call: &Call, tools: &Toolbox<'_>) -> String {
    let access = match &call.access {
        Access::Output(path) => {
            format!(include_str!("../prompts/output.md"), path = path.display())
        }
        Access::Folder => include_str!("../prompts/folder.md").into(),
        _ => include_str!("../prompts/read_only.md").into(),
    };
    format!(
        include_str!("../prompts/system.md"),
        role = call.role,
        folder = tools.folder().display(),
        access = access.trim_end(),
    )
}
