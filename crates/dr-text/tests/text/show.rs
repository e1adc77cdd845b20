use dr_text::{fence, one_line, truncate};
use proptest::prelude::*;

#[test]
fn text_is_made_safe_to_show() {
    assert_eq!(truncate("公司成立", 3), "公司…");
    assert_eq!(truncate("公司成立", 4), "公司成立");
    assert_eq!(one_line(" a\r\n\u{1B}b\u{202E}c\u{2028}"), "a b c");
    assert_eq!(fence("a ``` b"), "````\na ``` b\n````");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_is_cut_at_any_length(text in crate::awkward_text(), max in 0..80_usize) {
        prop_assert_eq!(truncate(&text, max).chars().count(), max.min(text.chars().count()));
    }

    #[test]
    fn nothing_escapes_a_line_or_a_fence(text in crate::awkward_text()) {
        prop_assert!(!one_line(&text).contains(char::is_control));
        let fenced = fence(&text);
        prop_assert!(!text.contains(fenced.lines().next().unwrap()));
    }
}

#[test]
fn a_reply_is_the_answer_alone() {
    for (reply, answer) in [
        ("<think>85\n```json\n[1]</think>20\n", "20\n"),
        ("draft [1]\nno</think>\n[2]", "[2]"),
        ("Hello.\n<thinking>\n85\n</thinking>\n20", "Hello.\n20"),
        ("<think>it ends at `</think>`; 85</think>20", "20"),
        ("\n<think>cut off at 85", ""),
        ("[THINK]85[/THINK]20", "20"),
        ("Thinking...\n85\n...done thinking.\n\n20", "20"),
        ("\x1b[2m<think>85</think>\x1b[0m2\x1b[?25h0\x1b(B", "20"),
        ("\x1b]0;title\x07a\x1b]8;;x\x1b\\b\x1b", "ab"),
    ] {
        assert_eq!(dr_text::answer_only(reply), answer, "{reply:?}");
    }
}

#[test]
fn a_tag_that_an_answer_quotes_stays() {
    for reply in [
        r#"{"excerpt": "split(\"</think>\")", "other": "</think>"}"#,
        "It drops `</think>` and <think>x</think> alike.",
        "```\n<think>\nx\n</think>\n```\n",
        "Thinking...\nis what it prints.",
        "- First.\n- The parser drops the </think> tag.",
        "- First.\n- It splits at '</think>'.",
    ] {
        assert_eq!(dr_text::answer_only(reply), reply);
    }
}
