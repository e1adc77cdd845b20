//! Output, the audit file and secrets.

use std::process::Stdio;

use serde_json::json;

use crate::project::{PROGRAM, Project, Run, finding};

#[test]
fn each_format_holds_the_findings() {
    let project = Project::sound();
    project.write("scripts/a.sh", "cd $1\ncd $2\n");
    let piped = project.run("T-1 --floor-only");
    let lines = piped
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    assert_eq!(
        json!(lines.collect::<Vec<serde_json::Value>>()),
        project.report("T-1")["findings"]
    );
    assert!(
        piped
            .stderr
            .contains("Verdict: CONDITIONAL (0 high, 2 medium)")
    );

    let sarif = project.run("T-1 --format sarif").json();
    assert_eq!(
        sarif["runs"][0]["results"][1]["locations"][0]["physicalLocation"]["region"]["startLine"],
        2
    );
    let annotations = project.run("T-1 --format github").stdout;
    assert_eq!(
        annotations.matches("::warning file=scripts/a.sh,").count(),
        2
    );
    assert_eq!(project.run("schema").json()["title"], "Finding");
    project.run("completions bash").expect(0, "--floor-only");
    project.run("--version").expect(0, "dr-verify 0.");
}

#[test]
fn secrets_and_escapes_reach_no_output() {
    let key = ["ghp", "Zk3Vq8Lm1Xc7Rt5Bn9Hs2Wd4Jf6Yp0GaEu8T"].join("_");
    let project = Project::sound();
    project
        .write("app.py", format!("token = '{key}'\n"))
        .write("scripts/a.sh", format!("cd $1 # {key}\n"));
    let mut leak = finding("medium", "safety", "app.py:1", &key);
    leak["message"] = json!(format!("{key}\u{1b}[2J is in the code"));
    project.reply("security", &[leak, finding("low", &key, "app.py:1", &key)]);
    for (number, format) in (1..).zip(["text", "json", "jsonl", "sarif", "github"]) {
        let run = project.run(&format!("T-1 --skip integrity --format {format}"));
        run.expect(0, "[redacted]");
        let audit = project.read(&format!("datarim/qa/verify-T-1-all-{number}.md"));
        assert!(audit.contains("[redacted]"));
        for text in [run.stdout, run.stderr, audit] {
            assert!(!text.contains(&key) && !text.contains('\u{1b}'), "{text}");
        }
    }
    let mut program = project.program();
    program.env("DEPLOY_TOKEN", "plain words").args([
        "T-1",
        "--test-command",
        "echo is $DEPLOY_TOKEN; false",
    ]);
    Run::of(&mut program).expect(1, "| is [redacted]");
}

#[test]
fn a_password_is_hidden_even_when_quoted_without_its_name() {
    let project = Project::sound();
    project.write("app.py", "connect('postgres://app:t4Kq9zLw2@db/app')\n");
    project.reply(
        "security",
        &[finding("high", "safety", "app.py:1", "t4Kq9zLw2")],
    );
    project.run("T-1").expect(1, "1 | [redacted]\n");
}

#[test]
fn runs_at_once_each_get_an_audit() {
    let project = Project::sound();
    project.write("datarim/qa/verify-T-1-prd-2.md", "kept");
    let start = |_| {
        let mut command = project.command(PROGRAM);
        command
            .args(["T-1", "--floor-only", "--stage", "prd"])
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut run in [1, 2, 3].map(start) {
        assert!(run.wait().unwrap().success());
    }
    let audits = [1, 2, 3, 4].map(|n| project.read(&format!("datarim/qa/verify-T-1-prd-{n}.md")));
    assert_eq!(
        audits.each_ref().map(|text| text.contains("verdict: PASS")),
        [true, false, true, true]
    );
    assert_eq!(audits[1], "kept");
}

#[test]
fn an_interrupt_gives_no_verdict_and_is_notified() {
    let project = Project::sound();
    project.script("tester", "kill -INT $PPID; sleep 300");
    Run::of(
        project
            .program()
            .args(["T-1", "--notify", "cat > ../notified"]),
    )
    .expect(130, "interrupted");
    assert!(project.read("../notified").contains(r#""exit_code":130"#));
    assert!(!project.path("datarim/qa").exists());
}

#[test]
fn with_no_task_a_clean_run_is_a_few_lines() {
    let project = Project::sound();
    let run = project.run("");
    insta::assert_snapshot!(run.stderr + &run.stdout);
    let verbose = project.run("--verbose").stdout;
    assert!(
        verbose.contains("Layer 3") && !verbose.contains("sonnet") && !verbose.contains("exit")
    );
}

#[test]
fn removed_lines_and_discarded_highs_are_shown_for_what_they_are() {
    let project = Project::sound();
    let mut removed = finding("high", "safety", "app.py:1", "check_access()");
    removed["message"] = "Anyone\u{202E} gets in; ask @ops about <b>`open_door`</b>.".into();
    let invented = finding("high", "correctness", "app.py:2", "log(*visitor)");
    project
        .reply("security", &[removed])
        .reply("peer", &[invented]);
    let shown = ["text", "markdown", "tasks", "github"].map(|format| {
        let run = project.run(&format!("--format {format}"));
        run.expect(1, "A fault of correctness.");
        run.stdout
    });
    insta::assert_snapshot!(shown.join("\n=====\n"));
    assert!(!project.run("--format json").stdout.contains('\u{202E}'));
}
