//! Numbers that count the lines of a page.

use super::page::{Page, Phrase, may_continue};

/// Removes a column of evenly rising numbers that stands beside prose, as in a manuscript or a
/// pleading. The first column of a table stands beside cells, or lines that each start anew.
pub(super) fn remove(page: &mut Page) {
    let number = |phrase: &Phrase| {
        let digits = &phrase.text;
        digits
            .parse::<u32>()
            .ok()
            .filter(|_| digits.len() <= 5 && !digits.starts_with('+'))
    };
    let prose = Vec::from_iter(page.phrases.iter().filter(|phrase| phrase.is_long()));
    let continuing = prose
        .iter()
        .filter(|phrase| may_continue(&phrase.text))
        .count();
    if prose.len() < 3 || continuing < 2 || continuing * 6 < prose.len() {
        return;
    }
    let mut lefts = Vec::from_iter(prose.iter().map(|phrase| phrase.left));
    let mut rights = Vec::from_iter(prose.iter().map(|phrase| phrase.right));
    // A running head may start further out than the numbers.
    let strays = prose.len() / 8;
    let left = *lefts.select_nth_unstable_by(strays, f32::total_cmp).1;
    let right = *rights
        .select_nth_unstable_by(strays, |a, b| b.total_cmp(a))
        .1;
    let lines = prose.len();
    for is_left in [true, false] {
        let is_outside = |phrase: &Phrase| {
            if is_left {
                phrase.right < left
            } else {
                phrase.left > right
            }
        };
        let column = page.phrases.iter().filter(|phrase| is_outside(phrase));
        let mut column =
            Vec::from_iter(column.filter_map(|phrase| Some((phrase.y, number(phrase)?))));
        column.sort_by(|a, b| a.0.total_cmp(&b.0));
        let run_of = |step: u32| {
            let runs = column.chunk_by(|a, b| b.1 == a.1 + step && (step == 1 || a.1 % step == 0));
            let longest = runs.max_by_key(|run| run.len())?;
            let covered = longest.len() * step as usize;
            let is_enough = longest.len() >= if step == 1 { 5 } else { 3 };
            (is_enough && covered * 3 >= lines && covered <= lines * 5).then_some(longest)
        };
        let Some(run) = [1, 5, 10].into_iter().find_map(run_of) else {
            continue;
        };
        let rows = run[0].0 - 1.0..=run[run.len() - 1].0 + 1.0;
        let beside = page
            .phrases
            .iter()
            .filter(|phrase| rows.contains(&phrase.y) && !is_outside(phrase));
        let beside = Vec::from_iter(beside);
        let continuing = beside
            .iter()
            .filter(|phrase| phrase.is_long() && may_continue(&phrase.text));
        if continuing.count() * 6 >= beside.len().max(1) {
            page.phrases.retain(|phrase| {
                !(is_outside(phrase) && rows.contains(&phrase.y) && number(phrase).is_some())
            });
        }
    }
}
