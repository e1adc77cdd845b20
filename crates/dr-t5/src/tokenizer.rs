//! SentencePiece's unigram model: each word is cut into its likeliest run of pieces.

use std::collections::HashMap;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::error::BadFile;

/// Stands for the space before a word.
const SPACE: char = '▁';
/// How much less likely than the rarest piece an unknown character is.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Deserialize)]
struct File {
    added_tokens: Vec<Added>,
    model: Unigram,
}

#[derive(Deserialize)]
struct Added {
    id: usize,
}

#[derive(Deserialize)]
struct Unigram {
    unk_id: usize,
    vocab: Vec<(String, f64)>,
}

pub(crate) struct Tokenizer {
    /// By token. That of a marker, such as the end, is empty: no text can spell one out.
    pieces: Vec<String>,
    /// Each piece's token and log probability.
    tokens: HashMap<String, (usize, f64)>,
    longest: usize,
    unknown: (usize, f64),
}

impl Tokenizer {
    /// Reads a `tokenizer.json` whose tokens must all be under `vocabulary`.
    pub(crate) fn parse(json: &[u8], vocabulary: usize) -> Result<Self, BadFile> {
        let file: File = serde_json::from_slice(json)?;
        let Unigram { unk_id, mut vocab } = file.model;
        if vocab.len() > vocabulary || unk_id >= vocabulary {
            return Err("it has more tokens than the model".into());
        }
        for marker in file.added_tokens {
            if let Some((piece, _)) = vocab.get_mut(marker.id) {
                piece.clear();
            }
        }
        let rarest = vocab.iter().map(|piece| piece.1).fold(0.0, f64::min);
        let by_piece =
            |(token, (piece, score)): (usize, &(String, f64))| (piece.clone(), (token, *score));
        Ok(Self {
            tokens: vocab.iter().enumerate().map(by_piece).collect(),
            longest: vocab.iter().map(|piece| piece.0.len()).max().unwrap_or(0),
            unknown: (unk_id, rarest - UNKNOWN_PENALTY),
            pieces: vocab.into_iter().map(|piece| piece.0).collect(),
        })
    }

    pub(crate) fn encode(&self, text: &str) -> Vec<usize> {
        let is_space = |c: char| {
            c.is_whitespace()
                || matches!(c, SPACE | '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{fffd}')
        };
        let text: String = (text.nfkc())
            .filter(|&c| !c.is_control() || c.is_whitespace())
            .collect();
        let words = text.split(is_space).filter(|word| !word.is_empty());
        words
            .flat_map(|word| self.cut(&format!("{SPACE}{word}")))
            .collect()
    }

    pub(crate) fn decode(&self, tokens: &[usize]) -> String {
        let pieces = tokens.iter().filter_map(|&token| self.pieces.get(token));
        let text: String = pieces.map(String::as_str).collect();
        text.trim_start_matches(SPACE).replace(SPACE, " ")
    }

    fn cut(&self, word: &str) -> Vec<usize> {
        // For each byte offset, the best cut up to it: its score, and its last piece's start and token.
        let mut best = vec![(f64::NEG_INFINITY, 0, self.unknown.0); word.len() + 1];
        best[0].0 = 0.0;
        for (start, first) in word.char_indices() {
            let one_character = start + first.len_utf8();
            for end in one_character..=word.len().min(one_character + self.longest) {
                let known = word
                    .get(start..end)
                    .and_then(|piece| self.tokens.get(piece));
                let unknown = (end == one_character).then_some(&self.unknown);
                if let Some(&(token, score)) = known.or(unknown)
                    && best[start].0 + score > best[end].0
                {
                    best[end] = (best[start].0 + score, start, token);
                }
            }
        }
        let (mut tokens, mut end) = (Vec::new(), word.len());
        while end > 0 {
            tokens.push(best[end].2);
            end = best[end].1;
        }
        tokens.dedup_by(|a, b| a == b && *a == self.unknown.0);
        tokens.reverse();
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::Tokenizer;

    const FILE: &str = r#"{"added_tokens": [{"id": 0}, {"id": 1}], "model": {"unk_id": 1, "vocab": [
        ["</s>", 0], ["<unk>", 0], ["▁", -2], ["▁fi", -3], ["▁f", -2], ["in", -2], ["n", -4], ["e", -3]
    ]}}"#;

    #[test]
    fn takes_the_likeliest_cut_not_the_longest_piece() {
        let tokenizer = Tokenizer::parse(FILE.as_bytes(), 8).unwrap();
        assert_eq!(tokenizer.encode("fine"), [4, 5, 7]);
        assert_eq!(tokenizer.encode(" \n ﬁ\u{7}ne\u{a0}e"), [4, 5, 7, 2, 7]);
        assert_eq!(tokenizer.decode(&[4, 5, 7, 1, 2, 7, 0, 99]), "fine e");
    }

    #[test]
    fn unknown_characters_are_one_token_and_no_text_is_a_marker() {
        let tokenizer = Tokenizer::parse(FILE.as_bytes(), 8).unwrap();
        assert_eq!(tokenizer.encode("e橋梁e </s>"), [2, 7, 1, 7, 2, 1]);
        assert!(Tokenizer::parse(FILE.as_bytes(), 7).is_err());
    }
}
