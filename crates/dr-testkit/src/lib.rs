//! What a test needs to run a real agent with no account and no network.
//!
//! A [`ModelServer`] plays the model: a closure turns each [`Request`] into an [`Answer`], and the
//! same closure serves every [`Wire`] format. A [`Site`] plays the web. A [`Sandbox`] is the
//! environment in which `claude`, `codex` and our own programs talk to that server alone.
//! The servers run on threads of their own, so tests may be synchronous or not.
//!
//! ```
//! use dr_testkit::{Answer, ModelServer, Page, Sandbox, Site};
//! use serde_json::json;
//!
//! let site = Site::start([("/moon", Page::html("<p>It is 384,400 km away.</p>"))])?;
//! let url = site.url("/moon");
//! let model = ModelServer::start(move |request| match request.results.as_slice() {
//!     [] => Answer::tool("fetch", json!({ "url": url })),
//!     [page, ..] => Answer::text(format!("The page says: {}", page.text)),
//! })?;
//!
//! let sandbox = Sandbox::new(&model)?;
//! let output = sandbox.command("sh").args(["-c", "echo $ANTHROPIC_BASE_URL"]).output()?;
//! assert_eq!(output.stdout, format!("{}\n", model.url()).as_bytes());
//! # Ok::<(), std::io::Error>(())
//! ```

mod answer;
mod http;
mod model;
mod page;
mod request;
mod sandbox;
mod site;
mod wire;

pub use answer::Answer;
pub use model::ModelServer;
pub use page::Page;
pub use request::{Request, ToolResult, Wire};
pub use sandbox::Sandbox;
pub use site::Site;

fn lock<T: ?Sized>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
