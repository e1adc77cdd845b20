//! What the floor left unchecked, which keeps a run from passing.

use crate::change::NoChange;
use crate::document::{Document, Line};
use crate::work::Work;
use crate::{Check, CheckOutcome, CheckReport, Stage, Subject};

/// Lists the checks that could not run. Having looked at nothing is a gap too.
pub(crate) fn find(work: &Work<'_>, checks: &[CheckReport], has_reviewers: bool) -> Vec<String> {
    let mut gaps = Vec::new();
    let stage = work.options.stage;
    if let Err(NoChange::Unavailable(why)) = &work.change {
        gaps.push(why.clone());
    }
    if let Some(inner) = &work.project.inner_repository
        && stage.has_change()
    {
        gaps.push(format!(
            "{} is a working tree of its own, so its change is no part of the task's project, {}; \
             to review it, leave the id out and name the documents with --prd and --plan",
            inner.display(),
            work.project.root().display()
        ));
    }
    let failed = checks
        .iter()
        .filter(|check| check.outcome == CheckOutcome::Incomplete);
    for detail in failed.filter_map(|check| check.detail.as_ref()) {
        if !gaps.contains(detail) {
            gaps.push(detail.clone());
        }
    }
    if gaps.is_empty()
        && !work.options.allow_empty
        && let Some(why) = why_empty(work, checks, has_reviewers)
    {
        let gap = format!("nothing to examine at stage {stage}: {why}");
        gaps.push(gap);
    }
    gaps
}

fn why_empty(work: &Work<'_>, checks: &[CheckReport], has_reviewers: bool) -> Option<&'static str> {
    let artifacts = work.artifacts;
    let is_blank = |document: &Document| !document.lines.iter().any(Line::is_content);
    let is_document = |path: &str| artifacts.at(Stage::All).any(|(_, one)| one.path == path);
    // Writing a task's documents is not doing the task.
    let mut changed = work.changed_files().iter();
    let is_unchanged = changed.all(|file| is_document(&file.path));
    let saw_code = |check: &CheckReport| match check.name {
        Check::Shellcheck => check.examined > 0,
        Check::TestPresence => check.examined > 0 && work.options.test_command.is_some(),
        _ => false,
    };
    let is_skipped = |check: &CheckReport| check.outcome == CheckOutcome::Skipped;
    Some(match (work.options.stage, &work.change) {
        (Stage::Prd, _) if artifacts.prd.is_none() => "there is no PRD",
        (Stage::Plan, _) if artifacts.plan.is_none() => "there is no plan",
        (Stage::Plan, _) if artifacts.plan.as_ref().is_some_and(is_blank) => "the plan is empty",
        (_, Err(NoChange::NotApplicable(why))) if artifacts.is_empty() => *why,
        (_, Ok(_)) if is_unchanged && artifacts.is_empty() => match work.options.subject {
            Subject::Staged => "nothing is staged; run `git add`, or pass --allow-empty",
            Subject::Commit(_) => "the commit changes nothing; pass --allow-empty to accept that",
            Subject::WorkTree => {
                "nothing has changed since the base; name another with --base, or pass --allow-empty"
            }
        },
        (Stage::Do, _) if is_unchanged && !checks.iter().any(saw_code) => {
            "there is no change beyond the task's documents, no script and no test command"
        }
        _ if !has_reviewers && checks.iter().all(is_skipped) => "--skip leaves out every check",
        _ => return None,
    })
}
