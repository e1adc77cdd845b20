//! Times the whole `dr-verify --floor-only` process against running shellcheck script by script.
//!
//! Run it with `cargo bench -p dr-verify`. It needs git and shellcheck on the `PATH`.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CRITERIA: usize = 12;
const PATHS: usize = 15;
const SCRIPTS: usize = 10;
const COLD_RUNS: usize = 5;
const WARM_RUNS: usize = 41;

/// A task whose uncommitted change touches every planned path.
struct Project {
    folder: TempDir,
    scale: usize,
}

impl Project {
    fn new(scale: usize) -> Result<Self> {
        let project = Self {
            folder: TempDir::new()?,
            scale,
        };
        let (mut prd, mut plan) = (String::from("# PRD\n\n"), String::from("# Plan\n\n"));
        for n in 1..=CRITERIA * scale {
            prd += &format!(
                "- **AC-{n}:** Job {n} is retried once.\n  Verify: `bats tests/jobs.bats`\n"
            );
            plan += &format!("- [ ] Retry job {n}. Verifies: AC-{n}\n");
        }
        let mut paths: Vec<_> = project.scripts().collect();
        paths.extend((0..(PATHS - SCRIPTS) * scale).map(|n| format!("tests/job{n}.bats")));
        for path in &paths {
            plan += &format!("- Update `{path}`.\n");
            project.write(path, "# To do.\n")?;
        }
        project.write("datarim/prd/PRD-JOB-1.md", &prd)?;
        project.write("datarim/plans/JOB-1-plan.md", &plan)?;
        for git in [
            "init -q -b main",
            "add .",
            "-c user.name=bench -c user.email=bench@localhost commit -qm start",
        ] {
            project.run("git", git.split(' '))?;
        }
        for (n, path) in paths.iter().enumerate() {
            let text = match path.ends_with(".sh") {
                true => script(n),
                false => format!("@test \"job {n}\" {{\n  true\n}}\n"),
            };
            project.write(path, &text)?;
        }
        Ok(project)
    }

    fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    fn scripts(&self) -> impl Iterator<Item = String> + use<> {
        (0..SCRIPTS * self.scale).map(|n| format!("scripts/job{n}.sh"))
    }

    fn write(&self, path: &str, text: &str) -> io::Result<()> {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        fs::write(path, text)
    }

    fn run<'a>(&self, program: &str, args: impl IntoIterator<Item = &'a str>) -> Result<Output> {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let output = command
            .env("HOME", self.folder.path())
            .current_dir(self.root())
            .args(args)
            .output();
        Ok(output.map_err(|error| format!("could not run {program}: {error}"))?)
    }

    fn one_by_one(&self) -> Result<f64> {
        let start = Instant::now();
        for script in self.scripts() {
            self.run(
                "shellcheck",
                ["--format=json1", "--severity=warning", &script],
            )?;
        }
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    fn cold(&self) -> Result<f64> {
        let _ = fs::remove_dir_all(self.folder.path().join(".cache"));
        self.floor()
    }

    /// Fails unless the run examined everything, and found the one warning in each script.
    fn floor(&self) -> Result<f64> {
        let start = Instant::now();
        let output = self.run(
            env!("CARGO_BIN_EXE_dr-verify"),
            ["JOB-1", "--floor-only", "--format=json"],
        )?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let report: Value = serde_json::from_slice(&output.stdout)?;
        let count = |key: &str| report[key].as_array().map_or(0, Vec::len);
        if (count("criteria"), count("findings")) != (CRITERIA * self.scale, SCRIPTS * self.scale) {
            return Err(format!("unexpected checks: {}", report["checks"]).into());
        }
        Ok(milliseconds)
    }

    /// Median milliseconds one by one, cold and warm. The first two alternate, to share any noise.
    fn measure(&self) -> Result<[f64; 3]> {
        let mut times = [Vec::new(), Vec::new(), Vec::new()];
        for _ in 0..COLD_RUNS {
            times[0].push(self.one_by_one()?);
            times[1].push(self.cold()?);
        }
        times[2] = (0..WARM_RUNS)
            .map(|_| self.floor())
            .collect::<Result<_>>()?;
        Ok(times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        }))
    }
}

/// Sixty lines, unlike any other script's, with one warning.
fn script(number: usize) -> String {
    let step = |step| {
        format!(
            "step_{step}() {{\n  local name=\"job-{number}-$1\"\n  if [[ -f \"$name.log\" ]]; then\n    \
             grep -c error \"$name.log\" || echo \"step {step} is clean\"\n  fi\n}}\nstep_{step} \"$@\"\n"
        )
    };
    let steps: String = (0..8).map(step).collect();
    format!("#!/usr/bin/env bash\nset -u\ncd \"$1\"\n{steps}echo finished\n")
}

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this too, with no flag and perhaps no shellcheck.
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(());
    }
    let (small, large) = (Project::new(1)?.measure()?, Project::new(10)?.measure()?);
    let mut out = io::stdout();
    let cores = std::thread::available_parallelism()?;
    writeln!(
        out,
        "1x is {CRITERIA} criteria, {PATHS} paths and {SCRIPTS} scripts of 60 lines; {cores} cores; medians\n"
    )?;
    writeln!(
        out,
        "{:<24}{:>12}{:>12}{:>10}  target",
        "", "1x", "10x", "10x/1x"
    )?;
    let rows = [
        ("shellcheck, one by one", ""),
        ("floor, cold", "10x/1x <= 12"),
        ("floor, warm", "10x/1x <= 12, 1x < 25 ms"),
    ];
    for ((name, target), (small, large)) in rows.into_iter().zip(small.into_iter().zip(large)) {
        writeln!(
            out,
            "{name:<24}{small:>9.1} ms{large:>9.1} ms{:>10.2}  {target}",
            large / small
        )?;
    }
    let [small, large] = [small, large].map(|[one_by_one, cold, _]| cold / one_by_one);
    writeln!(
        out,
        "{:<24}{small:>12.2}{large:>12.2}{:>10}  1x <= 0.75",
        "cold / one by one", ""
    )?;
    Ok(())
}
