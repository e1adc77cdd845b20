//! Bytes to text.

mod bot_check;
mod charset;
mod html;
mod pdf;
mod pdf_loops;
mod pdf_streams;

pub(crate) use bot_check::is_bot_check;
pub(crate) use charset::decode;
pub(crate) use html::Html;
pub(crate) use pdf::pdf;
pub use pdf::pdf_to_text;

/// Does blocking work without holding up other tasks.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| format!("reading it failed: {error}"))
}
