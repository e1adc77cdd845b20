//! Regular expressions that are part of the source code.

/// A `&'static Regex`, compiled at its first use.
macro_rules! pattern {
    ($source:expr) => {{
        #[allow(
            clippy::unwrap_used,
            reason = "it is a constant, and the tests use each"
        )]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).unwrap());
        &*PATTERN
    }};
}

pub(crate) use pattern;
