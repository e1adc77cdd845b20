//! Reading what agents and gate commands answer.

use std::collections::BTreeMap;

use dr_markdown::{Lines, bullet, checkbox, indent};
use dr_text::one_line;
use serde_json::Value;

use crate::ItemVerdict;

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
    // Models often fence the whole list, so fenced lines count too.
    let lines: Vec<_> = Lines::new(reply).map(|line| line.raw).collect();
    let bullets = lines.iter().filter(|line| bullet(line).is_some());
    let Some(outermost) = bullets.map(|line| indent(line)).min() else {
        let json = dr_text::extract_json_where(reply, |value| json_items(value).is_some());
        return json.ok().as_ref().and_then(json_items).unwrap_or_default();
    };
    let mut items: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in lines {
        match (bullet(line), items.last_mut()) {
            (Some(item), _) if indent(line) == outermost => {
                let boxed = checkbox(item).filter(|(mark, _)| matches!(*mark, " " | "x" | "X"));
                items.push(one_line(boxed.map_or(item, |(_, rest)| rest)));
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

/// The verdict on each of `count` items that has a line such as `ITEM 2: NOT_MET, why`. The last
/// line about an item holds.
pub(crate) fn verdicts(reply: &str, count: usize) -> Vec<ItemVerdict> {
    let all = Lines::new(reply).filter_map(|line| verdict(line.raw));
    let known = all.filter(|verdict| (1..=count).contains(&verdict.item));
    let last: BTreeMap<_, _> = known.map(|verdict| (verdict.item, verdict)).collect();
    last.into_values().collect()
}

/// Models dress the line as a bullet, a heading or a table's row, and may repeat the item in it.
fn verdict(line: &str) -> Option<ItemVerdict> {
    const SEPARATORS: [char; 7] = [':', '|', '—', '–', '.', ')', '→'];
    let is_dressing = |c: char| !c.is_alphanumeric();
    let line = line.trim_start();
    if line.starts_with(['+', '>']) {
        return None;
    }
    let labelled = |text| strip_word(str::trim_start_matches(text, is_dressing), "item");
    let rest = (labelled(line).or_else(|| labelled(bullet(line)?))).unwrap_or(line);
    let numbered = rest.trim_start_matches(is_dressing);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = numbered[..numbered.len() - rest.len()].parse().ok()?;
    let mut starts = rest
        .match_indices(SEPARATORS)
        .chain(rest.match_indices(" - "));
    let at = |text: &str| {
        let text = text.trim_start_matches(is_dressing);
        let (is_met, note) = VERDICTS
            .iter()
            .find_map(|(word, is_met)| Some((*is_met, strip_word(text, word)?)))?;
        // "Partial refunds work" begins like a verdict, and goes on like a sentence.
        let is_shouted = !text[..text.len() - note.len()].contains(char::is_lowercase);
        let goes_on = note.trim_start().starts_with(char::is_alphanumeric);
        let note = note.trim_start_matches(|c: char| c.is_whitespace() || "*_:,.|-–—".contains(c));
        (is_shouted || !goes_on).then(|| (is_met, one_line(note.trim_end_matches(['|', ' ']))))
    };
    let (is_met, note) = at(rest).or_else(|| starts.find_map(|(start, _)| at(&rest[start..])))?;
    Some(ItemVerdict { item, is_met, note })
}

const VERDICTS: [(&str, bool); 11] = [
    ("met", true),
    ("not_met", false),
    ("not met", false),
    ("not-met", false),
    ("not fully met", false),
    ("unmet", false),
    ("partially_met", false),
    ("partially met", false),
    ("partly_met", false),
    ("partly met", false),
    ("partial", false),
];

/// What follows `word` at the start of `text`, in any case, unless a letter does.
fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    (start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphabetic)).then_some(rest)
}

/// The text of each line such as `RESERVATION: text`.
pub(crate) fn reservations(reply: &str) -> Vec<String> {
    let reservation = |line: dr_markdown::Line<'_>| {
        let line = line.raw.trim_start_matches([' ', '-', '*']);
        let text = strip_word(line, "reservation")?
            .trim_start_matches('*')
            .strip_prefix(':')?;
        let text = one_line(text.trim_start_matches('*'));
        let is_none = text.trim_end_matches('.').eq_ignore_ascii_case("none");
        (!text.is_empty() && !is_none).then_some(text)
    };
    Lines::new(reply).filter_map(reservation).collect()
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
    fn a_verdict_is_read_however_it_is_dressed() {
        for (line, expected) in [
            ("ITEM 2: MET", Some((true, ""))),
            ("ITEM 2: NOT_MET, it crashes", Some((false, "it crashes"))),
            ("- **Item 2:** Not met — no test", Some((false, "no test"))),
            ("2. Sums still work: **UNMET**", Some((false, ""))),
            (
                "| 2 | Sums work | ❌ not met | no test |",
                Some((false, "no test")),
            ),
            ("### ITEM 2 - PARTIAL only sums", Some((false, "only sums"))),
            (
                "ITEM 2: MET. It was not met before",
                Some((true, "It was not met before")),
            ),
            ("2. Partial refunds work: met", Some((true, ""))),
            ("2. Metrics are kept", None),
            ("ITEM 2: NOT_SHOWN", None),
            ("+ITEM 2: NOT_MET", None),
            ("ITEM 9: NOT_MET", None),
        ] {
            let read = verdicts(line, 3);
            let read = read.first().map(|one| (one.is_met, one.note.as_str()));
            assert_eq!(read, expected, "{line}");
        }
        let reply = "**RESERVATION:** It is slow\nReservation: none.\nNo reservation: fine";
        assert_eq!(reservations(reply), ["It is slow"]);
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
            prop_assert!(verdicts(&["ITEM 1", &before].concat(), 3).len() <= 3);
        }
    }
}
