//! What lies on top of a page: links, form fields and comments.

use hayro_interpret::RectExt;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Rect};

use super::glyph::Glyph;
use super::strings;

/// Each glyph is held against every link.
const MOST_LINKS: usize = 512;
/// The flags Hidden and NoView.
const UNSEEN: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FIELD: u32 = 1 << 13;
const DEEPEST_FIELD: usize = 32;
const FIELD_TEXT_SIZE: f32 = 10.0;

/// Areas are in the coordinates of the drawn page.
#[derive(Debug, Default)]
pub(super) struct Annotations {
    pub(super) links: Vec<(Rect, String)>,
    /// What fields and text boxes hold. Some files leave it to the viewer to draw that.
    pub(super) values: Vec<(Rect, String)>,
    pub(super) comments: Vec<String>,
    pub(super) have_appearances: bool,
}

impl Annotations {
    pub(super) fn of(page: &Page<'_>, transform: Affine) -> Self {
        let mut found = Self::default();
        let list = page.raw().get::<Array<'_>>(b"Annots");
        for annotation in list.iter().flat_map(|list| list.filter_iter::<Dict<'_>>()) {
            if annotation.get::<u32>(b"F").unwrap_or(0) & UNSEEN == 0 {
                found.have_appearances |= annotation.contains_key(b"AP");
                found.add(&annotation, transform);
            }
        }
        found
    }

    fn add(&mut self, annotation: &Dict<'_>, transform: Affine) -> Option<()> {
        let area = || {
            let area = annotation.get::<object::Rect>(b"Rect")?;
            Some(transform.transform_rect_bbox(area.to_kurbo()))
        };
        match &*annotation.get::<Name<'_>>(b"Subtype")? {
            b"Link" if self.links.len() < MOST_LINKS => {
                let target = annotation
                    .get::<Dict<'_>>(b"A")?
                    .get::<object::String<'_>>(b"URI")?;
                let target = String::from_utf8_lossy(target.as_bytes());
                self.links.push((area()?, target.trim().to_owned()));
            }
            b"Widget" => self.values.push((area()?, field_value(annotation)?)),
            b"FreeText" => self.values.push((area()?, text(annotation, b"Contents")?)),
            b"Text" | b"Highlight" => {
                self.comments
                    .push(dr_text::one_line(&text(annotation, b"Contents")?));
            }
            _ => {}
        }
        Some(())
    }
}

fn text(dict: &Dict<'_>, key: &[u8]) -> Option<String> {
    let text = strings::decode(dict.get::<object::String<'_>>(key)?.as_bytes());
    (!text.trim().is_empty()).then_some(text)
}

/// A field inherits from its parents.
fn field_value<'a>(widget: &Dict<'a>) -> Option<String> {
    let family = || {
        let parent = |field: &Dict<'a>| field.get::<Dict<'a>>(b"Parent");
        std::iter::successors(Some(widget.clone()), parent).take(DEEPEST_FIELD)
    };
    let flags = family()
        .find_map(|field| field.get::<u32>(b"Ff"))
        .unwrap_or(0);
    let kind = family().find_map(|field| field.get::<Name<'_>>(b"FT"))?;
    let is_shown = matches!(&*kind, b"Tx" | b"Ch") && flags & PASSWORD_FIELD == 0;
    family()
        .find_map(|field| text(&field, b"V"))
        .filter(|_| is_shown)
}

/// One glyph that stands for all of a value that the file does not draw.
pub(super) fn glyph_for(area: Rect, value: &str) -> Glyph {
    let size = FIELD_TEXT_SIZE.min(area.height() as f32).max(1.0);
    let mut glyph = Glyph {
        x: area.x0 as f32 + 2.0,
        y: (area.center().y as f32 + 0.3 * size).min(area.y0 as f32 + 1.5 * size),
        width: (area.width() as f32).min(0.5 * size * value.len() as f32),
        size,
        is_filled_in: true,
        ..Glyph::default()
    };
    glyph.set_text(&dr_text::one_line(value));
    glyph
}
