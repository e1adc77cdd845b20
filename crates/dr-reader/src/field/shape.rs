//! What a field's value must look like.

use fancy_regex::Regex;
use serde_json::Value;

use super::numbers::numbers;
use crate::locate::holds;

/// Above this, a float no longer holds every integer.
const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;

#[derive(Debug, Clone)]
pub(crate) enum Shape {
    Text {
        pattern: Option<Box<Pattern>>,
        min_length: u64,
        max_length: u64,
    },
    Number {
        whole: bool,
        min: f64,
        max: f64,
    },
    Choice(Vec<Value>),
    Boolean,
    List(Box<Shape>),
}

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    whole: Regex,
    /// Without its anchors, to find a value among other words.
    within: Regex,
}

impl Shape {
    /// The shape of a single value of type `kind`. The error is why its pattern does not compile.
    pub(super) fn scalar(kind: &str, schema: &Value) -> Result<Self, String> {
        if let Some(options) = schema["enum"].as_array() {
            return Ok(Self::Choice(options.clone()));
        }
        let bound = |key: &str| schema[key].as_f64();
        Ok(match kind {
            "boolean" => Self::Boolean,
            "integer" | "number" => Self::Number {
                whole: kind == "integer",
                min: (bound("exclusiveMinimum").map(f64::next_up))
                    .or(bound("minimum"))
                    .unwrap_or(f64::MIN),
                max: (bound("exclusiveMaximum").map(f64::next_down))
                    .or(bound("maximum"))
                    .unwrap_or(f64::MAX),
            },
            _ => Self::Text {
                pattern: schema["pattern"].as_str().map(Pattern::new).transpose()?,
                min_length: schema["minLength"].as_u64().unwrap_or(0),
                max_length: schema["maxLength"].as_u64().unwrap_or(u64::MAX),
            },
        })
    }

    /// Whether most words would not fit.
    pub(crate) fn is_strict(&self) -> bool {
        match self {
            Self::Text { pattern, .. } => pattern.is_some(),
            Self::Number { .. } | Self::Choice(_) => true,
            Self::Boolean => false,
            Self::List(item) => item.is_strict(),
        }
    }

    /// Whether `text` has anything of this shape. A passage that has not is never shown.
    pub(crate) fn may_be_in(&self, text: &str) -> bool {
        match self {
            Self::Text { pattern, .. } => (pattern.as_ref())
                .is_none_or(|pattern| pattern.within.is_match(text).unwrap_or(false)),
            Self::Number { .. } => numbers(text).into_iter().any(|n| self.number(n).is_some()),
            Self::Choice(options) => options.iter().any(|option| holds(text, &show(option))),
            Self::Boolean => true,
            Self::List(item) => item.may_be_in(text),
        }
    }

    /// The value that `words` give. Words that hold two candidates give none.
    pub(crate) fn fit(&self, words: &str) -> Option<Value> {
        match self {
            Self::Text {
                pattern,
                min_length,
                max_length,
            } => {
                let text = pattern.as_ref().map_or(Some(words), |p| p.extract(words))?;
                let length = text.chars().count() as u64;
                (*min_length..=*max_length)
                    .contains(&length)
                    .then(|| text.into())
            }
            Self::Number { .. } => only(numbers(words).into_iter().filter_map(|n| self.number(n))),
            Self::Choice(options) => choice(options, words),
            Self::Boolean => match &*words.trim_end_matches('.').to_lowercase() {
                "yes" => Some(true.into()),
                "no" => Some(false.into()),
                _ => None,
            },
            Self::List(item) => {
                let parts = words.split(", ").flat_map(|part| part.split("; "));
                let parts = parts.flat_map(|part| part.split(" and "));
                let parts = parts.map(|part| part.strip_prefix("and ").unwrap_or(part).trim());
                let items: Vec<_> = parts.filter_map(|part| item.fit(part)).collect();
                (!items.is_empty()).then(|| items.into())
            }
        }
    }

    fn number(&self, number: f64) -> Option<Value> {
        let &Self::Number { whole, min, max } = self else {
            return None;
        };
        let is_integer = number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER;
        match ((min..=max).contains(&number), is_integer) {
            (true, true) => Some((number as i64).into()),
            (true, false) if !whole => Some(number.into()),
            _ => None,
        }
    }
}

impl Pattern {
    fn new(pattern: &str) -> Result<Box<Self>, String> {
        let compile = |pattern: &str| Regex::new(pattern).map_err(|error| error.to_string());
        let whole = compile(pattern)?;
        let within = compile(&without_anchors(pattern)).unwrap_or_else(|_| whole.clone());
        Ok(Box::new(Self { whole, within }))
    }

    /// `words` if they match, else the one part of them that does: `1.2.3` of `version 1.2.3`.
    fn extract<'a>(&self, words: &'a str) -> Option<&'a str> {
        let matches = |text: &str| self.whole.is_match(text).unwrap_or(false);
        if matches(words) {
            return Some(words);
        }
        let parts = self.within.find_iter(words).map_while(Result::ok);
        let part = only(
            parts
                .map(|part| part.range())
                .filter(|part| !part.is_empty()),
        )?;
        let (before, after) = (&words[..part.start], &words[part.end..]);
        // The `v` of `v1.2` is no part of the number.
        let before = before.strip_suffix(['v', 'V']).unwrap_or(before);
        let is_cut = (before.trim_end_matches(['.', ','])).ends_with(char::is_alphanumeric)
            || (after.trim_start_matches(['.', ','])).starts_with(char::is_alphanumeric);
        Some(&words[part]).filter(|part| !is_cut && matches(part))
    }
}

fn without_anchors(pattern: &str) -> String {
    let (mut escaped, mut in_class) = (false, false);
    let keep = |&c: &char| {
        if std::mem::take(&mut escaped) {
            return true;
        }
        match c {
            '\\' => escaped = true,
            '[' => in_class = true,
            ']' => in_class = false,
            _ => {}
        }
        in_class || !matches!(c, '^' | '$')
    };
    pattern.chars().filter(keep).collect()
}

/// The option that `words` name. Of `high` and `very high`, the longer.
fn choice(options: &[Value], words: &str) -> Option<Value> {
    if let Some(same) = options.iter().find(|o| show(o).eq_ignore_ascii_case(words)) {
        return Some(same.clone());
    }
    if holds(words, "not") || holds(words, "non") {
        return None;
    }
    let named: Vec<_> = options.iter().filter(|o| holds(words, &show(o))).collect();
    let longest = named.iter().max_by_key(|option| show(option).len())?;
    let covers = |option: &&Value| holds(&show(longest), &show(option));
    named.iter().all(covers).then(|| (*longest).clone())
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.next().is_none().then_some(first)
}

/// A value as words.
pub(crate) fn show(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::Array(items) => items.iter().map(show).collect::<Vec<_>>().join(", "),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
