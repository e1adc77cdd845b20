//! PDF to text, from glyphs and their positions.
//!
//! | Step | Module |
//! |---|---|
//! | Draw a page, and note each glyph | `interpreter`, `device`, `annotations` |
//! | Join glyphs that touch into spans, and spell each as a phrase | `spans`, `formulas`, `spelling` |
//! | Take out running heads, page and line numbers, and side notes | `margins`, `line_numbers`, `side_notes` |
//! | Put rows in reading order | `rows`, `stray_cells`, `blocks`, `columns` |
//! | Carry sentences over page breaks, footnotes and figures | `flow` |
//!
//! The order in which a file draws its text is nearly always its reading order, so that order
//! stands unless the positions contradict it.

mod annotations;
mod backgrounds;
mod blocks;
mod columns;
mod device;
mod drawing;
mod flow;
mod fonts;
mod formulas;
mod glyph;
mod hyphens;
mod interpreter;
mod line_numbers;
mod margins;
mod notes;
mod page;
mod right_to_left;
mod rows;
#[cfg(test)]
pub(crate) mod sample;
mod scan;
mod side_notes;
mod spans;
mod spelling;
mod stray_cells;
mod streams;
mod strings;
mod tex_codes;

use hayro_interpret::hayro_syntax::page::Page as PdfPage;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use self::backgrounds::Backgrounds;
use self::drawing::Drawing;
use self::interpreter::Interpreter;
use self::page::Page;
use self::streams::StreamGuard;
use crate::document::{Document, TEXT_LIMIT};
use crate::error::PdfError;
use crate::ocr::Tesseract;
use crate::progress::{Listener, Progress};
use crate::quiet::quietly;

pub(crate) fn read(
    bytes: Vec<u8>,
    tesseract: Option<&Tesseract<'_>>,
    listener: Listener<'_>,
) -> Result<Document, PdfError> {
    let pdf = open(bytes)?;
    let count = u32::try_from(pdf.pages().len()).map_err(|_| PdfError::Damaged)?;
    let (interpreter, mut guard) = (Interpreter::new(), StreamGuard::default());
    let mut backgrounds = Backgrounds::default();
    let (mut pages, mut bytes, mut faults) = (Vec::new(), 0, Vec::new());
    for (number, source) in (1..).zip(pdf.pages().iter()) {
        let mut announce = |is_ocr| {
            let (page, pages) = (number, count);
            listener(Progress {
                page,
                pages,
                is_ocr,
            })
            .is_continue()
        };
        if !announce(false) {
            return Err(PdfError::Damaged);
        }
        let drawing = quietly(|| {
            guard
                .check(source)
                .and_then(|forms| interpreter.draw(source, &forms))
        });
        let page = match drawing.unwrap_or(Err(PdfError::Damaged)) {
            Ok(mut drawing) => {
                backgrounds.discount(&mut drawing, &mut pages);
                let tesseract = tesseract.filter(|ocr| drawing.is_scan() && ocr.has_pages_left());
                lay_out(
                    drawing,
                    source,
                    &interpreter,
                    tesseract.filter(|_| announce(true)),
                )
            }
            Err(fault) => {
                faults.push(fault);
                Page::unread()
            }
        };
        bytes += page.bytes();
        if bytes > TEXT_LIMIT {
            return Err(PdfError::TooMuchText);
        }
        pages.push(page);
    }
    if faults.len() * 2 >= pages.len() {
        let cause = faults.into_iter().find(|fault| *fault != PdfError::Damaged);
        return Err(cause.unwrap_or(PdfError::Damaged));
    }
    if bytes == 0 {
        return Err(PdfError::NoText);
    }
    let mut document = compose(pages);
    document.map.title = pdf.metadata().title.as_deref().and_then(strings::title);
    Ok(document)
}

fn open(bytes: Vec<u8>) -> Result<Pdf, PdfError> {
    if is_cut_off(&bytes) {
        return Err(PdfError::CutOff);
    }
    match quietly(|| Pdf::new(bytes)) {
        Some(Ok(pdf)) => Ok(pdf),
        Some(Err(LoadPdfError::Decryption(
            DecryptionError::PasswordProtected
            | DecryptionError::UnsupportedAlgorithm
            | DecryptionError::InvalidEncryption,
        ))) => Err(PdfError::NeedsPassword),
        _ => Err(PdfError::Damaged),
    }
}

/// The library would read what is left, and a true quote from the lost part would seem invented.
fn is_cut_off(bytes: &[u8]) -> bool {
    let last = |mark: &[u8]| memchr::memmem::rfind(bytes, mark);
    let is_pdf = memchr::memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-").is_some();
    let end = last(b"%%EOF").or_else(|| last(b"startxref"));
    is_pdf && end.is_none_or(|end| memchr::memmem::find(&bytes[end..], b" 0 obj").is_some())
}

fn lay_out<'a>(
    drawing: Drawing,
    source: &PdfPage<'a>,
    interpreter: &Interpreter<'a>,
    tesseract: Option<&Tesseract<'_>>,
) -> Page {
    let resolution = drawing.picture_resolution;
    let mut page = Page {
        is_unread: drawing.is_scan() || drawing.is_illegible(),
        links: drawing.links,
        ..spans::page_of(drawing.glyphs, drawing.size)
    };
    page.comments = drawing.comments;
    if let Some(tesseract) = tesseract {
        quietly(|| scan::recognise(source, interpreter, resolution, tesseract, &mut page));
    }
    page
}

fn compose(mut pages: Vec<Page>) -> Document {
    pages.iter_mut().for_each(line_numbers::remove);
    margins::clear(&mut pages);
    pages.iter_mut().for_each(side_notes::set_aside);
    flow::write(pages)
}

#[cfg(test)]
mod tests;
