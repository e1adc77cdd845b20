//! A small embedded model that fills a JSON Schema from local documents, and quotes its sources.
//!
//! Each [`Field`] of a schema is a question. [`Field::read`] puts it to a [`LanguageModel`] with
//! the best passages of one [`Document`], and keeps the answer only if it stands in them and fits
//! the field. [`Assertion::review`] takes a second look at a claim. [`FlanT5`] is a model that
//! runs on the CPU, and [`Hub`] downloads its files.
//!
//! The default feature `research` adds `Reader`, which does both jobs for the `dr-research` loop.
//! The default feature `check` adds `ReaderJudge`, which judges citations for `dr-check`.
//!
//! ```
//! use dr_reader::{Completion, Document, Field, LanguageModel, ModelError, Stop};
//! use serde_json::json;
//!
//! /// Stands in for `FlanT5::load(Hub::from_env()?.fetch(|_| {}).await?)?`.
//! struct Scripted;
//!
//! impl LanguageModel for Scripted {
//!     fn complete(&self, _: &str, _: Stop<'_>) -> Result<Completion, ModelError> {
//!         Ok(Completion::new("in 1932", 0.9))
//!     }
//!     fn weigh(&self, _: &str, _: &[&str], _: Stop<'_>) -> Result<Vec<f64>, ModelError> {
//!         Ok(vec![0.9, 0.1])
//!     }
//! }
//!
//! let fields = Field::all_in(&json!({"properties": {
//!     "opened": {"type": "integer", "description": "In what year did the bridge open?"},
//! }}))?;
//! let text = "Work began in 1929. The bridge opened to traffic in **1932**.";
//! let document = Document::new("file:sources/bridge.md", text);
//!
//! let finding = fields[0].read(&document, &Scripted, &|| false)?.ok_or("not stated")?;
//! assert_eq!(finding.value, 1932);
//! assert_eq!(finding.quote, "The bridge opened to traffic in **1932**.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ask;
mod document;
mod field;
mod hub;
#[cfg(feature = "check")]
mod judge;
mod locate;
mod model;
mod read;
#[cfg(feature = "research")]
mod reader;
mod review;
#[cfg(any(feature = "check", feature = "research"))]
mod shared;
mod t5;
mod terms;

pub use document::Document;
pub use field::{Field, SchemaError};
pub use hub::{FetchError, Hub, Progress};
#[cfg(feature = "check")]
pub use judge::ReaderJudge;
pub use model::{Completion, LanguageModel, ModelError, Stop};
pub use read::Finding;
#[cfg(feature = "research")]
pub use reader::Reader;
pub use review::{Assertion, Evidence, Opinion};
pub use t5::FlanT5;
