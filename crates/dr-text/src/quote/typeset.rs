//! What typesetting adds to a sentence: raised note marks, and hyphens at the ends of lines.

use unicode_normalization::UnicodeNormalization;

/// Units that are squared or cubed, besides those of one or two letters.
const UNITS: [&str; 6] = ["sec", "yd", "inch", "mile", "sin", "cos"];
/// Each hyphen costs a pass over the source.
const MOST_HYPHENS: usize = 8;
/// Each hyphen that may be real or not doubles the look-ups.
const MOST_DOUBTS: u32 = 3;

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

/// Other ways to spell `quote`: without the hyphens that end a line, in it or in `source`.
///
/// Nothing tells `land-/lord` from `long-/term`, and one sentence can hold both.
pub(super) fn respellings(source: &str, typed: &str) -> Vec<String> {
    // Other converters give a drawn hyphen as a soft one, and a bullet as a private character.
    let is_private = |c: char| matches!(c, '\u{E000}'..='\u{F8FF}');
    let quote = with_accents_on_letters(&typed.replace('\u{AD}', "-").replace(is_private, " "));
    let quote = with_ligatures(&quote);
    let mut quotes = vec![without_gaps_before_minus(&quote), quote];
    quotes.dedup();
    let spellings = quotes.iter().flat_map(|quote| rejoined(source, quote));
    Vec::from_iter(spellings.filter(|spelling| spelling != typed))
}

fn rejoined(source: &str, quote: &str) -> Vec<String> {
    // Each break, with a bit of its own if the source also has those words with a hyphen.
    let (mut breaks, mut doubts) = (Vec::new(), 0);
    for (count, (at, _)) in quote.match_indices('-').enumerate() {
        let (before, after) = (&quote[..at], &quote[at + 1..]);
        let next = after.trim_start();
        let left = &before[before.trim_end_matches(char::is_alphabetic).len()..];
        let right = &next[..next.len() - next.trim_start_matches(char::is_alphabetic).len()];
        let has =
            |gap: &str| count < MOST_HYPHENS && source.contains(&format!("{left}-{gap}{right}"));
        if !left.is_empty() && !right.is_empty() && (next.len() < after.len() || has("\n")) {
            let is_doubtful = doubts < MOST_DOUBTS
                && (has("") || has(" ") || (next.len() < after.len() && has("\n")));
            breaks.push((
                at..quote.len() - next.len(),
                u32::from(is_doubtful) << doubts,
            ));
            doubts += u32::from(is_doubtful);
        }
    }
    let spellings = (0..1 << doubts).map(|kept: u32| {
        let mut joined = quote.to_owned();
        for (hyphen, _) in breaks.iter().rev().filter(|(_, bit)| kept & bit == 0) {
            joined.replace_range(hyphen.clone(), "");
        }
        joined
    });
    spellings.collect()
}

/// Other converters take the slant of an italic capital for a space: `N −1` for `N−1`.
fn without_gaps_before_minus(quote: &str) -> String {
    let mut text = String::new();
    for c in quote.chars() {
        let mut before = text.chars().rev();
        if c == '−'
            && before.next() == Some(' ')
            && before.next().is_some_and(|c| c.is_ascii_uppercase())
            && !before.next().is_some_and(char::is_alphabetic)
        {
            text.pop();
        }
        text.push(c);
    }
    text
}

/// Other converters give the ligatures, quotation marks and dashes of TeX's bitmap fonts by their codes.
fn with_ligatures(quote: &str) -> String {
    // Outside a word, the ring is a degree sign.
    let is_in_word = |at: usize| {
        quote[..at].ends_with(char::is_alphabetic)
            && quote[at + '˚'.len_utf8()..].starts_with(char::is_lowercase)
    };
    String::from_iter(quote.char_indices().map(|(at, c)| match c {
        '˚' if !is_in_word(at) => c,
        '\u{1B}' | '˙' => 'ﬀ',
        '\u{1C}' | '˝' => 'ﬁ',
        '\u{1D}' | '˛' => 'ﬂ',
        '\u{1E}' | '˚' => 'ﬃ',
        '\u{1F}' => 'ﬄ',
        '\u{10}' | '\u{11}' => '"',
        '\u{15}' | '\u{16}' => '–',
        c => c,
    }))
}

/// TeX draws an accent before its letter, and other converters leave it there: `M¨oller`.
fn with_accents_on_letters(quote: &str) -> String {
    let (mut text, mut chars) = (String::new(), quote.chars().peekable());
    while let Some(c) = chars.next() {
        let mark = match c {
            '´' => Some('\u{301}'),
            'ˆ' => Some('\u{302}'),
            '˜' => Some('\u{303}'),
            '¯' => Some('\u{304}'),
            '¨' => Some('\u{308}'),
            'ˇ' => Some('\u{30C}'),
            '\u{300}'..='\u{338}' if text.ends_with(' ') => Some(c),
            _ => None,
        };
        let takes_it = |next: &char| next.is_alphabetic() || (c == '\u{338}' && *next == '=');
        match mark.and_then(|mark| Some([chars.next_if(takes_it)?, mark])) {
            Some(accented) => text.extend(accented.into_iter().nfc()),
            None => text.push(c),
        }
    }
    text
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

    #[test]
    fn a_hyphen_that_ends_a_line_elsewhere_may_be_real_here() {
        let source = "It surpasses the Google-based one. A Google-\nbased search is slow.";
        assert!(find_quote(source, "It sur- passes the Google-based one").is_some());
    }

    #[test]
    fn a_variable_may_stand_apart_from_its_minus() {
        assert!(find_quote("times x(N−1)W here", "times x(N −1)W here").is_some());
        assert!(find_quote("at GMT−5 today", "at GMT 5 today").is_none());
    }

    #[test]
    fn a_ligature_may_be_given_by_its_code() {
        assert!(find_quote("a significant effect", "a signi\u{1C}cant e˙ect").is_some());
    }

    #[test]
    fn a_degree_sign_is_no_ligature() {
        let source = "50˚C for the land-\nlord and a long-\nterm trial";
        assert!(find_quote(source, "50˚C for the landlord and a long-term trial").is_some());
        assert!(find_quote("the head office", "the head o˚ce").is_some());
    }

    #[test]
    fn an_accent_may_stand_before_its_letter() {
        assert!(find_quote("by Niels Möller", "by Niels M¨oller").is_some());
        assert!(find_quote("of degree d ≠ D", "of degree d \u{338}= D").is_some());
        assert!(find_quote("of degree d = D", "of degree d \u{338}= D").is_none());
    }
}
