//! One libFuzzer binary for every parser. `DR_FUZZ_TARGET` names the one to run.

#![no_main]

mod documents;
mod growth;
mod plan_files;
mod replies;
mod research;
mod scratch;
mod tasks;
mod verifier;

use std::env;
use std::sync::LazyLock;

use dr_store::Text;

type Target = fn(&str);

const TARGETS: &[(&str, Target)] = &[
    ("todo", plan_files::todo),
    ("roadmap", plan_files::roadmap),
    ("architecture", plan_files::architecture),
    ("defaults", plan_files::defaults),
    ("changelog", plan_files::changelog),
    ("entries", replies::entries),
    ("sidecar", replies::sidecar),
    ("quote", replies::quote),
    ("json", replies::json),
    ("secrets", replies::secrets),
    ("decode", |_| {}),
    ("layout", documents::layout),
    ("html", documents::html),
    ("parallel-plan", research::parallel_plan),
    ("evals", research::evals),
    ("prd", verifier::prd),
    ("plan", verifier::plan),
    ("config", verifier::config),
    ("archive", verifier::archive),
    ("tasks", tasks::list),
    ("knowledge", tasks::knowledge),
];

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("DR_FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|(known, _)| *known == name);
    found.expect("DR_FUZZ_TARGET must name a target").1
});
static CHECKS_GROWTH: LazyLock<bool> = LazyLock::new(|| env::var_os("DR_FUZZ_GROWTH").is_some());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = Text::decode(bytes.to_vec()) {
        assert_eq!(text.encode(&text), bytes);
    }
    // Replies do not come through `Text`, so parsers must also take what it refuses, such as NUL.
    let text = String::from_utf8_lossy(bytes);
    match *CHECKS_GROWTH {
        true => growth::check(*TARGET, &text),
        false => TARGET(&text),
    }
});

/// The two parts of an input, for a target that takes two texts.
fn halves(text: &str) -> (&str, &str) {
    text.split_once("%%").unwrap_or((text, ""))
}
