//! `dr-run` from end to end on each runtime, with a scripted model and a loopback site.
//!
//! The tests through agent programs are ignored unless asked for, and need
//! `.ci/agents/install` to have run.
#![cfg(test)]

mod model;
mod project;

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use dr_testkit::{Answer, Page, Wire};

use crate::model::{diligent, task_of};
use crate::project::{Project, Runtime};

/// Makes a test of each function for each runtime.
macro_rules! on_every_runtime {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::Runtime;

            #[test]
            fn api_anthropic() {
                super::$test(Runtime::Anthropic);
            }

            #[test]
            fn api_openai() {
                super::$test(Runtime::OpenAi);
            }

            #[test]
            #[ignore = "needs the programs that .ci/agents/install installs"]
            fn real_claude() {
                super::$test(Runtime::Claude);
            }

            #[test]
            #[ignore = "needs the programs that .ci/agents/install installs"]
            fn real_codex() {
                super::$test(Runtime::Codex);
            }
        }
    )*};
}

on_every_runtime!(
    a_phase_ends_with_every_quote_found,
    a_quote_is_judged_by_the_page_that_we_fetch,
    a_bad_key_stops_the_run_with_every_task_open,
    a_rate_limit_is_waited_for,
    denied_tools_are_named_in_the_failure,
    a_cap_stops_at_task_7_and_the_next_run_does_the_rest,
);

fn a_phase_ends_with_every_quote_found(runtime: Runtime) {
    let project = Project::new(runtime, 3, diligent);
    project.run(&[], 0);

    assert_eq!(project.boxes(), "xxx");
    assert!(project.read(".research/ROADMAP.md").contains("COMPLETE"));
    assert_eq!(project.groundings(), ["quoted"; 3]);
    assert_eq!(project.json("data/towers.json")[2]["height"], "103 metres");
    let verdicts = project.json("data/towers.adversary.json");
    for index in 0..3 {
        assert_eq!(verdicts[index]["verdict"], "confirmed", "{verdicts}");
    }
    // The researcher, the check of its quote and the adversary share one download.
    let mut visits = project.site.visits();
    visits.retain(|path| path != "/robots.txt");
    assert_eq!(visits, ["/tower/1", "/tower/2", "/tower/3"]);

    let wire = match runtime {
        Runtime::Claude | Runtime::Anthropic => Wire::Messages,
        Runtime::Codex => Wire::Responses,
        Runtime::Gemini => Wire::Gemini,
        Runtime::OpenAi | Runtime::OpenCode => Wire::Chat,
    };
    let requests = project.model.requests();
    assert!(requests.iter().all(|request| request.wire == wire));
}

fn a_quote_is_judged_by_the_page_that_we_fetch(runtime: Runtime) {
    let project = Project::new(runtime, 3, diligent);
    let bot_check = "<html><head><title>Just a moment...</title></head><body>\
        <p>Checking your browser. Enable JavaScript and cookies to continue.</p></body></html>";
    let site = &project.site;
    site.set("/tower/1", Page::html("<p>Gone.</p>").with_status(404));
    site.set("/tower/2", Page::html(bot_check));
    site.set("/tower/3", Page::html("<p>No one has measured it.</p>"));
    project.run(&["--no-adversary"], 0);

    let expected = ["source_missing", "unchecked", "quote_not_found"];
    assert_eq!(project.groundings(), expected);
}

fn a_bad_key_stops_the_run_with_every_task_open(runtime: Runtime) {
    let project = Project::new(runtime, 3, |_| Answer::error(401, "invalid API key"));
    let said = project.run(&[], 3);

    assert!(said.to_lowercase().contains("invalid api key"), "{said}");
    assert_eq!(project.boxes(), "   ");
    assert_eq!(project.tasks_asked(), ["P1.01"]);
    // It is the retries that would make this slow: each waits twice as long as the last.
    assert!(project.model.requests().len() <= 4);
}

fn a_rate_limit_is_waited_for(runtime: Runtime) {
    // Claude Code sits out a short wait by itself, and Codex any that is stated.
    let (refusal, seconds) = match (Answer::error(429, "slow down"), runtime) {
        (refusal, Runtime::Claude) => (refusal.with_header("retry-after", "5"), 5),
        (refusal, Runtime::Codex) => (refusal, 1),
        (refusal, _) => (refusal.with_header("retry-after", "2"), 2),
    };
    let has_refused = AtomicBool::new(false);
    let project = Project::new(runtime, 2, move |request| {
        let is_second_task = task_of(request) == Some("P1.02");
        if is_second_task && !has_refused.swap(true, Ordering::Relaxed) {
            refusal.clone()
        } else {
            diligent(request)
        }
    });
    let started = Instant::now();
    let said = project.run(&["--no-adversary", "--rate-limit-wait", "1s"], 0);

    assert!(started.elapsed() >= Duration::from_secs(seconds));
    assert!(said.to_lowercase().contains("rate limit"), "{said}");
    assert_eq!(project.boxes(), "xx");
    assert_eq!(project.groundings(), ["quoted"; 2]);
}

fn denied_tools_are_named_in_the_failure(runtime: Runtime) {
    let project = Project::new(runtime, 1, |request| {
        if request.results.is_empty() {
            request.write_file("data/towers.json", "[]")
        } else {
            Answer::text("I was not allowed to.")
        }
    });
    project.run(&["--no-adversary"], 1);

    assert_eq!(project.boxes(), "!");
    assert!(!project.folder().join("data/towers.json").exists());
    let tool = match runtime {
        Runtime::Claude => "Write",
        Runtime::Codex => "write_output",
        Runtime::Gemini | Runtime::OpenCode => "edit",
        Runtime::Anthropic | Runtime::OpenAi => "write",
    };
    let log = project.read(".research/CHANGELOG.md");
    let failure = log.lines().find(|line| line.contains("| FAIL |")).unwrap();
    assert!(failure.contains(&format!("denied tools: {tool}")), "{log}");
}

fn a_cap_stops_at_task_7_and_the_next_run_does_the_rest(runtime: Runtime) {
    let project = Project::new(runtime, 10, diligent);
    // A task takes three turns of 1100 tokens, so the seventh passes the cap.
    let capped = ["--no-adversary", "--max-tokens", "22000"];
    let said = project.run(&capped, 3);
    assert!(said.contains("cap"), "{said}");
    assert_eq!(project.boxes(), "xxxxxxx   ");

    project.run(&capped, 0);
    assert_eq!(project.boxes(), "xxxxxxxxxx");
    assert_eq!(project.groundings(), ["quoted"; 10]);
    assert_eq!(project.tasks_asked().len(), 10);
    assert_eq!(project.model.requests().len(), 30);
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_gemini_ends_a_phase_with_every_quote_found() {
    a_phase_ends_with_every_quote_found(Runtime::Gemini);
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_opencode_ends_a_phase_with_every_quote_found() {
    a_phase_ends_with_every_quote_found(Runtime::OpenCode);
}

#[test]
fn tasks_finish_through_overloads_and_a_dead_server_stops_the_run() {
    let overloaded = || Answer::error(529, "Overloaded").with_header("retry-after", "0");
    let requests = AtomicU32::new(0);
    let project = Project::new(Runtime::OpenAi, 8, move |request| {
        match requests.fetch_add(1, Ordering::Relaxed) % 4 {
            0 => overloaded(),
            _ => diligent(request),
        }
    });
    project.run(&["--no-adversary"], 0);
    assert_eq!(project.boxes(), "xxxxxxxx");

    let project = Project::new(Runtime::OpenAi, 2, move |_| overloaded());
    let said = project.run(&[], 3);
    assert!(said.contains("failed 8 times in a row"), "{said}");
    assert_eq!(project.boxes(), "  ");
}

#[test]
fn calls_outside_a_run_count_toward_the_spend() {
    let project = Project::new(Runtime::Anthropic, 2, |_| Answer::text("{}"));
    project.invoke(&["plan"], &["--ask-agent"], 0);
    fs::create_dir(project.folder().join("data")).unwrap();
    fs::write(
        project.folder().join("data/towers.json"),
        r#"[{"name": "A"}]"#,
    )
    .unwrap();
    project.invoke(&["report"], &[], 0);

    let status = project.invoke(&["status"], &["--json"], 0);
    let status: serde_json::Value = serde_json::from_str(&status).unwrap();
    let tokens = |role| status["spend"]["by_role"][role]["input_tokens"].as_u64();
    // The writer cites nothing, and so is asked twice.
    assert_eq!(
        (tokens("planner"), tokens("writer")),
        (Some(1000), Some(2000))
    );
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_claude_stops_at_a_cap_on_cost() {
    let project = Project::new(Runtime::Claude, 2, diligent);
    project.run(&["--no-adversary", "--max-cost", "0.0001"], 3);
    assert_eq!(project.boxes(), "x ");
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_codex_refuses_a_cap_on_cost() {
    let project = Project::new(Runtime::Codex, 1, diligent);
    let said = project.run(&["--max-cost", "1"], 2);
    assert!(said.contains("does not report cost"), "{said}");
    assert_eq!(project.model.requests().len(), 0);
}
