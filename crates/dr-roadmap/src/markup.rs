//! Headings, fields and markup as people type them, which is looser than CommonMark.

use dr_markdown::{Line, bullet};

use crate::text::{blank, is_padding, range_in};

/// The level and title of a `#` heading, with or without a space after the marks.
pub(crate) fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let numbered = title.starts_with(|c: char| c.is_ascii_digit());
    ((1..=6).contains(&level) && !numbered)
        .then(|| (level, title.trim().trim_end_matches('#').trim_end()))
}

/// The level and title of `line` as a heading of either kind, given the line after it.
pub(crate) fn heading_before<'a>(
    line: &'a Line<'_>,
    next: Option<&Line<'_>>,
) -> Option<(usize, &'a str)> {
    if !line.is_prose() {
        return None;
    }
    heading(&line.text).or_else(|| {
        let rule = next?.text.trim();
        let level = ['=', '-']
            .iter()
            .position(|&c| rule.len() >= 3 && rule.chars().all(|r| r == c))?;
        let title = line.text.trim();
        // A rule straight under a list item or a field is a divider.
        let is_field =
            field(title).is_some_and(|(label, _)| !label.contains(|c: char| c.is_ascii_digit()));
        let plain =
            !title.is_empty() && bullet(title).is_none() && !title.starts_with('|') && !is_field;
        plain.then_some((level + 1, title))
    })
}

/// The label and value of `- **Label:** value` and its plainer forms.
pub(crate) fn field(line: &str) -> Option<(&str, &str)> {
    let item = bullet(line).unwrap_or(line);
    let (label, value) = item.split_once([':', '：'])?;
    let label = label.trim_matches(|c: char| !c.is_alphanumeric());
    let value = match value.trim_start_matches(['*', '_']) {
        closed if closed.is_empty() || closed.starts_with(char::is_whitespace) => closed,
        _ => value,
    };
    (!label.is_empty() && label.len() <= 40).then(|| (label, value.trim()))
}

/// The text with the markup of links, emphasis and code turned to spaces, byte for byte.
pub(crate) fn unmarked(text: &str) -> String {
    let mut plain = text.replace(['*', '`', '~'], " ");
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](") {
        let Some((target, after)) = after.split_once(')') else {
            break;
        };
        if let Some(open) = before.rfind('[') {
            let before = range_in(text, before);
            blank(&mut plain, before.start + open..before.start + open + 1);
            blank(&mut plain, before.end..range_in(text, target).end + 1);
        }
        rest = after;
    }
    plain
}

/// A title without its markup and with single spaces.
pub(crate) fn plain(text: &str) -> String {
    let text = unmarked(text);
    text.trim_matches(is_padding)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
