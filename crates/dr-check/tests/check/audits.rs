//! What code and a judge make of a claim.

use std::sync::Arc;

use dr_agent::testing::{ManualClock, MemorySources, ScriptedRuntime};
use dr_agent::{Call, CallContext, CallError, Dispatcher, Reply, Source, Sources, async_trait};
use dr_check::{AgentJudge, Audit, Cache, Claim, JudgeError, Outcome, Report};
use serde_json::{Value, json};

const MILL: &str = "https://a.org/mill";
const FERRY: &str = "https://a.org/ferry";
const WALLED: &str = "https://a.org/walled";
const GONE: &str = "https://a.org/gone";
const PAGES: [(&str, &str); 2] = [
    (
        MILL,
        "Mill Bridge opened in 1932. It cost £2,512,000 and carries 12,300 cars a day.\n\nThe mayor called it “a fine thing for the town”. Gate 7 is shut.",
    ),
    (FERRY, "The ferry closed in 1933."),
];

struct Web(MemorySources);

#[async_trait]
impl Sources for Web {
    async fn read(&self, url: &str) -> Source {
        match url {
            WALLED => Source::Unavailable("HTTP 403".into()),
            GONE => Source::Missing,
            _ => self.0.read(url).await,
        }
    }

    fn documents(&self) -> Vec<String> {
        Vec::new()
    }
}

fn wait<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.unwrap().block_on(work)
}

fn audit(claims: &[Claim], pages: &[(&str, &str)]) -> Audit {
    wait(Audit::by_code(
        claims,
        &Web(MemorySources::new(pages.iter().copied())),
    ))
}

pub(crate) fn by_code(report: &Report, pages: &[(&str, &str)]) -> Audit {
    audit(report.claims(), pages)
}

/// Gives the calls that were made.
fn judge(
    audit: &mut Audit,
    cache: Option<&Cache>,
    script: impl FnMut(&Call) -> Result<Reply, CallError> + Send + 'static,
) -> Vec<Call> {
    let runtime = Arc::new(ScriptedRuntime::new(script));
    let dispatcher = Dispatcher::new(runtime.clone(), Arc::new(ManualClock::new()));
    let judge = AgentJudge::new(Arc::new(dispatcher), ".");
    wait(audit.judge(&judge, cache, &CallContext::default(), drop));
    runtime.calls()
}

/// A reply with these stances and quotes for each claim of the call.
fn reply(call: &Call, facts: &[(&str, &str)]) -> Result<Reply, CallError> {
    let fact = |(stance, quote): &(&str, &str)| {
        let quotes =
            Vec::from_iter((!quote.is_empty()).then(|| json!({"source": "S1", "quote": quote})));
        json!({"fact": "a fact", "stance": stance, "quotes": quotes})
    };
    let claim =
        |claim: &Value| json!({"id": claim["id"], "facts": Vec::from_iter(facts.iter().map(fact))});
    let claims = Vec::from_iter(call.input["claims"].as_array().unwrap().iter().map(claim));
    Ok(Reply::new(json!({ "claims": claims }).to_string()))
}

#[test]
fn code_checks_sources_figures_and_quotations() {
    use Outcome::*;
    let cases: &[(&str, &[&str], Outcome)] = &[
        ("It opened in 1932.", &[MILL], Unsure),
        ("It opened in 1923.", &[MILL], NotStated),
        ("It opened in about 1930.", &[MILL], NotStated),
        ("It cost £2.5 million, as Table 4 shows.", &[MILL], Unsure),
        ("It cost £3 million.", &[MILL], NotStated),
        ("It carries over 12,000 cars.", &[MILL], Unsure),
        ("It carries 12,000 cars.", &[MILL], NotStated),
        ("It carries over 12,500 cars.", &[MILL], NotStated),
        (
            "It is \"a fine thing for [Milltown],\" a \"white elephant\".",
            &[MILL],
            Unsure,
        ),
        (
            "The mayor said \"a sad thing for the town\".",
            &[MILL],
            NotStated,
        ),
        (
            "The mayor said ‘a sad thing for the town’.",
            &[MILL],
            NotStated,
        ),
        (
            "It opened in 1932, and the ferry closed in 1933.",
            &[MILL, FERRY],
            Unsure,
        ),
        ("It opened in 1923.", &[MILL, WALLED], Unreadable),
        ("It opened in 1923.", &[MILL, GONE], NotStated),
        ("It is in \"Bridges of the Old County\".", &[MILL], Unsure),
        ("It opened.", &[GONE], Dead),
        ("It opened.", &[MILL, GONE], Dead),
        ("It opened.", &[WALLED], Unreadable),
    ];
    for (text, sources, expected) in cases {
        let audit = audit(&[Claim::new(*text, sources.iter().copied())], &PAGES);
        assert_eq!(
            audit.findings()[0].outcome,
            *expected,
            "{:?}",
            audit.findings()
        );
    }
}

#[test]
fn an_unlisted_reference_is_dead_and_one_with_no_address_is_unreadable() {
    let report = Report::from_markdown("It is old [1]. It is long [2].\n\n[1] Ames, Bridges, 1950");
    let audit = by_code(&report, &[]);
    let found = Vec::from_iter(audit.findings().iter().map(|it| (it.outcome, &*it.reason)));
    assert_eq!(
        found,
        [
            (
                Outcome::Unreadable,
                "the report gives no address for “Ames, Bridges, 1950”"
            ),
            (Outcome::Dead, "the report lists no reference 2"),
        ]
    );
}

#[test]
fn a_judge_counts_only_with_words_that_are_found() {
    use Outcome::*;
    const OPENED: (&str, &str) = ("supported", "opened in 1932");
    const INVENTED: (&str, &str) = ("supported", "opened with a parade");
    type Facts = &'static [(&'static str, &'static str)];
    let cases: &[(&str, Facts, Outcome, bool)] = &[
        ("It opened in 1932.", &[OPENED], Supported, false),
        (
            "It opened in style.",
            &[OPENED, ("not_stated", "")],
            PartlySupported,
            false,
        ),
        ("It is green.", &[("not_stated", "")], NotStated, false),
        (
            "It opened in 1923.",
            &[("contradicted", "opened in 1932")],
            Contradicted,
            false,
        ),
        ("It opened in 1923.", &[OPENED], NotStated, false),
        ("It opened with 7 lanes.", &[OPENED], Unsure, false),
        ("It opened in style.", &[INVENTED], Unsure, true),
        ("It opened in style.", &[OPENED, INVENTED], Unsure, true),
        ("It opened in style.", &[("supported", "")], Unsure, true),
        (
            "It is green.",
            &[("contradicted", "It is painted red")],
            Unsure,
            true,
        ),
        (
            "It closed.",
            &[("supported", "The ferry closed")],
            Unsure,
            true,
        ),
        ("It is green.", &[], Unsure, true),
    ];
    for &(text, facts, expected, has_failed) in cases {
        let mut audit = audit(&[Claim::new(text, [MILL])], &PAGES);
        let calls = judge(&mut audit, None, move |call| reply(call, facts));
        let finding = &audit.findings()[0];
        assert_eq!(finding.outcome, expected, "{finding:?}");
        assert_eq!(
            audit.failures().len(),
            usize::from(has_failed),
            "{finding:?}"
        );
        assert_eq!(
            calls.len(),
            1 + usize::from(has_failed),
            "a fault is sent back once"
        );
        assert!(
            finding
                .evidence
                .iter()
                .all(|it| PAGES[0].1.contains(&it.quote))
        );
    }
}

#[test]
fn claims_on_one_source_share_a_call_and_a_second_run_pays_for_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().join("new"));
    let run = |second: &str, pages: &[(&str, &str)]| {
        let claims = [
            Claim::new("It opened.", [MILL]),
            Claim::new("It ran.", [FERRY]),
            Claim::new(second, [MILL]),
        ];
        let mut audit = audit(&claims, pages);
        let calls = judge(&mut audit, Some(&cache), |call| {
            reply(call, &[("not_stated", "")])
        });
        assert_eq!(audit.counts()[&Outcome::NotStated], 3);
        Vec::from_iter(
            calls
                .iter()
                .map(|call| call.input["claims"].as_array().unwrap().len()),
        )
    };
    assert_eq!(run("It is old.", &PAGES), [2, 1]);
    assert_eq!(run("It is old.", &PAGES), [0; 0]);
    assert_eq!(run("It is new.", &PAGES), [1]);
    assert_eq!(
        run("It is new.", &[PAGES[0], (FERRY, "The ferry is back.")]),
        [1]
    );
}

#[test]
fn a_halt_keeps_what_code_found_and_starts_no_more_calls() {
    let mut audit = audit(
        &[
            Claim::new("It opened in 1923.", [MILL]),
            Claim::new("It closed.", [FERRY]),
        ],
        &PAGES,
    );
    let calls = judge(&mut audit, None, |_| {
        Err(CallError::Unusable("logged out".into()))
    });
    assert_eq!(calls.len(), 1);
    let outcomes = Vec::from_iter(audit.findings().iter().map(|it| it.outcome));
    assert_eq!(outcomes, [Outcome::NotStated, Outcome::Unsure]);
    assert!(matches!(audit.failures(), [JudgeError::Halted(_)]));
}

#[test]
fn of_a_long_source_the_judge_is_shown_what_bears_on_the_claims() {
    let filler = String::from_iter(
        (0..2000).map(|n| format!("Lamp {n} stands on the bridge, by the rail. ")),
    );
    let long = format!("{filler}The troll retired to Norway. {filler}");
    let mut audit = audit(
        &[Claim::new("The bridge's troll has retired.", [MILL])],
        &[(MILL, &long)],
    );
    let calls = judge(&mut audit, None, |call| {
        reply(call, &[("supported", "The troll retired")])
    });
    assert!(
        calls[0].prompt.len() < long.len() / 2
            && calls[0].prompt.contains("The troll retired to Norway.")
    );
    assert_eq!(audit.findings()[0].outcome, Outcome::Supported);
}

#[test]
fn the_json_and_the_page_keep_text_as_text() {
    let report = Report::from_markdown(&format!(
        "It opened in 1923 \\<script>[1]. It has 4 lanes. [x](javascript:alert(1))\n\n[1] {MILL}\n[2] {FERRY}"
    ));
    let audit = by_code(&report, &[(MILL, "It opened in 1932 <img src=x>.")]);
    insta::assert_snapshot!(format!("{:#}", audit.to_json(&report)));
    let page = dr_check::page("<title>", &report, &audit);
    assert!(
        ["<script", "<img", "javascript:"]
            .iter()
            .all(|markup| !page.contains(markup))
    );
    assert!(page.contains("<mark>It opened in 1932 &lt;img src=x&gt;.</mark>"));
}
