//! The ways to write a task list: YAML or JSON, a Markdown checklist, or one task a line.

mod checklist;
pub(crate) mod draft;
mod keys;
mod lines;
mod plain_text;
mod shape;
mod status;
mod yaml;
mod yaml_task;

pub(crate) use self::draft::{Draft, Parsed};
use crate::error::TaskListError;

pub(crate) fn parse(text: &str, origin: &str) -> Result<Parsed, TaskListError> {
    let text = text.trim_start_matches('\u{FEFF}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let extension = origin.rsplit_once('.').map(|(_, end)| end.to_lowercase());
    if matches!(extension.as_deref(), Some("yaml" | "yml" | "json")) {
        return yaml::parse(&text, origin);
    }
    let lines = lines::scan(&text, origin)?;
    let is_markdown = matches!(extension.as_deref(), Some("md" | "markdown"));
    let margin = checklist::margin(&lines);
    // An indented checkbox may stand in the description of a YAML task.
    let is_checklist = margin.is_some_and(|margin| margin == 0 || is_markdown);
    if !is_checklist && looks_like_yaml(lines::content(&lines).map(|line| &*line.text)) {
        return yaml::parse(&text, origin);
    }
    Ok(match margin {
        Some(_) => checklist::parse(&lines, origin),
        None => Parsed {
            drafts: lines::drafts(&lines),
            ..Parsed::default()
        },
    })
}

/// Reading YAML as lines would drop its guards, so one key of ours is enough. Only `task`, `test`
/// and their like can also open a sentence, as in `test: cover the parser`.
fn looks_like_yaml<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut lines = lines.peekable();
    let opens_json = lines.peek().is_some_and(|line| {
        let line: String = line.split_whitespace().collect();
        line == "[" || ["{", "[{", "[\""].iter().any(|open| line.starts_with(open))
    });
    opens_json
        || lines.any(|line| {
            let entry = line.trim_start_matches([' ', '\t', '-', '{']);
            let Some((key, value)) = entry.split_once(':') else {
                return false;
            };
            let key = keys::normal(key.trim_matches(['"', '\'']));
            let is_nested = line.starts_with([' ', '\t']);
            (value.is_empty() || value.starts_with([' ', '\t']))
                && (matches!(key.as_str(), "tasks" | "name" | "title" | "id" | "scope")
                    || is_nested && keys::field(&key).is_some())
        })
}
