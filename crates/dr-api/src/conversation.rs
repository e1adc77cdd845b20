//! The messages of one call, and how they are made to fit again when the context is full.

use dr_text::{fence, one_line, truncate};

use crate::wire::{Message, Said};

/// The most bytes of one tool result that the model is shown, until its context has been full.
const RESULT_BYTES: usize = 100_000;
const FEWEST_RESULT_BYTES: usize = 1000;
/// In less room than this, a record of the work says nothing.
const LEAST_ROOM: usize = 300;
const ACTION_CHARS: usize = 200;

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

    /// How long a tool's result may be.
    pub(crate) fn result_bytes(&self) -> usize {
        self.result_bytes
    }

    /// Adds the model's turn, and one result for each of its tool calls.
    pub(crate) fn add_tool_use(&mut self, said: Said, results: Vec<String>) {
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
    }

    /// Answers a turn that was thrown away. Nothing stands in for that turn, as small models copy
    /// whatever does. Some chat templates refuse two user messages in a row.
    pub(crate) fn add_correction(&mut self, correction: &str) {
        match self.messages.last_mut() {
            Some(Message::User(last)) => last.extend(["\n\n", correction]),
            _ => self.messages.push(Message::User(correction.into())),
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
