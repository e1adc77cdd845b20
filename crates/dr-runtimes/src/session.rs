//! One run of a program that prints a JSON event on each line.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::CallError;
use dr_process::{Child, Command, Ending, OUTPUT_LIMIT};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdin;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};

use crate::program::{ProbeError, Program};
use crate::supervisor::Supervisor;
use crate::words::{last_words, over_limit, with_advice};

/// How long a program has to exit once we have all that we want from it.
const LINGER: Duration = Duration::from_secs(2);
/// How long to keep reading a pipe that a process out of our reach holds open.
const DRAIN_LIMIT: Duration = Duration::from_secs(2);
const KEPT_STDERR: usize = 64 << 10;
/// The type of the event that stands in for one that was too large to read.
pub(crate) const OVERSIZED: &str = "dr.oversized";

/// A running agent program, whose three streams are served in the background.
pub(crate) struct Session<'a> {
    program: &'a Program,
    supervisor: Arc<Supervisor>,
    child: Child,
    input: Option<mpsc::UnboundedSender<Vec<u8>>>,
    events: mpsc::Receiver<Value>,
    stderr: watch::Receiver<Vec<u8>>,
    /// Once the program has gone: how, and until when its output is read.
    exit: Option<(Ending, Instant)>,
    has_spoken: bool,
    was_last_oversized: bool,
    _pumps: JoinSet<()>,
}

impl<'a> Session<'a> {
    pub(crate) fn start(
        program: &'a Program,
        command: Command,
        folder: &Path,
        supervisor: &Arc<Supervisor>,
    ) -> Result<Self, CallError> {
        if supervisor.context.interrupt.is_raised() {
            return Err(CallError::Cancelled);
        }
        let mut child = command.current_dir(folder).spawn().map_err(|error| {
            let (name, folder) = (program.product.name, folder.display());
            let error = with_advice(&error);
            CallError::Unusable(format!("could not start {name} in {folder}: {error}"))
        })?;
        let (input, to_write) = mpsc::unbounded_channel();
        let (heard, events) = mpsc::channel(16);
        let (tail, stderr) = watch::channel(Vec::new());
        let mut pumps = JoinSet::new();
        if let (Some(stdin), Some(out), Some(err)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        {
            pumps.spawn(write_all(to_write, stdin));
            pumps.spawn(read_events(out, heard));
            pumps.spawn(keep_tail(err, tail));
        }
        Ok(Self {
            program,
            supervisor: supervisor.clone(),
            child,
            input: Some(input),
            events,
            stderr,
            exit: None,
            has_spoken: false,
            was_last_oversized: false,
            _pumps: pumps,
        })
    }

    /// Queues input. It never waits, so a program that writes before it reads is no deadlock.
    pub(crate) fn send(&self, text: String) {
        if let Some(input) = &self.input {
            let _ = input.send(text.into_bytes());
        }
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// The next event, or why there is none. Silence alone is never a reason.
    pub(crate) async fn next(&mut self) -> Result<Value, Ending> {
        let interrupt = &self.supervisor.context.interrupt;
        let event = loop {
            if let Some((ending, until)) = self.exit {
                let event = timeout_at(until, self.events.recv()).await;
                break event.ok().flatten().ok_or(ending)?;
            }
            let status = tokio::select! {
                biased;
                () = interrupt.raised() => return Err(Ending::Interrupted),
                () = self.supervisor.limit.passed() => return Err(Ending::TimedOut),
                Some(event) = self.events.recv() => break event,
                status = self.child.wait() => status,
            };
            self.child.stop(interrupt).await;
            let ending = status.map_or(Ending::Exited(-1), Ending::from);
            self.exit = Some((ending, Instant::now() + DRAIN_LIMIT));
        };
        self.has_spoken = true;
        self.was_last_oversized = event["type"] == OVERSIZED;
        Ok(event)
    }

    /// Sends SIGINT, and gives the program a moment to answer with an event of this type.
    pub(crate) async fn interrupt_for(&mut self, kind: &str) -> Option<Value> {
        self.child.send_interrupt();
        let last_report = async {
            loop {
                let event = self.events.recv().await?;
                if event["type"] == kind {
                    return Some(event);
                }
            }
        };
        tokio::select! {
            () = self.supervisor.context.interrupt.forced() => None,
            report = timeout(LINGER, last_report) => report.ok()?,
        }
    }

    /// Lets a program that has given its result tidy up and exit, if it is quick about it.
    pub(crate) async fn linger(&mut self) {
        self.close_input();
        self.events.close();
        tokio::select! {
            () = self.supervisor.context.interrupt.raised() => {}
            _ = timeout(LINGER, self.child.wait()) => {}
        }
    }

    /// Ends the program and all that it started, and returns the end of its standard error.
    pub(crate) async fn stop(&mut self) -> String {
        self.events.close();
        self.child.stop(&self.supervisor.context.interrupt).await;
        let closed = async { while self.stderr.changed().await.is_ok() {} };
        let _ = timeout(DRAIN_LIMIT, closed).await;
        String::from_utf8_lossy(&self.stderr.borrow()).into_owned()
    }

    /// The failure of a call whose result was too large to read.
    pub(crate) fn lost_event(&self) -> CallError {
        let name = self.program.product.name;
        CallError::Crashed(over_limit(format_args!("an event from {name}")))
    }

    /// Ends a program that gave no result, and says what that means for the call.
    pub(crate) async fn fail(&mut self, ending: Ending) -> CallError {
        let words = last_words(self.program.product.name, ending, &self.stop().await);
        match ending {
            Ending::TimedOut => CallError::TimedOut,
            Ending::Interrupted => CallError::Cancelled,
            _ if self.was_last_oversized => self.lost_event(),
            // It gave up before it looked at the work, so every call would end the same way.
            Ending::Exited(_) if !self.has_spoken => tokio::select! {
                () = self.supervisor.context.interrupt.raised() => CallError::Cancelled,
                probed = self.program.probe() => match probed {
                    Err(too_old @ ProbeError::TooOld { .. }) => too_old.into(),
                    _ => CallError::Unusable(words),
                },
            },
            Ending::Exited(_) | Ending::Signalled(_) => CallError::Crashed(words),
        }
    }
}

/// A failure of this machine, such as a full disk, before the program starts.
pub(crate) fn unprepared(error: io::Error) -> CallError {
    let error = with_advice(&error);
    CallError::Unusable(format!("could not prepare the call: {error}"))
}

async fn write_all(mut queue: mpsc::UnboundedReceiver<Vec<u8>>, mut stdin: ChildStdin) {
    while let Some(bytes) = queue.recv().await {
        // A program is free not to read its input.
        let _ = stdin.write_all(&bytes).await;
    }
}

/// Lines that are not JSON objects are skipped. One over [`OUTPUT_LIMIT`] becomes [`OVERSIZED`].
async fn read_events(stdout: impl AsyncRead + Unpin, events: mpsc::Sender<Value>) {
    let mut stdout = BufReader::new(stdout);
    let (mut line, mut is_rest_of_long_line) = (Vec::new(), false);
    loop {
        line.clear();
        let mut capped = (&mut stdout).take(OUTPUT_LIMIT as u64);
        let Ok(1..) = capped.read_until(b'\n', &mut line).await else {
            return;
        };
        let is_cut = line.len() == OUTPUT_LIMIT && !line.ends_with(b"\n");
        let stand_in = || is_cut.then(|| json!({"type": OVERSIZED}));
        if !is_rest_of_long_line && let Some(event) = parse_event(&line).or_else(stand_in) {
            // Reading goes on when no one listens, so that the program never blocks.
            let _ = events.send(event).await;
        }
        is_rest_of_long_line = is_cut;
    }
}

fn parse_event(line: &[u8]) -> Option<Value> {
    let line = String::from_utf8_lossy(line);
    let event = serde_json::from_str(&line).or_else(|_| {
        // JavaScript writes half of a surrogate pair when it cuts a string inside an emoji.
        serde_json::from_str(&without_lone_surrogates(&line))
    });
    event.ok().filter(Value::is_object)
}

fn without_lone_surrogates(mut json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    while let Some((plain, escape)) = json.find('\\').map(|at| json.split_at(at)) {
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ if escape.starts_with("\\\\") => (2, false),
            _ => (1, false),
        };
        let (escape, rest) = escape.split_at(length);
        mended.extend([plain, if is_lone { "\u{FFFD}" } else { escape }]);
        json = rest;
    }
    mended + json
}

async fn keep_tail(mut stderr: impl AsyncRead + Unpin, tail: watch::Sender<Vec<u8>>) {
    let mut chunk = vec![0; 8 << 10];
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        tail.send_modify(|tail| {
            tail.extend_from_slice(&chunk[..read]);
            tail.drain(..tail.len().saturating_sub(KEPT_STDERR));
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_javascript_string_is_read(
            units in prop::collection::vec(prop_oneof![0xDBFEu16..0xDC02, any::<u16>()], 0..8),
        ) {
            let escaped: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let event = parse_event(format!(r#"{{"a":"\\ud800{escaped}"}}"#).as_bytes()).unwrap();
            let expected = format!("\\ud800{}", String::from_utf16_lossy(&units));
            prop_assert_eq!(event["a"].as_str(), Some(&*expected));
        }

        #[test]
        fn a_line_with_no_braces_is_no_event(line in r#"(\\|\\u|d8|dc|00|é|"){0,12}"#) {
            prop_assert_eq!(parse_event(line.as_bytes()), None);
        }
    }
}
