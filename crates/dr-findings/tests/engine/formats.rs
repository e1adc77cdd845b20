use dr_findings::{
    Assessment, JSON_SCHEMA, PeerMode, ProviderSource, SarifRun, Supported, Waivers,
    to_github_annotation, to_sarif,
};
use serde_json::{Value, json};

use crate::{claim, supported};

fn awkward() -> Supported {
    let mut finding = claim("my dir/a,b.sh:1", "cd $dir");
    finding.message = "100% wrong\n::error::forged".into();
    finding.ac_criteria.insert("AC-1".into());
    (finding.check_name, finding.rule) = (Some("shellcheck".into()), Some("SC2164".into()));
    supported(finding, "cd $dir\n")
}

#[test]
fn the_schema_describes_every_field() {
    let mut full = awkward();
    full.finding.agent_role = Some("peer".into());
    full.finding.peer_review_provider = Some("sonnet".into());
    full.finding.peer_review_mode = Some(PeerMode::CrossClaudeFamily);
    full.finding.peer_review_provider_source_layer = Some(ProviderSource::CliFlag);
    full.waiver = Some("accepted".into());
    full.duplicates.push(awkward());
    let (schema, mut value): (Value, _) = (serde_json::from_str(JSON_SCHEMA).unwrap(), json!(full));

    let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
    assert_eq!(keys(&value), keys(&schema["properties"]));
    assert!(jsonschema::is_valid(&schema, &value));
    assert_eq!(
        serde_json::from_value::<Supported>(value.clone()).unwrap(),
        full
    );
    value["duplicates"][0]["severity"] = "critical".into();
    assert!(!jsonschema::is_valid(&schema, &value));
}

#[test]
fn an_annotation_stays_one_command() {
    insta::assert_snapshot!(to_github_annotation(&awkward(), "app/"), @"::warning file=app/my dir/a%2Cb.sh,line=1,title=shellcheck/SC2164 (safety)::100%25 wrong%0A::error::forged%0AFingerprint: ee1990e32c7c2bec");
}

#[test]
fn no_format_passes_a_control_or_direction_character() {
    let mut one = awkward();
    one.finding.message = "a\u{202E}b\u{1B}[2J\u{9B}c\u{200F}\r".into();
    let sarif = to_sarif(
        &Assessment::new([Ok(one.clone())], &Waivers::new()),
        &SarifRun::new("tool", "1"),
    );
    assert_eq!(
        sarif["runs"][0]["results"][0]["message"]["text"],
        "a b [2J c  "
    );
    assert!(to_github_annotation(&one, "").contains("::a b [2J c %0A"));
}

#[test]
fn sarif_leaves_out_waivers_and_warns_of_gaps() {
    let waived = supported(claim("b.sh", "eval"), "\neval\n");
    let waivers = Waivers::from([(waived.fingerprint, "accepted".into())]);
    let mut run = SarifRun::new("tool", "1.0.0");
    run.gaps.push("the tester crashed".into());
    let log = to_sarif(
        &Assessment::new([Ok(awkward()), Ok(waived)], &waivers),
        &run,
    );
    insta::assert_snapshot!(format!("{log:#}"));
}
