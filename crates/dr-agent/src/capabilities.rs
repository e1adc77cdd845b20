/// What a runtime can do beyond answering.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Capabilities {
    /// It passes token counts to [`CallContext::spend`](crate::CallContext::spend).
    pub reports_tokens: bool,
    /// It passes costs to [`CallContext::spend`](crate::CallContext::spend).
    pub reports_cost: bool,
    /// It puts each use of a tool to [`CallContext::allows`](crate::CallContext::allows).
    /// Otherwise whole calls are approved.
    pub approves_tools: bool,
    /// It knows the model names `sonnet`, `haiku` and `opus`.
    pub has_claude_models: bool,
    /// It runs the commands that a model chooses, within the
    /// [context's sandbox](crate::CallContext::sandbox). A dispatcher then has one by default.
    pub runs_model_commands: bool,
    /// Its edit tools refuse a path outside [`Call::scope`](crate::Call::scope).
    pub keeps_edit_scope: bool,
    /// One call that covers every side of a review suits it better than several side by side.
    pub prefers_single_review: bool,
}
