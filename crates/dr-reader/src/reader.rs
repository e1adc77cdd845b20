//! The reader in the roles of the research loop.

mod adversary;
mod choose;
mod researcher;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::{Answer, CallContext, Halt, Interrupt, Reply, Sources};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::{LanguageModel, ModelError, Stop};

/// A [`Researcher`](dr_research::Researcher) and [`Adversary`](dr_research::Adversary) that needs
/// only a small model and local documents.
///
/// Clones share the model. Concurrent calls take turns with it, a question at a time, on tokio's
/// blocking threads.
#[derive(Clone)]
pub struct Reader {
    model: Arc<Mutex<dyn LanguageModel>>,
    sources: Arc<dyn Sources>,
}

/// Why a call has no reply.
enum Trouble {
    /// The reader cannot do this piece of work.
    Unable(String),
    /// The machinery broke, which is no fault of the work.
    Broken(String),
}

impl Reader {
    /// A reader of the documents in `sources`.
    pub fn new(model: impl LanguageModel + 'static, sources: Arc<dyn Sources>) -> Self {
        Self {
            model: Arc::new(Mutex::new(model)),
            sources,
        }
    }

    /// Runs `work` when the model is free. Dropping the future stops it.
    async fn with_model<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn LanguageModel, Stop<'_>) -> Result<T, ModelError> + Send + 'static,
    ) -> Result<T, Trouble> {
        let model = self.model.clone().lock_owned().await;
        let done = off_thread(move |stop| work(&*model, stop)).await?;
        done.map_err(|error| Trouble::Broken(error.to_string()))
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

/// Runs `work` on a blocking thread, and tells it to stop if the future is dropped.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce(Stop<'_>) -> T + Send + 'static,
) -> Result<T, Trouble> {
    struct RaiseOnDrop(Interrupt);
    impl Drop for RaiseOnDrop {
        fn drop(&mut self) {
            self.0.raise();
        }
    }

    let abandoned = Interrupt::new();
    let _guard = RaiseOnDrop(abandoned.clone());
    let done = tokio::task::spawn_blocking(move || work(&|| abandoned.is_raised())).await;
    done.map_err(|error| Trouble::Broken(error.to_string()))
}

/// The ending of a call that does `work`, unless it is interrupted or runs out of time.
async fn call(
    work: impl Future<Output = Result<Value, Trouble>>,
    timeout: Duration,
    context: &CallContext,
) -> Result<Answer, Halt> {
    tokio::select! {
        biased;
        () = context.interrupt.raised() => Err(Halt::Interrupted),
        done = tokio::time::timeout(timeout, work) => match done {
            Ok(Ok(json)) => Ok(reply(&json)),
            Ok(Err(Trouble::Unable(why))) => Ok(Answer::Failed(why)),
            Ok(Err(Trouble::Broken(why))) => Err(Halt::Unusable(why)),
            Err(_) => Ok(Answer::TimedOut),
        },
    }
}

fn reply(json: &Value) -> Answer {
    Answer::Reply(Reply::new(json.to_string()))
}

/// A finding as a claim. It carries the question, so that the adversary can ask it
/// again in a later run, with no schema at hand.
fn claim_text(entity: &str, question: &str, value: &Value) -> String {
    format!("{entity}: {question} {}", crate::field::show(value))
}

/// The question in a [`claim_text`]. A claim from another researcher has none.
fn question_in<'a>(text: &'a str, entity: &str, value: &Value) -> Option<&'a str> {
    let text = text.strip_prefix(entity)?.strip_prefix(": ")?;
    let question = text.strip_suffix(&crate::field::show(value))?.trim_end();
    question.ends_with('?').then_some(question)
}
