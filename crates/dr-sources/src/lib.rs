//! The texts that quotes are checked against: local documents, web pages and their cache.
//!
//! [`ProjectSources`] implements [`dr_agent::Sources`] for one project. It reads the documents in
//! `sources/`, fetches pages into `.research/source-cache/`, and gives agents a `search` and a
//! `fetch` tool over those same texts. [`SourcesConfig`] holds its options and limits, and
//! [`SearchBackend`] names a web search service. The `dr-extract` crate turns their bytes into text.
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

mod address;
mod cache;
mod config;
mod conversions;
mod documents;
mod error;
mod folder;
mod once_map;
mod project;
mod resolver;
mod search;
mod text_pool;
mod threads;
mod tools;
mod warnings;
mod web;

pub use config::SourcesConfig;
pub use dr_extract::{Converter, PdfError, Progress, pdf_to_text, serve_if_worker};
pub use error::{SearchError, SourcesError};
pub use folder::{FolderListing, LeftOut, documents_in, list_folder};
pub use project::ProjectSources;
pub use search::SearchBackend;
