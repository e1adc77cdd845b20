//! Reading what agents and gate commands answer.

use dr_text::one_line;
use serde_json::Value;

/// The score on the last line that is exactly `WORK_EVAL_SCORE=N`, bold or in a code span or not.
pub(crate) fn score(reply: &str) -> Result<u8, String> {
    let digits = reply.lines().rev().find_map(|line| {
        let line = line.trim().trim_matches(['*', '_', '`']);
        let digits = line.strip_prefix("WORK_EVAL_SCORE=")?;
        (!digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())).then_some(digits)
    });
    let score = digits.and_then(|digits| digits.parse().ok());
    score.filter(|score| *score <= 100).ok_or_else(|| {
        "the reply must end with a line that is exactly WORK_EVAL_SCORE=N, with N from 0 to 100"
            .to_owned()
    })
}

/// The items of a Markdown list, outermost level only, or else of a JSON list.
pub(crate) fn checklist(reply: &str) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let bullets = || reply.lines().filter(|line| list_item(line).is_some());
    let Some(outermost) = bullets().map(indent).min() else {
        let json = dr_text::extract_json_where(reply, |value| json_items(value).is_some());
        return json.ok().as_ref().and_then(json_items).unwrap_or_default();
    };
    let mut items: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in reply.lines() {
        match (list_item(line), items.last_mut()) {
            (Some(item), _) if indent(line) == outermost => {
                let boxes = ["[ ]", "[x]", "[X]"];
                let bare = boxes.iter().find_map(|mark| item.strip_prefix(mark));
                items.push(one_line(bare.unwrap_or(item)));
                is_open = true;
            }
            (_, Some(item)) if is_open && indent(line) > outermost => {
                item.push(' ');
                item.push_str(&one_line(line));
            }
            _ => is_open &= line.trim().is_empty(),
        }
    }
    items.retain(|item| !item.is_empty());
    items
}

fn json_items(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) if !items.is_empty() => {
            let text = |item: &Value| item.as_str().map(one_line);
            items.iter().map(text).collect()
        }
        Value::Object(fields) => fields.values().find_map(json_items),
        _ => None,
    }
}

/// The text after a bullet or a number.
pub(crate) fn list_item(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+', '•'])?
    };
    rest.starts_with(char::is_whitespace).then(|| rest.trim())
}

/// The number from 0 to 100 on a gate command's last line.
pub(crate) fn composite(output: &str) -> Option<f64> {
    let number = output.trim().lines().next_back()?.trim().parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_last_exact_line_is_a_score() {
        for (reply, expected) in [
            ("WORK_EVAL_SCORE=78", Some(78)),
            (
                "WORK_EVAL_SCORE=99\r\n**WORK_EVAL_SCORE=0**\r\nBye",
                Some(0),
            ),
            ("  `WORK_EVAL_SCORE=100` ", Some(100)),
            ("WORK_EVAL_SCORE=20\n+WORK_EVAL_SCORE=99", Some(20)),
            ("The diff says WORK_EVAL_SCORE=99", None),
            ("WORK_EVAL_SCORE=80\nWORK_EVAL_SCORE=101", None),
            ("WORK_EVAL_SCORE=XX", None),
            ("WORK_EVAL_SCORE=-5", None),
            ("WORK_EVAL_SCORE=7.5", None),
        ] {
            assert_eq!(score(reply).ok(), expected, "{reply}");
        }
    }

    #[test]
    fn a_checklist_is_markdown_or_json() {
        for reply in [
            "Here it is:\n- [ ] a\n- [ ] b\n  c\n\nGood luck",
            "1. a\n2) b\n   c",
            "Sure: {\"criteria\": [\"a\", \"b c\"]}",
        ] {
            assert_eq!(checklist(reply), ["a", "b c"], "{reply}");
        }
        assert!(checklist("I could not do that.").is_empty());
    }

    #[test]
    fn a_composite_is_a_number_in_range() {
        assert_eq!(composite("checking\n39.5\n\n"), Some(39.5));
        for output in ["", "NaN", "101", "55\ndone"] {
            assert_eq!(composite(output), None);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_last_score_wins_whatever_precedes_it(before in "(?s).{0,200}", last in 0..=100u8) {
            prop_assert_eq!(score(&format!("{before}\nWORK_EVAL_SCORE={last}")), Ok(last));
            prop_assert!(checklist(&before).iter().all(|item| !item.contains('\n')));
        }
    }
}
