//! Reading XML by local names, which within one office format do not clash.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesEnd, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::OfficeError;

pub(super) enum Node<'a> {
    Open(Element<'a>),
    Close(End<'a>),
    Text(Cow<'a, str>),
}

pub(super) struct Element<'a>(BytesStart<'a>);

pub(super) struct End<'a>(BytesEnd<'a>);

fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

impl Element<'_> {
    pub(super) fn name(&self) -> &str {
        local(self.0.name().0)
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        self.find(|key| local(key) == name)
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    /// The `r:id`, which an element may have beside a plain `id`.
    pub(super) fn relation(&self) -> Option<String> {
        self.find(|key| key.ends_with(":id"))
    }

    /// Whether a property such as `<strike/>` is not turned off by its `val`.
    pub(super) fn is_on(&self) -> bool {
        !matches!(self.get("val").as_deref(), Some("0" | "false" | "off"))
    }

    fn find(&self, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        let mut attributes = self.0.attributes();
        let attribute = attributes
            .with_checks(false)
            .flatten()
            .find(|one| is_wanted(one.key.0))?;
        Some(
            attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .ok()?
                .into_owned(),
        )
    }
}

impl End<'_> {
    pub(super) fn name(&self) -> &str {
        local(self.0.name().0)
    }
}

/// A part, or the content of an element. An empty element opens and closes like any other.
pub(super) struct Xml<'a> {
    source: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
}

impl<'a> Xml<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let source = source.trim_start_matches('\u{FEFF}');
        let mut reader = Reader::from_str(source);
        reader.config_mut().expand_empty_elements = true;
        Self {
            source,
            reader,
            depth: 0,
        }
    }

    pub(super) fn next(&mut self) -> Result<Option<Node<'a>>, OfficeError> {
        loop {
            return Ok(Some(
                match self.reader.read_event().map_err(|_| OfficeError::Damaged)? {
                    Event::Start(start) => {
                        self.depth += 1;
                        Node::Open(Element(start))
                    }
                    Event::End(end) => {
                        self.depth = self.depth.saturating_sub(1);
                        Node::Close(End(end))
                    }
                    Event::Text(text) => Node::Text(text.into_inner()),
                    Event::CData(text) => Node::Text(text.into_inner()),
                    Event::GeneralRef(name) => Node::Text(match name.resolve_char_ref() {
                        Ok(Some(c)) => c.to_string().into(),
                        _ => resolve_predefined_entity(&name).unwrap_or_default().into(),
                    }),
                    Event::Eof if self.depth > 0 => return Err(OfficeError::Damaged),
                    Event::Eof => return Ok(None),
                    _ => continue,
                },
            ));
        }
    }

    pub(super) fn next_element(&mut self) -> Result<Option<Element<'a>>, OfficeError> {
        while let Some(node) = self.next()? {
            if let Node::Open(element) = node {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Passes over the element that has just opened, and returns its content.
    pub(super) fn content(&mut self) -> Result<&'a str, OfficeError> {
        let (start, depth) = (self.position(), self.depth);
        let mut end = start;
        while self.next()?.is_some() && self.depth >= depth {
            end = self.position();
        }
        self.source.get(start..end).ok_or(OfficeError::Damaged)
    }

    /// Passes over the element that has just opened, and returns its characters.
    pub(super) fn text(&mut self) -> Result<String, OfficeError> {
        let (mut text, depth) = (String::new(), self.depth);
        while let Some(node) = self.next()?.filter(|_| self.depth >= depth) {
            if let Node::Text(part) = node {
                text += &part;
            }
        }
        Ok(text)
    }

    fn position(&self) -> usize {
        usize::try_from(self.reader.buffer_position()).unwrap_or(usize::MAX)
    }
}
