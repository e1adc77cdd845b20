//! Cutting a text into runs of digits, words and symbols.

use std::ops::Range;

use crate::script::{is_invisible, is_mark, is_unspaced};

/// The zero of each run of decimal digits that is read: ASCII, Arabic, Persian, Devanagari,
/// Bengali, Thai and full width.
const ZEROS: [u32; 7] = [0x30, 0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xFF10];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Digits,
    Word,
    /// Any other character, or one of a script without spaces.
    Symbol,
}

/// The white space before a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    None,
    /// One space that does not break, as between groups of digits.
    Narrow,
    Space,
    Wide,
}

struct Token {
    kind: Kind,
    gap: Gap,
    source: Range<usize>,
    folded: Range<usize>,
}

/// A text's tokens, without its addresses and its marks of emphasis. Past the end, each accessor
/// gives an empty answer, so that a parser can look ahead freely.
pub(super) struct Tokens<'a> {
    source: &'a str,
    folded: String,
    list: Vec<Token>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let mut folded = String::with_capacity(source.len());
        let mut list = Vec::<Token>::with_capacity((source.len() / 3 + 1).min(24));
        let (mut gap, mut end) = (Gap::Wide, 0);
        while let Some(c) = source[end..].chars().next() {
            let at = end;
            end += c.len_utf8();
            if matches!(c, '*' | '`' | '\\') || (!c.is_ascii() && is_invisible(c)) {
                continue;
            }
            if c.is_whitespace() {
                gap = match (gap, c) {
                    (Gap::None, '\u{A0}' | '\u{2009}' | '\u{202F}') => Gap::Narrow,
                    (Gap::None, ' ') => Gap::Space,
                    _ => Gap::Wide,
                };
                continue;
            }
            if matches!(c, 'h' | 'f')
                && let Some(length) = address(&source[at..])
            {
                end = at + length;
                continue;
            }
            let start = folded.len();
            let kind = if c.is_ascii_alphabetic() {
                // Most of a text is such words, so each is taken whole.
                end += source.as_bytes()[end..]
                    .iter()
                    .take_while(|it| it.is_ascii_alphabetic())
                    .count();
                folded.push_str(&source[at..end]);
                Kind::Word
            } else {
                fold(c, &mut folded)
            };
            match list.last_mut() {
                Some(last)
                    if kind != Kind::Symbol && last.kind == kind && last.source.end == at =>
                {
                    (last.source.end, last.folded.end) = (end, folded.len());
                }
                _ => list.push(Token {
                    kind,
                    gap,
                    source: at..end,
                    folded: start..folded.len(),
                }),
            }
            gap = Gap::None;
        }
        folded.make_ascii_lowercase();
        Self {
            source,
            folded,
            list,
        }
    }

    /// Makes these commas semicolons, so that no reader takes them for part of a number.
    pub(super) fn part_at(&mut self, commas: &[usize]) {
        for &at in commas {
            let start = self.list[at].folded.start;
            self.folded.replace_range(start..=start, ";");
        }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// In lower case, with ASCII digits and one kind of dash.
    pub(super) fn text(&self, at: usize) -> &str {
        self.list
            .get(at)
            .map_or("", |it| &self.folded[it.folded.clone()])
    }

    /// The text of the token before `at`.
    pub(super) fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    pub(super) fn written(&self, at: usize) -> &str {
        self.list
            .get(at)
            .map_or("", |it| &self.source[it.source.clone()])
    }

    pub(super) fn is(&self, at: usize, kind: Kind) -> bool {
        self.list.get(at).is_some_and(|it| it.kind == kind)
    }

    pub(super) fn digits(&self, at: usize) -> Option<&str> {
        self.is(at, Kind::Digits).then(|| self.text(at))
    }

    pub(super) fn gap(&self, at: usize) -> Gap {
        self.list.get(at).map_or(Gap::Wide, |it| it.gap)
    }

    /// Whether no space comes before the token.
    pub(super) fn touches(&self, at: usize) -> bool {
        self.gap(at) == Gap::None
    }

    /// The digits after the symbol at `at`, if it is one of `symbols` and has no space around it.
    pub(super) fn joined(&self, at: usize, symbols: &[&str]) -> Option<&str> {
        let joins = symbols.contains(&self.text(at)) && self.touches(at) && self.touches(at + 1);
        joins.then(|| self.digits(at + 1))?
    }

    /// `at`, or the next position if the token there is one of `optional`.
    pub(super) fn skip(&self, at: usize, optional: &[&str]) -> usize {
        at + usize::from(optional.contains(&self.text(at)))
    }

    /// The word before `at`, or before the hyphen there.
    pub(super) fn word_before(&self, at: usize) -> &str {
        self.word(at.wrapping_sub(1 + usize::from(self.before(at) == "-" && self.touches(at))))
    }

    /// The word at `at`, or after the hyphen there.
    pub(super) fn word_after(&self, at: usize) -> &str {
        self.word(at + usize::from(self.text(at) == "-" && self.touches(at)))
    }

    fn word(&self, at: usize) -> &str {
        if self.is(at, Kind::Word) {
            self.text(at)
        } else {
            ""
        }
    }

    /// The spaces and marks between the token and the one before it.
    pub(super) fn dropped_before(&self, at: usize) -> &str {
        match (self.list.get(at.wrapping_sub(1)), self.list.get(at)) {
            (Some(before), Some(token)) => &self.source[before.source.end..token.source.start],
            _ => "",
        }
    }

    /// The bytes that these tokens cover.
    pub(super) fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        match self.list.get(tokens) {
            Some([first, .., last]) => first.source.start..last.source.end,
            Some([only]) => only.source.clone(),
            _ => 0..0,
        }
    }
}

fn fold(c: char, to: &mut String) -> Kind {
    if c.is_ascii() {
        to.push(c);
        return if c.is_ascii_digit() {
            Kind::Digits
        } else {
            Kind::Symbol
        };
    }
    let digit = |zero: &u32| char::from_digit(u32::from(c).checked_sub(*zero)?, 10);
    if c.is_numeric()
        && let Some(digit) = ZEROS.iter().find_map(digit)
    {
        to.push(digit);
        return Kind::Digits;
    }
    if (c.is_alphabetic() && !is_unspaced(c)) || is_mark(c) {
        to.extend(c.to_lowercase());
        return Kind::Word;
    }
    to.push(match c {
        '\u{2010}'..='\u{2013}' | '−' | '－' => '-',
        '’' => '\'',
        '٫' | '．' => '.',
        '٬' => ',',
        '／' | '∕' => '/',
        '￡' => '£',
        '～' | '〜' => '~',
        '％' | '٪' => '%',
        '＄' => '$',
        '￥' => '¥',
        '⁄' => '/',
        _ => c,
    });
    Kind::Symbol
}

/// The length of the address that starts `text`.
fn address(text: &str) -> Option<usize> {
    let schemes = ["http://", "https://", "file:sources/"];
    let ends = |c: char| c.is_whitespace() || !c.is_ascii() || c == ')';
    (schemes.iter().any(|it| text.starts_with(it))).then(|| text.find(ends).unwrap_or(text.len()))
}
