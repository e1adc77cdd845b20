//! Filling in the prompt templates.

use std::sync::LazyLock;
use std::time::Duration;

use dr_agent::Halt;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error};
use serde_json::Value;

static TEMPLATES: LazyLock<Result<Environment<'static>, Error>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    templates.add_filter("fence", |text: &str| dr_text::fence(text));
    templates.add_filter("lines", |lines: Vec<String>| lines.join("\n"));
    templates.add_filter("json", |Serde(value): Serde<Value>| format!("{value:#}"));
    templates.set_loader(|name| Ok(source(name).map(str::to_owned)));
    Ok(templates)
});

fn source(name: &str) -> Option<&'static str> {
    Some(match name {
        "adversary" => include_str!("../../prompts/adversary.md"),
        "architect" => include_str!("../../prompts/architect.md"),
        "correction" => include_str!("../../prompts/correction.md"),
        "grader" => include_str!("../../prompts/grader.md"),
        "improver" => include_str!("../../prompts/improver.md"),
        "planner" => include_str!("../../prompts/planner.md"),
        "researcher" => include_str!("../../prompts/researcher.md"),
        _ => return None,
    })
}

/// A template that will not render is our fault, and must fail no task.
pub(crate) fn render(role: dr_agent::Role, facts: &Value) -> Result<String, Halt> {
    let broken = |error: &Error| Halt::Unusable(format!("the {role} prompt is broken: {error}"));
    let templates = TEMPLATES.as_ref().map_err(broken)?;
    let rendered = templates
        .get_template(role.as_str())
        .and_then(|template| template.render(Serde(facts)));
    rendered.map_err(|error| broken(&error))
}

pub(super) fn budget(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..120 => format!("{} seconds", seconds.max(2)),
        seconds => format!("{} minutes", seconds / 60),
    }
}
