//! The parts of a T5 block. Activations are `(tokens, d_model)`: there is no batch.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Linear, RmsNorm};

use super::network::Config;
use super::weights::Weights;

pub(super) fn linear(weights: &mut Weights, name: &str, from: usize, to: usize) -> Result<Linear> {
    Ok(Linear::new(weights.get(name, &[to, from])?, None))
}

pub(super) fn norm(weights: &mut Weights, name: &str, config: &Config) -> Result<RmsNorm> {
    let weight = weights.get(name, &[config.d_model])?;
    Ok(RmsNorm::new(weight, config.layer_norm_epsilon))
}

/// What can be attended to: keys and values, each `(heads, tokens, d_kv)`.
#[derive(Clone)]
pub(super) struct Memory {
    keys: Tensor,
    values: Tensor,
}

pub(super) struct Attention {
    norm: RmsNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    heads: usize,
}

impl Attention {
    pub(super) fn load(w: &mut Weights, layer: &str, kind: &str, config: &Config) -> Result<Self> {
        let (outer, inner) = (config.d_model, config.num_heads.saturating_mul(config.d_kv));
        Ok(Self {
            norm: norm(w, &format!("{layer}.layer_norm"), config)?,
            query: linear(w, &format!("{layer}.{kind}.q"), outer, inner)?,
            key: linear(w, &format!("{layer}.{kind}.k"), outer, inner)?,
            value: linear(w, &format!("{layer}.{kind}.v"), outer, inner)?,
            output: linear(w, &format!("{layer}.{kind}.o"), inner, outer)?,
            heads: config.num_heads,
        })
    }

    pub(super) fn memory(&self, x: &Tensor) -> Result<Memory> {
        Ok(Memory {
            keys: self.by_head(&self.key, x)?,
            values: self.by_head(&self.value, x)?,
        })
    }

    /// Attends to `x` itself and to the tokens before it, which `past` holds and then gains `x`.
    pub(super) fn to_self(
        &self,
        x: &Tensor,
        past: &mut Option<Memory>,
        bias: &Tensor,
    ) -> Result<Tensor> {
        let normed = self.norm.forward(x)?;
        let mut memory = self.memory(&normed)?;
        if let Some(past) = past {
            memory.keys = Tensor::cat(&[&past.keys, &memory.keys], 1)?;
            memory.values = Tensor::cat(&[&past.values, &memory.values], 1)?;
        }
        x + self.attend(&normed, past.insert(memory), Some(bias))?
    }

    pub(super) fn to_prompt(&self, x: &Tensor, prompt: &Memory) -> Result<Tensor> {
        x + self.attend(&self.norm.forward(x)?, prompt, None)?
    }

    fn attend(&self, x: &Tensor, memory: &Memory, bias: Option<&Tensor>) -> Result<Tensor> {
        // T5 does not scale its scores.
        let mut scores = self.by_head(&self.query, x)?.matmul(&memory.keys.t()?)?;
        if let Some(bias) = bias {
            scores = (scores + bias)?;
        }
        let mixed = softmax_last_dim(&scores)?.matmul(&memory.values)?;
        self.output
            .forward(&mixed.transpose(0, 1)?.flatten_from(1)?)
    }

    fn by_head(&self, projection: &Linear, x: &Tensor) -> Result<Tensor> {
        let split = projection
            .forward(x)?
            .reshape((x.dim(0)?, self.heads, ()))?;
        split.transpose(0, 1)?.contiguous()
    }
}

pub(super) struct FeedForward {
    norm: RmsNorm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

impl FeedForward {
    pub(super) fn load(w: &mut Weights, layer: &str, config: &Config) -> Result<Self> {
        let (outer, inner) = (config.d_model, config.d_ff);
        Ok(Self {
            norm: norm(w, &format!("{layer}.layer_norm"), config)?,
            gate: linear(w, &format!("{layer}.DenseReluDense.wi_0"), outer, inner)?,
            up: linear(w, &format!("{layer}.DenseReluDense.wi_1"), outer, inner)?,
            down: linear(w, &format!("{layer}.DenseReluDense.wo"), inner, outer)?,
        })
    }

    pub(super) fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let normed = self.norm.forward(x)?;
        let hidden = (self.gate.forward(&normed)?.gelu()? * self.up.forward(&normed)?)?;
        x + self.down.forward(&hidden)?
    }
}

/// T5's only sense of order: a learned bias for each head and distance.
pub(super) struct PositionBias {
    /// `(heads, buckets)`.
    table: Tensor,
    buckets: usize,
    max_distance: usize,
}

impl PositionBias {
    pub(super) fn load(weights: &mut Weights, stack: &str, config: &Config) -> Result<Self> {
        let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias");
        let buckets = config.relative_attention_num_buckets;
        let table = weights.get(&name, &[buckets, config.num_heads])?;
        Ok(Self {
            table: table.t()?.contiguous()?,
            buckets,
            max_distance: config.relative_attention_max_distance,
        })
    }

    /// For `length` tokens that all see each other.
    pub(super) fn both_ways(&self, length: usize) -> Result<Tensor> {
        let half = self.buckets / 2;
        let by_distance = self.buckets_by_distance(length, half);
        self.look_up(0..length, |query, key| {
            by_distance[query.abs_diff(key)] + if key > query { half } else { 0 }
        })
    }

    /// For the tokens at `queries`, which see only themselves and what came before.
    pub(super) fn backwards(&self, queries: std::ops::Range<usize>) -> Result<Tensor> {
        let length = queries.end;
        let by_distance = self.buckets_by_distance(length, self.buckets);
        let hidden = |query, key| if key > query { f32::NEG_INFINITY } else { 0.0 };
        let mask = (queries.clone())
            .flat_map(|query| (0..length).map(move |key| hidden(query, key)))
            .collect();
        let mask = Tensor::from_vec(mask, (queries.len(), length), &Device::Cpu)?;
        self.look_up(queries, |query, key| by_distance[query.saturating_sub(key)])?
            .broadcast_add(&mask)
    }

    fn buckets_by_distance(&self, length: usize, buckets: usize) -> Vec<usize> {
        (0..length)
            .map(|distance| bucket(distance, buckets, self.max_distance))
            .collect()
    }

    fn look_up(
        &self,
        queries: std::ops::Range<usize>,
        bucket: impl Fn(usize, usize) -> usize,
    ) -> Result<Tensor> {
        let (rows, keys) = (queries.len(), queries.end);
        let bucket = &bucket;
        let ids = queries.flat_map(|query| (0..keys).map(move |key| bucket(query, key) as u32));
        let ids = Tensor::from_iter(ids, &Device::Cpu)?;
        self.table.index_select(&ids, 1)?.reshape(((), rows, keys))
    }
}

/// Half of the buckets are exact distances, and the rest widen logarithmically.
fn bucket(distance: usize, buckets: usize, max_distance: usize) -> usize {
    let exact = buckets / 2;
    if distance < exact {
        return distance;
    }
    let log = |n: usize| (n as f32 / exact as f32).ln();
    let step = (log(distance) / log(max_distance) * (buckets - exact) as f32) as usize;
    exact.saturating_add(step).min(buckets.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::bucket;

    #[test]
    fn distances_are_exact_then_coarse() {
        let buckets = [0, 7, 8, 11, 12, 16, 32, 90, 91, 5000].map(|d| bucket(d, 16, 128));
        assert_eq!(buckets, [0, 7, 8, 8, 9, 10, 12, 14, 15, 15]);
    }
}
