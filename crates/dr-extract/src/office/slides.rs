//! A PowerPoint file: each slide, then its speaker's notes.

use dr_text::Locator;

use super::drawing;
use super::package::{Package, Relations};
use super::xml::Xml;
use crate::error::OfficeError;
use crate::writer::Writer;

pub(super) fn write(
    package: &mut Package<'_>,
    presentation: &str,
    relations: &Relations,
    out: &mut Writer,
) -> Result<(), OfficeError> {
    let (mut xml, mut number) = (Xml::new(presentation), 0);
    while let Some(element) = xml.next_element()? {
        // Sections list their slides again, with no relation.
        let Some(id) = element.relation().filter(|_| element.name() == "sldId") else {
            continue;
        };
        number += 1;
        let start = out.len();
        out.document.map.push(start, Locator::Slide(number));
        let name = relations.target(&id).ok_or(OfficeError::Damaged)?;
        let relations = package.relations(name)?;
        drawing::write(&package.part(name)?, &relations, out)?;
        drawing::write_diagrams(package, &relations, out)?;
        for notes in relations.of_kind("notesSlide") {
            drawing::write(
                &package.optional_part(notes)?,
                &package.relations(notes)?,
                out,
            )?;
        }
    }
    Ok(())
}
