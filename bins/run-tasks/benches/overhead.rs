//! What run-tasks costs beside a shell loop that starts the same agents and commits.
//!
//! The agents answer at once, so only the overhead is measured. The two take turns in one
//! repository, and each figure is the median of its rounds.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const TASKS: usize = 20;
const ROUNDS: usize = 7;
const AGENT: &str = r#"
cat > /dev/null
case $DR_ROLE in
contract) printf -- '- a\n- b\n- c\n' ;;
generator) echo work > "$ROUND-$DR_TASK_ID.txt"; echo Done ;;
evaluator) echo WORK_EVAL_SCORE=80 ;;
esac"#;
const LOOP: &str = r#"
while read -r name; do
  n=$((n + 1))
  for role in contract generator evaluator; do
    DR_ROLE=$role DR_TASK_ID=$n sh -c "$DR_AGENT_COMMAND" < /dev/null
  done
  git add -A
  git commit -qm "$name"
done < ../tasks.txt"#;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut out = io::stdout();
    writeln!(
        out,
        "{TASKS} tasks, median of {ROUNDS} rounds; the limit is 3 times the loop"
    )?;
    writeln!(out, "  files   shell loop    run-tasks   ratio")?;
    for files in [10, 20_000] {
        let [shell, ours] = compare(files)?;
        let ratio = ours / shell;
        writeln!(
            out,
            "{files:>7} {shell:>10.3} s {ours:>10.3} s {ratio:>7.2}"
        )?;
    }
    Ok(())
}

fn compare(files: usize) -> Result<[f64; 2]> {
    let home = tempfile::tempdir()?;
    let home = home.path();
    fs::write(
        home.join(".gitconfig"),
        "[user]\nname = bench\nemail = bench@localhost\n",
    )?;
    for n in 0..files {
        let folder = home.join(format!("repo/{}", n / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{n}.txt")), format!("file {n}\n"))?;
    }
    let start = "git init -q; git add -A; git -c gc.auto=0 commit -qm start; git gc -q";
    time(home, "", "sh", &["-ec", start])?;

    let contestants = [
        ("sh", &["-ec", LOOP][..]),
        (env!("CARGO_BIN_EXE_run-tasks"), &["../tasks.txt"]),
    ];
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for (side, (program, args)) in contestants.iter().enumerate() {
            let round = format!("{round}-{side}");
            let tasks: String = (1..=TASKS).map(|n| format!("Task {round}-{n}\n")).collect();
            fs::write(home.join("tasks.txt"), tasks)?;
            times[side].push(time(home, &round, program, args)?);
        }
    }
    let commits = 1 + 2 * ROUNDS * TASKS;
    let all_committed = format!("test $(git rev-list --count HEAD) = {commits}");
    time(home, "", "sh", &["-ec", &all_committed])?;
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    }))
}

/// The seconds that a program takes to succeed, in an environment of its own.
fn time(home: &Path, round: &str, program: &str, args: &[&str]) -> Result<f64> {
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(home.join("repo"))
        .env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("HOME", home).env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("DR_AGENT_COMMAND", AGENT).env("ROUND", round);
    let started = Instant::now();
    let output = command.output()?;
    let seconds = started.elapsed().as_secs_f64();
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{program} failed: {said}").into());
    }
    Ok(seconds)
}
