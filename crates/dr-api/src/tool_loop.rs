//! The loop of one call: ask the model, run its tools, and ask again.

use std::time::Duration;

use dr_agent::{Access, AgentEvent, Budget, Call, CallContext, CallError, Reply};

use crate::call_as_text::is_call_as_text;
use crate::client::Client;
use crate::conversation::Conversation;
use crate::lost_prompt::{Count, CountHistory, words};
use crate::message::Request;
use crate::reply_limit::ReplyLimit;
use crate::time_left::TimeLeft;
use crate::tools::Toolbox;
use crate::turn::{Flaw, Outcome, Tokens, Turn};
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

/// What one call needs from its first request to its answer.
pub(crate) struct ToolLoop<'a> {
    pub(crate) call: &'a Call,
    pub(crate) context: &'a CallContext,
    pub(crate) client: &'a Client,
    pub(crate) endpoint: &'a Endpoint,
    pub(crate) limits: Limits,
    pub(crate) model: &'a str,
    pub(crate) price: Option<Price>,
    pub(crate) time: TimeLeft<'a>,
}

impl ToolLoop<'_> {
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
        let mut counts = CountHistory::default();
        let mut limit = ReplyLimit::new(self.endpoint.format(), self.limits.output_tokens);
        let (mut was_spoiled, mut is_under_way) = (false, false);
        for turns_left in (0..self.limits.turns).rev() {
            let mut request = Request {
                model: self.model,
                system: &system,
                tools: &definitions,
                messages: conversation.messages(),
                max_output_tokens: limit.asked(),
            };
            let mut turn = self.request(&request, is_under_way, was_spoiled).await;
            let is_refused = matches!(
                turn.as_ref().map(|turn| &turn.outcome),
                Ok(Outcome::ContextFull(_)) | Err(CallError::Crashed(_) | CallError::Unusable(_))
            );
            if is_refused && limit.lower() {
                request.max_output_tokens = limit.asked();
                turn = self.request(&request, is_under_way, was_spoiled).await;
            }
            let Turn { outcome, tokens } = turn?;
            if let Some(tokens) = tokens.filter(|_| !self.endpoint.is_default()) {
                let count = Count {
                    words: words(&system) + conversation.words(),
                    tokens: tokens.usage().input_tokens,
                };
                if counts.shows_loss(count) {
                    self.make_room(&mut conversation, || self.prompt_was_dropped(count))?;
                    continue;
                }
            }
            let flaw = match outcome {
                Outcome::Whole(said) if said.calls.is_empty() => {
                    if !is_call_as_text(&said.text, &definitions) {
                        return Ok(said.text);
                    }
                    Flaw::CallAsText
                }
                Outcome::Whole(_) if turns_left == 0 => break,
                Outcome::Whole(said) => {
                    (was_spoiled, is_under_way) = (false, true);
                    self.context.check_budget()?;
                    let bytes = conversation.result_bytes();
                    let mut results = tools.run(&said.calls, bytes, &mut self.time).await?;
                    if let Some(last) = results.last_mut().filter(|_| turns_left <= LAST_TURNS) {
                        last.push_str("\n\n");
                        *last +=
                            &format!(include_str!("../prompts/last_turns.md"), turns = turns_left);
                    }
                    conversation.add_tool_use(said, results);
                    continue;
                }
                // Models often have nothing to add once the file that was asked for is written.
                Outcome::Spoiled(Flaw::Empty) if tools.wrote_output() => return Ok(String::new()),
                Outcome::Spoiled(Flaw::CutOff) => {
                    let is_full = tokens.is_some_and(|tokens| limit.was_context_full(tokens));
                    if is_full && self.shrink(&mut conversation) {
                        continue;
                    }
                    if !is_full {
                        limit.raise(tokens);
                    }
                    Flaw::CutOff
                }
                Outcome::Spoiled(flaw) => flaw,
                Outcome::InternalError(_) => Flaw::Malformed,
                Outcome::ContextFull(said) => {
                    let model = self.model;
                    let why = || format!("the work does not fit the context of {model} ({said})");
                    self.make_room(&mut conversation, || CallError::Crashed(why()))?;
                    continue;
                }
                Outcome::Stopped(reason) => {
                    let why = format!("the model's reply was stopped: {reason}");
                    return Err(CallError::Crashed(why));
                }
            };
            if std::mem::replace(&mut was_spoiled, true) {
                return Err(self.spoiled_again(flaw));
            }
            conversation.add_correction(flaw.correction());
        }
        Err(CallError::Crashed(format!(
            "the model gave no answer in {} turns",
            self.limits.turns
        )))
    }

    fn shrink(&self, conversation: &mut Conversation<'_>) -> bool {
        let has_shrunk = conversation.shrink();
        if has_shrunk {
            let role = self.call.role;
            let warning =
                format!("the {role}'s context was full; it carries on from a shortened record");
            self.context.events.emit(&AgentEvent::Warning(warning));
        }
        has_shrunk
    }

    fn make_room(
        &self,
        conversation: &mut Conversation<'_>,
        failure: impl FnOnce() -> CallError,
    ) -> Result<(), CallError> {
        self.shrink(conversation).then_some(()).ok_or_else(failure)
    }

    fn prompt_was_dropped(&self, Count { words, tokens }: Count) -> CallError {
        CallError::Unusable(format!(
            "{} read only {tokens} tokens of a prompt of {words} words, so it dropped the rest; give {} a \
             larger context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=64000)",
            self.endpoint, self.model
        ))
    }

    fn spoiled_again(&self, flaw: Flaw) -> CallError {
        if flaw == Flaw::CallAsText && !self.client.has_parsed_a_call() {
            return CallError::Unusable(format!(
                "{} passes on the tool calls of {} as text, so it cannot parse them; choose a model \
                 that it has a parser for (vLLM needs --tool-call-parser, and llama.cpp --jinja)",
                self.endpoint, self.model
            ));
        }
        let flaw = flaw.describe();
        CallError::Crashed(format!(
            "the model's reply {flaw}, though it was asked again"
        ))
    }

    /// A rate limit goes to the dispatcher, which starts the call over. That would throw away a
    /// conversation that is under way and paid for, so short waits are sat out here first.
    ///
    /// An internal error is returned when the same request meets it twice, since then the model's
    /// output may be the cause. If it outlasts a correction too, the server is.
    async fn request(
        &mut self,
        request: &Request<'_>,
        is_under_way: bool,
        is_corrected: bool,
    ) -> Result<Turn, CallError> {
        let mut waits = RETRY_WAITS.into_iter().filter(|_| is_under_way);
        let mut is_repeated = false;
        loop {
            self.context.check_budget()?;
            let refusal = match self.time.limit(self.client.complete(request)).await? {
                Ok(turn) => match turn.outcome {
                    Outcome::InternalError(overload) if is_corrected => overload,
                    Outcome::InternalError(_) if !is_repeated => {
                        is_repeated = true;
                        continue;
                    }
                    _ => {
                        self.account(turn.tokens, matches!(turn.outcome, Outcome::Whole(_)))?;
                        return Ok(turn);
                    }
                },
                Err(error) => error,
            };
            let CallError::RateLimited {
                message,
                retry_after,
                ..
            } = &refusal
            else {
                return Err(refusal);
            };
            let wait = waits.next().map(|wait| retry_after.unwrap_or(wait));
            let Some(wait) = wait.filter(|wait| *wait <= LONGEST_RETRY_WAIT) else {
                return Err(refusal);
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
