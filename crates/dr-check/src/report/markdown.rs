//! Markdown as blocks. Footnotes and numbered link references come out as `[1]`, like any other mark.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::address;
use super::block::{Block, Kind, LineStart, Link};
use super::html::{Piece, pieces};
use super::notes::raised;
use crate::claim::Reference;
use crate::pattern::pattern;

/// The blocks, and the references that are defined as `[1]: address`.
pub(super) fn blocks(text: &str) -> (Vec<Block>, Vec<Reference>) {
    let source = without_text_fragments(text.trim_start_matches('\u{feff}'));
    let source = source
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let mut builder = Builder {
        source: &source,
        line_ends: source.match_indices('\n').map(|end| end.0).collect(),
        ..Builder::default()
    };
    // Front matter is not left to the parser, which would take any two rules for it.
    let front_matter = source
        .split_inclusive('\n')
        .take(dr_markdown::front_matter_lines(&source));
    let start: usize = front_matter.map(str::len).sum();
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    let parser = Parser::new_ext(&source[start..], options);
    let mut defined: Vec<_> = (parser.reference_definitions().iter())
        .filter_map(|(label, definition)| {
            let line = builder.line_number(start + definition.span.start);
            Some(Reference::defined(
                label,
                &address::of_link(&definition.dest)?,
                line,
            ))
        })
        .collect();
    defined.sort_by_key(|reference| reference.line);
    for (event, range) in parser.into_offset_iter() {
        builder.event(event, start + range.start..start + range.end);
    }
    builder.end_block();
    (builder.blocks, defined)
}

/// A `#:~:text=` fragment proves nothing, and with a raw space in it the link would not parse.
fn without_text_fragments(text: &str) -> String {
    let link = pattern!(r"(\]\(https?://[^\s#]*)#[^\s()]*?:~:text=(?:[^()\n]|\([^()\n]*\))*\)");
    link.replace_all(text, "$1)").into_owned()
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    line_ends: Vec<usize>,
    blocks: Vec<Block>,
    block: Block,
    /// How many lists enclose this point.
    lists: usize,
    cell: (usize, usize),
    link: Option<Link>,
    /// For each open emphasis, where it starts, or its delimiter if that is part of an address.
    emphases: Vec<Result<usize, &'a str>>,
    /// Events before this offset are inside something that is dealt with already.
    skip_to: usize,
    /// The tag whose content no reader sees.
    hidden_by: Option<String>,
    is_raised: bool,
}

impl Builder<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        if range.start < self.skip_to && range.end <= self.skip_to {
            return;
        }
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => self.push(&text, range.start),
            Event::Code(text) => {
                let start = self.block.text.len();
                self.push(&text, range.start);
                self.block.code.push(start..self.block.text.len());
            }
            Event::InlineHtml(html) => self.html(&html, range.start),
            Event::FootnoteReference(label) => self.push(&format!("[^{label}]"), range.start),
            Event::SoftBreak => self.push("\n", range.start),
            Event::HardBreak => self.push("\n\n", range.start),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        let written = &self.source[range.clone()];
        match tag {
            Tag::Heading { level, .. } => self.begin(Kind::Heading(level as usize)),
            Tag::CodeBlock(_) => self.begin(Kind::Code),
            Tag::List(_) => {
                self.end_block();
                self.lists += 1;
            }
            Tag::Item => {
                let number = pattern!(r"^\s*([0-9]+)[.)]").captures(written);
                self.begin(Kind::Item {
                    depth: self.lists,
                    marker: number.map_or("•".to_owned(), |number| format!("{}.", &number[1])),
                });
            }
            Tag::Table(_) => self.cell = (0, 0),
            Tag::TableRow => self.cell = (self.cell.0 + 1, 0),
            Tag::TableCell => {
                let (row, column) = self.cell;
                self.begin(Kind::Cell { row, column });
                self.cell.1 += 1;
            }
            Tag::FootnoteDefinition(label) => {
                self.begin(Kind::Paragraph);
                self.push(&format!("[^{label}]: "), range.start);
            }
            Tag::HtmlBlock => {
                self.end_block();
                self.html(written, range.start);
                self.end_block();
                self.skip_to = range.end;
            }
            Tag::Image { .. } => self.skip_to = range.end,
            // To CommonMark, `[1][2]` is one link to reference 2.
            Tag::Link { link_type, .. }
                if link_type != LinkType::Inline
                    && pattern!(r"^(?:\[[0-9]+\]){1,2}$").is_match(written) =>
            {
                self.push(written, range.start);
                self.skip_to = range.end;
            }
            Tag::Link {
                link_type: LinkType::Email,
                ..
            } => {}
            Tag::Link { dest_url, .. } => self.open_link(&dest_url),
            Tag::Emphasis | Tag::Strong => {
                let delimiter = &written[..if tag == Tag::Strong { 2 } else { 1 }];
                let last_word = self.block.text.rsplit(char::is_whitespace).next();
                if delimiter.starts_with('_') && last_word.is_some_and(|word| word.contains("://"))
                {
                    self.push(delimiter, range.start);
                    self.emphases.push(Err(delimiter));
                } else {
                    self.emphases.push(Ok(self.block.text.len()));
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link => self.close_link(),
            TagEnd::Emphasis | TagEnd::Strong => match self.emphases.pop() {
                Some(Ok(start)) if tag == TagEnd::Strong => {
                    self.block.strong.push(start..self.block.text.len());
                }
                Some(Err(delimiter)) => self.block.text += delimiter,
                _ => {}
            },
            TagEnd::List(_) => {
                self.lists = self.lists.saturating_sub(1);
                self.end_block();
            }
            _ => self.end_block(),
        }
    }

    fn html(&mut self, html: &str, mut at: usize) {
        for piece in pieces(html) {
            match piece {
                Piece::Text(text) => {
                    for line in text.split_inclusive('\n') {
                        self.push(line, at);
                        if line.ends_with('\n') {
                            let next = self.line_ends.get(self.line_number(at) - 1);
                            at = next.map_or(at, |end| end + 1);
                        }
                    }
                }
                Piece::Close(name) if self.hidden_by.as_ref() == Some(&name) => {
                    self.hidden_by = None
                }
                _ if self.hidden_by.is_some() => {}
                Piece::Open {
                    name,
                    is_hidden: true,
                    ..
                } => self.hidden_by = Some(name),
                Piece::Open { name, href, .. } => match (&*name, href) {
                    ("a", Some(href)) => self.open_link(&href),
                    ("sup", _) => self.is_raised = true,
                    ("br" | "p" | "li" | "tr" | "div", _) => self.push("\n\n", at),
                    ("td" | "th", _) => self.push(" ", at),
                    _ => {}
                },
                Piece::Close(name) if name == "a" => self.close_link(),
                Piece::Close(name) => self.is_raised &= name != "sup",
            }
        }
    }

    fn open_link(&mut self, target: &str) {
        let start = self.block.text.len();
        self.link = self.hidden_by.is_none().then(|| Link {
            words: start..start,
            target: target.to_owned(),
        });
    }

    fn close_link(&mut self) {
        if let Some(mut link) = self.link.take() {
            link.words.end = self.block.text.len();
            if !link.words.is_empty() {
                self.block.links.push(link);
            }
        }
    }

    fn push(&mut self, text: &str, at: usize) {
        if self.hidden_by.is_some() || (self.block.text.is_empty() && text.trim().is_empty()) {
            return;
        }
        let number = self.line_number(at);
        if self
            .block
            .lines
            .last()
            .is_none_or(|line| line.number < number)
        {
            let start = number
                .checked_sub(2)
                .map_or(0, |line| self.line_ends[line] + 1);
            self.block.lines.push(LineStart {
                offset: self.block.text.len(),
                number,
                is_indented: self.source[start..].starts_with([' ', '\t']),
            });
        }
        match self.is_raised && !text.contains(['[', ']']) {
            true => self.block.text.extend(text.chars().map(raised)),
            false => self.block.text += text,
        }
    }

    fn line_number(&self, at: usize) -> usize {
        self.line_ends.partition_point(|&end| end < at) + 1
    }

    fn begin(&mut self, kind: Kind) {
        self.end_block();
        self.block.kind = kind;
    }

    fn end_block(&mut self) {
        self.close_link();
        let block = take(&mut self.block);
        if !block.text.is_empty() || block.is_cell() {
            self.blocks.push(block);
        }
        self.emphases.clear();
        (self.hidden_by, self.is_raised) = (None, false);
        if self.lists > 0 {
            let (depth, marker) = (self.lists, String::new());
            self.block.kind = Kind::Item { depth, marker };
        }
    }
}
