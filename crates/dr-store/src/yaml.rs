use std::path::Path;
use std::thread;

use serde::de::DeserializeOwned;
use serde_saphyr::Error;
use serde_saphyr::budget::BudgetBreach;

use crate::{StoreError, TEXT_LIMIT, Text, YamlError};

const DEPTH_LIMIT: usize = 128;
/// The parser recurses, at tens of kilobytes a level in a debug build. Past this many levels it
/// starts again on a stack of its own.
const SHALLOW: usize = 16;
const DEEP_STACK_BYTES: usize = 16 << 20;
/// Ample for a file of settings, and few enough to be refused quickly and held as a tree.
const VALUE_LIMIT: usize = 200_000;
/// How many keys and values anchors may hold in all, and aliases may repeat in all.
const ALIAS_LIMIT: usize = 1_000_000;

/// Parses one YAML document of at most 128 levels and 200,000 keys and values.
///
/// # Errors
///
/// If `text` is not YAML, is not a `T`, repeats a key or is over a limit.
pub fn parse_yaml<T: DeserializeOwned + Send>(text: &str) -> Result<T, YamlError> {
    parse_yaml_within(text, VALUE_LIMIT)
}

/// As [`parse_yaml`], for a document of at most `value_limit` keys and values.
///
/// A list or a mapping is a value too, and an alias counts as all that it stands for. Aliases may
/// repeat 1,000,000 keys and values, or 64 MiB of text, whatever this limit.
///
/// # Errors
///
/// As [`parse_yaml`].
pub fn parse_yaml_within<T: DeserializeOwned + Send>(
    text: &str,
    value_limit: usize,
) -> Result<T, YamlError> {
    match parse(text, SHALLOW, value_limit) {
        Err(error) if matches!(error.budget_breach(), Some(BudgetBreach::Depth { .. })) => {
            thread::scope(|scope| {
                let deep = thread::Builder::new().stack_size(DEEP_STACK_BYTES);
                let deep = deep.spawn_scoped(scope, || {
                    parse(text, DEPTH_LIMIT, value_limit).map_err(|e| explain(&e, value_limit))
                });
                let deep =
                    deep.map_err(|error| YamlError(format!("could not start a thread: {error}")))?;
                deep.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        }
        parsed => parsed.map_err(|error| explain(&error, value_limit)),
    }
}

fn parse<T: DeserializeOwned>(
    text: &str,
    depth_limit: usize,
    value_limit: usize,
) -> Result<T, Error> {
    // Only what aliases expand to is bounded: any number of tasks may share one anchor.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: depth_limit,
            max_nodes: value_limit,
            max_events: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            max_recorded_anchor_events: ALIAS_LIMIT,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! {
            max_total_replayed_events: ALIAS_LIMIT,
        },
        emit_comments: false,
    };
    serde_saphyr::from_str_with_options(text, options)
}

fn explain(error: &Error, value_limit: usize) -> YamlError {
    YamlError(match (limit_broken(error, value_limit), error.location()) {
        (Some(problem), Some(at)) => format!("line {}: {problem}", at.line()),
        (Some(problem), None) => problem,
        (None, _) => error.to_string(),
    })
}

/// The parser names its own counters, which mean nothing to a user.
fn limit_broken(error: &Error, value_limit: usize) -> Option<String> {
    let aliases = || "its anchors and aliases stand for too much; use fewer".to_owned();
    let too_deep = || format!("it has more than {DEPTH_LIMIT} levels of nesting; flatten it");
    match error.original_error() {
        Error::AliasReplayLimitExceeded { .. } => return Some(aliases()),
        // The scanner reads ahead, so it can reach its own, higher limit first.
        Error::ExternalMessage { msg, .. } if msg.contains("recursion limit") => {
            return Some(too_deep());
        }
        _ => {}
    }
    Some(match error.budget_breach()? {
        BudgetBreach::Depth { .. } => too_deep(),
        BudgetBreach::Nodes { .. } => {
            format!("it has more than {value_limit} keys and values, aliases included; split it")
        }
        BudgetBreach::ScalarBytes { .. }
        | BudgetBreach::RecordedAnchorEvents { .. }
        | BudgetBreach::RecordedAnchorBytes { .. } => aliases(),
        _ => return None,
    })
}

/// The YAML file at `path`, or `None` if there is no such file.
///
/// # Errors
///
/// As [`Text::read`] and [`parse_yaml`].
pub fn read_yaml<T: DeserializeOwned + Send>(path: &Path) -> Result<Option<T>, StoreError> {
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
    fn many_entries_may_share_an_anchor() {
        let shared = format!(
            "- &base {{tests: make}}\n{}",
            "- <<: *base\n".repeat(10_001)
        );
        let read: Vec<Value> = parse_yaml(&shared).unwrap();
        assert_eq!(read[10_001], json!({"tests": "make"}));
    }

    #[test]
    fn the_value_after_the_last_allowed_is_refused() {
        let text = "a: [b, c]\nd: e";
        assert!(parse_yaml_within::<Value>(text, 7).is_ok());
        assert_eq!(
            parse_yaml_within::<Value>(text, 6).unwrap_err().to_string(),
            "line 2: it has more than 6 keys and values, aliases included; split it"
        );
    }

    #[test]
    fn nesting_is_read_to_128_levels_on_a_small_stack() {
        let forms: [fn(usize) -> String; 6] = [
            |levels| "[".repeat(levels) + &"]".repeat(levels),
            |levels| "{a: ".repeat(levels) + &"}".repeat(levels),
            |levels| "- ".repeat(levels) + "a",
            |levels| (0..levels).map(|n| " ".repeat(n) + "a:\n").collect(),
            |levels| "{<<: ".repeat(levels - 1) + "{a: b" + &"}".repeat(levels),
            |levels| {
                format!(
                    "[&a {}{}, [*a]]",
                    "[".repeat(levels - 2),
                    "]".repeat(levels - 2)
                )
            },
        ];
        let check = move || {
            for form in forms {
                parse_yaml::<Value>(&form(128)).unwrap();
                parse_yaml::<serde::de::IgnoredAny>(&form(128)).unwrap();
                for levels in [129, 1000] {
                    let error = parse_yaml::<Value>(&form(levels)).unwrap_err().to_string();
                    assert!(error.contains("more than 128 levels"), "{error}");
                }
            }
        };
        let small = std::thread::Builder::new().stack_size(2 << 20);
        small.spawn(check).unwrap().join().unwrap();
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
