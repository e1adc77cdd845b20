use serde_json::json;

use crate::project::{Project, Run, finding};

fn waive(project: &Project, args: &str) -> Run {
    let report = project.report(args);
    let fingerprint = report["findings"][0]["fingerprint"].as_str().unwrap();
    Run::of(project.program().args([
        "waive",
        fingerprint,
        "--reason",
        "known: \"fine\"\n# for now",
    ]))
}

#[test]
fn a_waiver_follows_its_line_and_no_other() {
    let project = Project::sound();
    project.write("scripts/a.sh", "broken\n");
    waive(&project, "T-1").expect(0, "is waived in datarim/waivers.yaml");
    project.reply(
        "peer",
        &[finding("high", "safety", "app.py:2", "log(visitor)")],
    );
    waive(&project, "T-1").expect(0, "high app.py:2");

    let down = "\n".repeat(10);
    project
        .write("scripts/a.sh", format!("{down}broken\n"))
        .write("app.py", format!("{down}open_door()\nlog(visitor)\n"));
    let report = project.report("T-1");
    let waived = [0, 1].map(|index| &report["waived"][index]["artifact_ref"]);
    assert_eq!(
        (&report["verdict"], json!(waived)),
        (&json!("PASS"), json!(["app.py:12", "scripts/a.sh:11"]))
    );
    project
        .run("T-1")
        .expect(0, "= waived: known: \"fine\" # for now");

    assert_eq!(
        project
            .write("scripts/a.sh", "broken\nbroken\n")
            .floor("T-1"),
        ["high SC1073 scripts/a.sh:2"]
    );
}

#[test]
fn with_a_base_a_change_cannot_waive_its_own_faults() {
    let project = Project::new(&[]);
    project.write("a.sh", "broken\n");
    waive(&project, "").expect(0, "is waived in .dr-verify/waivers.yaml");
    project.commit().run("").expect(0, "Verdict: PASS");
    project
        .run("--base main")
        .expect(1, "this change's own do not count yet");
    project
        .git("rm -q a.sh")
        .commit()
        .write("a.sh", "broken\n")
        .run("--base HEAD")
        .expect(0, "Waived: 1");
}

#[test]
fn the_file_keeps_its_bytes_and_a_bad_one_is_refused() {
    const FILE: &str = "datarim/waivers.yaml";
    let project = Project::sound();
    let before = "\u{FEFF}# Ours.\r\nwaivers:\r\n- fingerprint: 0000000000000001\r\n  reason: old";
    project
        .write(FILE, before)
        .run("waive 00000000000000ff --reason new")
        .expect(0, "no audit file names");
    let after = format!("{before}\r\n- fingerprint: \"00000000000000ff\"\r\n  reason: \"new\"\r\n");
    project
        .run("waive 0000000000000001 --reason again")
        .expect(0, "already waived");
    assert_eq!(project.read(FILE), after);

    project
        .run("waive 12 --reason short")
        .expect(2, "16 hexadecimal digits");
    for bad in [
        "version: 2",
        "wavers: []",
        "waivers: [{fingerprint: 12, reason: a}]",
        "waivers: [",
    ] {
        project.write(FILE, bad).run("T-1").expect(2, FILE);
        project
            .run("waive 00000000000000ff --reason new")
            .expect(2, FILE);
        assert_eq!(project.read(FILE), bad);
    }
}
