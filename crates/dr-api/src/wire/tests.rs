use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use serde_json::json;

use super::json::{list, text};
use super::*;
use crate::message::Message;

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
                "reasoning": "hm",
                "reasoning_details": [{"data": "sealed"}],
                "tool_calls": [{"type": "function", "id": "a", "function": function}],
            },
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
        ])
    );
}

#[test]
fn chat_sends_reasoning_back_under_the_name_that_it_came_with() {
    for (name, other) in [
        ("reasoning", "reasoning_content"),
        ("reasoning_content", "reasoning"),
    ] {
        let mut response = chat_call(json!("{}"));
        response["choices"][0]["message"][name] = "hm".into();
        response["choices"][0]["message"][other] = Value::Null;
        let sent = &next_request(Wire::Chat, "m", &response).unwrap()["messages"][2];
        assert_eq!((&sent[name], sent.get(other)), (&json!("hm"), None));
    }
}

#[test]
fn chat_sends_each_call_back_with_its_signature_and_an_id_of_its_own() {
    let function = json!({"name": "list", "arguments": "{}"});
    let signature = json!({"google": {"thought_signature": "sealed"}});
    let response = json!({"choices": [{"message": {"tool_calls": [
        {"id": "", "function": function, "extra_content": signature},
        {"function": function},
    ]}}]});
    let turn = || Message::ToolUse(Wire::Chat.said(&response).unwrap(), vec!["ok".into(); 2]);
    let request = Wire::Chat.body(&Request {
        model: "m",
        system: "system",
        tools: &[],
        messages: &[turn(), turn()],
        max_output_tokens: None,
    });
    let mut ids = std::collections::HashSet::new();
    for turn in list(&request["messages"])[1..].chunks(3) {
        let calls = list(&turn[0]["tool_calls"]);
        assert_eq!(calls[0]["extra_content"], signature);
        assert_eq!(calls[1].get("extra_content"), None);
        for (call, result) in calls.iter().zip(&turn[1..]) {
            assert_eq!(call["id"], result["tool_call_id"]);
            ids.insert(text(&call["id"]));
        }
    }
    assert!(ids.len() == 4 && !ids.contains(""), "{ids:?}");
}

fn message(phase: &str, words: &str) -> Value {
    let content = json!([{"type": "output_text", "text": words}]);
    json!({"type": "message", "role": "assistant", "content": content, "phase": phase})
}

#[test]
fn responses_sends_a_turn_back_in_its_order_and_with_its_phases() {
    let thought = |sealed| json!({"type": "reasoning", "encrypted_content": sealed, "summary": []});
    let call = json!({"type": "function_call", "call_id": "a", "name": "list", "arguments": "{}"});
    let output = [
        thought("1"),
        message("commentary", "Looking."),
        thought("2"),
        call,
    ];
    let request = next_request(Wire::Responses, "m", &json!({"output": output})).unwrap();
    assert_eq!(list(&request["input"])[1..5], output);
}

#[test]
fn commentary_is_no_part_of_a_final_answer() {
    let read = |output| {
        Wire::Responses
            .said(&json!({"output": output}))
            .unwrap()
            .text
    };
    let aside = message("commentary", "First I thought [1].");
    assert_eq!(read(json!([aside, message("final_answer", "[2]")])), "[2]");
    assert_eq!(read(json!([aside])), "First I thought [1].");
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
    assert_eq!(read(Value::Null), Some(json!({})));
    for bad in [json!(r#"{"a":"#), json!("[1]"), json!(7)] {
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
