//! Files that hold one JSON array, read and edited without building or rewriting every item.

mod editor;
mod scan;

pub use self::editor::ArrayEditor;
pub use self::scan::{check_values, is_array, spans};
