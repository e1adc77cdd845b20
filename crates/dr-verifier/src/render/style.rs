//! What the renderings share.

use dr_findings::Severity;

/// What a piece of a report's text means, for a caller that colours it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// Went well.
    Good,
    /// Deserves a look.
    Doubtful,
    /// Went wrong.
    Bad,
    /// Stands out.
    Strong,
    /// Stays in the background.
    Faint,
}

pub(super) type Paint<'a> = &'a dyn Fn(Style, &str) -> String;

impl Style {
    pub(super) fn of(severity: Severity) -> Self {
        match severity {
            Severity::High => Self::Bad,
            Severity::Medium => Self::Doubtful,
            Severity::Low => Self::Strong,
        }
    }
}

pub(super) fn count(number: usize, noun: &str) -> String {
    dr_text::counted(number, noun, &format!("{noun}s"))
}
