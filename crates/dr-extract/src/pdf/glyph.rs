/// How many directions of writing are told apart.
pub(super) const TURNS: u8 = 36;

/// A drawn character. Lengths are in points.
///
/// Positions are in the frame of the glyph's own direction: `x` runs along the writing, and `y`
/// from one line to the next. So a turned page is laid out like any other.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Glyph {
    pub(super) first: char,
    /// The rest of a ligature, or the marks on a letter.
    pub(super) rest: Option<Box<str>>,
    pub(super) x: f32,
    /// The baseline.
    pub(super) y: f32,
    pub(super) width: f32,
    pub(super) size: f32,
    /// The direction of writing, in steps of a full turn over [`TURNS`].
    pub(super) turn: u8,
    /// An index into the page's links.
    pub(super) link: Option<u16>,
    /// Whether it belongs to a form field or another annotation.
    pub(super) is_filled_in: bool,
    /// Whether a space character was drawn just before it.
    pub(super) follows_space: bool,
    /// Whether it starts a part of a formula, such as a denominator.
    pub(super) follows_jump: bool,
}

impl Glyph {
    pub(super) fn space() -> Self {
        Self {
            first: ' ',
            ..Self::default()
        }
    }

    pub(super) fn right(&self) -> f32 {
        self.x + self.width
    }

    pub(super) fn set_text(&mut self, text: &str) {
        let mut chars = text.chars();
        self.first = chars.next().unwrap_or(' ');
        self.rest = Some(chars.as_str())
            .filter(|rest| !rest.is_empty())
            .map(Box::from);
    }

    pub(super) fn chars(&self) -> impl Iterator<Item = char> {
        std::iter::once(self.first).chain(self.rest.as_deref().unwrap_or_default().chars())
    }

    /// Whether the two are one character drawn twice, as is done to fake bold type or a shadow.
    pub(super) fn is_twin_of(&self, other: &Self) -> bool {
        self.first == other.first
            && (self.x - other.x).abs() <= 0.35 * self.width
            && (self.y - other.y).abs() <= 0.2 * self.size
    }
}

/// The point `(x, y)` of the page, in the frame of a direction of writing.
pub(super) fn in_frame(turn: u8, x: f32, y: f32) -> (f32, f32) {
    if turn == 0 {
        return (x, y);
    }
    let (sin, cos) = (f32::from(turn) * std::f32::consts::TAU / f32::from(TURNS)).sin_cos();
    (x * cos + y * sin, y * cos - x * sin)
}
