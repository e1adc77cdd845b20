//! The example of the manual, on each runtime. The models are scripted.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use dr_testkit::{Answer, ModelServer, Sandbox};
use serde_json::{Value, json};

use crate::project::{PLAN, PRD, PROGRAM, Project, Run, finding, review};

const ARGS: [&str; 5] = ["T-1", "--stage", "all", "--max-iter", "2"];

fn example() -> (Project, Value, Value) {
    let project = Project::new(&[
        (
            PRD,
            "- AC-1: Old backups are pruned.\n- AC-2: A dry run deletes nothing.\n",
        ),
        (
            PLAN,
            "- Create `scripts/prune.sh`. Verifies: AC-1\n- Create `tests/prune.bats`. Verifies: AC-2\n",
        ),
    ]);
    project
        .write(
            "scripts/prune.sh",
            "#!/bin/sh\ncd $1\nfind . -mtime -30 -delete\ncd $2\n",
        )
        .write("tests/prune.bats", "");
    let mut peer = finding(
        "medium",
        "correctness",
        "scripts/prune.sh:3",
        "find . -mtime -30 -delete",
    );
    (peer["message"], peer["ac_criteria"]) = (
        json!("This deletes the newest backups; use +30."),
        json!(["AC-1"]),
    );
    let mut reviewer = finding(
        "medium",
        "completeness",
        &format!("{PRD}:2"),
        "A dry run deletes nothing.",
    );
    (reviewer["message"], reviewer["ac_criteria"]) =
        (json!("The script has no dry run."), json!(["AC-2"]));
    (project, peer, reviewer)
}

fn assert_example(project: &Project, run: &Run, mode: &str) {
    run.expect(
        0,
        "Aggregate: 4 unique findings post-dedupe\nVerdict: CONDITIONAL (0 high, 4 medium)\n",
    );
    run.expect(
        0,
        "source_layer_breakdown: {floor: 2, peer_review: 1, dispatch: 1}\n",
    );
    run.expect(0, &format!("peer_review_mode_breakdown: {{{mode}: 1}}\n"));
    let audit = project.path("datarim/qa/verify-T-1-all-1.md");
    assert_eq!(audit.metadata().unwrap().permissions().mode() & 0o222, 0);
}

/// Runs the example against a scripted model server, and gives the models that were asked for.
fn through_a_server(
    mode: &str,
    choose: impl FnOnce(&mut Command, &Project, &str),
) -> (Run, Vec<String>) {
    let (project, peer, reviewer) = example();
    let server = ModelServer::start(move |request| {
        Answer::text(match &request.user {
            prompt if prompt.contains("You are the second opinion") => {
                review(std::slice::from_ref(&peer))
            }
            prompt if prompt.contains("does what was asked") => {
                review(std::slice::from_ref(&reviewer))
            }
            _ => review(&[]),
        })
    })
    .unwrap();
    let sandbox = Sandbox::new(&server).unwrap();
    let mut command = sandbox.command(PROGRAM);
    choose(
        command.current_dir(project.path("")).args(ARGS),
        &project,
        &server.url(),
    );
    let run = Run::of(&mut command);
    assert_example(&project, &run, mode);
    assert!(
        project
            .read("datarim/qa/verify-T-1-all-1.md")
            .contains(r#"{"role":"peer","tasks":["T-1"],"input_tokens":"#)
    );
    (
        run,
        server
            .requests()
            .into_iter()
            .map(|request| request.model)
            .collect(),
    )
}

fn sonnets(models: &[String]) -> (usize, usize) {
    (
        models
            .iter()
            .filter(|model| model.contains("sonnet"))
            .count(),
        models.len(),
    )
}

#[test]
fn with_scripted_reviewers() {
    let (project, peer, reviewer) = example();
    let run = project
        .reply("peer", &[peer])
        .reply("reviewer", &[reviewer])
        .run(&ARGS.join(" "));
    assert_example(&project, &run, "cross_claude_family");
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn over_the_anthropic_api() {
    let (run, models) = through_a_server("cross_claude_family", |command, project, _| {
        command
            .args(["--runtime", "api", "--model", "opus", "--shellcheck"])
            .arg(project.path("../shellcheck"));
    });
    run.expect(0, "Spend: 8800 tokens");
    assert_eq!(sonnets(&models), (2, 8));
}

#[test]
fn over_an_api_with_no_claude_models() {
    let (run, models) = through_a_server("same_model_isolated", |command, project, url| {
        command
            .args([
                "--base-url",
                &format!("{url}/v1"),
                "--model",
                "local",
                "--shellcheck",
            ])
            .arg(project.path("../shellcheck"));
        let mut refused = project.command(PROGRAM);
        refused
            .args(command.get_args())
            .args(["--peer-provider", "haiku"]);
        Run::of(&mut refused).expect(2, "has no Claude models");
    });
    run.expect(0, "warning: the api runtime has no Claude models");
    assert_eq!(models, ["local"; 8]);
}

#[test]
#[ignore = "needs shellcheck"]
fn real_shellcheck_with_scripted_reviewers() {
    let (project, peer, reviewer) = example();
    let scripted = project
        .reply("peer", &[peer])
        .reply("reviewer", &[reviewer])
        .program();
    let variables = scripted
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)));
    let run = Run::of(project.command(PROGRAM).envs(variables).args(ARGS));
    assert_example(&project, &run, "cross_claude_family");
    run.expect(0, "Use 'cd ... || exit'");
}

#[test]
#[ignore = "needs claude and shellcheck"]
fn real_claude() {
    let (run, models) = through_a_server("cross_claude_family", |command, _, _| {
        command.args(["--model", "opus"]);
    });
    run.expect(
        0,
        "runtime=claude\n  3 parallel agents: reviewer / tester / security",
    );
    assert_eq!(sonnets(&models), (2, 8));
}

#[test]
#[ignore = "needs codex and shellcheck"]
fn real_codex() {
    let (run, models) = through_a_server("same_model_isolated", |command, _, _| {
        command.env("CODEX_RUNTIME", "1");
    });
    run.expect(
        0,
        "runtime=codex\n  1 agent, a single prompt [experimental]\n  → single: 1 finding",
    );
    assert_eq!(sonnets(&models), (0, 4));
}
