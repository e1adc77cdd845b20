//! An Excel file: each sheet's name, its rows as they are shown, then its comments and text boxes.

use std::collections::{HashMap, HashSet};

use ssfmt::ast::FormatPart;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::drawing;
use super::package::{Package, Relations};
use super::symbol_font;
use super::word_styles::baseline_of;
use super::xml::{Element, Node, Xml};
use crate::baseline::Baseline;
use crate::error::OfficeError;
use crate::quiet::quietly;
use crate::writer::{Gap, Writer};

const LONGEST_FORMAT: usize = 255;

/// What all the sheets of a file share.
struct Workbook {
    /// The shared strings, as they read in each font that a cell may have.
    strings: HashMap<Font, Vec<String>>,
    styles: Vec<CellStyle>,
    general: Option<NumberFormat>,
    options: FormatOptions,
}

struct CellStyle {
    /// `None` is the general one.
    format: Option<NumberFormat>,
    font: Font,
}

/// What a font does to the text.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Font {
    is_struck: bool,
    is_symbol: bool,
}

impl Font {
    fn set(&mut self, property: &Element<'_>) {
        match property.name() {
            "strike" => self.is_struck = property.is_on(),
            _ => {
                self.is_symbol = property
                    .get("val")
                    .is_some_and(|name| symbol_font::is_named(&name))
            }
        }
    }
}

pub(super) fn write(
    package: &mut Package<'_>,
    workbook: &str,
    relations: &Relations,
    out: &mut Writer,
) -> Result<(), OfficeError> {
    let mut xml = Xml::new(workbook);
    let styles = styles(&package.optional_part(relations.only("styles", "xl/styles.xml"))?)?;
    let shared = package.optional_part(relations.only("sharedStrings", "xl/sharedStrings.xml"))?;
    let fonts = HashSet::<_>::from_iter(
        styles
            .iter()
            .map(|style| style.font)
            .chain([Font::default()]),
    );
    let strings = fonts
        .into_iter()
        .map(|font| Ok((font, strings(&shared, font)?)));
    let mut book = Workbook {
        strings: strings.collect::<Result<_, OfficeError>>()?,
        styles,
        general: NumberFormat::parse("General").ok(),
        options: FormatOptions::default(),
    };
    drop(shared);
    while let Some(element) = xml.next_element()? {
        if matches!(element.get("date1904").as_deref(), Some("1" | "true")) {
            book.options.date_system = DateSystem::Date1904;
        }
        let Some(id) = element.relation().filter(|_| element.name() == "sheet") else {
            continue;
        };
        let part = relations.target(&id).ok_or(OfficeError::Damaged)?;
        let sheet = out.begin_sheet(&element.get("name").unwrap_or_default());
        book.write_cells(&package.part(part)?, &sheet, out)?;
        let relations = package.relations(part)?;
        for name in relations.of_kind("comments") {
            write_comments(&package.optional_part(name)?, &sheet, out)?;
        }
        for name in relations.of_kind("drawing") {
            write_shapes(package, name, &sheet, out)?;
        }
    }
    Ok(())
}

impl Workbook {
    fn write_cells(&self, part: &str, sheet: &str, out: &mut Writer) -> Result<(), OfficeError> {
        let (mut xml, mut column, mut row, mut last_written) = (Xml::new(part), 0_u32, 0_u32, 0);
        while let Some(element) = xml.next_element()? {
            match element.name() {
                "row" => {
                    out.break_row(Gap::Line);
                    (row, column, last_written) =
                        (element.number("r").unwrap_or(row.saturating_add(1)), 0, 0);
                }
                "c" => {
                    let named = element.get("r").as_deref().and_then(column_and_row);
                    (column, row) = named.unwrap_or((column.saturating_add(1), row));
                    let shown = self.shown(&element, xml.content()?)?;
                    if !shown.trim().is_empty() {
                        out.skip_cells(
                            column.saturating_sub(last_written).saturating_sub(1) as usize
                        );
                        out.sheet_cell(sheet, column, row, &shown);
                        last_written = column;
                    }
                    if out.is_full() {
                        return Err(OfficeError::TooMuchText);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A formula shows the value that was saved with it.
    fn shown(&self, cell: &Element<'_>, content: &str) -> Result<String, OfficeError> {
        let (mut xml, mut value) = (Xml::new(content), String::new());
        let style = self.styles.get(cell.number("s").unwrap_or(0_usize));
        let font = style.map(|style| style.font).unwrap_or_default();
        let format = style.and_then(|style| style.format.as_ref());
        while let Some(element) = xml.next_element()? {
            match element.name() {
                "is" => return rich_text(xml.content()?, font),
                "v" => value = xml.text()?,
                _ => {}
            }
        }
        Ok(match (cell.get("t").as_deref(), value.trim()) {
            (_, "") => String::new(),
            (Some("s"), index) => {
                let text = index
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.strings.get(&font)?.get(index));
                text.ok_or(OfficeError::Damaged)?.clone()
            }
            _ if font.is_struck => String::new(),
            (Some("b"), "0") => "FALSE".into(),
            (Some("b"), _) => "TRUE".into(),
            (None | Some("n"), number) => self.number(number, format).unwrap_or(value),
            _ => unescape(&value),
        })
    }

    fn number(&self, stored: &str, format: Option<&NumberFormat>) -> Option<String> {
        let number = stored
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())?;
        // A narrow column rounds a long whole number, but the cell holds all its digits.
        if format.is_none() && stored.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let applied = format.or(self.general.as_ref())?;
        let show = |number: f64| quietly(|| applied.try_format(number, &self.options).ok())?;
        // ssfmt cuts a whole number that it scales, and takes 0.285 for a little less than that.
        // The least push away from zero rounds both as Excel does, and is beyond its 15 digits.
        if format.is_some_and(|format| is_rounded(format, number))
            && let Some(shown) = show(number * (1.0 + 2.0 * f64::EPSILON))
            && shown.bytes().filter(u8::is_ascii_digit).count() < 15
        {
            return Some(shown);
        }
        show(number)
    }
}

/// Whether `format` may drop digits of `number`. A comma after the last digit divides by 1,000.
fn is_rounded(format: &NumberFormat, number: f64) -> bool {
    let is_scaled = |section: &ssfmt::Section| {
        let parts = section.parts.iter().rev();
        parts
            .take_while(|part| !matches!(part, FormatPart::Digit(_)))
            .any(|part| matches!(part, FormatPart::ThousandsSeparator))
    };
    let sections = format.sections();
    !sections.iter().any(ssfmt::Section::has_date_parts)
        && (number.fract() != 0.0 || sections.iter().any(is_scaled))
}

/// The column and row of a name such as `AB7`, both from 1.
fn column_and_row(name: &str) -> Option<(u32, u32)> {
    let (letters, row) = name.split_at(name.find(|c: char| !c.is_ascii_uppercase())?);
    let column = letters.bytes().take(4).fold(0, |column, letter| {
        column * 26 + u32::from(letter - b'A') + 1
    });
    Some((column, row.parse().ok()?))
}

fn strings(part: &str, cell_font: Font) -> Result<Vec<String>, OfficeError> {
    let (mut xml, mut strings) = (Xml::new(part), Vec::new());
    while let Some(element) = xml.next_element()? {
        if element.name() == "si" {
            strings.push(rich_text(xml.content()?, cell_font)?);
        }
    }
    Ok(strings)
}

/// A run with properties of its own takes none from its cell.
fn rich_text(content: &str, cell_font: Font) -> Result<String, OfficeError> {
    let (mut xml, mut out, mut font) = (Xml::new(content), Writer::default(), cell_font);
    while let Some(element) = xml.next_element()? {
        match element.name() {
            // The reading aid over Japanese characters.
            "rPh" => drop(xml.content()?),
            "r" => (out.baseline, font) = (Baseline::Normal, cell_font),
            "rPr" => font = Font::default(),
            "vertAlign" => out.baseline = baseline_of(&element),
            "strike" | "rFont" => font.set(&element),
            "t" if !font.is_struck => out.words(&match unescape(&xml.text()?) {
                text if font.is_symbol => symbol_font::shown(&text),
                text => text,
            }),
            _ => {}
        }
    }
    Ok(out.document.text)
}

/// Excel writes a character that XML cannot hold as `_x000D_`.
fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let digits = after.get(..5).and_then(|code| code.strip_suffix('_'));
        let c = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        plain += before;
        match c {
            Some(c) => plain.push(if c.is_control() { ' ' } else { c }),
            None => plain += "_x",
        }
        rest = &after[if c.is_some() { 5 } else { 0 }..];
    }
    plain + rest
}

fn styles(part: &str) -> Result<Vec<CellStyle>, OfficeError> {
    let (mut xml, mut codes, mut styles) = (Xml::new(part), HashMap::new(), Vec::new());
    let mut fonts = Vec::new();
    while let Some(element) = xml.next_element()? {
        let id = element.number::<u32>("numFmtId").unwrap_or(0);
        match element.name() {
            "cellStyleXfs" | "dxfs" => drop(xml.content()?),
            "numFmt" => drop(codes.insert(id, element.get("formatCode").unwrap_or_default())),
            "font" => fonts.push(Font::default()),
            "strike" | "name" => {
                if let Some(font) = fonts.last_mut() {
                    font.set(&element);
                }
            }
            "xf" => {
                let code = codes.get(&id).map(String::as_str).or_else(|| built_in(id));
                let code = code.filter(|code| {
                    code.len() <= LONGEST_FORMAT && !code.eq_ignore_ascii_case("general")
                });
                let font = element.number("fontId").unwrap_or(0_usize);
                styles.push(CellStyle {
                    format: code.and_then(|code| quietly(|| NumberFormat::parse(code).ok())?),
                    font: fonts.get(font).copied().unwrap_or_default(),
                });
            }
            _ => {}
        }
    }
    Ok(styles)
}

/// Formats that follow the reader's own settings are written so that no reader can mistake them.
fn built_in(id: u32) -> Option<&'static str> {
    match id {
        14 | 27..=31 | 36 | 50..=54 | 57 | 58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        5 | 6 | 41 | 42 => Some("#,##0"),
        7 | 8 | 43 | 44 => Some("#,##0.00"),
        _ => ssfmt::format_code_from_id(id),
    }
}

fn write_comments(part: &str, sheet: &str, out: &mut Writer) -> Result<(), OfficeError> {
    let mut xml = Xml::new(part);
    while let Some(element) = xml.next_element()? {
        if let Some((column, row)) = element.get("ref").as_deref().and_then(column_and_row) {
            out.locate_cell(sheet, column, row);
            out.comment(&rich_text(xml.content()?, Font::default())?);
        }
    }
    Ok(())
}

/// A shape stands at the cell under its upper left corner.
fn write_shapes(
    package: &mut Package<'_>,
    name: &str,
    sheet: &str,
    out: &mut Writer,
) -> Result<(), OfficeError> {
    let (part, relations) = (package.optional_part(name)?, package.relations(name)?);
    let (mut xml, mut column) = (Xml::new(&part), 1);
    while let Some(node) = xml.next()? {
        let Node::Open(element) = node else { continue };
        let mut from_one = || {
            Ok::<_, OfficeError>(
                xml.text()?
                    .trim()
                    .parse()
                    .map_or(1, |at: u32| at.saturating_add(1)),
            )
        };
        match element.name() {
            "col" => column = from_one()?,
            "row" => out.locate_cell(sheet, column, from_one()?),
            "to" | "Fallback" => drop(xml.content()?),
            "sp" => drawing::write(xml.content()?, &relations, out)?,
            _ => {}
        }
    }
    drawing::write_diagrams(package, &relations, out)
}
