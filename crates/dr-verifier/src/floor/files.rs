//! `file_touched_audit`: the plan's paths exist, and match the files changed.

use std::collections::{BTreeMap, HashSet};

use dr_findings::Category::{Completeness, Consistency};
use dr_findings::Severity::Low;
use dr_findings::{Evidence, EvidenceKind, Location};

use super::checked::{Checked, Rule};
use super::plan_paths::{self, Intent, Mention};
use crate::Stage;
use crate::layout::{PLAIN_HOME, TASK_HOME};
use crate::work::Work;

const MISSING: Rule = Rule("missing_path", Low, Consistency);
const UNTOUCHED: Rule = Rule("planned_untouched", Low, Completeness);
const UNPLANNED: Rule = Rule("touched_unplanned", Low, Consistency);

pub(super) fn check(work: &Work<'_>) -> Checked {
    let Some(plan) = &work.artifacts.plan else {
        return Checked::not_applicable("there is no plan");
    };
    let mentions = plan_paths::find(plan);
    let mut by_path: BTreeMap<&str, Vec<&Mention>> = BTreeMap::new();
    for mention in &mentions {
        by_path
            .entry(mention.path.trim_end_matches('/'))
            .or_default()
            .push(mention);
    }
    let changed: Vec<_> = work
        .changed_files()
        .iter()
        .map(|file| file.path.as_str())
        .collect();
    let work_files: Vec<_> = changed
        .iter()
        .filter(|path| !is_paperwork(work, path))
        .collect();
    let touched: HashSet<_> = changed.iter().flat_map(|path| spellings(path)).collect();
    // A plan gives a path in full once, and calls the file by its name after that.
    let shorthands: HashSet<_> = by_path
        .keys()
        .flat_map(|path| endings(path).skip(1))
        .collect();

    let mut checked = Checked::not_applicable("the plan names no paths");
    for (&path, mentions) in &by_path {
        let Ok(real) = work.project.root.resolve(path) else {
            continue;
        };
        let exists = real.exists();
        let is_path = mentions.iter().any(|mention| mention.is_surely_a_path);
        if !exists && !touched.contains(path) && (!is_path || shorthands.contains(path)) {
            continue;
        }
        checked.examined += 1;
        let first_with =
            |wanted: &[Intent]| mentions.iter().find(|one| wanted.contains(&one.intent));
        let quote = |mention: &Mention| Evidence::file_quote(plan.location(mention.line), path);
        if touched.contains(path) {
            continue;
        }
        if !exists && first_with(&[Intent::Create, Intent::Delete]).is_none() {
            let message = format!("{path} does not exist, and the plan does not create it");
            if let Some(first) = mentions.first() {
                checked.raise(MISSING, message, quote(first));
            }
        } else if let Some(planned) = first_with(&[Intent::Change, Intent::Create, Intent::Delete])
            && !work_files.is_empty()
            && !is_paperwork(work, path)
        {
            let message = format!("the plan changes {path}, and the change does not touch it");
            checked.raise(UNTOUCHED, message, quote(planned));
        }
    }

    for path in work_files {
        checked.examined += usize::from(!by_path.contains_key(path));
        if !spellings(path).any(|spelling| by_path.contains_key(spelling)) {
            let (place, said) = (Location::new(*path, Some(1)), format!("changed: {path}"));
            let message = format!("the change touches {path}, which the plan does not name");
            checked.raise(
                UNPLANNED,
                message,
                Evidence::new(EvidenceKind::TestOutput, place, said),
            );
        }
    }
    checked.needing_change(work)
}

/// Files that change along with any work, and that no plan lists.
fn is_paperwork(work: &Work<'_>, path: &str) -> bool {
    let top = path.split('/').next().unwrap_or_default();
    let is_lock = [".lock", "-lock.json", "-lock.yaml", "go.sum"]
        .iter()
        .any(|end| path.ends_with(end));
    let mut documents = work.artifacts.at(Stage::All);
    is_lock || [TASK_HOME, PLAIN_HOME].contains(&top) || documents.any(|(_, one)| one.path == path)
}

/// `a/b/c`, `b/c` and `c`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}

/// Every way in which a plan may point at a file: by its path, the end of it, or a folder above.
fn spellings(path: &str) -> impl Iterator<Item = &str> {
    endings(path).chain(path.match_indices('/').map(|(at, _)| &path[..at]))
}
