//! The fixed words of a line.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::ParseError;

/// An enum that is spelt the same in a line and in serde.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $word,)+
                })
            }
        }

        impl FromStr for $name {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                match text {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(ParseError::Word(text.to_owned())),
                }
            }
        }
    };
}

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
