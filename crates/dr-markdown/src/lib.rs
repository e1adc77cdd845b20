//! Markdown as classified lines, for files that are read and edited line by line.
//!
//! - [`Lines`] gives each line with its offset, whether it is in a code fence, and its text without
//!   comments. It also knows which fence or comment was [never closed](Lines::unclosed).
//! - [`Outline`] says which lines make up each list item, and which are indented code.
//! - [`bullet`], [`checkbox`], [`heading`], [`cells`] and [`code_spans`] take one line apart.
//!
//! Fences, comments and list items are CommonMark's, with GitHub's tables. What a line means is left
//! to the caller.
//!
//! ```
//! use dr_markdown::{Lines, bullet, checkbox};
//!
//! let list = "- [ ] Escape <!-- in names\n- [x] Draw --> <!-- done -->\n~~~\n- [ ] An example\n~~~\n";
//! let tasks: Vec<String> = Lines::new(list)
//!     .filter(|line| line.is_prose())
//!     .filter_map(|line| Some(checkbox(bullet(&line.text)?)?.1.trim().to_owned()))
//!     .collect();
//! assert_eq!(tasks, ["Escape <!-- in names", "Draw -->"]);
//! ```

mod blocks;
mod fences;
mod inline;
mod lines;
mod markers;
mod outline;
mod source;

pub use blocks::{Unclosed, UnclosedKind};
pub use fences::fence_language;
pub use inline::{cells, code_spans, is_table_rule};
pub use lines::{Block, Line, Lines};
pub use markers::{bullet, checkbox, front_matter_lines, heading, indent};
pub use outline::{ListItem, Outline};
