//! Planning research: a new project, or a further phase of one.

mod addition;
mod architect;
mod columns;
mod field;
mod files;
mod outline;
mod questions;

pub use self::addition::{Addition, AdditionError};
pub use self::architect::Architect;
pub use self::field::{Field, FieldError};
pub use self::files::{Draft, DraftError};
