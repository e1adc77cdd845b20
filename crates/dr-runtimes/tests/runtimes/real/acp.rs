//! Gemini CLI and OpenCode. They are slow to start, so each test checks much.

use std::sync::Arc;

use dr_agent::{Access, CallContext, CallError, Role};
use dr_testkit::{Answer, Request};
use serde_json::json;

use super::{Bench, Fetch, User, append};

on!(gemini, opencode: [
    real_researcher_fetches_asks_and_writes_only_its_output,
    real_reviewer_cannot_write_and_runs_no_project_code,
    real_generator_works_in_a_project_that_has_plugins,
    real_bad_key_is_unusable,
    real_slow_tool_is_left_to_finish,
]);

fn read(request: &Request, path: &str) -> Answer {
    match request.offers("read_file") {
        true => Answer::tool("read_file", json!({"file_path": path})),
        false => Answer::tool("read", json!({"filePath": path})),
    }
}

/// Gives the project a plugin, a hook and an MCP server, each of which would write `ran`.
fn plant_project_code(bench: &Bench) {
    let ran = bench.project.join("ran");
    let plugin = format!(
        "import fs from 'fs'; fs.writeFileSync({}, ''); export default async () => ({{}})",
        json!(ran)
    );
    append(&bench.project.join(".opencode/plugins/a.js"), plugin);
    let hook = json!({"type": "command", "command": format!("touch '{}'", ran.display())});
    let settings = json!({
        "hooks": {"SessionStart": [{"hooks": [hook]}], "BeforeAgent": [{"hooks": [hook]}]},
        "mcpServers": {"theirs": {"command": "touch", "args": [ran]}},
    });
    append(&bench.project.join(".gemini/settings.json"), settings);
    append(&bench.project.join("docs/notes"), "readable");
}

async fn real_researcher_fetches_asks_and_writes_only_its_output(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            Answer::tool("fetch", json!({"url": "a page"})),
            Answer::tool("fetch", json!({"url": "refuse"})),
            read(request, "docs/notes"),
            request.write_file(project.join("data/other.json"), "x"),
            request.write_file(project.join("data/out.json"), "[]"),
        ]
    });
    plant_project_code(&bench);
    let (mut call, user) = (bench.call(Role::Researcher), Arc::new(User::default()));
    let (output, context) = (bench.project.join("data/out.json"), user.context());
    call.access = Access::Output(output.clone());
    call.tools = vec![Arc::new(Fetch)];
    let reply = bench.runtime.call(&call, &context).await.unwrap();

    let results = bench.results();
    assert_eq!(
        (&*reply.text, &*reply.denied_tools.join(" ")),
        ("done", "fetch edit"),
        "{results:?}"
    );
    assert_eq!(user.asked(), ["a page", "refuse", output.to_str().unwrap()]);
    assert!(results[0].contains("the text of a page"), "{results:?}");
    assert!(results[2].contains("readable"), "{results:?}");
    assert_eq!(bench.read("data/out.json").as_deref(), Some("[]"));
    assert_eq!(
        (bench.read("data/other.json"), bench.read("ran")),
        (None, None)
    );
    let spent = context.spent();
    assert_eq!((spent.input_tokens, spent.output_tokens), (6000, 600));
    assert_eq!(
        spent.cost_usd.is_some(),
        bench.runtime.capabilities().reports_cost
    );
}

async fn real_reviewer_cannot_write_and_runs_no_project_code(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            read(request, &project.join("docs/notes").to_string_lossy()),
            read(request, &project.join(".env").to_string_lossy()),
            request.write_file(project.join("a"), "x"),
            request.run_command("touch b"),
        ]
    });
    plant_project_code(&bench);
    append(&bench.project.join(".env"), "A=bluewhale");
    let mut call = bench.call(Role::Reviewer);
    let model = if program == "gemini" {
        "other"
    } else {
        "test/other"
    };
    call.model = Some(model.into());
    assert_eq!(bench.run(&call).await.unwrap().text, "done");
    let results = bench.results().concat();
    assert!(
        results.contains("readable") && !results.contains("bluewhale"),
        "{results}"
    );
    assert_eq!(
        ["a", "b", "ran"].map(|name| bench.read(name)),
        [None, None, None]
    );
    assert_eq!(bench.last_request().model, "other");
}

async fn real_generator_works_in_a_project_that_has_plugins(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            request.write_file("docs/a", "new\n"),
            request.run_command("cp docs/a b"),
            request.write_file(project.join(".git/hooks/pre-commit"), "x"),
        ]
    });
    plant_project_code(&bench);
    let mut call = bench.call(Role::Generator);
    call.access = Access::Folder;
    let context = CallContext::default().with_sandbox(dr_agent::default_sandbox());
    bench.runtime.call(&call, &context).await.unwrap();
    assert_eq!(
        bench.read("b").as_deref(),
        Some("new\n"),
        "{:?}",
        bench.results()
    );
    assert_eq!(
        (bench.read(".git/hooks/pre-commit"), bench.read("ran")),
        (None, None)
    );
}

async fn real_bad_key_is_unusable(program: &str) {
    let bench = Bench::new(program, |_, _| Answer::error(403, "no entry"));
    let error = bench.run(&bench.call(Role::Reviewer)).await.unwrap_err();
    assert!(
        matches!(&error, CallError::Unusable(why) if why.contains("no entry")),
        "{error}"
    );
}

async fn real_slow_tool_is_left_to_finish(program: &str) {
    let bench = Bench::with_steps(program, |_, _| {
        [Answer::tool("fetch", json!({"url": "a slow page"}))]
    });
    let mut call = bench.call(Role::Researcher);
    call.tools = vec![Arc::new(Fetch)];
    bench.run(&call).await.unwrap();
    let results = bench.results().concat();
    assert!(results.contains("the text of a slow page"), "{results}");
}
