use dr_roadmap::Roadmap;

use crate::{check, joined};

fn phases(text: &str) -> String {
    let Ok(roadmap) = Roadmap::parse(text) else {
        return "error".into();
    };
    let show = |phase: &dr_roadmap::Phase| {
        format!(
            "{} {}={}",
            phase.id,
            phase.name,
            phase.status.map_or("?", |status| status.as_str())
        )
    };
    joined(roadmap.phases().iter().map(show), "; ")
}

#[test]
fn every_layout_reads_alike() {
    let layouts = [
        "## Phase 1: Ports\n- **Status:** COMPLETE\n## Phase 2: Fares\n- **Status:** IN_PROGRESS\n## Phase 10: Gaps\n- **Status:** NOT_STARTED",
        "# PHASE 1 — Ports ✅\n# PHASE 2 — Fares 🚧\n# PHASE 10 — Gaps",
        "## P1. Ports [DONE]\n## P2. Fares (In progress)\n## P10. Gaps: planned",
        "## 1. Phase 1: Ports COMPLETE\n## 2. Phase 2: Fares **IN PROGRESS**\n## 3. Phase 10: Gaps NOT STARTED",
        "Phase 1: Ports\n---\nStatus: done\n\nPhase 2: Fares\n---\nStatus: active\n---\n\nPhase 10: Gaps\n---\n",
        "- [x] Phase 1: Ports\n- [ ] Phase 2: Fares - in progress\n- [ ] Phase 10: Gaps",
        "* [X] **Phase 1** Ports\n* [~] **Phase 2** Fares\n* [ ] **Phase 10** Gaps",
        "- [Phase 1: Ports](done.md) - ✅ DONE (100%)\n- [Phase 2: Fares](#done) - 🚧 (10%)\n- [Phase 10: Gaps](c.md) - ⏳",
        "1. Phase 1: Ports\n   - Status: Completed 2026-03-01\n2. Phase 2: Fares | Status: WIP\n3. Phase 10: Gaps\n\nStatus: DONE",
        "**Phase 1: Ports**\nStatus: DONE\n\n**Phase 2: Fares**\nStatus: IN_PROGRESS (3/9 done)\n\n**Phase 10: Gaps**",
        "Status: NOT_STARTED | IN_PROGRESS | COMPLETE\n\n| Phase | Name | Status | Notes |\n|--|--|--|--|\n| 1 | Ports | COMPLETE | |\n| 2 | Fares | IN_PROGRESS | done soon |\n| 10 | Gaps | | complete |",
        "| Status | Meaning |\n|-|-|\n| ✅ | Done |\n| ⏳ | Not started |\n\nNo. | Phase | Status\n-|-|-\n1 | Ports | ✅\n2 | Fares | 🔄\n10 | Gaps | ⏳",
        "| Phase | Progress |\n|:-|-:|\n| Phase 1: Ports | 100% |\n| Phase 2: Fares | 40% |\n| Phase 10: Gaps | 0% |",
        "## Phase 1: Ports\n### Status\nDone\n## Phase 2: Fares\n| Field | Value |\n|-|-|\n| Status | Started |\n## Phase 10: Gaps",
        "Phase 2 (in progress)\n\n- Phase 1: Ports (done)\n- Phase 2: Fares\n- Phase 10: Gaps",
    ];
    let expected = "1 Ports=COMPLETE; 2 Fares=IN_PROGRESS; 10 Gaps=NOT_STARTED";
    check(&layouts.map(|text| (text, expected)), phases);
    check(&layouts.map(|text| (text, expected)), |text| {
        phases(&format!("\u{feff}{}", text.replace('\n', " \r\n")))
    });
}

#[test]
fn a_status_comes_only_from_the_phase_itself() {
    let bodies = [
        "- ✅ Charts\n- [x] Tides\n### Completed\nAll done",
        "### Sprint 1\nStatus: DONE",
        "- Charts\n  - Status: DONE",
        "**Verification:** status is COMPLETE",
        "```\nStatus: DONE\n## Phase 3\n```\n<!-- Status: DONE -->",
        "Phase 2 is complete when the fares are in.",
        "- [x] Phase 2 kickoff",
        "## Legend\nStatus: DONE",
        "## Risks\n| Risk | Phase | Status |\n|-|-|-|\n| Fog | Phase 2 | DONE |",
        "## Priorities\n- P0: done\n- Phase 1-3: done",
    ];
    check(
        &bodies.map(|body| (body, "2 Complete the map=NOT_STARTED")),
        |body| phases(&format!("## Phase 2: Complete the map\n\n{body}")),
    );
    let text = "## Phase 1: A\nStatus: WIP\n## Phase 2.5: B\nNeeds:\n- Phase 1: complete\nStatus: TODO\n## Phase 4b: C";
    assert_eq!(
        phases(text),
        "1 A=IN_PROGRESS; 2.5 B=NOT_STARTED; 4B C=NOT_STARTED"
    );
}

#[test]
fn doubt_is_never_read_as_a_status() {
    let values = [
        "BLOCKED",
        "Not complete",
        "Complete except fares",
        "Done?",
        "✅ IN PROGRESS",
        "NOT_STARTED | IN_PROGRESS | COMPLETE",
        "❌",
        "完成",
        "almost done",
    ];
    check(&values.map(|value| (value, "1 A=?")), |value| {
        phases(&format!("## Phase 1: A\nStatus: {value}"))
    });
}

#[test]
fn the_current_phase_is_the_first_unfinished_one() {
    let inputs = [
        "- [x] Phase 0\n- [ ] Phase 1\n- Phase 2: BLOCKED",
        "- [x] Phase 0",
        "- [x] Phase 0\n- Phase 1: Ports - on hold",
        "- [ ] Phase 1: Ports\n\n## Phase 1: Ports\nStatus: DONE",
        "# Plans",
        "## Phase 1\nStatus: DONE\n```\n## Phase 2",
    ];
    let current = |text| {
        Ok::<_, dr_roadmap::RoadmapError>(
            Roadmap::parse(text)?
                .current()?
                .map(|phase| phase.id.to_string()),
        )
    };
    let shown = inputs
        .map(|text| current(text).map_or_else(|error| error.to_string(), |id| format!("{id:?}")));
    insta::assert_snapshot!(joined(shown, "\n"));
}

#[test]
fn inputs_and_outputs_are_files() {
    let text = "## Phase 1\n- **Output:** `data/a.json`, data/b.md\n- Check: data/no.json\n\
        ## Phase 2\nInput: the previous phase\nOutputs:\n- data/c.json\n- data/d.json\n\nSee data/no.json\n\
        ## Phase 3 → data/e.json\n- Input: Phase 2 data and sources/x.pdf\n\
        ## Phase 4\n- Input: Phases 1-3\n";
    let roadmap = Roadmap::parse(text).unwrap();
    let files = roadmap.phases().iter().map(|phase| {
        format!("{} > {}", phase.inputs.join(" "), phase.outputs.join(" ")).replace("data/", "")
    });
    assert_eq!(
        files.collect::<Vec<_>>(),
        [
            " > a.json b.md",
            "a.json b.md > c.json d.json",
            "sources/x.pdf c.json d.json > e.json",
            "a.json b.md c.json d.json e.json > "
        ]
    );
}
