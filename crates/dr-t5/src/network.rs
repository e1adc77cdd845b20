//! The encoder and the decoder: tokens in, log probabilities out.

use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

use crate::attention::{Attention, Memory};
use crate::config::Config;
use crate::error::{BadFile, Error};
use crate::layers::{FeedForward, Norm, linear};
use crate::linear::Linear;
use crate::position::PositionBias;
use crate::weights::Weights;

struct EncoderBlock {
    attention: Attention,
    feed_forward: FeedForward,
}

struct DecoderBlock {
    attention: Attention,
    cross_attention: Attention,
    feed_forward: FeedForward,
}

struct Stack<Block> {
    bias: PositionBias,
    blocks: Vec<Block>,
    norm: Norm,
}

impl<Block> Stack<Block> {
    fn load(
        weights: &mut Weights,
        name: &str,
        depth: usize,
        config: &Config,
        block: impl Fn(&mut Weights, &str) -> Result<Block, BadFile>,
    ) -> Result<Self, BadFile> {
        Ok(Self {
            bias: PositionBias::load(weights, name, config)?,
            blocks: (0..depth)
                .map(|index| block(weights, &format!("{name}.block.{index}.layer")))
                .collect::<Result<_, _>>()?,
            norm: Norm::load(weights, &format!("{name}.final_layer_norm"), config)?,
        })
    }
}

/// Answers in progress.
pub(crate) struct Decoding {
    /// For each decoder block, the prompt and what has been decoded so far.
    memories: Vec<(Memory, Memory)>,
    length: usize,
}

pub(crate) struct Network {
    embedding: Vec<f32>,
    encoder: Stack<EncoderBlock>,
    decoder: Stack<DecoderBlock>,
    head: Linear,
    width: usize,
    pub(crate) vocabulary: usize,
}

impl Network {
    pub(crate) fn load(weights: &mut Weights, config: &Config) -> Result<Self, BadFile> {
        // The largest come first, while there is little else in memory.
        let head = linear(weights, "lm_head", config.d_model, config.vocab_size)?;
        let embedding = weights.get("shared", &[config.vocab_size, config.d_model])?;
        let encoder = Stack::load(weights, "encoder", config.num_layers, config, |w, at| {
            Ok(EncoderBlock {
                attention: Attention::load(w, &format!("{at}.0"), "SelfAttention", config)?,
                feed_forward: FeedForward::load(w, &format!("{at}.1"), config)?,
            })
        })?;
        let depth = config.num_decoder_layers;
        let decoder = Stack::load(weights, "decoder", depth, config, |w, at| {
            Ok(DecoderBlock {
                attention: Attention::load(w, &format!("{at}.0"), "SelfAttention", config)?,
                cross_attention: Attention::load(w, &format!("{at}.1"), "EncDecAttention", config)?,
                feed_forward: FeedForward::load(w, &format!("{at}.2"), config)?,
            })
        })?;
        Ok(Self {
            embedding,
            encoder,
            decoder,
            head,
            width: config.d_model,
            vocabulary: config.vocab_size,
        })
    }

    pub(crate) fn encode(
        &self,
        prompt: &[usize],
        stop: &dyn Fn() -> bool,
    ) -> Result<Decoding, Error> {
        let sight = self.encoder.bias.both_ways(prompt.len());
        let mut x = self.embed(prompt);
        for block in &self.encoder.blocks {
            step(stop, || {
                (block.attention).to_self(&mut x, &mut Memory::default(), &sight)?;
                block.feed_forward.add_to(&mut x)
            })?;
        }
        step(stop, || {
            let x = self.encoder.norm.forward(&x);
            let memories = (self.decoder.blocks.iter())
                .map(|block| Ok((block.cross_attention.memory(&x)?, Memory::default())))
                .collect::<Result<_, Error>>()?;
            Ok(Decoding {
                memories,
                length: 0,
            })
        })
    }

    /// Adds `tokens`, and gives for each a row with the log probabilities of the next one.
    ///
    /// `firsts` has for each token the position at which its answer begins, so that one pass over
    /// the weights serves several answers.
    pub(crate) fn decode(
        &self,
        tokens: &[usize],
        firsts: &[usize],
        decoding: &mut Decoding,
        stop: &dyn Fn() -> bool,
    ) -> Result<Vec<f32>, Error> {
        let sight = self.decoder.bias.backwards(decoding.length, firsts);
        decoding.length += tokens.len();
        step(stop, || {
            let mut x = self.embed(tokens);
            for (block, (prompt, past)) in self.decoder.blocks.iter().zip(&mut decoding.memories) {
                block.attention.to_self(&mut x, past, &sight)?;
                block.cross_attention.to_prompt(&mut x, prompt)?;
                block.feed_forward.add_to(&mut x)?;
            }
            let mut logits = self.head.forward(&self.decoder.norm.forward(&x))?;
            for row in logits.chunks_mut(self.vocabulary) {
                LogSoftmax::new_mut(row).dispatch();
            }
            Ok(logits)
        })
    }

    fn embed(&self, tokens: &[usize]) -> Vec<f32> {
        let row = |token: &usize| &self.embedding[token * self.width..][..self.width];
        tokens.iter().map(row).collect::<Vec<_>>().concat()
    }
}

/// Does `work` unless told to stop. It runs on one of rayon's threads, because from any other each
/// of its many small parallel loops would have to put the caller to sleep and wake it.
fn step<T: Send>(
    stop: &dyn Fn() -> bool,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if stop() {
        return Err(Error::Stopped);
    }
    rayon::scope(|_| work())
}
