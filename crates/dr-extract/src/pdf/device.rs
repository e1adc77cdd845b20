//! Running a page's drawing commands, and keeping only the glyphs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::{self, FontQuery, GlyphRun, OutlineGlyph, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathEl, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, RenderContent, SoftMask, TransformExt, interpret,
    interpret_page,
};
use skrifa::MetadataProvider;

use super::annotations::{self, Annotations};
use super::glyph::{Glyph, TURNS, in_frame};
use super::streams::Form;
use super::strings;
use crate::error::PdfError;

/// Glyphs are drawn in thousandths of the font's size.
const EM: f64 = 1000.0;
const MOST_GLYPHS: usize = 2_000_000;
/// A scan may carry this much real text: a stamp, a page number, a line from the scanner.
const MOST_GLYPHS_ON_A_SCAN: usize = 150;
/// A page with no text and this many curves may have letters that were turned into outlines.
const CURVES_OF_A_LINE: usize = 300;

/// What a page draws.
#[derive(Debug, Default)]
pub(super) struct Drawing {
    pub(super) glyphs: Vec<Glyph>,
    pub(super) links: Vec<String>,
    pub(super) comments: Vec<String>,
    pub(super) size: (f32, f32),
    /// The pixels to a point of the largest picture.
    pub(super) picture_resolution: f64,
    /// The share of the page that pictures cover.
    picture_share: f64,
    /// How many glyphs have no character, or only a guessed one.
    unknown: usize,
    curves: usize,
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

/// The character of each glyph, by the key of a font's data.
type CharacterMaps = HashMap<u128, HashMap<u32, char>>;

/// Draws the pages of one file, whose fonts it remembers.
pub(super) struct Interpreter<'a> {
    cache: InterpreterCache<'a>,
    settings: InterpreterSettings,
    /// Whether a font that the file does not hold has been replaced by another.
    has_stand_ins: Arc<AtomicBool>,
    characters: RefCell<CharacterMaps>,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new() -> Self {
        let (mut settings, has_stand_ins) =
            (InterpreterSettings::default(), Arc::<AtomicBool>::default());
        let (resolve, flag) = (settings.font_resolver.clone(), has_stand_ins.clone());
        settings.font_resolver = Arc::new(move |query| {
            flag.fetch_or(matches!(query, FontQuery::Fallback(_)), Ordering::Relaxed);
            resolve(query)
        });
        Self {
            cache: InterpreterCache::new(),
            settings,
            has_stand_ins,
            characters: RefCell::default(),
        }
    }

    /// Draws on `device`, in points from the upper left corner of the page as it is shown.
    pub(super) fn run(
        &self,
        page: &Page<'a>,
        content: RenderContent,
        device: &mut impl Device<'a>,
    ) {
        interpret_page(page, &mut self.context(page, content), device);
    }

    fn context(&self, page: &Page<'a>, content: RenderContent) -> Context<'a> {
        let mut settings = self.settings.clone();
        settings.render_content = content;
        let transform = page.initial_transform(true).to_kurbo();
        Context::new(transform, area_of(page), &self.cache, page.xref(), settings)
    }

    /// What `page` draws, and then `forms`.
    pub(super) fn draw(&self, page: &Page<'a>, forms: &[Form<'a>]) -> Result<Drawing, PdfError> {
        let annotations = Annotations::of(page, page.initial_transform(true).to_kurbo());
        let mut device = GlyphDevice {
            drawing: Drawing::default(),
            area: area_of(page),
            interpreter: self,
            annotations: &annotations,
            drawn_values: vec![false; annotations.values.len()],
            is_filling_in: false,
            marked: Vec::new(),
            largest_picture: 0.0,
            bitmap_glyphs: Vec::new(),
        };
        self.run(page, RenderContent::PAGE, &mut device);
        for (form, resources) in forms {
            let commands = form.decoded_data().map_err(|_| PdfError::Damaged)?;
            let mut context = self.context(page, RenderContent::PAGE);
            interpret(
                TypedIter::new(&commands),
                resources,
                &mut context,
                &mut device,
            );
        }
        if annotations.have_appearances {
            device.is_filling_in = true;
            self.run(page, RenderContent::ANNOTATIONS, &mut device);
        }
        let GlyphDevice {
            mut drawing,
            drawn_values,
            bitmap_glyphs,
            ..
        } = device;
        if drawing.glyphs.len() >= MOST_GLYPHS {
            return Err(PdfError::PagesTooLarge);
        }
        resize_by_width(&mut drawing.glyphs, bitmap_glyphs);
        for ((area, value), is_drawn) in annotations.values.iter().zip(drawn_values) {
            drawing
                .glyphs
                .extend((!is_drawn).then(|| annotations::glyph_for(*area, value)));
        }
        drawing.size = page.render_dimensions();
        drawing.links = Vec::from_iter(annotations.links.into_iter().map(|(_, target)| target));
        drawing.comments = annotations.comments;
        Ok(drawing)
    }

    /// For a font that does not say what its codes mean, what the font's own table says.
    fn character_in_font(&self, glyph: &OutlineGlyph) -> Option<char> {
        let font = glyph.font_data()?;
        let mut maps = self.characters.borrow_mut();
        let map = maps.entry(font.cache_key).or_insert_with(|| {
            let mut map = HashMap::new();
            if let Ok(font) = skrifa::FontRef::new((*font.data).as_ref()) {
                for (code, id) in font.charmap().mappings().take(1 << 17) {
                    if let Some(c) = char::from_u32(code).filter(|c| !is_private(*c)) {
                        map.entry(id.to_u32()).or_insert(c);
                    }
                }
            }
            map
        });
        map.get(&glyph.glyph_id().to_u32()).copied()
    }
}

fn area_of(page: &Page<'_>) -> Rect {
    let (width, height) = page.render_dimensions();
    Rect::new(0.0, 0.0, width.into(), height.into())
}

fn is_private(c: char) -> bool {
    matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}')
}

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

struct GlyphDevice<'d, 'a> {
    drawing: Drawing,
    area: Rect,
    interpreter: &'d Interpreter<'a>,
    annotations: &'d Annotations,
    drawn_values: Vec<bool>,
    is_filling_in: bool,
    /// For each open stretch of marked content that gives its own text: that, and its first glyph.
    marked: Vec<Option<(String, usize)>>,
    largest_picture: f64,
    /// The indices of the glyphs of Type 3 fonts.
    bitmap_glyphs: Vec<usize>,
}

impl GlyphDevice<'_, '_> {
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
                font::Glyph::Outline(outline) => self.interpreter.character_in_font(outline),
                font::Glyph::Type3(_) => None,
            };
            let is_simple =
                !matches!(source, font::Glyph::Outline(outline) if outline.font_data().is_some());
            let guess =
                char::from_u32(source.char_code()).filter(|c| is_simple && matches!(c, ' '..='~'));
            self.drawing.unknown += usize::from(in_font.is_none());
            glyph.first = in_font.or(guess).unwrap_or(char::REPLACEMENT_CHARACTER);
        } else if is_private(glyph.first) {
            self.drawing.unknown += 1;
        }
    }

    /// Whether the glyphs of a stand-in font were stretched to the widths that the file gives.
    /// Text that the file itself condenses has one scale for all of its glyphs.
    fn is_stretched(&self, glyphs: &[PositionedGlyph<'_>]) -> bool {
        if !self.interpreter.has_stand_ins.load(Ordering::Relaxed) {
            return false;
        }
        let scale = |glyph: &PositionedGlyph<'_>| glyph.transform().determinant();
        let mut pairs = glyphs.windows(2);
        pairs
            .clone()
            .all(|pair| pair[0].char_code() == pair[1].char_code())
            || pairs.any(|pair| (scale(&pair[0]) / scale(&pair[1]) - 1.0).abs() > 1e-3)
    }
}

impl<'a> Device<'a> for GlyphDevice<'_, 'a> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        let is_stretched = self.is_stretched(run.glyphs());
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
