//! Reading the writer's summary, and checking what it cites.

use std::collections::{BTreeSet, HashSet};

use dr_text::{one_line, truncate};

use crate::evidence::Standing;
use crate::prose::{self, Kind, Run};
use crate::report::Report;
use crate::site::web_url;
use crate::summary::{Block, Citation, Span};

const MOST_CHARS: usize = 30_000;
const MOST_PROBLEMS: usize = 20;

/// The words of each block. A table is read row by row.
fn lines(markdown: &str) -> Vec<(Kind, String)> {
    let words = |runs: &[Run]| {
        let runs = runs.iter().map(|run| match run.target {
            // A citation that is written as a link is still a citation.
            Some(_) if is_label(&run.text) => format!("[{}]", run.text),
            _ => run.text.clone(),
        });
        one_line(&runs.collect::<String>())
    };
    let mut lines = Vec::new();
    for block in prose::blocks(markdown) {
        match block.kind {
            Kind::Table => lines.extend(block.rows.iter().map(|row| {
                let cells: Vec<_> = row.iter().map(|cell| words(cell)).collect();
                (Kind::Item, cells.join(" · "))
            })),
            Kind::Heading | Kind::Item => lines.push((block.kind, words(&block.runs))),
            _ => lines.push((Kind::Paragraph, words(&block.runs))),
        }
    }
    lines
}

/// The summary, or what the writer must put right.
pub(crate) fn check(reply: &str, report: &Report) -> Result<Vec<Block>, String> {
    if reply.chars().nth(MOST_CHARS).is_some() {
        return Err("the summary is far too long".into());
    }
    let mut problems = unknown_addresses(reply, report);
    let mut summary = Vec::new();
    for (kind, text) in lines(unfenced(reply)) {
        let mut spans = Vec::<Span>::new();
        for (text, labels) in split(&text) {
            let cited = labels.into_iter().map(|label| cite(label, report));
            let citations = cited.filter_map(|it| it.map_err(|why| problems.insert(why)).ok());
            let citations: Vec<_> = citations.collect();
            match spans.last_mut() {
                // `[C1][C2]` cites both for one statement.
                Some(last) if !citations.is_empty() && text.trim_matches([' ', ',']).is_empty() => {
                    last.citations.extend(citations)
                }
                _ => spans.push(Span {
                    text: text.to_owned(),
                    citations,
                    fault: None,
                }),
            }
        }
        let lacks_citation =
            kind != Kind::Heading && spans.iter().all(|span| span.citations.is_empty());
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
    let number = |prefix| {
        label
            .strip_prefix(prefix)
            .filter(|it| !it.starts_with('0'))?
            .parse::<usize>()
            .ok()
    };
    let row = number('E').and_then(|id| report.rows().find(|row| row.id == id));
    let doubt = match number('C')
        .and_then(|id| report.claim(id))
        .map(|claim| claim.verdict)
    {
        Some(Standing::Refuted) => return Err(format!("{label} is refuted, and may not be cited")),
        Some(Standing::Confirmed) => None,
        Some(Standing::Corrected) => Some("corrected"),
        Some(Standing::Weakened) => Some("weakened"),
        None if row.is_some_and(|row| !row.marks.is_empty()) => Some("outdated"),
        None if row.is_none() => return Err(format!("{} does not exist", truncate(&label, 20))),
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
    let of_memos = report.memos.iter().map(|memo| &memo.text);
    let known: HashSet<_> = of_rows
        .chain(of_claims)
        .chain(of_memos)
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
        let found = lines(unfenced(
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
