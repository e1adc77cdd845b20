//! What a start tag says about the text in its element.

use crate::baseline::Baseline;
use crate::writer::Gap;

/// A start tag, with the attributes that matter.
#[derive(Debug, Default)]
pub(super) struct Tag {
    pub(super) name: Vec<u8>,
    /// Whether it closes itself.
    pub(super) is_empty: bool,
    pub(super) id: Option<String>,
    pub(super) target: Option<String>,
    pub(super) content: Option<String>,
    pub(super) refreshes: bool,
    /// Where a list starts counting, or an item's own number.
    pub(super) number: Option<u32>,
    /// In lower case, with no spaces.
    style: String,
    /// Whether it is KaTeX's drawing of a formula that the page also has as MathML.
    is_drawn_formula: bool,
    attribute: Vec<u8>,
}

impl Tag {
    pub(super) fn begin(&mut self, name: &[u8]) {
        *self = Self {
            name: std::mem::take(&mut self.name),
            attribute: std::mem::take(&mut self.attribute),
            ..Self::default()
        };
        name.clone_into(&mut self.name);
    }

    pub(super) fn name_attribute(&mut self, name: &[u8]) {
        name.clone_into(&mut self.attribute);
    }

    pub(super) fn set_attribute(&mut self, value: &[u8]) {
        let text = || String::from_utf8_lossy(value).into_owned();
        match self.attribute.as_slice() {
            b"href" => self.target = Some(text()),
            b"id" => self.id = Some(text()),
            b"name" if self.name == b"a" => self.id = Some(text()),
            b"content" => self.content = Some(text()),
            b"http-equiv" => self.refreshes = value.eq_ignore_ascii_case(b"refresh"),
            b"start" | b"value" => self.number = text().trim().parse().ok(),
            b"style" => self.style = text().to_ascii_lowercase().replace(' ', ""),
            b"class" => self.is_drawn_formula = value == b"katex-html",
            _ => {}
        }
    }

    pub(super) fn is_struck(&self) -> bool {
        let strikes =
            |rule: &str| rule.starts_with("text-decoration") && rule.contains("line-through");
        matches!(self.name.as_slice(), b"del" | b"s" | b"strike")
            || self.style.split(';').any(strikes)
    }

    pub(super) fn baseline(&self) -> Option<Baseline> {
        match self.name.as_slice() {
            _ if self.has_no_content() => None,
            b"sup" => Some(Baseline::Raised),
            b"sub" => Some(Baseline::Lowered),
            _ if self.style.contains("vertical-align:super") => Some(Baseline::Raised),
            _ if self.style.contains("vertical-align:sub") => Some(Baseline::Lowered),
            _ => None,
        }
    }

    fn has_no_content(&self) -> bool {
        self.is_empty
            || matches!(
                self.name.as_slice(),
                b"br" | b"hr" | b"img" | b"input" | b"wbr" | b"col"
            )
    }
}

/// An open element whose words a reader does not take as said.
#[derive(Debug)]
pub(super) struct Unseen {
    pub(super) name: Vec<u8>,
    /// How many elements of that name are open in it.
    nested: usize,
    /// How many blocks are open in it. One that is left open ends with the block around it, so
    /// that a stray `<s>` does not cost the rest of the page.
    blocks: usize,
}

impl Unseen {
    pub(super) fn starting_at(tag: &Tag) -> Option<Self> {
        let is_unseen = tag.is_struck()
            || tag.is_drawn_formula
            || matches!(
                tag.name.as_slice(),
                b"template" | b"annotation" | b"annotation-xml" | b"mphantom"
            );
        (is_unseen && !tag.has_no_content()).then(|| Self {
            name: tag.name.clone(),
            nested: 0,
            blocks: 0,
        })
    }

    pub(super) fn ends_at_start_of(&mut self, tag: &Tag) -> bool {
        if tag.has_no_content() {
            return false;
        }
        if tag.name == self.name {
            // These need no end tag.
            if self.blocks == 0 && matches!(&*self.name, b"p" | b"li" | b"td" | b"tr") {
                return true;
            }
            self.nested += 1;
        } else if is_block(&tag.name) {
            self.blocks += 1;
        }
        false
    }

    pub(super) fn ends_at_end_of(&mut self, name: &[u8]) -> bool {
        let open = match name {
            _ if name == self.name => &mut self.nested,
            _ if is_block(name) && self.name != b"template" => &mut self.blocks,
            _ => return false,
        };
        open.checked_sub(1).map(|fewer| *open = fewer).is_none()
    }
}

fn is_block(name: &[u8]) -> bool {
    name != b"br" && (gap_of(name) >= Gap::Line || matches!(name, b"td" | b"th"))
}

/// What sets an element off from the text around it.
pub(super) fn gap_of(name: &[u8]) -> Gap {
    match name {
        b"p" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"blockquote" | b"pre" | b"ul"
        | b"ol" | b"dl" | b"table" | b"hr" | b"section" | b"article" | b"main" | b"header"
        | b"footer" | b"nav" | b"aside" | b"figure" => Gap::Paragraph,
        b"br" | b"div" | b"li" | b"dt" | b"dd" | b"tr" | b"caption" | b"figcaption"
        | b"address" | b"details" | b"summary" | b"form" | b"fieldset" | b"legend" | b"center"
        | b"dialog" | b"option" | b"textarea" | b"noscript" => Gap::Line,
        b"button" | b"label" | b"input" | b"select" | b"img" | b"svg" | b"text" | b"rt"
        | b"mtd" | b"mspace" => Gap::Space,
        _ => Gap::None,
    }
}
