//! The messages of one call, and how they are made to fit again when the context is full.

use dr_text::{fence, one_line, truncate};

use crate::lost_prompt::words;
use crate::message::{Message, ModelMessage};

/// The most bytes of one tool result that the model is shown, until its context has been full.
const RESULT_BYTES: usize = 100_000;
const FEWEST_RESULT_BYTES: usize = 1000;
/// In less room than this, a record of the work says nothing.
const LEAST_ROOM: usize = 300;
const ACTION_CHARS: usize = 200;
/// More than any model's context holds. It bounds our memory where a server never says so.
const MOST_HISTORY_BYTES: usize = 8 << 20;

/// Something that the model said or did, and what came of it.
struct Step {
    action: String,
    result: String,
}

pub(crate) struct Conversation<'a> {
    prompt: &'a str,
    messages: Vec<Message>,
    steps: Vec<Step>,
    /// Of everything in `messages` but the prompt.
    history_bytes: usize,
    result_bytes: usize,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(prompt: &'a str) -> Self {
        Self {
            prompt,
            messages: vec![Message::User(prompt.into())],
            steps: Vec::new(),
            history_bytes: 0,
            result_bytes: RESULT_BYTES,
        }
    }

    pub(crate) fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// How many words the server must count tokens for. Reasoning is left out, as some drop it.
    pub(crate) fn words(&self) -> u64 {
        let in_message = |message: &Message| match message {
            Message::User(text) => words(text),
            Message::ToolUse(said, results) => {
                let calls = said.calls.iter().map(|call| call.arguments.to_string());
                let calls: u64 = calls.map(|arguments| words(&arguments)).sum();
                calls + results.iter().map(|result| words(result)).sum::<u64>()
            }
        };
        self.messages.iter().map(in_message).sum()
    }

    /// How long a tool's result may be.
    pub(crate) fn result_bytes(&self) -> usize {
        self.result_bytes
    }

    /// Adds the model's turn, and one result for each of its tool calls.
    pub(crate) fn add_tool_use(&mut self, said: ModelMessage, results: Vec<String>) {
        if !said.text.trim().is_empty() {
            self.steps.push(Step {
                action: "You said:".into(),
                result: said.text.clone(),
            });
        }
        for (call, result) in said.calls.iter().zip(&results) {
            let action = format!("You called {} {}", call.name, call.arguments);
            self.steps.push(Step {
                action: one_line(&truncate(&action, ACTION_CHARS)),
                result: result.clone(),
            });
        }
        self.history_bytes += said.bytes() + results.iter().map(String::len).sum::<usize>();
        self.messages.push(Message::ToolUse(said, results));
        if self.history_bytes > MOST_HISTORY_BYTES {
            self.shrink();
        }
    }

    /// Answers a turn that was thrown away. Nothing stands in for that turn, as small models copy
    /// whatever does. It joins the last message, since some chat templates refuse a user message
    /// after another, and Mistral refuses one after a tool's result.
    pub(crate) fn add_correction(&mut self, correction: &str) {
        let last = self.messages.last_mut().and_then(|last| match last {
            Message::User(text) => Some(text),
            Message::ToolUse(_, results) => results.last_mut(),
        });
        if let Some(last) = last {
            last.extend(["\n\n", correction]);
        }
    }

    /// Starts afresh from the prompt and a record of the work, in at most half the space.
    /// Returns false if there is nothing left to give up.
    ///
    /// Trimming the old messages instead would break signed thinking blocks and call-result pairs.
    pub(crate) fn shrink(&mut self) -> bool {
        let room = self.history_bytes / 2;
        if room < LEAST_ROOM {
            return false;
        }
        let steps = record(&self.steps, room);
        forget_all_but(&mut self.steps, MOST_HISTORY_BYTES);
        self.history_bytes = steps.len();
        self.result_bytes = (room / 2).clamp(FEWEST_RESULT_BYTES, self.result_bytes);
        let resumed = format!(
            include_str!("../prompts/resume.md"),
            prompt = self.prompt,
            steps = steps
        );
        self.messages = vec![Message::User(resumed)];
        true
    }
}

/// Drops the oldest steps, which no record has room for.
fn forget_all_but(steps: &mut Vec<Step>, mut bytes: usize) {
    let too_old = steps.iter().rposition(|step| {
        bytes = bytes.saturating_sub(step.action.len() + step.result.len());
        bytes == 0
    });
    steps.drain(..too_old.unwrap_or(0));
}

/// The latest steps in at most `room` bytes: up to half for what was done, the rest for results.
fn record(steps: &[Step], room: usize) -> String {
    let mut left = room;
    let mut entries = Vec::new();
    for step in steps.iter().rev() {
        let line = format!("{}\n", step.action);
        match left.checked_sub(line.len()) {
            Some(rest) if rest >= room / 2 => left = rest,
            _ => break,
        }
        entries.push(line);
    }
    for (entry, step) in entries.iter_mut().zip(steps.iter().rev()) {
        // Half of what is left at most, so that one long result does not crowd out the others.
        let shown = format!("{}\n", fence(&clip(&step.result, left / 2)));
        let Some(rest) = left.checked_sub(shown.len()) else {
            break;
        };
        left = rest;
        entry.push_str(&shown);
    }
    entries.reverse();
    entries.concat()
}

/// `text`, or its start and end around a note, if it is longer than `bytes`.
pub(crate) fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(bytes / 2);
    let tail = text.ceil_char_boundary(text.len() - bytes / 2);
    format!(
        "{}\n[{} bytes left out]\n{}",
        &text[..head],
        tail - head,
        &text[tail..]
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_record_fits_its_room_and_keeps_the_latest_step(
            results in prop::collection::vec("[a`é語\n]{0,400}", 1..20),
            room in LEAST_ROOM..4000,
        ) {
            let step = |(number, result)| Step { action: format!("step {number}."), result };
            let steps: Vec<_> = results.into_iter().enumerate().map(step).collect();
            let record = record(&steps, room);
            prop_assert!(record.len() <= room);
            prop_assert!(record.contains(&steps[steps.len() - 1].action));
        }
    }

    #[test]
    fn a_clipped_text_says_how_much_is_missing() {
        assert_eq!(clip("abcdé語ghij", 6), "abc\n[7 bytes left out]\nhij");
        assert_eq!(clip("語語", 0), "\n[6 bytes left out]\n");
        assert_eq!(clip("abc", 3), "abc");
    }
}
