//! Replays the history of a checkout through the integrity rules, to count their alarms on work
//! that maintainers accepted.
//!
//! ```sh
//! cargo run --release -p dr-change --example replay -- CHECKOUT [COMMITS] [REVISION]
//! ```
//!
//! Each commit that is no merge is compared with its parent. Nothing is checked out or written.

use std::error::Error;
use std::io::{self, Write};
use std::time::Instant;

use dr_change::integrity::{self, Severity};
use dr_change::{Change, Version};
use dr_git::Git;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let checkout = args
        .next()
        .ok_or("usage: replay CHECKOUT [COMMITS] [REVISION]")?;
    let count: usize = args.next().map_or(Ok(100), |count| count.parse())?;
    let revision = args.next().unwrap_or_else(|| "HEAD".into());

    let git = Git::discover(checkout)?;
    let log = git.command([
        "log",
        "--no-merges",
        "--min-parents=1",
        "--format=%h %s",
        &format!("-{count}"),
    ]);
    let log = log.args(["--end-of-options", &revision, "--"]).text()?;
    let mut out = io::stdout().lock();
    let (mut worst, mut times) = (Vec::new(), Vec::new());
    for commit in log.lines() {
        let id = commit.split(' ').next().unwrap_or_default();
        let start = Instant::now();
        let change = Change::read(&git, &format!("{id}^"), Version::Tree(id.into()))?;
        let findings = integrity::check(&change)?;
        times.push(start.elapsed());
        worst.push(findings.iter().map(|finding| finding.rule.severity).max());
        if !findings.is_empty() {
            writeln!(out, "{commit}")?;
        }
        for finding in findings {
            writeln!(
                out,
                "  {:?} {finding}: {}",
                finding.rule.severity, finding.quote
            )?;
        }
    }

    times.sort();
    let (median, slowest) = times
        .get(times.len() / 2)
        .zip(times.last())
        .ok_or("there are no commits to replay")?;
    let with = |severity| {
        worst
            .iter()
            .filter(|&&worst| worst == Some(severity))
            .count()
    };
    let (medium, high) = (with(Severity::Medium), with(Severity::High));
    let (all, low) = (worst.len(), with(Severity::Low));
    writeln!(
        out,
        "{all} commits: {} pass ({low} with a low finding), {medium} conditional, {high} blocked",
        all - medium - high
    )?;
    writeln!(out, "median {median:.1?}, slowest {slowest:.1?}")?;
    Ok(())
}
