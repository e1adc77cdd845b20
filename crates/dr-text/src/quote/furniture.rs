//! What a source has between its words that a quote may leave out: bullets, table bars, note marks,
//! struck-out text, the targets and roles of reStructuredText, and hyphens that break a word across lines.

use super::typeset;

const LONGEST_LABEL: usize = 60;
const LONGEST_TARGET: usize = 400;

/// The length of the furniture that starts `rest`.
pub(super) fn furniture(before: &str, rest: &str, starts_line: impl Fn() -> bool) -> Option<usize> {
    let c = rest.chars().next()?;
    let after = &rest[c.len_utf8()..];
    match c {
        '-' | '\u{2010}' | '\u{AD}' if before.ends_with(char::is_alphabetic) => {
            let next_line = after.trim_start_matches([' ', '\r']).strip_prefix('\n')?;
            let next_line = next_line.trim_start_matches([' ', '\t']);
            (next_line.starts_with(char::is_alphabetic)).then_some(rest.len() - next_line.len())
        }
        '-' | '+' | '•' | '◦' | '●' | '#' | '>' => {
            let compares = c == '>' && after.trim_start_matches(' ').starts_with(char::is_numeric);
            (starts_line() && !compares && after.starts_with([c, ' ', '\t', '\r', '\n']))
                .then_some(c.len_utf8())
        }
        '|' => {
            let is_free = |c: Option<char>| c.is_none_or(char::is_whitespace);
            (is_free(before.chars().next_back()) && is_free(after.chars().next())).then_some(1)
        }
        '[' | '\\' if !before.is_empty() => note_mark(before, rest),
        '<' => raised_note(before, after)
            .or_else(|| target(before, after))
            .map(|it| it + 1),
        '~' => struck_out(before, rest),
        ':' => role(before, after).map(|it| it + 1),
        '⁰' | '¹' | '²' | '³' | '⁴'..='⁹' => typeset::note_mark(before, rest),
        _ => None,
    }
}

/// What comes before `end`, if that is within `most` bytes.
fn until(text: &str, end: u8, most: usize) -> Option<&str> {
    Some(&text[..text.bytes().take(most).position(|byte| byte == end)?])
}

/// The length of the `~~old~~` that starts `rest`, unless leaving it out would join two words.
fn struck_out(before: &str, rest: &str) -> Option<usize> {
    let opened = rest.strip_prefix("~~")?;
    let inside = until(opened, b'~', LONGEST_TARGET)?;
    let next = opened[inside.len()..].strip_prefix("~~")?;
    let is_span = !inside.is_empty() && inside.trim() == inside && !inside.contains('\n');
    let is_free = !before.ends_with(|c: char| c.is_alphanumeric() || c == '~');
    (is_span && is_free).then_some(rest.len() - next.len())
}

/// As in `3`, `1, 2` or `4-6`.
fn numbers_notes(label: &str) -> bool {
    let is_number =
        |it: &str| (1..=3).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_digit());
    label.split([',', '-', '–']).map(str::trim).all(is_number)
}

/// `[3]`, `[^note]`, `[[3]](url)`, `[#note]_`, or the label of a reference link.
fn note_mark(before: &str, rest: &str) -> Option<usize> {
    let opened = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix('[')?;
    let inside = until(opened, b']', LONGEST_LABEL)?;
    let mut next = &opened[inside.len() + 1..];
    let is_doubled = inside.starts_with(['[', '\\']);
    if is_doubled {
        next = next.strip_prefix(']')?;
    }
    let label = inside.trim_matches(['[', '\\']);
    let is_note = numbers_notes(label) || label.starts_with('^') || label == "citation needed";
    let is_attached = !before.ends_with(char::is_whitespace);
    let length = rest.len() - next.len();
    if let Some(target) = link_target(next) {
        // After a space, `[3](url)` is a link whose text is a number.
        return (is_note && (is_attached || is_doubled)).then_some(length + target);
    }
    if next.starts_with('_') && !label.contains(' ') {
        return Some(length + 1);
    }
    let is_free = !next.starts_with(|c: char| c == '(' || c.is_ascii_digit());
    let is_link_text = !is_attached && next.starts_with('[') && note_like(next).is_none();
    (is_free && !is_link_text && (is_note || before.ends_with(']'))).then_some(length)
}

fn note_like(text: &str) -> Option<&str> {
    until(text.strip_prefix('[')?, b']', LONGEST_LABEL).filter(|label| numbers_notes(label))
}

/// The length of the `sup>3</sup>` that starts `after`, unless it may be a power.
fn raised_note(before: &str, after: &str) -> Option<usize> {
    let opened = after.strip_prefix("sup>")?;
    let inside = until(opened, b'<', LONGEST_TARGET)?;
    let next = opened[inside.len()..].strip_prefix("</sup>")?;
    let is_note = inside.starts_with('[')
        || (numbers_notes(inside) && typeset::note_mark(before, "²").is_some());
    is_note.then_some(after.len() - next.len())
}

/// The length of the `url>` in `` `text <url>`_ ``.
fn target(before: &str, after: &str) -> Option<usize> {
    let inside = until(after, b'>', LONGEST_TARGET).filter(|it| !it.contains('`'))?;
    let ends_link =
        after[inside.len() + 1..].starts_with('`') && !after[inside.len() + 1..].starts_with("``");
    (ends_link && before.ends_with(char::is_whitespace)).then_some(inside.len() + 1)
}

/// How much more than its first colon to drop of `` :class:`Text` ``. `` :pep:`8` `` reads "PEP 8".
fn role(before: &str, after: &str) -> Option<usize> {
    const SHOWN: [&str; 2] = [":pep", ":rfc"];
    if after.starts_with('`') {
        return SHOWN.iter().any(|it| before.ends_with(it)).then_some(0);
    }
    let name = until(after, b'`', LONGEST_LABEL)?.strip_suffix(':')?;
    let is_name = name
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || b":-".contains(&byte));
    let is_shown = SHOWN.iter().any(|it| it[1..] == *name);
    (is_name && !before.ends_with(char::is_alphanumeric)).then_some(if is_shown {
        0
    } else {
        name.len() + 1
    })
}

/// The length of the `(url)`, `(<url>)` or `(url "title")` that starts `text`.
pub(super) fn link_target(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('(')?;
    let (mut depth, mut may_have_spaces) = (1_usize, inside.starts_with('<'));
    for (at, c) in inside.char_indices() {
        match c {
            '(' => depth += 1,
            ')' if depth == 1 => return Some(at + 2),
            ')' => depth -= 1,
            ' ' if may_have_spaces || inside[at + 1..].starts_with(['"', '\'']) => {
                may_have_spaces = true
            }
            ' ' | '\n' | ']' => return None,
            _ => {}
        }
    }
    None
}
