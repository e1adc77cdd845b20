use dr_text::Bm25;
use proptest::prelude::*;

use crate::{awkward_text, seeded};

fn order(documents: &[&str], query: &str) -> Vec<usize> {
    Bm25::new(documents)
        .rank(query)
        .into_iter()
        .map(|(document, _)| document)
        .collect()
}

#[test]
fn the_score_is_that_of_the_formula() {
    let ranked = Bm25::new(["a a b", "c"]).rank("a");
    let expected = 2_f32.ln() * 2.0 * 2.2 / (2.0 + 1.2 * (0.25 + 0.75 * 1.5));
    assert_eq!(ranked.len(), 1);
    assert!((ranked[0].1 - expected).abs() < 1e-6);
}

#[test]
fn rare_terms_and_short_documents_come_first_and_ties_keep_their_order() {
    assert_eq!(
        order(&["the cat", "the dog", "the cow"], "the dog"),
        [1, 0, 2]
    );
    assert_eq!(order(&["a dog in a long tale", "a dog"], "dog"), [1, 0]);
}

#[test]
fn any_script_is_ranked() {
    assert_eq!(
        order(&["京都的北方", "总部位于北京", "上海"], "北京"),
        [1, 0]
    );
    assert_eq!(order(&["부산", "서울에서 설립"], "서울"), [1]);
    assert_eq!(order(&["สวัสดี", "บริษัทก่อตั้ง"], "ก่อตั้ง"), [1]);
    assert_eq!(order(&["Киев", "МОСКВА", "Café"], "москва cafe"), [1, 2]);
    assert_eq!(order(&["用Rust写", "用Go写"], "rust"), [0]);
}

#[test]
fn nothing_in_common_ranks_nothing() {
    assert!(order(&[], "a").is_empty());
    assert!(order(&["", " "], "a").is_empty());
    assert!(order(&["a"], "").is_empty());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn scores_are_positive_sorted_and_repeatable(
        documents in proptest::collection::vec(awkward_text(), 0..6),
        query in awkward_text(),
    ) {
        let ranked = Bm25::new(&documents).rank(&query);
        prop_assert!(ranked.iter().all(|&(_, score)| score > 0.0 && score.is_finite()));
        prop_assert!(ranked.is_sorted_by(|a, b| a.1 >= b.1));
        prop_assert_eq!(ranked, Bm25::new(&documents).rank(&query));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ranking_once_agrees_with_an_index(
        documents in proptest::collection::vec(awkward_text(), 0..6),
        query in awkward_text(),
    ) {
        prop_assert_eq!(Bm25::rank_once(&documents, &query), Bm25::new(&documents).rank(&query));
    }
}
