//! How long a reply may be, and what it means when one is cut off.

use crate::ApiFormat;
use crate::turn::Tokens;
use crate::wire::ANTHROPIC_OUTPUT_TOKENS;

/// The room after a reply was cut off. A model that thinks can use up less before it has begun
/// to answer.
const LEAST_RAISED: u32 = 16_000;
const MOST_RAISED: u32 = 64_000;

/// The limit on the replies of one call. The user's is never changed.
pub(crate) struct ReplyLimit {
    format: ApiFormat,
    users: Option<u32>,
    raised: Option<u32>,
}

impl ReplyLimit {
    pub(crate) fn new(format: ApiFormat, users: Option<u32>) -> Self {
        Self {
            format,
            users,
            raised: None,
        }
    }

    /// The limit to ask for, unless it is the format's default.
    pub(crate) fn asked(&self) -> Option<u32> {
        self.users.or(self.raised)
    }

    /// Makes more room than the reply that used `tokens` had.
    pub(crate) fn raise(&mut self, tokens: Option<Tokens>) {
        let default = (self.format == ApiFormat::Anthropic).then_some(ANTHROPIC_OUTPUT_TOKENS);
        let reached = (self.raised.or(default)).or_else(|| tokens?.output.try_into().ok());
        if let Some(reached) =
            reached.filter(|reached| self.users.is_none() && *reached < MOST_RAISED)
        {
            self.raised = Some(reached.saturating_mul(4).clamp(LEAST_RAISED, MOST_RAISED));
        }
    }

    /// Takes back room that the model may not allow, and says whether there was any.
    pub(crate) fn lower(&mut self) -> bool {
        self.raised.take().is_some()
    }

    /// Whether a reply was cut off by the end of the context, as vLLM and llama.cpp do it, and not
    /// by a limit on replies. A server's own limit is a round number, and what is left seldom is.
    pub(crate) fn was_context_full(&self, tokens: Tokens) -> bool {
        let (input, output) = (tokens.usage().input_tokens, tokens.output);
        let is_round = output > 0 && (output % 1024 == 0 || output % 1000 == 0);
        let is_short = self
            .asked()
            .map_or(!is_round, |limit| output < u64::from(limit));
        self.format == ApiFormat::OpenAi && is_short && output < input
    }
}
