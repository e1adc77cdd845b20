//! The two ways to write a task list.

mod census;
mod keys;
mod lines;
mod yaml;

use crate::TaskListError;

type Result<T, E = TaskListError> = std::result::Result<T, E>;

/// A task as it was written.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    pub(crate) line: usize,
    pub(crate) id: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) scope: Vec<String>,
    pub(crate) tests: Option<String>,
    pub(crate) priority: i64,
    pub(crate) depends_on: Vec<String>,
}

impl Draft {
    pub(crate) fn named(line: usize, name: String) -> Self {
        Self {
            line,
            name: Some(name),
            ..Self::default()
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Parsed {
    pub(crate) drafts: Vec<Draft>,
    pub(crate) allow: Vec<String>,
    pub(crate) setup: Option<String>,
    pub(crate) warnings: Vec<String>,
}

pub(crate) fn parse(text: &str, origin: &str) -> Result<Parsed> {
    let text = text.trim_start_matches('\u{FEFF}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let extension = origin.rsplit_once('.').map(|(_, end)| end.to_lowercase());
    if matches!(extension.as_deref(), Some("yaml" | "yml" | "json")) {
        return yaml::parse(&text, origin);
    }
    let content = lines::content(&text, origin)?;
    if looks_like_yaml(&content) {
        return yaml::parse(&text, origin);
    }
    Ok(Parsed {
        drafts: lines::drafts(&content),
        ..Parsed::default()
    })
}

/// Reading YAML as lines would drop its guards, so one key of ours is enough. Only `task`, `test`
/// and their like can also open a sentence, as in `test: cover the parser`.
fn looks_like_yaml(content: &[(usize, String)]) -> bool {
    let opens_json = content.first().is_some_and(|(_, line)| {
        let line: String = line.split_whitespace().collect();
        line == "[" || ["{", "[{", "[\""].iter().any(|open| line.starts_with(open))
    });
    opens_json
        || content.iter().any(|(_, line)| {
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
