use dr_roadmap::{PhaseStatus, RoadmapError, set_phase_status};

use crate::check;

fn set(text: &str, status: PhaseStatus) -> String {
    set_phase_status(text, &"1".parse().unwrap(), status).unwrap()
}

#[test]
fn starting_a_phase_keeps_the_style() {
    let cases = [
        (
            "## Phase 1\r\n- **Status:** NOT_STARTED \r\n",
            "## Phase 1\r\n- **Status:** IN_PROGRESS \r\n",
        ),
        (
            "## Phase 1\nStatus: `Not Started`",
            "## Phase 1\nStatus: `In Progress`",
        ),
        (
            "- Phase 1: A (not-started)\n- Phase 10: B (not-started)",
            "- Phase 1: A (in-progress)\n- Phase 10: B (not-started)",
        ),
        (
            "🔄 = busy\n\n- Phase 1 ⏳ NOT STARTED",
            "🔄 = busy\n\n- Phase 1 🔄 IN PROGRESS",
        ),
        (
            "- [ ] Phase 1: A <!-- c -->",
            "- [ ] Phase 1: A - IN_PROGRESS <!-- c -->",
        ),
        (
            "## Phase 1: A\r\nText",
            "## Phase 1: A\r\n\r\n**Status:** IN_PROGRESS\r\n\r\nText",
        ),
        (
            "## Phase 1\n**Status:**\n",
            "## Phase 1\n**Status:** IN_PROGRESS\n",
        ),
        (
            "|Phase|Status|\n|-|-|\n| 1 |  |",
            "|Phase|Status|\n|-|-|\n| 1 | IN_PROGRESS |",
        ),
        (
            "|Phase|Name|\n|-|-|\n| 1 | A |",
            "|Phase|Name|\n|-|-|\n| 1 - IN_PROGRESS | A |",
        ),
        (
            "## Phase 1\nStatus: 🚧 wip (40%)",
            "## Phase 1\nStatus: 🚧 wip (40%)",
        ),
    ];
    check(&cases, |text| set(text, PhaseStatus::InProgress));
}

#[test]
fn completing_a_phase_edits_every_listing() {
    let cases = [
        (
            "- [X] Phase 0\n- [ ] Phase 1: A - IN_PROGRESS",
            "- [X] Phase 0\n- [X] Phase 1: A - COMPLETE",
        ),
        (
            "- Phase 0: DONE\n- Phase 1: WIP",
            "- Phase 0: DONE\n- Phase 1: DONE",
        ),
        (
            "|Phase|Status|\n|-|-|\n|[Phase 1](#a)|🚧 40%|\n\n## Phase 1\n**Status**: 🚧 IN PROGRESS (40%)\n- 🚧 Charts",
            "|Phase|Status|\n|-|-|\n|[Phase 1](#a)|✅ 100%|\n\n## Phase 1\n**Status**: ✅ COMPLETE (100%)\n- 🚧 Charts",
        ),
        (
            "## Phase 1: A\nStatus: BLOCKED\n\n- [ ] Phase 1: A",
            "## Phase 1: A\nStatus: COMPLETE\n\n- [x] Phase 1: A",
        ),
    ];
    check(&cases, |text| set(text, PhaseStatus::Complete));
}

#[test]
fn a_phase_that_is_not_listed_is_an_error() {
    let result = set_phase_status("## Phase 10", &"1".parse().unwrap(), PhaseStatus::Complete);
    assert!(matches!(result, Err(RoadmapError::NoSuchPhase { .. })));
}
