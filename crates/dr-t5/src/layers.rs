//! The parts of a T5 block that treat each token alone. Activations are rows, one for each token.

use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, SumSquare};

use crate::config::Config;
use crate::error::{BadFile, Error};
use crate::linear::{Linear, Narrowed, ROWS_PER_JOB};
use crate::weights::Weights;

pub(crate) fn linear(
    w: &mut Weights,
    name: &str,
    from: usize,
    to: usize,
) -> Result<Linear, BadFile> {
    Ok(Linear::new(w.get(name, &[to, from])?, from))
}

pub(crate) fn add(x: &mut [f32], y: &[f32]) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x += y);
}

/// Scales each row by its root mean square.
pub(crate) struct Norm {
    weight: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub(crate) fn load(w: &mut Weights, name: &str, config: &Config) -> Result<Self, BadFile> {
        Ok(Self {
            weight: w.get(name, &[config.d_model])?,
            epsilon: config.layer_norm_epsilon,
        })
    }

    pub(crate) fn forward(&self, x: &[f32]) -> Narrowed {
        let width = self.weight.len();
        let mut normed = Vec::with_capacity(x.len());
        for row in x.chunks(width) {
            let mean = SumSquare::new(row).dispatch() / width as f32;
            let scale = (mean + self.epsilon).sqrt().recip();
            normed.extend(row.iter().zip(&self.weight).map(|(x, w)| x * scale * w));
        }
        Narrowed::new(normed, width)
    }
}

pub(crate) struct FeedForward {
    norm: Norm,
    gate: Linear,
    up: Linear,
    down: Linear,
    width: usize,
}

impl FeedForward {
    pub(crate) fn load(w: &mut Weights, layer: &str, config: &Config) -> Result<Self, BadFile> {
        let (outer, inner) = (config.d_model, config.d_ff);
        Ok(Self {
            norm: Norm::load(w, &format!("{layer}.layer_norm"), config)?,
            gate: linear(w, &format!("{layer}.DenseReluDense.wi_0"), outer, inner)?,
            up: linear(w, &format!("{layer}.DenseReluDense.wi_1"), outer, inner)?,
            down: linear(w, &format!("{layer}.DenseReluDense.wo"), inner, outer)?,
            width: inner,
        })
    }

    pub(crate) fn add_to(&self, x: &mut [f32]) -> Result<(), Error> {
        let normed = self.norm.forward(x);
        let (mut hidden, up) = (self.gate.forward(&normed)?, self.up.forward(&normed)?);
        let job = self.width * ROWS_PER_JOB;
        let jobs = hidden.par_chunks_mut(job).zip(up.par_chunks(job));
        jobs.for_each(|(hidden, up)| {
            ApproxGelu {}.map_mut(hidden);
            hidden.iter_mut().zip(up).for_each(|(x, up)| *x *= up);
        });
        add(x, &self.down.forward(&Narrowed::new(hidden, self.width))?);
        Ok(())
    }
}
