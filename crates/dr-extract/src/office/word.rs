//! A Word file: its body, then its notes, headers, footers and comments.

use std::collections::{HashMap, HashSet};

use super::drawing;
use super::endnotes::Endnotes;
use super::package::{Package, Relations};
use super::symbol_font;
use super::word_rise::{Line, Position};
use super::word_styles::{Font, Properties, Styles};
use super::xml::{Element, Node, Xml};
use crate::baseline::Baseline;
use crate::error::OfficeError;
use crate::writer::{Gap, Writer};

const DEEPEST_BOX: usize = 8;

/// Whether a note is an endnote, and its id.
type NoteId = (bool, String);

pub(super) fn write(
    package: &mut Package<'_>,
    body: &str,
    relations: Relations,
    out: &mut Writer,
) -> Result<(), OfficeError> {
    let styles = package.optional_part(relations.only("styles", "word/styles.xml"))?;
    let numbering = package.optional_part(relations.only("numbering", "word/numbering.xml"))?;
    let mut reader = Reader {
        styles: Styles::parse(&styles, &numbering)?,
        notes: Endnotes::default(),
    };
    reader.write(body, &relations, out, 0)?;
    drawing::write_diagrams(package, &relations, out)?;
    write_notes(package, &relations, &mut reader, out)?;

    let mut seen = HashSet::new();
    for name in relations
        .of_kind("header")
        .chain(relations.of_kind("footer"))
    {
        let mut margin = Writer::default();
        reader.write(
            &package.optional_part(name)?,
            &Relations::default(),
            &mut margin,
            0,
        )?;
        if seen.insert(margin.document.text.clone()) {
            out.break_row(Gap::Paragraph);
            out.verbatim(&margin.document.text);
        }
    }
    let comments = package.optional_part(relations.only("comments", "word/comments.xml"))?;
    for (_, comment) in elements(&comments, "comment")? {
        let mut words = Writer::default();
        reader.write(comment, &Relations::default(), &mut words, 0)?;
        out.comment(&words.document.text);
    }
    Ok(())
}

fn write_notes(
    package: &mut Package<'_>,
    relations: &Relations,
    reader: &mut Reader,
    out: &mut Writer,
) -> Result<(), OfficeError> {
    let names = [
        relations.only("footnotes", "word/footnotes.xml"),
        relations.only("endnotes", "word/endnotes.xml"),
    ];
    let parts = [
        package.optional_part(names[0])?,
        package.optional_part(names[1])?,
    ];
    let links = [package.relations(names[0])?, package.relations(names[1])?];
    let bodies = [
        elements(&parts[0], "footnote")?,
        elements(&parts[1], "endnote")?,
    ];
    let mut bodies = bodies.map(HashMap::<_, _>::from_iter);
    std::mem::take(&mut reader.notes).write(out, |(is_endnote, id), out| {
        let kind = usize::from(is_endnote);
        reader.write(
            bodies[kind].remove(&id).unwrap_or_default(),
            &links[kind],
            out,
            0,
        )
    })
}

/// The id and the content of each element of this name.
fn elements<'a>(part: &'a str, name: &str) -> Result<Vec<(String, &'a str)>, OfficeError> {
    let (mut xml, mut found) = (Xml::new(part), Vec::new());
    while let Some(element) = xml.next_element()? {
        if element.name() == name {
            found.push((element.get("id").unwrap_or_default(), xml.content()?));
        }
    }
    Ok(found)
}

struct Reader {
    styles: Styles,
    notes: Endnotes<NoteId>,
}

/// What is open at one point of a part.
#[derive(Default)]
struct Open<'a> {
    /// Those anchored in this paragraph, which they must not interrupt.
    text_boxes: Vec<&'a str>,
    /// For each link or field, where its words start and its instruction.
    fields: Vec<(usize, String)>,
    is_unseen: bool,
    joins_next: bool,
    /// How many points this run is moved up.
    rise: f32,
    font: Font,
    paragraph_font: Font,
    line: Line,
    /// What is chosen in the drop-down field that is open.
    choice: Option<String>,
    /// The baseline of the part of an equation.
    in_equation: Baseline,
    /// The columns that this cell covers besides its own.
    covered: usize,
}

impl Reader {
    fn write(
        &mut self,
        part: &str,
        links: &Relations,
        out: &mut Writer,
        depth: usize,
    ) -> Result<(), OfficeError> {
        let (mut xml, mut open) = (Xml::new(part), Open::default());
        while let Some(node) = xml.next()? {
            match node {
                Node::Open(element) => self.open(&element, &mut xml, &mut open, links, out)?,
                Node::Close(end) if end.name() == "p" => {
                    out.baseline = Baseline::Normal;
                    if !std::mem::take(&mut open.joins_next) {
                        out.end_paragraph();
                    }
                    for text_box in open.text_boxes.drain(..).filter(|_| depth < DEEPEST_BOX) {
                        self.write(text_box, links, out, depth + 1)?;
                    }
                    if out.is_full() {
                        return Err(OfficeError::TooMuchText);
                    }
                }
                Node::Close(end) => close(end.name(), &mut open, out),
                Node::Text(_) => {}
            }
        }
        Ok(())
    }

    fn open<'a>(
        &mut self,
        element: &Element<'_>,
        xml: &mut Xml<'a>,
        open: &mut Open<'a>,
        links: &Relations,
        out: &mut Writer,
    ) -> Result<(), OfficeError> {
        match element.name() {
            // A fallback repeats what stands before it, for older programs.
            "del" | "moveFrom" | "Fallback" | "rt" | "sdtPr" | "tcPrChange" => drop(xml.content()?),
            "txbxContent" => open.text_boxes.push(xml.content()?),
            "p" => {
                open.paragraph_font = self.styles.font_in(&Properties::default());
                open.line.end();
            }
            "pPr" => {
                let paragraph = self.styles.resolve(Properties::parse(xml.content()?)?);
                open.paragraph_font = self.styles.font_in(&paragraph);
                open.joins_next = paragraph.is_deleted;
                if !paragraph.is_deleted
                    && let Some(label) = self.styles.next_label(&paragraph)
                {
                    out.label(&label);
                }
            }
            "r" => {
                (open.is_unseen, open.rise, out.baseline) = (false, 0.0, open.in_equation);
                open.font = open.paragraph_font;
            }
            "rPr" => {
                let run = self.styles.resolve(Properties::parse(xml.content()?)?);
                open.is_unseen = run.is_unseen == Some(true);
                open.rise = run.rise.unwrap_or_default();
                open.font = Font {
                    size: run.size.unwrap_or(open.paragraph_font.size),
                    is_symbol: run.is_symbol.unwrap_or(open.paragraph_font.is_symbol),
                };
                out.baseline = run.baseline.unwrap_or(open.in_equation);
            }
            "t" if !open.is_unseen => match open.font.is_symbol {
                true => write_run(&symbol_font::shown(&xml.text()?), open, out),
                false => write_run(&xml.text()?, open, out),
            },
            "ddList" if !open.is_unseen => open.choice = choice(xml.content()?)?,
            "noBreakHyphen" if !open.is_unseen => out.verbatim("-"),
            "sym" => match symbol(element) {
                Some(sign) if !open.is_unseen => write_run(&sign.to_string(), open, out),
                _ => out.separate(Gap::Space),
            },
            "tab" | "ptab" => out.separate(Gap::Space),
            "br" | "cr" => out.separate(Gap::Line),
            "sup" => open.in_equation = Baseline::Raised,
            "sub" => open.in_equation = Baseline::Lowered,
            "f" if out.document.text.ends_with(|c: char| c.is_ascii_digit()) => {
                out.separate(Gap::Space)
            }
            "den" => out.verbatim("/"),
            "tbl" => out.break_row(Gap::Paragraph),
            "tr" => out.break_row(Gap::Line),
            "tc" => out.open_cell(),
            "gridSpan" => open.covered = element.number("val").unwrap_or(1_usize).saturating_sub(1),
            name @ ("footnoteReference" | "endnoteReference") => {
                self.notes.mark(
                    (name.starts_with('e'), element.get("id").unwrap_or_default()),
                    out,
                );
            }
            "hyperlink" => {
                let target = element.relation().and_then(|id| links.target(&id));
                let anchor = element
                    .get("anchor")
                    .map(|name| format!("#{name}"))
                    .unwrap_or_default();
                let instruction = target.map(|target| format!("HYPERLINK \"{target}{anchor}\""));
                open.fields
                    .push((out.len(), instruction.unwrap_or_default()));
            }
            "fldSimple" => open
                .fields
                .push((out.len(), element.get("instr").unwrap_or_default())),
            "fldChar" => match element.get("fldCharType").as_deref() {
                Some("begin") => open.fields.push((out.len(), String::new())),
                Some("end") => {
                    // Word stores no text for a drop-down, but other programs do.
                    let is_empty = open
                        .fields
                        .last()
                        .is_some_and(|(start, _)| *start == out.len());
                    if let Some(choice) = open.choice.take().filter(|_| is_empty) {
                        out.words(&choice);
                    }
                    close("fldSimple", open, out);
                }
                _ => {}
            },
            "instrText" => {
                if let Some((_, instruction)) = open.fields.last_mut() {
                    *instruction += &xml.text()?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn write_run(text: &str, open: &mut Open<'_>, out: &mut Writer) {
    let (rise, size) = (open.rise, open.font.size);
    open.line.write(text, Position { rise, size }, out);
}

/// The entry that a drop-down shows.
fn choice(list: &str) -> Result<Option<String>, OfficeError> {
    let (mut xml, mut entries) = (Xml::new(list), Vec::new());
    let (mut chosen, mut default) = (None, None);
    while let Some(element) = xml.next_element()? {
        match element.name() {
            "result" => chosen = element.number("val"),
            "default" => default = element.number("val"),
            "listEntry" => entries.push(element.get("val").unwrap_or_default()),
            _ => {}
        }
    }
    Ok(entries.into_iter().nth(chosen.or(default).unwrap_or(0)))
}

fn close(name: &str, open: &mut Open<'_>, out: &mut Writer) {
    match name {
        "r" => out.baseline = Baseline::Normal,
        "sup" | "sub" => open.in_equation = Baseline::Normal,
        "tbl" => out.break_row(Gap::Paragraph),
        "tc" => {
            out.close_cell();
            out.skip_cells(std::mem::take(&mut open.covered));
        }
        "hyperlink" | "fldSimple" => {
            if let Some((start, instruction)) = open.fields.pop()
                && let Some(target) = link_target(&instruction)
            {
                out.link(start, target.to_owned());
            }
        }
        _ => {}
    }
}

fn symbol(element: &Element<'_>) -> Option<char> {
    element
        .get("font")
        .filter(|font| symbol_font::is_named(font))?;
    symbol_font::sign(u32::from_str_radix(&element.get("char")?, 16).ok()?)
}

/// The address in `HYPERLINK "ADDRESS" \o "tip"`.
fn link_target(instruction: &str) -> Option<&str> {
    let rest = instruction
        .trim_start()
        .strip_prefix("HYPERLINK")?
        .trim_start();
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest
            .split(' ')
            .next()
            .filter(|word| !word.starts_with('\\')),
    }
}
