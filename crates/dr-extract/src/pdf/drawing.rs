use super::glyph::Glyph;

/// A scan may carry this much real text: a stamp, a page number, a line from the scanner.
const MOST_GLYPHS_ON_A_SCAN: usize = 150;
/// A page with no text and this many curves may have letters that were turned into outlines.
pub(super) const CURVES_OF_A_LINE: usize = 300;

/// What a page draws.
#[derive(Debug, Default)]
pub(super) struct Drawing {
    pub(super) glyphs: Vec<Glyph>,
    pub(super) links: Vec<String>,
    pub(super) comments: Vec<String>,
    pub(super) size: (f32, f32),
    /// The pixels to a point of the largest picture.
    pub(super) picture_resolution: f64,
    /// What tells that picture from others.
    pub(super) picture_key: u128,
    /// The share of the page that pictures cover.
    pub(super) picture_share: f64,
    /// How many glyphs have no character, or only a guessed one.
    pub(super) unknown: usize,
    pub(super) curves: usize,
}

impl Drawing {
    /// Whether its words, if it has any, are in pictures.
    pub(super) fn is_scan(&self) -> bool {
        match self.glyphs.len() {
            0 => self.picture_share > 0.02,
            count => count <= MOST_GLYPHS_ON_A_SCAN && self.picture_share > 0.6,
        }
    }

    /// Whether its words are shapes that stand for no known characters.
    pub(super) fn is_illegible(&self) -> bool {
        self.unknown * 3 > self.glyphs.len()
            || (self.glyphs.is_empty() && self.curves > CURVES_OF_A_LINE)
    }
}
