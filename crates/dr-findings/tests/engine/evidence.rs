use dr_findings::{DiscardReason, EvidenceKind, Examiner, Layer, Revision, Severity};

use crate::{claim, supported};

#[test]
fn a_wrong_line_is_corrected_to_the_nearest_place() {
    let text = "go\ncd $dir\none\ntwo\nthree\nfour\ncd $dir\nend\n";
    for (cited, found) in [
        ("a", 2),
        ("a:1", 2),
        ("a:3", 2),
        ("a:6", 7),
        ("a:7", 7),
        ("a:90", 7),
    ] {
        let finding = supported(claim(cited, "cd   $dir"), text).finding;
        assert_eq!(finding.artifact_ref.line, Some(found), "{cited}");
        assert_eq!(finding.evidence.source.line, Some(found), "{cited}");
    }
}

#[test]
fn short_code_is_evidence_only_as_a_whole_line() {
    let mut examiner = Examiner::new(|_, _| Some("{\n    i = j;\n}\n".into()));
    assert_eq!(
        examiner
            .examine(claim("a", "i = j;"))
            .unwrap()
            .finding
            .artifact_ref
            .line,
        Some(2)
    );
    for too_little in ["j", "}", " "] {
        assert!(
            examiner.examine(claim("a", too_little)).is_err(),
            "{too_little}"
        );
    }
}

#[test]
fn a_fault_may_lie_on_another_line_than_its_evidence() {
    let mut finding = claim("a:1", "first");
    finding.artifact_ref.line = Some(2);
    assert_eq!(
        supported(finding, "first\nsecond\n")
            .finding
            .artifact_ref
            .line,
        Some(2)
    );
}

#[test]
fn a_deleted_line_is_evidence_and_an_invented_one_is_not() {
    let mut examiner = Examiner::new(|path, revision| match (path, revision) {
        ("a", Revision::Current) => Some("open()\n".into()),
        ("a", Revision::Base) => Some("check_auth()\nopen()\n".into()),
        _ => None,
    });
    assert!(examiner.examine(claim("a:1", "check_auth()")).is_ok());
    for invented in [claim("a:1", "skip_auth()"), claim("b:1", "open()")] {
        assert_eq!(
            examiner.examine(invented).unwrap_err().reason,
            DiscardReason::QuoteNotFound
        );
    }
}

#[test]
fn test_output_must_have_been_captured() {
    let mut finding = claim("a:1", "2 tests failed");
    finding.evidence.kind = EvidenceKind::TestOutput;
    let examiner = || Examiner::new(|_, _| None);
    assert!(examiner().examine(finding.clone()).is_err());
    assert!(
        examiner()
            .with_test_output("12 tests failed")
            .examine(finding.clone())
            .is_err()
    );
    assert!(
        examiner()
            .with_test_output("done: 2 tests failed")
            .examine(finding)
            .is_ok()
    );
}

#[test]
fn absent_evidence_is_discarded_in_every_layer() {
    for layer in [Layer::Floor, Layer::Dispatch] {
        let mut finding = claim("a:1", "here");
        (finding.source_layer, finding.evidence.kind) = (layer, EvidenceKind::Absent);
        let discarded = Examiner::new(|_, _| Some("here".into()))
            .examine(finding)
            .unwrap_err();
        assert_eq!(discarded.reason, DiscardReason::AbsentEvidence);
    }
}

#[test]
fn a_fingerprint_survives_moves_and_rewording_but_not_a_new_fault() {
    let print = |finding, text: &str| supported(finding, text).fingerprint;
    let first = print(claim("a:1", "rm -rf $dir"), "rm -rf $dir\n");
    // Waiver files hold this value, so it must never change.
    assert_eq!(first.to_string(), "8004a06d6226efe0");

    let mut reworded = claim("a:11", "-rf $dir");
    reworded.message = "other words".into();
    assert_eq!(
        print(reworded, &format!("{}  rm -rf $dir\r\n", "\n".repeat(10))),
        first
    );

    let mut worse = claim("a:1", "rm -rf $dir");
    worse.severity = Severity::High;
    assert_ne!(print(worse, "rm -rf $dir\n"), first);
    assert_ne!(
        print(claim("a:2", "rm -rf $dir"), "rm -rf $dir\nrm -rf $dir\n"),
        first
    );
    assert_ne!(print(claim("b:1", "rm -rf $dir"), "rm -rf $dir\n"), first);
}

#[test]
fn code_is_quoted_to_the_character() {
    let text = "free(ptr);\narea = w * h;\nsay('$name');\nif (a <= b &&\n    isAdmin) {\nKEY=\"s3cret\" # live\n";
    let line = |quote| {
        let found = Examiner::new(|_, _| Some(text.into())).examine(claim("a.c", quote));
        found.ok().and_then(|one| one.finding.artifact_ref.line)
    };
    for (quote, expected) in [
        ("area=w*h;", Some(2)),
        ("if (a <= b && isAdmin)", Some(4)),
        ("free(ptr);\n...\nsay('$name');", Some(1)),
        ("KEY=\"[redacted]\" # live", Some(6)),
        ("free(*ptr);", None),
        ("area = w ** h;", None),
        ("say(\"$name\");", None),
        ("= b && isAdmin", None),
        ("b && isadmin", None),
        ("say('$name');\n...\nfree(ptr);", None),
        ("[redacted]", None),
    ] {
        assert_eq!(line(quote), expected, "{quote}");
    }
    supported(claim("a.md", "it's \"very\" fast"), "It’s “very” fast.\n");
}

#[test]
fn words_that_only_the_base_holds_are_marked_as_removed() {
    let mut examiner = Examiner::new(|_, revision| match revision {
        Revision::Current => Some("open()\n".into()),
        Revision::Base => Some("check_auth()\nopen()\n".into()),
    });
    let mut is_removed = |quote| {
        let found = examiner.examine(claim("a:1", quote)).unwrap().finding;
        found.description().starts_with("On a removed line: ")
    };
    assert!(is_removed("check_auth()") && !is_removed("open()"));
}
