//! A checkpoint in memory: text in, text and probabilities out.

use std::path::Path;
use std::{fmt, fs, iter};

use crate::config::Config;
use crate::error::{BadFile, Error};
use crate::network::Network;
use crate::tokenizer::Tokenizer;
use crate::weights::Weights;

/// The file of a checkpoint that gives its sizes.
pub const CONFIG: &str = "config.json";
/// The file of a checkpoint that gives its vocabulary.
pub const TOKENIZER: &str = "tokenizer.json";
/// The file of a checkpoint that holds its weights, as 16-bit or 32-bit floats.
pub const WEIGHTS: &str = "model.safetensors";

/// The length of the prompts that the model was trained on. Cost grows with its square.
const MAX_PROMPT_TOKENS: usize = 512;
/// A prompt ends with its question, so this much of the end survives a cut.
const KEPT_END_TOKENS: usize = 96;
const MAX_ANSWER_TOKENS: usize = 48;

/// A FLAN-T5 model. A prompt of over 512 tokens is cut in the middle.
///
/// The `stop` that its methods take is asked between steps. `true` abandons the work.
pub struct Model {
    network: Network,
    tokenizer: Tokenizer,
    start: usize,
    end: usize,
}

impl Model {
    /// Reads the checkpoint in `dir`.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or is not part of a FLAN-T5 model.
    pub fn load(dir: &Path) -> Result<Self, Error> {
        let config = read(dir, CONFIG, |path| Config::parse(&fs::read(path)?))?;
        Ok(Self {
            tokenizer: read(dir, TOKENIZER, |path| {
                Tokenizer::parse(&fs::read(path)?, config.vocab_size)
            })?,
            network: read(dir, WEIGHTS, |path| {
                Network::load(&mut Weights::open(path)?, &config)
            })?,
            start: config.decoder_start_token_id,
            end: config.eos_token_id,
        })
    }

    /// The likeliest answer, a token at a time for at most 48, and the probability of all of it.
    ///
    /// # Errors
    ///
    /// If the computation fails, or `stop` says so.
    pub fn complete(&self, prompt: &str, stop: &dyn Fn() -> bool) -> Result<(String, f64), Error> {
        let mut decoding = self.network.encode(&self.tokens(prompt), stop)?;
        let mut written = Vec::new();
        let mut log_probability = 0.0;
        while written.len() < MAX_ANSWER_TOKENS {
            let last = written.last().copied().unwrap_or(self.start);
            let next = self.network.decode(&[last], &[0], &mut decoding, stop)?;
            let best = next.into_iter().enumerate();
            let best = best.max_by(|a, b| a.1.total_cmp(&b.1));
            let (token, score) = best.unwrap_or((self.end, 0.0));
            log_probability += score;
            if token == self.end {
                break;
            }
            written.push(token);
        }
        Ok((
            self.tokenizer.decode(&written),
            probability(log_probability)?,
        ))
    }

    /// For each of `answers`, the probability that it is the whole answer to `prompt`.
    ///
    /// # Errors
    ///
    /// If the computation fails, or `stop` says so.
    pub fn weigh(
        &self,
        prompt: &str,
        answers: &[&str],
        stop: &dyn Fn() -> bool,
    ) -> Result<Vec<f64>, Error> {
        if answers.is_empty() {
            return Ok(Vec::new());
        }
        let answers: Vec<_> = answers.iter().map(|answer| self.tokens(answer)).collect();
        let (mut input, mut firsts) = (Vec::new(), Vec::new());
        for answer in &answers {
            firsts.extend(iter::repeat_n(input.len(), answer.len()));
            input.push(self.start);
            input.extend(answer);
            input.pop();
        }
        let mut decoding = self.network.encode(&self.tokens(prompt), stop)?;
        let all = self.network.decode(&input, &firsts, &mut decoding, stop)?;
        let mut rows = all.chunks(self.network.vocabulary);
        let weigh = |answer: &Vec<usize>| {
            let scores = answer.iter().zip(&mut rows);
            probability(scores.map(|(&token, row)| row[token]).sum())
        };
        answers.iter().map(weigh).collect()
    }

    /// The ids of the tokens of `text`, with no end marker.
    pub fn tokenize(&self, text: &str) -> Vec<usize> {
        self.tokenizer.encode(text)
    }

    /// The tokens of `text` and the end marker, cut in the middle if there are too many.
    fn tokens(&self, text: &str) -> Vec<usize> {
        let mut tokens = self.tokenize(text);
        tokens.push(self.end);
        if tokens.len() > MAX_PROMPT_TOKENS {
            tokens.drain(MAX_PROMPT_TOKENS - KEPT_END_TOKENS..tokens.len() - KEPT_END_TOKENS);
        }
        tokens
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").finish_non_exhaustive()
    }
}

fn probability(log: f32) -> Result<f64, Error> {
    match log.is_nan() {
        true => Err(Error::Failed("its weights are damaged".into())),
        false => Ok(f64::from(log).exp()),
    }
}

fn read<T>(
    dir: &Path,
    name: &str,
    parse: impl FnOnce(&Path) -> Result<T, BadFile>,
) -> Result<T, Error> {
    let path = dir.join(name);
    parse(&path).map_err(|error| {
        let reason = error.to_string();
        Error::Unusable { path, reason }
    })
}
