//! The text of shapes, tables and diagrams, which all three Office formats write alike.

use super::package::{Package, Relations};
use super::xml::{Node, Xml};
use crate::baseline::Baseline;
use crate::error::OfficeError;
use crate::writer::{Gap, Writer};

pub(super) fn write(part: &str, links: &Relations, out: &mut Writer) -> Result<(), OfficeError> {
    let (mut xml, mut is_struck, mut link) = (Xml::new(part), false, None);
    out.break_row(Gap::Paragraph);
    while let Some(node) = xml.next()? {
        match node {
            Node::Open(element) => match element.name() {
                "Fallback" => drop(xml.content()?),
                "fld" if element.get("type").as_deref() == Some("slidenum") => drop(xml.content()?),
                "r" | "fld" => (is_struck, link) = (false, None),
                "rPr" => {
                    is_struck = element.get("strike").is_some_and(|kind| kind != "noStrike");
                    out.baseline = match element.number::<i32>("baseline") {
                        Some(1..) => Baseline::Raised,
                        Some(..=-1) => Baseline::Lowered,
                        _ => Baseline::Normal,
                    };
                }
                "hlinkClick" => link = element.relation().and_then(|id| links.target(&id)),
                "t" if !is_struck => {
                    let start = out.len();
                    out.words(&xml.text()?);
                    if let Some(target) = link.filter(|target| target.contains(':')) {
                        out.link(start, target.to_owned());
                    }
                }
                "br" => out.separate(Gap::Line),
                "tr" => out.break_row(Gap::Line),
                "tc" => out.open_cell(),
                _ => {}
            },
            Node::Close(end) => match end.name() {
                "r" | "fld" => out.baseline = Baseline::Normal,
                "p" => out.separate(Gap::Line),
                "tc" => out.close_cell(),
                "sp" | "tbl" => out.break_row(Gap::Paragraph),
                _ => {}
            },
            Node::Text(_) => {}
        }
        if out.is_full() {
            return Err(OfficeError::TooMuchText);
        }
    }
    out.baseline = Baseline::Normal;
    Ok(())
}

/// Writes the words of the diagrams that a part refers to, and the titles of its charts.
pub(super) fn write_diagrams(
    package: &mut Package<'_>,
    relations: &Relations,
    out: &mut Writer,
) -> Result<(), OfficeError> {
    for name in relations
        .of_kind("diagramData")
        .chain(relations.of_kind("chart"))
    {
        write(&package.optional_part(name)?, &Relations::default(), out)?;
    }
    Ok(())
}
