//! Where sentences end.

use std::ops::Range;

const ABBREVIATIONS: [&str; 38] = [
    "al", "approx", "apr", "aug", "ca", "cf", "co", "corp", "dec", "dr", "eq", "est", "feb", "fig",
    "gen", "gov", "inc", "jan", "jr", "jul", "jun", "ltd", "mr", "mrs", "ms", "mt", "no", "nov",
    "oct", "pp", "prof", "rev", "sen", "sep", "sept", "st", "vol", "vs",
];

/// Whether a full stop after `word` is most likely part of it.
pub(crate) fn is_abbreviation(word: &str) -> bool {
    let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_initial =
        |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    ABBREVIATIONS
        .iter()
        .any(|short| short.eq_ignore_ascii_case(word))
        || word.split('.').all(is_initial)
}

/// The sentences of `text`, without the space around them. A blank line ends one, too.
///
/// None ends inside one of the `whole` ranges. The citation `marks` that follow a sentence's
/// end belong to it. Both are in order.
pub(crate) fn sentences(
    text: &str,
    marks: &[Range<usize>],
    whole: &[Range<usize>],
) -> Vec<Range<usize>> {
    let covering = |ranges: &[Range<usize>], at: usize| {
        let next = ranges.get(ranges.partition_point(|range| range.end <= at))?;
        (next.start <= at).then_some(next.end)
    };
    let (mut found, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(c) = text[at..].chars().next() {
        if let Some(end) = covering(marks, at) {
            at = end;
            // Lines that each end in a mark are statements, even with no full stop.
            let next_line = text[at..].trim_start_matches(' ').strip_prefix('\n');
            if next_line.is_some_and(|line| line.starts_with(char::is_uppercase)) {
                found.push(start..at);
                start = at;
            }
            continue;
        }
        let stop = at;
        at += c.len_utf8();
        let is_wide = matches!(c, '。' | '！' | '？');
        let is_break = c == '\n' && text[at..].starts_with('\n');
        if !(is_wide || is_break || matches!(c, '.' | '!' | '?')) {
            continue;
        }
        let closers = ['"', '\'', '”', '’', ')', '」', '』', '）', '»', '*'];
        let closed = text.len() - text[at..].trim_start_matches(closers).len();
        let mut end = covering(marks, stop).unwrap_or(closed);
        let next_word = |from: usize| text.len() - text[from..].trim_start().len();
        while let Some(after) = covering(marks, next_word(end)) {
            end = after + usize::from(text[after..].starts_with('.'));
        }
        let is_spaced = text[end..].chars().next().is_none_or(char::is_whitespace);
        let is_cited = end > closed;
        let goes_on = text[next_word(end)..].starts_with(char::is_lowercase);
        let is_short = || {
            c == '.'
                && text[start..stop]
                    .rsplit(char::is_whitespace)
                    .next()
                    .is_some_and(is_abbreviation)
        };
        let ends = is_wide
            || is_break
            || ((is_spaced || is_cited) && !goes_on && (is_cited || !is_short()));
        if ends && covering(whole, closed - 1).is_none_or(|last| last <= closed) {
            found.push(start..end);
            (start, at) = (end, end);
        }
    }
    found.push(start..text.len());
    found
        .into_iter()
        .filter_map(|range| trimmed(text, range))
        .collect()
}

/// `range` without the space at its ends, unless nothing is left.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let words = text.get(range.clone())?;
    let start = range.end - words.trim_start().len();
    Some(start..start + words.trim().len()).filter(|range| !range.is_empty())
}

/// The stretches of `text` in quotation marks, with the marks.
pub(crate) fn quoted(text: &str) -> impl Iterator<Item = Range<usize>> {
    // A straight mark after a digit is an inch, and one after a letter closes something.
    let marks = crate::pattern::pattern!(
        r#"(“[^“”]+”|„[^„“”]+[“”]|«[^«»]+»|「[^「」]+」)|(?:^|[^0-9A-Za-z])("[^\s"][^"]*")|(?:^|\s)(‘[^‘]+?’|'[^\s'][^']*')(?:[\s.,;:)\[]|$)"#
    );
    let all = marks.captures_iter(text);
    all.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
}
