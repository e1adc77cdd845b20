//! HTML to the words that a reader sees, with no decoration that a quote would have to repeat.
//!
//! It works on tokens and builds no tree, so time is linear and nesting has no limit.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer, naive_next_state};

/// A page that refreshes later than this is meant to be read first.
const REDIRECT_SECONDS: f32 = 5.0;
/// Far more than are ever shown, since repeated and wordless ones are left out later.
const MOST_LINKS: usize = 10_000;

#[derive(Debug, Default)]
pub(crate) struct Html {
    /// The title, then the body.
    pub(crate) text: String,
    /// Whether there is more than the title.
    pub(crate) has_body: bool,
    /// The words and the target of each link.
    pub(crate) links: Vec<(String, String)>,
    /// What relative links start from, if not the page's own address.
    pub(crate) base: Option<String>,
    /// Where the page sends a browser at once.
    pub(crate) redirect: Option<String>,
}

impl Html {
    pub(crate) fn parse(markup: &str) -> Self {
        let mut writer = Writer::default();
        writer.feed(markup);
        writer.html
    }
}

/// What separates the last word from the next. The widest one asked for wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Subscript,
    Superscript,
    Space,
    Cell,
    Line,
    Paragraph,
}

/// An element whose content is one run of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Raw {
    Unseen,
    Title,
    Noscript,
}

#[derive(Debug, Default)]
struct Writer {
    html: Html,
    gap: Gap,
    tag: Vec<u8>,
    attribute: Vec<u8>,
    target: Option<String>,
    content: Option<String>,
    refreshes: bool,
    raw: Option<Raw>,
    in_noscript: bool,
    templates: usize,
    preformatted: usize,
    in_cell: bool,
    /// The cells opened in this row since the last word.
    new_cells: usize,
    /// Where the open link's words start, and its target.
    link: Option<(usize, String)>,
}

impl Writer {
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
            if is_empty && naive_next_state(&self.tag).is_some() {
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
            CallbackEvent::OpenStartTag { name } => {
                name.clone_into(&mut self.tag);
                (self.target, self.content, self.refreshes) = (None, None, false);
            }
            CallbackEvent::AttributeName { name } => name.clone_into(&mut self.attribute),
            CallbackEvent::AttributeValue { value } => {
                let text = || Some(String::from_utf8_lossy(value).into_owned());
                match self.attribute.as_slice() {
                    b"href" => self.target = text(),
                    b"content" => self.content = text(),
                    b"http-equiv" => self.refreshes = value.eq_ignore_ascii_case(b"refresh"),
                    _ => {}
                }
            }
            CallbackEvent::CloseStartTag { .. } => {
                let tag = std::mem::take(&mut self.tag);
                self.open(&tag);
                self.tag = tag;
            }
            CallbackEvent::EndTag { name } => self.close(name),
            CallbackEvent::String { value } => self.text(&String::from_utf8_lossy(value)),
            _ => {}
        }
    }

    fn open(&mut self, tag: &[u8]) {
        match tag {
            b"script" | b"style" | b"iframe" | b"noembed" => self.raw = Some(Raw::Unseen),
            b"title" if self.html.text.is_empty() => self.raw = Some(Raw::Title),
            // A later one is the tooltip of a drawing.
            b"title" => self.raw = Some(Raw::Unseen),
            b"noscript" if self.in_noscript => self.raw = Some(Raw::Unseen),
            b"noscript" => self.raw = Some(Raw::Noscript),
            b"template" => self.templates += 1,
            b"pre" => self.preformatted += 1,
            b"sup" => self.widen(Gap::Superscript),
            b"sub" => self.widen(Gap::Subscript),
            b"td" | b"th" => {
                self.widen(Gap::Cell);
                self.in_cell = true;
                self.new_cells += usize::from(self.templates == 0);
            }
            b"tr" | b"table" => (self.in_cell, self.new_cells) = (false, 0),
            b"a" => self.link = self.target.take().map(|to| (self.html.text.len(), to)),
            b"base" if self.html.base.is_none() => self.html.base = self.target.take(),
            b"meta" if self.refreshes && !self.in_noscript => {
                self.html.redirect = self.content.as_deref().and_then(refresh_target);
            }
            _ => {}
        }
        self.separate(tag);
    }

    fn close(&mut self, tag: &[u8]) {
        if self.raw.take() == Some(Raw::Title) {
            self.widen(Gap::Paragraph);
        }
        match tag {
            b"template" => self.templates = self.templates.saturating_sub(1),
            b"pre" => self.preformatted = self.preformatted.saturating_sub(1),
            b"td" | b"th" => self.in_cell = false,
            b"tr" | b"table" => (self.in_cell, self.new_cells) = (false, 0),
            b"a" if self.html.links.len() < MOST_LINKS => {
                if let Some((start, target)) = self.link.take() {
                    let words = self.html.text.get(start..).unwrap_or_default();
                    let words = words.trim_start_matches([' ', '\n', '|']);
                    let words = dr_text::one_line(&dr_text::truncate(words, 80));
                    self.html.links.push((words, target));
                }
            }
            _ => {}
        }
        self.separate(tag);
    }

    fn separate(&mut self, tag: &[u8]) {
        let gap = match tag {
            b"p" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"blockquote" | b"pre"
            | b"ul" | b"ol" | b"dl" | b"table" | b"hr" | b"section" | b"article" | b"main"
            | b"header" | b"footer" | b"nav" | b"aside" | b"figure" => Gap::Paragraph,
            b"br" | b"div" | b"li" | b"dt" | b"dd" | b"tr" | b"caption" | b"figcaption"
            | b"address" | b"details" | b"summary" | b"form" | b"fieldset" | b"legend"
            | b"center" | b"dialog" | b"option" | b"textarea" | b"noscript" => Gap::Line,
            // An old price struck out beside the new one must not read as one number.
            b"del" | b"s" | b"strike" | b"button" | b"label" | b"input" | b"select" | b"img"
            | b"svg" | b"text" | b"rt" => Gap::Space,
            _ => return,
        };
        // A row stays on one line, whatever wraps the content of its cells.
        self.widen(if self.in_cell {
            gap.min(Gap::Space)
        } else {
            gap
        });
    }

    fn widen(&mut self, gap: Gap) {
        if self.templates == 0 {
            self.gap = self.gap.max(gap);
        }
    }

    fn text(&mut self, text: &str) {
        match self.raw {
            _ if self.templates > 0 => {}
            Some(Raw::Unseen) => {}
            // We run no scripts, so this is content, and on some sites all of it.
            Some(Raw::Noscript) => {
                (self.raw, self.in_noscript) = (None, true);
                self.feed(text);
                (self.raw, self.in_noscript) = (None, false);
            }
            _ if self.preformatted > 0 => self.word(text),
            _ => {
                for (index, word) in text.split(char::is_whitespace).enumerate() {
                    if index > 0 {
                        self.widen(Gap::Space);
                    }
                    self.word(word);
                }
            }
        }
    }

    fn word(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let text = &mut self.html.text;
        let numeric = |c: char| c.is_ascii_digit() || matches!(c, '-' | '−');
        let joins_numbers = || {
            let number = text.strip_suffix(['.', ',']).unwrap_or(text);
            number.ends_with(numeric) && word.starts_with(numeric)
        };
        let gap = match std::mem::take(&mut self.gap) {
            _ if text.is_empty() => "",
            // Ten to the sixth is not 106, and a footnote to "1990." does not make it 1990.2.
            Gap::Superscript if joins_numbers() => "^",
            Gap::Subscript if joins_numbers() => "_",
            Gap::None | Gap::Subscript | Gap::Superscript => "",
            Gap::Space => " ",
            Gap::Cell => " | ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        };
        text.push_str(gap);
        // An empty cell keeps its place, or those after it would seem to be in other columns.
        text.extend(std::iter::repeat_n(
            "| ",
            std::mem::take(&mut self.new_cells).saturating_sub(1),
        ));
        text.extend(word.split(['\0', '\u{AD}']));
        self.html.has_body |= self.raw.is_none();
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
