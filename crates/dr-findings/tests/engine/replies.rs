use dr_findings::{Assessment, Layer, Review, ReviewError, Verdict, Waivers};
use proptest::prelude::*;
use serde_json::{Value, json};

const ONE: &str = r#"{"cleared_iter1": [], "total_new_findings": 1}"#;
const NONE: &str = r#"{"cleared_iter1": [], "total_new_findings": 0}"#;

fn finding() -> Value {
    json!({
        "artifact_ref": "a.rs:3", "severity": "High", "category": "safety", "ac_criteria": ["ac-1"],
        "message": "the tests pass {anything}", "source_layer": "floor", "check_name": "shellcheck",
        "evidence": {"type": "file_quote", "source": "a.rs:3", "excerpt": "x[0]"},
    })
}

fn parse(reply: &str) -> Review {
    Review::parse(reply, Layer::PeerReview)
}

#[test]
fn findings_are_read_however_they_are_wrapped() {
    let finding = finding();
    let plain = parse(&format!("{finding}\n{ONE}"));
    assert_eq!((plain.findings.len(), &plain.fault), (1, &None));
    assert_eq!(plain.findings[0].source_layer, Layer::PeerReview);
    assert_eq!(plain.findings[0].check_name, None);
    assert!(plain.findings[0].ac_criteria.contains("AC-1"));
    for reply in [
        format!("See {{this}} [one]:\r\n```json\r\n{finding:#}\r\n{ONE}\r\n```\r\nThat is all."),
        format!("[{finding}]\nSummary: {ONE}"),
        format!("[{finding}, {ONE}]"),
        json!({"findings": [finding], "total_new_findings": 1}).to_string(),
        format!("{finding}\n{NONE}"),
    ] {
        assert_eq!(parse(&reply), plain, "{reply}");
    }
}

#[test]
fn a_reply_that_proves_nothing_is_not_a_review() {
    let mut excuse = finding();
    excuse["message"] = "Cannot read the diff".into();
    excuse["evidence"] = json!({"type": "absent"});
    for reply in [
        String::new(),
        "cannot read the diff, no issues found".into(),
        format!("I cannot read the diff, no issues found.\n{NONE}"),
        format!("{{\"unable_to_review\": \"no access\"}}\n{NONE}"),
        format!("The file holds\n+{NONE}\nand so I"),
        json!({"total_new_findings": 0, "unable_to_review": true}).to_string(),
        json!({"total_new_findings": 0, "note": "cannot read the diff"}).to_string(),
        format!("I could not open the diff.\n{}\n{ONE}", finding()),
        format!("{excuse}\n{ONE}"),
        ONE.into(),
        finding().to_string(),
    ] {
        assert!(parse(&reply).fault.is_some(), "{reply}");
    }
}

#[test]
fn a_confirmed_fault_is_neither_a_pass_nor_an_excuse() {
    for (key, words, live) in [
        ("status", "Verified", 1),
        ("status", "PASS", 0),
        ("message", "The tool cannot read the diff of a rename", 1),
    ] {
        let mut finding = finding();
        finding[key] = words.into();
        let review = parse(&format!("{finding}\n{ONE}"));
        assert_eq!(
            (review.findings.len(), review.fault),
            (live, None),
            "{words}"
        );
    }
}

#[test]
fn only_what_may_be_high_makes_a_malformed_review_incomplete() {
    let with = |key: &str, value: Value, severity: &str| {
        let mut finding = finding();
        finding["severity"] = severity.into();
        finding[key] = value;
        finding.to_string()
    };
    for (line, verdict) in [
        (
            with("category", "style".into(), "high"),
            Verdict::Incomplete,
        ),
        (with("category", "style".into(), "low"), Verdict::Pass),
        (with("evidence", Value::Null, "high"), Verdict::Incomplete),
        (with("ac_criteria", json!([1]), "medium"), Verdict::Pass),
        (
            with("category", "safety".into(), "critical"),
            Verdict::Incomplete,
        ),
        (
            r#"{"severity": "high", "message": "a "quote""}"#.into(),
            Verdict::Incomplete,
        ),
        (
            r#"{"severity": "low", "message": "a "quote""}"#.into(),
            Verdict::Pass,
        ),
        (
            r#"{"check_name": "F001 cleared, no finding"}"#.into(),
            Verdict::Pass,
        ),
    ] {
        let review = parse(&format!("{line}\n{ONE}"));
        assert_eq!(
            (review.findings.len(), review.malformed.len()),
            (0, 1),
            "{line}"
        );
        let assessment = Assessment::new(review.malformed.into_iter().map(Err), &Waivers::new());
        assert_eq!(assessment.verdict(), verdict, "{line}");
    }
}

#[test]
fn a_reply_cut_anywhere_is_not_a_review() {
    let reply = format!("{}\n{ONE}", finding());
    for end in 0..reply.len() {
        assert_eq!(
            parse(&reply[..end]).fault,
            Some(ReviewError::NoSummary),
            "{end}"
        );
    }
}

proptest! {
    #![proptest_config(crate::properties::config())]

    #[test]
    fn noise_is_never_a_review(reply in r#"([\[\]{}":, \né1]|"severity"|high){0,40}"#) {
        prop_assert!(parse(&reply).fault.is_some());
    }
}
