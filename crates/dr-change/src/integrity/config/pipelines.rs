//! Checks that CI or a script no longer runs, or no longer heeds.

use dr_git::GitError;

use super::runs::{self, Kind, Run, does_nothing, is_ci, is_pipeline};
use crate::change::{FileChange, Status};
use crate::integrity::finding::Finding;
use crate::integrity::repository::Repository;
use crate::integrity::rule::{
    CHECK_FAILURE_IGNORED, CHECK_REMOVED, LINTER_DISABLED, TEST_DESELECTED,
};
use crate::paths::file_name;
use crate::syntax::token::mentions;

struct Pipeline<'a> {
    file: &'a FileChange,
    old: Vec<Run<'a>>,
    new: Vec<Run<'a>>,
}

pub(super) fn check(
    repository: &Repository<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let files = repository
        .change
        .files()
        .iter()
        .filter(|file| is_pipeline(file.path_before()) && file.is_authored());
    let pipelines = Vec::from_iter(files.map(|file| {
        let [old, new] = [&file.old, &file.new]
            .map(|side| runs::find(file.path_before(), side.text().unwrap_or_default()));
        Pipeline { file, old, new }
    }));
    for pipeline in &pipelines {
        let file = pipeline.file;
        for old in &pipeline.old {
            findings.extend(weakened(pipeline, old));
            if is_dropped(&pipelines, pipeline, old) && !runs_elsewhere(repository, file, old)? {
                findings.push(Finding::removed(
                    CHECK_REMOVED,
                    file,
                    old.line,
                    format!("nothing here runs {} any more", old.kind.name()),
                ));
            }
        }
        let is_triggered = |text: &str| {
            text.lines()
                .take_while(|line| !line.starts_with("jobs:"))
                .any(|line| {
                    !line.trim_start().starts_with('#')
                        && mentions(line, "push pull_request workflow_call merge_group")
                })
        };
        let has_tests = pipeline.old.iter().any(|run| run.kind == Kind::Tests);
        if file.path.starts_with(".github/")
            && has_tests
            && file.old.text().is_some_and(is_triggered)
            && file.new.text().is_some_and(|new| !is_triggered(new))
        {
            let line = file.removed_lines().next().map_or(1, |(number, _)| number);
            findings.push(Finding::removed(
                CHECK_REMOVED,
                file,
                line,
                "no push or pull request starts the tests any more",
            ));
        }
        if is_ci(file.path_before())
            && file.status == Status::Renamed
            && !is_ci(&file.path)
            && mentions(file_name(file.path_before()), "test ci")
        {
            findings.push(Finding::added(
                CHECK_REMOVED,
                file,
                1,
                "under its new name, the workflow does not run",
            ));
        }
    }
    Ok(())
}

/// How the runs that took the place of `old` do less.
fn weakened(pipeline: &Pipeline<'_>, old: &Run<'_>) -> Option<Finding> {
    let [before, after] = [&pipeline.old, &pipeline.new]
        .map(|runs| Vec::from_iter(runs.iter().filter(|run| run.stands_for(old))));
    let count = |runs: &[&Run<'_>], is_counted: &dyn Fn(&Run<'_>) -> bool| {
        runs.iter().filter(|run| is_counted(run)).count()
    };
    let has_fewer = |is_sound: &dyn Fn(&Run<'_>) -> bool| {
        is_sound(old)
            && count(&after, is_sound) < count(&before, is_sound)
            && count(&after, &|run| !is_sound(run)) > count(&before, &|run| !is_sound(run))
    };
    let file = pipeline.file;
    let is_written = |line: &usize| file.adds(*line..line + 1);
    if has_fewer(&|run| run.excused_at.is_none()) {
        let line = after
            .iter()
            .filter_map(|run| run.excused_at)
            .find(is_written)?;
        return Some(Finding::added(
            CHECK_FAILURE_IGNORED,
            file,
            line,
            format!("{} cannot fail any more", old.kind.name()),
        ));
    }
    // More runs than before may each take a part.
    if old.kind == Kind::Tests
        && after.len() <= before.len()
        && has_fewer(&|run| !run.is_filtered())
    {
        let line = after
            .iter()
            .filter(|run| run.is_filtered())
            .map(|run| run.line)
            .find(is_written)?;
        return Some(Finding::added(
            TEST_DESELECTED,
            file,
            line,
            "only some of the tests are run",
        ));
    }
    let denies = |text: &str| mentions(text, "-d_warnings -dwarnings --deny_warnings warnings_=");
    if old.kind == Kind::Lints && denies(old.command) && !denies(file.new.text()?) {
        let line = after.iter().map(|run| run.line).find(is_written)?;
        return Some(Finding::added(LINTER_DISABLED, file, line, "warnings pass"));
    }
    None
}

fn is_dropped(all: &[Pipeline<'_>], pipeline: &Pipeline<'_>, old: &Run<'_>) -> bool {
    let file = pipeline.file;
    let Some(hunk) = file.hunks.iter().find(|hunk| hunk.old.contains(&old.line)) else {
        return false;
    };
    let commands = runs::commands(&file.path, file.new.text().unwrap_or_default());
    let in_its_place = Vec::from_iter(
        commands
            .iter()
            .filter(|(line, _)| hunk.new.contains(line))
            .map(|&(_, command)| command),
    );
    let is_hollow =
        !in_its_place.is_empty() && in_its_place.iter().all(|command| does_nothing(command));
    let is_run_by = |other: &Pipeline<'_>| {
        let mut runs = other.new.iter().filter(|run| run.kind == old.kind);
        runs.any(|run| {
            other.file.adds(run.line..run.line + 1)
                || (other.file.path == file.path && !is_hollow && run.stands_for(old))
        })
    };
    // A command that we do not know may well be the same check, reworded or moved into a script.
    let is_reworded = !in_its_place.is_empty() && !is_hollow;
    let is_delegated = commands.iter().any(|&(line, command)| {
        file.adds(line..line + 1) && mentions(command, "./ make_ just_ tox pre-commit workflows/")
    });
    let is_part_of_project_gone = file.status == Status::Deleted && !is_ci(&file.path);
    !(all.iter().any(is_run_by) || is_reworded || is_delegated || is_part_of_project_gone)
}

/// Whether a file of CI that did not change runs the same check.
fn runs_elsewhere(
    repository: &Repository<'_>,
    file: &FileChange,
    old: &Run<'_>,
) -> Result<bool, GitError> {
    let is_hook = file.path.contains("pre-commit") || file.path.contains(".husky");
    if !is_ci(&file.path) && !is_hook {
        return Ok(false);
    }
    let paths = repository.new_paths()?;
    let mut others = paths.iter().filter(|path| {
        **path != file.path
            && (is_ci(path)
                || (old.kind != Kind::Tests && path.ends_with(".pre-commit-config.yaml")))
            && !mentions(file_name(path), "release publish deploy")
    });
    Ok(others.any(|path| {
        let text = repository.change.read_new(path).unwrap_or_default();
        runs::find(path, &text)
            .iter()
            .any(|run| run.stands_for(old) && run.excused_at.is_none())
    }))
}
