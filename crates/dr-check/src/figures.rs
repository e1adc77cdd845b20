//! The figures of a claim, and how far a report may round them.

use std::ops::RangeInclusive;

use dr_text::{Figure, FigureIndex, FigureKind};

use crate::pattern::pattern;

/// The figures that `text` asserts. Those that number its own parts, as in `Table 2` or `(1)`, are not.
pub(crate) fn stated(text: &str) -> Vec<Figure> {
    let mut figures = dr_text::figures(text);
    figures.retain(|figure| {
        let (before, after) = (lead_up(text, figure), &text[figure.range().end..]);
        let part = pattern!(r"(?i)\b(?:table|figure|fig\.|section|chapter|step|appendix)\s$");
        let is_counter = figure.range().len() == 1
            && after.starts_with([')', '）'])
            && (before.ends_with(['(', '（']) || before.trim_end().is_empty());
        !part.is_match(before) && !is_counter
    });
    figures
}

pub(crate) fn is_year(text: &str, figure: &Figure) -> bool {
    matches!(text[figure.range()].parse(), Ok(1000..=2199))
}

/// Whether `source` states this figure of `text`, or one that it is a fair rounding of.
pub(crate) fn is_held(text: &str, figure: &Figure, source: &FigureIndex) -> bool {
    let is_rounded = || {
        let (value, leeway) = (figure.value()?, leeway(text, figure)?);
        let is_percent = text[figure.range()].contains(['%', '％']);
        let mut alike = source
            .figures()
            .filter(|it| !is_percent || it.kind() == FigureKind::Amount);
        alike.find(|it| {
            it.value()
                .is_some_and(|exact| leeway.contains(&(exact / value)))
        })
    };
    source.holds(figure) || is_rounded().is_some()
}

/// What the exact figure may be, as a multiple of this one.
fn leeway(text: &str, figure: &Figure) -> Option<RangeInclusive<f64>> {
    let before = lead_up(text, figure);
    let has_magnitude = text[figure.range()].ends_with(char::is_alphabetic)
        && figure.value().is_some_and(|value| value.abs() >= 10_000.0);
    if is_year(text, figure) {
        None
    } else if pattern!(r"(?i)(?:\b(?:over|above|more than|at least)|超过|逾|>)\s*$")
        .is_match(before)
    {
        Some(1.0..=1.1)
    } else if pattern!(r"(?i)(?:\b(?:nearly|almost|under|less than|fewer than)|近|<)\s*$")
        .is_match(before)
    {
        Some(0.9..=1.0)
    } else if pattern!(
        r"(?i)(?:\b(?:about|around|roughly|approximately|some|close to)|约|[~≈])\s*$"
    )
    .is_match(before)
    {
        Some(0.95..=1.05)
    } else {
        has_magnitude.then_some(0.97..=1.03)
    }
}

fn lead_up<'a>(text: &'a str, figure: &Figure) -> &'a str {
    let start = figure.range().start;
    &text[text.floor_char_boundary(start.saturating_sub(24))..start]
}
