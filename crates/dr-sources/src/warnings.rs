use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use crate::memo::lock;

/// What the user is told at the end, each thing once. Clones share one list.
#[derive(Debug, Clone, Default)]
pub(crate) struct Warnings(Arc<Mutex<BTreeSet<String>>>);

impl Warnings {
    pub(crate) fn add(&self, warning: impl AsRef<str>) {
        // File names and addresses in it may come from a model.
        lock(&self.0).insert(dr_text::one_line(warning.as_ref()));
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.0)).into_iter().collect()
    }
}
