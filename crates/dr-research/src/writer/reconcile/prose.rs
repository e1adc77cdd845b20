//! Recovery of one Markdown output. A task's text counts as there while any of its own lines is.

use std::collections::{BTreeSet, HashSet};

use dr_store::{Progress, Recorded, Text};

use super::repairs::Repairs;
use super::ticks::Ticks;
use crate::writer::edit::Edit;

pub(super) fn reconcile(
    file: &str,
    now: &str,
    original: Option<Vec<u8>>,
    recorded: Vec<Recorded<Edit>>,
    ticks: &mut Ticks<'_>,
    repairs: &mut Repairs<'_>,
) {
    let original = original.and_then(|bytes| Text::decode(bytes).ok());
    let (now, original) = (
        lines_of(now),
        lines_of(original.as_deref().unwrap_or_default()),
    );
    // What a revision replaced is rightly gone.
    let is_revision = |it: &Recorded<Edit>| {
        it.progress != Progress::Pending && matches!(it.edit, Edit::Write { .. })
    };
    let revised_at = recorded.iter().rposition(is_revision).unwrap_or(0);
    let (mut reopened, mut restored) = (BTreeSet::new(), BTreeSet::new());
    for (index, it) in recorded.into_iter().enumerate() {
        if it.progress == Progress::Pending {
            repairs.edits.push(it.edit);
            continue;
        }
        let (Edit::AppendProse { text, .. } | Edit::Write { text, .. }) = it.edit else {
            continue;
        };
        let added = &lines_of(&text) - &original;
        let is_gone = !added.is_empty() && added.is_disjoint(&now);
        match ticks.ended_by(it.transaction).filter(|_| is_gone) {
            Some(id) if !ticks.stays_ticked(&id, file) => drop(reopened.insert(id)),
            Some(id) if index >= revised_at => {
                restored.insert(id);
                // Appended, so that whatever the file holds instead is kept.
                let file = file.to_owned();
                repairs.edits.push(Edit::AppendProse { file, text });
            }
            _ => {}
        }
    }
    repairs.tell(&restored, |tasks| {
        format!("{file} had lost the text of {tasks}, so it was put back")
    });
    ticks.reopen(reopened, file, repairs);
}

fn lines_of(text: &str) -> HashSet<&str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}
