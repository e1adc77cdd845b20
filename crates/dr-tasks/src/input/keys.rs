//! The words that a task file may use.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Id,
    Name,
    Description,
    Scope,
    Tests,
    Priority,
    DependsOn,
    Accept,
}

pub(super) fn normal(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', ' '], "_")
}

pub(super) fn field(key: &str) -> Option<Field> {
    Some(match key {
        "id" => Field::Id,
        "name" | "title" | "task" => Field::Name,
        "description" | "prompt" => Field::Description,
        "scope" => Field::Scope,
        "tests" | "verify" | "validation_cmd" => Field::Tests,
        "priority" => Field::Priority,
        "depends_on" | "dependson" | "dependencies" | "needs" => Field::DependsOn,
        "accept" => Field::Accept,
        _ => return None,
    })
}

/// The title under which another tool's key is added to a task's description.
pub(super) fn detail_title(key: &str) -> Option<&'static str> {
    Some(match key.replace('_', "").as_str() {
        "details" => "Details",
        "acceptancecriteria" => "Acceptance criteria",
        "teststrategy" => "How to test it",
        "steps" | "subtasks" => "Steps",
        _ => return None,
    })
}

/// The guard that an unknown key was probably meant to be.
pub(super) fn near_guard(key: &str) -> Option<&'static str> {
    let spellings = [
        ("scope", "scope"),
        ("tests", "tests"),
        ("test", "tests"),
        ("verify", "tests"),
        ("validation", "tests"),
        ("validate", "tests"),
        ("validation_cmd", "tests"),
    ];
    let is_near = |spelling: &str| {
        let is_part = key.split('_').any(|word| word == spelling);
        let is_joined = (key.strip_prefix(spelling))
            .is_some_and(|rest| matches!(rest, "cmd" | "command" | "ing"));
        // One slip away from `test` are everyday words: text, best, rest.
        let is_slip = spelling != "test"
            && key.len() <= spelling.len() + 4
            && strsim::damerau_levenshtein(key, spelling) == 1;
        is_part || is_joined || is_slip
    };
    let near = spellings.into_iter().find(|(word, _)| is_near(word));
    near.map(|(_, guard)| guard)
}

pub(super) fn priority(text: &str) -> Option<i64> {
    match text.trim().to_lowercase().as_str() {
        "critical" => Some(200),
        "high" => Some(100),
        "medium" | "" => Some(0),
        "low" => Some(-100),
        number => number.parse().ok(),
    }
}
