//! Writing raised and lowered characters so that they never join a number.

/// Where characters stand on their line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Baseline {
    #[default]
    Normal,
    Raised,
    Lowered,
}

const RAISED_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

pub(crate) fn is_raised_digit(c: char) -> bool {
    !c.is_ascii() && RAISED_DIGITS.contains(&c)
}

/// The number that raised digits spell.
pub(crate) fn raised_number(digits: &str) -> Option<u32> {
    digits.chars().try_fold(0_u32, |number, c| {
        let digit = RAISED_DIGITS.iter().position(|raised| *raised == c)?;
        number.checked_mul(10)?.checked_add(digit as u32)
    })
}

fn raised(c: char) -> Option<char> {
    match c {
        '0'..='9' => Some(RAISED_DIGITS[c as usize - '0' as usize]),
        '-' | '−' | '–' => Some('⁻'),
        '+' => Some('⁺'),
        ',' => Some(','),
        _ => None,
    }
}

/// Appends words to a text, and remembers the baseline of the last.
///
/// Raised numbers become Unicode superscripts: ten to the sixth is not 106, and a footnote to
/// "1990." does not make it 1990.2. Whatever else is off the line is written plainly, after a `^` or
/// `_` where two numbers would meet.
#[derive(Debug, Default)]
pub(crate) struct BaselineWriter {
    last: Baseline,
    /// Whether this raised stretch has had something with no superscript, such as the `[` of `[1]`.
    is_plain: bool,
}

impl BaselineWriter {
    /// Whether `word` is the next in a raised list such as `⁴,⁵`. With a space before it, it would
    /// seem to belong to the word that follows, and a quote could not leave it out.
    pub(crate) fn continues_marks(&self, text: &str, word: &str, baseline: Baseline) -> bool {
        (self.last, baseline) == (Baseline::Raised, Baseline::Raised)
            && word.chars().all(|c| raised(c).is_some())
            && text
                .strip_suffix(',')
                .is_some_and(|rest| rest.ends_with(is_raised_digit))
    }

    pub(crate) fn push(&mut self, text: &mut String, word: &str, baseline: Baseline) {
        let last = std::mem::replace(&mut self.last, baseline);
        self.is_plain &= last == baseline;
        if baseline == Baseline::Raised && !self.is_plain {
            if let Some(raised) = word.chars().map(raised).collect::<Option<String>>() {
                *text += &raised;
                return;
            }
            self.is_plain = true;
        }
        if last != baseline && word.starts_with(|c: char| c.is_ascii_digit()) {
            let number = text.strip_suffix(['.', ',']).unwrap_or(text);
            let after_number = number.ends_with(|c: char| c.is_ascii_digit());
            text.push_str(match baseline {
                Baseline::Raised if after_number => "^",
                Baseline::Lowered if after_number => "_",
                _ if text.ends_with(|c: char| c.is_ascii_digit() || is_raised_digit(c)) => " ",
                _ => "",
            });
        }
        *text += word;
    }
}
