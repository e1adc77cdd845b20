//! What an ellipsis may not skip: a denial, or the start of a paragraph.

use std::ops::Range;

use super::denial::{Denial, denial};

/// How much of a line is looked at.
const MOST_LOOKED_BACK: usize = 200;

/// Where those are among a source's tokens, in ascending order.
#[derive(Debug, Clone, Default)]
pub(super) struct Barriers {
    denials: Vec<u32>,
    paragraphs: Vec<u32>,
    /// Each word that denies nothing as long as these tokens around it go with it.
    phrases: Vec<(u32, Range<u32>)>,
}

impl Barriers {
    /// Notes the token at `position`, by its folded text and its bytes in the source.
    pub(super) fn note_token(
        &mut self,
        position: u32,
        token: &str,
        source: &str,
        bytes: Range<usize>,
    ) {
        match denial(token, source, bytes) {
            Some(Denial::Denies) => self.denials.push(position),
            Some(Denial::InPhrase { before, after }) => {
                let phrase = position.saturating_sub(before)..position.saturating_add(after + 1);
                self.phrases.push((position, phrase));
            }
            None => {}
        }
    }

    /// Notes that the token at `position`, and at `byte` of the source, is the first on its line.
    pub(super) fn note_line(&mut self, position: u32, source: &str, byte: usize) {
        if starts_paragraph(source, byte) {
            self.paragraphs.push(position);
        }
    }

    pub(super) fn forbid(&self, skipped: Range<u32>) -> bool {
        let next = |places: &[u32]| {
            places
                .get(places.partition_point(|at| *at < skipped.start))
                .copied()
        };
        next(&self.denials).is_some_and(|at| at < skipped.end)
            || next(&self.paragraphs).is_some_and(|at| at <= skipped.end)
            || self.cuts_phrase(skipped)
    }

    /// Only the first and the last of the phrases can reach past the skip.
    fn cuts_phrase(&self, skipped: Range<u32>) -> bool {
        let count = |end: u32| self.phrases.partition_point(|(at, _)| *at < end);
        let within = self
            .phrases
            .get(count(skipped.start)..count(skipped.end))
            .unwrap_or_default();
        within
            .first()
            .is_some_and(|(_, it)| it.start < skipped.start)
            || within.last().is_some_and(|(_, it)| it.end > skipped.end)
    }
}

fn starts_paragraph(source: &str, byte: usize) -> bool {
    let from = source.floor_char_boundary(byte.saturating_sub(MOST_LOOKED_BACK));
    let before = &source[from..byte];
    let Some(line_end) = before.rfind(['\n', '\r']) else {
        return true;
    };
    let above = &before[..line_end];
    let above = match before[line_end..].starts_with('\n') {
        true => above.strip_suffix('\r').unwrap_or(above),
        false => above,
    };
    let above = above.rsplit(['\n', '\r']).next().unwrap_or_default();
    let line = source[from + line_end + 1..].trim_start_matches([' ', '\t', '>']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = (1..=2).contains(&(line.len() - after_number.len()))
        && [". ", ") "].iter().any(|it| after_number.starts_with(it));
    above.chars().all(|c| c.is_whitespace() || c == '>')
        || above.contains(" | ")
        || is_numbered
        || ["- ", "* ", "+ ", "• ", "# ", "##", "|"]
            .iter()
            .any(|it| line.starts_with(it))
}
