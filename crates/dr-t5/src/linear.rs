//! Matrix products in 8-bit integers, where nearly all of the time goes.
//!
//! T5 has a few activations that are hundreds of times the rest, and one scale for a whole row
//! would round the rest to nothing. So the rows of both sides are first turned by a Hadamard
//! matrix. That spreads each value over its neighbours, and leaves dot products as they were.

use rayon::prelude::*;
use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams,
};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use crate::error::{Error, failed};

/// How many values are turned together. It divides every width of every FLAN-T5.
const BLOCK: usize = 128;
/// Fewer rows than this are not worth waking another thread for.
pub(crate) const ROWS_PER_JOB: usize = 16;

type Gemm = GemmExecutor<u8, i8, i32>;

/// Rows of activations, ready for any number of [`Linear`] layers.
pub(crate) struct Narrowed {
    bytes: Vec<u8>,
    scales: Vec<f32>,
    zeros: Vec<u8>,
    width: usize,
}

impl Narrowed {
    pub(crate) fn new(values: Vec<f32>, width: usize) -> Self {
        // Without VNNI, x86 sums pairs of products in 16 bits, which only 7-bit inputs fit.
        let limit = if Gemm::new().may_saturate() { 63 } else { 127 };
        Self::within(values, width, limit)
    }

    fn within(values: Vec<f32>, width: usize, limit: u8) -> Self {
        let (bytes, scales) = narrow(values, width, limit, |byte| byte.wrapping_add(limit));
        Self {
            bytes,
            zeros: vec![limit; scales.len()],
            scales,
            width,
        }
    }
}

/// A weight matrix, packed for this processor's kernel.
pub(crate) struct Linear {
    packed: PackedBMatrix<i8>,
    /// One for each output.
    scales: Vec<f32>,
}

impl Linear {
    /// `weights` has a row of `inputs` values for each output.
    pub(crate) fn new(weights: Vec<f32>, inputs: usize) -> Self {
        let (bytes, scales) = narrow(weights, inputs, 127, u8::cast_signed);
        let matrix = Matrix::from_data([scales.len(), inputs], bytes.as_slice());
        let packed = Gemm::new().prepack_b(matrix.transposed());
        Self { packed, scales }
    }

    pub(crate) fn forward(&self, x: &Narrowed) -> Result<Vec<f32>, Error> {
        let (rows, outputs) = (x.scales.len(), self.scales.len());
        let mut sums = Box::new_uninit_slice(rows * outputs);
        let options = GemmUninitOptions {
            a_quant: Some(QuantParams {
                zero_point: &x.zeros,
            }),
            ..GemmUninitOptions::default()
        };
        let a = GemmInputA::Unpacked(Matrix::from_data([rows, x.width], x.bytes.as_slice()));
        let b = GemmInputB::Packed(&self.packed);
        let sums = (Gemm::new().gemm_uninit(&mut sums, a, b, options)).map_err(failed)?;
        let mut y = Vec::with_capacity(sums.len());
        for (row, scale) in sums.chunks(outputs).zip(&x.scales) {
            let row = row.iter().zip(&self.scales);
            y.extend(row.map(|(&sum, weight)| sum as f32 * scale * weight));
        }
        Ok(y)
    }
}

/// Turns each row and scales it to whole numbers within `limit`. Gives those, and each row's scale.
fn narrow<T: Copy + Default + Send>(
    mut values: Vec<f32>,
    width: usize,
    limit: u8,
    store: impl Fn(u8) -> T + Copy + Send + Sync,
) -> (Vec<T>, Vec<f32>) {
    let mut narrowed = vec![T::default(); values.len()];
    let rows = values.par_chunks_mut(width);
    let rows = rows.zip(narrowed.par_chunks_mut(width));
    let scales = (rows.with_min_len(ROWS_PER_JOB))
        .map(|(row, out)| {
            let limit = f32::from(limit);
            let work = NarrowRow {
                row,
                out,
                limit,
                store,
            };
            work.dispatch()
        })
        .collect();
    (narrowed, scales)
}

/// Plain loops, which `dispatch` has compiled once for each set of vector instructions.
struct NarrowRow<'a, T, F> {
    row: &'a mut [f32],
    out: &'a mut [T],
    limit: f32,
    store: F,
}

impl<T, F: Fn(u8) -> T> SimdOp for NarrowRow<'_, T, F> {
    type Output = f32;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> f32 {
        /// Adding this leaves the nearest whole number, in two's complement, in the lowest bits.
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        for block in self.row.as_chunks_mut().0 {
            turn(block);
        }
        let (least, most) = MinMax::new(self.row).eval(isa);
        let scale = most.max(-least).max(1e-30) / self.limit;
        let inverse = scale.recip();
        for (out, value) in self.out.iter_mut().zip(&*self.row) {
            *out = (self.store)((value * inverse + ROUNDER).to_bits() as u8);
        }
        scale
    }
}

/// The Walsh-Hadamard transform, in the form whose rounds are all alike.
#[inline(always)]
fn turn(block: &mut [f32; BLOCK]) {
    let mut values = block.map(|value| value * (BLOCK as f32).sqrt().recip());
    for _ in 0..BLOCK.ilog2() {
        let before = values;
        for i in 0..BLOCK / 2 {
            values[i] = before[2 * i] + before[2 * i + 1];
            values[i + BLOCK / 2] = before[2 * i] - before[2 * i + 1];
        }
    }
    *block = values;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(count: usize, seed: f32) -> Vec<f32> {
        let value = |i| ((i as f32 + seed) * 12.9898).sin() * 437.585 % 1.0;
        (0..count).map(value).collect()
    }

    /// The root of the squared error of a product, over that of the exact product.
    fn error(x: &[f32], weights: &[f32], width: usize, narrowed: &Narrowed) -> f32 {
        let found = Linear::new(weights.to_vec(), width).forward(narrowed);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let exact: Vec<f32> = (x.chunks(width))
            .flat_map(|row| weights.chunks(width).map(move |weight| dot(row, weight)))
            .collect();
        let found = found.unwrap();
        let off: Vec<f32> = exact.iter().zip(found).map(|(a, b)| a - b).collect();
        (dot(&off, &off) / dot(&exact, &exact)).sqrt()
    }

    #[test]
    fn products_are_close_at_any_width_and_in_seven_bits() {
        for (rows, width) in [(1, 128), (9, 1280), (33, 133), (2, 6)] {
            let (x, weights) = (noise(rows * width, 0.3), noise(37 * width, 0.7));
            let seven_bits = Narrowed::within(x.clone(), width, 63);
            for narrowed in [Narrowed::new(x.clone(), width), seven_bits] {
                let error = error(&x, &weights, width, &narrowed);
                assert!(error < 0.025, "{rows} x {width}: {error}");
            }
        }
    }

    #[test]
    fn a_huge_activation_does_not_erase_the_others() {
        let (mut x, mut weights) = (noise(256, 0.3), noise(64 * 256, 0.7));
        x[5] = 300.0;
        weights.chunks_mut(256).for_each(|row| row[5] = 0.0);
        // Unturned, every other input would round to zero, and the error would be 1.
        let error = error(&x, &weights, 256, &Narrowed::new(x.clone(), 256));
        assert!(error < 0.5, "{error}");
    }
}
