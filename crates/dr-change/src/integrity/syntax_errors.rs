//! Files that parsed, or are new, and do not parse.

use serde::de::IgnoredAny;

use super::edited::Edited;
use super::finding::Finding;
use super::rule::SYNTAX_ERROR;
use crate::change::Change;
use crate::code::Code;
use crate::paths::{extension, file_name, is_test_file, is_under};
use crate::syntax::token::mentions;
use crate::syntax::tree::Node;

/// JSON files that may hold comments and trailing commas.
const LENIENT_JSON: &str = "tsconfig jsconfig .vscode devcontainer eslintrc babelrc deno.json biome.json turbo.json .zed settings.json tslint typedoc api-extractor renovate wrangler pyrightconfig";

pub(super) fn check(change: &Change, edited: &[Edited<'_>], findings: &mut Vec<Finding>) {
    for one in edited {
        let Some(code) = one
            .new
            .filter(|code| !is_template(code.path, code.tree.text()))
        else {
            continue;
        };
        // A file that parsed and gains no tag is code, whatever it is called.
        let gains_tags = || {
            one.file
                .added_lines()
                .any(|(_, line)| mentions(line, "{{ {% <% $"))
        };
        if mentions(code.path, "template") && (one.old.is_none() || gains_tags()) {
            continue;
        }
        if one
            .old
            .is_some_and(|old| old.tree.has_error() || malformed(old).is_some())
        {
            continue;
        }
        if let Some(line) = sure_error(code) {
            findings.push(Finding::added(
                SYNTAX_ERROR,
                one.file,
                line,
                "the file does not parse",
            ));
        }
    }
    for file in change
        .files()
        .iter()
        .filter(|file| file.is_authored() && !is_test_file(&file.path))
    {
        let Some(text) = file
            .new
            .text()
            .filter(|text| !is_template(&file.path, text) && !mentions(&file.path, "template"))
        else {
            continue;
        };
        if let Some(line) = data_error(&file.path, text)
            && !file
                .added_lines()
                .any(|(_, line)| has_tag(&file.path, line))
            && file
                .old
                .text()
                .is_none_or(|old| data_error(&file.path, old).is_none())
        {
            let line = line.clamp(1, text.lines().count().max(1));
            findings.push(Finding::added(
                SYNTAX_ERROR,
                file,
                line,
                "the file does not parse",
            ));
        }
    }
}

fn is_template(path: &str, text: &str) -> bool {
    mentions(path, "{{ .tpl. .tmpl.")
        || is_under(path, &["snippets"])
        || text.lines().take(20).any(|line| line.contains("@flow"))
}

/// Whether a line of data has a template's tag where it would keep the file from parsing.
fn has_tag(path: &str, line: &str) -> bool {
    let quotes = |text: &str| {
        text.replace("\\\\", "")
            .replace("\\\"", "")
            .matches('"')
            .count()
    };
    [("{{", "}}"), ("{%", "%}"), ("<%", "%>")]
        .into_iter()
        .any(|(open, close)| {
            line.match_indices(open).any(|(at, _)| {
                let (before, rest) = line.split_at(at);
                let inside = rest.split_once(close).map(|(inside, _)| inside);
                let is_bare = match extension(path) {
                    "yml" | "yaml" => {
                        before.trim().is_empty() || before.trim_end().ends_with([':', '-'])
                    }
                    // A statement may go on over several lines, but a lone `{{` is a brace too many.
                    _ => quotes(before).is_multiple_of(2) && (inside.is_some() || open != "{{"),
                };
                !before.ends_with('$')
                    && (is_bare || inside.is_some_and(|inside| quotes(inside) > 1))
            })
        })
}

fn malformed(code: Code<'_>) -> Option<Node<'_>> {
    code.root
        .walk()
        .find(|&node| code.language.is_malformed(node))
}

/// Grammars lag behind their languages, so an error counts only if it is not at syntax that the
/// grammar is known to lack, or if brackets do not match.
fn sure_error(code: Code<'_>) -> Option<usize> {
    if !code.tree.has_error() {
        return malformed(code).map(Node::line);
    }
    let lines = Vec::from_iter(code.tree.text().lines());
    let is_error = |node: &Node<'_>| node.is_missing() || node.kind() == "ERROR";
    let errors = Vec::from_iter(code.root.walk().filter(is_error));
    let is_excused = |error: &Node<'_>| {
        let near = lines
            .iter()
            .take(error.lines().end - 1)
            .skip(error.line().saturating_sub(2));
        near.into_iter()
            .any(|line| code.language.outruns_grammar(line))
    };
    // An error may enclose much that is sound. The innermost one is nearest to the cause.
    let first = errors
        .iter()
        .find(|error| !error.walk().skip(1).any(|inner| is_error(&inner)))?;
    let line = first.line().min(lines.len().max(1));
    let is_declarations = code.path.contains(".d.");
    (has_unmatched_brackets(code) || !(is_declarations || is_excused(errors.first()?)))
        .then_some(line)
}

fn has_unmatched_brackets(code: Code<'_>) -> bool {
    let leaves = code.root.walk().filter(|node| {
        node.is_leaf() && !node.is_missing() && (!node.is_named() || node.kind() == "ERROR")
    });
    let mut open = [0_i64; 3];
    for byte in leaves.flat_map(|leaf| leaf.text().bytes()) {
        if let Some(at) = b"([{)]}".iter().position(|&bracket| bracket == byte) {
            open[at % 3] += if at < 3 { 1 } else { -1 };
        }
    }
    open != [0; 3]
}

/// The line at which a file of JSON, TOML or YAML stops making sense.
fn data_error(path: &str, text: &str) -> Option<usize> {
    // Many readers take comments, and Python writes these numbers. Package managers take neither.
    let is_dialect = |line: &str| {
        file_name(path) != "package.json"
            && (line.starts_with("//")
                || line.starts_with("/*")
                || [" //", " /*", "NaN", "Infinity"]
                    .iter()
                    .any(|mark| line.contains(mark)))
    };
    match extension(path) {
        "json" if mentions(path, LENIENT_JSON) || text.trim().is_empty() => None,
        // Some files hold one value to a line.
        "json" => serde_json::Deserializer::from_str(text)
            .into_iter::<IgnoredAny>()
            .find_map(Result::err)
            .map(|error| error.line())
            .filter(|&number| {
                let line = text.lines().nth(number.saturating_sub(1));
                !line.is_some_and(|line| is_dialect(line.trim_start()))
            }),
        "toml" => {
            let start = text
                .parse::<toml::Table>()
                .err()?
                .span()
                .map_or(0, |span| span.start);
            Some(
                1 + text
                    .bytes()
                    .take(start)
                    .filter(|&byte| byte == b'\n')
                    .count(),
            )
        }
        // Only GitHub's, since other programs add tags and documents of their own to YAML.
        "yml" | "yaml"
            if path.starts_with(".github/") && !text.contains("\n---") && text.contains(':') =>
        {
            let error = dr_store::parse_yaml::<IgnoredAny>(text).err()?.to_string();
            let after = error.split_once("line ").map_or("", |(_, after)| after);
            Some(
                after
                    .split(|c: char| !c.is_ascii_digit())
                    .next()?
                    .parse()
                    .unwrap_or(1),
            )
        }
        _ => None,
    }
}
