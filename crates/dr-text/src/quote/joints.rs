//! Where tokens belong together, so that a match may neither begin nor end between them.

use super::tokens::{Gap, Kind, Tokens, is_currency};

pub(super) const MAGNITUDES: [&str; 14] = [
    "hundred", "thousand", "million", "billion", "trillion", "mn", "bn", "lakh", "crore",
    "percent", "%", "‰", "°", "‱",
];
const HAN_NUMERALS: &str = "〇零一二两兩三四五六七八九十百千万萬亿億兆";
const COMPARISONS: [&str; 8] = ["<", ">", "≤", "≥", "≈", "~", "±", "=\u{338}"];

/// How many tokens before `index`, and after it, [`is_joined`] looks at.
pub(super) const REACH: usize = 2;

/// Whether the token at `index` belongs to the one before it.
pub(super) fn is_joined(tokens: &Tokens, index: usize) -> bool {
    let (Some(before), Some(right)) = (index.checked_sub(1), tokens.list.get(index)) else {
        return false;
    };
    if right.gap == Gap::Line {
        return false;
    }
    in_number(tokens, before, index) || (right.gap == Gap::None && in_word(tokens, before, index))
}

fn in_word(tokens: &Tokens, left: usize, right: usize) -> bool {
    let is_suffix = tokens.list[right].kind == Kind::Hyphen || tokens.text(right) == "+";
    (is_term(tokens, left) && (is_term(tokens, right) || is_suffix))
        || ties(tokens, left)
        || ties(tokens, right)
}

fn is_term(tokens: &Tokens, index: usize) -> bool {
    tokens
        .list
        .get(index)
        .is_some_and(|token| matches!(token.kind, Kind::Word | Kind::Number))
}

fn is_number(tokens: &Tokens, index: usize) -> bool {
    tokens
        .list
        .get(index)
        .is_some_and(|token| token.kind == Kind::Number)
}

/// Whether a number, or an amount such as `$5`, starts at `index`.
fn is_amount(tokens: &Tokens, index: usize) -> bool {
    is_number(tokens, index)
        || (tokens.text(index).starts_with(is_currency) && is_number(tokens, index + 1))
}

/// Whether the token at `index` makes one thing of its neighbours, as in `can't`, `mg/kg` or `10:30`.
fn ties(tokens: &Tokens, index: usize) -> bool {
    let (Some(left), Some(right)) = (index.checked_sub(1), tokens.list.get(index + 1)) else {
        return false;
    };
    let token = tokens.list[index];
    if token.gap != Gap::None || right.gap != Gap::None {
        return false;
    }
    let between_terms = is_term(tokens, left) && is_term(tokens, index + 1);
    match tokens.text(index) {
        "-" => {
            token.kind == Kind::Hyphen
                && (is_term(tokens, left) || tokens.text(left) == "%")
                && (is_term(tokens, index + 1) || is_amount(tokens, index + 1))
        }
        "'" | "/" | "_" | "&" => between_terms,
        "^" => is_term(tokens, left),
        ":" | "*" | "×" => is_number(tokens, left) && is_number(tokens, index + 1),
        _ => false,
    }
}

/// Whether both tokens are part of one quantity, with its sign, comparison, currency and magnitude.
fn in_number(tokens: &Tokens, left: usize, right: usize) -> bool {
    let (a, b) = (tokens.text(left), tokens.text(right));
    let (left_token, right_token) = (tokens.list[left], tokens.list[right]);
    let touching = right_token.gap == Gap::None;
    let is_han_numeral =
        |text: &str| text.starts_with(|c| !char::is_ascii(&c) && HAN_NUMERALS.contains(c));

    if left_token.kind == Kind::Minus {
        return true;
    }
    if left_token.kind == Kind::Number {
        let is_group = a.len() <= 3 && b.len() == 3 && right_token.gap == Gap::Space;
        let is_fraction = tokens.text(right + 1) == "/" && b.len() == 1;
        return MAGNITUDES.contains(&b)
            || is_han_numeral(b)
            || (touching && b.starts_with(is_currency))
            || (right_token.kind == Kind::Number && (is_group || is_fraction));
    }
    if is_han_numeral(b) {
        return touching && (is_han_numeral(a) || matches!(a, "负" | "負"));
    }
    if b == "=" {
        return touching && matches!(a, "<" | ">" | "!");
    }
    if !is_amount(tokens, right) && right_token.kind != Kind::Minus {
        return touching && a == "°" && right_token.kind == Kind::Word;
    }
    let is_block_quote = a == ">" && left_token.gap == Gap::Line && !touching;
    let ends_comparison = a == "=" && left > 0 && matches!(tokens.text(left - 1), "<" | ">" | "!");
    (COMPARISONS.contains(&a) && !is_block_quote)
        || ends_comparison
        || (touching && (a.starts_with(is_currency) || matches!(a, "+" | "负" | "負")))
        || (touching && left_token.kind == Kind::Word)
}
