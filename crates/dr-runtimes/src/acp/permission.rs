//! Answers an agent's requests to use a tool.

use std::path::{Path, PathBuf};

use dr_agent::{Access, Call, path_within};
use serde_json::{Value, json};

use crate::supervisor::Supervisor;
use crate::{edits, mcp};

pub(super) enum Decision {
    Allow,
    Refuse,
    /// The protocol cannot say why, so the agent must be told later.
    RefuseEdit(String),
}

/// The user is not asked about what the role may not do anyway.
pub(super) async fn decide(
    tool: &Value,
    call: &Call,
    working_folder: &Path,
    supervisor: &Supervisor,
) -> Decision {
    let kind = tool["kind"].as_str().unwrap_or("other");
    let title = tool["title"].as_str().unwrap_or_default();
    let paths: Vec<PathBuf> = paths(tool).map(|path| working_folder.join(path)).collect();
    let is_allowed = match kind {
        "edit" | "delete" | "move" => {
            let refusal = match paths.as_slice() {
                [] => Some(format!("{title:?} did not say which file it would change")),
                paths => paths.iter().find_map(|path| edits::refusal(call, path)),
            };
            if let Some(why) = refusal {
                supervisor.note_denied(kind);
                return Decision::RefuseEdit(why);
            }
            let mut shown: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            shown.dedup();
            supervisor.allows(kind, &shown.join(", ")).await
        }
        "execute" => {
            let command = tool["rawInput"]["command"].as_str().unwrap_or(title);
            call.access == Access::Folder && supervisor.allows(kind, command).await
        }
        // Each of our tools asks for itself.
        "other" if is_ours(title, call) => true,
        "read" | "search" => paths
            .iter()
            .all(|path| path_within(&call.folder, path).is_some()),
        "fetch" => call.online && supervisor.allows(kind, title).await,
        _ => kind == "think",
    };
    if is_allowed {
        return Decision::Allow;
    }
    supervisor.note_denied(if kind == "other" { title } else { kind });
    Decision::Refuse
}

/// Every file that a tool call names. OpenCode lists those of a patch only in its input.
fn paths(tool: &Value) -> impl Iterator<Item = &str> {
    let places = [
        &tool["locations"],
        &tool["content"],
        &tool["rawInput"]["files"],
    ];
    let items = places.into_iter().filter_map(Value::as_array).flatten();
    items
        .flat_map(|item| ["path", "filePath", "movePath"].map(|field| item[field].as_str()))
        .flatten()
}

/// Agents join a server's name to its tool's in their own ways: `mcp__dr__fetch`, `fetch (dr)`.
fn is_ours(title: &str, call: &Call) -> bool {
    let mut words = title.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word == mcp::NAME) && call.tools.iter().any(|tool| title.contains(tool.name()))
}

/// The result that picks among `options`. Nothing is allowed for good, as the agent may save that.
pub(super) fn outcome(options: &Value, is_allowed: bool) -> Value {
    let wanted = if is_allowed {
        "allow_once"
    } else {
        "reject_once"
    };
    let mut options = options.as_array().into_iter().flatten();
    match options.find(|option| option["kind"] == wanted) {
        Some(option) => json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}}),
        None => json!({"outcome": {"outcome": "cancelled"}}),
    }
}
