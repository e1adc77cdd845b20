//! Projects as a released `dr-run` left them, finished or killed, with scripted agents.

use std::fs;
use std::path::Path;

use dr_agent::Role;
use dr_research::{Ending, Plan};

use crate::support::*;

fn left_by(release: &str, state: &str) -> Fixture {
    let project = Fixture::new("");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/research/released");
    let root = root.join(release).join(state);
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
            match path.is_dir() {
                true => folders.push(path.clone()),
                false => project.write(name, fs::read(&path).unwrap()),
            }
        }
    }
    project
}

#[tokio::test]
async fn a_run_that_0_1_0_left_ends_whole_and_repeats_no_finished_call() {
    for (state, still_to_research, reviews) in [
        ("finished", "", 0),
        ("killed-in-flush", "P1.03", 1),
        ("killed-with-receipt", "P1.03", 1),
        ("killed-with-verdicts", "", 0),
    ] {
        let (project, runtime) = (left_by("0.1.0", state), good_agent());
        let summary = project.run(&runtime).await;

        assert_eq!(
            (summary.ending, project.boxes()),
            (Ending::Complete, "xxx".into()),
            "{state}"
        );
        let mut names = project.column(DATA, "name");
        names.sort();
        assert_eq!(names, ["P1.01", "P1.02", "P1.03"], "{state}");
        assert_eq!(researched(&runtime), still_to_research, "{state}");
        assert_eq!(summary.trust.reviewed, 3, "{state}");
        let calls = calls_to(&runtime, Role::Adversary);
        assert_eq!(calls.len().min(1), reviews, "{state}");
        assert_eq!(project.logged("WARNING"), 0, "{state}");
    }
}

#[test]
fn the_plan_and_the_improvements_of_0_1_0_are_read() {
    let folder = left_by("0.1.0", "finished");
    let project = folder.project();
    assert_eq!(project.improvements().unwrap().len(), 1);
    assert!(Plan::of(&project).is_ok());
}
