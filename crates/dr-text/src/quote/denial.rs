//! Telling a denial from a word that only looks like one, as in "not only", "No. 5" or a name.

use std::ops::Range;

/// How much of the text on either side of a word is looked at.
const MOST_LOOKED_AT: usize = 120;

/// What stands before and after `word` in the turns of phrase where it denies nothing.
#[rustfmt::skip]
fn phrases(word: &str) -> &'static [(&'static str, &'static str)] {
    match word {
        "not" => &[
            ("", "only"), ("", "least"), ("", "to mention"), ("", "-for-profit"),
            ("whether or", ""), ("but", "least"), ("if", "all"), ("if", "most"),
            ("if", "more"), ("more often than", ""),
        ],
        "no" => &[
            ("", "fewer than"), ("", "less than"), ("", "matter how"), ("", "matter what"),
            ("", "matter where"), ("", "matter who"), ("yes or", ""),
        ],
        "none" => &[("", "other than"), ("second to", "")],
        "nothing" => &[("", "short of"), ("", "less than")],
        "without" => &[("", "doubt"), ("", "a doubt"), ("", "question"), ("", "fail")],
        "fail" => &[("without", ""), ("", "-safe")],
        "never" => &[("", "-ending")],
        "false" => &[("true or", "")],
        "refuse" => &[("", "collection")],
        "unlikely" => &[("", "place"), ("", "places")],
        "nicht" => &[("", "nur")],
        "pas" => &[("", "seulement")],
        "不" => &[("", "仅"), ("", "僅"), ("", "但"), ("", "过"), ("", "断"), ("", "久")],
        "未" => &[("", "来"), ("", "來")],
        "无" => &[("", "论"), ("", "线")],
        "無" => &[("", "論"), ("", "線")],
        _ => &[],
    }
}

/// What a denying word does to an ellipsis that skips it.
pub(super) enum Denial {
    Denies,
    /// It may go, but only with so many tokens before and after it: "only" alone says the opposite
    /// of "not only".
    InPhrase {
        before: u32,
        after: u32,
    },
}

#[rustfmt::skip]
fn is_denying_word(token: &str) -> bool {
    matches!(
        token,
        "not" | "no" | "never" | "cannot" | "neither" | "nor" | "without" | "none" | "nobody"
            | "nothing" | "nowhere" | "hardly" | "scarcely" | "unable" | "unlikely" | "untrue"
            | "false" | "falsely" | "wrongly" | "deny" | "denies" | "denied" | "fails" | "failed"
            | "fail" | "failing" | "denying" | "refuse" | "refuses" | "refusing"
            | "reject" | "rejects" | "rejected" | "rejecting" | "except" | "excluding" | "rarely"
            | "seldom" | "barely" | "lack" | "lacks" | "lacked" | "lacking" | "keinerlei"
            | "refused" | "nicht" | "kein" | "keine" | "keinen" | "nie" | "ohne" | "pas" | "jamais"
            | "aucun" | "aucune" | "nunca" | "不" | "没" | "沒" | "未" | "无" | "無"
    )
}

/// What the folded `token` at these `bytes` of the source denies, if it may deny at all.
pub(super) fn denial(token: &str, source: &str, bytes: Range<usize>) -> Option<Denial> {
    if token == "t" {
        return is_contraction(source.get(..bytes.start)?).then_some(Denial::Denies);
    }
    if matches!(token, "decline" | "declines" | "declined" | "declining") {
        return is_refusal(source.get(bytes.end..)?).then_some(Denial::Denies);
    }
    if !is_denying_word(token) {
        return None;
    }
    let from = source.floor_char_boundary(bytes.start.saturating_sub(MOST_LOOKED_AT));
    let to = source.floor_char_boundary(bytes.end + MOST_LOOKED_AT);
    let before = source.get(from..bytes.start)?;
    let (word, after) = (source.get(bytes.clone())?, source.get(bytes.end..to)?);
    if (token == "no" && is_number_sign(before, word, after)) || is_in_address(before) {
        return None;
    }
    let harmless = phrase(before, token, after).or_else(|| name(before, word, after));
    Some(harmless.unwrap_or(Denial::Denies))
}

/// Whether a `t` after `before` ends a word such as `isn't`, with whatever apostrophe and markup.
fn is_contraction(before: &str) -> bool {
    let mut behind = before.chars().rev().take(8);
    let stem = behind.find(|c| c.is_ascii_alphanumeric() || c.is_whitespace());
    matches!(stem, Some('n' | 'N')) && !before.ends_with(['-', '/', '.', '&', '(', '='])
}

/// Whether the text after "declined" is as in "to comment", and not as in "to 5%".
fn is_refusal(after: &str) -> bool {
    let mut words = after[..after.floor_char_boundary(MOST_LOOKED_AT)].split_whitespace();
    words.next() == Some("to")
        && words
            .next()
            .is_some_and(|it| it.starts_with(char::is_alphabetic))
}

/// As in `pier No. 5`, `at no. 5` or `NO2`. A "no" that may be an answer ends its sentence, and the
/// number starts the next.
fn is_number_sign(before: &str, word: &str, after: &str) -> bool {
    let rest = after.strip_prefix('.').unwrap_or(after);
    let next = rest.trim_start();
    if !next.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    if next.len() == rest.len() || before.ends_with('(') {
        return true;
    }
    let words = before.rsplit(|c: char| !c.is_alphabetic());
    let is_answer = words
        .filter(|it| !it.is_empty())
        .take(3)
        .any(is_answering_word);
    let is_within = before
        .strip_suffix(' ')
        .is_some_and(|it| it.ends_with(|c: char| c.is_alphanumeric() || c == ','));
    match word {
        "No" => is_within && !is_answer,
        _ => after.starts_with('.') && matches!(last_word(before), Some("at" | "to" | "the")),
    }
}

fn is_answering_word(word: &str) -> bool {
    const STEMS: [&str; 8] = [
        "said", "say", "answer", "repl", "respon", "vot", "told", "verdict",
    ];
    let word = word.to_ascii_lowercase();
    STEMS.iter().any(|it| word.starts_with(it))
}

fn is_in_address(before: &str) -> bool {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"-./:_%?=&#".contains(byte);
    let start = &before[before.len() - before.bytes().rev().take_while(is_part).count()..];
    start.contains("://") || start.starts_with("www.")
}

fn phrase(before: &str, token: &str, after: &str) -> Option<Denial> {
    phrases(token).iter().find_map(|(lead, tail)| {
        let mut before = before;
        for word in lead.split_whitespace().rev() {
            let rest = before.trim_end();
            before = rest.get(..rest.len().checked_sub(word.len())?)?;
            let is_whole = !before.ends_with(char::is_alphanumeric);
            (is_whole && rest[before.len()..].eq_ignore_ascii_case(word)).then_some(())?;
        }
        let mut after = after;
        for word in tail.split_whitespace() {
            let (start, rest) = after.trim_start().split_at_checked(word.len())?;
            let is_whole = !word.is_ascii() || !rest.starts_with(char::is_alphanumeric);
            (is_whole && start.eq_ignore_ascii_case(word)).then_some(())?;
            after = rest;
        }
        // A hyphen is a token, and so is the word after it.
        let hyphens = tail.matches('-').count();
        let words = tail.split([' ', '-']).filter(|it| !it.is_empty()).count();
        Some(Denial::InPhrase {
            before: lead.split_whitespace().count() as u32,
            after: (words + hyphens) as u32,
        })
    })
}

/// As in "joined Doctors Without Borders". A headline has capitals too, but no ordinary words.
///
/// Labels and verdicts have them as well, so "Not Guilty" and "Never Use Indoors" are no names.
fn name(before: &str, word: &str, after: &str) -> Option<Denial> {
    if !is_capitalised(word) || matches!(word, "Not" | "No") {
        return None;
    }
    let (mut lead, mut words_before) = (before, 0);
    while let Some(last) = last_word(lead).filter(|it| is_capitalised(it)) {
        (lead, words_before) = (&lead[..lead.len() - 1 - last.len()], words_before + 1);
    }
    let (mut tail, mut words_after) = (after, 0);
    while let Some(next) = first_word(tail).filter(|it| is_capitalised(it)) {
        (tail, words_after) = (&tail[1 + next.len()..], words_after + 1);
    }
    let is_name = words_before > 0 && words_after > 0;
    let stops = ['\n', '.', ':', '|', '?', '!'];
    let sentence = [lead.rsplit(stops).next()?, tail.split(stops).next()?];
    let mut words = sentence.iter().flat_map(|it| it.split([' ', ',']));
    (is_name && words.any(is_ordinary)).then_some(Denial::InPhrase {
        before: words_before,
        after: words_after,
    })
}

/// The word that ends one space before the end of `text`.
fn last_word(text: &str) -> Option<&str> {
    (text.strip_suffix(' ')?.rsplit(|c: char| !c.is_alphabetic())).next()
}

fn first_word(text: &str) -> Option<&str> {
    (text.strip_prefix(' ')?.split(|c: char| !c.is_alphabetic())).next()
}

fn is_lower_case(word: &str) -> bool {
    !word.is_empty() && word.chars().all(char::is_lowercase)
}

fn is_capitalised(word: &str) -> bool {
    word.strip_prefix(char::is_uppercase)
        .is_some_and(is_lower_case)
}

/// Whether a headline would have given `word` a capital.
fn is_ordinary(word: &str) -> bool {
    const SMALL: [&str; 12] = [
        "with", "from", "that", "into", "over", "than", "upon", "about", "after", "against",
        "among", "between",
    ];
    word.len() > 3 && is_lower_case(word) && !SMALL.contains(&word)
}
