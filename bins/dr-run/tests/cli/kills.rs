//! Kills at random moments, with what a user might do before the resume.
//!
//! `DR_KILL_ROUNDS` sets the number of kills, and `DR_KILL_SEED` the first seed.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use crate::support::*;

const TASKS: usize = 6;
const MODES: [&str; 4] = [
    "sequential",
    "parallel",
    "sequential-auto-improve",
    "parallel-auto-improve",
];
const AGENT: &str = r#"echo $$ >> "$HOME/agents"
[ "$DR_ROLE" != improver ] || exec echo '{"changes": [{"new": "Go on."}]}'
work"#;

#[derive(Debug, Clone, Copy)]
enum Act {
    Nothing,
    CheckOutEverything,
    CheckOutTheList,
    CheckOutTheData,
    Clean,
    Stash,
    Commit,
    SwitchBranch,
    RewriteTheList,
    CorrectAValue,
    MoveTheFolder,
}

const ACTS: [Act; 11] = [
    Act::Nothing,
    Act::CheckOutEverything,
    Act::CheckOutTheList,
    Act::CheckOutTheData,
    Act::Clean,
    Act::Stash,
    Act::Commit,
    Act::SwitchBranch,
    Act::RewriteTheList,
    Act::CorrectAValue,
    Act::MoveTheFolder,
];

fn shell(project: &Scratch, script: &str) {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(project.path(""));
    command
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("HOME", project.home());
    Ran::from(command.output().unwrap()).exits(0);
}

impl Act {
    /// Gives the folder to go on in.
    fn on(self, project: Scratch) -> Scratch {
        let script = match self {
            Self::Nothing => return project,
            Self::CheckOutEverything => "git checkout -q .",
            Self::CheckOutTheList => "git checkout -q todo.md .research/ROADMAP.md",
            Self::CheckOutTheData => "git checkout -q data/birds.json",
            Self::Clean => "git clean -fdq",
            Self::Stash => "git stash -qu",
            Self::Commit => "git add -A; git commit -qm wip --allow-empty",
            Self::SwitchBranch => {
                "git add -A; git commit -qm wip --allow-empty; git checkout -q start"
            }
            Self::RewriteTheList => {
                let list = project.read("todo.md").replace("[x]", "[ ]");
                let list = list.replace("Search", "Survey").replace("birds", "others");
                project.write("todo.md", &list);
                "git checkout -q start -- .research/ROADMAP.md"
            }
            Self::CorrectAValue => {
                let data = project.read("data/birds.json");
                project.write("data/birds.json", &data.replace("typo", "right"));
                return project;
            }
            Self::MoveTheFolder => {
                let moved = Scratch::empty();
                moved.agent(AGENT);
                moved.write("../.gitconfig", &project.read("../.gitconfig"));
                fs::rename(project.path(""), moved.path("")).unwrap();
                return moved;
            }
        };
        shell(&project, script);
        project
    }
}

/// Says whether the run was still going.
fn kill_a_run(project: &Scratch, args: &[&str], random: &mut fastrand::Rng) -> bool {
    let calls = || project.count("../calls", "\n");
    // Moments count from a call, so that they fall inside the run however busy the machine is.
    let wanted = calls() + random.usize(1..=TASKS + 3);
    let mut command = project.command(args);
    command
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    project.write("../agents", "");
    let mut child = command.spawn().unwrap();
    wait_until("more calls are made", || {
        calls() >= wanted || child.try_wait().unwrap().is_some()
    });
    std::thread::sleep(Duration::from_micros(random.u64(0..8_000)));
    if child.try_wait().unwrap().is_some() {
        return false;
    }
    if random.bool() {
        // Each agent leads a group of its own. Only the latest can still be running.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        let agents = project.read("../agents");
        for agent in agents.lines().rev().take(3).filter(|pid| is_alive(pid)) {
            let _ =
                kill_process_group(Pid::from_raw(agent.parse().unwrap()).unwrap(), Signal::KILL);
        }
    } else {
        child.kill().unwrap();
    }
    child.wait().unwrap().code().is_none()
}

/// Returns the number of kills.
fn round(seed: u64) -> usize {
    let mut random = fastrand::Rng::with_seed(seed);
    let args = [
        MODES[seed as usize % MODES.len()],
        "--accept-plan",
        "--jobs",
        "3",
    ];
    let mut project = Scratch::with_tasks(TASKS);
    project.agent(AGENT);
    project.write("data/birds.json", r#"[{"name": "Old", "note": "typo"}]"#);
    project.write(
        ".research/evals.md",
        "1. **has_source_url** — Is there one?\n2. **own_website_in_sources** — Is it there?\n",
    );
    project.write(
        "../.gitconfig",
        "[user]\nname = test\nemail = test@example.invalid\n",
    );
    shell(
        &project,
        "git init -q; git add .; git commit -qm plan; git branch start",
    );

    let mut acts = Vec::new();
    while acts.len() < 3 && kill_a_run(&project, &args, &mut random) {
        // Once the journal is closed the run has ended, and the files are the user's to break.
        let is_unfinished = project.path(".research/state/journal").exists();
        let act = ACTS[random.usize(..ACTS.len())];
        acts.push(if is_unfinished { act } else { Act::Nothing });
        project = acts[acts.len() - 1].on(project);
    }
    let story = format!("seed {seed}, {args:?}, {acts:?}");
    let ran = project.run(&args);
    let story = format!(
        "{story}\n{}\n{}",
        ran.transcript(),
        project.read(".research/CHANGELOG.md")
    );
    assert_eq!(ran.code, Some(0), "{story}");

    let list = project.read("todo.md");
    assert_eq!(list.matches("[x]").count(), TASKS, "{story}");
    let file = if list.contains("others") {
        "data/others.json"
    } else {
        "data/birds.json"
    };
    let entries: Vec<Value> = serde_json::from_str(&project.read(file)).unwrap_or_default();
    let mut tasks: Vec<_> = entries
        .iter()
        .filter_map(|it| it["task_id"].as_str())
        .collect();
    tasks.sort_unstable();
    let all: Vec<_> = (1..=TASKS)
        .map(|number| format!("P1.{number:02}"))
        .collect();
    assert_eq!(tasks, all, "{story}");
    let is_corrected = matches!(acts.last(), Some(Act::CorrectAValue));
    let note = if is_corrected { "\"right\"" } else { "\"Old\"" };
    assert_eq!(project.count("data/birds.json", note), 1, "{story}");
    acts.len()
}

#[test]
fn whatever_is_done_between_a_kill_and_the_resume_each_tick_has_its_entries() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (wanted, mut kills) = (setting("DR_KILL_ROUNDS", 24), 0);
    for seed in setting("DR_KILL_SEED", 0).. {
        kills += round(seed) as u64;
        if kills >= wanted {
            break;
        }
    }
}
