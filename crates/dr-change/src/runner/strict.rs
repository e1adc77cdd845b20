//! Rewriting a shell script so that a failure anywhere in it is its failure.
//!
//! `set -e` and `pipefail` do most of it. They overlook `a && b` and `! a` on any line but the
//! last, and they fail `a | head`, where `a` is only cut short. This mends both.

use std::ops::Range;

/// Lets a reader that stops early, such as `head`, leave its writer unharmed.
const PIPE_HELPERS: &str = "dr_drain() { dr_status=0; \"$@\" || dr_status=$?; cat >/dev/null; \
    return $dr_status; }; yes() { command yes \"$@\" || :; }; ";
const OPENERS: &[&str] = &["if", "for", "while", "until", "case", "{"];
const CLOSERS: &[&str] = &["fi", "done", "esac", "}"];
/// Words that a command follows.
const LEADERS: &[&str] = &[
    "if", "while", "until", "then", "else", "elif", "do", "{", "!",
];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Strict {
    pub(super) script: String,
    /// The shell must be one that has `pipefail`.
    pub(super) has_pipe: bool,
}

pub(super) fn strict(script: &str) -> Strict {
    let script = script.replace("\r\n", "\n");
    let tokens = tokens(&script);
    let words = Vec::from_iter(tokens.iter().map(|range| &script[range.clone()]));
    let mut insertions = Vec::new();
    let (mut depth, mut line_start, mut starts_command) = (0_usize, 0, true);
    for (at, &word) in words.iter().enumerate() {
        let line = &words[line_start..at];
        match word {
            "(" => depth += 1,
            ")" if !line.contains(&"(") && words[..at].contains(&"case") => {}
            ")" => depth = depth.saturating_sub(1),
            _ if starts_command && OPENERS.contains(&word) => depth += 1,
            _ if starts_command && CLOSERS.contains(&word) => depth = depth.saturating_sub(1),
            "head" | "grep" if line.last() == Some(&"|") && !is_endless(line) => {
                insertions.push((tokens[at].start, "dr_drain "));
            }
            _ if is_line_end(word) && !is_continued(line) => {
                if depth == 0 && escapes_errexit(line) {
                    insertions.push((tokens[at].end, "(exit $?)\n"));
                }
                line_start = at + 1;
            }
            _ => {}
        }
        starts_command = is_operator(word) || (starts_command && LEADERS.contains(&word));
    }

    let has_pipe = words.contains(&"|");
    let mut strict = String::from("exec 2>&1 </dev/null; ");
    if !reads_statuses(&script) {
        strict += "set -e; ";
    }
    if has_pipe {
        strict.extend(["set -o pipefail; ", PIPE_HELPERS]);
    }
    let mut copied = 0;
    for (at, text) in insertions {
        strict.extend([&script[copied..at], text]);
        copied = at;
    }
    Strict {
        script: strict + &script[copied..],
        has_pipe,
    }
}

/// Whether the script acts on `$?` itself, and so expects to outlive a failure.
fn reads_statuses(script: &str) -> bool {
    let mut commands = script.split(['\n', ';', '|', '&']).map(str::trim_start);
    commands.any(|command| {
        command.contains("$?") && !command.starts_with("echo") && !command.starts_with("printf")
    })
}

fn is_line_end(word: &str) -> bool {
    word.starts_with('\n')
}

fn is_operator(word: &str) -> bool {
    is_line_end(word) || ["|", "||", "&", "&&", ";", "(", ")"].contains(&word)
}

fn is_continued(line: &[&str]) -> bool {
    let last = line.iter().rfind(|word| !is_line_end(word));
    last.is_some_and(|word| ["|", "||", "&&"].contains(word))
}

fn is_endless(line: &[&str]) -> bool {
    let is_sign = |word: &&str| ["-f", "-F", "--follow"].contains(word) || word.contains("/dev/");
    let follows = line
        .iter()
        .any(|word| ["tail", "logs", "cat", "tr"].contains(word));
    line.contains(&"yes") || (follows && line.iter().any(is_sign))
}

/// Whether `set -e` would overlook this line's failure. `[ -f x ] && . x` is a condition, and no check.
fn escapes_errexit(line: &[&str]) -> bool {
    let then = line
        .rsplit(|word| *word == "&&")
        .next()
        .and_then(<[_]>::first);
    let is_condition = matches!(line.first(), Some(&("[" | "[[" | "test")))
        && then.is_some_and(|word| !["[", "[[", "test", "echo", "grep", "!"].contains(word));
    line.first() == Some(&"!") || (line.contains(&"&&") && !is_condition)
}

/// The words and operators of `script`, without comments. A line end takes in any here-document.
fn tokens(script: &str) -> Vec<Range<usize>> {
    let bytes = script.as_bytes();
    let (mut tokens, mut at) = (Vec::<Range<usize>>::new(), 0);
    let mut documents = Vec::new();
    let line_end = |from: usize| {
        script[from..]
            .find('\n')
            .map_or(script.len(), |to| from + to)
    };
    while let Some(&byte) = bytes.get(at) {
        let end = match byte {
            b' ' | b'\t' => {
                at += 1;
                continue;
            }
            b'\\' if bytes.get(at + 1) == Some(&b'\n') => {
                at += 2;
                continue;
            }
            b'#' => {
                at = line_end(at);
                continue;
            }
            b'\n' => documents.drain(..).fold(at + 1, |mut end, mark: String| {
                while end < script.len() {
                    let line = &script[end..line_end(end)];
                    end = script.len().min(end + line.len() + 1);
                    if line.trim_start_matches('\t') == mark {
                        break;
                    }
                }
                end
            }),
            b'|' | b'&' if bytes.get(at + 1) == Some(&byte) => at + 2,
            b'|' | b'&' | b';' | b'(' | b')' => at + 1,
            _ => word_end(bytes, at),
        };
        let word = &script[at..end];
        let previous = tokens.last().map(|range| &script[range.clone()]);
        let mark = match (previous, word.split_once("<<")) {
            (Some("<<" | "<<-"), _) => word,
            (_, Some((before, mark))) if !before.contains(['"', '\'', '$']) => mark,
            _ => "",
        };
        let mark = mark.trim_start_matches('-').replace(['"', '\'', '\\'], "");
        if !mark.is_empty() && !mark.starts_with('<') {
            documents.push(mark);
        }
        // Nothing can be inserted after a here-document that ends the script without a line end.
        if byte != b'\n' || word.ends_with('\n') {
            tokens.push(at..end);
        }
        at = end;
    }
    tokens
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    let (start, mut open) = (at, Vec::new());
    while let Some(&byte) = bytes.get(at) {
        let previous = bytes[start..at].last();
        match (open.last(), byte) {
            (Some(&closer), _) if closer == byte => drop(open.pop()),
            (Some(b'\''), _) => {}
            (_, b'\\') => at += 1,
            (_, b'(') if previous == Some(&b'$') => open.push(b')'),
            (_, b'{') if previous == Some(&b'$') => open.push(b'}'),
            (_, b'`') => open.push(byte),
            (Some(b'"'), _) => {}
            (_, b'"' | b'\'') => open.push(byte),
            (Some(b')'), b'(') => open.push(b')'),
            (None, b'&' | b'|') if matches!(previous, Some(b'>' | b'<')) => {}
            (None, b' ' | b'\t' | b'\n' | b'|' | b'&' | b';' | b'(' | b')') => break,
            _ => {}
        }
        at += 1;
    }
    at.min(bytes.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_of_a_script_is_lost(script in "([é\\\\\n '\"`$(){}|&;#<!]|<<a|a|head|if|fi){0,24}") {
            let strict = strict(&script).script.replace("(exit $?)\n", "").replace("dr_drain ", "");
            prop_assert!(strict.ends_with(&script));
        }
    }
}
