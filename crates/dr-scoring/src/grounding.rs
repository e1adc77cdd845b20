//! What came of looking for a quote.

dr_words::words! {
    /// Whether a quote is in the source that it is said to come from.
    ///
    /// The set is closed, so that a program must say how far it trusts each.
    #[derive(Default)]
    Grounding {
        /// It is.
        Quoted = "quoted",
        /// The source was read, and the quote is not in it.
        QuoteNotFound = "quote_not_found",
        /// The source does not exist.
        SourceMissing = "source_missing",
        /// No quote was given.
        NoQuote = "no_quote",
        /// The source could not be had, which says nothing about the quote.
        #[default]
        Unchecked = "unchecked",
    }
}

impl Grounding {
    /// Whether the quote is known to give no support, as opposed to found or not checked.
    pub fn is_unsupported(self) -> bool {
        matches!(
            self,
            Self::QuoteNotFound | Self::SourceMissing | Self::NoQuote
        )
    }

    /// Of two quotes that must both be found, the one that is further from it.
    pub(crate) fn worst(self, other: Self) -> Self {
        match self {
            Self::Quoted => other,
            Self::Unchecked if other.is_unsupported() => other,
            _ => self,
        }
    }
}
