//! What the reader holds. Each role is in a file of its own.

use std::fmt;
use std::sync::Arc;

use dr_agent::Sources;

use crate::LanguageModel;
use crate::shared::SharedModel;

/// A [`Researcher`](dr_research::Researcher) and [`Adversary`](dr_research::Adversary) that needs
/// only a small model and local documents.
///
/// Clones share the model. Concurrent calls take turns with it, a question at a time, on tokio's
/// blocking threads.
#[derive(Clone)]
pub struct Reader {
    pub(super) model: SharedModel,
    pub(super) sources: Arc<dyn Sources>,
}

impl Reader {
    /// A reader of the documents in `sources`.
    pub fn new(model: impl LanguageModel + 'static, sources: Arc<dyn Sources>) -> Self {
        Self {
            model: SharedModel::new(model),
            sources,
        }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}
