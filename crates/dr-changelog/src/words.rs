//! The fixed words of a line.

use dr_words::words;

words! {
    /// How a task ended.
    Outcome {
        /// Its output passed the checks.
        Done = "DONE",
        /// It did not.
        Fail = "FAIL",
    }
}

words! {
    /// How tasks are being run.
    #[non_exhaustive]
    Mode {
        /// One at a time.
        Sequential = "sequential",
        /// Several at a time.
        Parallel = "parallel",
        /// One at a time, improving the researcher between phases.
        SequentialAutoImprove = "sequential-auto-improve",
        /// Several at a time, improving the researcher between phases.
        ParallelAutoImprove = "parallel-auto-improve",
    }
}

words! {
    /// What a checkpoint advises.
    #[non_exhaustive]
    Recommendation {
        /// Go on.
        Continue = "continue",
        /// End the run.
        Stop = "stop",
    }
}

words! {
    /// What became of a change to the researcher.
    Decision {
        /// The next phase uses it.
        Kept = "kept",
        /// It was undone.
        Reverted = "reverted",
    }
}
