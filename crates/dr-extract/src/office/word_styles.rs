//! What a Word file's styles and list definitions add to its text.

use std::collections::HashMap;

use super::numbering::List;
use super::symbol_font;
use super::xml::{Element, Xml};
use crate::baseline::Baseline;
use crate::error::OfficeError;

const DEEPEST_STYLE: usize = 16;
/// In points, where a file gives none.
const DEFAULT_SIZE: f32 = 10.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Font {
    pub(super) size: f32,
    pub(super) is_symbol: bool,
}

/// The properties that bear on the text. `None` leaves it to the style.
#[derive(Debug, Clone, Default)]
pub(super) struct Properties {
    style: Option<String>,
    list: Option<u32>,
    level: Option<usize>,
    pub(super) baseline: Option<Baseline>,
    /// How many points above the line it is moved.
    pub(super) rise: Option<f32>,
    /// In points.
    pub(super) size: Option<f32>,
    /// Whether it is in the Symbol font.
    pub(super) is_symbol: Option<bool>,
    /// Struck out or hidden.
    pub(super) is_unseen: Option<bool>,
    /// Deleted with changes tracked. For a paragraph, that is its end.
    pub(super) is_deleted: bool,
}

impl Properties {
    /// Reads the content of a `pPr`, an `rPr` or a `style`.
    pub(super) fn parse(content: &str) -> Result<Self, OfficeError> {
        let (mut xml, mut found) = (Xml::new(content), Self::default());
        while let Some(element) = xml.next_element()? {
            match element.name() {
                "pPrChange" | "rPrChange" | "tblStylePr" => drop(xml.content()?),
                "pStyle" | "rStyle" | "basedOn" => found.style = element.get("val"),
                "numId" => found.list = element.number("val"),
                "ilvl" => found.level = element.number("val"),
                "vertAlign" => found.baseline = Some(baseline_of(&element)),
                "position" => found.rise = element.get("val").as_deref().and_then(points),
                "sz" => found.size = element.get("val").as_deref().and_then(points),
                "rFonts" => {
                    let names = ["asciiTheme", "ascii", "hAnsiTheme", "hAnsi"];
                    let font = names.into_iter().find_map(|name| element.get(name));
                    found.is_symbol = font.as_deref().map(symbol_font::is_named);
                }
                "strike" | "dstrike" | "vanish" => {
                    found.is_unseen = Some(element.is_on() || found.is_unseen == Some(true));
                }
                "del" | "moveFrom" => found.is_deleted = true,
                _ => {}
            }
        }
        Ok(found)
    }
}

/// A length with no unit is in half points.
fn points(length: &str) -> Option<f32> {
    match length.strip_suffix("pt") {
        Some(points) => points.parse().ok(),
        None => length.parse().ok().map(|halves: f32| halves / 2.0),
    }
}

/// What a `vertAlign` says, in Word and in Excel.
pub(super) fn baseline_of(element: &Element<'_>) -> Baseline {
    match element.get("val").as_deref() {
        Some("superscript") => Baseline::Raised,
        Some("subscript") => Baseline::Lowered,
        _ => Baseline::Normal,
    }
}

/// One use of a list definition, which may restart its numbers.
#[derive(Debug, Default)]
struct ListUse {
    definition: u32,
    restarts: Vec<(usize, u32)>,
}

#[derive(Debug, Default)]
pub(super) struct Styles {
    styles: HashMap<String, Properties>,
    /// The style of a paragraph that names none.
    default_style: Option<String>,
    default_size: Option<f32>,
    definitions: HashMap<u32, List>,
    uses: HashMap<u32, ListUse>,
}

impl Styles {
    pub(super) fn parse(styles: &str, numbering: &str) -> Result<Self, OfficeError> {
        let (mut found, mut xml) = (Self::default(), Xml::new(styles));
        while let Some(element) = xml.next_element()? {
            if element.name() == "rPrDefault" {
                found.default_size = Properties::parse(xml.content()?)?.size;
            } else if let ("style", Some(id)) = (element.name(), element.get("styleId")) {
                if element.get("type").as_deref() == Some("paragraph")
                    && matches!(element.get("default").as_deref(), Some("1" | "true" | "on"))
                {
                    found.default_style = Some(id.clone());
                }
                found.styles.insert(id, Properties::parse(xml.content()?)?);
            }
        }
        let mut xml = Xml::new(numbering);
        while let Some(element) = xml.next_element()? {
            match (
                element.name(),
                element.number("abstractNumId").or(element.number("numId")),
            ) {
                ("abstractNum", Some(id)) => {
                    drop(found.definitions.insert(id, definition(xml.content()?)?))
                }
                ("num", Some(id)) => drop(found.uses.insert(id, list_use(xml.content()?)?)),
                _ => {}
            }
        }
        Ok(found)
    }

    /// `own`, with what it leaves open taken from its style, and from that one's.
    pub(super) fn resolve(&self, mut own: Properties) -> Properties {
        let style_of = |properties: &Properties| self.styles.get(properties.style.as_ref()?);
        for style in
            std::iter::successors(style_of(&own), |style| style_of(style)).take(DEEPEST_STYLE)
        {
            own.list = own.list.or(style.list);
            own.level = own.level.or(style.level);
            own.baseline = own.baseline.or(style.baseline);
            own.rise = own.rise.or(style.rise);
            own.size = own.size.or(style.size);
            own.is_symbol = own.is_symbol.or(style.is_symbol);
            own.is_unseen = own.is_unseen.or(style.is_unseen);
        }
        own
    }

    /// The font that a paragraph's style gives its runs. The paragraph's own is only its end mark's.
    pub(super) fn font_in(&self, paragraph: &Properties) -> Font {
        let style = self.resolve(Properties {
            style: paragraph
                .style
                .clone()
                .or_else(|| self.default_style.clone()),
            ..Properties::default()
        });
        Font {
            size: style.size.or(self.default_size).unwrap_or(DEFAULT_SIZE),
            is_symbol: style.is_symbol == Some(true),
        }
    }

    /// Counts a paragraph that is in a list, and returns its label.
    pub(super) fn next_label(&mut self, paragraph: &Properties) -> Option<String> {
        let list_use = self.uses.get_mut(&paragraph.list?)?;
        let list = self.definitions.get_mut(&list_use.definition)?;
        for (level, number) in list_use.restarts.drain(..) {
            list.restart(level, Some(number));
        }
        list.next_label(paragraph.level.unwrap_or(0))
    }
}

fn definition(content: &str) -> Result<List, OfficeError> {
    let (mut xml, mut list, mut at) = (Xml::new(content), List::default(), usize::MAX);
    while let Some(element) = xml.next_element()? {
        match (element.name(), list.levels.get_mut(at)) {
            ("lvl", _) => at = element.number("ilvl").unwrap_or(usize::MAX),
            ("start", Some(level)) => level.start = element.number("val").unwrap_or(1),
            ("numFmt", Some(level)) => level.format = element.get("val").unwrap_or_default(),
            ("lvlText", Some(level)) => level.pattern = element.get("val").unwrap_or_default(),
            _ => {}
        }
    }
    Ok(list)
}

fn list_use(content: &str) -> Result<ListUse, OfficeError> {
    let (mut xml, mut found, mut level) = (Xml::new(content), ListUse::default(), 0);
    while let Some(element) = xml.next_element()? {
        match (element.name(), element.number("val")) {
            ("abstractNumId", Some(id)) => found.definition = id,
            ("lvlOverride", _) => level = element.number("ilvl").unwrap_or(0),
            ("startOverride", Some(number)) => found.restarts.push((level, number)),
            _ => {}
        }
    }
    Ok(found)
}
