//! The device that a page is drawn on, which keeps only the glyphs.

use std::collections::HashMap;

use hayro_interpret::font::{self, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::kurbo::{Affine, BezPath, PathEl, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
};

use super::annotations::{self, Annotations};
use super::drawing::{CURVES_OF_A_LINE, Drawing};
use super::fonts::{Fonts, is_private};
use super::glyph::{Glyph, TURNS, in_frame};
use super::{strings, tex_codes};
use crate::error::PdfError;

/// Glyphs are drawn in thousandths of the font's size.
const EM: f64 = 1000.0;
const MOST_GLYPHS: usize = 2_000_000;

/// A Type 3 font may have any scale, so its nominal size can be far off. Letters are about half as
/// wide as their size.
fn resize_by_width(glyphs: &mut [Glyph], indices: Vec<usize>) {
    let mut sums = HashMap::<u32, (f32, f32)>::new();
    for &at in &indices {
        let (widths, count) = sums.entry(glyphs[at].size.to_bits()).or_default();
        (*widths, *count) = (*widths + glyphs[at].width, *count + 1.0);
    }
    for at in indices {
        let glyph = &mut glyphs[at];
        let mean = sums
            .get(&glyph.size.to_bits())
            .map_or(0.0, |(widths, count)| widths / count);
        if mean > 0.0 && !(0.2..1.3).contains(&(mean / glyph.size)) {
            glyph.size = 2.0 * mean;
        }
    }
}

pub(super) struct GlyphDevice<'f> {
    drawing: Drawing,
    area: Rect,
    fonts: &'f Fonts,
    annotations: Annotations,
    /// Which of the annotations' values have been drawn.
    drawn_values: Vec<bool>,
    pub(super) is_filling_in: bool,
    /// For each open stretch of marked content that gives its own text: that, and its first glyph.
    marked: Vec<Option<(String, usize)>>,
    largest_picture: f64,
    /// The indices of the glyphs of Type 3 fonts.
    bitmap_glyphs: Vec<usize>,
    /// Whether the run in hand is Latin prose in such a font.
    is_bitmap_prose: bool,
}

impl<'f> GlyphDevice<'f> {
    pub(super) fn new(area: Rect, fonts: &'f Fonts, annotations: Annotations) -> Self {
        Self {
            drawing: Drawing::default(),
            area,
            fonts,
            drawn_values: vec![false; annotations.values.len()],
            annotations,
            is_filling_in: false,
            marked: Vec::new(),
            largest_picture: 0.0,
            bitmap_glyphs: Vec::new(),
            is_bitmap_prose: false,
        }
    }

    pub(super) fn finish(self) -> Result<Drawing, PdfError> {
        let (
            mut drawing,
            Annotations {
                links,
                values,
                comments,
                ..
            },
        ) = (self.drawing, self.annotations);
        if drawing.glyphs.len() >= MOST_GLYPHS {
            return Err(PdfError::PagesTooLarge);
        }
        resize_by_width(&mut drawing.glyphs, self.bitmap_glyphs);
        let undrawn = values
            .iter()
            .zip(self.drawn_values)
            .filter(|(_, is_drawn)| !is_drawn);
        drawing
            .glyphs
            .extend(undrawn.map(|((area, value), _)| annotations::glyph_for(*area, value)));
        drawing.size = (self.area.width() as f32, self.area.height() as f32);
        drawing.links = Vec::from_iter(links.into_iter().map(|(_, target)| target));
        drawing.comments = comments;
        Ok(drawing)
    }

    fn add(
        &mut self,
        source: &PositionedGlyph<'_>,
        page: Affine,
        is_vertical: bool,
        is_stretched: bool,
    ) {
        let [a, b, c, d, x, y] = (page * source.transform()).as_coeffs();
        let (along, up, origin) = (Vec2::new(a, b), Vec2::new(c, d), Point::new(x, y));
        let scale = along.length();
        let size = along.cross(up).abs() / scale * EM;
        let is_seen = size > 0.0 && size < 1e4 && self.area.inflate(size, size).contains(origin);
        if !is_seen || self.drawing.glyphs.len() >= MOST_GLYPHS {
            return;
        }
        let advance = match &**source {
            font::Glyph::Outline(glyph) => glyph.advance_width(),
            font::Glyph::Type3(glyph) => {
                self.bitmap_glyphs.push(self.drawing.glyphs.len());
                glyph.advance_width()
            }
        };
        let (direction, width) = match (is_vertical, f64::from(advance.unwrap_or(500.0)).abs()) {
            (true, _) => (-up, size),
            (false, advance) if is_stretched => (along, advance * size / EM),
            (false, advance) => (along, advance * scale),
        };
        let turn = match direction {
            Vec2 { x, y: 0.0 } if x > 0.0 => 0,
            _ => {
                let turns = (direction.atan2() / std::f64::consts::TAU * f64::from(TURNS)).round();
                turns.rem_euclid(TURNS.into()) as u8
            }
        };
        let middle = origin
            + direction * (0.5 * width / direction.length())
            + up * (0.3 * size / up.length());
        let link = self
            .annotations
            .links
            .iter()
            .position(|(area, _)| area.contains(middle));
        let (x, y) = in_frame(turn, x as f32, y as f32);
        let mut glyph = Glyph {
            x,
            y,
            width: width.min(1e4) as f32,
            size: size as f32,
            turn,
            link: link.and_then(|index| index.try_into().ok()),
            is_filled_in: self.is_filling_in,
            ..Glyph::default()
        };
        self.name(&mut glyph, source);
        if self.is_filling_in && !glyph.first.is_whitespace() {
            for ((area, _), is_drawn) in self.annotations.values.iter().zip(&mut self.drawn_values)
            {
                *is_drawn |= area.inflate(2.0, 2.0).contains(middle);
            }
        }
        self.drawing.glyphs.push(glyph);
    }

    /// Gives `glyph` its text. One that has none becomes U+FFFD, and keeps its place.
    fn name(&mut self, glyph: &mut Glyph, source: &font::Glyph<'_>) {
        match source.as_unicode() {
            Some(BfString::Char(c)) => glyph.first = c,
            Some(BfString::String(text)) => glyph.set_text(&text),
            None => {}
        }
        if glyph.first.is_control() && !glyph.first.is_whitespace() {
            let in_font = match source {
                font::Glyph::Outline(outline) => self.fonts.character_of(outline),
                font::Glyph::Type3(_) => None,
            };
            let is_simple =
                !matches!(source, font::Glyph::Outline(outline) if outline.font_data().is_some());
            let guess =
                char::from_u32(source.char_code()).filter(|c| is_simple && matches!(c, ' '..='~'));
            let guess = guess.or_else(|| match source {
                font::Glyph::Type3(bitmap) => {
                    self.fonts.tex_character(bitmap, self.is_bitmap_prose)
                }
                font::Glyph::Outline(_) => None,
            });
            self.drawing.unknown += usize::from(in_font.is_none());
            glyph.first = in_font.or(guess).unwrap_or(char::REPLACEMENT_CHARACTER);
        } else if is_private(glyph.first) {
            self.drawing.unknown += 1;
        }
    }
}

impl<'a> Device<'a> for GlyphDevice<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        let is_stretched = self.fonts.is_stretched(run.glyphs());
        let first = run.glyphs().first().map(|glyph| &**glyph);
        self.is_bitmap_prose = matches!(first, Some(font::Glyph::Type3(_)))
            && tex_codes::is_latin_prose(run.glyphs().iter().map(|glyph| glyph.char_code()));
        for glyph in run.glyphs() {
            self.add(glyph, props.transform, is_vertical, is_stretched);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = props
            .transform
            .transform_rect_bbox(pixels)
            .intersect(self.area)
            .area();
        self.drawing.picture_share += area / self.area.area();
        if area > self.largest_picture {
            self.largest_picture = area;
            self.drawing.picture_key = image.cache_key();
            self.drawing.picture_resolution = props.transform.determinant().abs().sqrt().recip();
        }
    }

    fn draw_path(&mut self, path: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        if self.drawing.curves <= CURVES_OF_A_LINE {
            let is_curve = |part: &&PathEl| matches!(part, PathEl::CurveTo(..));
            self.drawing.curves += path.elements().iter().filter(is_curve).count();
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|dict| dict.get::<object::String<'_>>(b"ActualText"));
        let first = self.drawing.glyphs.len();
        self.marked
            .push(text.map(|text| (strings::decode(text.as_bytes()), first)));
    }

    /// Ligatures and the clusters of Indic scripts are spelled by the text given for them.
    fn end_marked_content(&mut self) {
        let Some((text, first)) = self.marked.pop().flatten() else {
            return;
        };
        let glyphs = &mut self.drawing.glyphs;
        let Some((glyph, others)) = glyphs.get_mut(first..).and_then(<[Glyph]>::split_first_mut)
        else {
            return;
        };
        if !text.is_empty()
            && others
                .iter()
                .all(|other| (other.y - glyph.y).abs() < glyph.size)
        {
            let unknown = others
                .iter()
                .chain([&*glyph])
                .filter(|glyph| is_private(glyph.first));
            self.drawing.unknown = self.drawing.unknown.saturating_sub(unknown.count());
            let right = others
                .iter()
                .map(Glyph::right)
                .fold(glyph.right(), f32::max);
            glyph.x = others.iter().map(|other| other.x).fold(glyph.x, f32::min);
            glyph.width = right - glyph.x;
            glyph.set_text(&text);
            glyphs.truncate(first + 1);
            self.bitmap_glyphs
                .truncate(self.bitmap_glyphs.partition_point(|&at| at <= first));
        }
    }

    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
