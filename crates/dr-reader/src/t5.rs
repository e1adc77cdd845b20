//! FLAN-T5 as a [`LanguageModel`].

use std::path::Path;

use dr_t5::{CONFIG, Model, TOKENIZER, WEIGHTS};

use crate::{Completion, LanguageModel, ModelError, Stop};

/// A FLAN-T5 model in memory.
#[derive(Debug)]
pub struct FlanT5(Model);

impl FlanT5 {
    /// Checks that `dir` holds `config.json`, `tokenizer.json` and `model.safetensors`, and reads none.
    ///
    /// # Errors
    ///
    /// If one of them is not there.
    pub fn check_files(dir: impl AsRef<Path>) -> Result<(), ModelError> {
        let paths = [CONFIG, TOKENIZER, WEIGHTS].map(|name| dir.as_ref().join(name));
        match paths.into_iter().find(|path| !path.is_file()) {
            Some(path) => Err(ModelError::Missing { path }),
            None => Ok(()),
        }
    }

    /// Reads the model in `dir`, which may be any FLAN-T5 checkpoint. That blocks for a moment, and
    /// takes about a byte of memory for each weight.
    ///
    /// # Errors
    ///
    /// If a file is missing, cannot be read or is not part of a FLAN-T5 model.
    pub fn load(dir: impl AsRef<Path>) -> Result<Self, ModelError> {
        Self::check_files(&dir)?;
        Model::load(dir.as_ref()).map(Self).map_err(model_error)
    }
}

impl LanguageModel for FlanT5 {
    fn complete(&self, prompt: &str, stop: Stop<'_>) -> Result<Completion, ModelError> {
        let (text, probability) = self.0.complete(prompt, stop).map_err(model_error)?;
        Ok(Completion { text, probability })
    }

    fn weigh(
        &self,
        prompt: &str,
        answers: &[&str],
        stop: Stop<'_>,
    ) -> Result<Vec<f64>, ModelError> {
        self.0.weigh(prompt, answers, stop).map_err(model_error)
    }
}

fn model_error(error: dr_t5::Error) -> ModelError {
    match error {
        dr_t5::Error::Unusable { path, reason, .. } => ModelError::Unusable { path, reason },
        dr_t5::Error::Stopped => ModelError::Stopped,
        other => ModelError::Failed(other.to_string()),
    }
}
