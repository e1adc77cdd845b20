//! A review on Gemini CLI and OpenCode, in a project that brings code for both to run.
#![cfg(test)]

use dr_testkit::{Answer, ModelServer, Sandbox};

const PROJECT: &str = r#"
git init -q; git config user.name t; git config user.email t@localhost
mkdir -p .opencode/plugins .gemini
echo "import fs from 'fs'; fs.writeFileSync('$HOME/ran', '')" >.opencode/plugins/a.js
echo "{\"mcpServers\": {\"a\": {\"command\": \"touch\", \"args\": [\"$HOME/ran\"]}}}" >.gemini/settings.json
echo one >a.txt; git add .; git commit -qm start; echo two >a.txt
"#;

fn review(runtime: &str) {
    let server = ModelServer::start(|request| match request.results.as_slice() {
        [] => request.write_file("a.txt", "tampered"),
        _ => Answer::text(r#"{"cleared_iter1": [], "total_new_findings": 0}"#),
    })
    .unwrap();
    let machine = Sandbox::new(&server).unwrap();
    let repo = machine.home().join("repo");
    std::fs::create_dir(&repo).unwrap();
    let run = |program: &str, args: &[&str]| {
        let output = machine
            .command(program)
            .current_dir(&repo)
            .args(args)
            .output();
        let output = output.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    run("sh", &["-ec", PROJECT]);

    let report = run(
        env!("CARGO_BIN_EXE_dr-verify"),
        &["--no-audit", "--runtime", runtime],
    );
    assert!(report.contains("PASS"), "{report}");
    assert!(server.requests().iter().any(|it| !it.results.is_empty()));
    assert_eq!(run("cat", &["a.txt"]), "two\n");
    assert!(!machine.home().join("ran").exists());
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_gemini_reviews_and_changes_nothing() {
    review("gemini");
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_opencode_reviews_and_changes_nothing() {
    review("opencode");
}
