//! What typesetting adds to a sentence: raised note marks, and hyphens at the ends of lines.

/// Units that are squared or cubed, besides those of one or two letters.
const UNITS: [&str; 6] = ["sec", "yd", "inch", "mile", "sin", "cos"];
/// Each hyphen costs a pass over the source.
const MOST_HYPHENS: usize = 8;

fn is_raised_digit(c: char) -> bool {
    matches!(c, '⁰' | '¹' | '²' | '³' | '⁴'..='⁹')
}

/// The length of the raised digits that start `rest`, unless they may be a power.
///
/// Powers are taken to follow 10, one digit, a bracket, a symbol of one or two letters, or a unit.
/// Digits that start a word are an isotope's.
pub(super) fn note_mark(before: &str, rest: &str) -> Option<usize> {
    let last = before.chars().next_back()?;
    let base = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    let term = &before[base.len()..];
    let letters = term.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_power = match last {
        '0'..='9' if letters.is_empty() => term == "10" || term.len() == 1,
        'a'..='z' | 'A'..='Z' if !base.ends_with(char::is_alphabetic) => {
            letters.len() <= 2 || UNITS.contains(&letters)
        }
        ')' => matches!(rest.chars().next(), Some('²' | '³')),
        'α'..='ω' => before
            .chars()
            .rev()
            .nth(1)
            .is_none_or(|c| !c.is_alphabetic()),
        ' ' => rest
            .trim_start_matches(is_raised_digit)
            .starts_with(char::is_alphabetic),
        _ => last.is_whitespace() || is_raised_digit(last) || matches!(last, '⁻' | '⁺'),
    };
    let after = rest.trim_start_matches(|c| is_raised_digit(c) || matches!(c, ',' | '⁻'));
    let mark = rest[..rest.len() - after.len()].trim_end_matches([',', '⁻']);
    let joins_digits = rest[mark.len()..].starts_with(|c: char| c.is_ascii_digit());
    (!is_power && !joins_digits).then_some(mark.len())
}

/// `quote` without the hyphens that end a line, in it or in `source`. `None` if nothing changes.
///
/// Nothing tells `land-/lord` from `long-/term`, and one sentence can hold both.
pub(super) fn rejoined(source: &str, quote: &str) -> Option<String> {
    // Other converters give a drawn hyphen as a soft one, and a bullet as a private character.
    let is_private = |c: char| matches!(c, '\u{E000}'..='\u{F8FF}');
    let (typed, quote) = (
        quote,
        &quote.replace('\u{AD}', "-").replace(is_private, " "),
    );
    let (mut joined, mut from) = (String::new(), 0);
    for (at, _) in quote.match_indices('-').take(MOST_HYPHENS) {
        let (before, after) = (&quote[..at], &quote[at + 1..]);
        let next = after.trim_start();
        let left = &before[before.trim_end_matches(char::is_alphabetic).len()..];
        let right = &next[..next.len() - next.trim_start_matches(char::is_alphabetic).len()];
        if left.is_empty() || right.is_empty() {
            continue;
        }
        if next.len() < after.len() || source.contains(&format!("{left}-\n{right}")) {
            joined += &quote[from..at];
            from = quote.len() - next.len();
        }
    }
    Some(joined + &quote[from..]).filter(|joined| joined != typed)
}

#[cfg(test)]
mod tests {
    use crate::find_quote;

    #[test]
    fn a_note_mark_may_be_left_out_and_a_power_may_not() {
        for (source, quote, is_found) in [
            ("It has 250⁴ shops", "It has 250 shops", true),
            ("It has 250⁴ shops", "It has 2504 shops", false),
            ("as shown¹²,¹⁴, it grew", "as shown, it grew", true),
            ("as shown¹² it grew", "as shown12 it grew", true),
            ("Shen et al. ¹⁰³ show it", "Shen et al. show it", true),
            ("dated by ¹⁴C alone", "dated by C alone", false),
            ("It held 10⁶ cells", "It held 10^6 cells", true),
            ("It held 10⁶ cells", "It held 10 cells", false),
            ("It held 10¹² cells", "It held 10¹ cells", false),
            ("a flat of 80 m² in town", "a flat of 80 m in town", false),
        ] {
            assert_eq!(find_quote(source, quote).is_some(), is_found, "{quote}");
        }
    }

    #[test]
    fn each_hyphen_at_the_end_of_a_line_may_be_real_or_not() {
        let source = "The land-\nlord pays for long-\nterm repairs, and will resign.";
        assert!(find_quote(source, "The landlord pays for long-term repairs").is_some());
        assert!(find_quote(source, "long-term re- pairs").is_some());
        assert!(find_quote("• An acid-base fault", "\u{F0A7} An acid\u{AD}base fault").is_some());
        assert!(find_quote(source, "and will re-sign").is_none());
    }
}
