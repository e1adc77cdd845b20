//! Answers Claude Code's requests to use a tool, in ask mode.

use std::path::Path;

use dr_agent::{Access, Call};
use serde_json::{Value, json};

use super::events::short_name;
use super::launch::output_paths;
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
) -> Result<(), &'static str> {
    let field = |name: &str| input[name].as_str().unwrap_or_default();
    let detail = match tool {
        // These come here only when they reach out of the folder.
        "Read" | "Grep" | "Glob" => return Err("That is outside the working folder."),
        "Write" | "Edit" if !may_write(call, Path::new(field("file_path"))) => {
            return Err("Your role may not write that file.");
        }
        "Write" | "Edit" => field("file_path").to_owned(),
        "Bash" => field("command").to_owned(),
        _ => describe(input),
    };
    let allowed = supervisor.allows(tool, &detail).await;
    allowed.then_some(()).ok_or("The user refused this.")
}

fn may_write(call: &Call, path: &Path) -> bool {
    call.access == Access::Folder || output_paths(call).contains(&call.folder.join(path))
}
