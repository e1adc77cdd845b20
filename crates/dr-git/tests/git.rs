//! The crate against the real git program.
#![cfg(test)]

use std::fs;
use std::path::Path;
use std::process::Command;

use dr_git::{Git, GitError};

fn init(folder: &Path) -> Git {
    let status = Command::new("git")
        .args(["init", "-q"])
        .arg(folder)
        .status();
    assert!(status.unwrap().success());
    Git::discover(folder).unwrap()
}

#[test]
fn a_repository_is_found_from_below_whatever_its_name() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["plain", "two\nlines é "] {
        let root = folder.path().canonicalize().unwrap().join(name);
        init(&root);
        fs::create_dir(root.join("below")).unwrap();
        let git = Git::discover(root.join("below")).unwrap();
        assert_eq!(git.root(), root);
        assert_eq!(git.git_dir(), root.join(".git"));
        assert_eq!(git.common_dir(), root.join(".git"));
    }
}

#[test]
fn other_folders_are_named_errors() {
    let folder = tempfile::tempdir().unwrap();
    let found = Git::discover(folder.path());
    assert!(matches!(found, Err(GitError::NotARepository { .. })));
    let found = Git::discover(folder.path().join("missing"));
    assert!(matches!(found, Err(GitError::Io { .. })));
    let found = Git::discover(init(folder.path()).git_dir());
    assert!(matches!(found, Err(GitError::NotARepository { .. })));
}

#[test]
fn a_failure_holds_gits_message() {
    let folder = tempfile::tempdir().unwrap();
    let error = init(folder.path())
        .command(["cat-file", "-p", "nope"])
        .run();
    assert_eq!(
        error.unwrap_err().to_string(),
        "`git cat-file` failed: fatal: Not a valid object name nope"
    );
}

#[test]
fn the_users_settings_do_not_change_a_diff() {
    let folder = tempfile::tempdir().unwrap();
    let git = init(folder.path());
    fs::write(git.root().join("é.txt"), "text\n").unwrap();
    git.command(["add", "."]).run().unwrap();
    let diff = || git.command(["diff", "--cached"]).text().unwrap();
    let plain = diff();
    assert!(plain.ends_with("+++ b/é.txt\n@@ -0,0 +1 @@\n+text\n"));

    fs::write(git.root().join(".gitattributes"), "* diff=odd\n").unwrap();
    for (key, value) in [
        ("color.ui", "always"),
        ("color.diff", "always"),
        ("core.pager", "false"),
        ("core.quotePath", "true"),
        ("diff.external", "false"),
        ("diff.noprefix", "true"),
        ("diff.odd.textconv", "rev"),
    ] {
        git.command(["config", key, value]).run().unwrap();
    }
    assert_eq!(diff(), plain);
}

#[test]
fn large_input_and_output_do_not_deadlock() {
    let folder = tempfile::tempdir().unwrap();
    let git = init(folder.path());
    let command = git.command(["cat-file", "--batch-check"]);
    let answer = command.stdin("nope\n".repeat(20_000)).text().unwrap();
    assert_eq!(answer, "nope missing\n".repeat(20_000));
}

#[test]
fn commands_never_reach_an_outer_repository() {
    let folder = tempfile::tempdir().unwrap();
    init(folder.path());
    let inner = init(&folder.path().join("inner"));
    fs::remove_dir_all(inner.git_dir()).unwrap();
    assert!(inner.command(["status"]).run().is_err());
}

#[test]
fn a_stream_may_be_left_half_read_and_still_reports_failure() {
    let folder = tempfile::tempdir().unwrap();
    let git = init(folder.path());
    let store = git.command(["hash-object", "-w", "--stdin"]);
    let blob = store.stdin("a line\n".repeat(100_000)).line().unwrap();
    let first_line = |name: &str| {
        git.command(["cat-file", "blob", name]).stream(|answer| {
            let mut line = String::new();
            answer.read_line(&mut line).map(|_| line)
        })
    };
    assert_eq!(first_line(&blob).unwrap(), "a line\n");
    assert!(matches!(first_line("none"), Err(GitError::Failed { .. })));
}

/// Variables belong to the whole process, so this runs itself again as a hook would be run.
#[test]
fn the_variables_of_a_hook_do_not_mislead() {
    const NAME: &str = "the_variables_of_a_hook_do_not_mislead";
    if let Some(top) = std::env::var_os(NAME) {
        let top = Path::new(&top);
        let listed = |git: &Git| git.command(["ls-files"]).line().unwrap();
        let (own, other) = (
            Git::discover(".").unwrap(),
            Git::discover(top.join("other")).unwrap(),
        );
        assert_eq!(
            [own.root(), other.root()],
            [top.join("own"), top.join("other")]
        );
        assert_eq!([listed(&own), listed(&other)], ["staged", ""]);
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().canonicalize().unwrap();
    let (own, _) = (init(&top.join("own")), init(&top.join("other")));
    fs::create_dir(top.join("own/below")).unwrap();
    fs::write(top.join("own/staged"), "").unwrap();
    let add = own.command(["add", "staged"]);
    add.env("GIT_INDEX_FILE", ".git/next-index").run().unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .arg(NAME)
        .current_dir(top.join("own/below"))
        .env(NAME, &top)
        .env("GIT_DIR", own.git_dir())
        .env("GIT_INDEX_FILE", ".git/next-index")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}
