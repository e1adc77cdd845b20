//! Environment variables that hold credentials.

use std::ops::Range;

use super::looks::{is_placeholder, run};

/// Words that count on their own, and also at the end of another, as in `PGPASSWORD`.
const SECRET_ENDINGS: [&str; 9] = [
    "APIKEY",
    "ACCESSKEY",
    "SECRETKEY",
    "PRIVATEKEY",
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
];
/// After a secret word, these say that the variable describes a credential and holds none.
#[rustfmt::skip]
const DESCRIPTIONS: [&str; 30] = [
    "ALGORITHM", "BACKEND", "BUDGET", "CMD", "COMMAND", "COUNT", "DIR", "ENABLED", "ENDPOINT",
    "ENV", "EXPIRY", "FIELD", "FILE", "FORMAT", "HEADER", "HELPER", "ID", "LENGTH", "LIFETIME",
    "LIMIT", "NAME", "PATH", "PREFIX", "REQUIRED", "SIZE", "TIMEOUT", "TTL", "TYPE", "URI", "URL",
];
/// `SORT_KEY` and its like open nothing.
#[rustfmt::skip]
const OTHER_KEYS: [&str; 9] = [
    "CACHE", "FOREIGN", "ISSUE", "PARTITION", "PROJECT", "PUBLIC", "PUBLISHABLE", "ROUTING", "SORT",
];
/// Default passwords that are also everyday words of code.
const EVERYDAY_WORDS: [&str; 8] = [
    "password",
    "postgres",
    "postgresql",
    "rabbitmq",
    "localhost",
    "development",
    "undefined",
    "disabled",
];

/// Whether `value` is a default password, whose every use in code would be hidden with it.
pub(super) fn is_everyday_word(value: &str) -> bool {
    EVERYDAY_WORDS
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether `value` is the name of a user, a database or a project, and not an address.
pub(super) fn holds_a_name(variable: &str, value: &str) -> bool {
    let last = variable.rsplit('_').next().unwrap_or(variable);
    ["USER", "USERNAME", "NAME", "DB", "DATABASE"].contains(&last) && run(value, "_-") == value
}

/// Whether an environment variable of this name holds a key, token or password.
///
/// ```
/// use dr_text::names_a_secret;
///
/// assert!(["OPENAI_API_KEY", "SECRET_KEY_BASE", "PGPASSWORD", "DB_CREDENTIALS"].into_iter().all(names_a_secret));
/// assert!(!["TOKEN_LIMIT", "SSH_KEY_PATH", "GIT_CONFIG_KEY_0"].into_iter().any(names_a_secret));
/// ```
pub fn names_a_secret(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    if name.starts_with("GIT_CONFIG_KEY_") {
        return false;
    }
    let words: Vec<&str> = name.split(['_', '-', '.']).collect();
    let is_secret = |at: &usize| match (at.checked_sub(1).map(|at| words[at]), words[*at]) {
        (before, "KEY") => before.is_none_or(|before| !OTHER_KEYS.contains(&before)),
        // Google's is the path of a file.
        (before, "CREDENTIAL" | "CREDENTIALS") => before != Some("APPLICATION"),
        (Some(_), "PASS" | "PWD" | "PAT") => at + 1 == words.len(),
        (_, word) => SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending)),
    };
    let last = (0..words.len()).rfind(is_secret);
    last.is_some_and(|at| !words[at..].iter().any(|word| DESCRIPTIONS.contains(word)))
}

/// The value of each `NAME=value` in `text` whose name is in capitals and [names a
/// secret](names_a_secret). That is how `.env` files and `env` write them, and there a password
/// need not look random.
pub(super) fn assigned_values(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.match_indices('=').filter_map(move |(at, _)| {
        let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let before = text.get(end..at)?.trim_end_matches(is_in_name);
        let name = &text[end + before.len()..at];
        if name.is_empty() || !names_a_secret(name) {
            return None;
        }
        let value = literal(text, at + 1)?;
        end = value.end;
        Some(value)
    })
}

/// The value that starts at `at`, unless it is code or refers to another variable.
fn literal(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = &text[at..];
    let rest = rest.strip_prefix('\\').unwrap_or(rest);
    let quoted = rest.strip_prefix(['"', '\'']);
    let value = match quoted {
        Some(inner) if inner.starts_with([' ', ',', ')']) => return None,
        Some(inner) => run(inner, "-_+/=.~!@#$%^&*?:;,|()<>[] "),
        None => run(rest, "-_+/=.~!@#$%^&*?:"),
    };
    let start = text.len() - quoted.unwrap_or(rest).len();
    let is_code = quoted.is_none() && text[start + value.len()..].starts_with(['(', '[']);
    let is_name = names_a_secret(value) && !value.contains(|c: char| c.is_ascii_digit());
    let is_reference = value.starts_with(['$', '<', '%', '=', '[']) || is_name && is_upper(value);
    let is_stand_in = is_placeholder(value) || is_everyday_word(value);
    (value.len() >= 6 && !is_code && !is_reference && !is_stand_in)
        .then(|| start..start + value.len())
}

/// Whether the last part of a dotted name is in capitals, as in `settings.SECRET_KEY`.
fn is_upper(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    !last.contains(char::is_lowercase)
}

/// The names and values of a `.env` file.
pub(super) fn env_file(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        // A value that is commented out is often still valid.
        let line = line.trim_start_matches(['\u{feff}', '#', ' ', '\t']);
        let (name, value) = line
            .strip_prefix("export ")
            .unwrap_or(line)
            .split_once('=')?;
        let value = value.trim();
        let quoted = |mark| Some(value.strip_prefix(mark)?.split_once(mark)?.0);
        let bare = || value.split(" #").next().unwrap_or(value);
        let value = quoted('"').or_else(|| quoted('\'')).unwrap_or_else(bare);
        let name = name.trim();
        (run(name, "_.-") == name && !value.starts_with("${")).then_some((name, value))
    })
}
