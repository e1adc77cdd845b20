//! A model's answer, without what was printed around it.

use std::borrow::Cow;

/// How models open and close their thinking when the server passes it on as text.
const THINKING: [(&str, &str); 10] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    // As `ollama run` prints it.
    ("Thinking...\n", "...done thinking."),
];

/// `reply` without the model's thinking and without terminal codes.
///
/// Thinking starts at the start of a line, outside any code fence. A tag that the answer only
/// quotes stays. Thinking that opens the reply and never ends leaves no answer.
///
/// ```
/// let reply = "<think>Perhaps 85.\nNo, it is broken.</think>\n\x1b[1mScore: 20\x1b[0m";
/// assert_eq!(dr_text::answer_only(reply), "Score: 20");
/// ```
pub fn answer_only(reply: &str) -> String {
    let plain = without_terminal_codes(reply);
    let mut answer = String::new();
    let (mut rest, mut is_fenced) = (&*plain, false);
    let mut unclosed = [false; THINKING.len()];
    let mut has_thought = false;
    while let Some(line) = rest.split_inclusive('\n').next() {
        let start = rest.trim_start_matches([' ', '\t']);
        let opened = THINKING
            .iter()
            .position(|(open, _)| start.starts_with(open));
        if let Some(kind) = opened.filter(|&kind| !is_fenced && !unclosed[kind]) {
            match after_closing(start, THINKING[kind].1) {
                Some(after) => {
                    (rest, has_thought) = (after.trim_start(), true);
                    continue;
                }
                None if answer.trim().is_empty() && !start.starts_with("Thinking") => {
                    return String::new();
                }
                None => unclosed[kind] = true,
            }
        }
        // Some chat templates put the opening tag in the prompt, so only the closing one shows.
        if let Some((before, after)) = line.split_once("</think>")
            && !is_within_a_sentence(before, after)
            && !(is_fenced || has_thought || ends_in_quotes(before) || before.contains("<think>"))
        {
            answer.clear();
            rest = rest[before.len() + "</think>".len()..].trim_start();
            has_thought = true;
            continue;
        }
        is_fenced ^= start.starts_with("```") || start.starts_with("~~~");
        answer.push_str(line);
        rest = &rest[line.len()..];
    }
    answer
}

/// What follows the first `tag` that is not merely named in backticks.
fn after_closing<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    text.match_indices(tag).find_map(|(at, _)| {
        let after = &text[at + tag.len()..];
        let is_named = text[..at].ends_with('`') && after.starts_with('`');
        (!is_named || after.starts_with("```")).then_some(after)
    })
}

/// Whether a tag stands as a word of the sentence around it.
fn is_within_a_sentence(before: &str, after: &str) -> bool {
    let goes_on = |c: char| c.is_lowercase() || ".,;)'".contains(c);
    !before.trim().is_empty()
        && before.ends_with([' ', '(', '\''])
        && after.trim_start_matches(' ').starts_with(goes_on)
}

fn ends_in_quotes(line: &str) -> bool {
    let unescaped = line.replace("\\\\", "").replace("\\\"", "");
    ['"', '`']
        .iter()
        .any(|&mark| unescaped.matches(mark).count() % 2 == 1)
}

/// `text` without the escape sequences that colour a terminal or move its cursor.
pub fn without_terminal_codes(text: &str) -> Cow<'_, str> {
    let Some((plain, mut rest)) = text.split_once('\x1b') else {
        return Cow::Borrowed(text);
    };
    let mut plain = plain.to_owned();
    loop {
        let (piece, more) = match rest.split_once('\x1b') {
            Some((piece, more)) => (piece, Some(more)),
            None => (rest, None),
        };
        plain.push_str(after_sequence(piece));
        match more {
            Some(more) => rest = more,
            None => return Cow::Owned(plain),
        }
    }
}

/// What is left of `piece`, which follows an escape and holds no other, by ECMA-48.
fn after_sequence(piece: &str) -> &str {
    let is_final = |c: char| ('0'..='~').contains(&c);
    let body = match piece.strip_prefix('[') {
        Some(control) => control.trim_start_matches(|c| (' '..='?').contains(&c)),
        None if piece.starts_with([']', 'P', '_', '^']) => {
            // A string, such as a title or a link, runs to a bell or the next escape.
            let end = piece.find(['\x07', '\n']).unwrap_or(piece.len());
            return piece[end..].trim_start_matches('\x07');
        }
        None => piece.trim_start_matches(|c| (' '..='/').contains(&c)),
    };
    body.strip_prefix(is_final).unwrap_or(body)
}
