//! FLAN-T5 on the CPU.
//!
//! The network is written out here rather than taken from `candle-transformers`, whose T5
//! projects the whole prompt again for every token that it writes and returns only the last
//! position's logits, so that it cannot weigh a given answer in one pass.

mod layers;
mod network;
mod weights;

use std::fmt::{self, Display};
use std::fs;
use std::path::Path;

use candle_core::{D, Tensor};
use tokenizers::Tokenizer;

use self::network::{Config, Network};
use self::weights::Weights;
use crate::{Completion, LanguageModel, ModelError, Stop};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// The length of the prompts that the model was trained on. Cost grows with its square.
const MAX_PROMPT_TOKENS: usize = 512;
/// A prompt ends with its question, so this much of the end survives a cut.
const KEPT_END_TOKENS: usize = 96;
const MAX_ANSWER_TOKENS: usize = 48;

/// A FLAN-T5 model in memory.
pub struct FlanT5 {
    network: Network,
    tokenizer: Tokenizer,
    start: u32,
    end: u32,
}

impl FlanT5 {
    /// Checks that `dir` holds `config.json`, `tokenizer.json` and `model.safetensors`, and reads none.
    ///
    /// # Errors
    ///
    /// If one of them is not there.
    pub fn check_files(dir: impl AsRef<Path>) -> Result<(), ModelError> {
        let paths = [CONFIG, TOKENIZER, WEIGHTS].map(|name| dir.as_ref().join(name));
        match paths.into_iter().find(|path| !path.is_file()) {
            Some(path) => Err(ModelError::Missing { path }),
            None => Ok(()),
        }
    }

    /// Reads the model in `dir`, which may be any FLAN-T5 checkpoint. That blocks for a moment, and
    /// takes as much memory as the files.
    ///
    /// # Errors
    ///
    /// If a file is missing, cannot be read or is not part of a FLAN-T5 model.
    pub fn load(dir: impl AsRef<Path>) -> Result<Self, ModelError> {
        let dir = dir.as_ref();
        Self::check_files(dir)?;
        let path = dir.join(CONFIG);
        let text = fs::read(&path).map_err(unusable(&path))?;
        let config: Config = serde_json::from_slice(&text).map_err(unusable(&path))?;
        config.check().map_err(unusable(&path))?;

        let path = dir.join(TOKENIZER);
        let mut tokenizer = Tokenizer::from_file(&path).map_err(unusable(&path))?;
        tokenizer.with_padding(None);
        tokenizer.with_truncation(None).map_err(unusable(&path))?;

        let path = dir.join(WEIGHTS);
        let mut weights = Weights::open(&path).map_err(unusable(&path))?;
        Ok(Self {
            network: Network::load(&mut weights, &config).map_err(unusable(&path))?,
            tokenizer,
            start: config.decoder_start_token_id,
            end: config.eos_token_id,
        })
    }

    /// The tokens of `text` and the end marker, cut in the middle if there are too many.
    fn tokens(&self, text: &str) -> Result<Vec<u32>, ModelError> {
        let encoding = self.tokenizer.encode(text, false).map_err(failed)?;
        let mut tokens = encoding.get_ids().to_vec();
        // A document may spell out the end marker.
        tokens.retain(|&token| token != self.end);
        tokens.push(self.end);
        if tokens.len() > MAX_PROMPT_TOKENS {
            tokens.drain(MAX_PROMPT_TOKENS - KEPT_END_TOKENS..tokens.len() - KEPT_END_TOKENS);
        }
        Ok(tokens)
    }

    fn write(&self, prompt: &[u32], stop: Stop<'_>) -> candle_core::Result<(Vec<u32>, f64)> {
        let mut decoding = self.network.encode(prompt, stop)?;
        let mut written = Vec::new();
        let mut log_probability = 0.0;
        while written.len() < MAX_ANSWER_TOKENS {
            let last = written.last().copied().unwrap_or(self.start);
            let next = self.network.decode(&[last], &mut decoding, stop)?.get(0)?;
            let token = next.argmax(D::Minus1)?.to_scalar::<u32>()?;
            log_probability += next.get(token as usize)?.to_scalar::<f32>()?;
            if token == self.end {
                break;
            }
            written.push(token);
        }
        Ok((written, f64::from(log_probability).exp()))
    }

    fn score(
        &self,
        prompt: &[u32],
        answers: &[Vec<u32>],
        stop: Stop<'_>,
    ) -> candle_core::Result<Vec<f64>> {
        let encoded = self.network.encode(prompt, stop)?;
        let score = |answer: &Vec<u32>| {
            let mut input = vec![self.start];
            input.extend(answer);
            input.pop();
            let all = self.network.decode(&input, &mut encoded.clone(), stop)?;
            let wanted = Tensor::new(answer.as_slice(), all.device())?.unsqueeze(1)?;
            let sum = all.gather(&wanted, 1)?.sum_all()?.to_scalar::<f32>()?;
            Ok(f64::from(sum).exp())
        };
        answers.iter().map(score).collect()
    }
}

impl LanguageModel for FlanT5 {
    fn complete(&self, prompt: &str, stop: Stop<'_>) -> Result<Completion, ModelError> {
        let written = self.write(&self.tokens(prompt)?, stop);
        let (tokens, probability) = written.map_err(stopped_or_failed(stop))?;
        let text = self.tokenizer.decode(&tokens, true).map_err(failed)?;
        Ok(Completion { text, probability })
    }

    fn weigh(
        &self,
        prompt: &str,
        answers: &[&str],
        stop: Stop<'_>,
    ) -> Result<Vec<f64>, ModelError> {
        let answers = answers.iter().map(|answer| self.tokens(answer));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        self.score(&self.tokens(prompt)?, &answers, stop)
            .map_err(stopped_or_failed(stop))
    }
}

impl fmt::Debug for FlanT5 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlanT5").finish_non_exhaustive()
    }
}

fn unusable<E: Display>(path: &Path) -> impl FnOnce(E) -> ModelError {
    move |error| ModelError::Unusable {
        path: path.to_owned(),
        reason: error.to_string(),
    }
}

fn failed(error: impl Display) -> ModelError {
    ModelError::Failed(error.to_string())
}

fn stopped_or_failed(stop: Stop<'_>) -> impl FnOnce(candle_core::Error) -> ModelError {
    move |error| {
        if stop() {
            ModelError::Stopped
        } else {
            failed(error)
        }
    }
}
