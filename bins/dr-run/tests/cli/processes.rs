use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;

const LEAVE_A_SLEEPER: &str = "sleep 300 &\necho $! > \"$HOME/pid\"\n";

#[test]
fn what_an_agent_leaves_running_is_gone_after_a_normal_end_and_a_timeout() {
    for (rest, timeout, code) in [("work", "10m", 0), ("wait", "3s", 1)] {
        let project = Scratch::with_tasks(1);
        project.agent(&format!("{LEAVE_A_SLEEPER}{rest}"));
        project
            .run(&["--no-adversary", "--task-timeout", timeout])
            .exits(code);
        assert!(!is_alive(&project.read("../pid")), "{rest}");
    }
}

#[test]
fn ctrl_c_ends_the_agent_and_the_next_run_resumes() {
    let project = Scratch::with_tasks(3);
    project.agent(&format!(
        "work\n[ \"$DR_TASK_ID\" = P1.02 ] || exit 0\n{LEAVE_A_SLEEPER}wait"
    ));
    let (child, sleeper) = project.start_until_pid(&[]);
    signal(&child, Signal::INT);
    Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert!(!is_alive(&sleeper));
    assert_eq!(
        (
            project.count("todo.md", "[x]"),
            project.count("todo.md", "[ ]")
        ),
        (1, 2)
    );

    project.agent("work");
    project.run(&[]).exits(0);
    assert_eq!(
        (
            project.count("../calls", "researcher P1.01"),
            project.count("data/birds.json", "task_id")
        ),
        (1, 3)
    );
}

#[test]
fn a_second_run_is_refused_until_the_first_is_killed() {
    let project = Scratch::with_tasks(1);
    project.agent(&format!("{LEAVE_A_SLEEPER}wait"));
    let (mut first, sleeper) = project.start_until_pid(&[]);
    assert!(
        project
            .run(&[])
            .exits(2)
            .stderr
            .contains(&first.id().to_string())
    );
    project.run(&["--dry-run"]).exits(0);

    first.kill().unwrap();
    first.wait().unwrap();
    project.agent("work");
    project.run(&[]).exits(0);
    if cfg!(target_os = "linux") {
        wait_until("the first run's agent is gone", || !is_alive(&sleeper));
    }
}

#[test]
fn after_sigkill_at_random_moments_everything_is_there_once() {
    const TASKS: usize = 12;
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..8 {
        let (mode, jobs) = [("sequential", 1), ("parallel", 4)][round % 2];
        let args = [mode, "--accept-plan", "--jobs", "3"];
        let project = Scratch::with_tasks(TASKS);
        let calls = || project.count("../calls", "\n");
        let mut kills = 0;
        // Moments count from a call, so that they fall inside the run however busy the machine is.
        for _ in 0..4 {
            let (wanted, mut child) = (
                calls() + random.usize(1..5),
                project.command(&args).spawn().unwrap(),
            );
            wait_until("more calls are made", || {
                calls() >= wanted || child.try_wait().unwrap().is_some()
            });
            std::thread::sleep(Duration::from_micros(random.u64(0..12_000)));
            child.kill().unwrap();
            kills += usize::from(child.wait().unwrap().code().is_none());
        }
        project.run(&args).exits(0);

        for file in ["data/birds.json", "data/birds.adversary.json"] {
            let items: Vec<Value> = serde_json::from_str(&project.read(file)).unwrap();
            let mut tasks: Vec<_> = items
                .iter()
                .map(|item| item["task_id"].as_str().unwrap())
                .collect();
            tasks.sort_unstable();
            assert_eq!(
                tasks,
                (1..=TASKS)
                    .map(|number| format!("P1.{number:02}"))
                    .collect::<Vec<_>>(),
                "{file}"
            );
        }
        assert_eq!(
            (
                project.count("todo.md", "[x]"),
                project.count(".research/CHANGELOG.md", "| DONE |")
            ),
            (TASKS, TASKS)
        );
        assert_eq!(project.count(".research/CHANGELOG.md", "PHASE_COMPLETE"), 1);
        assert!(project.count("../calls", "researcher") <= TASKS + kills * jobs);
    }
}

#[test]
fn sigkill_during_an_improvement_leaves_the_project_as_it_was() {
    let project = Scratch::with_tasks(2);
    project.write(".claude/agents/dr-researcher.md", "- Be quick.\n");
    project.agent("[ \"$DR_TASK_ID\" != P1.02 ] && work");
    project.run(&[]).exits(1);
    let users_files = || {
        let mut files = project.files();
        files.retain(|path, _| {
            !["logs", "state", ".source-cache-open"]
                .iter()
                .any(|ours| path.starts_with(project.path(".research").join(ours)))
        });
        files
    };
    let before = users_files();

    project.agent(&format!(
        "[ \"$DR_ROLE\" != improver ] || exec echo '{{\"changes\": [{{\"new\": \"Go on.\"}}]}}'\n\
         work\n[ \"$DR_TASK_ID\" = P1.01 ] || exit 0\n{LEAVE_A_SLEEPER}wait"
    ));
    let (mut child, _) = project.start_until_pid(&["improve"]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(users_files(), before);
    project.run(&[]).exits(0);
    assert_eq!(users_files(), before);
}
