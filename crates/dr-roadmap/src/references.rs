//! Finds the tasks and phases that prose names.

use crate::{
    PhaseId, TaskId,
    text::{is_dash, is_padding, strip_phrase, strip_prefix},
};

/// One id, or a range of them with both ends included.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Span<T> {
    pub(crate) first: T,
    pub(crate) last: T,
}

impl<T: Ord> Span<T> {
    pub(crate) fn contains(&self, id: &T) -> bool {
        (&self.first..=&self.last).contains(&id)
    }
}

/// What follows the `-`, `..`, `to` or `through` of a range.
fn after_range_mark(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(is_padding);
    let word = || {
        ["to", "through", "thru"]
            .iter()
            .find_map(|word| strip_phrase(text, word))
    };
    let marks = ["...", "..", "…", "--"];
    let rest = marks.iter().find_map(|mark| text.strip_prefix(mark));
    let rest = rest.or_else(|| text.strip_prefix(is_dash)).or_else(word)?;
    Some(rest.trim_start_matches(is_padding))
}

/// The task or range that `text` starts with: `P1.02`, `P1.02 to P1.05`, `P1.02-05`.
pub(crate) fn take_tasks(text: &str) -> Option<(Span<TaskId>, &str)> {
    let (first, rest) = TaskId::take(text)?;
    let end = after_range_mark(rest).and_then(|end| {
        TaskId::take(end).or_else(|| {
            // With spaces round the dash, a bare number is the start of the next phrase.
            let tight = !rest[..rest.len() - end.len()].contains(char::is_whitespace);
            let (_, after) = PhaseId::take(end).filter(|_| tight)?;
            let number = &end[..end.len() - after.len()];
            let stem = if number.contains('.') {
                "P".into()
            } else {
                format!("{}.", first.parts().0)
            };
            Some((format!("{stem}{number}").parse().ok()?, after))
        })
    });
    let (last, rest) = end
        .filter(|(last, _)| *last >= first)
        .unwrap_or((first.clone(), rest));
    Some((Span { first, last }, rest))
}

/// Each tail of `text` that starts with a word whose first letter is `P`.
fn p_words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'P', b'p', bytes)
        .filter(move |&at| at == 0 || !bytes[at - 1].is_ascii_alphanumeric())
        .map(move |at| &text[at..])
}

pub(crate) fn tasks(text: &str) -> impl Iterator<Item = Span<TaskId>> {
    p_words(text).filter_map(take_tasks).map(|(span, _)| span)
}

/// `Phase 2` or `P2` at the start of `text`, and the rest.
pub(crate) fn take_phase(text: &str) -> Option<(PhaseId, &str)> {
    match strip_prefix(text, "phase") {
        Some(rest) => {
            let rest = rest.strip_prefix(['s', 'S']).unwrap_or(rest);
            let rest = rest.trim_start_matches(|c| is_padding(c) || matches!(c, '#' | '-'));
            PhaseId::take(rest.strip_prefix(['P', 'p']).unwrap_or(rest))
        }
        None => PhaseId::take(text.strip_prefix(['P', 'p'])?),
    }
}

/// The phases named as `P2`, `Phase 1-3` or `phases 1, 2 and 4`. A task id such as `P1.03` comes
/// out as the phase `1.03`, since `P2.5` may be either.
pub(crate) fn phases(text: &str) -> Vec<Span<PhaseId>> {
    let mut found = Vec::new();
    for start in p_words(text) {
        let plural = strip_phrase(start, "phases").is_some();
        let mut next = take_phase(start);
        while let Some((first, rest)) = next {
            let end = after_range_mark(rest).and_then(|end| {
                let spaced_dash = rest.starts_with(' ') && rest.trim_start().starts_with(is_dash);
                take_phase(end).or_else(|| PhaseId::take(end).filter(|_| plural || !spaced_dash))
            });
            let (last, rest) = end
                .filter(|(last, _)| *last > first)
                .unwrap_or((first.clone(), rest));
            found.push(Span { first, last });
            let item = rest.trim_start_matches([' ', ',', '&', '/', '+']);
            let item = strip_phrase(item, "and").unwrap_or(item).trim_start();
            next = PhaseId::take(item).filter(|_| plural || !rest.starts_with(','));
        }
    }
    found
}
