//! A model for async callers, who take turns with it on tokio's blocking threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Mutex;

use crate::{LanguageModel, ModelError, Stop};

#[derive(Clone)]
pub(crate) struct SharedModel(Arc<Mutex<dyn LanguageModel>>);

impl SharedModel {
    pub(crate) fn new(model: impl LanguageModel + 'static) -> Self {
        Self(Arc::new(Mutex::new(model)))
    }

    /// Runs `work` when the model is free. Dropping the future stops it.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn LanguageModel, Stop<'_>) -> Result<T, ModelError> + Send + 'static,
    ) -> Result<T, ModelError> {
        let model = self.0.clone().lock_owned().await;
        off_thread(move |stop| work(&*model, stop)).await?
    }
}

/// Runs `work` on a blocking thread, and tells it to stop if the future is dropped.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce(Stop<'_>) -> T + Send + 'static,
) -> Result<T, ModelError> {
    struct SetOnDrop(Arc<AtomicBool>);
    impl Drop for SetOnDrop {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let abandoned = Arc::new(AtomicBool::new(false));
    let _guard = SetOnDrop(abandoned.clone());
    let done = tokio::task::spawn_blocking(move || work(&|| abandoned.load(Ordering::Relaxed)));
    (done.await).map_err(|error| ModelError::Failed(error.to_string()))
}
