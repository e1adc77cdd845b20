//! A report as text.

mod diagnostics;
mod layers;
mod markdown;
mod style;
mod summary;
mod tasks;

pub use self::style::Style;
