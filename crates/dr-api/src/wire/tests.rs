use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The request that follows `response`, once each of its tool calls has given "ok".
fn next_request(wire: Wire, model: &str, response: &Value) -> Option<Value> {
    let said = wire.said(response)?;
    let results = vec!["ok".into(); said.calls.len()];
    Some(wire.body(&Request {
        model,
        system: "system",
        tools: &[],
        messages: &[Message::User("go".into()), Message::ToolUse(said, results)],
        max_output_tokens: Some(9),
    }))
}

fn chat_call(arguments: Value) -> Value {
    let call = json!({"id": "a", "function": {"name": "list", "arguments": arguments}});
    json!({"choices": [{"message": {"tool_calls": [call]}}]})
}

#[test]
fn chat_sends_reasoning_back_beside_the_calls() {
    let mut response = chat_call(json!({"path": "."}));
    let message = &mut response["choices"][0]["message"];
    message["content"] = json!([{"type": "thinking"}, {"type": "text", "text": "Looking."}]);
    message["reasoning"] = "hm".into();
    message["reasoning_details"] = json!([{"data": "sealed"}]);
    let function = json!({"name": "list", "arguments": r#"{"path":"."}"#});
    assert_eq!(
        next_request(Wire::Chat, "m", &response).unwrap()["messages"],
        json!([
            {"role": "system", "content": "system"},
            {"role": "user", "content": "go"},
            {
                "role": "assistant",
                "content": "Looking.",
                "reasoning_content": "hm",
                "reasoning_details": [{"data": "sealed"}],
                "tool_calls": [{"type": "function", "id": "a", "function": function}],
            },
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
        ])
    );
}

#[test]
fn responses_sends_back_no_id_and_only_sealed_reasoning() {
    let words = json!([{"type": "output_text", "text": "Looking."}]);
    let response = json!({"output": [
        {"type": "reasoning", "id": "r1", "encrypted_content": "sealed"},
        {"type": "reasoning", "id": "r2"},
        {"type": "message", "id": "m", "content": words},
        {"type": "function_call", "id": "f", "call_id": "a", "name": "list", "arguments": "{}"},
    ]});
    assert_eq!(
        next_request(Wire::Responses, "m", &response).unwrap()["input"],
        json!([
            {"role": "user", "content": "go"},
            {"type": "reasoning", "encrypted_content": "sealed", "summary": []},
            {"type": "message", "role": "assistant", "content": words},
            {"type": "function_call", "call_id": "a", "name": "list", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "ok"},
        ])
    );
}

#[test]
fn the_output_limit_goes_by_the_name_that_the_model_knows() {
    for (wire, model, field) in [
        (Wire::Messages, "o3", "max_tokens"),
        (Wire::Chat, "qwen3", "max_tokens"),
        (Wire::Chat, "gpt-5.6", "max_completion_tokens"),
        (Wire::Responses, "gpt-5.6", "max_output_tokens"),
    ] {
        assert_eq!(next_request(wire, model, &json!({})).unwrap()[field], 9);
    }
}

#[test]
fn arguments_are_an_object_or_the_call_is_not_read() {
    let read = |given| Some(Wire::Chat.said(&chat_call(given))?.calls.pop()?.arguments);
    assert_eq!(read(json!(r#"{"a":1}"#)), Some(json!({"a": 1})));
    assert_eq!(read(json!("")), Some(json!({})));
    for bad in [json!(r#"{"a":"#), json!("[1]"), json!(7), Value::Null] {
        assert_eq!(read(bad), None);
    }
}

/// JSON of any shape, made of the words that the readers look for.
fn near_misses() -> impl Strategy<Value = Value> {
    let word =
        "content|choices|message|tool_calls|function|output|type|text|tool_use|id|name|input";
    let leaf = prop_oneof![
        Just(Value::Null),
        Just(json!(1)),
        word.prop_map(Value::from)
    ];
    leaf.prop_recursive(6, 64, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word, inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_is_read_can_be_sent_back(response in near_misses()) {
        for wire in [Wire::Messages, Wire::Chat, Wire::Responses] {
            prop_assert!(response.is_object() || wire.ending(&response).is_none());
            let request = next_request(wire, "m", &response);
            prop_assert!(request.is_none_or(|request| request["model"] == "m"));
        }
    }
}
