//! Tensors out of a safetensors file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use candle_core::{DType, Device, Error, Result, Tensor, bail};
use safetensors::tensor::Metadata;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// Reads one tensor at a time. Candle copies a mapped file anyway, so mapping it would double
/// the peak memory, and needs `unsafe`.
pub(super) struct Weights {
    file: File,
    index: Metadata,
    data_start: u64,
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            bail!("it is not in the safetensors format");
        }
        let mut header = Vec::new();
        file.by_ref().take(length).read_to_end(&mut header)?;
        let index: Metadata = serde_json::from_slice(&header).map_err(Error::msg)?;
        let data_start = 8 + length;
        if file.metadata()?.len().saturating_sub(data_start) < index.data_len() as u64 {
            bail!("it is cut short");
        }
        Ok(Self {
            file,
            index,
            data_start,
        })
    }

    /// The weight of the layer called `layer`, which must have this shape.
    pub(super) fn get(&mut self, layer: &str, shape: &[usize]) -> Result<Tensor> {
        let Some(info) = self.index.info(&format!("{layer}.weight")) else {
            bail!("it has no weight for {layer}");
        };
        if info.shape != shape {
            bail!("{layer} has shape {:?}, not {shape:?}", info.shape);
        }
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end.saturating_sub(start)];
        let position = self.data_start + start as u64;
        self.file.seek(SeekFrom::Start(position))?;
        self.file.read_exact(&mut bytes)?;
        Tensor::from_raw_buffer(&bytes, info.dtype.try_into()?, shape, &Device::Cpu)?
            .to_dtype(DType::F32)
    }
}
