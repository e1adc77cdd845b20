//! Markdown that a model wrote, as plain blocks that no format can take for markup.

use dr_text::one_line;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use crate::site::web_url;

const MOST_DEPTH: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Heading,
    Paragraph,
    Item,
    Quote,
    Code,
    Table,
}

#[derive(Debug, Serialize)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    /// In how many lists it stands, up to four.
    pub(crate) depth: usize,
    /// Its number, if it opens an item of a numbered list.
    pub(crate) number: Option<u64>,
    pub(crate) runs: Vec<Run>,
    /// The cells of a table, whose first row is its head.
    pub(crate) rows: Vec<Vec<Vec<Run>>>,
}

/// Words in one style.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Run {
    pub(crate) text: String,
    pub(crate) strong: bool,
    /// Where it was linked to.
    #[serde(skip)]
    pub(crate) target: Option<String>,
    /// The same, if that is a web address.
    pub(crate) link: Option<String>,
}

impl Block {
    /// Its words on one line.
    pub(crate) fn text(&self) -> String {
        one_line(&self.runs.iter().map(|run| &*run.text).collect::<String>())
    }
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    runs: Vec<Run>,
    rows: Vec<Vec<Vec<Run>>>,
    style: Run,
    /// For each open list, the number of its next item.
    lists: Vec<Option<u64>>,
    opens_item: bool,
    quotes: usize,
}

/// HTML stays as its text, and a picture as its description.
pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => {
                reader.add(&words);
            }
            Event::SoftBreak | Event::HardBreak => reader.add(" "),
            Event::Start(tag) => reader.start(tag),
            Event::End(tag) => reader.end(tag),
            _ => {}
        }
    }
    reader.blocks
}

impl Reader {
    fn add(&mut self, words: &str) {
        let style = &self.style;
        match self.runs.last_mut() {
            Some(last) if (last.strong, &last.target) == (style.strong, &style.target) => {
                last.text += words
            }
            _ => self.runs.push(Run {
                text: words.to_owned(),
                ..style.clone()
            }),
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::Strong => self.style.strong = true,
            Tag::Link { dest_url, .. } => {
                self.style.link = web_url(&dest_url).map(String::from);
                self.style.target = Some(dest_url.into_string());
            }
            Tag::Emphasis | Tag::Image { .. } | Tag::TableCell => {}
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            // The words of a tight item have no end of their own.
            other => {
                self.close(Kind::Paragraph);
                match other {
                    Tag::List(first) => self.lists.push(first),
                    Tag::Item => self.opens_item = true,
                    Tag::BlockQuote(_) => self.quotes += 1,
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style.strong = false,
            TagEnd::Link => (self.style.link, self.style.target) = (None, None),
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.runs);
                self.rows
                    .last_mut()
                    .into_iter()
                    .for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Heading(_) => self.close(Kind::Heading),
            TagEnd::CodeBlock => self.close(Kind::Code),
            TagEnd::Table => self.close(Kind::Table),
            TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock => self.close(Kind::Paragraph),
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::BlockQuote(_) => self.quotes = self.quotes.saturating_sub(1),
            _ => {}
        }
    }

    fn close(&mut self, kind: Kind) {
        let (runs, rows) = (
            std::mem::take(&mut self.runs),
            std::mem::take(&mut self.rows),
        );
        if rows.is_empty() && runs.iter().all(|run| run.text.trim().is_empty()) {
            return;
        }
        let kind = match kind {
            Kind::Paragraph if std::mem::take(&mut self.opens_item) => Kind::Item,
            Kind::Paragraph if self.quotes > 0 => Kind::Quote,
            other => other,
        };
        let next = self.lists.last_mut().and_then(Option::as_mut);
        let number =
            (next.filter(|_| kind == Kind::Item)).map(|next| std::mem::replace(next, *next + 1));
        self.blocks.push(Block {
            kind,
            depth: self.lists.len().min(MOST_DEPTH),
            number,
            runs,
            rows,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_reduced_to_blocks_of_words() {
        let found = blocks(
            "# T\n\n**a** [b](javascript:x)\nc\n\n2. d\n   - e\n3. f\n\n> g\n\n<hr>\n\n| h |\n|-|\n| i |",
        );
        let describe =
            |it: &Block| format!("{:?} {} {:?} {}", it.kind, it.depth, it.number, it.text());
        assert_eq!(
            found.iter().map(describe).collect::<Vec<_>>(),
            [
                "Heading 0 None T",
                "Paragraph 0 None a b c",
                "Item 1 Some(2) d",
                "Item 2 None e",
                "Item 1 Some(3) f",
                "Quote 0 None g",
                "Paragraph 0 None <hr>",
                "Table 0 None "
            ]
        );
        assert!(found[1].runs.iter().all(|run| run.link.is_none()));
        assert_eq!(found[7].rows[1][0][0].text, "i");
    }
}
