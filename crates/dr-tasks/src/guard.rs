//! What is the user's, besides the files that git sees, and can be harmed by a task.
//!
//! Each guard records how things stand before a task, and afterwards puts back or names what changed.

mod checkout;
mod copies;
mod ignored;
mod refs;
mod settings;

pub(crate) use self::checkout::CheckoutWatch;
pub(crate) use self::copies::Copies;
pub(crate) use self::ignored::IgnoredFiles;
pub(crate) use self::refs::Refs;
pub(crate) use self::settings::{GitSettings, StoredSettings};
