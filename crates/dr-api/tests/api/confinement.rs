//! What a generator cannot do, and what no model is shown.

use std::sync::Arc;

use dr_agent::testing::ManualClock;
use dr_agent::{Budget, Dispatcher, EditScope, Halt};

use super::*;

fn dispatcher(scene: &Scene) -> Dispatcher {
    Dispatcher::new(Arc::new(scene.runtime()), Arc::new(ManualClock::new()))
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn by_default_a_command_cannot_write_beside_its_folder() {
    let calls = [("shell", json!({"command": "touch inside ../beside"}))];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    dispatcher(&scene)
        .call(&scene.call, &scene.context)
        .await
        .unwrap();
    assert!(scene.file("inside").is_some() && scene.file("../beside").is_none());
    assert_says(&scene.results()[0], "--writable");
}

#[tokio::test]
async fn an_edit_outside_the_scope_is_refused_and_the_call_goes_on() {
    let write = |path| ("write", json!({"path": path, "content": "x"}));
    let calls = [write("docs/a"), write("src/a")];
    let mut scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.call.scope = Some(EditScope::new("src/", |path| path.starts_with("src")));
    assert_eq!(scene.run().await.unwrap().text, "done");
    assert_eq!(
        (scene.file("docs/a"), scene.file("src/a")),
        (None, Some("x".into()))
    );
    assert_says(
        &scene.results()[0],
        "docs/a is outside this task's scope, which is: src/",
    );
}

#[tokio::test]
async fn no_tool_shows_a_secret_or_writes_its_stand_in_over_it() {
    let calls = [
        ("read", json!({"path": ".env"})),
        ("grep", json!({"pattern": "DB"})),
        ("shell", json!({"command": "cut -d= -f2 .env"})),
        (
            "write",
            json!({"path": ".env", "content": "DB_PASSWORD=[redacted]\nA=1\n"}),
        ),
    ];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.put(".env", "DB_PASSWORD=bluewhale\n");
    dispatcher(&scene)
        .call(&scene.call, &scene.context)
        .await
        .unwrap();
    for result in scene.results() {
        assert!(
            result.contains("[redacted]") && !result.contains("whale"),
            "{result}"
        );
    }
    assert_eq!(scene.file(".env").unwrap(), "DB_PASSWORD=bluewhale\n");
}

#[tokio::test]
async fn a_cap_holds_inside_a_call() {
    let scene = Scene::new(ApiFormat::OpenAi, [Answer::tool("list", json!({}))]);
    let mut budget = Budget::default();
    budget.max_tokens = Some(3000);
    let dispatcher = dispatcher(&scene).with_budget(budget).unwrap();
    let halt = dispatcher.call(&scene.call, &scene.context).await;
    assert!(matches!(halt, Err(Halt::OverBudget(_))), "{halt:?}");
    assert_eq!(dispatcher.spent().tokens(), 3300);
}

#[tokio::test]
async fn thousands_of_calls_at_once_are_not_all_run() {
    let calls = vec![("read", json!({"path": "a"})); 1000];
    let scene = Scene::using(ApiFormat::OpenAi, Access::ReadOnly, &calls);
    scene.put("a", "a line of a long file\n".repeat(2000));
    scene.run().await.unwrap();
    let results = scene.results();
    assert!(results.len() == 1000 && results.concat().len() < 2 << 20);
    assert_says(&results[999], "not run");
}

#[tokio::test]
async fn the_secrets_of_an_env_file_in_a_subfolder_are_not_shown() {
    let calls = [
        (
            "shell",
            json!({"command": "mkdir web; mv settings web/.env"}),
        ),
        ("read", json!({"path": "web/.env"})),
    ];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.put("settings", "SMTP_PASSWORD=one blue whale\n");
    scene.run().await.unwrap();
    assert_says(&scene.results()[1], "SMTP_PASSWORD=[redacted]\n");
}
