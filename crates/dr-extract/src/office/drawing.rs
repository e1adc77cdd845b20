//! The text of shapes, tables and diagrams, which all three Office formats write alike.

use super::package::{Package, Relations};
use super::symbol_font;
use super::xml::{Element, Node, Xml};
use crate::baseline::Baseline;
use crate::error::OfficeError;
use crate::writer::{Gap, Writer};

pub(super) fn write(part: &str, links: &Relations, out: &mut Writer) -> Result<(), OfficeError> {
    let (mut xml, mut is_struck, mut link) = (Xml::new(part), false, None);
    // A run names one font for its letters, and one for its private characters.
    let (mut letters_are_symbols, mut has_symbols) = (false, false);
    out.break_row(Gap::Paragraph);
    while let Some(node) = xml.next()? {
        match node {
            Node::Open(element) => match element.name() {
                "Fallback" => drop(xml.content()?),
                "fld" if element.get("type").as_deref() == Some("slidenum") => drop(xml.content()?),
                "r" | "fld" => {
                    (is_struck, link) = (false, None);
                    (letters_are_symbols, has_symbols) = (false, false);
                }
                "latin" => letters_are_symbols = is_symbol_font(&element),
                "sym" => has_symbols = is_symbol_font(&element),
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
                    out.words(&match xml.text()? {
                        text if letters_are_symbols => symbol_font::shown(&text),
                        text if has_symbols => symbol_font::private_shown(&text),
                        text => text,
                    });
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

fn is_symbol_font(font: &Element<'_>) -> bool {
    font.get("typeface")
        .is_some_and(|name| symbol_font::is_named(&name))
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
