use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Finding;

/// Names a finding from one run to the next, as 16 hexadecimal digits.
///
/// It is made from the file, the words at fault, the severity, the category, the criteria and
/// the rule. Line numbers and the message are left out, so it survives moved lines and a
/// reviewer's new wording. A second copy of a line has a fingerprint of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Fingerprint(u64);

/// Text that is not a [`Fingerprint`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a fingerprint, which is 16 hexadecimal digits")]
pub struct ParseFingerprintError(String);

impl Fingerprint {
    /// `copy` counts the earlier lines of the file that are the same as the one at fault.
    ///
    /// Waiver files hold these values: a change here breaks every one of them.
    pub(crate) fn of(finding: &Finding, words: &str, copy: usize) -> Self {
        let words: Vec<_> = words.split_whitespace().collect();
        let parts = [
            finding.artifact_ref.path.as_str(),
            finding.severity.as_str(),
            finding.category.as_str(),
            finding.check_name.as_deref().unwrap_or_default(),
            finding.rule.as_deref().unwrap_or_default(),
            &words.join(" "),
            &copy.to_string(),
        ];
        let criteria = finding.ac_criteria.iter().map(String::as_str);
        let mut hash = Sha256::new();
        for part in parts.into_iter().chain(criteria) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        let first = hash.finalize().into_iter().take(8);
        Self(first.fold(0, |number, byte| number << 8 | u64::from(byte)))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Fingerprint {
    type Err = ParseFingerprintError;

    fn from_str(text: &str) -> Result<Self, ParseFingerprintError> {
        let well_formed = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let number = u64::from_str_radix(text, 16).ok().filter(|_| well_formed);
        number
            .map(Self)
            .ok_or_else(|| ParseFingerprintError(text.to_owned()))
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = ParseFingerprintError;

    fn try_from(text: String) -> Result<Self, ParseFingerprintError> {
        text.parse()
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}
