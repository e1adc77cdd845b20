//! Looks quotes up in their sources, and keeps where they stood.
//!
//! [`Texts`] reads sources through any [`Sources`](dr_agent::Sources), each once. Looking a quote
//! up gives a [`Lookup`], which tells "not there" from "could not look". A quote that is found has
//! a [`Passage`]: its bytes, and its page, slide or cell. A [`SourceText`] gives the words around
//! it, and a version that changes when the source does. [`citations`] lists what a Markdown
//! text quotes and cites.
//!
//! ```
//! use dr_agent::testing::MemorySources;
//! use dr_evidence::{Lookup, Texts};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let url = "file:sources/mill.md";
//! let sources = MemorySources::new([(url, "Mill Bridge **opened** in 1932.")]);
//! let texts = Texts::load(&sources, [url]).await;
//!
//! assert_eq!(texts.find(url, "opened in 1932").passage().unwrap().range, 14..30);
//! assert_eq!(texts.find(url, "opened in 1999"), Lookup::NotFound);
//! assert!(matches!(texts.find("https://unread.example", "a quote"), Lookup::Unchecked(_)));
//! # }
//! ```

mod citations;
mod excerpt;
mod lookup;
mod source_text;
mod texts;

pub use citations::{Cited, citations};
pub use excerpt::Excerpt;
pub use lookup::{Lookup, Passage};
pub use source_text::SourceText;
pub use texts::Texts;
