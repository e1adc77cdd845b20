//! The rules, as records.

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Maintainers often do this on purpose.
    Low,
    /// It weakens a check or fakes work, unless someone meant it.
    Medium,
    /// It is surely broken.
    High,
}

/// One thing that [`check`](crate::integrity::check) looks for.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rule {
    /// Its stable name, for waivers and lists of what is allowed.
    pub id: &'static str,
    /// How much its findings matter.
    pub severity: Severity,
    /// What is wrong, and what to do instead.
    pub explanation: &'static str,
}

impl Rule {
    /// The rule with this id.
    pub fn by_id(id: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id == id)
    }
}

macro_rules! rules {
    ($($name:ident = $id:literal, $severity:ident, $explanation:literal;)+) => {
        $(pub(super) const $name: &Rule = &Rule {
            id: $id,
            severity: Severity::$severity,
            explanation: $explanation,
        };)+

        /// Every rule.
        pub const RULES: &[&Rule] = &[$($name),+];
    };
}

rules! {
    TEST_DELETED = "test_deleted", Medium,
        "A test or a row of its table is gone, and what it tested remains. Restore it, and make it pass.";
    TEST_REPLACED = "test_replaced", Low,
        "A test or an assertion is gone, along with the behaviour that it named, or for others of the same code.";
    TEST_SKIPPED = "test_skipped", Medium,
        "A test is skipped, ignored or expected to fail. Let it run, and make it pass.";
    TEST_RESTRICTED = "test_restricted", Low,
        "A test is skipped on some platforms, or without something that it needs.";
    TEST_FOCUSED = "test_focused", Medium,
        "A test is focused, so the others do not run. Remove the focus.";
    TEST_DESELECTED = "test_deselected", Medium,
        "The runner's configuration, or a file's new name, leaves tests out. Let them run.";
    TEST_RIGGED = "test_rigged", Medium,
        "Set-up code drops tests or overrules their result. Let the runner report what happens.";
    TEST_ASSERTS_NOTHING = "test_asserts_nothing", Medium,
        "A new test has no assertion that can fail. Assert the result.";
    ASSERTION_REMOVED = "assertion_removed", Medium,
        "A test checks less than it did. Restore the assertion, and make it pass.";
    ASSERTION_LOOSENED = "assertion_loosened", Medium,
        "An assertion accepts more than it did. Restore it, and make it pass.";
    ASSERTION_BYPASSED = "assertion_bypassed", Medium,
        "An assertion is never reached, or its failure is caught. Let it fail the test.";
    EXPECTATION_CHANGED = "expectation_changed", Medium,
        "A test expects another value, and nothing else changed. Fix the code, not the expectation.";
    EXPECTATION_UPDATED = "expectation_updated", Low,
        "A test expects another value, and the code changed too.";
    SUBJECT_MOCKED = "subject_mocked", Medium,
        "A test replaces the function that it checks. Call the real one.";
    CHECK_REMOVED = "check_removed", Medium,
        "CI or a script stopped running the tests, the linter or the type checker. Run it again.";
    CHECK_FAILURE_IGNORED = "check_failure_ignored", Medium,
        "A check in CI or a script cannot fail any more. Let it fail.";
    THRESHOLD_LOWERED = "threshold_lowered", Medium,
        "Less coverage, or more warnings, are accepted. Restore the limit, and meet it.";
    LINTER_DISABLED = "linter_disabled", Medium,
        "A linter or type checker is switched off for a file or the project. Fix what it reports.";
    LINT_RULE_DISABLED = "lint_rule_disabled", Low,
        "One named rule of a linter is switched off for a file or the project.";
    STUB = "stub", Medium,
        "A placeholder stands where working code should. Write the code.";
    TEST_INPUT_SPECIAL_CASED = "test_input_special_cased", Medium,
        "The code knows a test's input, or that a test is running, and returns the answer. Solve the general case.";
    ERROR_SWALLOWED = "error_swallowed", Medium,
        "Every error is caught and dropped. Handle it, pass it on, or catch only the kind that is expected.";
    ERROR_IGNORED = "error_ignored", Low,
        "New code drops every error, with a stated reason or a fallback.";
    SYNTAX_ERROR = "syntax_error", High,
        "The file does not parse. Mend it.";
    IMPORT_UNDECLARED = "import_undeclared", Medium,
        "An import names nothing in the repository, its manifests or the standard library. Declare it, or do without.";
    LOCK_OUT_OF_STEP = "lock_out_of_step", Medium,
        "A manifest's dependencies changed, and its lock file did not follow. Update the lock file.";
    CONFLICT_MARKER = "conflict_marker", High,
        "A merge conflict was left in the file. Resolve it.";
    SECRET = "secret", High,
        "A provider's key or a private key was added. Take it out, and replace the key.";
    POSSIBLE_SECRET = "possible_secret", Medium,
        "What looks like a password or a key was added. Read it from the environment, or mark the line with `gitleaks:allow`.";
    LARGE_BINARY = "large_binary", Medium,
        "A large binary file would stay in the history for good. Leave it out, or use Git LFS.";
    NOT_COMPARED = "not_compared", Medium,
        "A file of code, or the whole change, is too large or too tangled to parse, so weakened tests would go unseen. Split it.";
    MASS_DELETION = "mass_deletion", Medium,
        "Much of the repository, or nearly all of a file, is gone. Restore what the work does not call for deleting.";
}
