//! Footnotes, which in HTML are short links to another place on the page.

use std::collections::HashMap;

use crate::document::{Document, Link, Note};

const MOST_ANCHORS: usize = 100_000;
const LONGEST_MARK: usize = 6;
const LONGEST_BODY: usize = 4096;

/// Where in the text each element with an `id` starts.
#[derive(Debug, Default)]
pub(super) struct Anchors(HashMap<String, usize>);

impl Anchors {
    pub(super) fn add(&mut self, id: String, start: usize) {
        if self.0.len() < MOST_ANCHORS {
            self.0.entry(id).or_insert(start);
        }
    }

    pub(super) fn notes(&self, document: &Document) -> Vec<Note> {
        let links = document.links.iter();
        Vec::from_iter(links.filter_map(|link| self.note(&document.text, link)))
    }

    fn note(&self, text: &str, link: &Link) -> Option<Note> {
        let start = *self.0.get(link.target.strip_prefix('#')?)?;
        let mark = &text[link.words.clone()];
        let is_mark = mark.chars().nth(LONGEST_MARK).is_none()
            && mark.contains(|c: char| c.is_numeric() || matches!(c, '*' | '†' | '‡' | '['));
        // A link that leads up the page is the way back from a note.
        if !is_mark || start < link.words.end {
            return None;
        }
        let rest = text[start..].trim_start_matches([' ', '\n', '|']);
        let start = text.len() - rest.len();
        let body = rest[..rest.floor_char_boundary(LONGEST_BODY)]
            .lines()
            .next()?;
        Some(Note {
            mark: link.words.clone(),
            body: start..start + body.len(),
        })
    }
}
