//! Word, Excel, PowerPoint and OpenDocument files: XML parts in a zip archive.

mod drawing;
mod endnotes;
mod numbering;
mod open_document;
mod open_styles;
mod package;
mod sheets;
mod slides;
mod symbol_font;
mod word;
mod word_rise;
mod word_styles;
mod xml;

use self::package::Package;
use self::xml::{Node, Xml};
use crate::document::{Document, TEXT_LIMIT};
use crate::error::OfficeError;
use crate::quiet::quietly;
use crate::writer::Writer;

/// Where the main part is in a package that does not say.
const USUAL_PARTS: [&str; 3] = [
    "word/document.xml",
    "xl/workbook.xml",
    "ppt/presentation.xml",
];

pub(crate) fn read(bytes: &[u8]) -> Result<Document, OfficeError> {
    let document = quietly(|| convert(bytes)).unwrap_or(Err(OfficeError::Damaged))?;
    match document.text.len() {
        0 => Err(OfficeError::NoText),
        1..=TEXT_LIMIT => Ok(document),
        _ => Err(OfficeError::TooMuchText),
    }
}

fn convert(bytes: &[u8]) -> Result<Document, OfficeError> {
    let (mut package, mut out) = (Package::open(bytes)?, Writer::default());
    let about = if package.has("content.xml") || package.has("META-INF/manifest.xml") {
        open_document::write(&mut package, &mut out)?;
        package.optional_part("meta.xml")?
    } else {
        let named = package
            .relations("")?
            .of_kind("officeDocument")
            .next()
            .map(String::from);
        let usual = || {
            USUAL_PARTS
                .into_iter()
                .find(|name| package.has(name))
                .map(String::from)
        };
        let name = named.or_else(usual).ok_or(OfficeError::Damaged)?;
        let main = package.part(&name)?;
        let relations = package.relations(&name)?;
        match Xml::new(&main)
            .next_element()?
            .as_ref()
            .map(|root| root.name())
        {
            Some("document") => word::write(&mut package, &main, relations, &mut out)?,
            Some("workbook") => sheets::write(&mut package, &main, &relations, &mut out)?,
            Some("presentation") => slides::write(&mut package, &main, &relations, &mut out)?,
            _ => return Err(OfficeError::Damaged),
        }
        package.optional_part("docProps/core.xml")?
    };
    out.document.map.title = title(&about);
    Ok(out.document)
}

fn title(about: &str) -> Option<String> {
    let mut xml = Xml::new(about);
    while let Some(node) = xml.next().ok()? {
        if matches!(node, Node::Open(element) if element.name() == "title") {
            let title = dr_text::one_line(&dr_text::truncate(&xml.text().ok()?, 300));
            return (!title.is_empty()).then_some(title);
        }
    }
    None
}

#[cfg(test)]
mod tests;
