//! Answers Claude Code's requests to use a tool, in ask mode or under a scope.

use std::path::Path;

use dr_agent::{Call, path_within};
use serde_json::{Value, json};

use super::events::short_name;
use crate::edits;
use crate::supervisor::{Supervisor, describe};

/// The `control_response` to a `control_request`.
pub(super) async fn respond(event: &Value, call: &Call, supervisor: &Supervisor) -> Value {
    let (id, request) = (&event["request_id"], &event["request"]);
    let response = if request["subtype"] == "can_use_tool" {
        let tool = request["tool_name"].as_str().unwrap_or_default();
        let input = &request["input"];
        let decision = match decide(short_name(tool), input, call, supervisor).await {
            Ok(()) => json!({"behavior": "allow", "updatedInput": input}),
            Err(why) => json!({"behavior": "deny", "message": why}),
        };
        json!({"subtype": "success", "request_id": id, "response": decision})
    } else {
        json!({"subtype": "error", "request_id": id, "error": "not supported"})
    };
    json!({"type": "control_response", "response": response})
}

/// The user is not asked about what the role may not do anyway.
async fn decide(
    tool: &str,
    input: &Value,
    call: &Call,
    supervisor: &Supervisor,
) -> Result<(), String> {
    let field = |name: &str| input[name].as_str().unwrap_or_default();
    let path = Path::new(field("file_path"));
    let is_edit = matches!(tool, "Write" | "Edit");
    if let Some(why) = is_edit.then(|| edits::refusal(call, path)).flatten() {
        return Err(why);
    }
    let needs_a_person = !is_edit || is_own_settings(call, path);
    let detail = match tool {
        // These come here only when they reach out of the folder.
        "Read" | "Grep" | "Glob" => return Err("That is outside the working folder.".into()),
        // What the role may do is allowed by rule, so the program has its own doubts about this.
        _ if needs_a_person && !supervisor.context.asks() => {
            return Err("This needs approval, and no one is there to give it.".into());
        }
        "Write" | "Edit" => field("file_path").to_owned(),
        "Bash" => field("command").to_owned(),
        _ => describe(input),
    };
    let allowed = supervisor.allows(tool, &detail).await;
    allowed
        .then_some(())
        .ok_or_else(|| "The user refused this.".into())
}

/// Whether `path` holds hooks or servers that the user's next session would run.
fn is_own_settings(call: &Call, path: &Path) -> bool {
    let inner = path_within(&call.folder, path).unwrap_or_default();
    inner
        .iter()
        .any(|part| part == ".claude" || part == ".mcp.json")
}
