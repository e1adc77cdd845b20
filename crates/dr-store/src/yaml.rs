use std::path::Path;

use serde::de::DeserializeOwned;

use crate::{StoreError, TEXT_LIMIT, Text};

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
    serde_saphyr::from_str(text).map_err(|error| YamlError(error.to_string()))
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
    fn hostile_documents_are_errors() {
        assert_eq!(parse_yaml("a: {b: [1]}"), Ok(json!({"a": {"b": [1]}})));
        let doubling = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1));
        let bomb = format!("k0: &k0 [x]\n{}", doubling.collect::<String>());
        for text in ["a: 1\na: 2", &"[".repeat(100_000), &bomb] {
            assert!(parse_yaml::<Value>(text).is_err());
        }
    }
}
