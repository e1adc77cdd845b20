use dr_text::quotations;
use proptest::prelude::*;

#[track_caller]
fn check(evidence: &str, inner: &[&str]) {
    assert_eq!(quotations(evidence), [inner, &[evidence]].concat());
}

#[test]
fn wrapped_quotes_come_before_the_whole_text() {
    check("Nine people work here.", &[]);
    check(
        "Source states: 'We have nine staff.' — not ninety",
        &["We have nine staff."],
    );
    check(
        "\"It made $3M\" (blog) vs “It made $4M” (filing)",
        &["It made $3M", "It made $4M"],
    );
    check(
        "来源称「公司成立于2019年」，与此不符",
        &["公司成立于2019年"],
    );
    check("Die Seite sagt „neun Leute“ dazu", &["neun Leute"]);
    check("Source states: We have nine staff", &["We have nine staff"]);
    check(
        "From the page\n> We have nine staff\nSo no.",
        &["We have nine staff"],
    );
}

#[test]
fn apostrophes_neither_open_nor_close() {
    check(
        "The firm's page says 'we don't sell it' today",
        &["we don't sell it"],
    );
    check(
        "It says 'the founders' shares fell' today",
        &["the founders' shares fell"],
    );
    check(
        "'it has nine users' vs 'it has ten users' there",
        &["it has nine users", "it has ten users"],
    );
}

#[test]
fn a_scrap_inside_an_invented_quote_is_no_candidate() {
    check(
        "\"The 'Acme' brand was sold\" it says",
        &["The 'Acme' brand was sold"],
    );
    check(
        "It says 'we have closed', so 'Acme' is gone",
        &["we have closed"],
    );
    check("It says '$12.5M' instead", &["$12.5M"]);
    assert!(quotations(" '' ").is_empty());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn candidates_are_parts_of_the_evidence(evidence in crate::awkward_text()) {
        for quote in quotations(&evidence) {
            prop_assert!(!quote.is_empty() && evidence.contains(quote));
        }
    }
}
