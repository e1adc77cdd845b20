//! From a finding to its committed fix. The models are scripted.

use std::fs;
use std::sync::Arc;

use dr_agent::testing::{ManualClock, ScriptedRuntime};
use dr_agent::{Dispatcher, Interrupt, Reply, Role};
use dr_tasks::{Event, Knowledge, Options, Run, TaskList};

use crate::project::{Project, finding, review, say};

#[tokio::test]
async fn a_finding_becomes_a_task_whose_commit_passes() {
    let project = Project::new(&[]);
    project
        .git("config user.name test")
        .git("config user.email test@localhost");
    project
        .write("prune.cron", "find backups -mtime -30 -delete\n")
        .commit();
    let mut fault = finding("high", "correctness", "prune.cron:1", "-mtime -30 -delete");
    fault["message"] = "Bug #1: \"-30\" deletes the newest\n! files; use +30.".into();
    let (found, clean) = (say(&review(&[fault])), say(&review(&[])));
    project.script(
        "peer",
        &format!("if grep -q ' -30' prune.cron; then\n{found}else\n{clean}fi"),
    );

    let verified = project.run("--format tasks");
    verified.expect(1, "Verdict: BLOCKED");
    project.write("../fixes.yaml", &verified.stdout);

    let agents = ScriptedRuntime::new(|call| {
        Ok(Reply::new(match call.role {
            Role::Contract => "- Old backups go\n- New ones stay\n- Nothing else changes",
            Role::Generator => {
                assert!(
                    call.prompt.contains("prune.cron:1")
                        && call.prompt.contains("! files; use +30.")
                );
                let fixed = "find backups -mtime +30 -delete\n";
                fs::write(call.folder.join("prune.cron"), fixed).unwrap();
                "Done."
            }
            _ => "WORK_EVAL_SCORE=90",
        }))
    });
    let clock = Arc::new(ManualClock::new());
    let dispatcher = Dispatcher::new(Arc::new(agents), clock.clone());
    let list = TaskList::read(project.path("../fixes.yaml")).unwrap();
    let repository = dr_tasks::Project::open(project.path("")).unwrap();
    let run = Run::begin(&repository, &*clock, Arc::new(|_: &Event| {})).unwrap();
    let (knowledge, options, interrupt) =
        (Knowledge::default(), Options::default(), Interrupt::new());
    let report = run
        .execute(&list, &knowledge, &dispatcher, &options, &interrupt)
        .await;
    assert_eq!((report.unwrap().commits(), list.warnings()), (1, &[][..]));

    project
        .git("diff --quiet HEAD")
        .run("")
        .expect(0, "Verdict: PASS");
}
