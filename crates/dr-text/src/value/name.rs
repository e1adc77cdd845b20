//! Numbers that are part of a name: `A320`, `5G`, "Phase III".

use super::decimal::Decimal;
use super::figure::{Figure, Form, Reading, Side, Standing};
use super::lexer::{Kind, Tokens};
use super::magnitude::magnitude;
use super::phrase::is_the_point;

/// Letters that only say what a number is of, as in `FY2020`, `Q3` or `p12`.
fn is_label(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_half_year = tokens.before(at) == "h"
        && matches!(tokens.text(at), "1" | "2")
        && !(tokens.touches(at + 1) && tokens.is(at + 1, Kind::Word));
    is_half_year
        || matches!(tokens.before(at), "fy" | "cy" | "q" | "no" | "nr" | "vol")
            && tokens.written(at - 1) != "NO"
        || matches!(tokens.written(at.wrapping_sub(1)), "p" | "pp" | "c" | "ca")
}

fn follows_letters(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.is(at, Kind::Digits)
        && tokens.touches(at)
        && tokens.is(at.wrapping_sub(1), Kind::Word)
        && !is_label(tokens, at)
}

/// Whether the digits in `at..end` mean nothing without the letters before them.
pub(super) fn is_code(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    if end != at + 1 || !follows_letters(tokens, at) {
        return false;
    }
    let (letters, digits) = (tokens.before(at), tokens.text(at));
    let is_year = digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
    // Rand and naira.
    let is_money = matches!(letters, "r" | "n")
        && (digits.len() > 2 || magnitude(tokens, end, true).is_some());
    let is_product = letters == "x" && tokens.is(at.wrapping_sub(2), Kind::Digits);
    letters.len() <= 3 && !is_year && !is_money && !is_product
}

/// Whether the name with digits at `at` is an ordinary word, which a source may put another way.
fn is_common_word(tokens: &Tokens<'_>, at: usize) -> bool {
    let has_tail = tokens.touches(at + 1) && tokens.is(at + 1, Kind::Word);
    match (tokens.before(at), tokens.text(at)) {
        (_, "2") if has_tail => true,
        ("co" | "o" | "no" | "so", "2") | ("ch", "4") | ("web", "3") | ("k", "8") | ("i", "18") => {
            true
        }
        (_, "2" | "3") => matches!(
            tokens.written(at.wrapping_sub(1)),
            "m" | "km" | "cm" | "mm" | "ft"
        ),
        _ => false,
    }
}

/// Marks the figure in `at..end` if it is part of a name.
pub(super) fn mark_name(figure: &mut Figure, tokens: &Tokens<'_>, at: usize, end: usize) {
    let stated_if = |is_stated, side| match is_stated {
        true => Standing::StatedInValue,
        false => Standing::Incidental(Some(side)),
    };
    let disease = tokens.word_before(at);
    if matches!((disease, tokens.text(at)), ("covid", "19") | ("cov", "2")) {
        (figure.form, figure.standing) = (Form::Code, Standing::Incidental(None));
    } else if follows_letters(tokens, at) {
        let is_telling = tokens.text(at).len() > 1 || is_the_point(tokens, at - 1, end);
        figure.range = tokens.bytes(at - 1..end);
        figure.standing = stated_if(is_telling && !is_common_word(tokens, at), Side::Before);
        if is_code(tokens, at, end) {
            figure.form = Form::Code;
        }
    } else if end == at + 1 && tokens.touches(end) && matches!(tokens.written(end), "D" | "G") {
        let is_telling = tokens.text(end) == "g" && is_the_point(tokens, at, end + 1);
        figure.range = tokens.bytes(at..end + 1);
        figure.standing = stated_if(is_telling, Side::After);
    }
}

#[rustfmt::skip]
fn is_ranked(word: &str) -> bool {
    matches!(
        word,
        "phase" | "stage" | "type" | "class" | "grade" | "tier" | "level" | "part" | "volume"
            | "chapter" | "title" | "article" | "schedule" | "division" | "category" | "/"
    )
}

/// The Roman numeral below forty at `at`.
pub(super) fn roman(tokens: &Tokens<'_>, at: usize) -> Option<Figure> {
    const ONES: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    let written = tokens.written(at);
    let ones = written.trim_start_matches('X');
    let tens = written.len() - ones.len();
    let value = 10 * tens + ONES.iter().position(|it| *it == ones)?;
    let (is_ranked, is_alone) = (is_ranked(tokens.before(at)), tokens.len() == 1);
    // One letter is more often a word or an initial.
    let is_numeral = is_ranked || written.len() > 1 || tokens.before(at) == "war";
    if !is_numeral || !(1..40).contains(&value) {
        return None;
    }
    let reading = Reading::Number(Decimal::whole(value as u128), None);
    let mut figure = Figure::new(tokens.bytes(at..at + 1), vec![reading]);
    figure.note_neighbours(tokens, at, at + 1);
    figure.standing = match is_ranked || is_alone {
        true => Standing::StatedInValue,
        false => Standing::Incidental(Some(Side::Before)),
    };
    if !is_ranked && !is_alone {
        figure.form = Form::Code;
    }
    Some(figure)
}
