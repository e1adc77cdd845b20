//! The scanner agrees with pulldown-cmark, and keeps its offsets, on any mix of lines.

use std::collections::BTreeSet;

use dr_markdown::{Block, Lines, Outline, UnclosedKind, cells, fence_language, heading};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const PREFIXES: &[&str] = &[
    "", "", "", "  ", "   ", "- ", "- ", "1. ", "  - ", "> ", "    ",
];
/// `@` becomes a word that holds the line's number.
const BODIES: &[&str] = &[
    "",
    "@",
    "@",
    "```",
    "```",
    "````",
    "~~~",
    "```json",
    "``` @ ```",
    "<!--",
    "-->",
    "<!-- @",
    "@ -->",
    "a <!-- @",
    "<!-- @ -->",
    "a <!-- @ --> b",
    "`<!--` @",
    "\\<!-- @",
    "# @",
    "[ ] @",
];

fn documents() -> impl Strategy<Value = Vec<String>> {
    let line = (prop::sample::select(PREFIXES), prop::sample::select(BODIES));
    prop::collection::vec(line, 0..14).prop_map(|lines| {
        let numbered = (1..).zip(lines);
        numbered
            .map(|(n, (prefix, body))| format!("{prefix}{}", body.replace('@', &format!("w{n}w"))))
            .collect()
    })
}

fn words(text: &str) -> impl Iterator<Item = usize> {
    text.split('w').filter_map(|number| number.parse().ok())
}

/// The lines whose word the parser puts in each kind of thing. No offset is used.
#[derive(Debug, Default, PartialEq)]
struct Reading {
    fenced: BTreeSet<usize>,
    indented: BTreeSet<usize>,
    commented: BTreeSet<usize>,
    /// For each list item, the words in it.
    items: Vec<BTreeSet<usize>>,
}

/// Also says whether a fence's mark or a comment stands where only the scanner takes it for one.
fn parsed(text: &str) -> (Reading, bool) {
    let (mut reading, mut is_misplaced) = (Reading::default(), false);
    let (mut code, mut html, mut open_items) = (None, String::new(), Vec::new());
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        if let Event::Text(it) | Event::Code(it) | Event::Html(it) | Event::InlineHtml(it) = &event
        {
            for &item in &open_items {
                BTreeSet::extend(&mut reading.items[item], words(it));
            }
        }
        match event {
            Event::Start(Tag::Item) => {
                open_items.push(reading.items.len());
                reading.items.push(BTreeSet::new());
            }
            Event::End(TagEnd::Item) => drop(open_items.pop()),
            Event::Start(Tag::CodeBlock(kind)) => code = Some(kind),
            Event::End(TagEnd::CodeBlock) => code = None,
            Event::Text(it) => match code {
                Some(CodeBlockKind::Fenced(_)) => reading.fenced.extend(words(&it)),
                Some(CodeBlockKind::Indented) => {
                    is_misplaced |= it.contains("<!--");
                    reading.indented.extend(words(&it));
                }
                None => {}
            },
            Event::Html(it) => html.push_str(&it),
            Event::InlineHtml(it) => reading.commented.extend(words(&it)),
            Event::End(TagEnd::HtmlBlock) => {
                let comment = html.split("-->").next().unwrap_or_default();
                reading.commented.extend(words(comment));
                html.clear();
            }
            _ => {}
        }
    }
    let is_deep_mark = |line: &&str| line.starts_with("    ") && line.contains(['`', '~']);
    is_misplaced |= text.lines().filter(is_deep_mark).count() > 1;
    (reading, is_misplaced)
}

fn scanned(text: &str) -> Reading {
    let (mut reading, outline) = (Reading::default(), Outline::new(text));
    reading.items = vec![BTreeSet::new(); outline.items.len()];
    for line in Lines::new(text).filter(|line| line.raw.contains('w')) {
        let number = line.number;
        if line.block == Block::Fenced {
            reading.fenced.insert(number);
        }
        if outline.indented_code.iter().any(|it| it.contains(&number)) {
            reading.indented.insert(number);
        }
        if !line.text.contains('w') {
            reading.commented.insert(number);
        }
        for (item, words) in outline.items.iter().zip(&mut reading.items) {
            words.extend(item.lines.contains(&number).then_some(number));
        }
    }
    reading
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn code_comments_and_items_are_the_parsers(
        lines in documents(),
        ending in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        mark in prop::sample::select(&["", "\u{feff}"][..]),
    ) {
        let (expected, is_misplaced) = parsed(&(lines.join("\n") + "\n"));
        let found = scanned(&format!("{mark}{}{ending}", lines.join(ending)));
        if is_misplaced {
            prop_assert!(found.fenced.is_superset(&expected.fenced));
            prop_assert_eq!((found.items, found.indented), (expected.items, expected.indented));
        } else {
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn offsets_hold_on_any_text(text in "([-`~<!> \t\r\n|é#\\[\\]]|<!--|-->|```){0,40}") {
        for line in Lines::new(&text) {
            prop_assert_eq!(&text[line.start..line.start + line.raw.len()], line.raw);
            prop_assert_eq!(line.text.len(), line.raw.len());
        }
    }
}

fn prose(text: &str) -> Vec<String> {
    let lines = Lines::new(text).filter(|line| line.is_prose());
    let lines = lines.map(|line| line.text.trim().to_owned());
    lines.filter(|line| !line.is_empty()).collect()
}

#[test]
fn a_comment_does_not_reach_from_one_item_or_row_into_another() {
    assert_eq!(
        prose("- a <!--\n- b\n- --> c\n"),
        ["- a <!--", "- b", "- --> c"]
    );
    assert_eq!(prose("|h|\n|-|\n|<!--|\n|b|\n|-->|\n").len(), 5);
    assert_eq!(prose("- a <!-- one\n  two --> b\n"), ["- a", "b"]);
}

#[test]
fn examples_stay_hidden_however_deeply_they_are_indented() {
    assert_eq!(
        prose("- a\n        ```\n        - b\n\n        ```\n- c\n"),
        ["- a", "- c"]
    );
    assert_eq!(prose("    <!--\n    - b\n    -->\n    - c\n"), ["- c"]);
    assert_eq!(
        prose("<details>\n```\n- b\n```\n- c\n"),
        ["<details>", "- c"]
    );
}

#[test]
fn marks_that_stand_alone_hide_the_items_between_them() {
    assert_eq!(prose("Later: <!--\n- b\n-->\n- c\n"), ["Later:", "- c"]);
    assert_eq!(prose("- a <!--\n- b\n- c -->\n").len(), 3);
}

#[test]
fn what_is_left_open_is_named() {
    let open = |text| {
        let lines = Lines::new(text);
        let blocks = lines.unclosed().iter();
        blocks
            .map(|it| (it.kind, it.lines.clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(open("a\n````\nb\n```\n"), [(UnclosedKind::Fence, 2..5)]);
    assert_eq!(
        open("```\nb\n```sh\nc\n```\n"),
        [(UnclosedKind::OverrunFence, 1..6)]
    );
    assert_eq!(open("a\n\n<!-- b\nc\n"), [(UnclosedKind::Comment, 3..5)]);
    assert_eq!(open("```\n```\na <!-- b\n"), []);
}

#[test]
fn a_line_is_taken_apart() {
    assert_eq!(heading("## Learn C#"), Some((2, "Learn C#")));
    assert_eq!(heading("# Plan ##"), Some((1, "Plan")));
    assert_eq!(heading("#12 is open"), None);
    assert_eq!(cells("| `a | b` | c\\|d |"), [" `a | b` ", " c\\|d "]);
    assert_eq!(fence_language("> - ```json title"), "json");
}
