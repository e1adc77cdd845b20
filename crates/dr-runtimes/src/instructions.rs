//! What an agent is told about its surroundings, beside the program's own system prompt.

use dr_agent::{Access, Call};

/// `tool_prefix` is what the program puts before the names of our tools.
pub(crate) fn instructions(call: &Call, tool_prefix: Option<&str>) -> String {
    let mut text = include_str!("../prompts/unattended.md").to_owned();
    if let Some(prefix) = tool_prefix.filter(|_| !call.tools.is_empty()) {
        let names = call.tools.iter().map(|tool| tool.name());
        let names: Vec<_> = names.map(|n| format!("`{n}` is `{prefix}{n}`")).collect();
        text += &format!(
            include_str!("../prompts/tools.md"),
            tools = names.join(", ")
        );
    }
    if call.access == Access::Folder {
        text += include_str!("../prompts/conventions.md");
    }
    text
}
