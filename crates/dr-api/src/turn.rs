//! What one response from the model amounts to.

use dr_agent::Usage;
use genai::chat::{ContentPart, MessageContent};
use serde_json::Value;

use crate::ApiFormat;

/// One response, and what it was billed as, if the server said.
#[derive(Debug)]
pub(crate) struct Turn {
    pub(crate) outcome: Outcome,
    pub(crate) tokens: Option<Tokens>,
}

#[derive(Debug)]
pub(crate) enum Outcome {
    /// Text, tool calls or both, and whole.
    Said(MessageContent),
    /// Nothing that may be used. Asking again may help.
    Spoiled(Flaw),
    /// The conversation does not fit. The server put it this way.
    ContextFull(String),
    /// The model or the server ended the response for this reason.
    Stopped(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    CutOff,
    Malformed,
    Empty,
}

impl Flaw {
    pub(crate) fn correction(self) -> &'static str {
        match self {
            Self::CutOff => include_str!("../prompts/cut_off.md"),
            Self::Malformed => include_str!("../prompts/malformed.md"),
            Self::Empty => include_str!("../prompts/empty.md"),
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::CutOff => "was cut off at the length limit",
            Self::Malformed => "held a tool call that could not be read",
            Self::Empty => "was empty",
        }
    }
}

impl Turn {
    /// Reads a response's `body`. `content` is absent if the client could not parse it.
    pub(crate) fn read(format: ApiFormat, body: &Value, content: Option<MessageContent>) -> Self {
        let choice = &body["choices"][0];
        let reason = match format {
            ApiFormat::Anthropic => body["stop_reason"].as_str(),
            ApiFormat::OpenAi => match choice["message"]["refusal"].as_str() {
                None | Some("") => choice["finish_reason"].as_str(),
                Some(_) => Some("refusal"),
            },
        };
        // Only endings known to be natural count as whole. Some servers name none.
        let outcome = match reason.unwrap_or_default() {
            "" | "end_turn" | "stop" | "stop_sequence" | "eos" | "eos_token" | "tool_use"
            | "tool_calls" | "function_call" => {
                content.map_or(Outcome::Spoiled(Flaw::Malformed), said)
            }
            "max_tokens" | "length" => Outcome::Spoiled(Flaw::CutOff),
            full @ ("model_context_window_exceeded" | "model_length") => {
                Outcome::ContextFull(full.into())
            }
            other => Outcome::Stopped(dr_text::one_line(&dr_text::truncate(other, 100))),
        };
        Self {
            outcome,
            tokens: Tokens::read(format, &body["usage"]),
        }
    }
}

fn said(content: MessageContent) -> Outcome {
    // Anthropic refuses a blank text block when it is sent back.
    let mut parts = content.into_parts();
    parts.retain(|part| !matches!(part, ContentPart::Text(text) if text.trim().is_empty()));
    let content = MessageContent::from_parts(parts);
    if content.contains_text() || content.contains_tool_call() {
        Outcome::Said(content)
    } else {
        Outcome::Spoiled(Flaw::Empty)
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
    fn read(format: ApiFormat, usage: &Value) -> Option<Self> {
        let count = |pointer| usage.pointer(pointer).and_then(Value::as_u64);
        Some(match format {
            ApiFormat::Anthropic => Self {
                fresh: count("/input_tokens")?,
                cache_read: count("/cache_read_input_tokens").unwrap_or(0),
                cache_write: count("/cache_creation_input_tokens").unwrap_or(0),
                output: count("/output_tokens")?,
            },
            ApiFormat::OpenAi => {
                let cache_read = count("/prompt_tokens_details/cached_tokens").unwrap_or(0);
                let cache_write = count("/prompt_tokens_details/cache_write_tokens").unwrap_or(0);
                let input = count("/prompt_tokens")?;
                // Some servers count reasoning in the total alone.
                let rest = count("/total_tokens").unwrap_or(0).saturating_sub(input);
                Self {
                    fresh: input.saturating_sub(cache_read).saturating_sub(cache_write),
                    cache_read,
                    cache_write,
                    output: count("/completion_tokens")?.max(rest),
                }
            }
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
    fn both_formats_count_the_same_tokens() {
        let expected = Some(Tokens {
            fresh: 10,
            cache_read: 700,
            cache_write: 90,
            output: 5,
        });
        let anthropic = json!({"input_tokens": 10, "cache_read_input_tokens": 700, "cache_creation_input_tokens": 90, "output_tokens": 5});
        let openai = json!({"prompt_tokens": 800, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 700, "cache_write_tokens": 90}});
        assert_eq!(Tokens::read(ApiFormat::Anthropic, &anthropic), expected);
        assert_eq!(Tokens::read(ApiFormat::OpenAi, &openai), expected);
        assert_eq!(expected.unwrap().usage().input_tokens, 800);
        assert_eq!(
            Tokens::read(ApiFormat::OpenAi, &json!({"prompt_tokens": -1})),
            None
        );
    }

    #[test]
    fn an_unknown_ending_is_not_taken_for_a_whole_answer() {
        for reason in ["abort", "error", "content_filter"] {
            let body = json!({"choices": [{"finish_reason": reason}]});
            let turn = Turn::read(ApiFormat::OpenAi, &body, Some("half an ans".into()));
            assert!(matches!(turn.outcome, Outcome::Stopped(said) if said == reason));
        }
    }
}
