//! What one response from the model amounts to.

use dr_agent::{CallError, Usage};
use serde_json::Value;

use crate::message::ModelMessage;
use crate::wire::Wire;

/// One response, and what it was billed as, if the server said.
#[derive(Debug)]
pub(crate) struct Turn {
    pub(crate) outcome: Outcome,
    pub(crate) tokens: Option<Tokens>,
}

#[derive(Debug)]
pub(crate) enum Outcome {
    /// Text, tool calls or both, and whole.
    Whole(ModelMessage),
    /// Nothing that may be used. Asking again may help.
    Spoiled(Flaw),
    /// The conversation does not fit. The server put it this way.
    ContextFull(String),
    /// A bare 500, which is also how local servers report a tool call that they cannot parse.
    /// If it is not that, it is this overload.
    InternalError(CallError),
    /// The model or the server ended the response for this reason.
    Stopped(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    CutOff,
    Malformed,
    Empty,
    CallAsText,
}

impl Flaw {
    pub(crate) fn correction(self) -> &'static str {
        match self {
            Self::CutOff => include_str!("../prompts/cut_off.md"),
            Self::Malformed => include_str!("../prompts/malformed.md"),
            Self::Empty => include_str!("../prompts/empty.md"),
            Self::CallAsText => include_str!("../prompts/call_as_text.md"),
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::CutOff => "was cut off at the length limit",
            Self::Malformed => "held a tool call that could not be read",
            Self::Empty => "was empty",
            Self::CallAsText => "was a tool call written as text",
        }
    }
}

impl Turn {
    /// Reads `body`, if it is a response at all.
    pub(crate) fn read(wire: Wire, body: &Value) -> Option<Self> {
        // Only endings known to be natural count as whole.
        let outcome = match wire.ending(body)? {
            "" | "end_turn" | "stop" | "stop_sequence" | "eos" | "eos_token" | "completed"
            | "tool_use" | "tool_calls" | "function_call" => match wire.said(body) {
                None => Outcome::Spoiled(Flaw::Malformed),
                Some(mut said) if said.calls.is_empty() => {
                    said.text = dr_text::answer_only(&said.text);
                    match said.text.trim() {
                        "" => Outcome::Spoiled(Flaw::Empty),
                        _ => Outcome::Whole(said),
                    }
                }
                Some(said) => Outcome::Whole(said),
            },
            "max_tokens" | "max_output_tokens" | "length" => Outcome::Spoiled(Flaw::CutOff),
            full @ ("model_context_window_exceeded" | "model_length") => {
                Outcome::ContextFull(full.into())
            }
            other if other.ends_with("MALFORMED_FUNCTION_CALL") => {
                Outcome::Spoiled(Flaw::Malformed)
            }
            other => Outcome::Stopped(dr_text::one_line(&dr_text::truncate(other, 100))),
        };
        Some(Self {
            outcome,
            tokens: Tokens::read(wire, &body["usage"]),
        })
    }
}

/// Token counts that do not overlap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tokens {
    pub(crate) fresh: u64,
    pub(crate) cache_read: u64,
    pub(crate) cache_write: u64,
    pub(crate) output: u64,
}

impl Tokens {
    /// Anthropic's input count leaves out cached tokens, and OpenAI's includes them.
    fn read(wire: Wire, usage: &Value) -> Option<Self> {
        let (input, details, output) = match wire {
            Wire::Messages => {
                return Some(Self {
                    fresh: usage["input_tokens"].as_u64()?,
                    cache_read: usage["cache_read_input_tokens"].as_u64().unwrap_or(0),
                    cache_write: usage["cache_creation_input_tokens"].as_u64().unwrap_or(0),
                    output: usage["output_tokens"].as_u64()?,
                });
            }
            Wire::Chat => (
                "prompt_tokens",
                "prompt_tokens_details",
                "completion_tokens",
            ),
            Wire::Responses => ("input_tokens", "input_tokens_details", "output_tokens"),
        };
        let input = usage[input].as_u64()?;
        let cache_read = usage[details]["cached_tokens"].as_u64().unwrap_or(0);
        let cache_write = usage[details]["cache_write_tokens"].as_u64().unwrap_or(0);
        // Some servers count reasoning in the total alone.
        let rest = usage["total_tokens"]
            .as_u64()
            .unwrap_or(0)
            .saturating_sub(input);
        Some(Self {
            fresh: input.saturating_sub(cache_read).saturating_sub(cache_write),
            cache_read,
            cache_write,
            output: usage[output].as_u64()?.max(rest),
        })
    }

    pub(crate) fn usage(self) -> Usage {
        let input = self
            .fresh
            .saturating_add(self.cache_read)
            .saturating_add(self.cache_write);
        let mut usage = Usage::new(input, self.output);
        usage.cached_tokens = self.cache_read;
        usage
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn all_formats_count_the_same_tokens() {
        let expected = Some(Tokens {
            fresh: 10,
            cache_read: 700,
            cache_write: 90,
            output: 5,
        });
        let anthropic = json!({"input_tokens": 10, "cache_read_input_tokens": 700, "cache_creation_input_tokens": 90, "output_tokens": 5});
        let openai = json!({"prompt_tokens": 800, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 700, "cache_write_tokens": 90}});
        assert_eq!(Tokens::read(Wire::Messages, &anthropic), expected);
        assert_eq!(Tokens::read(Wire::Chat, &openai), expected);
        let responses = json!({"input_tokens": 800, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 700, "cache_write_tokens": 90}});
        assert_eq!(Tokens::read(Wire::Responses, &responses), expected);
        assert_eq!(
            expected.map(|tokens| tokens.usage().input_tokens),
            Some(800)
        );
        assert_eq!(
            Tokens::read(Wire::Chat, &json!({"prompt_tokens": -1})),
            None
        );
    }

    #[test]
    fn an_unknown_ending_is_not_taken_for_a_whole_answer() {
        for reason in ["abort", "error", "content_filter"] {
            let body =
                json!({"choices": [{"finish_reason": reason, "message": {"content": "half"}}]});
            let turn = Turn::read(Wire::Chat, &body).unwrap();
            assert!(matches!(turn.outcome, Outcome::Stopped(said) if said == reason));
        }
    }

    #[test]
    fn an_incomplete_response_is_cut_off() {
        let body = json!({"output": [], "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}});
        let turn = Turn::read(Wire::Responses, &body).unwrap();
        assert!(matches!(turn.outcome, Outcome::Spoiled(Flaw::CutOff)));
    }
}
