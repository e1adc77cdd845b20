use std::path::Path;

use serde::de::DeserializeOwned;

use crate::{StoreError, TEXT_LIMIT, Text};

/// Enough for 100,000 tasks that use every key.
const MAX_NODES: usize = 2_000_000;

/// YAML that cannot be read as the type asked for. The message shows the line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct YamlError(String);

/// Parses one YAML document. Repeated keys are an error, and nesting and aliases are bounded.
///
/// # Errors
///
/// If `text` is not YAML, or not a `T`.
pub fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T, YamlError> {
    // The parser's own budget suits a config file, and refuses a list of 25,000 tasks, or one in
    // which 101 tasks share an anchor. What aliases may expand to stays bounded.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_NODES,
            max_events: 2 * MAX_NODES,
            max_aliases: MAX_NODES,
            max_merge_keys: MAX_NODES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| YamlError(error.to_string()))
}

/// The YAML file at `path`, or `None` if there is no such file.
///
/// # Errors
///
/// As [`Text::read`] and [`parse_yaml`].
pub fn read_yaml<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    let value = Text::read(path, TEXT_LIMIT)?
        .map(|text| parse_yaml(&text))
        .transpose();
    value.map_err(|error| StoreError::Yaml {
        path: path.to_owned(),
        error,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn long_lists_and_shared_anchors_are_read() {
        let long = "- {id: a, name: b, scope: [c], tests: d}\n".repeat(25_001);
        assert_eq!(parse_yaml::<Vec<Value>>(&long).unwrap().len(), 25_001);

        let shared = format!(
            "- &base {{tests: make}}\n{}",
            "- <<: *base\n".repeat(10_001)
        );
        let read: Vec<Value> = parse_yaml(&shared).unwrap();
        assert_eq!(read[10_001], json!({"tests": "make"}));
    }

    #[test]
    fn hostile_documents_are_errors() {
        assert_eq!(parse_yaml("a: {b: [1]}"), Ok(json!({"a": {"b": [1]}})));
        let doubling = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1));
        let bomb = format!("k0: &k0 [x]\n{}", doubling.collect::<String>());
        let wide = format!("- &a {}\n{}", "x".repeat(100_000), "- *a\n".repeat(1000));
        for text in ["a: 1\na: 2", &"[".repeat(100_000), &bomb, &wide] {
            assert!(parse_yaml::<Value>(text).is_err());
        }
    }
}
