//! The ways of particular servers.

use dr_testkit::{Request, Wire};

use super::*;

fn scene(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Scene {
    let scene = Scene::with_server(ApiFormat::OpenAi, ModelServer::start(script).unwrap());
    scene.put("long", "one more line of a report\n".repeat(1000));
    scene
}

fn read() -> Answer {
    Answer::tool("read", json!({"path": "long"}))
}

fn cut_off(input: u64, output: u64) -> Answer {
    raw(json!({
        "choices": [{"finish_reason": "length", "message": {"reasoning": "hm"}}],
        "usage": {"prompt_tokens": input, "completion_tokens": output},
    }))
}

#[tokio::test]
async fn an_answer_to_a_dropped_prompt_is_never_used() {
    let ollama = |request: &Request| match request.body.to_string().len() as u64 / 4 {
        4097.. => Answer::text("a guess").with_usage(2050, 5),
        size if request.user.contains("You called") => Answer::text("whole").with_usage(size, 5),
        size => read().with_usage(size, 5),
    };
    let mut scene = scene(ollama);
    assert_eq!(scene.run().await, Ok(Reply::new("whole")));

    scene.call.prompt = "a long task ".repeat(2000);
    let error = scene.run().await.unwrap_err();
    assert!(matches!(error, CallError::Unusable(_)), "{error}");
    assert_says(error, "OLLAMA_CONTEXT_LENGTH");
}

#[tokio::test]
async fn a_full_context_is_known_in_each_servers_form() {
    for full in [
        cut_off(32_700, 68),
        Answer::error(
            400,
            "The input token count (9) exceeds the maximum allowed (8).",
        ),
        Answer::error(429, "Too large on tokens per min: Limit 8, Requested 9."),
    ] {
        let scene = scene(move |request| match request.results.len() {
            _ if request.user.contains("You called") => Answer::text("done"),
            0 => read(),
            _ => full.clone(),
        });
        assert_eq!(scene.run().await, Ok(Reply::new("done")));
    }
}

#[tokio::test]
async fn a_model_that_thinks_past_the_limit_gets_more_room() {
    let scene = scene(|request| match request.body["max_tokens"].as_u64() {
        Some(8193..) => Answer::text("done"),
        _ => cut_off(900, 4096),
    });
    assert_eq!(scene.run().await, Ok(Reply::new("done")));
    let capped = scene.runtime().with_max_output_tokens(4096);
    assert_says(scene.run_on(capped).await.unwrap_err(), "cut off");
}

#[tokio::test]
async fn room_that_a_model_does_not_allow_is_taken_back() {
    let scene = scene(|request| match request.body.get("max_tokens") {
        Some(_) => Answer::error(400, "max_tokens must be at most 4096"),
        None if request.user.contains("length limit") => Answer::text("done"),
        None => cut_off(900, 4096),
    });
    assert_eq!(scene.run().await, Ok(Reply::new("done")));
}

#[tokio::test]
async fn a_correction_puts_no_user_message_after_a_tools() {
    let answers = [
        read(),
        Answer::text("<think>hm</think>"),
        Answer::text("done"),
    ];
    let scene = Scene::new(ApiFormat::OpenAi, answers);
    assert_eq!(scene.run().await, Ok(Reply::new("done")));
    assert_eq!(
        scene.server.requests()[2].body["messages"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    assert_says(&scene.results()[0], "was empty");
}

#[tokio::test]
async fn an_internal_error_is_the_models_only_if_a_correction_cures_it() {
    let scene = scene(|request| match request.user.contains("could not be read") {
        true => Answer::text("done"),
        false => Answer::error(500, "unexpected EOF"),
    });
    assert_eq!(scene.run().await, Ok(Reply::new("done")));

    let dead = Scene::new(ApiFormat::OpenAi, [Answer::error(500, "oops")]);
    let error = dead.run().await.unwrap_err();
    assert_eq!(dead.server.requests().len(), 3);
    assert!(
        matches!(
            error,
            CallError::RateLimited {
                is_overload: true,
                ..
            }
        ),
        "{error}"
    );
}

#[tokio::test]
async fn a_server_that_cannot_parse_tool_calls_stops_the_run() {
    let call = r#"{"name": "read", "arguments": {"path": "long"}}"#;
    for text in [
        call.to_owned(),
        format!("```json\n[{call}]\n```"),
        format!("I will look.\n<tool_call>\n{call}\n</tool_call>"),
        "<function=read>\n<parameter=path>long</parameter>".into(),
    ] {
        let scene = Scene::new(ApiFormat::OpenAi, [Answer::text(&text)]);
        assert!(
            matches!(scene.run().await, Err(CallError::Unusable(_))),
            "{text}"
        );
        let scene = Scene::new(ApiFormat::OpenAi, [read(), Answer::text(&text)]);
        assert!(
            matches!(scene.run().await, Err(CallError::Crashed(_))),
            "{text}"
        );
    }
    let entry = r#"[{"name": "read", "sources": []}]"#;
    let scene = Scene::new(ApiFormat::OpenAi, [Answer::text(entry)]);
    assert_eq!(scene.run().await, Ok(Reply::new(entry)));
}

#[tokio::test]
async fn azures_responses_api_is_reached_by_its_refusal_or_its_address() {
    let refusal = json!({"error": {"code": "OperationNotSupported"}}).to_string();
    let scene = scene(move |request| match request.wire {
        Wire::Chat => Answer::raw(Page::new("application/json", &*refusal).with_status(400)),
        _ => Answer::text("done"),
    });
    for path in ["/openai/v1", "/openai/v1/responses"] {
        let endpoint = Endpoint::new(ApiFormat::OpenAi, &(scene.server.url() + path)).unwrap();
        assert_eq!(
            scene.run_on(ApiRuntime::new(endpoint)).await,
            Ok(Reply::new("done"))
        );
    }
    let paths: Vec<_> = scene
        .server
        .requests()
        .into_iter()
        .map(|r| r.path)
        .collect();
    assert_eq!(paths[1..], ["/openai/v1/responses"; 2]);
}

#[tokio::test]
async fn claude_at_openrouter_is_asked_to_cache() {
    for (model, marks) in [("anthropic/claude-sonnet", 2), ("qwen3", 0)] {
        let mut scene = Scene::new(ApiFormat::OpenAi, [read(), read(), Answer::text("done")]);
        scene.call.model = Some(model.into());
        scene.run().await.unwrap();
        let body = scene.server.requests()[2].body.to_string();
        assert_eq!(body.matches("cache_control").count(), marks);
    }
}
