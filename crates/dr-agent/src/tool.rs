use std::fmt::Debug;

use async_trait::async_trait;
use serde_json::Value;

/// Something that an agent can call, and that runs in our process.
#[async_trait]
pub trait Tool: Debug + Send + Sync {
    /// The name that the model calls it by, such as `fetch`.
    fn name(&self) -> &str;

    /// What the model is told about it.
    fn description(&self) -> &str;

    /// The JSON Schema of its arguments.
    fn parameters(&self) -> Value;

    /// Runs it. Either text goes back to the model. The future may be dropped at any point.
    async fn call(&self, arguments: Value) -> Result<String, String>;
}
