//! The encoder and the decoder: tokens in, log probabilities out.

use candle_core::{D, Device, Module, Result, Tensor, bail};
use candle_nn::ops::log_softmax;
use candle_nn::{Linear, RmsNorm};
use serde::Deserialize;

use super::layers::{Attention, FeedForward, Memory, PositionBias, linear, norm};
use super::weights::Weights;
use crate::Stop;

/// The part of `config.json` that matters here.
#[derive(Deserialize)]
pub(super) struct Config {
    pub(super) d_ff: usize,
    pub(super) d_kv: usize,
    pub(super) d_model: usize,
    pub(super) decoder_start_token_id: u32,
    pub(super) eos_token_id: u32,
    pub(super) layer_norm_epsilon: f64,
    pub(super) num_heads: usize,
    pub(super) relative_attention_max_distance: usize,
    pub(super) relative_attention_num_buckets: usize,
    feed_forward_proj: String,
    num_decoder_layers: usize,
    num_layers: usize,
    vocab_size: usize,
}

impl Config {
    pub(super) fn check(&self) -> Result<()> {
        if self.feed_forward_proj != "gated-gelu" {
            bail!("feed_forward_proj is not gated-gelu");
        }
        let buckets = self.relative_attention_num_buckets;
        let widths = [self.d_ff, self.d_kv, self.d_model, self.num_heads];
        if widths.contains(&0) || buckets == 0 || self.vocab_size == 0 {
            bail!("a size is zero");
        }
        Ok(())
    }
}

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
    norm: RmsNorm,
}

impl<Block> Stack<Block> {
    fn load(
        weights: &mut Weights,
        name: &str,
        depth: usize,
        config: &Config,
        block: impl Fn(&mut Weights, &str) -> Result<Block>,
    ) -> Result<Self> {
        Ok(Self {
            bias: PositionBias::load(weights, name, config)?,
            blocks: (0..depth)
                .map(|index| block(weights, &format!("{name}.block.{index}.layer")))
                .collect::<Result<_>>()?,
            norm: norm(weights, &format!("{name}.final_layer_norm"), config)?,
        })
    }
}

/// An answer in progress. Cloning it is cheap, since tensors are shared.
#[derive(Clone)]
pub(super) struct Decoding {
    /// For each decoder block, the prompt and the answer so far.
    memories: Vec<(Memory, Option<Memory>)>,
    length: usize,
}

pub(super) struct Network {
    embedding: Tensor,
    encoder: Stack<EncoderBlock>,
    decoder: Stack<DecoderBlock>,
    head: Linear,
}

impl Network {
    pub(super) fn load(weights: &mut Weights, config: &Config) -> Result<Self> {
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
            embedding: weights.get("shared", &[config.vocab_size, config.d_model])?,
            encoder,
            decoder,
            head: linear(weights, "lm_head", config.d_model, config.vocab_size)?,
        })
    }

    pub(super) fn encode(&self, prompt: &[u32], stop: Stop<'_>) -> Result<Decoding> {
        let bias = self.encoder.bias.both_ways(prompt.len())?;
        let mut x = self.embed(prompt)?;
        for block in &self.encoder.blocks {
            go_on(stop)?;
            x = block.attention.to_self(&x, &mut None, &bias)?;
            x = block.feed_forward.forward(&x)?;
        }
        let x = self.encoder.norm.forward(&x)?;
        let memories = (self.decoder.blocks.iter())
            .map(|block| Ok((block.cross_attention.memory(&x)?, None)))
            .collect::<Result<_>>()?;
        Ok(Decoding {
            memories,
            length: 0,
        })
    }

    /// Adds `tokens` to the answer, and gives for each the log probabilities of the next one.
    pub(super) fn decode(
        &self,
        tokens: &[u32],
        decoding: &mut Decoding,
        stop: Stop<'_>,
    ) -> Result<Tensor> {
        go_on(stop)?;
        let start = decoding.length;
        decoding.length += tokens.len();
        let bias = self.decoder.bias.backwards(start..decoding.length)?;
        let mut x = self.embed(tokens)?;
        for (block, (prompt, past)) in self.decoder.blocks.iter().zip(&mut decoding.memories) {
            x = block.attention.to_self(&x, past, &bias)?;
            x = block.cross_attention.to_prompt(&x, prompt)?;
            x = block.feed_forward.forward(&x)?;
        }
        let logits = self.head.forward(&self.decoder.norm.forward(&x)?)?;
        log_softmax(&logits, D::Minus1)
    }

    fn embed(&self, tokens: &[u32]) -> Result<Tensor> {
        self.embedding
            .embedding(&Tensor::new(tokens, &Device::Cpu)?)
    }
}

fn go_on(stop: Stop<'_>) -> Result<()> {
    if stop() {
        bail!("stopped");
    }
    Ok(())
}
