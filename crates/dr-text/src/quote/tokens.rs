//! Cutting glyphs into words, numbers and symbols.

use super::glyphs::{Glyphs, Layout, Origin};
use crate::script::{is_mark, is_unspaced, push_caseless};

/// Units that mean something else in another letter case: 5 mW is not 5 MW, nor 5 Mb 5 MB.
pub(super) const CASED_UNITS: [&str; 9] = ["mW", "mWh", "mV", "mJ", "mPa", "mHz", "Mb", "Gb", "Tb"];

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) gap: Gap,
    /// Its bytes in the original text.
    pub(super) start: u32,
    pub(super) end: u32,
}

/// What a token's reading depends on, of all that comes before it.
#[derive(Debug, Clone, Copy)]
struct Past {
    previous: char,
    gap: Gap,
    after_number: bool,
}

/// The start of a token, from which reading can be taken up again.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bookmark(Origin, Past);

/// Reads a text a token at a time, and keeps only the last.
pub(super) struct Lexer<'a> {
    glyphs: Glyphs<'a>,
    past: Past,
    folded: String,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, layout: Layout, from: Option<Bookmark>) -> Self {
        let start = Past {
            previous: ' ',
            gap: Gap::Line,
            after_number: false,
        };
        let mut lexer = Self {
            glyphs: Glyphs::new(text, layout, from.map(|bookmark| bookmark.0)),
            past: from.map_or(start, |bookmark| bookmark.1),
            folded: String::new(),
        };
        lexer.skip_gap();
        lexer
    }

    /// Where the next token starts, if there is one.
    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        Some(Bookmark(self.glyphs.origin()?, self.past))
    }

    /// The next token, and its folded text.
    pub(super) fn read(&mut self) -> Option<(Token, &str)> {
        let first = self.glyphs.current()?;
        let kind = classify(self.past.previous, &self.glyphs);
        let after_number = self.past.after_number;
        let stand_in = match kind {
            Kind::Minus => Some('−'),
            Kind::Hyphen | Kind::Dash => Some('-'),
            // Quotation marks swap when a quote is nested; after a number they are feet and inches.
            Kind::Symbol if first.c == '"' && !after_number => Some('\''),
            _ => None,
        };
        let keeps_case = kind == Kind::Word && after_number && is_cased_unit(&self.glyphs);
        self.folded.clear();
        self.folded.extend(stand_in);
        let mut last = first;
        loop {
            if kind == Kind::Word && !keeps_case {
                last = self.glyphs.spell_ascii(&mut self.folded).unwrap_or(last);
            }
            if keeps_case {
                self.folded.push(last.c);
            } else if stand_in.is_none() {
                push_caseless(&mut self.folded, last.c);
            }
            self.glyphs.advance();
            match self.glyphs.current() {
                Some(glyph) if goes_on(kind, glyph.c, &self.glyphs) => last = glyph,
                _ => break,
            }
        }
        let token = Token {
            kind,
            gap: self.past.gap,
            start: first.start,
            end: last.end,
        };
        self.past = Past {
            previous: last.c,
            gap: Gap::None,
            after_number: kind == Kind::Number,
        };
        self.skip_gap();
        Some((token, &self.folded))
    }

    fn skip_gap(&mut self) {
        while let Some(glyph) = self.glyphs.current() {
            self.past.gap = match glyph.c {
                '\n' => Gap::Line,
                ' ' if self.past.gap == Gap::None => Gap::Space,
                ' ' => self.past.gap.max(Gap::Wide),
                _ => return,
            };
            self.past.previous = glyph.c;
            self.glyphs.advance();
        }
    }
}

/// The tokens of a quote, or of a stretch of a source.
#[derive(Debug, Default)]
pub(super) struct Tokens {
    pub(super) list: Vec<Token>,
    folded: String,
    /// Where each token's folded text ends; it starts where that of the token before ends.
    ends: Vec<usize>,
}

impl Tokens {
    /// The next `count` tokens, or as many as there are.
    pub(super) fn take(mut lexer: Lexer<'_>, count: usize) -> Self {
        let mut tokens = Self::default();
        while tokens.list.len() < count
            && let Some((token, text)) = lexer.read()
        {
            tokens.list.push(token);
            tokens.folded.push_str(text);
            tokens.ends.push(tokens.folded.len());
        }
        tokens
    }

    /// The folded text of a token, or nothing past the end.
    pub(super) fn text(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else {
            return "";
        };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.folded[start..end]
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

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '−' | '—')
}

fn is_cased_unit(rest: &Glyphs<'_>) -> bool {
    CASED_UNITS.iter().any(|unit| {
        unit.char_indices().all(|(at, c)| rest.peek(at) == c)
            && !goes_on(Kind::Word, rest.peek(unit.len()), rest)
    })
}

/// The kind of the token that starts `rest`.
fn classify(previous: char, rest: &Glyphs<'_>) -> Kind {
    let at = |index: usize| rest.peek(index);
    let follows_term = || {
        is_letter(previous)
            || is_digit(previous)
            || is_mark(previous)
            || matches!(previous, '%' | ')' | '.' | '°')
    };
    let starts_number = |i: usize| is_digit(at(i)) || (at(i) == '.' && is_digit(at(i + 1)));

    let first = at(0);
    if is_digit(first) || (starts_number(0) && !follows_term() && !is_unspaced(previous)) {
        Kind::Number
    } else if is_letter(first) {
        Kind::Word
    } else if is_dash(first) {
        let before_number = starts_number(1) || (is_currency(at(1)) && starts_number(2));
        let spaced_minus = first == '−' && at(1) == ' ' && starts_number(2);
        if is_dash(at(1)) || first == '—' {
            Kind::Dash
        } else if !follows_term() && (before_number || spaced_minus) {
            Kind::Minus
        } else {
            Kind::Hyphen
        }
    } else if is_unspaced(first) {
        Kind::Character
    } else {
        Kind::Symbol
    }
}

/// Whether `c`, which starts `rest`, belongs to the token before it.
#[inline]
fn goes_on(kind: Kind, c: char, rest: &Glyphs<'_>) -> bool {
    match kind {
        Kind::Word => is_letter(c) || is_mark(c),
        Kind::Number => {
            is_digit(c) || (matches!(c, '.' | ',' | '٫' | '٬') && is_digit(rest.peek(1)))
        }
        Kind::Dash => is_dash(c),
        Kind::Minus | Kind::Hyphen => false,
        Kind::Character | Kind::Symbol => is_mark(c),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rest(mut lexer: Lexer<'_>) -> Vec<(Token, String)> {
        std::iter::from_fn(|| lexer.read().map(|(token, text)| (token, text.to_owned()))).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..Default::default() })]

        #[test]
        fn reading_from_a_bookmark_gives_the_same_tokens(
            text in "(mW|word| {30,34}|\\]\\(x\\)|[-+>#\\[\\]*_.,\"$5 \n²½…ﷺ¨中\u{301}\u{323}\u{307}i]){0,160}",
            layout in prop::sample::select(&[Layout::AsWritten, Layout::Reflowed][..]),
        ) {
            let all = rest(Lexer::new(&text, layout, None));
            let mut lexer = Lexer::new(&text, layout, None);
            for at in 0..all.len() {
                prop_assert_eq!(&rest(Lexer::new(&text, layout, lexer.bookmark()))[..], &all[at..]);
                lexer.read();
            }
        }
    }
}
