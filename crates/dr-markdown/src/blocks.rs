//! Where a text's fences and comments are.

use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use crate::fences::FenceMark;
use crate::markers::indent;
use crate::source::Source;

/// A fence or comment that hides more than its writer is likely to have meant.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unclosed {
    /// What was left open.
    pub kind: UnclosedKind,
    /// The numbers of its lines, from the one that opens it.
    pub lines: Range<usize>,
}

/// What was left open. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnclosedKind {
    /// A fence that ends only with the text, or with the list item or quotation that holds it.
    Fence,
    /// A fence in which another opens, so the mark that closes it is probably the other's.
    OverrunFence,
    /// A comment that begins a line and has no `-->`.
    Comment,
}

#[derive(Debug)]
pub(crate) struct Fence {
    /// Line numbers, with those of its marks.
    pub(crate) lines: Range<usize>,
    pub(crate) is_closed: bool,
}

/// Each list is in the text's order.
#[derive(Debug, Default)]
pub(crate) struct Blocks {
    pub(crate) fences: Vec<Fence>,
    /// Byte ranges.
    pub(crate) comments: Vec<Range<usize>>,
    pub(crate) unclosed: Vec<Unclosed>,
}

impl Blocks {
    pub(crate) fn find(text: &str) -> Self {
        let mut blocks = Self::default();
        // Most plans and logs have neither, and can be long.
        let has = |mark: &str| memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
        if !["```", "~~~", "<!--"].into_iter().any(has) {
            return blocks;
        }
        let source = Source::new(text);
        // While in a fence: where the code seen so far ends.
        let mut code_end = None;
        source.parse(|event, bytes| match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => code_end = Some(bytes.start),
            Event::Text(_) => code_end = code_end.map(|_| bytes.end),
            Event::End(TagEnd::CodeBlock) => match code_end.take() {
                Some(code_end) => blocks.add_fence(&source, &bytes, code_end),
                None => blocks.add_indented_comments(&source, bytes),
            },
            Event::Start(Tag::HtmlBlock) => blocks.add_html_comments(&source, bytes),
            Event::InlineHtml(html) if html.starts_with("<!--") => blocks.comments.push(bytes),
            _ => {}
        });
        blocks.add_misplaced_fences(&source);
        blocks.add_comments_around_lines(&source);
        blocks
    }

    fn add_fence(&mut self, source: &Source<'_>, bytes: &Range<usize>, code_end: usize) {
        let lines = source.numbers(bytes);
        let tail = source.text.get(code_end..bytes.end).unwrap_or_default();
        let last = source.line(lines.end - 1).and_then(FenceMark::of);
        let is_closed = lines.len() > 1 && last.is_some() && tail.contains(['`', '~']);
        let opening = source.line(lines.start).and_then(FenceMark::opening);
        let opens_another = |number| {
            let mark = source.line(number).and_then(FenceMark::of).zip(opening);
            mark.is_some_and(|(mark, opening)| mark.matches(opening) && !mark.info.is_empty())
        };
        let kind = match is_closed {
            false => Some(UnclosedKind::Fence),
            true => {
                (lines.clone().skip(1).any(opens_another)).then_some(UnclosedKind::OverrunFence)
            }
        };
        self.unclosed.extend(kind.map(|kind| Unclosed {
            kind,
            lines: lines.clone(),
        }));
        self.fences.push(Fence { lines, is_closed });
    }

    fn add_html_comments(&mut self, source: &Source<'_>, bytes: Range<usize>) {
        let html = source.text.get(bytes.clone()).unwrap_or_default();
        let before = self.comments.len();
        self.comments.extend(closed_comments(html, bytes.start));
        if self.comments.len() == before && html.trim_start().starts_with("<!--") {
            self.unclosed.push(Unclosed {
                kind: UnclosedKind::Comment,
                lines: source.numbers(&bytes),
            });
            self.comments.push(bytes);
        }
    }

    /// Indented lines count as prose here, so a comment that begins one must hide what it holds.
    fn add_indented_comments(&mut self, source: &Source<'_>, bytes: Range<usize>) {
        let code = source.text.get(bytes.clone()).unwrap_or_default();
        let begins_a_line = |comment: &Range<usize>| {
            let before = source.text[..comment.start].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with(['\n', '\r'])
        };
        let comments = closed_comments(code, bytes.start);
        self.comments.extend(comments.filter(begins_a_line));
    }

    /// Adds each `<!--` that ends a line of prose, if the next mark is a `-->` alone on its line.
    fn add_comments_around_lines(&mut self, source: &Source<'_>) {
        let (text, mut found) = (source.text, Vec::new());
        let mut opens = memmem::find_iter(text.as_bytes(), "<!--").peekable();
        while let Some(start) = opens.next() {
            let reach = opens.peek().copied().unwrap_or(text.len());
            let Some(end) = closed_comments(&text[start..reach], start)
                .next()
                .map(|it| it.end)
            else {
                continue;
            };
            let (first, last) = (source.number_at(start), source.number_at(end - 1));
            let is_fenced = |number| {
                let next = self.fences.partition_point(|it| it.lines.end <= number);
                (self.fences.get(next)).is_some_and(|it| it.lines.start <= number)
            };
            let next = self.comments.partition_point(|it| it.end <= start);
            if (source.line(first)).is_some_and(|line| line.trim_end().ends_with(" <!--"))
                && source.line(last).is_some_and(|line| line.trim() == "-->")
                && self.comments.get(next).is_none_or(|it| it.start >= end)
                && !is_fenced(first)
                && !is_fenced(last)
            {
                found.push(start..end);
            }
        }
        self.comments.append(&mut found);
        self.comments.sort_by_key(|comment| comment.start);
    }

    /// Adds pairs of marks that are too deeply indented for CommonMark, or follow an HTML tag.
    fn add_misplaced_fences(&mut self, source: &Source<'_>) {
        let mut found = Vec::new();
        let mut open: Option<(usize, usize, FenceMark<'_>)> = None;
        let mut fences = self.fences.iter().peekable();
        let comments = self.comments.iter().map(|bytes| source.numbers(bytes));
        let mut comments = comments.filter(|lines| lines.len() > 1).peekable();
        for (number, line) in (1..).map_while(|number| Some((number, source.line(number)?))) {
            while fences.next_if(|fence| fence.lines.end <= number).is_some() {}
            while comments.next_if(|lines| lines.end <= number).is_some() {}
            if fences
                .peek()
                .is_some_and(|fence| fence.lines.start <= number)
            {
                open = None;
                continue;
            }
            if line.trim().is_empty() || comments.peek().is_some_and(|lines| lines.start < number) {
                continue;
            }
            open = open.filter(|&(_, depth, _)| indent(line) >= depth);
            match (open, FenceMark::of(line)) {
                (None, Some(mark)) => open = Some((number, indent(line), mark)),
                (Some((start, _, opening)), Some(mark))
                    if mark.matches(opening) && mark.info.is_empty() =>
                {
                    found.push(Fence {
                        lines: start..number + 1,
                        is_closed: true,
                    });
                    open = None;
                }
                _ => {}
            }
        }
        self.fences.append(&mut found);
        self.fences.sort_by_key(|fence| fence.lines.start);
    }
}

/// The bytes of each closed comment in `html`, which starts at `offset`.
fn closed_comments(html: &str, offset: usize) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + html[at..].find("<!--")?;
        // `<!-->` is a whole comment.
        at = start + 2 + html[start + 2..].find("-->")? + 3;
        Some(offset + start..offset + at)
    })
}
