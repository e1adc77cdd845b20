//! Which files make up the model.

use std::path::{Path, PathBuf};

use crate::ModelError;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// A folder that holds `config.json`, `tokenizer.json` and `model.safetensors`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelFiles {
    pub(crate) dir: PathBuf,
}

impl ModelFiles {
    /// The model in `dir`, which may be any FLAN-T5 checkpoint.
    ///
    /// # Errors
    ///
    /// If one of the three files is not there.
    pub fn in_dir(dir: impl Into<PathBuf>) -> Result<Self, ModelError> {
        let dir = dir.into();
        let absent = |name: &&str| !dir.join(name).is_file();
        match [CONFIG, TOKENIZER, WEIGHTS].into_iter().find(absent) {
            Some(name) => Err(ModelError::Missing(dir.join(name))),
            None => Ok(Self { dir }),
        }
    }

    /// The folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }
}
