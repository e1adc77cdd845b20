//! The part of `config.json` that matters here.

use serde::Deserialize;

use crate::error::BadFile;

#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) d_ff: usize,
    pub(crate) d_kv: usize,
    pub(crate) d_model: usize,
    pub(crate) decoder_start_token_id: usize,
    pub(crate) eos_token_id: usize,
    pub(crate) layer_norm_epsilon: f32,
    pub(crate) num_decoder_layers: usize,
    pub(crate) num_heads: usize,
    pub(crate) num_layers: usize,
    pub(crate) relative_attention_max_distance: usize,
    pub(crate) relative_attention_num_buckets: usize,
    pub(crate) vocab_size: usize,
    feed_forward_proj: String,
}

impl Config {
    pub(crate) fn parse(json: &[u8]) -> Result<Self, BadFile> {
        let config: Self = serde_json::from_slice(json)?;
        if config.feed_forward_proj != "gated-gelu" {
            return Err("feed_forward_proj is not gated-gelu".into());
        }
        let widths = [config.d_ff, config.d_kv, config.d_model, config.num_heads];
        if widths.contains(&0) || config.relative_attention_num_buckets == 0 {
            return Err("a size is zero".into());
        }
        if config.decoder_start_token_id.max(config.eos_token_id) >= config.vocab_size {
            return Err("the start or end token is not in the vocabulary".into());
        }
        Ok(config)
    }
}
