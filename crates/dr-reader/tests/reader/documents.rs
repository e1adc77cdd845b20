use dr_reader::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{Scripted, document, read};

fn quote(text: &str, answer: &str) -> Option<String> {
    read(json!({}), text, &Scripted::saying(answer)).map(|finding| finding.quote)
}

#[test]
fn the_quote_is_the_sentence_in_the_documents_own_words() {
    let cases = [
        (
            "Old news. Dr. A. Roy set it at\n**ten pence** in May. More.",
            "Dr. A. Roy set it at **ten pence** in May.",
        ),
        (
            "\u{feff}Old news.\r\n[The toll](a.html) is ten pence.\r\n",
            "[The toll](a.html) is ten pence.",
        ),
        ("## Toll\n\nTen pence\n", "Toll Ten pence"),
        (
            "Owner: the county of Kent\nToll for cars: ten pence\nSpan: 40 m",
            "Toll for cars: ten pence",
        ),
        (
            "| Who | Toll | When |\n|-|-|-|\n| Vans | none | May |\n| Cars | ten pence | June |",
            "Cars | ten pence | June",
        ),
        (
            "<div>The toll is now ten pence.</div>",
            "The toll is now ten pence.",
        ),
        ("---\ntoll: ten pence\n---\n\nA bridge.", "toll: ten pence"),
    ];
    for (text, expected) in cases {
        assert_eq!(
            quote(text, "ten pence").as_deref(),
            Some(expected),
            "{text}"
        );
    }
}

#[test]
fn comments_addresses_and_unasked_front_matter_are_not_read() {
    for text in [
        "A bridge.\n\n<!-- The toll is\n\nten pence. -->",
        "A [toll bridge](ten-pence.html) in Kent.",
        "---\nslug: toll of ten pence\n---\n\nA bridge.",
        "",
    ] {
        assert_eq!(quote(text, "ten pence"), None, "{text}");
    }
}

#[test]
fn the_passage_that_matches_is_found_in_a_long_document() {
    let text = "The river runs past the mill and on to the sea.\n\n".repeat(200)
        + "Tolls are ten pence a car.";
    assert_eq!(
        quote(&text, "ten pence").unwrap(),
        "Tolls are ten pence a car."
    );
}

#[test]
fn names_tell_documents_of_one_title_apart() {
    let name = |file: &str, text: &str| Document::new(format!("file:sources/{file}"), text).name();
    assert_eq!(name("mill-bridge.md", "# Mill Bridge"), "Mill Bridge");
    assert_eq!(
        name("2024/q1.md", "+++\ntitle = \"Report\"\n+++\n# Intro"),
        "Report (2024/q1)"
    );
    assert_eq!(name("notes.txt", "No title here."), "notes");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_the_markup_a_quote_is_in_its_document(
        parts in prop::collection::vec(prop::sample::select(vec![
            "ten pence", "Toll ", ". ", " ", "\n", "\n\n", "\r\n", "\t", "# ", "> ", "- ", "**", "`",
            "```\n", "[", "](x)", "![", "|", "|-|-|\n", "<p>", "<!--", "-->", "---\n", "&amp;", "橋", "é", "…",
        ]), 0..40),
    ) {
        let text = parts.concat();
        prop_assert!(!document(&text).name().is_empty());
        if let Some(quote) = quote(&text, "ten pence") {
            prop_assert!(dr_text::find_quote(&text, &quote).is_some());
        }
    }
}
