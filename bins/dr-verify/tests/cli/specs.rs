//! Folders of Kiro, spec-kit and OpenSpec.

use serde_json::json;

use crate::project::Project;

#[test]
fn kiros_criteria_are_held_to_its_tasks() {
    let requirements = "### Requirement 1\n\n**User Story:** As a buyer...\n\n#### Acceptance Criteria\n\n\
                        1. WHEN I pay THEN a receipt is sent\n   - by mail\n2. THE shop SHALL keep it\n\n\
                        ### Requirement 2: Refunds\n#### Acceptance Criteria\n1. Refunds feel quick\n\
                        #### Notes\n- Not a criterion\n";
    let project = Project::new(&[
        ("spec/requirements.md", requirements),
        (
            "spec/tasks.md",
            "- [ ] 1. Send it\n  - _Requirements: 1.1-1.2, 3.1 (see 9.9)_\n",
        ),
    ]);
    let args = "--spec spec --stage plan";
    assert_eq!(
        project.report(args)["criteria"],
        json!(["1.1", "1.2", "2.1"])
    );
    assert_eq!(
        project.floor(args),
        [
            "medium no_way_to_verify spec/requirements.md:13",
            "medium unbound_criterion spec/requirements.md:13",
            "medium undeclared_id spec/tasks.md:2",
        ]
    );
}

#[test]
fn spec_kits_scenarios_count_beside_its_success_criteria() {
    let spec = "### User Story 1 - Pay (Priority: P1)\n\n**Acceptance Scenarios**:\n\n\
                1. **Given** a cart, **When** I pay, **Then** it empties\n\n---\n\n### Edge Cases\n\
                - What if the card is refused?\n\n- **FR-001**: It MUST take cards\n- **SC-001**: Nine in ten pay\n";
    let project = Project::new(&[("001-pay/spec.md", spec)]);
    let report = project.report("--spec 001-pay --stage prd");
    assert_eq!(report["criteria"], json!(["SC-001", "US1.1"]));
    assert_eq!(report["verdict"], "PASS");
}

#[test]
fn openspecs_scenarios_come_from_every_capability() {
    let scenario = |name: &str| {
        format!("### Requirement: {name}\n#### Scenario: Paid\n- **WHEN** paid\n- **THEN** sent\n")
    };
    let project = Project::new(&[
        ("add/proposal.md", "## Why\nBuyers ask.\n"),
        (
            "add/specs/mail/spec.md",
            &format!(
                "{}## REMOVED Requirements\n{}",
                scenario("Mail"),
                scenario("Fax")
            ),
        ),
        ("add/specs/sms/spec.md", &scenario("Text")),
    ]);
    let report = project.report("--spec add --stage prd");
    assert_eq!(report["criteria"], json!(["Mail / Paid", "Text / Paid"]));
    assert!(project.read("../prompt-peer-1-1").contains("Buyers ask."));
    project
        .run("--spec add/specs")
        .expect(2, "holds no requirements.md");
}

#[test]
fn the_start_of_a_comment_in_mid_line_hides_no_criterion() {
    let prd = "- AC-1: Strip <!-- from titles\n- AC-2: Sort\n- AC-3: Show a --> b\n";
    let report = Project::new(&[("prd.md", prd)]).report("--floor-only --prd prd.md --stage prd");
    assert_eq!(report["criteria"], json!(["AC-1", "AC-2", "AC-3"]));
}
