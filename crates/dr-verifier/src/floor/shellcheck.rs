//! `shellcheck`: one process for each script, on all cores, unless its result is cached.
//!
//! Scripts are not batched. Given several, shellcheck follows `source` between them, so a result
//! would depend on which others happened to be stale.

mod cache;
mod scripts;

use std::io::ErrorKind;
use std::num::NonZero;
use std::time::Duration;

use dr_agent::Interrupt;
use dr_findings::{Category, Evidence, Location, Severity};
use dr_process::{Command, Ending};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use self::cache::Cache;
use self::scripts::Script;
use super::{Checked, Rule};
use crate::work::Work;

const TIMEOUT: Duration = Duration::from_secs(300);
const ARGUMENTS: [&str; 2] = ["--format=json1", "--severity=warning"];

/// Shellcheck's `json1` output.
#[derive(Debug, Serialize, Deserialize)]
struct Remarks {
    comments: Vec<Comment>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Comment {
    line: usize,
    level: String,
    code: u32,
    message: String,
}

pub(super) async fn check(work: &Work<'_>, interrupt: &Interrupt) -> Checked {
    let mut checked = Checked::not_applicable("there are no shell scripts");
    let (scripts, unreadable) = scripts::find(work);
    checked.gap = unreadable;
    if !scripts.is_empty()
        && let Err(gap) = check_all(work, interrupt, scripts, &mut checked).await
    {
        checked.gap = Some(gap);
    }
    checked.needing_change(work)
}

async fn check_all(
    work: &Work<'_>,
    interrupt: &Interrupt,
    mut scripts: Vec<Script>,
    checked: &mut Checked,
) -> Result<(), String> {
    let version = run(work, interrupt, &["--version"]).await?;
    let mut cache = Cache::new(work, &version);
    // The longest go first, so that no core is left with one at the end.
    scripts.sort_by_key(|script| std::cmp::Reverse(script.content.len()));
    let mut stale = Vec::new();
    for script in &scripts {
        let entry = cache.entry(script);
        match entry.as_ref().and_then(cache::Entry::read) {
            Some(remarks) => report(script, remarks, checked),
            None => stale.push(async move {
                let remarks = analyse(work, interrupt, script).await;
                if let (Some(entry), Ok(remarks)) = (entry, &remarks)
                    && script.is_unchanged(work.project)
                {
                    entry.write(remarks);
                }
                (script, remarks)
            }),
        }
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let mut results = stream::iter(stale).buffer_unordered(cores);
    let mut gaps = Vec::new();
    while let Some((script, remarks)) = results.next().await {
        match remarks {
            Ok(remarks) => report(script, remarks, checked),
            Err(gap) => gaps.push(format!("{}: {gap}", script.path)),
        }
    }
    gaps.into_iter().min().map_or(Ok(()), Err)
}

async fn analyse(
    work: &Work<'_>,
    interrupt: &Interrupt,
    script: &Script,
) -> Result<Remarks, String> {
    // The leading dot keeps a name such as `-x.sh` from being a flag.
    let path = format!("./{}", script.path);
    let output = run(work, interrupt, &[ARGUMENTS[0], ARGUMENTS[1], &path]).await?;
    serde_json::from_slice(&output)
        .map_err(|error| format!("cannot read shellcheck's output: {error}"))
}

async fn run(
    work: &Work<'_>,
    interrupt: &Interrupt,
    arguments: &[&str],
) -> Result<Vec<u8>, String> {
    if interrupt.is_raised() {
        return Err("interrupted".into());
    }
    let command = Command::new(&work.options.shellcheck).args(arguments);
    let running = command
        .current_dir(work.project.root())
        .timeout(TIMEOUT)
        .run(b"", interrupt);
    let output = running.await.map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            "there are shell scripts, and shellcheck was not found; install it, \
                                or pass --skip shellcheck"
                .to_owned()
        }
        _ => format!("could not run shellcheck: {error}"),
    })?;
    match output.ending {
        // 1 means that it has remarks.
        Ending::Exited(0 | 1) => Ok(output.stdout.bytes().to_vec()),
        ending => Err(format!(
            "shellcheck {ending}: {}",
            dr_text::one_line(&output.stderr.text())
        )),
    }
}

fn report(script: &Script, remarks: Remarks, checked: &mut Checked) {
    checked.examined += 1;
    let text = String::from_utf8_lossy(&script.content);
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    for comment in remarks.comments {
        let severity = match comment.level.as_str() {
            "error" => Severity::High,
            "warning" => Severity::Medium,
            _ => continue,
        };
        // A missing `fi` is reported past the end, where there is nothing to quote.
        let so_far = &lines[..comment.line.min(lines.len())];
        let index = so_far
            .iter()
            .rposition(|line| !line.is_empty())
            .unwrap_or(0);
        let quote = lines.get(index).copied().unwrap_or_default();
        let evidence = Evidence::file_quote(Location::new(&script.path, Some(index + 1)), quote);
        let code = format!("SC{}", comment.code);
        checked.raise(
            Rule(&code, severity, Category::Safety),
            comment.message,
            evidence,
        );
    }
}
