//! What an agent is told about its surroundings, beside the program's own system prompt.

use dr_agent::{Access, Call};

use crate::mcp::PREFIX;

pub(crate) fn instructions(call: &Call) -> String {
    let mut text = include_str!("../prompts/unattended.md").to_owned();
    if !call.tools.is_empty() {
        let names = call.tools.iter().map(|tool| tool.name());
        let names: Vec<_> = names.map(|n| format!("`{n}` is `{PREFIX}{n}`")).collect();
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
