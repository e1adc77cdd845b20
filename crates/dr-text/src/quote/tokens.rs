//! Cutting glyphs into words, numbers and symbols.

use super::glyphs::{Glyph, Layout, glyphs};
use crate::script::{is_mark, is_unspaced, push_caseless};

/// Units that mean something else in another letter case: 5 mW is not 5 MW, nor 5 Mb 5 MB.
const CASED_UNITS: [&str; 9] = ["mW", "mWh", "mV", "mJ", "mPa", "mHz", "Mb", "Gb", "Tb"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// One character of a script without spaces.
    Character,
    Number,
    /// A minus before a number.
    Minus,
    /// One short dash, which may tie two words together.
    Hyphen,
    /// A long dash, or several.
    Dash,
    Symbol,
}

/// The white space before a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    Wide,
    Line,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) gap: Gap,
    /// Its bytes in the original text.
    pub(super) start: u32,
    pub(super) end: u32,
    /// Where its folded text ends; it starts where that of the token before ends.
    folded_end: usize,
}

#[derive(Debug, Default)]
pub(super) struct Tokens {
    pub(super) list: Vec<Token>,
    folded: String,
}

impl Tokens {
    pub(super) fn new(text: &str, layout: Layout) -> Self {
        let glyphs = glyphs(text, layout);
        let mut tokens = Self::default();
        let (mut at, mut gap) = (0, Gap::Line);
        while let Some(glyph) = glyphs.get(at) {
            let mut length = 1;
            gap = match glyph.c {
                '\n' => Gap::Line,
                ' ' if gap == Gap::None => Gap::Space,
                ' ' => gap.max(Gap::Wide),
                _ => {
                    let previous = at.checked_sub(1).map_or(' ', |before| glyphs[before].c);
                    let kind;
                    (kind, length) = classify(previous, &glyphs[at..]);
                    tokens.push(kind, gap, &glyphs[at..at + length]);
                    Gap::None
                }
            };
            at += length;
        }
        tokens
    }

    /// The folded text of a token, or nothing past the end.
    pub(super) fn text(&self, index: usize) -> &str {
        let Some(token) = self.list.get(index) else {
            return "";
        };
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.list[before].folded_end);
        &self.folded[start..token.folded_end]
    }

    fn push(&mut self, kind: Kind, gap: Gap, glyphs: &[Glyph]) {
        let (Some(first), Some(last)) = (glyphs.first(), glyphs.last()) else {
            return;
        };
        let chars = || glyphs.iter().map(|glyph| glyph.c);
        let after_number = self
            .list
            .last()
            .is_some_and(|token| token.kind == Kind::Number);
        match kind {
            Kind::Minus => self.folded.push('−'),
            Kind::Hyphen | Kind::Dash => self.folded.push('-'),
            // Quotation marks swap when a quote is nested; after a number they are feet and inches.
            Kind::Symbol if first.c == '"' && !after_number => self.folded.push('\''),
            Kind::Word if after_number && CASED_UNITS.iter().any(|u| u.chars().eq(chars())) => {
                self.folded.extend(chars());
            }
            _ => chars().for_each(|c| push_caseless(&mut self.folded, c)),
        }
        let folded_end = self.folded.len();
        self.list.push(Token {
            kind,
            gap,
            start: first.start,
            end: last.end,
            folded_end,
        });
    }
}

pub(super) fn is_currency(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '฿' | '\u{20A0}'..='\u{20CF}')
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_unspaced(c)
}

fn is_digit(c: char) -> bool {
    c.is_numeric() && !c.is_alphabetic()
}

/// The kind and length of the token that starts `rest`.
fn classify(previous: char, rest: &[Glyph]) -> (Kind, usize) {
    let at = |index: usize| rest.get(index).map_or(' ', |glyph| glyph.c);
    let run =
        |goes_on: &dyn Fn(usize) -> bool| 1 + (1..rest.len()).take_while(|&i| goes_on(i)).count();
    let is_dash = |c: char| matches!(c, '-' | '−' | '—');
    let follows_term = is_letter(previous)
        || is_digit(previous)
        || is_mark(previous)
        || matches!(previous, '%' | ')' | '.' | '°');
    let starts_number = |i: usize| is_digit(at(i)) || (at(i) == '.' && is_digit(at(i + 1)));

    let first = at(0);
    if is_digit(first) || (!follows_term && !is_unspaced(previous) && starts_number(0)) {
        let is_inner = |i: usize| matches!(at(i), '.' | ',' | '٫' | '٬') && is_digit(at(i + 1));
        (Kind::Number, run(&|i| is_digit(at(i)) || is_inner(i)))
    } else if is_letter(first) {
        (Kind::Word, run(&|i| is_letter(at(i)) || is_mark(at(i))))
    } else if is_dash(first) {
        let length = run(&|i| is_dash(at(i)));
        let before_number = starts_number(1) || (is_currency(at(1)) && starts_number(2));
        let spaced_minus = first == '−' && at(1) == ' ' && starts_number(2);
        if length > 1 || first == '—' {
            (Kind::Dash, length)
        } else if !follows_term && (before_number || spaced_minus) {
            (Kind::Minus, 1)
        } else {
            (Kind::Hyphen, 1)
        }
    } else {
        let kind = if is_unspaced(first) {
            Kind::Character
        } else {
            Kind::Symbol
        };
        (kind, run(&|i| is_mark(at(i))))
    }
}
