//! How far a phase has got.

dr_words::words! {
    /// How far a phase has come.
    #[non_exhaustive]
    PhaseStatus {
        /// Also written `Not started`, `Planned`, `TODO`, ⏳ or `[ ]`.
        NotStarted = "NOT_STARTED",
        /// Also written `In progress`, `WIP` or 🚧.
        InProgress = "IN_PROGRESS",
        /// Also written `COMPLETED`, `DONE`, ✅ or `[x]`.
        Complete = "COMPLETE",
    }
}
