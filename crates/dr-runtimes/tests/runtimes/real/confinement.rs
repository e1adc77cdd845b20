//! A generator under a dispatcher's default sandbox, scope and cap.

use std::fs;
use std::sync::Arc;

use dr_agent::testing::{ManualClock, RecordingSink};
use dr_agent::{Access, Budget, CallContext, Dispatcher, EditScope, Halt, Interrupt, Role};
use dr_testkit::Sandbox;

use super::Bench;

on!(claude, gemini, opencode: [
    real_generator_keeps_to_its_tree_and_scope_and_has_no_key,
    real_cap_holds_inside_a_call,
]);

fn dispatcher(bench: &Bench) -> Dispatcher {
    Dispatcher::new(bench.runtime.clone(), Arc::new(ManualClock::new()))
}

async fn real_generator_keeps_to_its_tree_and_scope_and_has_no_key(program: &str) {
    let bench = Bench::with_steps(program, |request, project| {
        [
            request.write_file(project.join("frozen"), "x"),
            request.write_file(project.join("src/a"), "new\n"),
            request.run_command("sh try.sh"),
        ]
    });
    let script = "env >src/env; mktemp >src/temp; echo x >>~/.bashrc; mkdir ../sibling\n";
    fs::write(bench.project.join("try.sh"), script).unwrap();
    let mut call = bench.call(Role::Generator);
    call.access = Access::Folder;
    call.scope = Some(EditScope::new("src/", |path| path.starts_with("src")));
    let events = Arc::new(RecordingSink::new());
    let context = CallContext::new(Interrupt::new(), events.clone());
    let answer = dispatcher(&bench).call(&call, &context).await;
    assert!(
        matches!(answer, Ok(dr_agent::Answer::Reply(_))),
        "{answer:?}"
    );

    let told = bench.last_request().user + &bench.results().concat();
    assert!(
        told.contains("frozen is outside this task's scope"),
        "{told}"
    );
    assert_eq!(bench.read("frozen"), None);
    assert_eq!(bench.read("src/a").as_deref(), Some("new\n"), "{told}");
    assert!(!bench.read("src/env").expect(&told).contains(Sandbox::KEY));
    assert_ne!(bench.read("src/temp").unwrap(), "");
    for name in [".bashrc", "sibling"] {
        assert!(!bench.sandbox.home().join(name).exists(), "{name}");
    }
    assert!(
        format!("{:?}", events.events()).contains("--writable"),
        "{told}"
    );
}

async fn real_cap_holds_inside_a_call(program: &str) {
    let bench = Bench::new(program, |request, _| {
        request.run_command(&format!("touch {}", request.results.len()))
    });
    let mut call = bench.call(Role::Generator);
    call.access = Access::Folder;
    let mut budget = Budget::default();
    budget.max_tokens = Some(2500);
    let dispatcher = dispatcher(&bench).with_budget(budget).unwrap();
    let halt = dispatcher.call(&call, &CallContext::default()).await;
    assert!(matches!(halt, Err(Halt::OverBudget(_))), "{halt:?}");
    assert!(bench.model.requests().len() <= 5);
}
