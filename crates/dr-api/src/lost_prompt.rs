//! Noticing that a server has dropped part of the conversation.
//!
//! Ollama keeps the latest messages that fit its context, and answers as if nothing were missing.
//! The only evidence is its count of input tokens: no tokenizer spends less than one on a word.

/// No context is smaller, so a server that has never counted this many has not filled one.
const SMALLEST_CONTEXT: u64 = 1024;
/// Less growth than this drowns in a chat template's own tokens.
const LEAST_GROWTH: u64 = 100;

/// The words of one request, and the tokens that the server counted for it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Count {
    pub(crate) words: u64,
    pub(crate) tokens: u64,
}

/// Compares the counts of one call's requests.
#[derive(Debug, Default)]
pub(crate) struct CountHistory {
    last_whole: Option<Count>,
    most_tokens: u64,
}

impl CountHistory {
    /// Whether the server read less than it was sent, in all or of what is new.
    pub(crate) fn shows_loss(&mut self, count: Count) -> bool {
        self.most_tokens = self.most_tokens.max(count.tokens);
        let too_few = |tokens: u64, words: u64| tokens < words / 4 * 3;
        let grew_too_little = self.last_whole.is_some_and(|last| {
            let growth = count.words.saturating_sub(last.words);
            // Some gateways give one figure for every request, which says nothing.
            count.tokens != last.tokens
                && growth >= LEAST_GROWTH
                && too_few(count.tokens.saturating_sub(last.tokens), growth)
        });
        let is_lost = self.most_tokens >= SMALLEST_CONTEXT
            && count.tokens > 0
            && (too_few(count.tokens, count.words) || grew_too_little);
        self.last_whole = Some(count).filter(|_| !is_lost);
        is_lost
    }
}

/// The words of `text` that hold a letter or a digit.
pub(crate) fn words(text: &str) -> u64 {
    let words = text.split_whitespace();
    words
        .filter(|word| word.contains(char::is_alphanumeric))
        .count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_shows_in_the_total_or_in_the_growth() {
        for (counts, expected) in [
            (&[(9000, 2050)][..], true),
            (&[(600, 1100), (7000, 2050)], true),
            (&[(2500, 3900), (2900, 3700)], true),
            (&[(2900, 4000), (2950, 700)], true),
            (&[(600, 1100), (7000, 8200), (7010, 8100)], false),
            (&[(600, 1000), (7000, 1000)], false),
            (&[(600, 20_000), (7000, 20_000)], false),
        ] {
            let mut history = CountHistory::default();
            let mut counted = counts
                .iter()
                .map(|&(words, tokens)| Count { words, tokens });
            let found = counted.any(|count| history.shows_loss(count));
            assert_eq!(found, expected, "{counts:?}");
        }
    }
}
