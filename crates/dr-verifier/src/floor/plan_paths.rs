//! The paths that a plan names, and what it means to do with each.

use crate::document::{Document, Kind, Line};

const LONGEST_PATH: usize = 512;
/// With no folder, `name.ext` is as likely a field or a method, unless it ends in one of these.
const FILE_EXTENSIONS: &[&str] = &[
    "bats", "c", "cc", "cfg", "conf", "cpp", "cs", "css", "csv", "ex", "go", "gradle", "h", "hpp",
    "html", "ini", "java", "js", "json", "jsx", "kt", "lua", "md", "mjs", "php", "proto", "py",
    "rb", "rs", "rst", "scss", "sh", "sql", "svelte", "swift", "tf", "toml", "ts", "tsx", "txt",
    "vue", "xml", "yaml", "yml", "zig",
];
const CREATE: &[&str] = &[
    "create",
    "created",
    "creates",
    "new",
    "generate",
    "introduce",
];
const DELETE: &[&str] = &[
    "delete", "deleted", "deletes", "remove", "removed", "drop", "rename", "move",
];
const CHANGE: &[&str] = &[
    "add",
    "adjust",
    "change",
    "changed",
    "changes",
    "edit",
    "extend",
    "fix",
    "implement",
    "modified",
    "modify",
    "patch",
    "refactor",
    "replace",
    "rework",
    "rewrite",
    "touch",
    "touched",
    "update",
    "updated",
    "wire",
    "write",
];
const LEAVE: &[&str] = &[
    "no change",
    "unchanged",
    "not touch",
    "not modif",
    "not change",
    "untouched",
    "if present",
    "out of scope",
    "read-only",
    "rollback",
];
const FILLER: &[&str] = &[
    "a", "an", "and", "at", "file", "files", "folder", "module", "new", "old", "script", "test",
    "the",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    Refer,
    Change,
    Create,
    Delete,
}

#[derive(Debug)]
pub(crate) struct Mention {
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) intent: Intent,
    /// If not, as with `Makefile` or a command's argument, it is a path only if it exists.
    pub(crate) is_surely_a_path: bool,
}

pub(crate) fn find(plan: &Document) -> Vec<Mention> {
    let mut mentions = Vec::new();
    // What the last heading, or the last line that ends in a colon, says of the list below it.
    let mut context = None;
    for (index, line) in plan
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.is_content())
    {
        let tokens = tokens(&line.text);
        let prose: Vec<_> = tokens.iter().filter_map(Token::word).collect();
        let own = stated_intent(line, &prose);
        let is_listed = matches!(line.kind, Kind::Bullet | Kind::Checkbox | Kind::Row { .. });
        let (mut verb, mut is_first) = (None, true);
        for token in &tokens {
            match *token {
                Token::Word(ref word) if FILLER.contains(&word.as_str()) && word != "new" => {}
                Token::Word(ref word) => (verb, is_first) = (direct_verb(word, verb), false),
                Token::Path {
                    path,
                    is_sure,
                    is_argument,
                } => {
                    let listed = (is_listed && is_first).then(|| context.unwrap_or(Intent::Change));
                    let intent = match own {
                        _ if is_argument => None,
                        Some(Intent::Refer) => own,
                        _ => verb.or(own).or(listed),
                    };
                    mentions.push(Mention {
                        path: path.to_owned(),
                        line: index,
                        intent: intent.unwrap_or(Intent::Refer),
                        is_surely_a_path: is_sure,
                    });
                }
            }
        }
        let introduces = line.text.trim_end_matches('*').ends_with(':') && prose.len() <= 4;
        if matches!(line.kind, Kind::Heading(_)) || (introduces && line.kind == Kind::Text) {
            context = list_intent(&prose);
        }
    }
    mentions
}

/// A verb that takes the path as its object: "delete `a`", but not "delete the loop in `a`".
fn direct_verb(word: &str, so_far: Option<Intent>) -> Option<Intent> {
    match word {
        _ if CREATE.contains(&word) || word == "add" || word == "write" => Some(Intent::Create),
        _ if DELETE.contains(&word) => Some(Intent::Delete),
        // The far end of a move.
        "to" if so_far == Some(Intent::Delete) => Some(Intent::Create),
        _ => None,
    }
}

/// What the line as a whole says, by a label such as `(new)` or by a verb.
fn stated_intent(line: &Line, prose: &[&str]) -> Option<Intent> {
    let sentence = prose.join(" ");
    if LEAVE.iter().any(|phrase| sentence.contains(phrase)) {
        return Some(Intent::Refer);
    }
    let text = line.text.to_lowercase();
    let parts = text.split(['|', '(', ')', '[', ']', '—', '–', ':', ',']);
    let mut labels = parts.map(|part| part.trim_matches(|c: char| !c.is_alphabetic()));
    let label =
        labels.find_map(
            |label| match label.trim_start_matches("to ").trim_start_matches("be ") {
                word if CREATE.contains(&word)
                    || word == "added"
                    || word.starts_with("new file") =>
                {
                    Some(Intent::Create)
                }
                word if DELETE.contains(&word) => Some(Intent::Delete),
                _ => None,
            },
        );
    let is_change = prose.iter().any(|word| CHANGE.contains(word));
    let is_creation = prose
        .iter()
        .any(|&word| word != "new" && CREATE.contains(&word));
    let stated = label.or(is_creation.then_some(Intent::Create));
    stated.or(is_change.then_some(Intent::Change))
}

fn list_intent(title: &[&str]) -> Option<Intent> {
    let has = |words: &[&str]| title.iter().any(|word| words.contains(word));
    let is_about_files = has(&["file", "files", "paths"]) || title.len() == 1;
    if has(&[
        "references",
        "reference",
        "context",
        "background",
        "scope",
        "related",
        "unchanged",
    ]) {
        Some(Intent::Refer)
    } else if is_about_files && has(CREATE) {
        Some(Intent::Create)
    } else {
        (is_about_files && has(DELETE)).then_some(Intent::Delete)
    }
}

enum Token<'a> {
    /// In lower case.
    Word(String),
    Path {
        path: &'a str,
        is_sure: bool,
        is_argument: bool,
    },
}

impl Token<'_> {
    fn word(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Path { .. } => None,
        }
    }
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for (is_code, piece) in dr_markdown::code_spans(text) {
        let is_argument = is_code && piece.contains(char::is_whitespace);
        let is_gap = |c: char| c.is_whitespace() || (!is_code && "|,;()[]\"“”".contains(c));
        for word in piece.split(is_gap) {
            let bare = match is_code {
                true => word,
                false => word
                    .trim_start_matches(['*', '\''])
                    .trim_end_matches(['*', '\'', '.', ':', '!', '?']),
            };
            let plain = bare.trim_matches('_');
            match as_path(bare, is_code) {
                Some((path, is_sure)) => tokens.push(Token::Path {
                    path,
                    is_sure: is_sure && !is_argument,
                    is_argument,
                }),
                None if !is_code && plain.contains(char::is_alphabetic) => {
                    tokens.push(Token::Word(plain.to_lowercase()))
                }
                None => {}
            }
        }
    }
    tokens
}

/// `word` as a path from the project's root, with whether it surely is one.
fn as_path(word: &str, is_code: bool) -> Option<(&str, bool)> {
    let path = word.split([':', '#']).next()?.trim_start_matches("./");
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@[]()".contains(c);
    if word.contains("://") || path.starts_with(['/', '-', '@']) || path.contains("..") {
        return None;
    }
    if path.len() > LONGEST_PATH
        || !path.contains(char::is_alphabetic)
        || !path.chars().all(is_plain)
    {
        return None;
    }
    let name = path.rsplit('/').next()?;
    let extension = name
        .rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|extension| {
            extension.chars().all(char::is_alphanumeric) && extension.contains(char::is_alphabetic)
        });
    let is_product = |part: &str| part.starts_with(char::is_uppercase) && part.ends_with(".js");
    let is_sure = match (path.split_once('/'), extension) {
        (Some((first, _)), _)
            if first.rfind('.').is_some_and(|at| at > 0) && !first.ends_with(".d") =>
        {
            false
        }
        (Some(_), Some(_)) => is_code || !is_product(name),
        (Some(_), None) => is_code && name.is_empty(),
        (None, Some(extension)) => {
            FILE_EXTENSIONS.contains(&extension)
                && !is_product(name)
                && !name.starts_with('.')
                && (is_code || extension != "js")
        }
        (None, None) => false,
    };
    (is_code || extension.is_some()).then_some((path, is_sure))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(plan: &str) -> String {
        let mentions = find(&Document::parse("plan.md".into(), plan).unwrap());
        let sure = mentions.iter().filter(|mention| mention.is_surely_a_path);
        let shown: Vec<_> = sure
            .map(|one| format!("{:?} {}", one.intent, one.path))
            .collect();
        shown.join(", ")
    }

    #[test]
    fn paths_are_told_from_other_dotted_words() {
        let plan = "Node.js, `Node.js`, React/Next.js, and/or, e.g. v1.2, `user.id`, `a.b()`, `.md`, \
                    https://a.io/b.md, a.io/b.md, `src/*.rs`, `{id}/a.md`, `/etc/a.conf`, `../a.md`";
        assert_eq!(read(plan), "");
        let plan = "See `a/b.xyz:12`, [it](./c/d.md#top), e.toml and `f/`.";
        assert_eq!(
            read(plan),
            "Refer a/b.xyz, Refer c/d.md, Refer e.toml, Refer f/"
        );
    }

    #[test]
    fn the_words_around_a_path_give_the_intent() {
        for (plan, expected) in [
            (
                "Create the `a.rs` and `b.rs` files",
                "Create a.rs, Create b.rs",
            ),
            ("Create a parser in `a.rs`", "Create a.rs"),
            ("Add a retry to `a.rs`", "Change a.rs"),
            (
                "Delete `a.rs`, then update `b.rs`",
                "Delete a.rs, Change b.rs",
            ),
            ("Rename `a.rs` to `b.rs`", "Delete a.rs, Create b.rs"),
            (
                "- `a.rs` (new)\n- `b.rs` — new file for it\n- `c.rs`",
                "Create a.rs, Create b.rs, Change c.rs",
            ),
            (
                "| File | Class |\n|-|-|\n| `a.rs` | Deleted |\n| `b.rs` | No change |",
                "Delete a.rs, Refer b.rs",
            ),
            (
                "## Files to create\n- `a.rs`\n## References\n- `b.rs`",
                "Create a.rs, Refer b.rs",
            ),
        ] {
            assert_eq!(read(plan), expected, "{plan}");
        }
    }
}
