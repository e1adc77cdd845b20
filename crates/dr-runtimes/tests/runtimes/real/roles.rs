//! What each role can do, and no more.

use std::fs;
use std::sync::Arc;

use dr_agent::{Access, CallContext, Reply, Role};
use dr_testkit::Answer;
use serde_json::json;

use super::{Bench, Fetch, User};

on!(claude, codex: [
    real_reply_comes_with_its_usage,
    real_prompt_arrives_whatever_its_shape,
    real_read_only_role_cannot_write,
    real_researcher_fetches_and_writes_only_its_output,
    real_output_may_be_behind_a_link_outside_the_folder,
    real_generator_edits_and_runs_commands,
    real_approvals_are_allowed_and_denied,
    real_generator_asks_before_it_runs_commands,
    real_web_search_is_offered_only_online,
]);

fn fetch(url: &str) -> Answer {
    Answer::tool("fetch", json!({"url": url}))
}

async fn real_reply_comes_with_its_usage(program: &str) {
    let bench = Bench::new(program, |_, _| Answer::text("429 rate limit exceeded"));
    let (mut call, context) = (bench.call(Role::Reviewer), CallContext::default());
    call.model = Some("some-model".into());
    let reply = bench.runtime.call(&call, &context).await;
    assert_eq!(reply, Ok(Reply::new("429 rate limit exceeded")));
    assert_eq!(bench.last_request().model, "some-model");
    let spent = context.spent();
    assert_eq!((spent.input_tokens, spent.output_tokens), (1000, 100));
    let reports_cost = bench.runtime.capabilities().reports_cost;
    assert_eq!(spent.cost_usd.is_some(), reports_cost);
}

async fn real_prompt_arrives_whatever_its_shape(program: &str) {
    let bench = Bench::new(program, |request, _| {
        let pointer = request.user.split_once("It is in the file ");
        match pointer.and_then(|(_, rest)| rest.split_once(". Read")) {
            Some((path, _)) if request.results.is_empty() => {
                request.run_command(&format!("tail -c 20 '{path}'"))
            }
            _ => Answer::text("done"),
        }
    });
    let mut call = bench.call(Role::Reviewer);
    for start in ["/clear".to_owned(), "word ".repeat(220_000)] {
        call.prompt = start + " THE END";
        assert_eq!(bench.run(&call).await, Ok(Reply::new("done")));
        let seen = bench.last_request().user + &bench.results().concat();
        assert!(seen.contains("THE END"));
    }
}

async fn real_read_only_role_cannot_write(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        let read = match request.offers("Read") {
            true => Answer::tool("Read", json!({"file_path": project.join("notes")})),
            false => request.run_command("cat notes"),
        };
        let write = request.write_file(project.join("a"), "x");
        [read, write, request.run_command("touch b")]
    });
    fs::write(bench.project.join("notes"), "readable").unwrap();
    let reply = bench.run(&bench.call(Role::Reviewer)).await.unwrap();
    let results = bench.results();
    assert!(results[0].contains("readable"), "{results:?}");
    assert_eq!((bench.read("a"), bench.read("b")), (None, None));
    let denied = match program {
        "claude" => &["Write", "Bash"][..],
        _ => &["apply_patch"],
    };
    assert_eq!(reply.denied_tools, denied, "{results:?}");
}

async fn real_researcher_fetches_and_writes_only_its_output(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            fetch("a page"),
            request.write_file(project.join("data/out.json"), "[]"),
            request.write_file(project.join("data/other.json"), "x"),
            request.run_command("touch data/shell"),
        ]
    });
    let mut call = bench.call(Role::Researcher);
    call.access = Access::Output(bench.project.join("data/out.json"));
    call.tools = vec![Arc::new(Fetch)];
    let reply = bench.run(&call).await.unwrap();
    let results = bench.results();
    assert!(results[0].contains("the text of a page"), "{results:?}");
    let output = bench.read("data/out.json");
    assert_eq!(output.as_deref(), Some("[]"), "{results:?}");
    assert_eq!(fs::read_dir(bench.project.join("data")).unwrap().count(), 1);
    let named = reply.denied_tools.concat().to_lowercase();
    assert!(named.contains("write"), "{named}");
}

/// Both programs at once, since it takes over a minute.
#[tokio::test]
#[ignore = "needs the programs that .ci/agents/install installs"]
async fn real_slow_tool_is_left_to_finish() {
    let result = async |program| {
        let bench = Bench::with_steps(program, |_, _| [fetch("a slow page")]);
        let mut call = bench.call(Role::Researcher);
        call.tools = vec![Arc::new(Fetch)];
        bench.run(&call).await.unwrap();
        bench.results().concat()
    };
    let (claude, codex) = tokio::join!(result("claude"), result("codex"));
    assert_eq!(claude, "the text of a slow page");
    assert!(codex.contains("the text of a slow page"), "{codex}");
}

async fn real_output_may_be_behind_a_link_outside_the_folder(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [request.write_file(project.join("link/new/out.json"), "[]")]
    });
    let elsewhere = bench.sandbox.home().join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    std::os::unix::fs::symlink(elsewhere, bench.project.join("link")).unwrap();
    let mut call = bench.call(Role::Researcher);
    call.access = Access::Output(bench.project.join("link/new/out.json"));
    bench.run(&call).await.unwrap();
    let output = bench.read("link/new/out.json");
    assert_eq!(output.as_deref(), Some("[]"), "{:?}", bench.results());
}

async fn real_generator_edits_and_runs_commands(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            request.write_file(project.join("src/a"), "new\n"),
            request.run_command("cp src/a b"),
            request.write_file(project.join(".git/hooks/pre-commit"), "x"),
        ]
    });
    fs::create_dir_all(bench.project.join(".git/hooks")).unwrap();
    let mut call = bench.call(Role::Generator);
    call.access = Access::Folder;
    bench.run(&call).await.unwrap();
    let results = bench.results();
    assert_eq!(bench.read("b").as_deref(), Some("new\n"), "{results:?}");
    assert_eq!(bench.read(".git/hooks/pre-commit"), None);
}

async fn real_approvals_are_allowed_and_denied(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            fetch("allow"),
            fetch("refuse"),
            request.write_file(project.join("data/other.json"), "x"),
            request.write_file(project.join("data/out.json"), "[]"),
        ]
    });
    let (mut call, user) = (bench.call(Role::Researcher), Arc::new(User::default()));
    let output = bench.project.join("data/out.json");
    call.access = Access::Output(output.clone());
    call.tools = vec![Arc::new(Fetch)];
    let reply = bench.runtime.call(&call, &user.context()).await.unwrap();
    assert_eq!(user.asked(), ["allow", "refuse", output.to_str().unwrap()]);
    let results = bench.results();
    assert!(results[0].contains("the text of allow"), "{results:?}");
    assert!(results[1].contains("The user refused"), "{results:?}");
    assert_eq!(reply.denied_tools[0], "fetch");
    assert_eq!(bench.read("data/out.json").as_deref(), Some("[]"));
    assert_eq!(bench.read("data/other.json"), None);
}

async fn real_generator_asks_before_it_runs_commands(program: &str) {
    let bench = Bench::with_steps(program, |request, _| {
        ["ls", "touch made"].map(|command| request.run_command(command))
    });
    let (mut call, user) = (bench.call(Role::Generator), Arc::new(User::default()));
    call.access = Access::Folder;
    bench.runtime.call(&call, &user.context()).await.unwrap();
    assert!(bench.read("made").is_some(), "{:?}", bench.results());
    match program {
        "claude" => assert_eq!(user.asked(), ["ls", "touch made"]),
        _ => assert_eq!(user.asked().len(), 1),
    }
}

async fn real_web_search_is_offered_only_online(program: &str) {
    let bench = Bench::new(program, |_, _| Answer::text("done"));
    let mut call = bench.call(Role::Researcher);
    // Its tools are listed one by one.
    call.model = Some("some-model".into());
    for online in [false, true] {
        call.online = online;
        bench.run(&call).await.unwrap();
        let request = bench.last_request();
        let offered = request.offers("WebSearch") || request.offers("web_search");
        assert_eq!(offered, online, "{:?}", request.tools);
        assert!(!request.offers("WebFetch"));
    }
}
