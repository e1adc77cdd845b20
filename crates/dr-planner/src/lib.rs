//! Order tasks by their dependencies and say what may run in parallel.
//!
//! Describe each [`Task`] with your own id type and build a [`Graph`]. From the graph come a
//! [`Plan`], which classes every open task for a person to review, and a [`Schedule`], which says
//! what may start now. Nothing here reads a file or a clock, and limits on concurrency are yours.
//!
//! ```
//! use dr_planner::{Class, Graph, Outcome, Recommendation, Task};
//!
//! let mut builder = Graph::builder();
//! builder.push(Task::new("north").writes("birds.json"));
//! builder.push(Task::new("south").writes("birds.json"));
//! builder.push(Task::new("coast").needs("south"));
//! builder.push(Task::new("tidy").after_all_earlier("removes duplicates"));
//! let graph = builder.build()?;
//!
//! let plan = graph.plan();
//! assert_eq!(plan.recommendation, Recommendation::PartialParallel);
//! assert_eq!(plan.tasks[0].class, Class::Risky);
//! assert_eq!(plan.tasks[2].reason.to_string(), "needs south");
//!
//! let mut schedule = graph.schedule();
//! assert_eq!(schedule.start_next(), Some("north"));
//! assert_eq!(schedule.start_next(), Some("south"));
//! assert_eq!(schedule.start_next(), None);
//!
//! let skipped = schedule.finish(&"south", Outcome::Failed)?;
//! assert_eq!((skipped[0].task, skipped[0].because), ("coast", "south"));
//! schedule.finish(&"north", Outcome::Done)?;
//! assert_eq!(schedule.start_next(), Some("tidy"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Two kinds of edge
//!
//! [`Task::needs`] is explicit: it always holds, a failure travels along it, and a cycle of needs
//! is an error. Every other edge is inferred and gives order only. Inferred edges all hold unless
//! they lie on a cycle. There they give way: the earliest task of the cycle whose needs allow it
//! goes first, and "earlier" then refers to the order so found.
//!
//! Order is transitive through tasks that are finished or skipped: if `c` comes after `b` and `b`
//! after `a`, then `c` waits for `a` whatever became of `b`.

mod builder;
mod class;
mod error;
mod graph;
mod nodes;
mod plan;
mod schedule;
mod task;
mod untangle;
mod wiring;

pub use crate::{
    builder::Builder,
    class::{Class, Recommendation},
    error::{BuildError, FinishError, ParseError},
    graph::Graph,
    plan::{Plan, PlannedTask, Reason},
    schedule::{Outcome, Schedule, Skipped},
    task::{State, Task},
};
