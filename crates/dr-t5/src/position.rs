//! T5's only sense of order: a learned bias for each head and distance.

use std::ops::Range;

use crate::config::Config;
use crate::error::BadFile;
use crate::weights::Weights;

pub(crate) struct PositionBias {
    /// A row of heads for each bucket.
    table: Vec<f32>,
    heads: usize,
    buckets: usize,
    max_distance: usize,
}

/// Which keys each query of one pass sees, and with what bias.
pub(crate) struct Sight {
    /// For each query, its own position and the keys that it sees.
    queries: Vec<(usize, Range<usize>)>,
    /// For each head, the bias of a key from `length` places before its query to as far after.
    by_offset: Vec<Vec<f32>>,
    length: usize,
}

impl Sight {
    pub(crate) fn of(&self, head: usize, query: usize) -> (Range<usize>, &[f32]) {
        let (position, keys) = self.queries[query].clone();
        let first = self.length + keys.start - position;
        let bias = &self.by_offset[head][first..first + keys.len()];
        (keys, bias)
    }
}

impl PositionBias {
    pub(crate) fn load(w: &mut Weights, stack: &str, config: &Config) -> Result<Self, BadFile> {
        let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias");
        let (buckets, heads) = (config.relative_attention_num_buckets, config.num_heads);
        Ok(Self {
            table: w.get(&name, &[buckets, heads])?,
            heads,
            buckets,
            max_distance: config.relative_attention_max_distance,
        })
    }

    /// For `length` tokens that all see each other.
    pub(crate) fn both_ways(&self, length: usize) -> Sight {
        let half = self.buckets / 2;
        let queries = (0..length).map(|query| (query, 0..length)).collect();
        self.sight(queries, length, |distance, after| {
            bucket(distance, half, self.max_distance) + if after { half } else { 0 }
        })
    }

    /// For tokens that follow `before` others. Each sees from its entry in `firsts` up to itself.
    pub(crate) fn backwards(&self, before: usize, firsts: &[usize]) -> Sight {
        let queries = (before..).zip(firsts);
        let queries = queries.map(|(at, &first)| (at, first..at + 1)).collect();
        self.sight(queries, before + firsts.len(), |distance, _| {
            bucket(distance, self.buckets, self.max_distance)
        })
    }

    fn sight(
        &self,
        queries: Vec<(usize, Range<usize>)>,
        length: usize,
        bucket: impl Fn(usize, bool) -> usize,
    ) -> Sight {
        let rows: Vec<usize> = (0..2 * length)
            .map(|offset| bucket(offset.abs_diff(length), offset > length) * self.heads)
            .collect();
        let of_head = |head| rows.iter().map(|row| self.table[row + head]).collect();
        Sight {
            queries,
            by_offset: (0..self.heads).map(of_head).collect(),
            length,
        }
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
