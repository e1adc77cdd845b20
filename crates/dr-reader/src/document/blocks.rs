//! Markdown, or plain text, as blocks of words that remember where they stood.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Longer runs without a space are data, and would crowd a prompt.
const MAX_WORD_BYTES: usize = 200;

pub(super) struct Word {
    /// Without markup.
    pub(super) text: String,
    /// In the source, with the markup around it.
    pub(super) source: Range<usize>,
    pub(super) starts_line: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Prose,
    Heading,
    /// One line of the front matter.
    Metadata,
}

pub(super) struct Block {
    pub(super) kind: Kind,
    pub(super) words: Vec<Word>,
}

pub(super) fn blocks(source: &str) -> Vec<Block> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut builder = Builder {
        source,
        ..Builder::default()
    };
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        builder.event(event, range);
    }
    builder.end_block();
    builder.blocks
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    blocks: Vec<Block>,
    kind: Kind,
    words: Vec<Word>,
    inside_word: bool,
    at_line_start: bool,
    /// Where markup began that the next word belongs to.
    opened_at: Option<usize>,
    /// How many images enclose this point. Their descriptions are not read.
    images: usize,
    /// The current table's column names, which are repeated before each cell.
    columns: Vec<String>,
    column: usize,
    cell_start: usize,
}

impl Builder<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(Tag::Image { .. }) => self.images += 1,
            Event::End(TagEnd::Image) => self.images = self.images.saturating_sub(1),
            _ if self.images > 0 => {}
            Event::Text(text) | Event::Code(text) => self.text(&text, range),
            Event::SoftBreak | Event::HardBreak => self.text("\n", range),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text(" ", range),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. }) => {
                let start = (!self.inside_word).then_some(range.start);
                self.opened_at = self.opened_at.or(start);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {
                if let (None, Some(word)) = (self.opened_at.take(), self.words.last_mut()) {
                    word.source.end = word.source.end.max(range.end);
                }
            }
            Event::Start(Tag::TableCell) => self.start_cell(range.start),
            Event::End(TagEnd::TableCell) => self.end_cell(),
            Event::Start(tag) => {
                self.end_block();
                match tag {
                    Tag::Heading { .. } => self.kind = Kind::Heading,
                    Tag::MetadataBlock(_) => self.kind = Kind::Metadata,
                    Tag::Table(_) => self.columns.clear(),
                    Tag::HtmlBlock => self.html(range),
                    _ => {}
                }
            }
            Event::End(_) => {
                self.end_block();
                self.kind = Kind::Prose;
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str, range: Range<usize>) {
        let verbatim = self.source.get(range.clone()) == Some(text);
        for (at, c) in text.char_indices() {
            let place = match verbatim {
                true => range.start + at..range.start + at + c.len_utf8(),
                false => range.clone(),
            };
            if c == '\n' && self.kind == Kind::Metadata {
                self.end_block();
            } else if c.is_whitespace() {
                self.inside_word = false;
                self.at_line_start |= c == '\n';
            } else if let Some(word) = self.words.last_mut().filter(|_| self.inside_word) {
                word.text.push(c);
                word.source.end = place.end;
            } else {
                self.inside_word = true;
                self.words.push(Word {
                    text: c.into(),
                    source: self.opened_at.take().unwrap_or(place.start)..place.end,
                    starts_line: take(&mut self.at_line_start),
                });
            }
        }
    }

    /// Reads what stands between the tags, and no comment.
    fn html(&mut self, range: Range<usize>) {
        let source = self.source;
        let mut at = range.start;
        while let Some(rest) = source.get(at..range.end).filter(|rest| !rest.is_empty()) {
            let (text, markup) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            self.text(text, at..at + text.len());
            self.inside_word = false;
            let close = if markup.starts_with("<!--") {
                "-->"
            } else {
                ">"
            };
            at += text.len() + markup.find(close).map_or(markup.len(), |n| n + close.len());
        }
    }

    fn start_cell(&mut self, at: usize) {
        if let Some(word) = self.words.last_mut() {
            word.text.push(';');
        }
        if let Some(name) = self
            .columns
            .get(self.column)
            .filter(|name| !name.is_empty())
        {
            self.words.push(Word {
                text: format!("{name}:"),
                source: at..at,
                starts_line: false,
            });
        }
        self.inside_word = false;
        self.cell_start = self.words.len();
    }

    fn end_cell(&mut self) {
        if self.column == self.columns.len() {
            let name = join(self.words.get(self.cell_start..).unwrap_or_default());
            self.columns.push(name);
        }
        self.column += 1;
    }

    fn end_block(&mut self) {
        let mut words = take(&mut self.words);
        words.retain(|word| word.text.len() <= MAX_WORD_BYTES);
        if !words.is_empty() {
            let kind = self.kind;
            self.blocks.push(Block { kind, words });
        }
        (self.inside_word, self.opened_at, self.column) = (false, None, 0);
    }
}

pub(super) fn join(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}
