//! Running the drawing commands of a page.

use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{
    Context, Device, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret,
    interpret_page,
};

use super::annotations::Annotations;
use super::device::GlyphDevice;
use super::drawing::Drawing;
use super::fonts::Fonts;
use super::streams::Form;
use crate::error::PdfError;

/// Draws the pages of one file, whose fonts it remembers.
pub(super) struct Interpreter<'a> {
    cache: InterpreterCache<'a>,
    settings: InterpreterSettings,
    fonts: Fonts,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new() -> Self {
        let mut settings = InterpreterSettings::default();
        Self {
            cache: InterpreterCache::new(),
            fonts: Fonts::watching(&mut settings),
            settings,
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
        let have_appearances = annotations.have_appearances;
        let mut device = GlyphDevice::new(area_of(page), &self.fonts, annotations);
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
        if have_appearances {
            device.is_filling_in = true;
            self.run(page, RenderContent::ANNOTATIONS, &mut device);
        }
        device.finish()
    }
}

fn area_of(page: &Page<'_>) -> Rect {
    let (width, height) = page.render_dimensions();
    Rect::new(0.0, 0.0, width.into(), height.into())
}
