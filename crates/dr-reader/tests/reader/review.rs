use dr_reader::{Assertion, Document, Opinion};
use serde_json::json;

use crate::{Scripted, document};

const PLANNED: &str = "It was planned in 1929 by the county.";
const OPENED: &str = "It opened to traffic in 1932.";

fn review(assertion: Assertion, others: &[Document], model: &Scripted) -> String {
    let cited = document(&format!("# Mill Bridge\n\n{PLANNED} {OPENED}"));
    match assertion.review(&cited, others, model, &|| false).unwrap() {
        Opinion::Confirmed(evidence) => format!("confirmed: {}", evidence.quote),
        Opinion::Weakened(evidence) => format!("weakened: {}", evidence.quote),
        Opinion::Refuted(evidence) => format!("refuted: {}", evidence.quote),
        _ => "unverifiable".into(),
    }
}

fn opened_in(year: u32, quote: &str) -> Assertion {
    Assertion::answer("When did it open?", json!(year)).with_quote(quote)
}

#[test]
fn a_found_quote_alone_confirms_nothing() {
    assert_eq!(
        review(opened_in(1929, PLANNED), &[], &Scripted::default()),
        "unverifiable"
    );
}

#[test]
fn the_evidence_is_the_documents_even_if_the_quote_was_invented() {
    let model = Scripted::default().on(OPENED, "1932", 0.9);
    for quote in [OPENED, "The mayor opened it in 1932."] {
        assert_eq!(
            review(opened_in(1932, quote), &[], &model),
            format!("confirmed: {OPENED}")
        );
    }
}

#[test]
fn only_a_likelier_answer_weakens() {
    let model = Scripted::default()
        .on(OPENED, "1932", 0.9)
        .on(PLANNED, "1929", 0.6);
    assert_eq!(
        review(opened_in(1929, PLANNED), &[], &model),
        format!("weakened: {OPENED}")
    );
    assert_eq!(
        review(opened_in(1932, OPENED), &[], &model),
        format!("confirmed: {OPENED}")
    );
    let unlike = Scripted::saying("the county");
    assert_eq!(
        review(opened_in(1932, OPENED), &[], &unlike),
        "unverifiable"
    );
}

#[test]
fn a_quote_that_gives_another_answer_refutes() {
    let model = Scripted::saying("1932").doubting("Response: \"1933\"");
    assert_eq!(
        review(opened_in(1933, OPENED), &[], &model),
        format!("refuted: {OPENED}")
    );
}

#[test]
fn another_document_counts_only_where_it_names_the_subject() {
    let model = Scripted::default().on("first crossed", "1932", 0.9);
    let with = |text| {
        review(
            opened_in(1932, OPENED),
            &[Document::new("file:b.md", text)],
            &model,
        )
    };
    let about_it = "Cars first crossed Mill Bridge in 1932.";
    assert_eq!(with(about_it), format!("confirmed: {about_it}"));
    assert_eq!(
        with("Cars first crossed Iron Bridge in 1932."),
        "unverifiable"
    );
}

#[test]
fn a_statement_needs_its_figures_in_the_source() {
    let check = |text, model| review(Assertion::statement(text).with_quote(OPENED), &[], &model);
    assert_eq!(
        check("It opened in 1932", Scripted::default()),
        format!("confirmed: {OPENED}")
    );
    assert_eq!(
        check("It opened in 1933", Scripted::default()),
        "unverifiable"
    );
    assert_eq!(
        check("It fell in 1932", Scripted::default().doubting("fell")),
        "unverifiable"
    );
}
