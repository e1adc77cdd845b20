//! What the wording of each task implies.

mod wording;

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use self::wording::{Verb, Wording};
use crate::{
    Phase, Roadmap, Task, TaskId, TaskKind, Todo,
    id::by_number,
    paths::{self, Cue},
    references,
    text::{blank, dedup},
};

/// A task that names more than this comes after its whole phase instead, so edges stay few.
const MAX_NAMES: usize = 200;

/// What a task's wording implies.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TaskFacts {
    /// Its own output, else the first of its phase.
    pub output: Option<String>,
    /// Its `kind:` part, else our guess.
    pub kind: TaskKind,
    /// The earlier tasks of its phase that it names, singly or in ranges. If they are over 200,
    /// this is empty and `after_all` is set.
    pub names: Vec<TaskId>,
    /// The files that it names outside its output clause.
    pub reads: Vec<String>,
    /// Why it comes after every earlier task of its phase, such as `says "top 10"`.
    pub after_all: Option<String>,
}

/// Works out the facts of every task, in the order of [`Todo::tasks`]. States play no part.
///
/// Only the verbs that open a clause count, and words in double quotes never do.
///
/// - A task **revises** if it has a verb such as *verify*, *deduplicate* or *fill* and names its
///   own phase or output. It also does if it opens with one, speaks of existing data, and an
///   earlier task writes to its output.
/// - It **derives** if it opens with a verb such as *rank*, *identify* or *analyse*, is not sent
///   to search or to a document, and there is something to work from.
/// - Any other **collects**.
pub fn infer(todo: &Todo, roadmap: &Roadmap) -> Vec<TaskFacts> {
    let mut context = Context::new(todo, roadmap);
    todo.tasks()
        .iter()
        .enumerate()
        .map(|(position, task)| context.facts(position, task))
        .collect()
}

struct Context<'a> {
    tasks: &'a [Task],
    phases: HashMap<&'a str, &'a Phase>,
    /// The positions of each phase's tasks, in order of id. Sorted when first needed.
    by_id: Option<HashMap<&'a str, Vec<usize>>>,
    /// Each output by its file name, unless two share one.
    outputs: HashMap<&'a str, Option<&'a str>>,
    written: HashSet<&'a str>,
    /// Whether an earlier task has gathered something to analyse.
    gathered: bool,
}

impl<'a> Context<'a> {
    fn new(todo: &'a Todo, roadmap: &'a Roadmap) -> Self {
        let mut outputs = HashMap::new();
        let of_tasks = todo.tasks().iter().flat_map(|task| &task.output);
        for path in of_tasks.chain(roadmap.phases().iter().flat_map(|phase| &phase.outputs)) {
            let known = outputs
                .entry(paths::file_name(path))
                .or_insert(Some(path.as_str()));
            *known = known.filter(|known| known == path);
        }
        Self {
            tasks: todo.tasks(),
            phases: roadmap
                .phases()
                .iter()
                .map(|phase| (phase.id.as_str(), phase))
                .collect(),
            by_id: None,
            outputs,
            written: HashSet::new(),
            gathered: false,
        }
    }

    fn facts(&mut self, position: usize, task: &'a Task) -> TaskFacts {
        let phase = self.phases.get(task.id.phase_str()).copied();
        let output = task
            .output
            .as_ref()
            .or_else(|| phase?.outputs.first())
            .map(String::as_str);
        let mentions = paths::mentions(&task.text);
        let clause = paths::output_clause(&task.text, &mentions);

        let mut prose = task.text.clone();
        let mut reads = Vec::new();
        for mention in &mentions {
            blank(&mut prose, mention.range.clone());
            if clause
                .as_ref()
                .is_none_or(|clause| !clause.range.contains(&mention.range.start))
            {
                let known = self.outputs.get(mention.written).copied().flatten();
                reads.push(known.map_or_else(|| mention.path(), str::to_owned));
            }
        }
        dedup(&mut reads);
        let mut names_output = reads.iter().any(|path| Some(path.as_str()) == output);
        if let Some(clause) = clause {
            names_output |= clause.cue == Cue::CodeSpan;
            blank(&mut prose, clause.range);
        }

        let wording = Wording::of(&prose);
        let names = self.names(position, task, &prose);
        let names_tasks = names.as_ref().is_none_or(|names| !names.is_empty());
        let has_entries = output.is_none_or(|output| !self.written.insert(output));
        let revises = wording.has_revising_verb
            && (names_output
                || wording.says_this_phase
                || names_own_phase(task, &prose)
                || (wording.lead == Some(Verb::Revise)
                    && has_entries
                    && (wording.speaks_of_data || names_tasks)));

        let reads_document = reads.iter().any(|path| path.starts_with("sources/"));
        let has_inputs =
            phase.is_some_and(|phase| phase.inputs.iter().any(|path| path.ends_with(".json")));
        let has_material = self.gathered
            || has_inputs
            || names_tasks
            || !reads.is_empty()
            || !task.depends_on.is_empty()
            || self.tasks[0].id.phase_str() != task.id.phase_str()
            || (position > 0 && (wording.speaks_of_data || wording.ordering.is_some()));
        let analyses = wording.lead == Some(Verb::Derive) && !wording.goes_out && !reads_document;
        self.gathered |= !analyses;

        let kind = task.kind.unwrap_or(match () {
            () if revises => TaskKind::Revise,
            () if analyses && has_material => TaskKind::Derive,
            () => TaskKind::Collect,
        });
        let after_all = match kind {
            TaskKind::Revise => Some("revises its phase's entries".to_owned()),
            TaskKind::Derive => Some("derives from earlier entries".to_owned()),
            TaskKind::Collect if names.is_none() => Some(format!("names over {MAX_NAMES} tasks")),
            TaskKind::Collect => wording.ordering.map(|words| format!("says \"{words}\"")),
        };
        TaskFacts {
            output: output.map(str::to_owned),
            kind,
            names: names.unwrap_or_default(),
            reads,
            after_all,
        }
    }

    /// `None` if they are too many.
    fn names(&mut self, position: usize, task: &Task, prose: &str) -> Option<Vec<TaskId>> {
        let tasks = self.tasks;
        let mut named = Vec::new();
        for span in references::tasks(prose) {
            let by_id = self.by_id.get_or_insert_with(|| sorted_by_id(tasks));
            let peers = by_id
                .get(task.id.phase_str())
                .map_or(&[][..], Vec::as_slice);
            // By number, so that `P1.3` names `P1.03`.
            let order =
                |peer: &usize, id: &TaskId| by_number(tasks[*peer].id.as_str(), id.as_str());
            let peers = &peers[peers.partition_point(|peer| order(peer, &span.first).is_lt())..];
            let inside = peers
                .iter()
                .take_while(|peer| order(peer, &span.last).is_le());
            for (seen, &peer) in inside.enumerate() {
                if seen == MAX_NAMES {
                    return None;
                }
                named.extend((peer < position).then_some(peer));
            }
            named.sort_unstable();
            named.dedup();
            if named.len() > MAX_NAMES {
                return None;
            }
        }
        Some(
            named
                .into_iter()
                .map(|peer| tasks[peer].id.clone())
                .collect(),
        )
    }
}

fn sorted_by_id(tasks: &[Task]) -> HashMap<&str, Vec<usize>> {
    let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
    for (position, task) in tasks.iter().enumerate() {
        by_id.entry(task.id.phase_str()).or_default().push(position);
    }
    for positions in by_id.values_mut() {
        positions.sort_by_key(|&position| &tasks[position].id);
    }
    by_id
}

fn names_own_phase(task: &Task, prose: &str) -> bool {
    let own = task.id.phase();
    references::phases(prose)
        .iter()
        .any(|span| span.first == own || span.last == own)
}
