use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn artifacts(prd: &str, plan: &str) -> Artifacts {
    Artifacts {
        prd: Document::parse("prd.md".into(), prd).ok(),
        plan: Document::parse("plan.md".into(), plan).ok(),
        ..Artifacts::default()
    }
}

/// Declared labels, with `+` after those that can be verified, then `again:` and the repeats.
fn read(prd: &str, plan: &str) -> String {
    let artifacts = artifacts(prd, plan);
    let all = Requirements::read(&artifacts);
    let mark = |id| if all.verifiable.contains(id) { "+" } else { "" };
    let declared = all
        .declared
        .iter()
        .map(|one| format!("{}{}", one.label, mark(&one.id)));
    let repeated = all
        .repeated
        .iter()
        .map(|one| format!("again:{}", one.label));
    declared.chain(repeated).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_a_declaration_declares() {
    for (prd, expected) in [
        (
            "- AC-1: a\n- AC-10: b\n- ac-01: c",
            "AC-1 AC-10 again:AC-01",
        ),
        (
            "1. **FR-001**: a\n## 2.1 SC\u{2011}001 b\n> + [x] TV-1a c",
            "FR-001 SC-001 TV-1A",
        ),
        ("See AC-1.\nAC-2 is prose.\n- NFR-1: x\n- X-AC-3: y", ""),
        (
            "```\n- AC-1: a\n```\n<!--\n- AC-2: b\n-->\n- AC-3: `<!--` c",
            "AC-3",
        ),
        ("---\nid: x\n# AC-1: a\n---\n- AC-2: b", "AC-2"),
        (
            "- AC-1: a\n## Notes\n- AC-1 matters most\n- AC-9 was dropped",
            "AC-1",
        ),
        ("- AC-1 users log in\n- AC-2 users log out", "AC-1 AC-2"),
        (
            "- AC-1: a\n- **AC-2** iOS users log out\n- AC-1 matters most",
            "AC-1 AC-2",
        ),
        ("### AC-1: a\n- AC-9 was dropped", "AC-1"),
        ("AC-1: a\nAC-2: b", "AC-1 AC-2"),
        ("- AC-1: a\n- AC-1 and AC-2 overlap", "AC-1"),
        (
            "### AC-1: a\n- [ ] AC-1 holds\n### AC-1: test again",
            "AC-1 again:AC-1",
        ),
        ("- AC-1: a\n## Verification\n- AC-1: `make check`", "AC-1+"),
        (
            "|id|\n|-|\n|AC-1|\n\n|id|\n|-|\n|AC-1|\n\n- AC-2: b\n\n|AC-2|",
            "AC-1 AC-2",
        ),
        (
            "| # | id |\n|-|-|\n| 1 | AC-1 |\n| 2 | AC-1 |",
            "AC-1 again:AC-1",
        ),
        ("id | what\n--|--\nAC-1 | a", "AC-1"),
    ] {
        assert_eq!(read(prd, ""), expected, "{prd}");
    }
}

#[test]
fn the_plan_declares_only_the_kinds_that_the_prd_does_not() {
    let plan = "- [ ] AC-1: `cargo test`\n- [ ] AC-2: b\n- [ ] V-AC-1: c";
    assert_eq!(read("- AC-1: a", plan), "AC-1+ V-AC-1");
}

#[test]
fn a_way_to_verify_is_a_part_a_command_or_a_named_test() {
    for way in [
        " Verify: click it",
        ". **Evidence**: a screenshot",
        "\n  - How to verify: click it",
        "\n- Verify:\n  - click it",
        "\n\nVerification: click it",
        " (`cargo test login`)",
        " `CI=1 ./check.sh`",
        " `mytool --check`",
        ", see test_login",
        " `tests/login.rs`",
        "\n  ```sh\n  mytool\n  ```",
        "\n\n| id | How |\n|-|-|\n| AC-1, AC-2 | by hand |",
    ] {
        assert_eq!(
            read(&format!("- AC-1: it works{way}"), ""),
            "AC-1+",
            "{way}"
        );
    }
    for not_a_way in [
        " with `login`",
        " and prints `Access denied`",
        " on `GET /users`",
        " and users can verify: their address",
        "\n  Verify: TBD",
        "\n  Verify:\n  Covers: FR-1",
        "\n- Other: `cargo test`",
        "\n\nLater, run `cargo test`.",
        "\n## Build\n`cargo test`",
        "\n\n| id | Verification |\n|-|-|\n| AC-1 | — |",
    ] {
        assert_eq!(
            read(&format!("- AC-1: it works{not_a_way}"), ""),
            "AC-1",
            "{not_a_way}"
        );
    }
}

#[test]
fn links_name_lists_and_ranges() {
    for (plan, expected) in [
        ("Verifies: V-AC-1..V-AC-3", "V-AC-1 V-AC-2 V-AC-3"),
        (
            "- [ ] a **Verifies: `AC-1` to `AC-2`, AC-8..9**",
            "AC-1 AC-2 AC-8 AC-9",
        ),
        (
            "**covers**: FR-1 (login) and\n  FR-2. Unlike FR-3.",
            "FR-1 FR-2",
        ),
        ("Verifies:\n- AC-1\n- AC-2\n- AC-3: declared", "AC-1 AC-2"),
        (
            "| Step | Verifies |\n|-|-|\n| `a|b` | AC-1 - 3 retries |",
            "AC-1",
        ),
        ("Verifies: AC-1..AC-4000000000", "AC-1 AC-4000000000"),
        (
            "Write `Verifies: AC-1`. It discovers: AC-2\n```\nCovers: FR-1\n```",
            "",
        ),
    ] {
        let artifacts = artifacts("", plan);
        let links = Requirements::read(&artifacts).links;
        let labels: Vec<_> = links
            .into_iter()
            .flat_map(|l| l.targets)
            .map(|t| t.1)
            .collect();
        assert_eq!(labels.join(" "), expected, "{plan}");
    }
}

#[test]
fn what_is_never_closed_is_an_error() {
    for text in ["a\n```\n- AC-1: b", "a\n<!-- \n- AC-1: b"] {
        let error = Document::parse("prd.md".into(), text).unwrap_err();
        assert!(error.to_string().starts_with("prd.md:2: this"), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_reads_the_same_with_windows_line_ends(
        text in r"(\n|\n- |\n## |\n\||AC-[12]|\.\.|Verif(y|ies):|<!--|-->|```|a/b\.c|[-`*|:.é–İ /]){0,30}",
    ) {
        let windows = text.replace('\n', "\r\n");
        prop_assert_eq!(read(&text, &text), read(&windows, &windows));
        if let Some(plan) = artifacts("", &text).plan {
            for mention in crate::floor::plan_paths::find(&plan) {
                prop_assert!(text.contains(&mention.path));
            }
        }
    }
}
