//! What a journal records.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{EditError, Root, StoreError};

/// A change to one file, in a form that can be stored and applied later.
pub trait Edit: Serialize + DeserializeOwned {
    /// The file, as a path from the project's folder.
    fn file(&self) -> &str;

    /// The file's content after `edits`, which all name it, in the order they were recorded.
    ///
    /// `None`, in and out, is a file that does not exist.
    ///
    /// # Errors
    ///
    /// If the file is in no state to be edited. The flush then changes no file at all.
    fn apply(edits: &[&Self], content: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, EditError>;

    /// Whether to apply this edit again at every flush until the journal is closed, undoing
    /// anyone else's change to the same spot. Such an edit must be idempotent.
    fn is_standing(&self) -> bool {
        false
    }

    /// Where the file is. By default it must be inside the project.
    ///
    /// # Errors
    ///
    /// If the file may not be written.
    fn locate(&self, root: &Root) -> Result<PathBuf, StoreError> {
        Ok(root.resolve(self.file())?)
    }
}
