//! Reports and sources that are files, of any kind that `dr-extract` reads.

mod read;
mod saved;
mod sources;

pub use read::ReadError;
pub use saved::SavedCopies;
pub use sources::ReportSources;
