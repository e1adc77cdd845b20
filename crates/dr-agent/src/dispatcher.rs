use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use dr_text::Redactor;
use tokio_util::sync::CancellationToken;

use crate::approval::Approvals;
use crate::context::Meter;
use crate::secrets::{add_env_files, default_sandbox};
use crate::throttle::{Refusal, Round, Throttle, Verdict};
use crate::{
    AgentEvent, AgentRuntime, Answer, ApprovalRequest, Approver, Budget, Call, CallContext,
    CallError, CallLog, Clock, Halt, Models, NoAnswer, RateLimitPolicy, Reply, Role, Sandbox,
    Spend, UnmeasurableCapError, Usage,
};

/// How much of a malformed reply is shown back to its author.
const QUOTED_REPLY_CHARS: usize = 50_000;

/// Makes the calls of one run. Share it between roles, so that they share a rate limit.
///
/// No prompt leaves it with a secret in it, and no reply comes back with the model's thinking.
///
/// After one call ends in a [`Halt`] other than an interrupt, every later call does too.
pub struct Dispatcher {
    runtime: Arc<dyn AgentRuntime>,
    clock: Arc<dyn Clock>,
    log: Option<CallLog>,
    approvals: Option<Arc<Approvals>>,
    models: Models,
    budget: Budget,
    sandbox: Option<Sandbox>,
    redactor: Redactor,
    spent: Meter,
    throttle: Mutex<Throttle>,
    halt: OnceLock<Halt>,
    halted: CancellationToken,
}

impl Dispatcher {
    /// A dispatcher that asks no one, logs nothing and follows the default [`RateLimitPolicy`].
    pub fn new(runtime: Arc<dyn AgentRuntime>, clock: Arc<dyn Clock>) -> Self {
        Self {
            sandbox: (runtime.capabilities().runs_model_commands).then(default_sandbox),
            redactor: Redactor::from_env(),
            runtime,
            clock,
            log: None,
            approvals: None,
            models: Models::default(),
            budget: Budget::default(),
            spent: Meter::default(),
            throttle: Mutex::default(),
            halt: OnceLock::new(),
            halted: CancellationToken::new(),
        }
    }

    /// Treats rate limits as `policy` says.
    #[must_use]
    pub fn with_rate_limits(self, policy: RateLimitPolicy) -> Self {
        self.throttle().policy = policy;
        self
    }

    /// Keeps every prompt and reply in `log`.
    #[must_use]
    pub fn with_log(mut self, log: CallLog) -> Self {
        self.log = Some(log);
        self
    }

    /// Asks `approver` about each use of a tool, or each call if the runtime has no finer hook.
    #[must_use]
    pub fn with_approver(mut self, approver: Arc<dyn Approver>) -> Self {
        self.approvals = Some(Arc::new(Approvals::new(approver)));
        self
    }

    /// Uses `models` in the calls that it [prepares](Self::prepare).
    #[must_use]
    pub fn with_models(mut self, models: Models) -> Self {
        self.models = models;
        self
    }

    /// Confines agents' commands with `sandbox`, or not at all.
    ///
    /// The default is [`default_sandbox`] for a runtime that
    /// [runs a model's commands](crate::Capabilities::runs_model_commands), and otherwise none.
    #[must_use]
    pub fn with_sandbox(mut self, sandbox: Option<Sandbox>) -> Self {
        self.sandbox = sandbox;
        self
    }

    /// Hides secrets with `redactor`, in place of one that knows the environment's. Each call
    /// also hides those of the `.env` files in its folder.
    #[must_use]
    pub fn with_redactor(mut self, redactor: Redactor) -> Self {
        self.redactor = redactor;
        self
    }

    /// What confines agents' commands. A workflow runs what they wrote, such as tests, in it too.
    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_ref()
    }

    /// What hides secrets in prompts. A workflow passes its reports through it too.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Starts no call once `budget` is spent.
    ///
    /// # Errors
    ///
    /// If the runtime does not report what is capped.
    pub fn with_budget(mut self, budget: Budget) -> Result<Self, UnmeasurableCapError> {
        budget.check(self.runtime.name(), self.runtime.capabilities())?;
        self.budget = budget;
        Ok(self)
    }

    /// The runtime that carries out the calls.
    pub fn runtime(&self) -> &dyn AgentRuntime {
        &*self.runtime
    }

    /// Whether a person approves what agents do.
    pub fn asks(&self) -> bool {
        self.approvals.is_some()
    }

    /// The models that the user chose.
    pub fn models(&self) -> &Models {
        &self.models
    }

    /// What the calls have used so far.
    pub fn spent(&self) -> Usage {
        *self.spent.total()
    }

    /// As [`Call::new`], with the model that the user chose for `role`.
    pub fn prepare(
        &self,
        role: Role,
        prompt: impl Into<String>,
        folder: impl Into<PathBuf>,
    ) -> Call {
        let mut call = Call::new(role, prompt, folder);
        call.model = self.models.get(role).map(str::to_owned);
        call
    }

    /// Makes `call` and reads the reply with `parse`. If that complains, asks once more, with the
    /// complaint.
    ///
    /// # Errors
    ///
    /// As [`call`](Self::call). The inner error concerns this call alone.
    pub async fn ask<T>(
        &self,
        mut call: Call,
        context: &CallContext,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Result<Result<T, NoAnswer>, Halt> {
        let last_attempt = call.attempt.saturating_add(1);
        loop {
            let reply = match self.call(&call, context).await? {
                Answer::Reply(reply) => reply.text,
                Answer::TimedOut => return Ok(Err(NoAnswer::TimedOut)),
                Answer::Failed(why) => return Ok(Err(NoAnswer::Failed(why))),
            };
            match parse(&reply) {
                Ok(value) => return Ok(Ok(value)),
                Err(problem) if call.attempt == last_attempt => {
                    return Ok(Err(NoAnswer::Malformed(problem)));
                }
                Err(problem) => {
                    call.attempt = last_attempt;
                    call.prompt += &format!(
                        include_str!("../prompts/correction.md"),
                        problem = dr_text::fence(&problem),
                        reply = dr_text::fence(&dr_text::truncate(&reply, QUOTED_REPLY_CHARS)),
                    );
                }
            }
        }
    }

    /// Makes `call`, again after each rate limit that is worth waiting for.
    ///
    /// # Errors
    ///
    /// When the run cannot go on. The call then has no result.
    pub async fn call(&self, call: &Call, context: &CallContext) -> Result<Answer, Halt> {
        self.unless_halted(context, self.approve(call, context))
            .await??;
        let mut redactor = self.redactor.clone();
        add_env_files(&mut redactor, &call.folder);
        let (call, redactor) = (&redacted(call, &redactor), Arc::new(redactor));
        // An error's text ends up in the changelog, which people commit.
        let redact = |text: String| redactor.redact(&text).into_owned();
        loop {
            let round = self.unless_halted(context, self.admit()).await?;
            if let Some(reached) = self.budget.reached_by(&self.spent()) {
                return Err(self.halt(Halt::OverBudget(reached)));
            }
            let (message, refusal) = match self.call_and_log(call, context, &redactor).await {
                Ok(mut reply) => {
                    self.throttle().answered();
                    reply.text = dr_text::answer_only(&reply.text);
                    return Ok(Answer::Reply(reply));
                }
                Err(CallError::TimedOut) => return Ok(Answer::TimedOut),
                Err(CallError::Crashed(why)) => return Ok(Answer::Failed(redact(why))),
                Err(CallError::Cancelled) => return Err(Halt::Interrupted),
                Err(CallError::Unusable(why)) => return Err(self.halt(Halt::Unusable(redact(why)))),
                Err(CallError::OverBudget(cap)) => return Err(self.halt(Halt::OverBudget(cap))),
                Err(CallError::RateLimited {
                    message,
                    retry_after,
                    is_overload,
                }) => (
                    redact(message),
                    Refusal {
                        stated: retry_after,
                        is_overload,
                    },
                ),
            };
            let verdict = self
                .throttle()
                .refused(round, refusal, self.clock.elapsed());
            match verdict {
                Verdict::Wait { wait, until_reset } => {
                    context.events.emit(&AgentEvent::RateLimited {
                        message,
                        wait,
                        until_reset,
                    });
                }
                Verdict::ShareWait => {}
                Verdict::GiveUp(why) => {
                    return Err(self.halt(Halt::RateLimited(format!("{why} ({message})"))));
                }
            }
            // What a refused call left half-done must not pass for the next one's work.
            if let Some(output) = call.output() {
                let _ = std::fs::remove_file(output);
            }
        }
    }

    fn approvals<'a>(&'a self, context: &'a CallContext) -> Option<&'a Arc<Approvals>> {
        self.approvals.as_ref().or(context.approvals.as_ref())
    }

    async fn approve(&self, call: &Call, context: &CallContext) -> Result<(), Halt> {
        let is_coarse = |_: &_| !self.runtime.capabilities().approves_tools;
        let Some(approvals) = self.approvals(context).filter(is_coarse) else {
            return Ok(());
        };
        let request = ApprovalRequest::to_start(call, self.runtime.name());
        if approvals.allows(&request).await {
            Ok(())
        } else {
            Err(self.halt(Halt::Declined))
        }
    }

    async fn admit(&self) -> Round {
        loop {
            let admitted = self.throttle().admit(self.clock.elapsed());
            match admitted {
                Ok(round) => return round,
                Err(wait) => self.clock.sleep(wait).await,
            }
        }
    }

    async fn call_and_log(
        &self,
        call: &Call,
        context: &CallContext,
        redactor: &Arc<Redactor>,
    ) -> Result<Reply, CallError> {
        let begun = self.log.as_ref().map(|log| (log, log.begin(call)));
        let context = self.context_for_one_call(context, redactor);
        let result = self.runtime.call(call, &context).await;
        let usage = context.spent();
        if !usage.is_empty() {
            let (role, tasks) = (call.role, call.tasks.clone());
            context
                .events
                .emit(&AgentEvent::Spent(Spend { role, tasks, usage }));
        }
        if let Some((log, file)) = begun
            && let Err(error) = file.and_then(|file| log.end(file, &result, redactor))
        {
            let warning = format!("could not write the call log: {error}");
            context.events.emit(&AgentEvent::Warning(warning));
        }
        result
    }

    fn context_for_one_call(&self, run: &CallContext, redactor: &Arc<Redactor>) -> CallContext {
        let mut context = CallContext::new(run.interrupt.clone(), run.events.clone());
        context.approvals = self.approvals(run).cloned();
        context.budget = self.budget;
        context.sandbox = self.sandbox.clone();
        context.redactor = redactor.clone();
        context.run_spent = self.spent.clone();
        context
    }

    async fn unless_halted<T>(
        &self,
        context: &CallContext,
        work: impl Future<Output = T>,
    ) -> Result<T, Halt> {
        tokio::select! {
            biased;
            () = context.interrupt.raised() => Err(Halt::Interrupted),
            () = self.halted.cancelled() => Err(self.halt(Halt::Interrupted)),
            done = work => Ok(done),
        }
    }

    /// Records why the run stops, and returns the first reason recorded.
    fn halt(&self, reason: Halt) -> Halt {
        let first = self.halt.get_or_init(|| reason).clone();
        self.halted.cancel();
        first
    }

    fn throttle(&self) -> MutexGuard<'_, Throttle> {
        self.throttle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn redacted(call: &Call, redactor: &Redactor) -> Call {
    let mut redacted = call.clone();
    if let Cow::Owned(prompt) = redactor.redact(&call.prompt) {
        redacted.prompt = prompt;
    }
    redactor.redact_json(&mut redacted.input);
    redacted
}

impl fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatcher")
            .field("runtime", &self.runtime.name())
            .field("halt", &self.halt.get())
            .finish_non_exhaustive()
    }
}
