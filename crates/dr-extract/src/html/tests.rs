use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_page_reads_as_it_looks() {
    let page = Html::parse(
        "<!doctype html><title>Acme &amp; Co</title><style>p { color: red }</style>
        <script>if (a < b) write('<p>unseen')</script><!-- unseen -->
        <h1>Pri<b>ces</b></h1><p>Was <del>$20</del><ins>$10</ins>&nbsp;a
        month, for 10<sup>6</sup> calls, from the 1<sup>st</sup>.<br>Un&shy;limited.
        <template><p>unseen</template><svg><title>unseen</title></svg>
        <table><tr><th>Plan<th>Seats<tr><td><p>Team</p></td><td><div>25</div></table>
        <ul><li>One<li><a href='/two'>Two <i>words</i></a></ul>
        <pre>a\n  b</pre><noscript><p>Plain &lt;view&gt;</p></noscript>",
    );
    insta::assert_snapshot!(page.document.text, @r"
    Acme & Co

    Prices

    Was $10 a month, for 10⁶ calls, from the 1st.
    Unlimited.

    Plan | Seats
    Team | 25

    One
    Two words

    a
      b

    Plain <view>
    ");
    let Document {
        text, links, map, ..
    } = page.document;
    assert_eq!(
        (&text[links[0].words.clone()], &*links[0].target),
        ("Two words", "/two")
    );
    assert_eq!(map.title.unwrap(), "Acme & Co");
}

#[test]
fn only_a_prompt_refresh_is_a_redirect() {
    let redirect = |content: &str| {
        Html::parse(&format!("<meta content=\"{content}\" http-equiv=Refresh>")).redirect
    };
    assert_eq!(redirect("0; URL='/a?b=c'").as_deref(), Some("/a?b=c"));
    assert_eq!(redirect("600; url=/logout"), None);
    assert_eq!(redirect("1"), None);
}

#[test]
fn a_raised_or_lowered_digit_never_joins_a_number() {
    let text = Html::parse("Opened in 1990.<sup>2</sup> Its CO<sub>2</sub> is 101<sub>2</sub>")
        .document
        .text;
    assert_eq!(text, "Opened in 1990.² Its CO2 is 101_2");
    assert!(dr_text::find_quote(&text, "Opened in 1990.").is_some());
}

#[test]
fn an_empty_cell_keeps_its_column() {
    let table =
        "<p>Plans<table><tr><th></th><th>Free<th>Team<tr><td>SSO<td> <td>yes<td><tr><td>End";
    assert_eq!(
        Html::parse(table).document.text,
        "Plans\n\n| Free | Team\nSSO | | yes\nEnd"
    );
}

#[test]
fn an_element_that_closes_itself_swallows_nothing() {
    for tag in [
        "script src='é.js'",
        "title",
        "style",
        "iframe",
        "textarea",
        "noscript",
    ] {
        let page = format!("é\r\n<{tag}/>one <{tag} />two<script>unseen</script>");
        assert_eq!(Html::parse(&page).document.text, "é one two", "{tag}");
    }
}

#[track_caller]
fn check(markup: &str, text: &str) {
    assert_eq!(Html::parse(markup).document.text, text);
}

#[test]
fn struck_out_words_are_not_said() {
    check(
        "The fee is <del>80 <b>euros</b></del> <ins>70 euros</ins>.",
        "The fee is 70 euros.",
    );
    check("<s>a <s>b</s> c</s>d <strike><p>e</p></strike>f", "d f");
    check(
        "<span style='TEXT-DECORATION: line-through'>$9<span>9</span></span>$5",
        "$5",
    );
    check("1<del>0</del>5", "1 5");
    check("<p>The <s> token</p><p>Next", "The\n\nNext");
    check("<li style='text-decoration:line-through'>old<li>new", "new");
}

#[test]
fn a_formula_reads_as_it_would_be_typed() {
    check(
        "for <math><semantics><mn>12</mn><annotation>12</annotation></semantics></math> days",
        "for 12 days",
    );
    check(
        "<math><msup><mn>10</mn> <mrow><mo>−</mo><mn>6</mn></mrow></msup></math> g",
        "10⁻⁶ g",
    );
    check(
        "<math><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></math>",
        "x1²",
    );
    check(
        "<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>",
        "1 1/2",
    );
    check(
        "<math><msqrt><mn>2</mn></msqrt></math><span class=katex-html><span>2</span></span>",
        "√2",
    );
}

#[test]
fn a_note_mark_leads_to_its_note_and_may_be_left_out_of_a_quote() {
    let Document {
        text,
        notes,
        list_numbers,
        ..
    } = Html::parse(
        "<p>It has 250<sup id=r><a href=#n>4</a></sup> shops<sup><i>[</i>5<i>]</i></sup> now.
        <ol start=4><li id=n>Annual report. <a href=#r>↩</a><li>Other.</ol>",
    )
    .document;
    assert!(
        dr_text::find_quote(&text, "It has 250 shops now").is_some(),
        "{text}"
    );
    let [note] = notes.as_slice() else {
        panic!("{notes:?}")
    };
    assert_eq!(
        (&text[note.mark.clone()], &text[note.body.clone()]),
        ("⁴", "Annual report. ↩")
    );
    assert_eq!(list_numbers, [(note.body.start, 4), (note.body.end + 1, 5)]);
}

#[test]
fn depth_has_no_limit() {
    assert_eq!(
        Html::parse(&("<div>".repeat(50_000) + "x")).document.text,
        "x"
    );
    assert_eq!(Html::parse(&"<noscript>".repeat(50_000)).document.text, "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn tag_soup_keeps_the_words_in_order(
        parts in prop::collection::vec(("</?(p|b|a href=x|td|tr|pre|sup|br|li)>", "[a-zé語]{0,4}"), 0..20),
    ) {
        let markup: String = parts.iter().map(|(tag, word)| format!("{tag}{word}")).collect();
        let words: String = parts.iter().map(|(_, word)| word.as_str()).collect();
        prop_assert_eq!(Html::parse(&markup).document.text.replace([' ', '\n', '|'], ""), words);
    }

    #[test]
    fn any_input_gives_text_that_can_be_cached(markup in "(<|>|/|&|#0;|\\x00|noscript|title|pre|a href=|.){0,40}") {
        prop_assert!(!Html::parse(&markup).document.text.contains('\0'));
    }
}
