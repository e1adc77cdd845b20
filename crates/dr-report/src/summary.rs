//! Reading the writer's summary, and checking what it cites.

use std::collections::{BTreeSet, HashSet};

use dr_text::{one_line, truncate};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::Serialize;

use crate::Report;
use crate::evidence::Standing;
use crate::site::web_url;

const MOST_CHARS: usize = 30_000;
const MOST_PROBLEMS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BlockKind {
    Heading,
    Paragraph,
    Item,
}

#[derive(Debug, Serialize)]
pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    pub(crate) spans: Vec<Span>,
    pub(crate) lacks_citation: bool,
}

/// Plain text, and the citations that follow it.
#[derive(Debug, Serialize)]
pub(crate) struct Span {
    pub(crate) text: String,
    pub(crate) citations: Vec<Citation>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Citation {
    /// `C7` for a claim, `E3` for an entity.
    pub(crate) label: String,
    /// `None` if it is confirmed.
    pub(crate) doubt: Option<&'static str>,
}

/// The words of some Markdown, block by block. Links, images and emphasis lose their markup.
pub(crate) fn blocks(markdown: &str) -> Vec<(BlockKind, String)> {
    let (mut blocks, mut text, mut depth) = (Vec::new(), String::new(), 0_usize);
    let mut link_start = 0;
    for event in Parser::new(markdown) {
        let prose = if depth > 0 {
            BlockKind::Item
        } else {
            BlockKind::Paragraph
        };
        let ended = match event {
            Event::Text(words) | Event::Code(words) | Event::InlineHtml(words) => {
                text += &words;
                continue;
            }
            Event::SoftBreak | Event::HardBreak => {
                text.push(' ');
                continue;
            }
            Event::Start(Tag::Link { .. }) => {
                link_start = text.len();
                continue;
            }
            // A citation that is written as a link is still a citation.
            Event::End(TagEnd::Link) if text.get(link_start..).is_some_and(is_label) => {
                text.insert(link_start, '[');
                text.push(']');
                continue;
            }
            Event::End(TagEnd::Heading(_)) => BlockKind::Heading,
            Event::End(TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::Item) => prose,
            Event::Start(Tag::List(_)) => {
                depth += 1;
                prose
            }
            Event::End(TagEnd::List(_)) => {
                depth = depth.saturating_sub(1);
                prose
            }
            _ => continue,
        };
        let line = one_line(&std::mem::take(&mut text));
        blocks.extend((!line.is_empty()).then_some((ended, line)));
    }
    blocks
}

/// The summary, or what the writer must put right.
pub(crate) fn check(reply: &str, report: &Report) -> Result<Vec<Block>, String> {
    if reply.chars().nth(MOST_CHARS).is_some() {
        return Err("the summary is far too long".into());
    }
    let mut problems = unknown_addresses(reply, report);
    let mut summary = Vec::new();
    for (kind, text) in blocks(unfenced(reply)) {
        let mut spans = Vec::new();
        for (text, labels) in split(&text) {
            let cited = labels.into_iter().map(|label| cite(label, report));
            let citations = cited.filter_map(|it| it.map_err(|why| problems.insert(why)).ok());
            spans.push(Span {
                text: text.to_owned(),
                citations: citations.collect(),
            });
        }
        let lacks_citation =
            kind != BlockKind::Heading && spans.iter().all(|span| span.citations.is_empty());
        summary.push(Block {
            kind,
            spans,
            lacks_citation,
        });
    }
    if !problems.is_empty() {
        return Err(problems
            .into_iter()
            .take(MOST_PROBLEMS)
            .collect::<Vec<_>>()
            .join("; "));
    }
    if summary
        .iter()
        .flat_map(|block| &block.spans)
        .all(|span| span.citations.is_empty())
    {
        return Err("the summary cites nothing; cite as in [C1] or [E1]".into());
    }
    Ok(summary)
}

fn cite(label: &str, report: &Report) -> Result<Citation, String> {
    let label = label.to_ascii_uppercase();
    let number = |prefix| label.strip_prefix(prefix)?.parse::<usize>().ok();
    let is_row = number('E').is_some_and(|id| (1..=report.entities()).contains(&id));
    let doubt = match number('C')
        .and_then(|id| report.claim(id))
        .map(|claim| claim.verdict)
    {
        Some(Standing::Refuted) => return Err(format!("{label} is refuted, and may not be cited")),
        Some(Standing::Confirmed) => None,
        Some(Standing::Weakened) => Some("weakened"),
        None if !is_row => return Err(format!("{} does not exist", truncate(&label, 20))),
        _ => Some("unchecked"),
    };
    Ok(Citation { label, doubt })
}

/// A web address is a citation too, so it must be one that the research holds.
fn unknown_addresses(reply: &str, report: &Report) -> BTreeSet<String> {
    let of_rows = report.rows().flat_map(|row| {
        let values = row.cells.values().flat_map(|cell| &cell.values);
        row.sources.iter().chain(values.map(|value| &value.text))
    });
    let of_claims = report.claims.iter().map(|it| &it.claim.source_url);
    let of_notes = report.notes.iter().map(|note| &note.text);
    let known: HashSet<_> = of_rows
        .chain(of_claims)
        .chain(of_notes)
        .flat_map(|text| addresses(text))
        .collect();
    let unknown = addresses(reply).filter(|url| !known.contains(url));
    unknown
        .map(|url| format!("{} is not among the sources", truncate(url.as_str(), 100)))
        .collect()
}

fn addresses(text: &str) -> impl Iterator<Item = url::Url> {
    let words = text.split(|c: char| c.is_whitespace() || "<>()[]\"`".contains(c));
    words.filter_map(|word| {
        web_url(word[word.find("http")?..].trim_end_matches(['.', ',', ';', ':', '*']))
    })
}

/// Models often wrap a whole Markdown reply in a code fence.
fn unfenced(reply: &str) -> &str {
    let inner = || {
        reply
            .trim()
            .strip_prefix("```")?
            .strip_suffix("```")?
            .split_once('\n')
    };
    inner().map_or(reply, |(_, inner)| inner)
}

/// A range such as `C1-C9` counts as a label, so that it is refused and not passed over.
fn is_label(word: &str) -> bool {
    let number = word.strip_prefix(['C', 'E', 'c', 'e']);
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

/// Cuts `text` at each bracket that holds labels, as in `[C1, E2]`.
fn split(text: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut spans, mut start, mut open) = (Vec::new(), 0, None);
    for (at, bracket) in text.match_indices(['[', ']']) {
        if bracket == "[" {
            open = Some(at);
        } else if let Some(open) = open.take() {
            let words = text[open + 1..at].split([',', ';', ' ']);
            let labels: Vec<_> = words.filter(|word| is_label(word)).collect();
            if !labels.is_empty() {
                spans.push((&text[start..open], labels));
                start = at + 1;
            }
        }
    }
    spans.push((&text[start..], Vec::new()));
    spans
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_brackets_with_labels_are_citations() {
        let spans = split("a [sic] b [C1, e2][see C3] c");
        assert_eq!(
            spans,
            [
                ("a [sic] b ", vec!["C1", "e2"]),
                ("", vec!["C3"]),
                (" c", vec![])
            ]
        );
    }

    #[test]
    fn markup_is_reduced_to_its_words() {
        let found = blocks(unfenced(
            "```md\n# T\n\n**a** [b](javascript:x)\nc\n\n- d\n  - e\n```",
        ));
        let found: Vec<_> = found
            .iter()
            .map(|(kind, text)| format!("{kind:?} {text}"))
            .collect();
        assert_eq!(found, ["Heading T", "Paragraph a b c", "Item d", "Item e"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn no_citation_escapes_the_check(before in "[\\[\\]Cé1, ]{0,12}", after in "\\PC{0,12}") {
            let text = format!("{before}[C77]{after}");
            prop_assert!(split(&text).iter().any(|(_, labels)| labels.contains(&"C77")));
        }
    }
}
