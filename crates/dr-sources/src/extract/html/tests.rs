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
    insta::assert_snapshot!(page.text, @r"
    Acme & Co

    Prices

    Was $20 $10 a month, for 10^6 calls, from the 1st.
    Unlimited.

    Plan | Seats
    Team | 25

    One
    Two words

    a
      b

    Plain <view>
    ");
    assert_eq!(page.links, [("Two words".into(), "/two".into())]);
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
    let text =
        Html::parse("Opened in 1990.<sup>2</sup> Its CO<sub>2</sub> is 101<sub>2</sub>").text;
    assert_eq!(text, "Opened in 1990.^2 Its CO2 is 101_2");
    assert!(dr_text::find_quote(&text, "Opened in 1990.").is_some());
}

#[test]
fn an_empty_cell_keeps_its_column() {
    let table =
        "<p>Plans<table><tr><th></th><th>Free<th>Team<tr><td>SSO<td> <td>yes<td><tr><td>End";
    assert_eq!(
        Html::parse(table).text,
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
        assert_eq!(Html::parse(&page).text, "é one two", "{tag}");
    }
}

#[test]
fn depth_has_no_limit() {
    assert_eq!(Html::parse(&("<div>".repeat(50_000) + "x")).text, "x");
    assert_eq!(Html::parse(&"<noscript>".repeat(50_000)).text, "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn tag_soup_keeps_the_words_in_order(
        parts in prop::collection::vec(("</?(p|b|a href=x|td|tr|pre|sup|br|li)>", "[a-zé語]{0,4}"), 0..20),
    ) {
        let markup: String = parts.iter().map(|(tag, word)| format!("{tag}{word}")).collect();
        let words: String = parts.iter().map(|(_, word)| word.as_str()).collect();
        prop_assert_eq!(Html::parse(&markup).text.replace([' ', '\n', '|'], ""), words);
    }

    #[test]
    fn any_input_gives_text_that_can_be_cached(markup in "(<|>|/|&|#0;|\\x00|noscript|title|pre|a href=|.){0,40}") {
        prop_assert!(!Html::parse(&markup).text.contains('\0'));
    }
}
