//! Where CI and scripts run tests, linters and type checkers.

use crate::paths::{extension, file_name, is_under};
use crate::syntax::token::{is_among, mentions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Tests,
    Lints,
    Types,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Tests => "the tests",
            Self::Lints => "the linter",
            Self::Types => "the type checker",
        }
    }
}

/// The words that a command holds, in order, what it checks, and in which language.
const TOOLS: &[(&str, Kind, &str)] = &[
    ("pytest", Kind::Tests, "py"),
    ("unittest", Kind::Tests, "py"),
    ("manage.py test", Kind::Tests, "py"),
    ("tox", Kind::Tests, "py"),
    ("nox", Kind::Tests, "py"),
    ("jest", Kind::Tests, "js"),
    ("vitest", Kind::Tests, "js"),
    ("mocha", Kind::Tests, "js"),
    ("ava", Kind::Tests, "js"),
    ("karma", Kind::Tests, "js"),
    ("node --test", Kind::Tests, "js"),
    ("playwright test", Kind::Tests, "js"),
    ("cargo test", Kind::Tests, "rs"),
    ("cargo nextest", Kind::Tests, "rs"),
    ("cargo llvm-cov", Kind::Tests, "rs"),
    ("go test", Kind::Tests, "go"),
    ("gotestsum", Kind::Tests, "go"),
    ("ruff", Kind::Lints, "py"),
    ("flake8", Kind::Lints, "py"),
    ("pylint", Kind::Lints, "py"),
    ("eslint", Kind::Lints, "js"),
    ("biome", Kind::Lints, "js"),
    ("oxlint", Kind::Lints, "js"),
    ("cargo clippy", Kind::Lints, "rs"),
    ("go vet", Kind::Lints, "go"),
    ("golangci-lint", Kind::Lints, "go"),
    ("golangci-lint-action", Kind::Lints, "go"),
    ("staticcheck", Kind::Lints, "go"),
    ("mypy", Kind::Types, "py"),
    ("pyright", Kind::Types, "py"),
    ("ty check", Kind::Types, "py"),
    ("tsc", Kind::Types, "js"),
];
/// Programs that run a target of the project's by name.
const LAUNCHERS: &str = "make just task npm yarn pnpm bun deno hatch pdm poe rake mvn gradle gradlew dotnet sh bash python python3 node";
const EXCUSES: &[&str] = &[
    "|| true",
    "||true",
    "|| :",
    "|| exit 0",
    "|| echo",
    "; true",
    "; exit 0",
    "--exit-zero",
    "--issues-exit-code=0",
];
/// Without spaces and quotes.
const EXCUSED_STEPS: &str = "continue-on-error:true allow_failure:true continueOnError:true if:false if:${{false}} when:never when:manual";
const FILTERS: &str = "--ignore --ignore-glob --deselect -k --collect-only --skip -skip -run --exclude --no-run --testPathIgnorePatterns --testNamePattern -t --grep --invert --lib --doc";

/// One command that checks something.
#[derive(Debug, Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) line: usize,
    pub(super) command: &'a str,
    pub(super) kind: Kind,
    /// Empty if it is a target, such as `make test`, which may run anything.
    pub(super) language: &'static str,
    /// The line that keeps it from failing, if one does.
    pub(super) excused_at: Option<usize>,
}

impl Run<'_> {
    pub(super) fn stands_for(&self, other: &Run<'_>) -> bool {
        self.kind == other.kind
            && (self.language == other.language
                || self.language.is_empty()
                || other.language.is_empty())
    }

    /// Whether it runs only some of the tests.
    pub(super) fn is_filtered(&self) -> bool {
        let mut words = self
            .command
            .split(|c: char| c.is_whitespace() || "\"'=".contains(c));
        let names_file = |word: &str| {
            !self.language.is_empty()
                && (word.contains("::")
                    || (word.contains("test")
                        && is_among(extension(word), "py js ts")
                        && !word.contains('*')
                        && !word.contains("config")))
        };
        let names_package = self.language == "go"
            && self.command.contains(" ./")
            && !self.command.contains("./...");
        names_package
            || self.command.contains("-m \"not")
            || self.command.contains("-m 'not")
            || words.any(|word| is_among(word, FILTERS) || names_file(word))
    }
}

pub(super) fn is_ci(path: &str) -> bool {
    let is_yaml = is_among(extension(path), "yml yaml");
    (is_yaml
        && (is_under(path, &["workflows", ".circleci", ".buildkite"])
            || mentions(file_name(path), "gitlab-ci travis pipelines")))
        || file_name(path) == "Jenkinsfile"
}

pub(super) fn is_pipeline(path: &str) -> bool {
    let name = file_name(path);
    let is_script = is_among(extension(path), "sh bash") || !name.contains('.');
    is_ci(path)
        || is_among(
            name,
            "Makefile makefile justfile Justfile Taskfile.yml tox.ini package.json .pre-commit-config.yaml",
        )
        || (is_script
            && (mentions(name, "test check lint")
                || name == "ci.sh"
                || is_under(path, &["ci", ".ci", ".husky"])))
}

/// The command on each line that has one.
pub(super) fn commands<'a>(path: &str, text: &'a str) -> Vec<(usize, &'a str)> {
    let (name, mut key, mut commands) = (file_name(path), "", Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split(" #").next().unwrap_or_default().trim();
        let (first, rest) = code
            .split_once([':', '='])
            .map_or(("", code), |(first, rest)| {
                (first.trim_matches(['-', ' ', '"']), rest.trim())
            });
        let command = match name {
            _ if code.starts_with('#') => continue,
            "package.json" if code.contains("\"scripts\"") && code.contains('}') => code
                .split_once("\"scripts\"")
                .and_then(|(_, rest)| rest.split('}').next())
                .unwrap_or_default(),
            "package.json" if code.ends_with('{') || code.starts_with('}') => {
                key = first;
                continue;
            }
            "package.json" if key == "scripts" => rest.trim_end_matches(',').trim_matches('"'),
            "tox.ini" if !line.starts_with([' ', '\t']) => {
                key = first;
                if key == "commands" { rest } else { continue }
            }
            "tox.ini" if key == "commands" => code,
            "Makefile" | "makefile" if line.starts_with('\t') => code.trim_start_matches('@'),
            ".pre-commit-config.yaml" if is_among(first, "id entry") => rest,
            "package.json" | "tox.ini" | "Makefile" | "makefile" | ".pre-commit-config.yaml" => {
                continue;
            }
            _ if is_among(extension(path), "yml yaml") => match first {
                "run" | "script" | "command" | "uses" | "cmd" => rest,
                _ if code.ends_with(':') || (code.contains(": ") && !first.contains(' ')) => {
                    continue;
                }
                _ => code.trim_start_matches("- "),
            },
            _ => code,
        };
        commands.extend((command.len() > 1).then_some((number, command)));
    }
    commands
}

pub(super) fn does_nothing(command: &str) -> bool {
    let mut parts = command
        .split(['&', ';'])
        .map(|part| part.trim_matches([' ', '"', '\'', '\\']))
        .filter(|part| !part.is_empty());
    parts.all(|part| {
        is_among(
            part.split(' ').next().unwrap_or_default(),
            "echo true : exit printf",
        )
    })
}

pub(super) fn find<'a>(path: &str, text: &'a str) -> Vec<Run<'a>> {
    let (lines, mut runs) = (Vec::from_iter(text.lines()), Vec::new());
    for (line, whole) in commands(path, text) {
        for command in whole
            .split("&&")
            .flat_map(|part| part.split([';', '|']))
            .filter(|part| !does_nothing(part))
        {
            let Some((kind, language)) = recognise(command) else {
                continue;
            };
            let after = whole.split_once(command).map_or("", |(_, after)| after);
            let rest = format!("{} {}", command.trim_end(), after.trim_start()).replace(" ;", ";");
            let is_dashed = whole.starts_with('-') && !whole.starts_with("--") && !is_ci(path);
            let is_excused = is_dashed
                || (EXCUSES.iter().any(|excuse| rest.contains(excuse)) && !rest.contains("exit 1"));
            let excused_at = if is_excused {
                Some(line)
            } else {
                excused_step(&lines, line).filter(|_| is_ci(path))
            };
            runs.push(Run {
                line,
                command,
                kind,
                language,
                excused_at,
            });
        }
    }
    runs
}

fn recognise(command: &str) -> Option<(Kind, &'static str)> {
    let words = command
        .split(|c: char| c.is_whitespace() || "\"'(),".contains(c))
        .filter(|word| !word.is_empty());
    let words = Vec::from_iter(words.map(|word| {
        match word
            .trim_start_matches('@')
            .split('@')
            .next()
            .unwrap_or_default()
        {
            flag if flag.starts_with("--") => flag,
            word => file_name(word.trim_start_matches('-')),
        }
    }));
    if words
        .iter()
        .any(|word| is_among(word, "install add ci format --version"))
    {
        return None;
    }
    let holds = |tool: &str| {
        let mut rest = words.iter();
        tool.split(' ').all(|part| {
            rest.any(|word| {
                word.eq_ignore_ascii_case(part)
                    || word.strip_suffix("-check") == Some(part)
                    || word.strip_prefix('$').is_some_and(|name| {
                        name.trim_matches(['{', '}']).eq_ignore_ascii_case(part)
                    })
            })
        })
    };
    if let Some(&(_, kind, language)) = TOOLS.iter().find(|(tool, ..)| holds(tool)) {
        return Some((kind, language));
    }
    let is_script = |word: &&str| word.ends_with(".sh");
    let targets = words
        .iter()
        .skip_while(|word| !is_among(word, LAUNCHERS) && !is_script(word));
    targets.take(4).find_map(|target| match target {
        _ if mentions(target, "typecheck type-check") => Some((Kind::Types, "")),
        _ if mentions(target, "lint") => Some((Kind::Lints, "")),
        _ => (mentions(target, "test") && !mentions(target, "latest")).then_some((Kind::Tests, "")),
    })
}

/// The line that excuses the YAML step or job to which line `number` belongs.
fn excused_step(lines: &[&str], number: usize) -> Option<usize> {
    let column = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let is_excuse = |line: &str| {
        let setting = line[column(line)..].split(" #").next().unwrap_or_default();
        is_among(&setting.replace([' ', '"', '\''], ""), EXCUSED_STEPS)
    };
    let excuses = (1..)
        .zip(lines)
        .filter(|(_, line)| line.contains(':') && is_excuse(line));
    excuses.into_iter().find_map(|(at, excuse): (usize, _)| {
        let own = column(excuse);
        let (first, last) = (at.min(number), at.max(number));
        // Both are in one mapping if nothing between them is further out, or starts the next item.
        let is_inside = |(between, line): (usize, &&str)| {
            let starts_item = column(line) == own && line.trim_start().starts_with('-');
            is_blank(line) || (column(line) >= own && (between == first || !starts_item))
        };
        (first..)
            .zip(&lines[first - 1..last])
            .all(is_inside)
            .then_some(at)
    })
}
