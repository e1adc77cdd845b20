//! Doubles for testing a workflow with no process, network or waiting.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::{
    AgentRuntime, Call, CallContext, CallError, Capabilities, Clock, EventSink, Reply, Source,
    Sources, Usage,
};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Script = dyn FnMut(&Call) -> Result<Reply, CallError> + Send;

/// A runtime that answers from a script and remembers its calls.
pub struct ScriptedRuntime {
    script: Mutex<Box<Script>>,
    calls: Mutex<Vec<Call>>,
    usage: Usage,
}

impl ScriptedRuntime {
    /// Answers each call with what `script` returns for it.
    pub fn new(script: impl FnMut(&Call) -> Result<Reply, CallError> + Send + 'static) -> Self {
        Self {
            script: Mutex::new(Box::new(script)),
            calls: Mutex::default(),
            usage: Usage::default(),
        }
    }

    /// Gives these results in turn, and is unusable after the last.
    pub fn in_turn(results: impl IntoIterator<Item = Result<Reply, CallError>>) -> Self {
        let mut results = Vec::from_iter(results).into_iter();
        let ran_out = || Err(CallError::Unusable("the script has run out".into()));
        Self::new(move |_| results.next().unwrap_or_else(ran_out))
    }

    /// Has every call report `usage`.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.usage = usage;
        self
    }

    /// The calls made so far, in order.
    pub fn calls(&self) -> Vec<Call> {
        lock(&self.calls).clone()
    }
}

#[async_trait]
impl AgentRuntime for ScriptedRuntime {
    fn name(&self) -> &str {
        "scripted"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reports_tokens: self.usage.tokens() > 0,
            reports_cost: self.usage.cost_usd.is_some(),
            has_claude_models: true,
            ..Capabilities::default()
        }
    }

    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError> {
        // Lets calls that were started together overlap, as real ones do.
        tokio::task::yield_now().await;
        if context.interrupt.is_raised() {
            return Err(CallError::Cancelled);
        }
        context.spend(self.usage);
        lock(&self.calls).push(call.clone());
        lock(&self.script)(call)
    }
}

impl fmt::Debug for ScriptedRuntime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptedRuntime").finish_non_exhaustive()
    }
}

/// A clock that starts at 2030-01-01T00:00:00Z and moves only when advanced or slept on.
#[derive(Debug, Default)]
pub struct ManualClock {
    elapsed: Mutex<Duration>,
}

impl ManualClock {
    /// A clock on which no time has passed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves the time on.
    pub fn advance(&self, duration: Duration) {
        let mut elapsed = lock(&self.elapsed);
        *elapsed = elapsed.saturating_add(duration);
    }
}

#[async_trait]
impl Clock for ManualClock {
    fn now(&self) -> Timestamp {
        let start = Timestamp::constant(1_893_456_000, 0);
        start.checked_add(self.elapsed()).unwrap_or(Timestamp::MAX)
    }

    fn elapsed(&self) -> Duration {
        *lock(&self.elapsed)
    }

    async fn sleep(&self, duration: Duration) {
        // Sleeps that overlap share their time instead of adding up.
        let wake = self.elapsed().saturating_add(duration);
        tokio::task::yield_now().await;
        self.advance(wake.saturating_sub(self.elapsed()));
    }
}

/// A sink that keeps every event.
#[derive(Debug)]
pub struct RecordingSink<E> {
    events: Mutex<Vec<E>>,
}

impl<E: Clone> RecordingSink<E> {
    /// A sink that has heard nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The events so far, in order.
    pub fn events(&self) -> Vec<E> {
        lock(&self.events).clone()
    }
}

impl<E> Default for RecordingSink<E> {
    fn default() -> Self {
        Self {
            events: Mutex::default(),
        }
    }
}

impl<E: Clone + Send> EventSink<E> for RecordingSink<E> {
    fn emit(&self, event: &E) {
        lock(&self.events).push(event.clone());
    }
}

/// Sources held in memory. Any other `file:` address is missing, and any other page unavailable.
#[derive(Debug, Clone, Default)]
pub struct MemorySources {
    texts: BTreeMap<String, String>,
}

impl MemorySources {
    /// Sources made of `(url, text)` pairs.
    pub fn new<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let owned = |(url, text): (&str, &str)| (url.to_owned(), text.to_owned());
        Self {
            texts: texts.into_iter().map(owned).collect(),
        }
    }
}

#[async_trait]
impl Sources for MemorySources {
    async fn read(&self, url: &str) -> Source {
        match self.texts.get(url) {
            Some(text) => Source::Text(text.as_str().into()),
            None if url.starts_with("file:") => Source::Missing,
            None => Source::Unavailable("not among the test's sources".into()),
        }
    }

    fn documents(&self) -> Vec<String> {
        let local = self.texts.keys().filter(|url| url.starts_with("file:"));
        local.cloned().collect()
    }
}
