//! What the loop itself costs, beside the least that the same work could take.
//!
//! `cargo bench -p dr-run --bench run`, with `-- planning` for that part alone. The agents are
//! shell scripts, and writes are durable.
#![expect(clippy::print_stdout, reason = "the figures are the output")]

use std::error::Error;
use std::fmt::Write as _;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use dr_research::{Plan, Project};
use tempfile::TempDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ANSWER: &str = r#"printf '[{"name": "Site %s", "pairs": 12, "status": "COMPLETE",
 "sources": ["file:sources/marsh.md"], "provenance": {"pairs": {"claim_text": "It has 12 pairs",
 "source_url": "file:sources/marsh.md", "source_quote": "held 12 breeding pairs"}}}]' "$DR_TASK_ID" > "$DR_OUTPUT"
"#;
const SCHEMA: &str = r#"```json
{"type": "object", "required": ["name", "pairs"], "properties": {"pairs": {"type": "integer"}}}
```
provenance_fields: ["pairs"]
"#;
const ROUNDS: usize = 7;

fn main() -> Result<()> {
    // Planning goes first, before the others have left the disk with files to clear away.
    planning()?;
    if std::env::args().any(|word| word == "planning") {
        return Ok(());
    }
    slots()?;
    overhead()
}

/// 100 tasks of log-normal length on 5 slots.
fn slots() -> Result<()> {
    let (mut ours, mut barriers) = (Vec::new(), Vec::new());
    for seed in 1..=5 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut normal = || {
            (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
        };
        let lengths: Vec<f64> = (0..100).map(|_| 0.25 * (0.6 * normal()).exp()).collect();
        let mut agent = String::from("case $DR_TASK_ID in\n");
        for (length, number) in lengths.iter().zip(1..) {
            writeln!(agent, "P1.{number}) sleep {length:.4} ;;")?;
        }
        let project = project(100, &format!("{agent}esac\n{ANSWER}"))?;
        seconds(dr_run(project.path()).arg("plan"))?;
        let ideal = lengths.iter().sum::<f64>() / 5.0;
        ours.push(
            seconds(dr_run(project.path()).args(["parallel", "auto", "--no-adversary"]))? / ideal,
        );
        barriers.push(
            lengths
                .chunks(5)
                .map(|batch| batch.iter().copied().fold(0.0, f64::max))
                .sum::<f64>()
                / ideal,
        );
    }
    println!("100 tasks on 5 slots, as a multiple of total work / 5 (limit 1.10), for 5 seeds");
    println!(
        "  dr-run                      {:.3}  {ours:.3?}",
        median(ours.clone())
    );
    println!(
        "  batches of five, computed   {:.3}  {barriers:.3?}",
        median(barriers.clone())
    );
    Ok(())
}

/// Tasks whose agent answers at once.
fn overhead() -> Result<()> {
    let shell_loop = "i=0; while [ $i -lt 120 ]; do i=$((i + 1)); DR_TASK_ID=P1.$i DR_OUTPUT=out.json ./agent < CLAUDE.md; done";
    let run =
        |folder: &Path| seconds(dr_run(folder).args(["sequential", "auto", "--no-adversary"]));
    let (mut bare, mut few, mut many) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (small, large) = (project(120, ANSWER)?, project(1200, ANSWER)?);
        bare.push(seconds(
            Command::new("sh")
                .args(["-c", shell_loop])
                .env_clear()
                .current_dir(&small),
        )?);
        few.push(run(small.path())?);
        many.push(run(large.path())?);
    }
    let (bare, few, many) = (median(bare), median(few), median(many));
    println!("An agent that answers at once, median of {ROUNDS}");
    println!("  shell loop, 120 tasks   {bare:.3} s");
    println!(
        "  dr-run, 120 tasks       {few:.3} s   {:.2} times the loop (limit 3)",
        few / bare
    );
    println!(
        "  dr-run, 1,200 tasks     {many:.3} s   {:.2} times 120 (limit 12)",
        many / few
    );

    let large = project(1200, ANSWER)?;
    let peak = "grep VmHWM /proc/$PPID/status > peak";
    seconds(dr_run(large.path()).args(["sequential", "auto", "--no-adversary", "--notify", peak]))?;
    let peak = fs::read_to_string(large.path().join("peak"))?;
    if let Some(Ok(kilobytes)) = peak.split_whitespace().nth(1).map(str::parse::<f64>) {
        println!(
            "  peak memory, 1,200      {:.1} MB (limit 50)",
            kilobytes * 1024.0 / 1e6
        );
    }
    Ok(())
}

fn planning() -> Result<()> {
    println!("Reading and planning, median of {ROUNDS} (limit 50 ms for 10,000)");
    for tasks in [1_000, 10_000, 100_000] {
        let project = project(0, "")?;
        let mut todo = String::new();
        for number in 1..=tasks {
            let text = match number % 100 {
                0 => "Deduplicate and verify all P1 entries".into(),
                10 | 20 | 30 | 40 | 50 => {
                    format!("depends_on: P1.{} | Search its neighbours", number - 7)
                }
                _ => format!("Search the county records for herons at site {number}"),
            };
            writeln!(
                todo,
                "- [ ] P1.{number} | {text}. Output: data/birds-{}.json",
                number % 8
            )?;
        }
        fs::write(project.path().join("todo.md"), todo)?;
        let once = |_| {
            let began = Instant::now();
            let loaded = Project::load(&project)?;
            let _plan = std::hint::black_box(Plan::of(&loaded)?);
            Ok(began.elapsed().as_secs_f64() * 1e3)
        };
        println!(
            "  {tasks:>7} tasks   {:.1} ms",
            median((0..ROUNDS).map(once).collect::<Result<_>>()?)
        );
    }
    Ok(())
}

fn project(tasks: usize, agent: &str) -> Result<TempDir> {
    // Beside the build, as the system's temporary folder may be in memory.
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
    let line =
        |number| format!("- [ ] P1.{number} | Search site {number}. Output: data/birds.json\n");
    for (file, text) in [
        ("todo.md", &*(1..=tasks).map(line).collect::<String>()),
        ("CLAUDE.md", "Count only what you see.\n"),
        (
            ".research/ROADMAP.md",
            "## Phase 1: Survey\n\nStatus: NOT_STARTED\n",
        ),
        (".research/ARCHITECTURE.md", SCHEMA),
        ("sources/marsh.md", "The marsh held 12 breeding pairs.\n"),
        ("agent", &format!("#!/bin/sh\ncat > /dev/null\n{agent}")),
    ] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().ok_or("no folder")?)?;
        fs::write(path, text)?;
    }
    fs::set_permissions(
        folder.path().join("agent"),
        fs::Permissions::from_mode(0o755),
    )?;
    Ok(folder)
}

fn dr_run(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dr-run"));
    command
        .current_dir(folder)
        .env_clear()
        .env("HOME", folder)
        .env("DR_AGENT_COMMAND", "./agent");
    command
}

fn seconds(command: &mut Command) -> Result<f64> {
    let began = Instant::now();
    let output = command
        .env("PATH", "/usr/bin:/bin")
        .stdin(Stdio::null())
        .output()?;
    match output.status.success() {
        true => Ok(began.elapsed().as_secs_f64()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
