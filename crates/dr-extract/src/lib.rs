//! Turns the bytes of a document into the text that a person would read.
//!
//! It reads PDF, Word, Excel, PowerPoint, OpenDocument, HTML, scans, and text in any character set.
//! The result is a [`Document`]: the words in reading order, the page, slide or cell of each, and
//! the links and footnotes. Running heads, page numbers and struck-out words stay out of the prose,
//! and a raised digit never joins a number.
//!
//! - [`extract`] converts on the calling thread.
//! - A [`Converter`] adds what unattended work on strangers' files needs: a worker process with
//!   limits on time and memory ([`serve_if_worker`]), [`Ocr`], a [`TextCache`] and [`Progress`].
//!
//! ```
//! use dr_extract::{Format, extract};
//!
//! let page = b"<p>The fee is <del>80</del> 70 euros for 10<sup>3</sup> <a href='/api'>calls</a>.";
//! let format = Format::of_name("terms.html").ok_or("not a document")?;
//! let document = extract(page, format)?;
//!
//! assert_eq!(document.text, "The fee is 70 euros for 10³ calls.");
//! assert_eq!(&document.text[document.links[0].words.clone()], "calls");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod cache;
mod charset;
mod converter;
mod document;
mod error;
mod format;
mod html;
mod ocr;
mod office;
mod pdf;
mod picture;
mod progress;
mod quiet;
mod read;
mod worker;
mod writer;

pub use cache::TextCache;
pub use charset::decode;
pub use converter::Converter;
pub use document::{Document, Link, Note};
pub use error::{ExtractError, OfficeError, PdfError};
pub use format::Format;
pub use html::Html;
pub use ocr::Ocr;
pub use progress::Progress;
pub use read::{extract, pdf_to_text};
pub use worker::serve_if_worker;
