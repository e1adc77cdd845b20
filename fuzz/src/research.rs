//! The files that `dr-research` reads itself.

use std::sync::{Arc, LazyLock};

use dr_agent::Dispatcher;
use dr_agent::testing::{ManualClock, MemorySources, ScriptedRuntime};
use dr_research::{Agents, Plan, Project, RunError, RunOptions, Runner, layout};
use dr_store::OsDisk;

use crate::scratch::{block_on, write};

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    write(layout::ROADMAP, "## Phase 1: A\nOutput: data/a.json\n");
    let tasks = (1..=4).map(|number| format!("- [ ] P1.0{number} | Search for makers\n"));
    write(layout::TODO, &tasks.collect::<String>());
    Project::load(".").unwrap()
});

pub fn parallel_plan(text: &str) {
    let project = &*PROJECT;
    write(layout::PLAN, text);
    if let Ok(saved) = Plan::save(project, None, &OsDisk) {
        assert_eq!(Plan::of(project).unwrap(), saved);
    }
}

/// With no finished task, an improvement is refused just after the criteria have been read.
pub fn evals(text: &str) {
    static RUNNER: LazyLock<Runner> = LazyLock::new(|| {
        let runtime = Arc::new(ScriptedRuntime::new(|_| unreachable!()));
        let dispatcher = Arc::new(Dispatcher::new(runtime, Arc::new(ManualClock::new())));
        let team = Agents::new(dispatcher, &PROJECT).unwrap().into_team();
        Runner::new(team, Arc::new(MemorySources::new([("file:a", "a")])))
    });
    write(layout::EVALS, text);
    let result = block_on(RUNNER.improve(&PROJECT, &RunOptions::default()));
    assert!(matches!(result, Err(RunError::Refused(_))));
}
