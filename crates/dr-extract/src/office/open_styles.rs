//! What an OpenDocument file's styles add to its text.

use std::collections::HashMap;

use super::numbering::{Level, List};
use super::xml::{Element, Xml};
use crate::baseline::Baseline;
use crate::error::OfficeError;

/// The name under which the numbering of headings is kept among the lists.
pub(super) const OUTLINE: &str = "";

/// How a stretch of text is set. `None` leaves it to what is around it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct TextStyle {
    pub(super) baseline: Option<Baseline>,
    /// Struck out or hidden.
    pub(super) is_unseen: Option<bool>,
}

#[derive(Debug, Default)]
pub(super) struct OpenStyles {
    texts: HashMap<String, TextStyle>,
    pub(super) lists: HashMap<String, List>,
}

impl OpenStyles {
    pub(super) fn named_by(&self, element: &Element<'_>, attribute: &str) -> Option<TextStyle> {
        self.texts.get(&element.get(attribute)?).copied()
    }

    /// Takes in the styles of a part, up to its body.
    pub(super) fn add(&mut self, part: &str) -> Result<(), OfficeError> {
        let (mut xml, mut name) = (Xml::new(part), None);
        while let Some(element) = xml
            .next_element()?
            .filter(|element| element.name() != "body")
        {
            match element.name() {
                "style" => {
                    name = element.get("name");
                    let parent = element
                        .get("parent-style-name")
                        .and_then(|name| self.texts.get(&name).copied());
                    self.texts
                        .extend(name.clone().map(|name| (name, parent.unwrap_or_default())));
                }
                "text-properties" => {
                    if let Some(style) = name.take().and_then(|name| self.texts.get_mut(&name)) {
                        set(style, &element);
                    }
                }
                "list-style" => drop(self.lists.insert(
                    element.get("name").unwrap_or_default(),
                    list(xml.content()?)?,
                )),
                "outline-style" => drop(self.lists.insert(OUTLINE.into(), list(xml.content()?)?)),
                _ => {}
            }
        }
        Ok(())
    }
}

fn set(style: &mut TextStyle, properties: &Element<'_>) {
    if let Some(position) = properties.get("text-position") {
        style.baseline = Some(
            match position.split([' ', '%']).next().unwrap_or_default() {
                "0" | "" => Baseline::Normal,
                rise if rise == "sub" || rise.starts_with('-') => Baseline::Lowered,
                _ => Baseline::Raised,
            },
        );
    }
    let is_struck = properties
        .get("text-line-through-style")
        .map(|line| line != "none");
    let is_hidden = properties
        .get("display")
        .is_some_and(|display| display == "none");
    style.is_unseen = is_hidden.then_some(true).or(is_struck).or(style.is_unseen);
}

fn list(content: &str) -> Result<List, OfficeError> {
    let (mut xml, mut list) = (Xml::new(content), List::default());
    while let Some(element) = xml.next_element()? {
        let format = element
            .get("num-format")
            .filter(|format| !format.is_empty());
        let (Some(format), Some(level @ 1..=9)) = (format, element.number::<usize>("level")) else {
            continue;
        };
        let shown = element
            .number("display-levels")
            .unwrap_or(1)
            .clamp(1, level);
        let numbers = Vec::from_iter((level + 1 - shown..=level).map(|level| format!("%{level}")));
        let [prefix, suffix] =
            ["num-prefix", "num-suffix"].map(|key| element.get(key).unwrap_or_default());
        list.levels[level - 1] = Level {
            start: element.number("start-value").unwrap_or(1),
            format,
            pattern: format!("{prefix}{}{suffix}", numbers.join(".")),
        };
    }
    Ok(list)
}
