//! Two things that reviewers say in words: that all is well, and that they could not look.

/// What a statement that all is well comes down to, once ids and [`FILLER`] are gone.
const PASSES: &[&str] = &[
    "pass",
    "passed",
    "passes",
    "ok",
    "cleared",
    "lgtm",
    "met",
    "satisfied",
    "verified",
    "looks good",
    "no issue",
    "no issues",
    "no problems",
    "no concerns",
    "nothing to report",
    "implemented correctly",
    "correctly implemented",
];
/// These speak of the review itself, so they mean the same wherever they stand.
const DISCLAIMERS: &[&str] = &[
    "no finding",
    "no findings",
    "not finding",
    "no action needed",
];
const FILLER: &[&str] = &[
    "a", "all", "are", "check", "checks", "found", "fully", "is", "new",
];
/// A word that turns praise into a complaint.
const TURNS: &[&str] = &[
    "although", "but", "despite", "even", "except", "fail", "fails", "however", "if", "instead",
    "never", "only", "though", "unless", "when", "while", "without", "yet",
];

/// Whether `message` says only that something is fine. In doubt it is a real finding.
pub(super) fn reports_a_pass(message: &str) -> bool {
    let message = message.to_lowercase().replace(" - ", ";");
    let clauses: Vec<String> = message
        .split([',', ';', ':', '.', '!', '—', '–', '(', ')'])
        .map(gist)
        .filter(|clause| !clause.is_empty())
        .collect();
    let is_turned = words(&message).any(|word| TURNS.contains(&word));
    let is_in = |list: &[&str], clause: &String| list.contains(&clause.as_str());
    let all_pass = !clauses.is_empty() && clauses.iter().all(|clause| is_in(PASSES, clause));
    let is_stamped = message.starts_with("pass:") || message.starts_with("pass —");
    let is_disclaimed = clauses.iter().any(|clause| is_in(DISCLAIMERS, clause));
    !is_turned && (all_pass || is_stamped || is_disclaimed)
}

fn gist(clause: &str) -> String {
    let matters = |word: &&str| !FILLER.contains(word) && !word.contains(char::is_numeric);
    words(clause).filter(matters).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '\'' | '’'))
        .filter(|word| !word.is_empty())
}

/// What only a reviewer would say that it cannot read.
pub(super) const THE_DIFF: &[&str] = &["diff", "patch"];
/// These may also be what the program under review cannot read.
pub(super) const THE_WORK: &[&str] = &[
    "change",
    "changes",
    "code",
    "diff",
    "file",
    "files",
    "patch",
    "repository",
];
const UNABLE: &[&str] = &[
    "cannot",
    "can't",
    "can’t",
    "couldn't",
    "couldn’t",
    "don't",
    "don’t",
    "failed",
    "not",
    "unable",
];
const LOOK: &[&str] = &[
    "access", "find", "inspect", "load", "open", "read", "retrieve", "review", "see", "view",
];
const LOOKED: &[&str] = &[
    "accessed",
    "accessible",
    "loaded",
    "opened",
    "read",
    "readable",
    "retrieved",
    "reviewed",
];
const LINKS: &[&str] = &[
    "able", "any", "be", "changed", "could", "git", "have", "is", "of", "provided", "the", "these",
    "this", "to", "was", "your",
];

/// The line of `prose` that says that one of `subjects` could not be read.
pub(super) fn admission<'a>(prose: &'a str, subjects: &[&str]) -> Option<&'a str> {
    prose.lines().map(str::trim).find(|line| {
        let line = line.to_lowercase();
        let words: Vec<_> = words(&line).filter(|word| !LINKS.contains(word)).collect();
        (0..words.len()).any(|at| begins_admission(&words[at..], subjects))
    })
}

fn begins_admission(words: &[&str], subjects: &[&str]) -> bool {
    match words {
        // "I did not find any code that ..." is a search that was made.
        [_, "find" | "see", _, "that" | "which" | "where", ..] => false,
        ["no", "access", work, ..] => subjects.contains(work),
        [work, "unreadable" | "inaccessible", ..] => THE_DIFF.contains(work),
        [work, unable, looked, ..] if THE_DIFF.contains(work) => {
            UNABLE.contains(unable) && LOOKED.contains(looked)
        }
        [unable, look, work, ..] => {
            UNABLE.contains(unable) && LOOK.contains(look) && subjects.contains(work)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_told_from_a_finding_that_uses_the_word() {
        for pass in [
            "F001 cleared, no finding",
            "PASS",
            "PASS: the lock is taken first",
            "AC-3 is met. No issues found.",
            "Checked the retry loop; not a finding",
        ] {
            assert!(reports_a_pass(pass), "{pass}");
        }
        for finding in [
            "The tests pass even when the server is down",
            "AC-1 passes, but only on Linux",
            "`pass` swallows the exception",
            "The password is logged",
            "On a crash the script prints: no issues found",
            "AC-2 is not met",
            "AC-1 is met. AC-2 has no code at all",
            "AC-1",
        ] {
            assert!(!reports_a_pass(finding), "{finding}");
        }
    }

    #[test]
    fn failing_to_look_is_told_from_finding_nothing() {
        for excuse in [
            "I cannot read the diff, no issues found",
            "I was not able to open any of the files.",
            "The diff could not be read. No issues.",
            "I don't have access to the provided diff",
            "No access to the repository",
            "The patch is unreadable",
        ] {
            assert_eq!(admission(excuse, THE_WORK), Some(excuse));
        }
        for result in [
            "I cannot see any issues in the diff.",
            "I did not find any code that breaks AC-1.",
            "It warns when the file cannot be read.",
        ] {
            assert_eq!(admission(result, THE_WORK), None);
        }
    }
}
