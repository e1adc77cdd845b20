//! Makes any string safe to stand in a line, and undoes what can be undone.

const EMPTY: &str = "-";
const PROSE_LIMIT: usize = 500;

/// The label of the one kind of line, other than a task's, whose next field is `FAIL`.
pub(crate) const ADVERSARY_BATCH: &str = "adversary_batch";

fn is_gap(c: char) -> bool {
    // The direction marks could make a terminal show fields in another order.
    c.is_whitespace()
        || c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_gap).filter(|word| !word.is_empty())
}

/// A name or a path, which is never cut.
pub(crate) fn name(text: &str) -> String {
    let clean = words(text).collect::<Vec<_>>().join(" ").replace('|', "/");
    match clean.as_str() {
        "" => EMPTY.to_owned(),
        // People and scripts find a task's outcome by searching for these between bars.
        "DONE" | "FAIL" => clean.to_lowercase(),
        _ => clean,
    }
}

/// The id that leads a task's line.
pub(crate) fn task_id(text: &str) -> String {
    let id = name(text);
    if id == ADVERSARY_BATCH {
        id.replace('_', "-")
    } else {
        id
    }
}

pub(crate) fn prose(text: &str) -> String {
    let mut clean = name(text);
    let mut tail = clean.char_indices().skip(PROSE_LIMIT - 1);
    if let (Some((cut, _)), Some(_)) = (tail.next(), tail.next()) {
        clean.truncate(cut);
        clean.push('…');
    }
    clean
}

/// Commas part the ids, and older tools put brackets round the list, so an id may hold neither.
pub(crate) fn list(ids: &[String]) -> String {
    let ids: Vec<_> = ids
        .iter()
        .map(|id| {
            name(id)
                .replace(',', ";")
                .replace('[', "(")
                .replace(']', ")")
        })
        .collect();
    name(&ids.join(", "))
}

/// A percentage to one decimal place, within 0 to 100.
pub(crate) fn percent(rate: f64) -> f64 {
    if rate > 0.0 {
        (rate.min(100.0) * 10.0).round() / 10.0
    } else {
        0.0
    }
}

pub(crate) fn read_text(field: &str) -> String {
    if field == EMPTY { "" } else { field }.to_owned()
}

pub(crate) fn read_list(field: &str) -> Vec<String> {
    if field.is_empty() || field == EMPTY {
        return Vec::new();
    }
    let bare = field
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    bare.unwrap_or(field)
        .split(',')
        .map(|id| read_text(id.trim()))
        .collect()
}
