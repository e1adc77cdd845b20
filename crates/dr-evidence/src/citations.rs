//! The quotes and the sources that a Markdown text cites.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use dr_markdown::{Lines, bullet, heading};

/// Fewer words in quotation marks are a name or a term.
const LEAST_WORDS: usize = 4;
const MARKS: [(char, &str); 5] = [
    ('"', "\"”"),
    ('“', "”\""),
    ('„', "“”"),
    ('«', "»"),
    ('「', "」"),
];
const DOCUMENT: &str = "file:sources/";

/// A quote with the sources that it may come from, or a source that is cited with no quote.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cited {
    /// The line on which its paragraph starts, from 1.
    pub line: usize,
    /// The words in quotation marks, or of a block quote.
    pub quote: Option<String>,
    /// Never empty. For a quote: the sources cited between it and the next quote, else those of its
    /// paragraph, else all that the text cites.
    pub urls: Vec<String>,
}

/// Each quote of four words or more in `markdown`, and then each source once. Code is left out.
///
/// A source is a web address or `file:sources/NAME`: bare, in a link, or behind a mark such as `[1]`.
/// `documents` are the addresses that exist, which tells where a name with spaces ends.
///
/// ```
/// let memo = "It \"opened in May 1932\" [1].\n\n[1]: file:sources/mill.md";
/// let cited = dr_evidence::citations(memo, &[]);
/// assert_eq!(cited[0].quote.as_deref(), Some("opened in May 1932"));
/// assert_eq!(cited[0].urls, ["file:sources/mill.md"]);
/// ```
pub fn citations(markdown: &str, documents: &[String]) -> Vec<Cited> {
    let paragraphs = paragraphs(markdown);
    let addresses: Vec<_> = paragraphs
        .iter()
        .map(|it| addresses(&it.text, documents))
        .collect();
    let (mut notes, mut seen, mut sources) = (HashMap::new(), HashSet::new(), Vec::new());
    for (paragraph, addresses) in paragraphs.iter().zip(&addresses) {
        if let (Some(label), Some((_, url))) = (note_label(&paragraph.text), addresses.first()) {
            notes.insert(label, *url);
        }
        for (_, url) in addresses.iter().filter(|(_, url)| seen.insert(*url)) {
            sources.push(Cited {
                line: paragraph.line,
                quote: None,
                urls: vec![(*url).to_owned()],
            });
        }
    }

    let mut cited = Vec::new();
    for (paragraph, mut near) in paragraphs.iter().zip(addresses) {
        let text = &paragraph.text;
        // What a list of references has in quotation marks is a title.
        if text.starts_with('[') && note_label(text).is_some() {
            continue;
        }
        near.extend(
            text.match_indices('[')
                .filter_map(|(at, _)| Some((at, *notes.get(note_label(&text[at..])?)?))),
        );
        near.sort_unstable();
        let quotes = quotes(paragraph, near.first().map(|it| it.0));
        for (index, quote) in quotes.iter().enumerate() {
            let until = quotes.get(index + 1).map_or(text.len(), |next| next.start);
            let after = near
                .iter()
                .filter(|(at, _)| (quote.end..until).contains(at));
            let mut urls: Vec<_> = after.map(|(_, url)| (*url).to_owned()).collect();
            if urls.is_empty() {
                urls.extend(near.iter().map(|(_, url)| (*url).to_owned()));
            }
            if urls.is_empty() {
                urls.extend(sources.iter().flat_map(|it| it.urls.clone()));
            }
            let quote = Some(text[quote.clone()].trim().to_owned());
            cited.extend((!urls.is_empty()).then_some(Cited {
                line: paragraph.line,
                quote,
                urls,
            }));
        }
    }
    cited.extend(sources);
    cited
}

/// A paragraph, heading, list item or row of a table, on one line.
struct Paragraph {
    line: usize,
    text: String,
    is_block_quote: bool,
}

fn paragraphs(markdown: &str) -> Vec<Paragraph> {
    let (mut paragraphs, mut is_open) = (Vec::<Paragraph>::new(), false);
    for line in Lines::new(markdown) {
        let is_block_quote = line.text.trim_start().starts_with('>');
        let text = line.text.trim_start_matches(['>', ' ', '\t']).trim_end();
        if !line.is_prose() || text.is_empty() {
            is_open = false;
            continue;
        }
        let is_heading = heading(text).is_some();
        let is_note = text.starts_with('[') && note_label(text).is_some();
        let starts = is_heading || is_note || bullet(text).is_some() || text.starts_with('|');
        match paragraphs.last_mut() {
            Some(last) if is_open && !starts && (last.is_block_quote || !is_block_quote) => {
                last.text.extend([" ", text])
            }
            _ => paragraphs.push(Paragraph {
                line: line.number,
                text: text.to_owned(),
                is_block_quote,
            }),
        }
        is_open = !is_heading;
    }
    paragraphs
}

/// The label of the `[1]`, `[^a]`, `[a]:` or `1.` that starts `text`.
fn note_label(text: &str) -> Option<&str> {
    let is_number =
        |label: &str| !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_digit());
    let head = &text[..text.floor_char_boundary(40)];
    match head.strip_prefix('[') {
        Some(rest) => {
            let (label, after) = rest.split_once(']')?;
            let is_note = is_number(label) || label.starts_with('^') || after.starts_with(':');
            is_note.then(|| label.trim_start_matches('^'))
        }
        None => head
            .split_once(". ")
            .map(|it| it.0)
            .filter(|it| is_number(it)),
    }
}

fn addresses<'a>(text: &'a str, documents: &[String]) -> Vec<(usize, &'a str)> {
    let (mut found, mut resume) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['h', 'f']) {
        let rest = &text[at..];
        let scheme = ["https://", "http://", DOCUMENT]
            .into_iter()
            .find(|it| rest.starts_with(it));
        let Some(scheme) = scheme.filter(|_| at >= resume) else {
            continue;
        };
        let mut length = bare_length(rest);
        if scheme == DOCUMENT {
            let known = documents
                .iter()
                .filter(|it| rest.starts_with(*it))
                .map(String::len);
            length = known.fold(rest[..length].find('#').unwrap_or(length), usize::max);
        }
        found.extend((length > scheme.len()).then(|| (at, &rest[..length])));
        resume = at + length;
    }
    found
}

/// An address ends before a bracket that it did not open, and before its sentence's punctuation.
fn bare_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let end = text.find(|c: char| match c {
        '(' => {
            depth += 1;
            false
        }
        ')' => depth.checked_sub(1).map(|less| depth = less).is_none(),
        _ => c.is_whitespace() || "<>[]\"`|“”，。；）".contains(c),
    });
    text[..end.unwrap_or(text.len())]
        .trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '\''])
        .len()
}

fn quotes(paragraph: &Paragraph, first_citation: Option<usize>) -> Vec<Range<usize>> {
    let (text, mut found, mut resume) = (&paragraph.text, Vec::new(), 0);
    let (mut in_code, mut unclosed) = (false, Vec::new());
    for (at, c) in text.char_indices() {
        in_code ^= c == '`' && at >= resume;
        let Some((_, closers)) = MARKS.iter().find(|it| it.0 == c && !unclosed.contains(&c)) else {
            continue;
        };
        if at < resume || in_code || text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        let start = at + c.len_utf8();
        let Some((length, closer)) = text[start..].match_indices(|c| closers.contains(c)).next()
        else {
            unclosed.push(c);
            continue;
        };
        resume = start + length + closer.len();
        // The text of a link, or the title after its address, names a page.
        let follows_address = text[..at]
            .trim_end()
            .rsplit(' ')
            .next()
            .is_some_and(|it| it.contains("]("));
        let is_title = text[resume..].starts_with("](")
            || (follows_address && text[resume..].starts_with(')'));
        found.extend((!is_title).then_some(start..start + length));
    }
    if let Some(cited_at) = first_citation.filter(|_| paragraph.is_block_quote && found.is_empty())
    {
        let words = &text[..cited_at];
        let end = [" — ", " -- ", " (", " [", "Source:"]
            .iter()
            .filter_map(|it| words.rfind(it))
            .min();
        found.push(0..end.unwrap_or(cited_at));
    } else if paragraph.is_block_quote && found.is_empty() && !text.starts_with(['*', '[']) {
        found.push(0..text.len());
    }
    found.retain(|range| {
        let quote = &text[range.clone()];
        let unspaced = quote
            .chars()
            .filter(|c| c.is_alphabetic() && c.len_utf8() > 2)
            .count();
        quote.split_whitespace().count().max(unspaced / 2) >= LEAST_WORDS
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_quote_goes_with_the_sources_nearest_to_it() {
        let memo = "# The \"old\" bridges\n\n\
            One \"was opened\nin May 1932\" (file:sources/mill notes.md), and one “has never been\n\
            painted” [[\"A page on paint\"](https://a.test/x_(y))].\n\n\
            > The ferry stopped in 1975. [^f]\n\n\
            They say \"nobody uses it now\".\n\n\
            ```\n\"this is only some code\" https://code.test\n```\n\n\
            [^f]: \"A history of the ferry\", <https://b.test/ferry>.";
        let found = citations(memo, &["file:sources/mill notes.md".into()]);
        let shown = |it: &Cited| {
            format!(
                "{} {} {}",
                it.line,
                it.quote.as_deref().unwrap_or("-"),
                it.urls.join(",")
            )
        };
        let expected = [
            "3 was opened in May 1932 file:sources/mill notes.md",
            "3 has never been painted https://a.test/x_(y)",
            "7 The ferry stopped in 1975. https://b.test/ferry",
            "9 nobody uses it now file:sources/mill notes.md,https://a.test/x_(y),https://b.test/ferry",
            "3 - file:sources/mill notes.md",
            "3 - https://a.test/x_(y)",
            "15 - https://b.test/ferry",
        ];
        assert_eq!(found.iter().map(shown).collect::<Vec<_>>(), expected);
    }
}
