use async_trait::async_trait;
use dr_agent::{Approval, ApprovalRequest, Approver};
use dr_text::one_line;

use crate::{Console, Tone};

/// Asks at the terminal.
pub(crate) struct TerminalApprover(pub(crate) Console);

#[async_trait]
impl Approver for TerminalApprover {
    async fn approve(&self, request: &ApprovalRequest) -> Approval {
        let tool = one_line(&request.tool);
        let who = format!("{} {}", request.role, request.tasks.join(", "));
        // Shown whole: a cut could hide the end of a command.
        let detail: Vec<_> = request.detail.lines().map(one_line).collect();
        self.0.progress(format_args!(
            "{} asks for {}: {}",
            one_line(&who),
            Tone::Strong.progress(&tool),
            detail.join("\n    ")
        ));
        loop {
            let question = format!("Allow? [y] once, [a] always for {tool}, [n] no:");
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
