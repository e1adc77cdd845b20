//! Pages that stand in for the one that was asked for.

/// A longer text is taken as an article, which may well mention such checks.
const LONGEST_CHARS: usize = 1500;
/// A real page may ask for JavaScript in passing, so that counts only on a nearly empty one.
const LONGEST_SHELL_CHARS: usize = 300;

/// Whole first lines, less their closing punctuation.
const TITLES: &[&str] = &[
    "access denied",
    "attention required",
    "attention required! | cloudflare",
    "bot verification",
    "captcha",
    "client challenge",
    "ddos-guard",
    "human verification",
    "just a moment",
    "one moment, please",
    "one more step",
    "please wait",
    "robot check",
    "security check",
    "vercel security checkpoint",
];

const PHRASES: &[&str] = &[
    "access to this page has been denied",
    "are you a human",
    "are you a robot",
    "checking if the site connection is secure",
    "checking your browser",
    "complete the captcha",
    "complete the security check",
    "confirm you are human",
    "confirm you are a human",
    "enable javascript and cookies",
    "enable js and disable any ad blocker",
    "incapsula incident id",
    "pardon our interruption",
    "prove you are human",
    "request is being verified",
    "sorry, you have been blocked",
    "the requested url was rejected",
    "unusual traffic from your",
    "verify that you are human",
    "verify you are a human",
    "verify you are human",
    "verifying you are human",
    "verifying your browser",
    "you are not a bot",
    "you are not a robot",
];

const SHELL_PHRASES: &[&str] = &[
    "enable javascript",
    "javascript is disabled",
    "javascript is required",
    "requires javascript",
    "without javascript",
];

/// Whether `text` is a challenge, a refusal or a request to run JavaScript.
pub(crate) fn is_bot_check(text: &str) -> bool {
    let chars = text.chars().count();
    if chars > LONGEST_CHARS {
        return false;
    }
    let text = text.trim().to_lowercase().replace('’', "'");
    let title = text.lines().next().unwrap_or_default();
    let words = dr_text::one_line(&text).replace("you're", "you are");
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    TITLES.contains(&title.trim_end_matches(['.', '…', '!', ' ']))
        || has(PHRASES)
        || (chars <= LONGEST_SHELL_CHARS && has(SHELL_PHRASES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn challenges_are_told_from_pages_that_mention_them() {
        for check in [
            "Just a moment…",
            "shop.example\nVerify you are\nhuman to go on.",
            "Making sure you’re not a bot!",
            "Acme\nPlease enable JavaScript.",
        ] {
            assert!(is_bot_check(check), "{check}");
        }
        let prose = "Sites weigh the cost of each defence. ";
        for page in [
            "Acme sells a captcha service for $5 a month.".to_owned(),
            "Access denied errors explained\nCheck the bucket's policy.".to_owned(),
            format!("Are you a robot? {}", prose.repeat(50)),
            format!("{} Enable JavaScript for comments.", prose.repeat(10)),
        ] {
            assert!(!is_bot_check(&page), "{page}");
        }
    }
}
