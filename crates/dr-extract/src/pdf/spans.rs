//! Joining glyphs into spans: stretches of one line with no wide gap.
//!
//! Lengths in the constants are in ems, that is, in sizes of the font.

use std::collections::BTreeMap;

use super::glyph::{Glyph, in_frame};
use super::page::{Page, Phrase, median};
use super::{formulas, spelling};

/// The widest gap between two glyphs that were drawn one after the other.
const WIDEST_GAP: f32 = 0.8;
/// The same for glyphs drawn at different times, which may be in different columns.
const WIDEST_LATE_GAP: f32 = 0.62;
/// How far a raised or lowered glyph may be from its neighbour's baseline.
const HIGHEST_RISE: f32 = 0.6;
/// How many earlier spans one is held against, which keeps a crowded page linear.
const MOST_NEIGHBOURS: usize = 24;
/// A span is looked through to its start only if it is no longer than this.
const LONGEST_OVERLAID: usize = 1000;

#[derive(Debug)]
struct Span {
    /// From left to right, but for what a formula stacks.
    glyphs: Vec<Glyph>,
    left: f32,
    right: f32,
    /// The baseline and size of its ordinary glyphs.
    y: f32,
    size: f32,
    /// When its first part was drawn.
    order: usize,
    /// Whether it starts where the line drawn before or after it does.
    is_flush: bool,
}

impl Span {
    fn new(order: usize, glyphs: Vec<Glyph>) -> Self {
        let mut span = Self {
            glyphs,
            left: 0.0,
            right: 0.0,
            y: 0.0,
            size: 0.0,
            order,
            is_flush: false,
        };
        span.measure();
        span
    }

    fn measure(&mut self) {
        let glyphs = &self.glyphs;
        let Some(first) = glyphs.first() else {
            return;
        };
        self.left = glyphs.iter().map(|glyph| glyph.x).fold(f32::MAX, f32::min);
        self.right = glyphs.iter().map(Glyph::right).fold(f32::MIN, f32::max);
        (self.y, self.size) = (first.y, first.size);
        if glyphs
            .iter()
            .any(|glyph| glyph.y != first.y || glyph.size != first.size)
        {
            // High, since marks, indices and small capitals are small, but under the size of a drop capital.
            let mut sizes = Vec::from_iter(glyphs.iter().map(|glyph| glyph.size));
            self.size = *sizes
                .select_nth_unstable_by(
                    (glyphs.len() * 3 / 4).max((glyphs.len() - 1) * 7 / 8),
                    f32::total_cmp,
                )
                .1;
            let ordinary = glyphs.iter().filter(|glyph| glyph.size == self.size);
            self.y = -median(ordinary.map(|glyph| -glyph.y)).unwrap_or(-first.y);
        }
    }

    /// Takes in `other`, which starts no further left, if it is part of the same line.
    fn absorb(&mut self, other: &mut Self) -> bool {
        let (small, large) = (self.size.min(other.size), self.size.max(other.size));
        let is_field = self.glyphs[0].is_filled_in != other.glyphs[0].is_filled_in;
        let is_mark = small < 0.9 * large && small > 0.4 * large;
        let rise = if is_mark || is_field {
            HIGHEST_RISE * large
        } else {
            0.3 * small
        };
        if (self.y - other.y).abs() > rise || other.left - self.right > WIDEST_LATE_GAP * small {
            return false;
        }
        if other.left < self.right - 0.3 * small {
            if self.glyphs.len().max(other.glyphs.len()) > LONGEST_OVERLAID || !self.overlay(other)
            {
                return false;
            }
        } else {
            if self.is_beside_the_column_of(other) {
                return false;
            }
            if other.right - other.left > self.right - self.left {
                (self.y, self.size) = (other.y, other.size);
            }
            self.right = self.right.max(other.right);
            self.glyphs.append(&mut other.glyphs);
        }
        self.order = self.order.min(other.order);
        true
    }

    /// Whether it is a side note or juts out of the column before, and is no bullet or first word.
    fn is_beside_the_column_of(&self, other: &Self) -> bool {
        let letters = self.glyphs.iter().filter(|it| it.first.is_alphanumeric());
        let runs_into_it =
            self.right > other.left + 0.1 * other.size && self.right - self.left > 8.0 * self.size;
        (other.is_flush || runs_into_it)
            && self.order + 1 != other.order
            && self.glyphs[0].is_filled_in == other.glyphs[0].is_filled_in
            && other.right - other.left > 8.0 * other.size
            && letters.take(4).count() == 4
    }

    /// Takes in glyphs that repeat its own, fill its holes or stand on its blanks, but no others.
    fn overlay(&mut self, other: &mut Self) -> bool {
        let covers = |a: &Glyph, b: &Glyph| {
            let shared = a.right().min(b.right()) - a.x.max(b.x);
            shared > 0.5 * a.width.min(b.width)
                && !spelling::is_accent(a)
                && !spelling::is_accent(b)
        };
        let is_twin = |glyph: &Glyph| self.glyphs.iter().any(|own| own.is_twin_of(glyph));
        let collides = |glyph: &Glyph| {
            glyph.first != '_'
                && self
                    .glyphs
                    .iter()
                    .any(|own| own.first != '_' && covers(own, glyph))
        };
        if other
            .glyphs
            .iter()
            .any(|glyph| !is_twin(glyph) && collides(glyph))
        {
            return false;
        }
        other.glyphs.retain(|glyph| !is_twin(glyph));
        let (left, right) = (other.left - other.size, other.right + other.size);
        if !other.glyphs.is_empty() {
            self.glyphs.append(&mut other.glyphs);
            if self.glyphs.iter().any(|glyph| glyph.first != '_') {
                self.glyphs
                    .retain(|glyph| glyph.first != '_' || !(left..right).contains(&glyph.x));
            }
            self.glyphs.sort_by(|a, b| a.x.total_cmp(&b.x));
            self.measure();
        }
        true
    }
}

/// The phrases of a page of this width and height, each direction of writing apart.
pub(super) fn page_of(glyphs: Vec<Glyph>, (width, height): (f32, f32)) -> Page {
    let mut directions = BTreeMap::<u8, Vec<Span>>::new();
    let pieces = formulas::rejoin(in_drawing_order(glyphs));
    for (order, glyphs) in pieces.into_iter().enumerate() {
        directions
            .entry(glyphs[0].turn)
            .or_default()
            .push(Span::new(order, glyphs));
    }
    let count = |spans: &[Span]| spans.iter().map(|span| span.glyphs.len()).sum::<usize>();
    let main = directions
        .iter()
        .rev()
        .max_by_key(|(_, spans)| count(spans));
    let main = main.map_or(0, |(turn, _)| *turn);
    let corners = [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)];
    let corners = corners.map(|(x, y)| in_frame(main, x, y).1).into_iter();
    Page {
        phrases: directions.remove(&main).map(phrases).unwrap_or_default(),
        asides: Vec::from_iter(directions.into_values().map(phrases)),
        edges: corners.clone().fold(f32::MAX, f32::min)..corners.fold(f32::MIN, f32::max),
        ..Page::default()
    }
}

/// Cuts the glyphs where the pen jumps. No piece is empty, and none holds a space.
fn in_drawing_order(glyphs: Vec<Glyph>) -> Vec<Vec<Glyph>> {
    let (mut spans, mut span, mut space) = (Vec::new(), Vec::<Glyph>::new(), None);
    let mut right = f32::MIN;
    let mut glyphs = glyphs.into_iter().peekable();
    while let Some(mut glyph) = glyphs.next() {
        // A mark on a no-break space is shown alone, and belongs to no letter.
        if glyph.first == '\u{A0}'
            && let Some(mark) = glyphs.next_if(|next| matches!(next.first, '\u{300}'..='\u{315}'))
        {
            glyph.rest = Some(String::from_iter(mark.chars()).into());
        }
        if glyph.first.is_whitespace() && glyph.chars().all(char::is_whitespace) {
            // Some programs step back over a space, and some draw one under half of a ligature.
            let is_ligature = |last: &Glyph| last.rest.is_some() || matches!(last.first, 'ﬀ'..='ﬆ');
            let start = span
                .last()
                .filter(|last| is_ligature(last))
                .map_or(glyph.x, |last| glyph.x.max(last.right()));
            space = space.or(Some(start));
            continue;
        }

        glyph.follows_space = space
            .take()
            .is_some_and(|x| glyph.x - x > 0.04 * glyph.size);
        match span.last() {
            Some(last) if last.is_twin_of(&glyph) && glyph.width > 0.0 => continue,
            Some(last) if !goes_on(last, right, &glyph) => {
                let capacity = span.len().min(128);
                spans.push(std::mem::replace(&mut span, Vec::with_capacity(capacity)));
                (right, glyph.follows_space) = (f32::MIN, false);
            }
            _ => {}
        }
        right = right.max(glyph.right());
        span.push(glyph);
    }
    spans.extend((!span.is_empty()).then_some(span));
    spans
}

fn goes_on(last: &Glyph, right: f32, next: &Glyph) -> bool {
    let size = last.size.max(next.size);
    let is_drop_capital =
        last.size > 1.8 * next.size && last.first.is_uppercase() && next.y < last.y;
    let rise = if is_drop_capital { 0.85 } else { HIGHEST_RISE };
    let is_accented = || spelling::is_accent(last) || spelling::is_accent(next);
    last.turn == next.turn
        && last.is_filled_in == next.is_filled_in
        && (next.y - last.y).abs() < rise * size
        && next.x - right < WIDEST_GAP * size
        && (next.x > last.x - 0.05 * size || (next.x > last.x - 0.6 * size && is_accented()))
}

/// Joins the spans that touch, whenever they were drawn, and spells them.
fn phrases(mut spans: Vec<Span>) -> Vec<Phrase> {
    for at in 1..spans.len() {
        let (above, below) = (&spans[at - 1], &spans[at]);
        if (above.left - below.left).abs() < 0.02 * above.size
            && (0.9..1.6).contains(&((below.y - above.y) / above.size))
        {
            (spans[at - 1].is_flush, spans[at].is_flush) = (true, true);
        }
    }
    spans.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut joined = Vec::<Span>::new();
    // The indices of the joined spans by their baseline in points, from left to right.
    let mut levels = BTreeMap::<i32, Vec<usize>>::new();
    for mut span in spans {
        let reach = span.size.min(50.0);
        let near = levels.range((span.y - reach).floor() as i32..=(span.y + reach).ceil() as i32);
        let near = near.flat_map(|(_, level)| level.iter().rev().take(2).copied());
        let mut near = Vec::from_iter(near.take(MOST_NEIGHBOURS));
        near.sort_by(|a, b| {
            (joined[*a].y - span.y)
                .abs()
                .total_cmp(&(joined[*b].y - span.y).abs())
        });
        if !near
            .into_iter()
            .any(|index| joined[index].absorb(&mut span))
        {
            levels
                .entry(span.y.round() as i32)
                .or_default()
                .push(joined.len());
            joined.push(span);
        }
    }
    joined.sort_by_key(|span| span.order);
    let is_right_to_left =
        super::right_to_left::prevails(joined.iter().flat_map(|span| &span.glyphs));
    let phrases = joined.into_iter().map(|span| {
        let phrase = Phrase {
            left: span.left,
            right: span.right,
            y: span.y,
            size: span.size,
            is_filled_in: span.glyphs.iter().all(|glyph| glyph.is_filled_in),
            is_right_to_left,
            ..Phrase::default()
        };
        spelling::spell(span.glyphs, phrase)
    });
    Vec::from_iter(phrases.filter(|phrase| !phrase.text.is_empty()))
}
