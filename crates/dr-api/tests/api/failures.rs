use std::sync::Arc;
use std::time::Duration;

use dr_agent::testing::{ManualClock, RecordingSink};
use dr_agent::{AgentEvent, Clock, Dispatcher, Interrupt};

use super::*;

fn limited(wait: &str) -> Answer {
    Answer::error(429, "slow down").with_header("retry-after", wait)
}

#[tokio::test]
async fn each_failure_has_its_class_and_the_servers_words() {
    for format in FORMATS {
        for (answer, class, words) in [
            (
                Answer::error(401, format!("bad key {KEY}")),
                "runtime unusable",
                "401: bad key [redacted]",
            ),
            (
                Answer::error(404, "no such model"),
                "runtime unusable",
                "no such model",
            ),
            (
                Answer::error(400, "Your credit balance is too low"),
                "runtime unusable",
                "credit",
            ),
            (
                Answer::raw(Page::html("<h1>Welcome</h1>")),
                "runtime unusable",
                "check the base URL",
            ),
            (raw(json!([1])), "runtime unusable", "check the base URL"),
            (
                Answer::error(529, "Overloaded"),
                "rate limited",
                "Overloaded",
            ),
            (
                raw(json!({"error": {"code": 502, "message": "upstream"}})),
                "rate limited",
                "upstream",
            ),
            (
                Answer::raw(Page::new("application/json", "{\"cont")),
                "rate limited",
                "broke off",
            ),
            (
                Answer::error(400, "bad\u{1b}[2J schema"),
                "crashed",
                "bad [2J schema",
            ),
            (ended_by(format, "refusal"), "crashed", "stopped: refusal"),
        ] {
            let scene = Scene::new(format, [answer]);
            let error = scene.run().await.unwrap_err().to_string();
            assert!(error.starts_with(class) && error.contains(words), "{error}");
            assert_eq!(scene.server.requests().len(), 1);
        }
    }
}

#[tokio::test]
async fn an_error_beside_half_a_reply_is_an_error() {
    for (reason, code) in [(json!("error"), 502), (Value::Null, 429)] {
        let answer = raw(json!({"choices": [{
            "finish_reason": reason,
            "message": {"content": "insufficient_quota is an err"},
            "error": {"code": code, "message": "upstream"},
        }]}));
        let error = Scene::new(ApiFormat::OpenAi, [answer])
            .run()
            .await
            .unwrap_err();
        assert!(matches!(error, CallError::RateLimited { .. }), "{error}");
        assert_says(error, &format!("{code}: upstream"));
    }
}

#[tokio::test]
async fn a_gateway_that_refuses_one_call_does_not_end_the_run() {
    for (answer, class) in [
        (
            Answer::error(403, "Your input was flagged for violence"),
            "crashed",
        ),
        (
            Answer::error(403, "This key is disabled"),
            "runtime unusable",
        ),
        (
            Answer::error(402, "busy").with_header("retry-after", "5"),
            "rate limited",
        ),
        (Answer::error(402, "Add credits"), "runtime unusable"),
    ] {
        let error = Scene::new(ApiFormat::OpenAi, [answer])
            .run()
            .await
            .unwrap_err();
        assert!(error.to_string().starts_with(class), "{error}");
    }
}

#[tokio::test]
async fn a_call_that_the_server_could_not_parse_is_asked_for_again() {
    let reason = "function_call_filter: MALFORMED_FUNCTION_CALL";
    let spoiled = raw(json!({"choices": [{"finish_reason": reason, "message": {}}]}));
    let scene = Scene::new(ApiFormat::OpenAi, [spoiled, Answer::text("done")]);
    assert_eq!(scene.run().await, Ok(Reply::new("done")));
}

#[tokio::test]
async fn the_words_of_a_reply_decide_nothing() {
    let words = "429 rate limit: prompt is too long, insufficient_quota";
    let scene = Scene::new(ApiFormat::OpenAi, [Answer::text(words)]);
    assert_eq!(scene.run().await, Ok(Reply::new(words)));
}

#[tokio::test]
async fn a_dropped_connection_counts_as_a_rate_limit() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || drop(listener.accept()));
    let runtime = ApiRuntime::new(Endpoint::new(ApiFormat::OpenAi, &url).unwrap());
    let error = Scene::new(ApiFormat::OpenAi, [])
        .run_on(runtime)
        .await
        .unwrap_err();
    assert_says(error, &format!("rate limited: no answer from {url}/v1: "));
}

#[tokio::test]
async fn the_key_does_not_follow_a_redirect() {
    let elsewhere = ModelServer::in_turn([Answer::text("hello")]).unwrap();
    let moved = Page::redirect(&format!("{}/v1/messages", elsewhere.url())).with_status(307);
    let scene = Scene::new(ApiFormat::Anthropic, [Answer::raw(moved)]);
    assert!(matches!(scene.run().await, Err(CallError::Unusable(_))));
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_dispatcher_waits_as_long_as_the_server_asks() {
    for format in FORMATS {
        let scene = Scene::new(format, [limited("17"), Answer::text("done")]);
        let clock = Arc::new(ManualClock::new());
        let dispatcher = Dispatcher::new(Arc::new(scene.runtime()), clock.clone());
        let answer = dispatcher.call(&scene.call, &scene.context).await;
        assert_eq!(answer, Ok(dr_agent::Answer::Reply(Reply::new("done"))));
        assert_eq!(clock.elapsed(), Duration::from_secs(17));
    }
}

#[tokio::test]
async fn a_short_limit_does_not_throw_a_conversation_away() {
    let first = || Answer::tool("list", json!({}));
    let mut scene = Scene::new(
        ApiFormat::Anthropic,
        [first(), limited("0.01"), Answer::text("done")],
    );
    let events = Arc::new(RecordingSink::<AgentEvent>::new());
    scene.context = CallContext::new(Interrupt::new(), events.clone());
    assert_eq!(scene.run().await, Ok(Reply::new("done")));
    assert_eq!(scene.results().len(), 1);
    assert!(
        matches!(events.events()[..], [AgentEvent::RateLimited { wait, .. }] if wait.as_millis() == 10)
    );

    for (wait, requests) in [(0, 5), (61, 2)] {
        let scene = Scene::new(ApiFormat::Anthropic, [first(), limited(&wait.to_string())]);
        let Err(CallError::RateLimited { retry_after, .. }) = scene.run().await else {
            panic!("expected a rate limit");
        };
        assert_eq!(retry_after, Some(Duration::from_secs(wait)));
        assert_eq!(scene.server.requests().len(), requests);
        assert_eq!(scene.context.spent().tokens(), 1100);
    }
}

#[tokio::test]
async fn a_silent_server_times_out_or_is_interrupted() {
    let mut scene = Scene::new(ApiFormat::OpenAi, [Answer::hang()]);
    scene.call.timeout = Duration::from_millis(50);
    assert_eq!(scene.run().await, Err(CallError::TimedOut));

    let interrupt = Interrupt::new();
    let context = CallContext::new(interrupt.clone(), CallContext::default().events);
    let server = ModelServer::start(move |_| {
        interrupt.raise();
        Answer::hang()
    });
    let mut scene = Scene::with_server(ApiFormat::OpenAi, server.unwrap());
    scene.context = context;
    assert_eq!(scene.run().await, Err(CallError::Cancelled));
}

#[tokio::test]
async fn an_interrupt_ends_a_command_and_starts_no_other() {
    let calls = [
        (
            "shell",
            json!({"command": "trap 'echo > ended; exit' TERM; echo > began; sleep 300 & wait"}),
        ),
        ("write", json!({"path": "later", "content": ""})),
    ];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    let interrupt = async {
        while scene.file("began").is_none() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        scene.context.interrupt.raise();
    };
    assert_eq!(
        tokio::join!(scene.run(), interrupt).0,
        Err(CallError::Cancelled)
    );
    assert!(scene.file("ended").is_some() && scene.file("later").is_none());
}

#[tokio::test]
async fn a_response_is_read_up_to_the_limit_and_no_further() {
    let padded = |size: usize| {
        let mut body = br#"{"choices": [{"message": {"content": "hi"}}]}"#.to_vec();
        body.resize(size, b' ');
        Page::new("application/json", body)
    };
    let run = async |page| {
        Scene::new(ApiFormat::OpenAi, [Answer::raw(page)])
            .run()
            .await
    };
    assert_eq!(run(padded(16 << 20)).await, Ok(Reply::new("hi")));
    let over = padded((16 << 20) + 1);
    let error = run(over.clone()).await.unwrap_err();
    assert!(matches!(&error, CallError::Crashed(why) if why.ends_with("limit of 16 MiB")));
    assert_says(
        run(over.with_status(503)).await.unwrap_err(),
        "rate limited",
    );
}

#[tokio::test]
async fn a_reply_may_be_mislabelled_and_invalid_text() {
    let body = b"{\"choices\": [{\"message\": {\"content\": \"a\xffb\"}}]}";
    let scene = Scene::new(
        ApiFormat::OpenAi,
        [Answer::raw(Page::new("text/plain", *body))],
    );
    assert_eq!(scene.run().await, Ok(Reply::new("a\u{FFFD}b")));
}
