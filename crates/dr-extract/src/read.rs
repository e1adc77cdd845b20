//! Converting on this thread.

use std::ops::ControlFlow;

use crate::ocr::{Ocr, Tesseract};
use crate::progress::{Listener, Progress};
use crate::{Document, ExtractError, Format, Html, PdfError, decode, office, pdf, picture};

/// What `bytes` say, converted on this thread, with no OCR and no limit on time or memory.
///
/// The PDF library may panic on a damaged file. That is caught, and the first call wraps the
/// process's panic hook so that such panics, and no others, are not printed. For files from
/// strangers, use a [`Converter`](crate::Converter) with a worker.
///
/// # Errors
///
/// If the document is damaged, cut off, encrypted or too large, or holds no text.
pub fn extract(bytes: &[u8], format: Format) -> Result<Document, ExtractError> {
    read(bytes.to_vec(), format, None, &mut |_| {
        ControlFlow::Continue(())
    })
}

/// The text that [`extract`] gives for a PDF. A page that cannot be read leaves a note.
///
/// # Errors
///
/// If the file is damaged, cut off, needs a password, or holds no text or too much.
pub fn pdf_to_text(pdf: &[u8]) -> Result<String, PdfError> {
    Ok(pdf::read(pdf.to_vec(), None, &mut |_| ControlFlow::Continue(()))?.text)
}

pub(crate) fn read(
    bytes: Vec<u8>,
    format: Format,
    ocr: Option<&Ocr>,
    listener: Listener<'_>,
) -> Result<Document, ExtractError> {
    let tesseract = ocr.map(Tesseract::new);
    match format {
        Format::Pdf => {
            let read = pdf::read(bytes, tesseract.as_ref(), listener);
            match (read, tesseract.and_then(Tesseract::into_failure)) {
                (Err(PdfError::NoText), Some(failure)) => Err(failure),
                (read, _) => Ok(read?),
            }
        }
        Format::Office => Ok(office::read(&bytes)?),
        Format::Html => Ok(Html::parse(&decode(bytes, None, true)).document),
        Format::Text => match decode(bytes, None, false) {
            text if text.contains('\0') => Err(ExtractError::NotText),
            text => Ok(text.into()),
        },
        Format::Picture => {
            let _ = listener(Progress {
                page: 1,
                pages: 1,
                is_ocr: true,
            });
            picture::read(&bytes, tesseract.ok_or(ExtractError::NeedsOcr)?)
        }
    }
}
