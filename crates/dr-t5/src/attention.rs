//! Attention. The projections are in integers, and the rest in floats.

use rayon::prelude::*;
use rten_gemm::GemmInputB::Unpacked;
use rten_gemm::{GemmExecutor, GemmInputA, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_tensor::prelude::*;
use rten_vecmath::Softmax;

use crate::config::Config;
use crate::error::{BadFile, Error, failed};
use crate::layers::{Norm, add, linear};
use crate::linear::{Linear, Narrowed};
use crate::position::Sight;
use crate::weights::Weights;

/// What can be attended to: a row of keys and a row of values for each token, heads side by side.
#[derive(Default)]
pub(crate) struct Memory {
    keys: Vec<f32>,
    values: Vec<f32>,
}

pub(crate) struct Attention {
    norm: Norm,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    heads: usize,
    head_width: usize,
}

impl Attention {
    pub(crate) fn load(
        w: &mut Weights,
        layer: &str,
        kind: &str,
        config: &Config,
    ) -> Result<Self, BadFile> {
        let (outer, inner) = (config.d_model, config.num_heads.saturating_mul(config.d_kv));
        Ok(Self {
            norm: Norm::load(w, &format!("{layer}.layer_norm"), config)?,
            query: linear(w, &format!("{layer}.{kind}.q"), outer, inner)?,
            key: linear(w, &format!("{layer}.{kind}.k"), outer, inner)?,
            value: linear(w, &format!("{layer}.{kind}.v"), outer, inner)?,
            output: linear(w, &format!("{layer}.{kind}.o"), inner, outer)?,
            heads: config.num_heads,
            head_width: config.d_kv,
        })
    }

    pub(crate) fn memory(&self, x: &Narrowed) -> Result<Memory, Error> {
        Ok(Memory {
            keys: self.key.forward(x)?,
            values: self.value.forward(x)?,
        })
    }

    /// Attends to `x` itself and to the tokens before it, which `past` holds and then gains `x`.
    pub(crate) fn to_self(
        &self,
        x: &mut [f32],
        past: &mut Memory,
        sight: &Sight,
    ) -> Result<(), Error> {
        let normed = self.norm.forward(x);
        let new = self.memory(&normed)?;
        if past.keys.is_empty() {
            *past = new;
        } else {
            past.keys.extend(new.keys);
            past.values.extend(new.values);
        }
        add(x, &self.attend(&normed, past, Some(sight))?);
        Ok(())
    }

    pub(crate) fn to_prompt(&self, x: &mut [f32], prompt: &Memory) -> Result<(), Error> {
        let normed = self.norm.forward(x);
        add(x, &self.attend(&normed, prompt, None)?);
        Ok(())
    }

    fn attend(
        &self,
        x: &Narrowed,
        memory: &Memory,
        sight: Option<&Sight>,
    ) -> Result<Vec<f32>, Error> {
        let queries = self.query.forward(x)?;
        let by_head: Vec<Vec<f32>> = (0..self.heads)
            .into_par_iter()
            .map_init(Vec::new, |scores, head| {
                self.one_head(head, &queries, memory, sight, scores)
            })
            .collect::<Result<_, _>>()?;
        let width = self.heads * self.head_width;
        let mut mixed = Vec::with_capacity(queries.len());
        for row in 0..queries.len() / width {
            for head in &by_head {
                mixed.extend_from_slice(&head[row * self.head_width..][..self.head_width]);
            }
        }
        self.output.forward(&Narrowed::new(mixed, width))
    }

    fn one_head(
        &self,
        head: usize,
        queries: &[f32],
        memory: &Memory,
        sight: Option<&Sight>,
        scores: &mut Vec<f32>,
    ) -> Result<Vec<f32>, Error> {
        let (queries, keys) = (
            self.of_head(queries, head)?,
            self.of_head(&memory.keys, head)?,
        );
        let shape = [queries.size(0), keys.size(0)];
        scores.resize(shape[0] * shape[1], 0.0);
        // T5 does not scale its scores.
        multiply(scores, queries, keys.transposed())?;
        for (query, row) in scores.chunks_mut(shape[1]).enumerate() {
            let whole = (0..row.len(), &[][..]);
            let (seen, bias) = sight.map_or(whole, |sight| sight.of(head, query));
            row[..seen.start].fill(0.0);
            row[seen.end..].fill(0.0);
            add(&mut row[seen.clone()], bias);
            Softmax::new_mut(&mut row[seen]).dispatch();
        }
        let mut mixed = vec![0.0; shape[0] * self.head_width];
        let scores = Matrix::from_data(shape, scores.as_slice());
        multiply(&mut mixed, scores, self.of_head(&memory.values, head)?)?;
        Ok(mixed)
    }

    fn of_head<'a>(&self, rows: &'a [f32], head: usize) -> Result<Matrix<'a, f32>, Error> {
        let width = self.heads * self.head_width;
        let shape = [rows.len() / width, self.head_width];
        Matrix::from_slice_with_strides(shape, &rows[head * self.head_width..], [width, 1])
            .map_err(failed)
    }
}

fn multiply(out: &mut [f32], a: Matrix<'_, f32>, b: Matrix<'_, f32>) -> Result<(), Error> {
    let (a, options) = (GemmInputA::Unpacked(a), GemmOptions::default());
    (GemmExecutor::<f32>::new().gemm(out, a, Unpacked(b), options)).map_err(failed)
}
