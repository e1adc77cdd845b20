//! Read people's files as they are, and change them without ever losing one.
//!
//! - [`Text`] decodes a file and encodes an edit of it the same way.
//! - [`Root`] keeps paths from tasks and models inside a project.
//! - [`Lock`] keeps a second run out, and dies with its holder.
//! - [`json_array`] edits the items of a JSON file, and keeps the bytes of the others.
//! - [`Journal`] applies edits to several files exactly once, whenever the process is killed.
//!
//! Every write but the lock's goes through a [`Disk`], so a test can fail each one in turn.
//!
//! ```
//! use dr_store::{Disk, OsDisk, Root, TEXT_LIMIT, Text};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::fs::write(folder.path().join("todo.md"), b"\xff\xfe[\0 \0]\0")?;
//! let root = Root::new(folder.path())?;
//! assert!(root.resolve("../elsewhere.md").is_err());
//!
//! let path = root.resolve("todo.md")?;
//! let todo = Text::read(&path, TEXT_LIMIT)?.ok_or("no todo.md")?;
//! OsDisk.replace(&path, &todo.encode(&todo.replace("[ ]", "[x]")))?;
//!
//! assert_eq!(std::fs::read(&path)?, b"\xff\xfe[\0x\0]\0"); // still UTF-16
//! # Ok(())
//! # }
//! ```

mod disk;
mod error;
mod holder;
mod journal;
pub mod json_array;
mod lock;
mod read;
mod root;
mod stamp;
#[cfg(feature = "testing")]
pub mod testing;
mod text;
#[cfg(feature = "yaml")]
mod yaml;

pub use disk::{Disk, OsDisk};
#[cfg(feature = "yaml")]
pub use error::YamlError;
pub use error::{DecodeError, EditError, PathError, StoreError};
pub use holder::Holder;
pub use journal::{Edit, Journal, Progress, Recorded};
pub use lock::Lock;
pub use read::{DATA_LIMIT, TEXT_LIMIT, digest, read_bytes};
pub use root::Root;
pub use stamp::Stamp;
pub use text::Text;
#[cfg(feature = "yaml")]
pub use yaml::{parse_yaml, parse_yaml_within, read_yaml};
