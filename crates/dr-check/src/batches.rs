//! Which questions share a call.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::question::Question;

/// Groups the questions, known by their numbers, so that a call reads no source that its first
/// question does not need.
pub(crate) fn batches(mut questions: Vec<(usize, &Question)>, most: usize) -> Vec<Vec<usize>> {
    questions.sort_by_key(|(_, question)| Reverse(question.sources.len()));
    let mut batches: Vec<(BTreeSet<&str>, Vec<usize>)> = Vec::new();
    for (number, question) in questions {
        let needed: BTreeSet<_> = question.sources().map(|source| source.0).collect();
        let fits =
            |batch: &&mut (BTreeSet<_>, Vec<_>)| batch.1.len() < most && needed.is_subset(&batch.0);
        match batches.iter_mut().find(fits) {
            Some((_, batch)) => batch.push(number),
            None => batches.push((needed, vec![number])),
        }
    }
    let mut batches: Vec<_> = batches.into_iter().map(|batch| batch.1).collect();
    batches.iter_mut().for_each(|batch| batch.sort_unstable());
    batches.sort_unstable();
    batches
}
