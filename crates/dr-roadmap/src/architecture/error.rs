//! Why the schemas cannot be read.

use thiserror::Error;

/// Why an architecture file cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ArchitectureError {
    /// A block that is meant as a schema is not JSON.
    #[error("line {line}: the schema is not valid JSON ({message}); correct it")]
    #[non_exhaustive]
    InvalidSchema { line: usize, message: String },
    /// A code fence or HTML comment is left open over a schema or `provenance_fields`.
    #[error("line {line}: this code fence or comment is never closed; close it")]
    #[non_exhaustive]
    Unclosed { line: usize },
    /// `provenance_fields` is not a list of names.
    #[error(
        "line {line}: cannot read provenance_fields; write it as `provenance_fields: [\"price\", \"founded\"]`"
    )]
    #[non_exhaustive]
    InvalidProvenanceFields { line: usize },
}
