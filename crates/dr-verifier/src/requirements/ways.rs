//! Whether a criterion names a way to verify it.

use super::id::Id;
use super::leads::Lead;
use crate::document::{Document, Kind, Line};

const KEYS: &[&str] = &[
    "evidence",
    "verification",
    "verification method",
    "verified by",
    "verify",
    "test",
    "tests",
];
const COLUMNS: &[&str] = &[
    "command", "evidence", "how", "method", "proof", "test", "verif",
];
const PLACEHOLDERS: &[&str] = &["", "n/a", "na", "none", "tba", "tbc", "tbd", "todo"];
const SHELLS: &[&str] = &["bash", "console", "sh", "shell", "zsh"];
const PROGRAMS: &[&str] = &[
    "awk",
    "bash",
    "bats",
    "bazel",
    "bun",
    "bundle",
    "cargo",
    "cat",
    "cmake",
    "cmp",
    "composer",
    "ctest",
    "curl",
    "deno",
    "diff",
    "docker",
    "dotnet",
    "eslint",
    "find",
    "gh",
    "git",
    "go",
    "gradle",
    "grep",
    "helm",
    "jest",
    "jq",
    "just",
    "kubectl",
    "ls",
    "make",
    "mix",
    "mvn",
    "mypy",
    "node",
    "npm",
    "npx",
    "php",
    "phpunit",
    "playwright",
    "pnpm",
    "poetry",
    "psql",
    "pytest",
    "python",
    "python3",
    "rake",
    "rg",
    "rspec",
    "ruby",
    "ruff",
    "sed",
    "sh",
    "shellcheck",
    "swift",
    "terraform",
    "test",
    "tox",
    "tsc",
    "uv",
    "vitest",
    "wc",
    "yarn",
    "yq",
];

/// The criteria of `leads` whose block or row names a way.
pub(super) fn verifiable(document: &Document, leads: &[Lead]) -> Vec<Id> {
    let criteria: Vec<_> = leads.iter().filter(|lead| lead.id.is_criterion()).collect();
    let mut groups = criteria.chunk_by(|a, b| a.line == b.line).peekable();
    let mut ids = Vec::new();
    while let Some(group @ [first, ..]) = groups.next() {
        let next = groups.peek().and_then(|group| group.first());
        let end = next.map_or(document.lines.len(), |lead| lead.line);
        let lines = document.lines.get(first.line..end).unwrap_or_default();
        let in_column = |(title, cell): &(&str, &str)| {
            let mut words = title.split(|c: char| !c.is_alphabetic());
            words.any(|word| COLUMNS.iter().any(|stem| word.starts_with(stem)))
                && says_something(cell)
        };
        let columns = lines.first().map(|line| document.columns(line));
        if columns.iter().flatten().skip(1).any(in_column) || names_a_way(own_block(lines)) {
            ids.extend(group.iter().map(|lead| lead.id.clone()));
        }
    }
    ids
}

/// The start of `lines` that belongs to the first.
pub(super) fn own_block(lines: &[Line]) -> &[Line] {
    let [first, rest @ ..] = lines else {
        return lines;
    };
    let mut after_blank = false;
    let belongs = |line: &&Line| {
        let follows_blank = std::mem::replace(&mut after_blank, line.kind == Kind::Blank);
        let is_part = || line.indent > first.indent || opens_a_part(&line.text);
        match (first.kind, line.kind) {
            (Kind::Row { .. }, _) | (_, Kind::Rule) => false,
            (Kind::Heading(own), Kind::Heading(level)) => level > own,
            (_, Kind::Heading(_)) => false,
            (Kind::Heading(_), _) => true,
            (Kind::Bullet | Kind::Checkbox, Kind::Bullet | Kind::Checkbox) => is_part(),
            (_, Kind::Text | Kind::TableHeader) if follows_blank => is_part(),
            _ => true,
        }
    };
    &lines[..=rest.iter().take_while(belongs).count()]
}

fn opens_a_part(text: &str) -> bool {
    let text = text.replace(['*', '_'], "").to_lowercase();
    let key = text.split(':').next().unwrap_or_default().trim();
    KEYS.contains(&key) || key == "covers" || key.starts_with("how to verify")
}

pub(super) fn names_a_way(block: &[Line]) -> bool {
    // Set by a `Verify:` with nothing after it.
    let mut awaits_text = false;
    block.iter().any(|line| match line.kind {
        Kind::Fence => awaits_text || SHELLS.contains(&line.text.to_lowercase().as_str()),
        Kind::Code => is_command(&line.text),
        _ if !line.is_content() => false,
        _ => {
            let part = verify_part(&line.text);
            let is_awaited = awaits_text && !opens_a_part(&line.text) && says_something(&line.text);
            awaits_text = part.as_deref() == Some("");
            is_awaited
                || part.is_some_and(|part| says_something(&part))
                || runs_something(&line.text)
        }
    })
}

/// What follows `Verify:` or one of its kin in `text`, in lower case.
fn verify_part(text: &str) -> Option<String> {
    let text = text.replace(['*', '_'], "");
    let lower = text.to_lowercase();
    if let Some((_, rest)) = lower.split_once("how to verify") {
        return Some(rest.trim_start_matches([':', '?']).trim().to_owned());
    }
    if KEYS.contains(&lower.trim()) {
        return Some(String::new());
    }
    // "Users can verify: ..." is the criterion itself, so a key has a capital or opens a clause.
    let is_key = |before: &str| {
        let clause = before
            .rsplit(|c: char| !c.is_alphanumeric() && c != ' ')
            .next();
        let capitalised = before.rfind(char::is_uppercase).map(|at| &before[at..]);
        let keys = [clause, capitalised].into_iter().flatten();
        keys.map(str::to_lowercase)
            .any(|key| KEYS.contains(&key.trim()))
    };
    let mut start = 0;
    text.match_indices(':').find_map(|(at, _)| {
        let before = &text[std::mem::replace(&mut start, at)..at];
        is_key(before).then(|| text[at + 1..].trim().to_lowercase())
    })
}

fn says_something(text: &str) -> bool {
    let text = text
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    !PLACEHOLDERS.contains(&text.as_str())
}

fn runs_something(text: &str) -> bool {
    dr_markdown::code_spans(text)
        .into_iter()
        .any(|(is_code, piece)| {
            (is_code && is_command(piece)) || piece.split_whitespace().any(is_test_name)
        })
}

fn is_command(code: &str) -> bool {
    let is_setting = |word: &&str| {
        *word == "$"
            || word
                .split_once('=')
                .is_some_and(|(name, _)| name == name.to_uppercase())
    };
    let words: Vec<_> = code.split_whitespace().skip_while(is_setting).collect();
    match words.as_slice() {
        [] => false,
        [script] => {
            script.starts_with("./") && (script.ends_with(".sh") || !script[2..].contains('.'))
        }
        [program, arguments @ ..] => {
            let is_flag = |word: &&str| {
                word.starts_with('-')
                    && word
                        .trim_start_matches('-')
                        .starts_with(char::is_alphabetic)
            };
            PROGRAMS.contains(program)
                || (program.contains('/') && !program.starts_with('/'))
                || program.ends_with(".sh")
                || (program.starts_with(char::is_lowercase) && arguments.iter().any(is_flag))
        }
    }
}

fn is_test_name(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let is_go_test = word
        .strip_prefix("Test")
        .is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let marks = [
        "_test.", ".test.", ".spec.", "_spec.", "/test_", "::test", "tests::",
    ];
    is_go_test
        || word.starts_with("test_")
        || word.ends_with("_test")
        || word.ends_with(".bats")
        || (word.starts_with("tests/") && word.contains('.'))
        || marks.iter().any(|mark| word.contains(mark))
}
