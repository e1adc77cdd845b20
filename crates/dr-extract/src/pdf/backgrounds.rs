//! Telling a slide with a few words on a picture from a scan with a stamp.

use std::collections::HashMap;

use super::drawing::Drawing;
use super::page::Page;

/// The first page that has each picture behind its text.
#[derive(Debug, Default)]
pub(super) struct Backgrounds(HashMap<u128, usize>);

impl Backgrounds {
    /// A picture that an `earlier` page has too is no scan, on this page or on that one.
    pub(super) fn discount(&mut self, drawing: &mut Drawing, earlier: &mut [Page]) {
        if drawing.glyphs.is_empty() || !drawing.is_scan() {
            return;
        }
        let first = *self.0.entry(drawing.picture_key).or_insert(earlier.len());
        if let Some(page) = earlier.get_mut(first) {
            drawing.picture_share = 0.0;
            page.is_unread &= drawing.is_illegible();
        }
    }
}
