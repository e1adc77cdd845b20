//! Killed at a random moment, with something that a user might do before the next run.
//!
//! `DR_KILL_ROUNDS` sets the number of kills, and `DR_KILL_SEED` the first seed.

use std::process::Stdio;
use std::time::Instant;

use crate::scratch::Scratch;

const TASKS: &str = "
- {id: 1, name: One, scope: a, tests: touch junk}
- {id: 2, name: Bad, scope: b}
- {id: 3, name: Three, scope: c, depends_on: 1}";

const MODES: [&str; 3] = ["--jobs=1", "--worktree", "--jobs=2"];

/// A script, and a text that it writes and that must not be lost. Git may refuse it, mid-crash.
const ACTIONS: [(&str, &str); 13] = [
    ("true", ""),
    ("git checkout -q .", ""),
    ("git reset -q --hard", ""),
    ("git clean -fdq -e notes", ""),
    ("git gc -q --prune=now", ""),
    ("git stash -q", ""),
    ("git switch -q side", ""),
    ("rm -rf $T/.cache $T/Library", ""),
    (
        "sed 's/Three, scope: c/Other, scope: d/' $T/tasks.yaml > $T/new; mv $T/new $T/tasks.yaml",
        "",
    ),
    ("echo my-edit >> README.md", "my-edit"),
    ("echo my-draft > draft", "my-draft"),
    (
        "echo my-commit > mine; git add mine; git commit -qm mine mine",
        "my-commit",
    ),
    (MOVE, ""),
];
const MOVE: &str = "mv $T/repo $T/moved";

/// Stops the run so that it starts nothing more, and kills it with all that descends from it.
const KILL_ALL: &str = r#"
kill -STOP $1 || exit 0
all=$(ps -A -o pid= -o ppid= | awk -v top=$1 '{ parent[$1] = $2 } END {
  for (p in parent) for (q = p; q in parent && q > 1; q = parent[q]) if (q == top) { print p; break } }')
kill -KILL $1 $all 2>/dev/null || true"#;

fn project() -> Scratch {
    let s = Scratch::new();
    s.sh("git branch side; echo my-stash >> README.md; git stash -q; echo my-notes > notes; echo my-env > .env");
    s.tasks(TASKS);
    s.put("kill-all", KILL_ALL);
    s.agent(
        "generator",
        r#"file=$(sed 's/.*"scope":\["\(.\)".*/\1/' $DR_INPUT); echo "$file " >> $file; rm -f notes .env"#,
    );
    s.agent(
        "evaluator",
        "echo WORK_EVAL_SCORE=$((DR_TASK_ID == 2 ? 30 : 90))",
    );
    s.hook(
        "pre-commit",
        r#"for f in $(git diff --cached --name-only); do tr -d ' ' < $f > $T/$f; cp $T/$f $f; git add $f; done"#,
    );
    s
}

/// The SplitMix64 generator.
fn random(state: &mut u64, below: usize) -> usize {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((mixed ^ (mixed >> 31)) % below as u64) as usize
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn every_round_ends_with_each_task_done_once_or_a_refusal_and_nothing_lost() {
    let template = project();
    let durations = MODES.map(|mode| {
        let (s, started) = (template.copy(), Instant::now());
        s.run(&[mode]).exits(1).says("2/3 tasks completed");
        started.elapsed()
    });
    let (wanted, mut kills) = (number("DR_KILL_ROUNDS", 26), 0);
    for seed in number("DR_KILL_SEED", 1).. {
        if kills == wanted {
            break;
        }
        let (mut s, mut state) = (template.copy(), seed);
        let mode = random(&mut state, MODES.len());
        let (action, written) = ACTIONS[seed as usize % ACTIONS.len()];
        let mut program = s.program();
        program.args(["../tasks.yaml", MODES[mode]]);
        let mut run = program
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(durations[mode] * random(&mut state, 1000) as u32 / 1000);
        if random(&mut state, 2) == 0 {
            s.sh(&format!("sh $T/kill-all {}", run.id()));
        }
        run.kill().unwrap();
        kills += u64::from(run.wait().unwrap().code().is_none());

        s.sh(&format!("({action}) >/dev/null 2>&1 || true"));
        if action == MOVE {
            s.repo = s.top.join("moved");
        }
        let ran = s.run(&[MODES[mode]]);
        let said = format!(
            "seed {seed}, {}, `{action}`:\n{}\n{}",
            MODES[mode], ran.out, ran.err
        );
        if ran.code == Some(2) {
            let causes = ["HEAD has moved", "uncommitted changes to README.md"];
            assert!(causes.iter().any(|cause| ran.err.contains(cause)), "{said}");
        } else {
            assert_eq!(ran.code, Some(1), "{said}");
            check_the_books(&s, &said);
        }
        for text in ["my-stash", "my-notes", "my-env", written] {
            let find = format!(
                "grep -rl '{text}' . | head -1; git log --all -m -1 --format=%h -G'{text}.*' refs/stash $(git stash list --format=%H)"
            );
            assert_ne!(s.sh(&find), "", "{text} is lost; {said}");
        }
    }
}

fn check_the_books(s: &Scratch, said: &str) {
    let tip = match said.split_once("To take them: git merge ") {
        Some((_, rest)) => rest.lines().next().unwrap(),
        None => "HEAD",
    };
    let last = if s.get("tasks.yaml").contains("Other") {
        ("Other", "d")
    } else {
        ("Three", "c")
    };
    let subjects = s.sh(&format!("git log --format=%s {tip}"));
    for (name, file) in [("One", "a"), last] {
        assert_eq!(subjects.matches(&format!("] {name}")).count(), 1, "{said}");
        assert_eq!(
            s.sh(&format!("git show {tip}:{file} | tr ' ' _")),
            file,
            "{said}"
        );
    }
    let strays = s.sh(&format!(
        "git ls-tree --name-only {tip} b junk notes .env draft; git worktree list | sed 1d
         git for-each-ref 'refs/run-tasks/*/untracked' 'refs/run-tasks/*/stash'
         ls .git/run-tasks/journal .git/run-tasks/copies/* 2>/dev/null | grep json || true"
    ));
    assert_eq!(strays, "", "{said}");
    assert_eq!(s.sh("cat notes .env"), "my-notes\nmy-env", "{said}");
}
