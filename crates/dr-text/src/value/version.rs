//! The number of a release.

use super::figure::{Figure, Reading, Version};
use super::lexer::{Kind, Tokens};
use super::unit::{currency, magnitude, unit_after};

const MOST_PARTS: usize = 16;
const INTRODUCERS: [&str; 6] = ["v", "ver", "version", "versions", "release", "releases"];
const PRE_RELEASES: [&str; 7] = ["alpha", "beta", "rc", "pre", "dev", "a", "b"];
/// Words that take a capital at the start of a sentence or a label, and name no product.
const NOT_PRODUCTS: &str = "about around at approximately average cost from just mean nearly only \
    over price rated rating roughly score some the total under";
/// Units after which digits are a measure, whatever word comes before them.
const MEASURES: &str = "kg g mg lb lbs oz km m cm mm ft ml kw mw kwh ghz mhz metres meters miles \
    tonnes tons seconds minutes hours";

/// The version that starts at `at`, if its digits can be nothing else, and the position after it.
pub(super) fn version(tokens: &Tokens<'_>, at: usize) -> Option<(Figure, usize)> {
    let (mut parts, mut end) = (vec![tokens.digits(at)?], at + 1);
    while parts.len() < MOST_PARTS
        && let Some(part) = tokens.joined(end, &["."])
    {
        parts.push(part);
        end += 2;
    }
    let is_grouped = parts[0].len() <= 3 && parts[1..].iter().all(|it| it.len() == 3);
    let (pre_release, after) = pre_release(tokens, end).unwrap_or((String::new(), end));
    let label = at.wrapping_sub(1 + usize::from(tokens.before(at) == ":"));
    let is_version = match parts[..] {
        [_] => false,
        _ if INTRODUCERS.contains(&tokens.text(label)) => true,
        [_, minor] => after > end || (minor.len() <= 2 && follows_product(tokens, at, end)),
        _ => !is_grouped,
    };
    let is_prefixed = tokens.before(at) == "v" && tokens.touches(at);
    if !is_version && !is_prefixed {
        return None;
    }
    let reading = Reading::Version(Version::new(&parts, pre_release));
    let bytes = tokens.bytes(at - usize::from(is_prefixed)..after);
    Some((Figure::new(bytes, vec![reading]), after))
}

/// As in `Python 3.10`, which is not 3.1.
fn follows_product(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    let name = at.wrapping_sub(1);
    tokens.is(name, Kind::Word)
        && tokens.written(name).contains(char::is_uppercase)
        && !NOT_PRODUCTS.split(' ').any(|it| it == tokens.text(name))
        && tokens.before(end) != "00"
        && !MEASURES.split(' ').any(|it| it == tokens.text(end))
        && currency(tokens, name).is_none()
        && magnitude(tokens, end, false).is_none()
        && unit_after(tokens, end).is_none()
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
