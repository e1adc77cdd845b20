//! What became of a claim.

use std::ops::Range;

use dr_evidence::Excerpt;
use serde::Serialize;

use crate::source::CitedSource;

dr_words::words! {
    /// How a claim fared, from the worst to the best.
    #[non_exhaustive]
    Outcome {
        /// Words that were found in a source say otherwise.
        Contradicted = "contradicted",
        /// The sources were read, and the facts, a figure or quoted words are not there.
        NotStated = "not_stated",
        /// The source does not exist.
        Dead = "dead",
        /// Some facts have words that were found in a source.
        PartlySupported = "partly_supported",
        /// A source that might settle it could not be had.
        Unreadable = "unreadable",
        /// Nothing is wrong that code can see, and no judge settled it. This is no pass.
        Unsure = "unsure",
        /// Every fact has words that were found in a source.
        Supported = "supported",
    }
}

impl Outcome {
    /// Whether it shows something wrong with the report.
    pub fn is_fault(self) -> bool {
        self <= Self::PartlySupported
    }

    /// Its name in prose.
    pub fn label(self) -> String {
        self.as_str().replace('_', " ")
    }
}

/// A claim and its outcome.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The claim's words.
    pub text: String,
    /// The same, with the headings of its row and column if it is in a table.
    #[serde(skip)]
    pub statement: String,
    /// The line of the report on which they start.
    pub line: usize,
    /// The addresses that it cites.
    pub sources: Vec<String>,
    /// How it fared.
    pub outcome: Outcome,
    /// Why, in one line.
    pub reason: String,
    /// Each source that is dead or was not read, and why. The reason has these, too.
    #[serde(skip)]
    pub source_faults: Vec<String>,
    /// The sources' words that decided it, or else those that come closest.
    pub evidence: Vec<Evidence>,
    /// How likely it is to be supported, from 0 to 1, if the judge gave a score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub support_score: Option<f64>,
}

/// Words of a source. They are cut from its text, and are never a judge's copy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The source's address.
    pub source: String,
    /// The words.
    pub quote: String,
    /// Their page, slide or cell, such as `page 3`, if the source has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(skip)]
    pub(crate) excerpt: Excerpt,
}

impl Evidence {
    pub(crate) fn at(source: &CitedSource, range: Range<usize>) -> Option<Self> {
        let excerpt = source.text.excerpt(range.clone())?;
        Some(Self {
            source: source.address.clone(),
            quote: excerpt.quote.clone(),
            place: source.text.passage(range).locator.map(|it| it.to_string()),
            excerpt,
        })
    }
}
