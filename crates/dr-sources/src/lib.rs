//! The texts that quotes are checked against: local documents, web pages and their cache.
//!
//! [`ProjectSources`] implements [`dr_agent::Sources`] for one project. It reads the documents in
//! `sources/`, fetches pages into `.research/source-cache/`, and gives agents a `search` and a
//! `fetch` tool over those same texts. [`SourcesConfig`] holds its options and limits, and
//! [`SearchBackend`] names a web search service.
//!
//! A file that someone else puts in either folder while the sources are open is not a source, so
//! an agent cannot write its own evidence.
//!
//! ```
//! use dr_agent::{Source, Sources};
//! use dr_sources::{ProjectSources, SourcesConfig};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let project = folder.path();
//! std::fs::create_dir(project.join("sources"))?;
//! std::fs::write(project.join("sources/bridge.html"), "<p>Opened in <b>1932</b>.")?;
//! std::fs::write(project.join("notes.md"), "Opened in 1066.")?;
//!
//! let mut config = SourcesConfig::default();
//! config.offline = true;
//! let sources = ProjectSources::open(&dr_store::Root::new(project)?, config)?;
//!
//! assert_eq!(sources.documents(), ["file:sources/bridge.html"]);
//! let bridge = sources.read("file:sources/bridge.html").await;
//! assert_eq!(bridge, Source::Text("Opened in 1932.".into()));
//! assert_eq!(sources.read("file:sources/../notes.md").await, Source::Missing);
//! assert!(sources.end_run().is_empty(), "no warnings");
//! # Ok(())
//! # }
//! ```

mod cache;
mod config;
mod documents;
mod error;
mod extract;
mod library;
mod memo;
mod project;
mod search;
mod shelf;
mod tools;
mod warnings;
mod web;

pub use config::SourcesConfig;
pub use documents::documents_in;
pub use error::{PdfError, SearchError, SourcesError};
pub use extract::pdf_to_text;
pub use project::ProjectSources;
pub use search::SearchBackend;
