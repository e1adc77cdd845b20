//! What release 0.1.0 left: one run that finished, and one that was killed in its generator.

use crate::scratch::Scratch;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");

fn left_by_the_old_release(mode: &str) -> Scratch {
    let s = Scratch::unborn();
    s.sh(&format!(
        r#"git fast-import --quiet < '{FIXTURES}/{mode}/history.fast-export'; git reset -q --hard
        cp -R '{FIXTURES}/{mode}/state' .git/run-tasks; echo mine > notes
        journal=.git/run-tasks/journal/task-4.json
        sed "s|@HOME@|$T|" $journal > $T/journal; cp $T/journal $journal
        tree=$(sed -n 's/.*"worktree":"\([^"]*\)".*/\1/p' $journal)
        [ -z "$tree" ] || {{ git worktree add -q --detach "$tree"; cd "$tree"; }}
        echo half > 4.txt; echo theirs > notes"#
    ));
    s
}

#[test]
fn its_commits_failures_report_and_journal_are_taken_up() {
    for (mode, flag) in [("checkout", "--jobs=1"), ("worktree", "--worktree")] {
        let s = left_by_the_old_release(mode);
        s.call(&["status"]).exits(0).says("2 of 3 tasks committed");
        s.tasks("[{id: 1, name: Marked}, Unmarked, {id: 3, name: Failed}, Killed]");
        s.run(&[flag])
            .exits(1)
            .says("Failed earlier")
            .says("3/4 tasks completed");
        assert_eq!(s.committed(), ["Marked", "Unmarked", "Killed"]);
        assert_eq!(s.saved_file("task-4-recovered", "4.txt"), "half");
        assert_eq!(s.sh("cat notes; git worktree list | sed 1d"), "mine");
    }
}

#[test]
fn its_ids_are_not_taken_for_another_lists() {
    let s = left_by_the_old_release("checkout");
    s.tasks("[{id: 1, name: Bill}, {id: 3, name: Mail}]");
    s.run(&[]).exits(0).says("2 commits made");
}
