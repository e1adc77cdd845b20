use dr_agent::Budget;
use dr_api::Price;
use dr_testkit::{Site, Wire};

use super::*;

fn list() -> Answer {
    Answer::tool("list", json!({}))
}

#[tokio::test]
async fn a_conversation_is_answered_counted_and_priced() {
    for format in FORMATS {
        let scene = Scene::new(format, [list(), Answer::text("done").with_usage(3000, 400)]);
        let runtime = scene
            .runtime()
            .with_price("small", Price::new(250.0, 2000.0));
        assert_eq!(scene.run_on(runtime).await, Ok(Reply::new("done")));
        let spent = scene.context.spent();
        assert_eq!((spent.input_tokens, spent.output_tokens), (4000, 500));
        assert!((spent.cost_usd.unwrap() - 2.0).abs() < 1e-9);

        let first = &scene.server.requests()[0];
        assert_eq!(first.user.trim(), "Do the work.");
        let key = first.header("x-api-key").or(first.header("authorization"));
        assert!(key.unwrap().ends_with(KEY));
    }
}

#[tokio::test]
async fn a_cap_that_cannot_be_measured_is_refused() {
    let mut budget = Budget::default();
    budget.max_cost_usd = Some(1.0);
    let uncounted =
        raw(json!({"choices": [{"finish_reason": "stop", "message": {"content": "hi"}}]}));
    let scene = Scene::new(ApiFormat::OpenAi, [uncounted]);
    assert!(!scene.runtime().capabilities().reports_cost);

    let halt_if_priced = async |model| {
        let runtime = scene.runtime().with_price(model, Price::new(1.0, 1.0));
        let clock = std::sync::Arc::new(dr_agent::testing::ManualClock::new());
        let dispatcher = dr_agent::Dispatcher::new(std::sync::Arc::new(runtime), clock);
        let dispatcher = dispatcher.with_budget(budget).unwrap();
        dispatcher
            .call(&scene.call, &scene.context)
            .await
            .unwrap_err()
    };
    assert_says(
        halt_if_priced("other").await,
        "unusable: no price is set for small",
    );
    assert!(scene.server.requests().is_empty());
    assert_says(halt_if_priced("small").await, "does not report token use");
    assert_eq!(scene.run().await, Ok(Reply::new("hi")));
    assert!(scene.context.spent().is_empty());
}

#[tokio::test]
async fn model_names_are_sent_as_given_but_for_aliases() {
    for (format, given, sent) in [
        (ApiFormat::Anthropic, None, "claude-sonnet-5-6"),
        (ApiFormat::Anthropic, Some("haiku"), "claude-haiku-5-5"),
        (ApiFormat::Anthropic, Some("glm-max"), "glm-max"),
        (ApiFormat::OpenAi, Some("haiku"), "haiku"),
        (ApiFormat::OpenAi, Some("qwen-max"), "qwen-max"),
        (
            ApiFormat::OpenAi,
            Some("team::phi3:14b-medium"),
            "team::phi3:14b-medium",
        ),
        (ApiFormat::OpenAi, Some("gpt-5.6"), "gpt-5.6"),
    ] {
        let mut scene = Scene::new(format, [Answer::text("done")]);
        scene.call.model = given.map(Into::into);
        scene.run().await.unwrap();
        let request = &scene.server.requests()[0];
        assert_eq!(request.model, sent);
        let fields = request.body.as_object().unwrap().keys();
        let known = [
            "model",
            "stream",
            "system",
            "tools",
            "messages",
            "max_tokens",
        ];
        assert_eq!(
            fields
                .filter(|field| !known.contains(&field.as_str()))
                .count(),
            0,
            "{}",
            request.body
        );
    }
}

#[tokio::test]
async fn with_no_model_named_only_a_lone_one_is_used() {
    let page = |body: Value| Page::new("application/json", body.to_string());
    let answer = page(json!({"choices": [{"message": {"content": "hi"}}]}));
    let site = Site::start([("/v1/chat/completions", answer)]).unwrap();
    let call = Call::new(Role::Reviewer, "Hello", ".");
    for (listed, expected) in [
        (json!([{"id": "a"}]), "hi"),
        (json!([{"id": "a"}, {"id": "b"}]), "/v1 has a, b"),
        (json!(null), "/v1 has none"),
    ] {
        site.set("/v1/models", page(json!({"data": listed})));
        let runtime = ApiRuntime::new(Endpoint::new(ApiFormat::OpenAi, &site.url("/v1")).unwrap());
        match runtime.call(&call, &CallContext::default()).await {
            Ok(reply) => assert_eq!(reply.text, expected),
            Err(error) => assert!(
                matches!(&error, CallError::Unusable(why) if why.ends_with(expected)),
                "{error}"
            ),
        }
    }
}

#[tokio::test]
async fn the_last_two_requests_are_marked_for_caching() {
    let scene = Scene::new(
        ApiFormat::Anthropic,
        [list(), list(), list(), Answer::text("done")],
    );
    scene.run().await.unwrap();
    let body = scene.server.requests().pop().unwrap().body;
    let messages = body["messages"].as_array().unwrap().iter();
    let marked: Vec<_> = messages
        .map(|message| message["content"][0]["cache_control"] == json!({"type": "ephemeral"}))
        .collect();
    assert_eq!(marked, [false, false, false, false, true, false, true]);
}

#[tokio::test]
async fn signed_thinking_goes_back_unchanged_and_blank_text_does_not() {
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "c2ln"});
    let call = json!({"type": "tool_use", "id": "a", "name": "list", "input": {}});
    let first = raw(
        json!({"content": [thinking, {"type": "text", "text": "\n"}, call], "stop_reason": "tool_use"}),
    );
    let scene = Scene::new(ApiFormat::Anthropic, [first, Answer::text("done")]);
    scene.run().await.unwrap();
    assert_eq!(
        scene.server.requests()[1].body["messages"][1]["content"],
        json!([thinking, call])
    );
}

#[tokio::test]
async fn a_cut_off_reply_is_never_used() {
    for (format, reason) in FORMATS.into_iter().zip(["max_tokens", "length"]) {
        let mut scene = Scene::new(format, [ended_by(format, reason), Answer::text("whole")]);
        scene.call.access = Access::Folder;
        assert_eq!(scene.run().await, Ok(Reply::new("whole")));
        assert_eq!(scene.file("cut.txt"), None);
        assert_says(&scene.server.requests()[1].user, "reached the length limit");
        let again = scene.server.requests()[1].body.to_string();
        assert!(!again.contains("assistant"), "{again}");

        let scene = Scene::new(format, [ended_by(format, reason)]);
        assert_says(
            scene.run().await.unwrap_err(),
            "crashed: the model's reply was cut off",
        );
        assert_eq!(scene.context.spent().tokens(), 20);
    }
}

#[tokio::test]
async fn a_malformed_or_empty_reply_is_asked_for_once_more() {
    let malformed = ended_by(ApiFormat::OpenAi, "tool_calls");
    for (first, problem) in [
        (malformed, "could not be read"),
        (Answer::text(" "), "was empty"),
    ] {
        let scene = Scene::new(
            ApiFormat::OpenAi,
            [first.clone(), list(), first.clone(), Answer::text("done")],
        );
        assert_eq!(scene.run().await, Ok(Reply::new("done")));
        let scene = Scene::new(ApiFormat::OpenAi, [first]);
        assert_says(scene.run().await.unwrap_err(), problem);
        assert_eq!(scene.server.requests().len(), 2);
    }
}

#[tokio::test]
async fn a_model_that_never_answers_meets_the_turn_limit() {
    for format in FORMATS {
        let scene = Scene::new(format, [Answer::tool("shell", json!({"command": "true"}))]);
        let error = scene
            .run_on(scene.runtime().with_max_turns(5))
            .await
            .unwrap_err();
        assert_eq!(
            error,
            CallError::Crashed("the model gave no answer in 5 turns; it was denied shell".into())
        );
        assert_eq!(scene.server.requests().len(), 5);
        assert_says(scene.results().pop().unwrap(), "Turns left: 1");
    }
}

#[tokio::test]
async fn work_goes_on_through_a_full_context() {
    for format in FORMATS {
        let server = ModelServer::start(|request| {
            let body = request.body.to_string();
            if body.len() > 20_000 {
                return Answer::error(400, "prompt is too long: 9 tokens > 8 maximum");
            }
            match (1..=8).rfind(|number| body.contains(&format!("end of part {number}"))) {
                Some(8) => Answer::text("read all"),
                last => Answer::tool(
                    "read",
                    json!({"path": format!("{}.txt", last.unwrap_or(0) + 1)}),
                ),
            }
        });
        let scene = Scene::with_server(format, server.unwrap());
        for number in 1..=8 {
            scene.put(
                &format!("{number}.txt"),
                format!("{} end of part {number}", "x".repeat(6000)),
            );
        }
        assert_eq!(scene.run().await, Ok(Reply::new("read all")));
        let last = scene.server.requests().pop().unwrap();
        assert!(last.user.starts_with("Do the work."));
        assert_says(&last.user, r#"You called read {"path":"1.txt"}"#);
    }
}

#[tokio::test]
async fn a_context_that_stays_full_fails_the_call() {
    let full = || Answer::error(400, "This model's maximum context length is 8 tokens");
    for answers in [
        vec![full()],
        vec![Answer::tool("read", json!({"path": "a"})), full()],
    ] {
        let scene = Scene::new(ApiFormat::OpenAi, answers);
        scene.put("a", "word\n".repeat(9000));
        assert_says(
            scene.run().await.unwrap_err(),
            "crashed: the work does not fit the context of small",
        );
        assert!(scene.server.requests().len() < 12);
    }
}

#[tokio::test]
async fn a_server_that_asks_for_the_responses_api_gets_it() {
    let server = ModelServer::start(|request| match (request.wire, request.results.as_slice()) {
        (Wire::Chat, _) => Answer::error(400, "To use function tools, use /v1/responses"),
        (_, []) => Answer::tool("read", json!({"path": "a"})),
        (_, [read, ..]) => Answer::text(&read.text),
    });
    let scene = Scene::with_server(ApiFormat::OpenAi, server.unwrap());
    scene.put("a", "word");
    assert_eq!(scene.run().await, Ok(Reply::new("1\tword\n")));
    assert_eq!(scene.context.spent().tokens(), 2200);
    let requests = scene.server.requests();
    let wires: Vec<_> = requests.iter().map(|request| request.wire).collect();
    assert_eq!(wires, [Wire::Chat, Wire::Responses, Wire::Responses]);
    assert_eq!(requests[2].body["store"], false);
}
