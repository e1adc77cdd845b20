//! A scan that is a file of its own.

use dr_text::Locator;

use crate::ocr::Tesseract;
use crate::{Document, ExtractError};

/// TIFF in both byte orders, PNG and JPEG. tesseract takes anything else for a list of files to open.
const MARKS: [&[u8]; 4] = [b"II*\0", b"MM\0*", b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"];

pub(crate) fn read(bytes: &[u8], tesseract: Tesseract<'_>) -> Result<Document, ExtractError> {
    let is_picture = MARKS.iter().any(|mark| bytes.starts_with(mark));
    let pages = is_picture.then(|| tesseract.read(bytes)).flatten();
    let mut document = Document::default();
    for (number, page) in (1..).zip(pages.unwrap_or_default()) {
        document
            .map
            .push(document.text.len(), Locator::Page(number));
        document.map.ocr_pages.push(number);
        if page.is_doubtful() {
            document.map.unread_pages.push(number);
        }
        for line in &page.lines {
            if !document.text.is_empty() {
                document.text += if line.starts_paragraph { "\n\n" } else { "\n" };
            }
            document.text += &line.text;
        }
    }
    if document.text.is_empty() {
        let failure = tesseract.into_failure();
        return Err(failure.unwrap_or(ExtractError::UnreadablePicture));
    }
    Ok(document)
}
