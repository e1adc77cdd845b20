use serde::{Deserialize, Serialize};

/// Whether something that a run may need is ready.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// What was looked at, such as `claude`.
    pub name: String,
    /// Whether a run could use it.
    pub usable: bool,
    /// What was found, or what is wrong and the way out.
    pub detail: String,
}

impl Diagnosis {
    pub(crate) fn new(name: impl Into<String>, finding: Result<String, String>) -> Self {
        let usable = finding.is_ok();
        let (Ok(detail) | Err(detail)) = finding;
        Self {
            name: name.into(),
            usable,
            detail,
        }
    }
}
