//! Settings as keys and values, read alike from TOML, INI, JSON, YAML and JavaScript.
//!
//! One lenient reading serves all of them, keeps each value's line, and needs no program to run.

use crate::paths::{extension, file_name};
use crate::syntax::token::{is_among, mentions};

const FILES: &str = "pyproject.toml setup.cfg tox.ini pytest.ini pytest.toml mypy.ini .mypy.ini .flake8 .pylintrc pylintrc ruff.toml .ruff.toml \
    .coveragerc pyrightconfig.json package.json Cargo.toml nextest.toml tarpaulin.toml biome.json .eslintignore";
const NAMES: &str = "tsconfig jest.config vitest.config vite.config playwright.config eslint.config .eslintrc .mocharc .nycrc .c8rc .golangci codecov";

/// One value of one key. A list has an entry for each item.
#[derive(Debug, Clone)]
pub(super) struct Entry<'a> {
    /// The file's name, the section and the keys above, in lower case.
    pub(super) context: String,
    /// In lower case, without `-` and `_`.
    pub(super) key: String,
    pub(super) value: &'a str,
    pub(super) line: usize,
}

pub(super) fn is_settings(path: &str) -> bool {
    is_among(file_name(path), FILES) || mentions(file_name(path), NAMES)
}

struct Key<'a> {
    name: &'a str,
    depth: usize,
    indent: usize,
}

pub(super) fn read<'a>(path: &str, text: &'a str) -> Vec<Entry<'a>> {
    let has_sections = !is_among(extension(path), "json yml yaml js cjs mjs ts mts cts");
    let (mut entries, mut keys, mut section, mut depth) =
        (Vec::new(), Vec::<Key<'_>>::new(), "", 0_usize);
    for (line, text) in (1..).zip(text.lines()) {
        let code = text.trim_start();
        if has_sections && text.starts_with('[') {
            (section, depth) = (code, 0);
            keys.clear();
            continue;
        }
        let (words, indent) = (words(code), text.len() - code.len());
        for (at, &word) in words.iter().enumerate() {
            let may_be_key =
                at == 0 || (matches!(words[at - 1], "{" | "," | "-") && (depth > 0 || at == 1));
            match word {
                "{" => depth += 1,
                "}" => {
                    depth = depth.saturating_sub(1);
                    keys.retain(|key| key.depth <= depth);
                }
                "[" | "]" | "," | ":" | "=" | "-" | "(" | ")" => {}
                _ if may_be_key && matches!(words.get(at + 1), Some(&(":" | "="))) => {
                    keys.retain(|key| key.depth < depth || (depth == 0 && key.indent < indent));
                    keys.push(Key {
                        name: unquoted(word),
                        depth,
                        indent,
                    });
                }
                _ => {
                    let (key, above) = keys
                        .split_last()
                        .map_or(("", &[][..]), |(key, above)| (key.name, above));
                    // Of `lint.ignore`, the key is `ignore`.
                    let (dotted, key) = key
                        .rsplit_once('.')
                        .filter(|_| has_sections)
                        .unwrap_or(("", key));
                    let context = [file_name(path), section]
                        .into_iter()
                        .chain(above.iter().map(|key| key.name))
                        .chain([dotted]);
                    entries.push(Entry {
                        context: Vec::from_iter(context).join(" ").to_lowercase(),
                        key: key.to_lowercase().replace(['-', '_'], ""),
                        value: unquoted(word),
                        line,
                    });
                }
            }
        }
    }
    entries
}

fn unquoted(word: &str) -> &str {
    word.strip_prefix(['"', '\''])
        .map_or(word, |rest| rest.strip_suffix(&word[..1]).unwrap_or(rest))
}

/// The strings, words and punctuation of a line, up to any comment.
fn words(mut rest: &str) -> Vec<&str> {
    const MARKS: &str = "{}[](),:=";
    let mut words = Vec::new();
    while let Some(first) = rest.chars().next().filter(|_| {
        !rest.starts_with(['#', ';']) && !rest.starts_with("//") && !rest.starts_with("/* ")
    }) {
        let end = match first {
            '"' | '\'' => rest[1..].find(first).map(|end| end + 2),
            _ if MARKS.contains(first) => Some(1),
            // A flag keeps its value.
            '-' => rest.find(char::is_whitespace),
            _ => rest.find(|c: char| c.is_whitespace() || MARKS.contains(c)),
        };
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        words.push(word);
        rest = after.trim_start();
    }
    words
}
