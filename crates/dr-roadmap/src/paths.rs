//! Finds the files that prose names, and which of them is the output.

use std::ops::Range;

use crate::text::{is_any, is_dash, is_padding, is_quote, range_in, strip_prefix, words};

const EXTENSIONS: &[&str] = &[
    "json", "md", "jsonl", "ndjson", "markdown", "txt", "csv", "tsv", "yaml", "yml", "rst", "html",
    "htm", "pdf", "xlsx", "xml",
];
const WRITE_VERBS: &[&str] = &[
    "write", "writes", "written", "save", "saved", "store", "append", "add", "put", "output",
    "export", "record",
];
/// A file after one of these is read.
const READ_CUES: &[&str] = &[
    "from",
    "read",
    "reads",
    "in",
    "using",
    "use",
    "against",
    "of",
    "input",
    "inputs",
    "see",
    "per",
    "on",
    "with",
    "to",
    "and",
    "for",
    "by",
    "source",
    "sources",
    "load",
    "analyse",
    "analyze",
    "rank",
    "score",
    "map",
    "summarise",
    "summarize",
    "synthesise",
    "synthesize",
    "compare",
    "review",
    "check",
    "file",
    "at",
    "like",
    "as",
    "across",
];

/// A path in a text.
pub(crate) struct Mention<'a> {
    pub(crate) written: &'a str,
    /// With its quotes or backticks.
    pub(crate) range: Range<usize>,
    in_code: bool,
}

impl Mention<'_> {
    /// With forward slashes and no leading `./`.
    pub(crate) fn path(&self) -> String {
        self.written
            .replace('\\', "/")
            .trim_start_matches("./")
            .to_owned()
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn ends_path(c: char) -> bool {
    if c.is_ascii_alphanumeric() {
        return false;
    }
    c.is_whitespace()
        || is_quote(c)
        || matches!(
            c,
            '`' | '('
                | ')'
                | '['
                | ']'
                | '<'
                | '>'
                | '|'
                | ','
                | ';'
                | ':'
                | '='
                | '→'
                | '⇒'
                | '—'
                | '：'
                | '，'
                | '。'
                | '（'
                | '）'
        )
}

/// Every path with a known extension, in order. A URL is not one.
pub(crate) fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mut found: Vec<Mention<'_>> = Vec::new();
    let mut done = 0;
    for dot in memchr::memchr_iter(b'.', text.as_bytes()) {
        let tail = &text[dot + 1..];
        let length = tail.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let continues = matches!(tail.as_bytes()[length..], [b'.', next, ..] if next.is_ascii_alphanumeric())
            || tail[length..].starts_with('/');
        if length < 2 || dot < done || continues || !is_any(&tail[..length], EXTENSIONS) {
            continue;
        }
        let end = dot + 1 + length;
        let mention =
            mention_ending(text, done, end).filter(|mention| mention.written.len() > length + 1);
        done = mention.as_ref().map_or(end, |mention| mention.range.end);
        found.extend(mention);
    }
    found
}

fn mention_ending(text: &str, from: usize, end: usize) -> Option<Mention<'_>> {
    let head = &text[from..end];
    let mut written = head.rsplit(ends_path).next()?.trim_start_matches('*');
    let before = &head[..head.len() - written.len()];
    if written.starts_with("//") || written.starts_with("www.") {
        return None;
    }
    if written.starts_with(['\\', '/'])
        && before.ends_with(':')
        && words(before)
            .next_back()
            .is_some_and(|drive| drive.len() == 1 && drive.is_ascii())
    {
        written = head.get(before.len() - 2..)?;
    }
    let mut range = range_in(text, written);
    let closer = text[end..]
        .chars()
        .next()
        .filter(|&c| c == '`' || is_quote(c));
    if let Some(closer) = closer
        && let Some((_, quoted)) =
            head.rsplit_once(|c| if closer == '`' { c == '`' } else { is_quote(c) })
    {
        // Inside quotes a path may hold spaces, if its first word is plainly a part of it.
        let is_path = quoted
            .split(' ')
            .next()
            .is_some_and(|first| first.contains('/') && !first.contains(':'));
        if is_path || quoted == written {
            written = quoted;
            let start = range_in(text, quoted).start;
            range = start - text[..start].chars().next_back().map_or(0, char::len_utf8)
                ..end + closer.len_utf8();
        }
    }
    Some(Mention {
        written,
        range,
        in_code: closer == Some('`'),
    })
}

/// How plainly a path is said to be the output, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cue {
    CodeSpan,
    Verb,
    Arrow,
    Label,
}

/// The words that name an output.
pub(crate) struct Clause {
    pub(crate) path: String,
    pub(crate) range: Range<usize>,
    pub(crate) cue: Cue,
}

pub(crate) fn output_clause(text: &str, mentions: &[Mention<'_>]) -> Option<Clause> {
    let mut best: Option<Clause> = None;
    let mut from = 0;
    for (index, mention) in mentions.iter().enumerate() {
        let before = &text[from..mention.range.start];
        let is_last = index + 1 == mentions.len();
        if let Some(clause) = &mut best
            && clause.range.end == from
            && clause.cue == Cue::Label
            && words(before).all(|word| word == "and")
        {
            clause.range.end = mention.range.end;
        } else if let Some((cue, start)) = cue(before).or_else(|| {
            (is_last && stands_alone(mention, before, &text[mention.range.end..]))
                .then_some((Cue::CodeSpan, before.len()))
        }) && best.as_ref().is_none_or(|best| cue >= best.cue)
        {
            best = Some(Clause {
                path: mention.path(),
                range: from + start..mention.range.end,
                cue,
            });
        }
        from = mention.range.end;
    }
    match best {
        Some(clause) if clause.cue == Cue::Label => Some(clause),
        best => labelled_path(text).or(best),
    }
}

/// The cue that `before` ends with, and where it starts.
fn cue(before: &str) -> Option<(Cue, usize)> {
    let lead =
        before.trim_end_matches(|c| is_padding(c) || is_quote(c) || matches!(c, '[' | '<' | '('));
    let lead = lead
        .strip_suffix("file:")
        .filter(|rest| rest.ends_with(": "))
        .map_or(lead, str::trim_end);
    let arrows = ["-->", "->", "=>", "→", "⇒", "⟶", "➜", "➔", "➡", "➡\u{fe0f}"];
    if let Some(rest) = arrows.iter().find_map(|arrow| lead.strip_suffix(arrow)) {
        return Some((Cue::Arrow, rest.len()));
    }
    let sentence = lead.rsplit(['.', ';', '|']).next()?;
    let mut back = words(sentence)
        .rev()
        .skip_while(|word| is_any(word, &["file", "files", "path", "the", "s"]));
    let last = back.next()?;
    let start = |word: &str| {
        before[..range_in(before, word).start]
            .trim_end_matches(['*', '_'])
            .len()
    };
    if is_any(last, &["output", "outputs"])
        || (is_any(last, &["out", "deliverable"]) && lead.ends_with(':'))
    {
        return Some((Cue::Label, start(last)));
    }
    let reach = match last {
        _ if is_any(last, &["write", "save", "create", "produce"]) => {
            return Some((Cue::Verb, start(last)));
        }
        _ if is_any(last, &["to", "into"]) => 8,
        _ if is_any(last, &["in", "as", "at", "under"]) => 3,
        _ => return None,
    };
    match back
        .take(reach)
        .enumerate()
        .find(|(_, word)| is_any(word, WRITE_VERBS))
    {
        Some((0, verb)) => Some((Cue::Verb, start(verb))),
        // The words between say what to write, so they are not part of the clause.
        Some(_) => Some((Cue::Verb, start(last))),
        None => is_any(last, &["into"]).then(|| (Cue::Verb, start(last))),
    }
}

/// A code span with no cue is the output if it ends a sentence that does not read it.
fn stands_alone(mention: &Mention<'_>, before: &str, after: &str) -> bool {
    let after = after.trim_start_matches(|c| is_padding(c) || c == ')');
    let set_off = before
        .trim_end()
        .ends_with(|c| is_dash(c) || matches!(c, '.' | '|'));
    let sentence = before.rsplit(['.', ';', '|']).next().unwrap_or(before);
    let is_read = words(sentence)
        .next_back()
        .is_some_and(|word| is_any(word, READ_CUES));
    mention.in_code
        && !mention.path().starts_with("sources/")
        && (after.is_empty() || after.starts_with(['.', '|']))
        && (set_off || !is_read)
}

/// `Output:` before a path of any other type, which the caller should see, if only to refuse it.
fn labelled_path(text: &str) -> Option<Clause> {
    memchr::memchr_iter(b':', text.as_bytes()).find_map(|colon| {
        let start = text[..colon]
            .trim_end_matches(is_padding)
            .len()
            .checked_sub("output".len())?;
        strip_prefix(text.get(start..)?, "output")?;
        let value = text[colon + 1..].trim_start_matches(|c| is_padding(c) || is_quote(c));
        let written = value.split(ends_path).next()?.trim_end_matches(['.', '*']);
        let rooted = ["/", "./", "../", "~/", "data/", "output/", ".git/"]
            .iter()
            .any(|root| written.starts_with(root));
        let is_path = rooted || (written.contains('/') && file_name(written).contains('.'));
        let mention = Mention {
            written,
            range: range_in(text, written),
            in_code: false,
        };
        is_path.then(|| Clause {
            path: mention.path(),
            range: start..mention.range.end,
            cue: Cue::Label,
        })
    })
}
