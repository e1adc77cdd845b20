/// Why a reply gave no JSON. The message is written to be sent back to the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    /// There is only prose.
    #[error("the reply holds no JSON; answer with one JSON value")]
    NotFound,
    /// A value starts and does not end.
    #[error("the JSON is cut off before its end; send the whole value again, shorter if need be")]
    CutOff,
    /// A value is malformed, or not in the shape that was asked for.
    #[error("the JSON is not valid: {0}; send the whole value again, corrected")]
    Invalid(String),
}
