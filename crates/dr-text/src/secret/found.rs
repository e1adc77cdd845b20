use std::ops::Range;

use super::looks::{is_random, run};

/// What the common scanners let a line say to be passed over.
const ALLOW_MARKERS: [&str; 6] = [
    "gitleaks:allow",
    "pragma: allowlist secret",
    "trufflehog:ignore",
    "ggignore",
    "nosecret",
    "dr:allow-secret",
];
const MADE_UP: [&str; 6] = ["test", "mock", "fake", "dummy", "sample", "fixture"];
/// How far from a secret its line is read, which keeps minified files linear.
const REACH: usize = 1000;

pub(super) const ASSIGNMENT: &str = "secret assignment";
pub(super) const URL_PASSWORD: &str = "password in a URL";

/// A credential in a text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Secret {
    /// What it is, for people to read: `GitHub token`, `private key`, `password in a URL` and so on.
    pub kind: &'static str,
    /// The bytes to hide: the value alone, without the name that it is assigned to.
    pub range: Range<usize>,
}

impl Secret {
    /// Whether its line in `text` carries a marker such as `gitleaks:allow` or
    /// `pragma: allowlist secret`, or follows `pragma: allowlist nextline secret`.
    pub fn has_allow_marker(&self, text: &str) -> bool {
        let (start, end) = (self.range.start, self.range.end);
        let before = text.get(text.floor_char_boundary(start.saturating_sub(REACH))..start);
        let after = text.get(end..text.floor_char_boundary(end.saturating_add(REACH)));
        let mut above = before.unwrap_or_default().rsplit('\n');
        let rest = after.and_then(|after| after.lines().next());
        let is_marked = |part: &str| ALLOW_MARKERS.iter().any(|marker| part.contains(marker));
        above.next().into_iter().chain(rest).any(is_marked)
            || (above.next()).is_some_and(|line| line.contains("allowlist nextline secret"))
    }

    /// Whether, in `text`, it is plainly made up: it calls itself a test or mock value, counts
    /// through the digits, or is the wordy password of a database on the same machine.
    ///
    /// A private key never is.
    pub fn is_test_value(&self, text: &str) -> bool {
        let Some(value) = text.get(self.range.clone()) else {
            return false;
        };
        // Stripe's test mode has real keys.
        let own = value.strip_prefix("sk_test_").unwrap_or(value);
        match self.kind {
            "private key" | "JSON web token" => false,
            _ if says_made_up(own) => true,
            ASSIGNMENT => own.contains("0123456789") || own.contains("1234567890"),
            URL_PASSWORD => is_local(&text[self.range.end..]) && !is_random(own, 8),
            _ => false,
        }
    }
}

/// The word has to start one, so that neither `latest` nor random letters count.
fn says_made_up(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let bytes = value.as_bytes();
    let mut found = MADE_UP.iter().flat_map(|word| lower.match_indices(word));
    found.any(|(at, word)| {
        let before = at.checked_sub(1).map(|at| bytes[at]);
        let is_camel = bytes[at].is_ascii_uppercase() && value[at + 1..].starts_with(&word[1..]);
        is_camel || before.is_none_or(|byte| !byte.is_ascii_alphabetic())
    })
}

/// Whether `@host` names this machine, or a container beside it.
fn is_local(after_password: &str) -> bool {
    let host = run(after_password.trim_start_matches('@'), ".-_");
    !host.contains('.')
        || matches!(host, "127.0.0.1" | "0.0.0.0" | "host.docker.internal")
        || host.ends_with(".localhost")
}
