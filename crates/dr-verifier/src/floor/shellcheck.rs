//! `shellcheck`: one process for each script, on all cores, unless its result is cached.
//!
//! Scripts are not batched. Given several, shellcheck follows `source` between them, so a result
//! would depend on which others happened to be stale.

mod cache;
mod folder;
mod remarks;
mod scripts;

use std::io::ErrorKind;
use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use dr_agent::Interrupt;
use dr_findings::{Category, Evidence, Location};
use dr_process::{Command, Ending};
use futures_util::{StreamExt, stream};

use self::cache::Cache;
use self::folder::ScriptFolder;
use self::remarks::{ARGUMENTS, Fault, Remarks};
use self::scripts::Script;
use super::checked::{Checked, Rule};
use crate::change::Change;
use crate::work::Work;

const TIMEOUT: Duration = Duration::from_secs(300);

/// The faults of each script, or why they are not known.
type Results = Vec<(Script, Result<Vec<Fault>, String>)>;

pub(super) async fn check(work: &Work<'_>, interrupt: &Interrupt) -> Checked {
    let mut checked = Checked::not_applicable("there are no shell scripts");
    let (scripts, unreadable) = scripts::find(work);
    let results = check_all(work, interrupt, scripts).await;
    checked.gap = results.as_ref().err().cloned();
    let mut gaps = Vec::new();
    for (script, result) in results.unwrap_or_default() {
        checked.examined += usize::from(result.is_ok());
        gaps.extend((result.as_ref().err()).map(|gap| format!("{}: {gap}", script.path)));
        for fault in result.unwrap_or_default() {
            let place = Location::new(&script.path, Some(fault.line));
            let code = format!("SC{}", fault.code);
            let rule = Rule(&code, fault.severity, Category::Safety);
            checked.raise(
                rule,
                fault.message,
                Evidence::file_quote(place, fault.quote),
            );
        }
    }
    checked.gap = checked.gap.or(gaps.into_iter().min()).or(unreadable);
    checked.needing_change(work)
}

async fn check_all(
    work: &Work<'_>,
    interrupt: &Interrupt,
    scripts: Vec<Script>,
) -> Result<Results, String> {
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let version = run(work, work.project.root(), interrupt, &["--version"]).await?;
    let mut results = analyse_all(work, interrupt, &version, scripts).await?;
    // With no task only the change is judged, so a fault that a script had before does not count.
    if let (None, Ok(change)) = (&work.project.task, &work.change) {
        let before = results.iter().filter_map(|(script, faults)| {
            let is_old = |fault: &Fault| !is_added(change, &script.path, fault.line);
            faults.as_ref().ok()?.iter().find(|fault| is_old(fault))?;
            let content = change.read_old(&script.path)?.into_bytes();
            let path = script.path.clone();
            Some(Script { path, content })
        });
        let before = Vec::from_iter(before);
        for (old, old_faults) in analyse_all(work, interrupt, &version, before).await? {
            let today = results.iter_mut().find(|(one, _)| one.path == old.path);
            if let (Some((_, Ok(faults))), Ok(old_faults)) = (today, old_faults) {
                let was_there = |fault: &Fault| {
                    let is_same = |old: &Fault| old.code == fault.code && old.quote == fault.quote;
                    old_faults.iter().any(is_same)
                };
                faults.retain(|fault| is_added(change, &old.path, fault.line) || !was_there(fault));
            }
        }
    }
    Ok(results)
}

fn is_added(change: &Change, path: &str, line: usize) -> bool {
    let mut hunks = change.file(path).into_iter().flat_map(|file| &file.hunks);
    hunks.any(|hunk| hunk.new.contains(&line))
}

async fn analyse_all(
    work: &Work<'_>,
    interrupt: &Interrupt,
    version: &[u8],
    mut scripts: Vec<Script>,
) -> Result<Results, String> {
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let folder = ScriptFolder::holding(work, &scripts)?;
    let root = folder.root.as_path();
    let mut cache = Cache::new(work, root, version);
    // The longest go first, so that no core is left with one at the end.
    scripts.sort_by_key(|script| std::cmp::Reverse(script.content.len()));
    let (mut known, mut stale) = (Vec::new(), Vec::new());
    for script in scripts {
        let entry = cache.entry(&script);
        match entry.as_ref().and_then(cache::Entry::read) {
            Some(remarks) => known.push((script, Ok(remarks))),
            None => stale.push(async move {
                let remarks = analyse(work, root, interrupt, &script).await;
                if let (Some(entry), Ok(remarks)) = (entry, &remarks)
                    && script.is_in(root)
                {
                    entry.write(remarks);
                }
                (script, remarks)
            }),
        }
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let fresh: Vec<_> = stream::iter(stale).buffer_unordered(cores).collect().await;
    let results = known.into_iter().chain(fresh).map(|(script, remarks)| {
        let faults = remarks.map(|remarks| remarks.faults_in(&script.content));
        (script, faults)
    });
    Ok(results.collect())
}

async fn analyse(
    work: &Work<'_>,
    root: &Path,
    interrupt: &Interrupt,
    script: &Script,
) -> Result<Remarks, String> {
    // The leading dot keeps a name such as `-x.sh` from being a flag.
    let path = format!("./{}", script.path);
    let output = run(work, root, interrupt, &[ARGUMENTS[0], ARGUMENTS[1], &path]).await?;
    serde_json::from_slice(&output)
        .map_err(|error| format!("cannot read shellcheck's output: {error}"))
}

async fn run(
    work: &Work<'_>,
    root: &Path,
    interrupt: &Interrupt,
    arguments: &[&str],
) -> Result<Vec<u8>, String> {
    if interrupt.is_raised() {
        return Err("interrupted".into());
    }
    let command = Command::new(&work.options.shellcheck).args(arguments);
    let running = command
        .current_dir(root)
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
