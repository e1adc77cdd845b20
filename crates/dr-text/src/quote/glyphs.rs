//! Folding text to the characters that a reader sees, each with its place in the original.

use unicode_normalization::char::canonical_combining_class;

use super::furniture::{furniture, link_target};
use crate::script::{decompose, is_invisible, is_mark};

/// Unicode's own bound on a run of combining marks in stream-safe text.
const MAX_MARKS: usize = 30;
/// An indent this deep is no list's.
const MAX_INDENT: usize = 32;
/// The glyphs kept behind the reader: an indent, or all that one character folds to.
const BEHIND: usize = MAX_INDENT;
/// The glyphs folded ahead of it, so that no later mark can move the next few.
const AHEAD: usize = MAX_MARKS + 8;
const BATCH: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    AsWritten,
    /// Without its furniture.
    Reflowed,
}

/// A folded character. White space is `' '` or `'\n'`; a dash is `'-'`, `'−'` or `'—'`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Glyph {
    pub(super) c: char,
    pub(super) start: u32,
    pub(super) end: u32,
}

/// Where a glyph that starts a token comes from.
#[derive(Debug, Clone, Copy)]
pub(super) struct Origin {
    byte: u32,
    /// How many glyphs the same character gives before it.
    earlier: u8,
}

/// A text's glyphs, folded as they are read.
pub(super) struct Glyphs<'a> {
    text: &'a str,
    layout: Layout,
    folded_to: usize,
    near: Vec<Glyph>,
    next: usize,
}

impl<'a> Glyphs<'a> {
    /// Reads `text` from its start, or else from a place that an earlier reading passed.
    pub(super) fn new(text: &'a str, layout: Layout, from: Option<Origin>) -> Self {
        let mut glyphs = Self {
            text: &text[..text.floor_char_boundary(u32::MAX as usize)],
            layout,
            folded_to: 0,
            near: Vec::with_capacity(text.len().min(BEHIND + BATCH)),
            next: 0,
        };
        if let Some(origin) = from {
            // The character there was not dropped as a bullet, so it must not seem to start a line.
            push(&mut glyphs.near, '.', 0, 0);
            glyphs.folded_to = origin.byte as usize;
            glyphs.next = 1 + usize::from(origin.earlier);
        }
        glyphs.fold_more();
        glyphs
    }

    pub(super) fn current(&self) -> Option<Glyph> {
        self.near.get(self.next).copied()
    }

    /// The character a few glyphs on, or a space past the end.
    pub(super) fn peek(&self, ahead: usize) -> char {
        self.near
            .get(self.next + ahead)
            .map_or(' ', |glyph| glyph.c)
    }

    pub(super) fn origin(&self) -> Option<Origin> {
        let Glyph { start, end, .. } = self.current()?;
        let behind = self.near[..self.next].iter().rev();
        let earlier = behind.take_while(|glyph| glyph.end == end).count();
        Some(Origin {
            byte: start,
            earlier: earlier as u8,
        })
    }

    #[inline]
    pub(super) fn advance(&mut self) {
        self.next += 1;
        if self.next + AHEAD > self.near.len() && self.folded_to < self.text.len() {
            self.fold_more();
        }
    }

    /// Moves to the last of a run of ASCII letters, or part of the way, and gives the glyph there.
    /// The letters that it passes go to `word`, in lower case.
    #[inline]
    pub(super) fn spell_ascii(&mut self, word: &mut String) -> Option<Glyph> {
        let settled = self.near.len().saturating_sub(AHEAD);
        for pair in self.near.get(self.next..settled)?.windows(2) {
            if !(pair[0].c.is_ascii_alphabetic() && pair[1].c.is_ascii_alphabetic()) {
                break;
            }
            word.push(pair[0].c.to_ascii_lowercase());
            self.next += 1;
        }
        self.current()
    }

    fn fold_more(&mut self) {
        let passed = self.next.saturating_sub(BEHIND);
        self.near.drain(..passed);
        self.next -= passed;
        let (text, out, mut at) = (self.text, &mut self.near, self.folded_to);
        while out.len() < BEHIND + BATCH
            && let Some(&byte) = text.as_bytes().get(at)
        {
            if byte.is_ascii_alphanumeric() || byte == b' ' {
                push(out, char::from(byte), at, 1);
                at += 1;
            } else {
                at += fold_next(out, text, at, self.layout);
            }
        }
        self.folded_to = at;
    }
}

/// Folds what stands at `at`, and returns its length.
fn fold_next(out: &mut Vec<Glyph>, text: &str, at: usize, layout: Layout) -> usize {
    let (before, rest) = text.split_at(at);
    let c = rest.chars().next().unwrap_or(' ');
    if layout == Layout::Reflowed
        && let Some(length) = furniture(before, rest, || starts_line(out))
    {
        length
    } else if let Some(length) = markup(before, rest) {
        if separates(out, c, &rest[length..]) {
            push(out, ' ', at, length);
        }
        length
    } else {
        fold(out, c, before);
        c.len_utf8()
    }
}

fn push(out: &mut Vec<Glyph>, c: char, at: usize, length: usize) {
    out.push(Glyph {
        c,
        start: at as u32,
        end: (at + length) as u32,
    });
}

fn fold(out: &mut Vec<Glyph>, c: char, before: &str) {
    let mut emit = |c2: char| {
        push(out, c2, before.len(), c.len_utf8());
        order_marks(out);
    };
    let after_digit = before.ends_with(|c: char| c.is_ascii_digit());
    let after_number = before
        .strip_suffix(['.', ','])
        .map_or(after_digit, |before| {
            before.ends_with(|c: char| c.is_ascii_digit())
        });
    match c {
        _ if is_invisible(c) => return,
        // Decomposed, these would run into their neighbours: 10² is not 102, nor 1½ 11/2.
        '⁰' | '¹' | '²' | '³' | '⁴'..='⁹' | '⁻' if after_number => emit('^'),
        '₀'..='₉' if after_number => emit('_'),
        '¼'..='¾' | '⅐'..='⅞' if after_digit => emit(' '),
        '™' | '℠' => return emit(c),
        '″' => return emit('"'),
        '´' => return emit('\''),
        _ => {}
    }
    decompose(c, |part| emit(plain(part)));
}

fn plain(c: char) -> char {
    match c {
        '\n' | '\r' | '\u{C}' | '\u{2028}' | '\u{2029}' => '\n',
        _ if c.is_whitespace() || c.is_control() => ' ',
        '‘' | '’' | '‚' | '‛' | '′' | 'ʼ' | '‹' | '›' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '「' | '」' | '『' | '』' => '"',
        '\u{2010}'..='\u{2013}' => '-',
        '―' | '⸺' => '—',
        '⁄' => '/',
        '。' => '.',
        '、' => ',',
        _ => c,
    }
}

/// Moves the last glyph to its canonical place among the combining marks before it.
fn order_marks(out: &mut [Glyph]) {
    for at in (1..out.len()).rev().take(MAX_MARKS) {
        let (earlier, later) = (out[at - 1].c, out[at].c);
        let class = if is_mark(later) {
            canonical_combining_class(later)
        } else {
            0
        };
        if class == 0 || canonical_combining_class(earlier) <= class {
            break;
        }
        (out[at - 1].c, out[at].c) = (later, earlier);
    }
}

/// The length of the inline Markdown syntax that starts `rest`.
fn markup(before: &str, rest: &str) -> Option<usize> {
    let digit = |c: char| c.is_ascii_digit();
    let after = rest.get(1..)?;
    let is_markup = match rest.as_bytes().first()? {
        b'`' | b'[' => true,
        b']' => return Some(1 + link_target(after).unwrap_or(0)),
        b'!' => after.starts_with('[') && !before.ends_with(char::is_alphanumeric),
        b'\\' => after.starts_with(|c: char| c.is_ascii_punctuation()),
        b'*' => {
            let product = before.ends_with(digit) && after.starts_with(digit);
            let spaced_product = before.strip_suffix(' ').is_some_and(|s| s.ends_with(digit))
                && after
                    .strip_prefix(' ')
                    .is_some_and(|s| s.starts_with(digit));
            !product && !spaced_product
        }
        b'_' => {
            let before = before.strip_suffix('\\').unwrap_or(before);
            !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
        }
        _ => false,
    };
    is_markup.then_some(1)
}

/// Whether dropping markup would join things that it keeps apart, as in `1990.[2]` or `[a](x)[b](y)`.
fn separates(out: &[Glyph], markup: char, after: &str) -> bool {
    let previous = out.last().map_or(' ', |glyph| glyph.c);
    let next = after.chars().next().unwrap_or(' ');
    match markup {
        '[' if next.is_numeric() => previous.is_alphanumeric() || matches!(previous, '.' | ','),
        ']' => next == '[' || (previous.is_numeric() && next.is_alphanumeric()),
        _ => previous.is_numeric() && next.is_numeric(),
    }
}

fn starts_line(out: &[Glyph]) -> bool {
    let mut behind = out.iter().rev().take(MAX_INDENT);
    let indent = behind.find(|glyph| glyph.c != ' ');
    indent.map_or(out.len() < MAX_INDENT, |glyph| glyph.c == '\n')
}
