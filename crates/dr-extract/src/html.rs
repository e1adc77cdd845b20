//! HTML to the words that a reader sees.
//!
//! It works on tokens and builds no tree, so time is linear and nesting has no limit.

mod math;
mod notes;
mod tag;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer, naive_next_state};

use self::math::Math;
use self::notes::Anchors;
use self::tag::{Tag, Unseen, gap_of};
use crate::baseline::Baseline;
use crate::document::Document;
use crate::writer::{Gap, Writer};

/// A page that refreshes later than this is meant to be read first.
const REDIRECT_SECONDS: f32 = 5.0;

/// A web page, with what a fetcher needs besides its text.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Html {
    /// The title, then the body.
    pub document: Document,
    /// Whether there is more than the title.
    pub has_body: bool,
    /// What relative links start from, if not the page's own address.
    pub base: Option<String>,
    /// Where the page sends a browser at once.
    pub redirect: Option<String>,
}

impl Html {
    /// Reads any text as HTML. What is struck out is left out, and what a style hides is not.
    pub fn parse(markup: &str) -> Self {
        let mut parser = Parser::default();
        parser.feed(markup);
        let mut document = parser.out.document;
        document.notes = parser.anchors.notes(&document);
        for (start, _) in &mut document.list_numbers {
            let item = document.text[*start..].trim_start_matches([' ', '\n', '|']);
            *start = document.text.len() - item.len();
        }
        Self {
            document,
            ..parser.page
        }
    }
}

/// An element whose content is one run of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Raw {
    Unseen,
    Title,
    Noscript,
}

#[derive(Debug, Default)]
struct Parser {
    page: Html,
    out: Writer,
    tag: Tag,
    raw: Option<Raw>,
    unseen: Option<Unseen>,
    in_noscript: bool,
    preformatted: usize,
    math: Math,
    anchors: Anchors,
    /// For each open list that is numbered, the next number.
    lists: Vec<Option<u32>>,
    /// Where the open link's words start, and its target.
    link: Option<(usize, String)>,
    /// The element that raised or lowered the text.
    off_the_line: Vec<u8>,
}

impl Parser {
    fn feed(&mut self, mut markup: &str) {
        while let Some(rest) = self.feed_up_to_empty_element(markup) {
            markup = rest;
        }
    }

    /// The tokenizer takes all that follows `<script/>` or an SVG's `<title/>` for its content,
    /// so after such a tag it must start anew. Returns what is left.
    fn feed_up_to_empty_element<'a>(&mut self, markup: &'a str) -> Option<&'a str> {
        let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| {
            let is_empty = matches!(event, CallbackEvent::CloseStartTag { self_closing: true });
            if is_empty && naive_next_state(&self.tag.name).is_some() {
                return Some(span.end);
            }
            self.hear(event);
            None
        });
        emitter.naively_switch_states(true);
        let Ok(end) = Tokenizer::new_with_emitter(markup, emitter).next()?;
        markup.get(end..)
    }

    fn hear(&mut self, event: CallbackEvent<'_>) {
        match event {
            CallbackEvent::OpenStartTag { name } => self.tag.begin(name),
            CallbackEvent::AttributeName { name } => self.tag.name_attribute(name),
            CallbackEvent::AttributeValue { value } => self.tag.set_attribute(value),
            CallbackEvent::CloseStartTag { self_closing } => {
                let mut tag = std::mem::take(&mut self.tag);
                tag.is_empty = self_closing;
                self.open(&mut tag);
                self.tag = tag;
            }
            CallbackEvent::EndTag { name } => self.close(name),
            CallbackEvent::String { value } => self.text(&String::from_utf8_lossy(value)),
            _ => {}
        }
    }

    fn open(&mut self, tag: &mut Tag) {
        self.unseen.take_if(|unseen| unseen.ends_at_start_of(tag));
        if self.unseen.is_some() {
            return;
        }
        self.unseen = Unseen::starting_at(tag);
        if self.unseen.is_some() {
            // An old price struck out between two numbers must not make them one.
            if self
                .out
                .document
                .text
                .ends_with(|c: char| c.is_ascii_digit())
                && tag.is_struck()
            {
                self.out.separate(Gap::Space);
            }
            return;
        }
        let start = self.out.len();
        if let Some(id) = tag.id.take() {
            self.anchors.add(id, start);
        }
        self.math.open(&tag.name, tag.is_empty, &mut self.out);
        match tag.name.as_slice() {
            b"script" | b"style" | b"iframe" | b"noembed" => self.raw = Some(Raw::Unseen),
            b"title" if start == 0 => self.raw = Some(Raw::Title),
            // A later one is the tooltip of a drawing.
            b"title" => self.raw = Some(Raw::Unseen),
            b"noscript" if self.in_noscript => self.raw = Some(Raw::Unseen),
            b"noscript" => self.raw = Some(Raw::Noscript),
            b"pre" => self.preformatted += 1,
            b"td" | b"th" => self.out.open_cell(),
            b"tr" | b"table" => self.out.break_row(Gap::Line),
            b"ol" => self.lists.push(Some(tag.number.unwrap_or(1))),
            b"ul" => self.lists.push(None),
            b"li" => {
                if let Some(Some(next)) = self.lists.last_mut() {
                    let number = tag.number.unwrap_or(*next);
                    self.out.document.list_numbers.push((start, number));
                    *next = number.saturating_add(1);
                }
            }
            b"a" => self.link = tag.target.take().map(|target| (start, target)),
            b"base" if self.page.base.is_none() => self.page.base = tag.target.take(),
            b"meta" if tag.refreshes && !self.in_noscript => {
                self.page.redirect = tag.content.as_deref().and_then(refresh_target);
            }
            _ => {}
        }
        self.separate(&tag.name);
        if let (Some(baseline), Baseline::Normal) = (tag.baseline(), self.out.baseline) {
            self.out.baseline = baseline;
            self.off_the_line.clone_from(&tag.name);
        }
    }

    fn close(&mut self, name: &[u8]) {
        if let Some(unseen) = &mut self.unseen {
            if !unseen.ends_at_end_of(name) {
                return;
            }
            if self.unseen.take().is_some_and(|unseen| unseen.name == name) {
                return;
            }
        }
        if self.raw.take() == Some(Raw::Title) {
            let title = &self.out.document.text;
            self.out.document.map.title =
                (!title.is_empty()).then(|| dr_text::truncate(title, 300).into());
            self.out.separate(Gap::Paragraph);
        }
        self.math.close(name, &mut self.out);
        match name {
            b"pre" => self.preformatted = self.preformatted.saturating_sub(1),
            b"td" | b"th" => self.out.close_cell(),
            b"tr" | b"table" => self.out.break_row(Gap::Line),
            b"ol" | b"ul" => drop(self.lists.pop()),
            b"a" => {
                if let Some((start, target)) = self.link.take() {
                    self.out.link(start, target);
                }
            }
            _ => {}
        }
        if self.off_the_line == name {
            self.back_to_the_line();
        }
        self.separate(name);
    }

    fn separate(&mut self, name: &[u8]) {
        let gap = gap_of(name);
        self.out.separate(gap);
        if gap >= Gap::Line || matches!(name, b"td" | b"th") {
            self.back_to_the_line();
        }
    }

    fn back_to_the_line(&mut self) {
        self.out.baseline = Baseline::Normal;
        self.off_the_line.clear();
    }

    fn text(&mut self, text: &str) {
        let start = self.out.len();
        match self.raw {
            _ if self.unseen.is_some() => {}
            Some(Raw::Unseen) => {}
            // We run no scripts, so this is content, and on some sites all of it.
            Some(Raw::Noscript) => {
                (self.raw, self.in_noscript) = (None, true);
                self.feed(text);
                (self.raw, self.in_noscript) = (None, false);
            }
            _ if self.math.is_open() => self.out.words(text.trim_ascii()),
            _ if self.preformatted > 0 => self.out.verbatim(text),
            _ => self.out.words(text),
        }
        self.page.has_body |= self.raw.is_none() && self.out.len() > start;
    }
}

/// The address in `0; url=ADDRESS`.
fn refresh_target(content: &str) -> Option<String> {
    let (delay, target) = content.split_once([';', ','])?;
    let target = match target.split_once('=') {
        Some((key, target)) if key.trim().eq_ignore_ascii_case("url") => target,
        _ => target,
    };
    let target = target.trim().trim_matches(['"', '\'']);
    let soon = delay.trim().parse::<f32>().ok()? <= REDIRECT_SECONDS;
    (soon && !target.is_empty()).then(|| target.to_owned())
}

#[cfg(test)]
mod tests;
