//! What a confined command can and cannot do.
#![cfg(test)]
#![cfg(target_os = "linux")]

use std::fs;

use dr_process::{Command, Ending, Interrupt, Output, Sandbox, ScratchFolder};

/// A folder that holds `tree`, and `other` with a file in it.
fn folders() -> ScratchFolder {
    let top = ScratchFolder::new().unwrap();
    for name in ["tree", "other"] {
        fs::create_dir(top.path().join(name)).unwrap();
    }
    fs::write(top.path().join("other/file"), "kept").unwrap();
    top
}

async fn run(top: &ScratchFolder, sandbox: &Sandbox, script: &str) -> Output {
    let tree = top.path().join("tree");
    let command = Command::shell(script).current_dir(&tree);
    let command = command.env("SET", "on purpose").sandbox(sandbox, &tree);
    command.run(b"", &Interrupt::new()).await.unwrap()
}

#[tokio::test]
async fn no_kind_of_write_reaches_outside() {
    assert_eq!(Sandbox::probe().unwrap(), "Landlock");
    let (top, sandbox) = (folders(), Sandbox::new());
    for script in [
        "echo x >>../other/file",
        "true >../other/file",
        "rm ../other/file",
        "mv ../other/file .",
        "mkdir ../other/new",
        "ln -s ../other/file link && echo x >link",
        "sh -c 'touch ../other/new'",
    ] {
        let output = run(&top, &sandbox, script).await;
        assert_ne!(output.ending, Ending::Exited(0), "{script}");
        let hint = sandbox.explain(&output.stderr.text()).unwrap();
        assert!(hint.contains("--writable") && hint.contains("--no-sandbox"));
    }
    let other = top.path().join("other");
    assert_eq!(fs::read_to_string(other.join("file")).unwrap(), "kept");
    assert_eq!(fs::read_dir(&other).unwrap().count(), 1);
    // The caller is not confined by what it started.
    fs::write(other.join("ours"), "").unwrap();
}

#[tokio::test]
async fn the_tree_a_temporary_folder_and_added_places_are_writable() {
    let top = folders();
    let sandbox = Sandbox::new().with_writable(top.path().join("other/file"));
    let script = r#"set -e; mkdir a; echo x >a/f; mv a/f "$TMPDIR"; mv "$(mktemp)" g
        echo x >/dev/null; echo new >../other/file; printf %s "$TMPDIR" >/dev/stdout"#;
    let output = run(&top, &sandbox, script).await;
    assert_eq!(output.ending, Ending::Exited(0), "{}", output.stderr.text());
    assert!(!fs::exists(&*output.stdout.text()).unwrap());
}

#[tokio::test]
async fn a_withheld_variable_is_not_inherited_unless_passed_or_set() {
    let names = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION_PRE", "CARGO", "SET"];
    let sandbox = Sandbox::new().passing("CARGO_PKG_NAME");
    let sandbox = names.into_iter().fold(sandbox, Sandbox::withholding);
    let script = r#"echo "$CARGO_PKG_NAME, ${CARGO-gone}, $SET""#;
    let output = run(&folders(), &sandbox, script).await;
    assert_eq!(output.stdout.text(), "dr-process, gone, on purpose\n");
}

#[test]
fn a_refusal_is_told_from_talk_of_one() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .explain("sh: cannot create /a: Permiss\nion denied")
            .is_some()
    );
    assert!(
        sandbox
            .explain("test when permission denied ... ok")
            .is_none()
    );
}

#[tokio::test]
async fn java_is_told_of_the_temporary_folder() {
    let script = r#"echo "$JAVA_TOOL_OPTIONS" | grep -F "java.io.tmpdir=\"$TMPDIR\"""#;
    let output = run(&folders(), &Sandbox::new(), script).await;
    assert_eq!(output.ending, Ending::Exited(0));
}
