//! Plans and runs the steps of a software release, described by the caller's own types.
//!
//! ```text
//! cargo run -p dr-planner --example release
//! ```
#![allow(clippy::print_stdout)]

use std::{collections::VecDeque, error::Error, fmt};

use dr_planner::{Builder, Outcome, Task};

const SLOTS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Build(&'static str),
    Sign(&'static str),
    Notes,
    Report,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Build(target) => write!(f, "build-{target}"),
            Self::Sign(target) => write!(f, "sign-{target}"),
            Self::Notes => f.write_str("notes"),
            Self::Report => f.write_str("report"),
        }
    }
}

impl Step {
    fn task(self) -> Task<Self> {
        let task = Task::new(self);
        match self {
            Self::Build(_) => task.writes("checksums.txt"),
            Self::Sign(target) => task.needs(Self::Build(target)),
            Self::Notes => task.writes("notes.md"),
            Self::Report => task.after_all_earlier("sums up the release"),
        }
    }

    /// Stands in for the real work. One build fails, to show what becomes of its dependents.
    fn run(self) -> Outcome {
        if self == Self::Build("mac") {
            Outcome::Failed
        } else {
            Outcome::Done
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    use Step::{Build, Notes, Report, Sign};
    let steps = [
        Build("linux"),
        Build("mac"),
        Sign("linux"),
        Sign("mac"),
        Notes,
        Report,
    ];
    let graph = Builder::from_iter(steps.map(Step::task)).build()?;

    let plan = graph.plan();
    println!("{}", plan.recommendation);
    for task in &plan.tasks {
        println!(
            "  {:<12} {:<9} {}",
            task.id.to_string(),
            task.class,
            task.reason
        );
    }

    let mut schedule = graph.schedule();
    let mut running = VecDeque::new();
    loop {
        while running.len() < SLOTS
            && let Some(step) = schedule.start_next()
        {
            println!("start {step}");
            running.push_back(step);
        }
        let Some(step) = running.pop_front() else {
            return Ok(());
        };
        let outcome = step.run();
        println!("end   {step}: {outcome:?}");
        for skipped in schedule.finish(&step, outcome)? {
            println!("skip  {}: it needs {}", skipped.task, skipped.because);
        }
    }
}
