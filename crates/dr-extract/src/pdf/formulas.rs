//! Keeping the parts of a formula on its line: tall brackets, sums, fractions and stacked indices.
//!
//! The pen leaves the baseline for these, but stays near its place in the line, and then comes
//! back. Lengths in the constants are in ems of the line.

use super::glyph::Glyph;

/// The largest brackets hang from about this far above the baseline.
const FURTHEST_RISE: f32 = 1.8;
const WIDEST_GAP: f32 = 0.8;
/// How far an index may start to the left of the end of the one that it is stacked with.
const WIDEST_STACK: f32 = 6.0;
/// The most pieces off the line in a row, which keeps a crowded page linear.
const MOST_PIECES: usize = 10;
/// A piece with more glyphs of full size is a line of its own.
const LONGEST_PIECE: usize = 16;
/// The same where the pen does not come back, at either end of a line.
const LONGEST_SIGN: usize = 3;

/// Where a piece of a line stands.
#[derive(Debug, Clone, Copy)]
struct Place {
    left: f32,
    right: f32,
    /// The baseline and size of its first glyph of full size.
    y: f32,
    size: f32,
}

impl Place {
    fn of(glyphs: &[Glyph]) -> Self {
        let largest = glyphs.iter().map(|glyph| glyph.size).fold(0.0, f32::max);
        let first = glyphs.iter().find(|glyph| glyph.size >= 0.9 * largest);
        Self {
            left: glyphs.iter().map(|glyph| glyph.x).fold(f32::MAX, f32::min),
            right: glyphs.iter().map(Glyph::right).fold(f32::MIN, f32::max),
            y: first.map_or(0.0, |glyph| glyph.y),
            size: first.map_or(0.0, |glyph| glyph.size),
        }
    }

    fn has_size_of(&self, glyph: &Glyph) -> bool {
        glyph.size >= 0.9 * self.size
    }

    fn has_on_its_baseline(&self, glyph: &Glyph) -> bool {
        self.has_size_of(glyph) && (glyph.y - self.y).abs() < 0.05 * self.size
    }

    fn is_near(&self, other: &Self) -> bool {
        (other.y - self.y).abs() < FURTHEST_RISE * self.size && other.size < 1.25 * self.size
    }
}

/// Joins the pieces of each line that has a formula. Their glyphs stay in the order drawn.
pub(super) fn rejoin(mut pieces: Vec<Vec<Glyph>>) -> Vec<Vec<Glyph>> {
    let (mut lines, mut next) = (Vec::new(), 0);
    while next < pieces.len() {
        let signs = opening_signs(&pieces[next..]);
        let mut place = Place::of(&pieces[next + signs]);
        let (mut line, mut count) = (Vec::new(), signs + 1);
        while count > 0 {
            for piece in &mut pieces[next..next + count] {
                append(&mut line, std::mem::take(piece), &mut place);
            }
            next += count;
            count = continuation(&line, &place, &pieces[next..]);
        }
        lines.push(line);
    }
    lines
}

fn are_of_one_kind(a: &Glyph, b: &Glyph) -> bool {
    a.turn == b.turn && a.is_filled_in == b.is_filled_in
}

/// Whether `piece` may be brackets, a sum or a root, which hang from above the baseline at `y`.
fn is_sign_above(piece: &[Glyph], y: f32) -> bool {
    piece.len() <= LONGEST_SIGN
        && piece[0].y < y
        && !piece[0].first.is_numeric()
        && piece.iter().filter(|it| it.first.is_alphabetic()).count() <= 1
}

/// How many of `pieces` are tall signs that start a line.
fn opening_signs(pieces: &[Vec<Glyph>]) -> usize {
    let [sign, rest, ..] = pieces else { return 0 };
    if !is_sign_above(sign, rest[0].y) || !are_of_one_kind(&sign[0], &rest[0]) {
        return 0;
    }
    let (sign, line) = (Place::of(sign), Place::of(rest));
    let touches = (-0.1..0.3).contains(&((line.left - sign.right) / line.size));
    usize::from(touches && line.is_near(&sign) && line.size < 1.25 * sign.size)
}

/// How many of the pieces that were drawn `later` belong to `line`, which is at `place`.
fn continuation(line: &[Glyph], place: &Place, later: &[Vec<Glyph>]) -> usize {
    let em = place.size;
    let mut stack = line.iter().rev().take(LONGEST_PIECE);
    let Some(base) = stack.find(|glyph| place.has_size_of(glyph)) else {
        return 0;
    };
    // The next line of a paragraph or a cell starts further left than this.
    let start = (base.right() - 0.3 * em).max(place.right - WIDEST_STACK * em);
    let (mut right, mut certain) = (place.right, 0);
    for (at, piece) in later.iter().enumerate().take(MOST_PIECES) {
        let is_in_reach = |glyph: &Glyph| (start..right + WIDEST_GAP * em).contains(&glyph.x);
        // A short numerator is in the middle over its denominator.
        let is_numerator = later.get(at + 1).is_some_and(|below| {
            let is_over = piece[0].y < place.y - 0.2 * em && below[0].y > place.y + 0.2 * em;
            is_over && is_in_reach(&below[0]) && below[0].x < piece[0].x
        });
        if !(is_in_reach(&piece[0]) || is_numerator) || !are_of_one_kind(base, &piece[0]) {
            break;
        }
        let own = Place::of(piece);
        if !place.is_near(&own) {
            break;
        }
        let mut full = piece.iter().filter(|glyph| place.has_size_of(glyph));
        if let Some(back) = full.clone().find(|glyph| place.has_on_its_baseline(glyph)) {
            let goes_on = back.x > right - 0.3 * em;
            return if goes_on { at + 1 } else { certain };
        }
        let is_index = own.size < 0.9 * em && (own.y - place.y).abs() < 0.6 * em;
        let is_sign = own.left < right + 0.4 * em && is_sign_above(piece, place.y);
        if certain == at && piece.len() <= LONGEST_PIECE && (is_index || is_sign) {
            certain += 1;
        }
        if full.nth(LONGEST_PIECE).is_some() {
            break;
        }
        right = right.max(own.right);
    }
    certain
}

/// Adds `piece` to `line`, on its baseline, so that no digit of a fraction is taken for a power.
fn append(line: &mut Vec<Glyph>, mut piece: Vec<Glyph>, place: &mut Place) {
    let own = Place::of(&piece);
    let is_back = piece.iter().any(|glyph| place.has_on_its_baseline(glyph));
    let drop = match !is_back && own.size >= 0.9 * place.size {
        true => place.y - own.y,
        false => 0.0,
    };
    piece.iter_mut().for_each(|glyph| glyph.y += drop);
    place.right = place.right.max(own.right);
    if line.is_empty() {
        *line = piece;
    } else {
        piece[0].follows_jump = true;
        line.append(&mut piece);
    }
}
