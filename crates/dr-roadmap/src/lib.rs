//! Parse and edit the Markdown files of a research project.
//!
//! | File | Read with | Edit with |
//! |---|---|---|
//! | `todo.md` | [`Todo`] | [`set_task_states`] |
//! | `ROADMAP.md` | [`Roadmap`] | [`set_phase_status`] |
//! | `CLAUDE.md` | [`Defaults`] | |
//! | `ARCHITECTURE.md` | [`Architecture`] | |
//!
//! [`infer`] says what each task's wording implies: its kind, its output and what it follows.
//!
//! Text goes in and values come out; nothing here touches a file. Code fences and HTML comments
//! are not content, and an edit keeps every byte that it does not mean to change. Errors name
//! lines, counted from 1, and leave the file's name to the caller.
//!
//! ```
//! use std::collections::HashMap;
//!
//! use dr_roadmap::{PhaseStatus, Roadmap, TaskKind, TaskState, Todo};
//!
//! let roadmap_md = "## Phase 1: Ferries\n\nOutput: `data/ferries.json`\nStatus: Not started\n";
//! let todo_md = "- [ ] P1.01 | Search for ferry operators\n- [ ] P1.02 | Deduplicate P1\n";
//! let (roadmap, todo) = (Roadmap::parse(roadmap_md)?, Todo::parse(todo_md)?);
//!
//! let facts = dr_roadmap::infer(&todo, &roadmap);
//! assert_eq!(facts[1].kind, TaskKind::Revise);
//! assert_eq!(facts[1].output.as_deref(), Some("data/ferries.json"));
//!
//! let first = &todo.tasks()[0].id;
//! let states = HashMap::from([(first.clone(), TaskState::Done)]);
//! assert!(dr_roadmap::set_task_states(todo_md, &states).starts_with("- [x] P1.01"));
//!
//! let begun = dr_roadmap::set_phase_status(roadmap_md, &first.phase(), PhaseStatus::InProgress)?;
//! assert!(begun.ends_with("Status: In progress\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod architecture;
mod defaults;
mod id;
mod infer;
mod markup;
mod paths;
mod references;
mod roadmap;
mod text;
mod todo;
mod warning;

pub use architecture::{Architecture, ArchitectureError, EntrySchema};
pub use defaults::{Defaults, DefaultsError, Mode, Permission};
pub use dr_words::ParseWordError;
pub use id::{ParseError, PhaseId, TaskId};
pub use infer::{TaskFacts, infer};
pub use roadmap::{Phase, PhaseStatus, Roadmap, RoadmapError, set_phase_status};
pub use todo::{MAX_TASKS, Task, TaskKind, TaskState, Todo, TodoError, set_task_states};
pub use warning::Warning;
