//! Tensors out of a safetensors file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use safetensors::tensor::{Dtype, Metadata};

use crate::error::BadFile;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// Reads one tensor at a time, so that only one is ever in memory at full width.
pub(crate) struct Weights {
    file: File,
    index: Metadata,
    data_start: u64,
    buffer: Vec<u8>,
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self, BadFile> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err("it is not in the safetensors format".into());
        }
        let mut header = Vec::new();
        file.by_ref().take(length).read_to_end(&mut header)?;
        let index: Metadata = serde_json::from_slice(&header)?;
        let data_start = 8 + length;
        if file.metadata()?.len().saturating_sub(data_start) < index.data_len() as u64 {
            return Err("it is cut short".into());
        }
        Ok(Self {
            file,
            index,
            data_start,
            buffer: Vec::new(),
        })
    }

    /// The weight of the layer called `layer`, which must have this shape.
    pub(crate) fn get(&mut self, layer: &str, shape: &[usize]) -> Result<Vec<f32>, BadFile> {
        let Some(info) = self.index.info(&format!("{layer}.weight")) else {
            return Err(format!("it has no weight for {layer}").into());
        };
        if info.shape != shape {
            return Err(format!("{layer} has shape {:?}, not {shape:?}", info.shape).into());
        }
        let (start, end) = info.data_offsets;
        self.buffer.resize(end.saturating_sub(start), 0);
        let position = self.data_start + start as u64;
        self.file.seek(SeekFrom::Start(position))?;
        self.file.read_exact(&mut self.buffer)?;
        Ok(match info.dtype {
            Dtype::F32 => widen(&self.buffer, f32::from_le_bytes),
            Dtype::F16 => widen(&self.buffer, from_half),
            Dtype::BF16 => widen(&self.buffer, |[a, b]| f32::from_le_bytes([0, 0, a, b])),
            other => return Err(format!("{layer} holds {other:?}, not floats").into()),
        })
    }
}

fn widen<const N: usize>(bytes: &[u8], value: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(value).collect()
}

/// Moves the bits into place, then makes up for the two formats' exponent biases.
fn from_half(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(127 - 15)
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_floats_widen_exactly() {
        let widened = [0x3c00_u16, 0xc100, 0x0001, 0].map(|h| super::from_half(h.to_le_bytes()));
        assert_eq!(widened, [1.0, -2.5, 2f32.powi(-24), 0.0]);
    }
}
