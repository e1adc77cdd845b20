//! The number of a release.

use super::figure::{Figure, Reading, Version};
use super::lexer::{Kind, Tokens};
use super::release::{Sense, sense};

const MOST_PARTS: usize = 16;
const PRE_RELEASES: [&str; 7] = ["alpha", "beta", "rc", "pre", "dev", "a", "b"];

/// The version that starts at `at`, if its digits can be nothing else, and the position after it.
pub(super) fn version(tokens: &Tokens<'_>, at: usize) -> Option<(Figure, usize)> {
    let first = tokens.digits(at)?;
    let is_prefixed = tokens.before(at) == "v" && tokens.touches(at);
    if !is_prefixed && tokens.joined(at + 1, &["."]).is_none() {
        return None;
    }
    let (mut parts, mut end) = (vec![first], at + 1);
    while parts.len() < MOST_PARTS
        && let Some(part) = tokens.joined(end, &["."])
    {
        parts.push(part);
        end += 2;
    }
    let is_grouped = parts[0].len() <= 3 && parts[1..].iter().all(|it| it.len() == 3);
    let suffix =
        pre_release(tokens, end).or_else(|| patch_letter(tokens, end).filter(|_| parts.len() > 2));
    let (pre_release, after) = suffix.unwrap_or((String::new(), end));
    let is_version =
        after > end || (parts.len() > 2 && !is_grouped) || sense(tokens, at, end) == Sense::Release;
    if !is_version && !is_prefixed {
        return None;
    }
    let reading = Reading::Version(Version::new(&parts, pre_release));
    let bytes = tokens.bytes(at - usize::from(is_prefixed)..after);
    Some((Figure::new(bytes, vec![reading]), after))
}

/// As in `1.1.1k`.
fn patch_letter(tokens: &Tokens<'_>, at: usize) -> Option<(String, usize)> {
    let is_letter = tokens.is(at, Kind::Word) && tokens.touches(at) && tokens.text(at).len() == 1;
    is_letter.then(|| (tokens.text(at).to_owned(), at + 1))
}

fn pre_release(tokens: &Tokens<'_>, at: usize) -> Option<(String, usize)> {
    let word = tokens.skip(at, &["-", "."]);
    let text = tokens.text(word);
    if !PRE_RELEASES.contains(&text) || !tokens.touches(at) || !tokens.touches(word) {
        return None;
    }
    let count = tokens.skip(word + 1, &["."]);
    match tokens.digits(count).filter(|_| tokens.touches(count)) {
        Some(digits) => Some((format!("{}{digits}", &text[..1]), count + 1)),
        // A letter alone is a magnitude: 2.5b.
        None => (text.len() > 1).then(|| (text[..1].to_owned(), word + 1)),
    }
}
