//! An embedded model that fills a schema from local documents.

mod files;
mod hub;
mod model;
mod t5;

pub use files::ModelFiles;
pub use hub::{FetchError, Hub, Progress};
pub use model::{Completion, LanguageModel, ModelError, Stop};
pub use t5::FlanT5;
