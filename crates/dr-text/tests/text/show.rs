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
