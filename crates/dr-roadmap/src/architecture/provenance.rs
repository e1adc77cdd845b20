//! The `provenance_fields` list.

use dr_markdown::{Block, Line};

use super::near_misses::{folded, is_slip};
use crate::{
    ArchitectureError, Warning, markup,
    text::{dedup, excerpt, is_any, is_quote},
};

/// How far below its label a list may reach.
const MAX_LINES: usize = 1_000;

#[derive(Default)]
pub(super) struct Listed {
    pub(super) names: Vec<String>,
    /// That of the first list.
    pub(super) line: usize,
    pub(super) warnings: Vec<Warning>,
}

/// Every list in the text, together. One in a fence counts only if there is no other.
pub(super) fn fields(lines: &[Line<'_>]) -> Result<Listed, ArchitectureError> {
    for block in [Block::Prose, Block::Fenced] {
        let mut found: Option<Listed> = None;
        for (index, line) in lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.block == block)
        {
            let Some((label, value)) =
                markup::field(&line.text).or_else(|| line.text.split_once('='))
            else {
                continue;
            };
            let (label, key) = (label.trim(), folded(label));
            if !is_slip(&key, "provenancefields") {
                continue;
            }
            match list(value.trim(), line, &lines[index + 1..]) {
                Some(names) => {
                    let found = found.get_or_insert_with(|| Listed {
                        line: line.number,
                        ..Listed::default()
                    });
                    found.names.extend(names);
                    if key != "provenancefields" {
                        let message =
                            format!("`{}` is read as `provenance_fields`", excerpt(label));
                        found.warnings.push(Warning::new(line.number, message));
                    }
                }
                // Without the underscore it may be a sentence about the list.
                None if label.contains('_') => {
                    return Err(ArchitectureError::InvalidProvenanceFields { line: line.number });
                }
                None => {}
            }
        }
        if let Some(mut found) = found {
            dedup(&mut found.names);
            return Ok(found);
        }
    }
    Ok(Listed::default())
}

/// A list in brackets, with commas alone, or as bullets under the label.
fn list(value: &str, label: &Line<'_>, following: &[Line<'_>]) -> Option<Vec<String>> {
    let mut following = following
        .iter()
        .take(MAX_LINES)
        .filter(|line| !matches!(line.block, Block::FenceOpen | Block::FenceClose))
        .map(|line| &*line.text)
        .skip_while(|line| line.trim().is_empty())
        .peekable();
    let mut value = value.trim_start_matches('`');
    if value.is_empty() {
        value = following
            .next_if(|line| line.trim_start().starts_with('['))
            .map_or("", str::trim_start);
    }
    if let Some(first) = value.strip_prefix('[') {
        let mut inside = String::new();
        for line in std::iter::once(first).chain(following) {
            let (part, closed) = line
                .split_once(']')
                .map_or((line, false), |(part, _)| (part, true));
            inside.push_str(part.split(" #").next().unwrap_or(part));
            inside.push(',');
            if closed {
                return names(inside.split(','));
            }
        }
        return None;
    }
    if is_any(value.trim_end_matches('.'), &["none", "null"]) {
        return Some(Vec::new());
    }
    if !value.is_empty() {
        return names(value.trim_end_matches('.').split(','));
    }
    let floor = dr_markdown::bullet(&label.text).map(|_| dr_markdown::indent(&label.text));
    let items = following
        .take_while(|line| floor.is_none_or(|floor| dr_markdown::indent(line) > floor))
        .map_while(dr_markdown::bullet);
    names(items.map(|item| {
        item.split_whitespace()
            .next()
            .unwrap_or(item)
            .trim_end_matches(':')
    }))
}

fn names<'a>(items: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
    let name = |item: &str| {
        let name = item.trim_matches(|c| is_quote(c) || matches!(c, '`' | '*'));
        let spaces_allowed = item.starts_with(is_quote);
        let is_name = !name.is_empty()
            && name.chars().all(|c| {
                !is_quote(c)
                    && !matches!(c, '{' | '}' | ':')
                    && (spaces_allowed || !c.is_whitespace())
            });
        is_name.then(|| name.to_owned())
    };
    items
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(name)
        .collect()
}
