//! The closed vocabularies of a finding.

use dr_words::words;

words! {
    /// How much a finding matters. Greater is worse.
    Severity {
        /// Worth knowing. It never changes the verdict.
        Low = "low",
        /// Should be fixed.
        Medium = "medium",
        /// Must be fixed before the work is merged.
        High = "high",
    }
}

words! {
    /// What kind of fault a finding is.
    #[non_exhaustive]
    Category {
        /// The work does the wrong thing.
        Correctness = "correctness",
        /// Something that was asked for is missing.
        Completeness = "completeness",
        /// Two parts of the work disagree.
        Consistency = "consistency",
        /// The work can be abused, or can do damage.
        Safety = "safety",
    }
}

words! {
    /// Who raised a finding. Earlier layers are less.
    #[non_exhaustive]
    Layer {
        /// A deterministic check.
        Floor = "floor",
        /// A model other than the author's, or the same one in a fresh context.
        PeerReview = "peer_review",
        /// The reviewer, tester or security agent.
        Dispatch = "dispatch",
    }
}

words! {
    /// What backs a finding.
    #[non_exhaustive]
    EvidenceKind {
        /// Words of a file.
        FileQuote = "file_quote",
        /// Words that a test or a check printed.
        TestOutput = "test_output",
        /// Nothing. Such a finding is discarded.
        Absent = "absent",
    }
}

words! {
    /// How independent a peer reviewer is of the work's author.
    #[non_exhaustive]
    PeerMode {
        /// Another model of the Claude family.
        CrossClaudeFamily = "cross_claude_family",
        /// The author's model, in a fresh context.
        SameModelIsolated = "same_model_isolated",
    }
}

words! {
    /// What chose the peer reviewer.
    #[non_exhaustive]
    ProviderSource {
        /// A flag.
        CliFlag = "cli_flag",
        /// The project's config file.
        PerProjectConfig = "per_project_config",
        /// The user's config file.
        PerUserConfig = "per_user_config",
        /// The default of a runtime that has Claude models.
        FallbackSubagent = "fallback_subagent",
        /// The default of a runtime that has none.
        FallbackIsolated = "fallback_isolated",
    }
}

words! {
    /// Why a finding does not count.
    #[non_exhaustive]
    DiscardReason {
        /// It has the wrong shape, or reports that something passed.
        Malformed = "malformed",
        /// It offers no evidence.
        AbsentEvidence = "absent_evidence",
        /// Its excerpt is not in its source.
        QuoteNotFound = "quote_not_found",
    }
}

words! {
    /// The result of a review. Greater is worse, so `max` combines two.
    Verdict {
        /// Nothing above low severity was found.
        Pass = "PASS",
        /// Something of medium severity was found, and nothing high.
        Conditional = "CONDITIONAL",
        /// Nothing high was found, but part of the review could not be done.
        Incomplete = "INCOMPLETE",
        /// Something of high severity was found.
        Blocked = "BLOCKED",
    }
}
