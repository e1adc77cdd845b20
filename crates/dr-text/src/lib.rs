//! Text tools for checking what a language model says.
//!
//! - [`QuoteIndex`] finds a quote in its source, however it was retyped, and never finds an
//!   altered one. [`quotations`] picks the quotes out of a sentence that reports them.
//! - [`extract_json`] takes the JSON out of a reply, and never repairs it.
//! - [`Bm25`] ranks passages for a query.
//! - [`find_secrets`] and [`redact_secrets`] keep keys out of logs and commits.
//! - [`truncate`], [`one_line`] and [`fence`] make someone else's text safe to show.
//!
//! ```
//! use dr_text::{QuoteIndex, extract_json};
//!
//! let page = "Sales **rose 25%** in the company’s second year.";
//! let reply = r#"As the page says [1]: {"quote": "rose 25% in the company's second year"}"#;
//!
//! let answer = extract_json(reply)?;
//! let index = QuoteIndex::new(page);
//! assert_eq!(index.find(answer["quote"].as_str().unwrap()), Some(8..49));
//! assert_eq!(index.find("5% in the company's second year"), None);
//! # Ok::<(), dr_text::JsonError>(())
//! ```

mod bm25;
mod json;
mod quotations;
mod quote;
mod script;
mod secret;
mod show;
mod source_map;
mod value;

pub use bm25::Bm25;
pub use json::{JSON_DEPTH_LIMIT, JsonError, extract_json, extract_json_where, parse_json};
pub use quotations::quotations;
pub use quote::{QuoteIndex, find_quote};
pub use secret::{REDACTED, Redactor, Secret, find_secrets, names_a_secret, redact_secrets};
pub use show::{answer_only, counted, fence, one_line, truncate, without_terminal_codes};
pub use source_map::{Locator, SourceMap};
pub use value::{Figure, FigureIndex, FigureKind, figures, missing_figures, sort_keys};
