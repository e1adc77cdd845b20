//! List items and indented code.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use crate::source::Source;

/// An item of a list, with everything under it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListItem {
    /// The numbers of its lines, from that of its marker to its last that is not blank.
    pub lines: Range<usize>,
    /// How many items it stands in.
    pub depth: usize,
}

/// The structure that indentation gives a text, exactly as CommonMark reads it.
///
/// ```
/// let outline = dr_markdown::Outline::new("- Add a page\n  with a form\n  - and a test\n- Ship\n");
/// let items: Vec<_> = outline.items.iter().map(|item| (item.lines.clone(), item.depth)).collect();
/// assert_eq!(items, [(1..4, 0), (3..4, 1), (4..5, 0)]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// Every list item, in the order of their markers.
    pub items: Vec<ListItem>,
    /// The line numbers of each block of indented code.
    pub indented_code: Vec<Range<usize>>,
}

impl Outline {
    /// Reads `text`. Lines are numbered as [`Lines`](crate::Lines) numbers them.
    pub fn new(text: &str) -> Self {
        let source = Source::new(text);
        let (mut outline, mut depth) = (Self::default(), 0);
        source.parse(|event, bytes| match event {
            Event::Start(Tag::Item) => {
                let lines = source.numbers(&bytes);
                outline.items.push(ListItem { lines, depth });
                depth += 1;
            }
            Event::End(TagEnd::Item) => depth -= 1,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                outline.indented_code.push(source.numbers(&bytes));
            }
            _ => {}
        });
        outline
    }
}
