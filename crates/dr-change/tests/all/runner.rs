use dr_change::{Outcome, TestCommand, TestRun};
use dr_process::Interrupt;

async fn run(script: &str) -> TestRun {
    let (command, folder) = (TestCommand::new(script), tempfile::tempdir().unwrap());
    command.run(folder.path(), &Interrupt::new()).await.unwrap()
}

#[tokio::test]
async fn a_failure_anywhere_is_a_failure() {
    for script in [
        "false\ntrue",
        "false; true",
        "false\r\ntrue\r\n",
        "false 2>&1 | tail -20",
        "false | head -1",
        "true && false # why\ntrue",
        "false &&\n  true\ntrue",
        "! true\ntrue",
        "false; echo \"it gave $?\"",
        "case a in\n a) true;;\nesac\nfalse && true\ntrue",
        "for a in 1 2; do test $a = 2; done",
    ] {
        assert_eq!(run(script).await.outcome(), Outcome::Failed, "{script}");
    }
}

#[tokio::test]
async fn a_script_that_means_well_passes() {
    for script in [
        "false || true\ntrue",
        "seq 200000 | head -1",
        "seq 200000 | grep -q 1",
        "yes | head -1",
        "! echo a | grep b\ntrue",
        "[ -f env ] && . ./env\ntrue",
        "false\ntest $? = 1",
        "set +e\ntrue && false\ntrue",
        "if false && true\nthen false\nfi",
        "true && cat >a <<'END'\nx && y | head\nEND\ntest \"$(cat a)\" = 'x && y | head'",
        "test \"a && b\nc\" = 'a && b\nc'",
    ] {
        let run = run(script).await;
        assert_eq!(run.outcome(), Outcome::Passed, "{script}: {}", run.output);
    }
}

#[tokio::test]
async fn a_missing_program_says_nothing_about_the_code() {
    assert_eq!(
        run("./absent | cat").await.outcome(),
        Outcome::CouldNotStart
    );
}

#[tokio::test]
async fn output_keeps_its_order_and_loses_its_secrets() {
    let key = format!("ghp_{}", "a1B2c3".repeat(6));
    let run = run(&format!("echo one; echo {key} >&2; echo; echo three")).await;
    assert_eq!(run.tail(2), "[redacted]\nthree");
}
