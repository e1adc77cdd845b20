use dr_agent::{Approval, ApprovalRequest, Approver, async_trait};
use dr_text::one_line;

use crate::{Console, Tone};

/// Asks at the terminal.
pub(crate) struct TerminalApprover(pub(crate) Console);

#[async_trait]
impl Approver for TerminalApprover {
    async fn approve(&self, request: &ApprovalRequest) -> Approval {
        let (statement, question) = wording(request);
        self.0.progress(statement);
        loop {
            let Some(answer) = self.0.ask(&question).await else {
                return Approval::Deny;
            };
            match answer.trim().to_lowercase().as_str() {
                "y" | "yes" | "once" => return Approval::Once,
                "a" | "always" => return Approval::Always,
                "n" | "no" | "deny" => return Approval::Deny,
                _ => {}
            }
        }
    }
}

/// What is wanted, and the question about it.
fn wording(request: &ApprovalRequest) -> (String, String) {
    let role = request.role;
    let who = one_line(&format!("{role} {}", request.tasks.join(", ")));
    // Shown whole: a cut could hide the end of a command.
    let detail: Vec<_> = request.detail.lines().map(one_line).collect();
    let detail = detail.join("\n    ");
    match request.tool.as_deref().map(one_line) {
        Some(tool) => (
            format!("{who} asks for {}: {detail}", Tone::Strong.progress(&tool)),
            format!("Allow? [y] once, [a] always for {tool}, [n] no:"),
        ),
        None => (
            format!("{who} is ready to start. The {detail} runtime cannot ask about each action."),
            format!("Start it? [y] once, [a] always for the {role}, [n] no, stop the run:"),
        ),
    }
}
