//! Reading a page whose words are in pictures.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::hayro_syntax::page::Page as PdfPage;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageData, ImageDrawProps,
    RenderContent, SoftMask,
};

use super::interpreter::Interpreter;
use super::page::{Page, Phrase, median};
use crate::ocr::{OcrLine, Tesseract};

const POINTS_TO_AN_INCH: f64 = 72.0;
/// A blank page has no more than one dark pixel in this many.
const PIXELS_TO_A_SPECK: usize = 2000;
const MOST_PIXELS: f64 = 32e6;
/// A larger picture is not unpacked.
const MOST_SOURCE_PIXELS: u64 = 150_000_000;

/// Adds to `page` what OCR reads in its pictures, which have `resolution` pixels to a point.
pub(super) fn recognise<'a>(
    source: &PdfPage<'a>,
    interpreter: &Interpreter<'a>,
    resolution: f64,
    tesseract: &Tesseract<'_>,
    page: &mut Page,
) -> Option<()> {
    let (width, height) = source.render_dimensions();
    let scale = resolution.clamp(100.0 / POINTS_TO_AN_INCH, 400.0 / POINTS_TO_AN_INCH);
    let scale = scale.min((MOST_PIXELS / f64::from(width * height)).sqrt());
    let pixels = |points: f32| (f64::from(points) * scale).round().clamp(1.0, 32_000.0) as usize;
    let mut canvas = Canvas {
        gray: vec![u8::MAX; pixels(width) * pixels(height)],
        width: pixels(width),
        scale,
        missed_pictures: 0,
    };
    interpreter.run(source, RenderContent::PAGE, &mut canvas);
    let header = format!("P5\n{} {}\n255\n", pixels(width), pixels(height));
    let read = tesseract
        .read(&[header.as_bytes(), &canvas.gray].concat())?
        .pop()?;
    let has_own_text = !page.phrases.is_empty();
    // The words of a slide, on a photograph in which OCR sees nothing or a few stray marks.
    if has_own_text
        && canvas.missed_pictures == 0
        && (read.lines.is_empty() || (read.is_doubtful() && read.lines.len() < 4))
    {
        page.is_unread = false;
        return Some(());
    }
    // Handwriting may give no words at all, and is not a blank page.
    let ink = canvas.gray.iter().filter(|shade| **shade < 128).count();
    let is_unrecognised = read.lines.is_empty() && ink * PIXELS_TO_A_SPECK > canvas.gray.len();
    page.is_ocr = true;
    page.is_unread = read.is_doubtful() || is_unrecognised || canvas.missed_pictures > 0;
    let drawn = std::mem::replace(&mut page.phrases, phrases(read.lines, scale as f32));
    if page.edges.start == 0.0 && page.edges.end == height {
        page.phrases.extend(drawn);
    } else {
        page.asides.push(drawn);
        page.edges = 0.0..height;
    }
    Some(())
}

fn phrases(lines: Vec<OcrLine>, scale: f32) -> Vec<Phrase> {
    let size = median(lines.iter().map(|line| line.height.min(line.width) / scale));
    let size = size.unwrap_or(1.0).max(1.0);
    let descents = lines
        .windows(2)
        .filter(|pair| pair[1].top > pair[0].top + 0.5 * pair[0].height);
    // The boxes of a page that was scanned sideways or upside down say nothing of the order.
    let is_upright = descents.count() * 2 + 1 >= lines.len();
    let mut y = 0.0;
    Vec::from_iter(lines.into_iter().map(|line| {
        y += if line.starts_paragraph { 3.5 } else { 1.2 } * size;
        let (left, right, y) = match is_upright {
            true => (
                line.left / scale,
                (line.left + line.width) / scale,
                line.top / scale + size,
            ),
            false => (0.0, line.width.max(line.height) / scale, y),
        };
        Phrase {
            text: line.text,
            left,
            right,
            y,
            size,
            ..Phrase::default()
        }
    }))
}

/// A page in shades of gray, on which only pictures are drawn.
struct Canvas {
    gray: Vec<u8>,
    width: usize,
    /// Pixels to a point.
    scale: f64,
    missed_pictures: usize,
}

impl Canvas {
    /// `place` maps the unit square to the page. `ink` takes a point of that square, and gives a
    /// shade and how opaque it is.
    fn paint(&mut self, place: Affine, ink: impl Fn(Point) -> (u8, u8)) {
        let place = Affine::scale(self.scale) * place;
        let (unit, back) = (Rect::new(0.0, 0.0, 1.0, 1.0), place.inverse());
        let area = place.transform_rect_bbox(unit).expand();
        let rows = self.gray.chunks_mut(self.width).enumerate();
        for (y, row) in rows.take(area.y1 as usize).skip(area.y0 as usize) {
            let pixels = row.iter_mut().enumerate();
            for (x, pixel) in pixels.take(area.x1 as usize).skip(area.x0 as usize) {
                let at = back * Point::new(x as f64 + 0.5, y as f64 + 0.5);
                if unit.contains(at) {
                    let (shade, opacity) = ink(at);
                    let mixed = u16::from(shade) * u16::from(opacity)
                        + u16::from(*pixel) * u16::from(!opacity);
                    *pixel = (mixed / 255) as u8;
                }
            }
        }
        self.missed_pictures -= 1;
    }
}

/// The index of the pixel at a point of the unit square.
fn pixel_at(at: Point, width: u32, height: u32) -> usize {
    (at.y * f64::from(height)) as usize * width as usize + (at.x * f64::from(width)) as usize
}

impl<'a> Device<'a> for Canvas {
    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.missed_pictures += 1;
        let (width, height) = (image.width(), image.height());
        if u64::from(width) * u64::from(height) > MOST_SOURCE_PIXELS {
            return;
        }
        let place = props.transform * Affine::scale_non_uniform(width.into(), height.into());
        let sample = |data: &[u8], index: usize| data.get(index).copied().unwrap_or(u8::MAX);
        match image {
            Image::Stencil(stencil) => stencil.with_stencil(
                |mask, _| {
                    self.paint(place, |at| {
                        (0, sample(&mask.data, pixel_at(at, mask.width, mask.height)))
                    })
                },
                None,
            ),
            Image::Raster(raster) => raster.with_rgba(
                |colours, alpha| {
                    self.paint(place, |at| {
                        let index = pixel_at(at, colours.width(), colours.height());
                        let shade = match &colours {
                            ImageData::Luma(gray) => sample(&gray.data, index),
                            // Green carries most of the brightness.
                            ImageData::Rgb(rgb) => sample(&rgb.data, index * 3 + 1),
                        };
                        let opacity = alpha
                            .as_ref()
                            .map(|mask| sample(&mask.data, pixel_at(at, mask.width, mask.height)));
                        (shade, opacity.unwrap_or(u8::MAX))
                    });
                },
                None,
            ),
        }
    }

    fn draw_glyph_run(&mut self, _: &GlyphRun<'_, 'a>, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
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
