use dr_change::proof::{Before, Proof, Prover};
use dr_change::{Change, ScratchCopy, TestCommand, Version};
use dr_process::Interrupt;

use crate::repository::Repository;

const SOURCE: &str = "double() { echo $(($1 + 2)); }\n\n\n\nname() { echo old; }\n";
const OLD_TEST: &str = ". src/lib.sh\ntest $(double 2) = 4\n";

/// A change that mends `double`, renames what no test calls, and has these tests.
fn mended(tests: &str) -> Repository {
    let repository = Repository::with(&[("src/lib.sh", SOURCE), ("tests/run.sh", OLD_TEST)]);
    let source = SOURCE
        .replace('+', "*")
        .replace("old", "new")
        .replace("\n\n\n\n", "\n\n# why\n\n\n");
    repository.write(&[
        ("src/lib.sh", source),
        ("tests/run.sh", format!("{OLD_TEST}{tests}\n")),
    ]);
    repository
}

async fn proof(repository: &Repository, script: &str) -> Proof {
    let (change, tests, interrupt) = (
        repository.change(),
        TestCommand::new(script),
        Interrupt::new(),
    );
    let state = || repository.sh("git status --short --ignored; git diff");
    let before = state();
    let proof = Prover::new(&change, &tests, &interrupt)
        .new_tests_on_old_source()
        .await;
    assert_eq!(state(), before);
    proof
}

#[tokio::test]
async fn a_test_that_fails_on_the_old_source_is_proof() {
    let proved = proof(
        &mended("test $(double 3) = 6"),
        "touch made; sh -e tests/run.sh",
    )
    .await;
    assert!(matches!(proved, Proof::Proved(_)), "{proved:?}");
    assert_eq!(
        proof(&mended("test $(double 2) != 5"), "sh -e tests/run.sh").await,
        Proof::Unproved
    );
}

#[tokio::test]
async fn tests_that_run_the_checkout_or_fail_in_any_copy_prove_nothing() {
    let repository = mended("test $(double 3) = 6");
    let root = repository.git.root().display();
    for script in [
        format!("cd {root}; sh -e tests/run.sh"),
        format!("test $PWD = {root}"),
    ] {
        let proof = proof(&repository, &script).await;
        assert!(matches!(proof, Proof::CouldNotProve(_)), "{proof:?}");
    }
}

#[tokio::test]
async fn tests_among_the_source_are_kept_when_it_is_undone() {
    let file = |code: &str, test: &str| {
        format!("fn f() {{ {code} }}\n#[cfg(test)]\nmod tests {{\n#[test]\nfn {test}() {{}}\n}}\n")
    };
    let repository = Repository::with(&[("lib.rs", file("old_code()", "old_test"))]);
    repository.write(&[("lib.rs", file("new_code()", "new_test"))]);
    let Proof::Proved(run) = proof(&repository, "cat lib.rs; grep -q new_code lib.rs").await else {
        panic!("not proved");
    };
    assert!(
        run.output.contains("old_code")
            && run.output.contains("new_test")
            && !run.output.contains("old_test")
    );
}

#[tokio::test]
async fn an_old_failure_is_told_from_a_new_one() {
    let repository = mended("false");
    let (change, interrupt) = (repository.change(), Interrupt::new());
    let tests = TestCommand::new("sh -e tests/run.sh");
    assert_eq!(
        Prover::new(&change, &tests, &interrupt)
            .failed_before()
            .await,
        Before::Passed
    );
    let tests = TestCommand::new("test -e lib.sh; false");
    let before = Prover::new(&change, &tests, &interrupt)
        .folder("src")
        .failed_before()
        .await;
    assert!(matches!(before, Before::Failed(_)), "{before:?}");
}

#[tokio::test]
async fn tests_that_the_change_adds_did_not_fail_before() {
    let repository = Repository::with(&[("src/lib.sh", SOURCE)]);
    repository.write(&[("tests/new.sh", "false\n")]);
    let (change, interrupt) = (repository.change(), Interrupt::new());
    let tests = TestCommand::new("grep -q true tests/new.sh");
    let before = Prover::new(&change, &tests, &interrupt)
        .failed_before()
        .await;
    assert!(matches!(before, Before::Unknown(_)), "{before:?}");
}

#[tokio::test]
async fn new_tests_are_known_however_the_command_names_them() {
    let old = "def test_old():\n    assert f()\n";
    let repository = Repository::with(&[("tests/test_a.py", old)]);
    repository.write(&[
        (
            "tests/test_a.py",
            format!("{old}def test_new():\n    assert g()\n").as_str(),
        ),
        ("tests/test_b.py", ""),
        ("tests/api/test_c.py", ""),
        ("test/d.js", ""),
    ]);
    let (change, interrupt) = (repository.change(), Interrupt::new());
    for (arguments, are_new) in [
        ("-m tests.test_b", true),
        ("--test=test_b", true),
        ("./tests/api/...", true),
        ("tests/test_a.py::test_new", true),
        ("tests/test_a.py::test_old", false),
        ("-m tests.test_bb", false),
        ("test tests", false),
    ] {
        let tests = TestCommand::new(format!("false {arguments}"));
        let before = Prover::new(&change, &tests, &interrupt)
            .failed_before()
            .await;
        assert_eq!(
            matches!(before, Before::Failed(_)),
            !are_new,
            "{arguments}: {before:?}"
        );
    }
}

#[tokio::test]
async fn only_the_hunk_that_no_test_notices_is_given() {
    let repository = mended("test $(double 3) = 6");
    let (change, tests, interrupt) = (
        repository.change(),
        TestCommand::new("sh -e tests/run.sh"),
        Interrupt::new(),
    );
    let probes = Prover::new(&change, &tests, &interrupt)
        .probe_hunks(9)
        .await
        .unwrap();
    assert_eq!(
        (probes.probed, probes.left_out, probes.unnoticed.len()),
        (2, 0, 1)
    );
    assert!(
        probes.unnoticed[0]
            .patch
            .ends_with("+name() { echo new; }\n")
    );
}

#[tokio::test]
async fn python_is_pointed_at_the_copy() {
    let repository = Repository::with(&[("pyproject.toml", ""), ("src/shop.py", "")]);
    let copy = ScratchCopy::of_new(&repository.change()).unwrap();
    let tests = TestCommand::new("echo $PYTHONPATH").in_copy(repository.git.root(), copy.root());
    let run = tests.run(copy.root(), &Interrupt::new()).await.unwrap();
    assert!(
        run.output
            .contains(copy.root().join("src").to_str().unwrap())
    );
}

#[test]
fn a_copy_has_its_version_and_what_git_ignores() {
    let repository = Repository::with(&[
        ("a", "one"),
        ("own/index.js", ""),
        (".gitignore", ".env\nnode_modules\n__pycache__\n"),
    ]);
    repository.write(&[
        (".env", "A=1"),
        ("node_modules/x/index.js", ""),
        ("__pycache__/a.pyc", ""),
    ]);
    repository.sh("ln -s ../own node_modules/own; printf two >a; git add a; printf three >a");
    let copy = ScratchCopy::of_new(&Change::read(&repository.git, "HEAD", Version::Index).unwrap())
        .unwrap();
    let at = |path: &str| copy.root().join(path);
    assert_eq!(std::fs::read_to_string(at("a")).unwrap(), "two");
    assert!(
        at(".env").exists()
            && at("node_modules/x/index.js").exists()
            && !at("__pycache__").exists()
    );
    assert_eq!(at("node_modules/own").canonicalize().unwrap(), at("own"));
    let status = dr_git::Git::discover(copy.root())
        .unwrap()
        .command(["status", "--short"])
        .line();
    assert_eq!(status.unwrap(), "M  a");
}

#[test]
fn comments_docs_and_annotations_need_no_test() {
    for (path, old, new, is_code) in [
        (
            "a.py",
            "def f(x):\n    return x\n",
            "import typing as t\ndef f(x: t.Any) -> int:\n    \"\"\"Doc.\"\"\"\n    return x  # why\n",
            false,
        ),
        (
            "a.py",
            "if a:\n    b()\n    c()\n",
            "if a:\n    b()\nc()\n",
            true,
        ),
        (
            "a.ts",
            "function f(x) { return 'a' }\n",
            "interface A {}\n/** Doc. */\nfunction f(x: A): string {\n  return \"a\";\n}\n",
            false,
        ),
        (
            "a.rs",
            "fn f() {}\n",
            "/// Doc.\n#[must_use]\nfn f() {}\n",
            false,
        ),
        (
            "a.rs",
            "fn f() {}\n",
            "fn f() { g() }\n#[test]\nfn t() {}\n",
            false,
        ),
        (
            "a.go",
            "package a\nvar x = 1\n",
            "package a\nvar x = 2\n",
            true,
        ),
        ("a.c", "int x;\n", "// Why.\nint x;\n", false),
    ] {
        let repository = Repository::with(&[(path, old)]);
        repository.write(&[(path, new)]);
        assert_eq!(
            repository.change().untested_source().len(),
            usize::from(is_code),
            "{new}"
        );
    }
}

#[test]
fn every_future_can_move_to_another_thread() {
    fn is_send(_: impl Send) -> bool {
        true
    }
    let repository = Repository::with(&[("a", "")]);
    let (change, tests, interrupt) = (
        repository.change(),
        TestCommand::new("true"),
        Interrupt::new(),
    );
    let prover = Prover::new(&change, &tests, &interrupt);
    assert!(is_send(async {
        let _ = (
            prover.failed_before().await,
            prover.new_tests_on_old_source().await,
        );
        let _ = (
            prover.probe_hunks(1).await,
            prover.runs_changed_source().await,
        );
    }));
}
