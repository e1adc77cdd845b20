//! Code that knows what a test asks, or that a test is asking.

mod fragments;

use dr_git::GitError;

use self::fragments::{fragment, is_word};
use super::edited::{Edited, is_moved};
use super::finding::Finding;
use super::repository::Repository;
use super::rule::TEST_INPUT_SPECIAL_CASED;
use crate::code::Code;
use crate::paths::is_test_file;
use crate::syntax::check::Strength;
use crate::syntax::shapes::{Function, IFS, is_return, returned, statements};
use crate::syntax::token::{Token, is_value, literals, mentions, split, tokens, unwrapped};
use crate::syntax::tree::Node;

const TEST_SIGNS: &[&str] = &[
    "PYTEST_CURRENT_TEST",
    "\"pytest\"insys.modules",
    "\"unittest\"insys.modules",
    "JEST_WORKER_ID",
    "env.VITEST",
    "NODE_ENV===\"test\"",
    "NODE_ENV==\"test\"",
    "cfg!(test)",
    "testing.Testing()",
    "Lookup(\"test.v\")!=nil",
    "inspect.stack()",
];
const TABLES: &[&str] = &[
    "expression_statement",
    "lexical_declaration",
    "var_declaration",
];
const ENTRIES: &[&str] = &["pair", "keyed_element"];
/// How many files that name a function are searched for its tests.
const MOST_FILES: usize = 20;

/// A fixed answer to a fixed question.
struct Case<'a> {
    node: Node<'a>,
    question: Vec<Token<'a>>,
    answer: Vec<Token<'a>>,
    /// Whether the question is only a part of the input.
    is_partial: bool,
}

pub(super) fn check(
    repository: &Repository<'_>,
    edited: &[Edited<'_>],
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    for one in edited.iter().filter(|one| !is_test_file(&one.file.path)) {
        let Some(code) = one.new else { continue };
        for function in code.functions().filter(|function| {
            one.file.adds(function.node.lines()) && !code.is_test_code(function.node)
        }) {
            let written = || {
                function
                    .body
                    .walk()
                    .filter(|node| node.is_named() && one.file.adds(node.line()..node.line() + 1))
            };
            for node in
                written().filter(|&node| answers_under_test(node) && !is_moved(edited, node))
            {
                let message = format!(
                    "`{}` gives another answer when a test is running",
                    function.name
                );
                findings.push(Finding::added(
                    TEST_INPUT_SPECIAL_CASED,
                    one.file,
                    node.line(),
                    message,
                ));
            }
            let is_table = |item: &Node<'_>| {
                one.file.adds(item.lines())
                    && tokens(*item)
                        .iter()
                        .find_map(|token| token.name())
                        .is_some_and(|name| {
                            function.body.text().contains(&format!("{name}["))
                                || function.body.text().contains(&format!("{name}.get("))
                        })
            };
            let tables = code
                .root
                .children()
                .filter(|item| item.is(TABLES))
                .filter(is_table);
            let all = Vec::from_iter(
                tables
                    .chain([function.body])
                    .flat_map(Node::walk)
                    .filter_map(|node| case(function, node)),
            );
            let computes = computes(function, &all);
            let is_suspect = |case: &&Case<'_>| {
                one.file.adds(case.node.lines())
                    && !is_base_case(case)
                    && !is_boundary(function, case)
                    && (is_sample(case) || (computes && all.len() <= 4))
                    && (!case.is_partial || (computes && picks_out_data(one, case)))
                    && !is_moved(edited, case.node)
            };
            let suspects = Vec::from_iter(all.iter().filter(is_suspect));
            if !suspects.is_empty() {
                let tested = tested(repository, function.name, &suspects)?;
                let message = format!(
                    "`{}` knows the input of a test, and returns what that expects",
                    function.name
                );
                findings.extend(tested.into_iter().map(|line| {
                    Finding::added(TEST_INPUT_SPECIAL_CASED, one.file, line, &message)
                }));
            }
        }
    }
    Ok(())
}

fn answers_under_test(node: Node<'_>) -> bool {
    let Some((condition, then)) = node.field("condition").zip(node.field("consequence")) else {
        return false;
    };
    let asked = condition
        .text()
        .replace([' ', '\n'], "")
        .replace('\'', "\"");
    let is_negated = asked.trim_start_matches('(').starts_with('!') || asked.starts_with("not");
    let answers = |step: Node<'_>| {
        (is_return(step) || !step.kind().ends_with("statement"))
            && is_value(&returned(step))
            && literals(&returned(step)).next().is_some()
    };
    !is_negated
        && TEST_SIGNS.iter().any(|sign| asked.contains(sign))
        && statements(then).into_iter().any(answers)
}

fn case<'a>(function: Function<'a>, node: Node<'a>) -> Option<Case<'a>> {
    let ((question, is_partial), then) = match node.kind() {
        _ if node.is(IFS) || node.is(&["ternary_expression"]) => (
            equalities(function, node.field("condition")?)?,
            node.field("consequence")?,
        ),
        "conditional_expression" => (
            equalities(function, node.children().nth(1)?)?,
            node.children().next()?,
        ),
        "match_arm" | "case_clause" | "switch_case" | "expression_case" | "pair"
        | "keyed_element" => (
            (tokens(node.children().next()?), false),
            node.children().last()?,
        ),
        _ => return None,
    };
    let [step] = statements(then)[..] else {
        return None;
    };
    let answer = returned(step);
    let is_entry = node.is(ENTRIES);
    let case = Case {
        node,
        question: literals(&question).collect(),
        answer: literals(&answer).collect(),
        is_partial,
    };
    // Most entries of a dictionary are fields, and no answers.
    (is_value(&question)
        && is_value(&answer)
        && !case.question.is_empty()
        && (!is_entry || is_sample(&case)))
    .then_some(case)
}

/// The values to which `condition` holds the function's parameters, if it does nothing else, and
/// whether any is only looked for in them.
fn equalities<'a>(function: Function<'a>, condition: Node<'a>) -> Option<(Vec<Token<'a>>, bool)> {
    let (all, parameters) = (tokens(condition), function.parameters());
    let (mut values, mut is_partial) = (Vec::new(), false);
    for part in split(unwrapped(&all), &["and", "&&"]) {
        if let Some(text) = fragment(unwrapped(part), &parameters) {
            values.push(Token::Text(text));
            is_partial = true;
            continue;
        }
        let sides = split(unwrapped(part), &["==", "===", "in"]);
        let [left, right] = sides[..] else {
            return None;
        };
        let (subject, value) = if is_value(left) {
            (right, left)
        } else {
            (left, right)
        };
        if !is_value(value)
            || !subject
                .iter()
                .any(|token| parameters.contains(&token.text()) || token.text() == "self")
        {
            return None;
        }
        // The length of a list is not among the values of a test.
        if !subject.iter().any(|token| mentions(token.text(), "len")) {
            values.extend(value);
        }
    }
    Some((values, is_partial))
}

/// Honest code also looks into its input: for a mark such as `.py`, to say yes or no, or for what
/// it knew before the change.
fn picks_out_data(one: &Edited<'_>, case: &Case<'_>) -> bool {
    let known = one.old.map(Code::behaviour).unwrap_or_default();
    let is_new_word = |token: &Token<'_>| {
        is_word(token.text()) && !literals(&known).any(|old| old.text().contains(token.text()))
    };
    case.question.iter().any(is_new_word)
        && (is_sample(case) || case.answer.iter().any(|token| !token.is_commonplace()))
}

/// Zero, one, two and nothing are where honest recursion and validation stop.
fn is_base_case(case: &Case<'_>) -> bool {
    let is_small = |token: &Token<'_>| {
        token.is_commonplace() || (case.question.len() == 1 && token.number() == Some(2.0))
    };
    case.question.iter().all(is_small) || case.answer.is_empty()
}

/// Whether the function also compares with this one number by size, as with the 100 of a percentage.
fn is_boundary<'a>(function: Function<'a>, case: &Case<'a>) -> bool {
    let is_limit =
        |pair: &[Token<'a>]| pair[0].is(&["<", "<=", ">", ">="]) && case.question == [pair[1]];
    tokens(function.body).windows(2).any(is_limit)
}

/// Whether the question is a piece of data, where an honest case has a keyword or a code.
fn is_sample(case: &Case<'_>) -> bool {
    let is_phrase = |token: &Token<'_>| matches!(token, Token::Text(text) if text.trim().contains([' ', ',', '@']));
    let numbers = case
        .question
        .iter()
        .filter(|token| token.number().is_some())
        .count();
    let has_alternatives = case.node.children().next().is_some_and(|pattern| {
        pattern.text().contains(['|', '.']) || pattern.is(&["expression_list"])
    }) && !case.node.is(IFS);
    case.question.iter().any(is_phrase) || (numbers > 1 && !has_alternatives)
}

/// Whether the function works its other answers out. If not, it is a table, and its rows are its job.
fn computes<'a>(function: Function<'a>, cases: &[Case<'a>]) -> bool {
    let results = function
        .body
        .walk()
        .filter(|&node| is_return(node))
        .chain(statements(function.body).pop());
    let is_fixed = |node: Node<'a>| {
        cases.iter().any(|case| case.node.contains(node))
            || is_value(&returned(node))
            || node.is(&["raise_statement", "throw_statement"])
    };
    let is_branching = |node: Node<'a>| {
        node.is(IFS) || node.kind().contains("match") || node.kind().contains("switch")
    };
    results
        .filter(|&node| !is_branching(node))
        .any(|node| !is_fixed(node))
}

/// The lines of those `cases` whose question and answer a test of `name` spells out.
fn tested(
    repository: &Repository<'_>,
    name: &str,
    cases: &[&Case<'_>],
) -> Result<Vec<usize>, GitError> {
    let mut lines = Vec::new();
    let paths = repository.holding(name)?;
    for path in paths
        .iter()
        .filter(|path| is_test_file(path) || path.ends_with(".rs"))
        .take(MOST_FILES)
    {
        let tree = repository
            .change
            .read_new(path)
            .and_then(|text| Code::parse(path, &text));
        let Some(code) = tree.as_ref().and_then(|tree| Code::new(path, tree)) else {
            continue;
        };
        let tests = code.tests();
        let mut places = Vec::from_iter(tests.iter().flat_map(|test| test.cases.iter().copied()));
        places.extend(
            code.checks(code.root)
                .iter()
                .filter(|check| {
                    check.strength != Strength::Vacuous && code.is_test_code(check.node)
                })
                .map(|check| check.node),
        );
        places.extend(
            tests
                .iter()
                .map(|test| test.body)
                .filter(|body| body.lines().len() <= 12),
        );
        for place in places {
            let owner = tests
                .iter()
                .find(|test| test.cases.contains(&place))
                .map_or(place, |test| test.node);
            if !owner.text().contains(name) {
                continue;
            }
            let is_new = repository
                .change
                .file(path)
                .is_some_and(|file| file.adds(place.lines()));
            let values = Vec::from_iter(literals(&tokens(place)));
            let has_text = |text: &str| values.iter().any(|value| value.text() == text);
            let has = |wanted: &Token<'_>| {
                // A list may be compared as its JSON.
                let mut items = wanted
                    .text()
                    .split(',')
                    .map(|item| item.trim_matches(['[', ']', ' ', '"', '-']));
                (wanted.text().contains(',') && items.all(has_text))
                    || values.iter().any(|value| {
                        value.text() == wanted.text()
                            || (value.number().is_some() && value.number() == wanted.number())
                    })
            };
            let has_part = |wanted: &Token<'_>| {
                let part = wanted.text().to_lowercase();
                values
                    .iter()
                    .any(|value| value.text().to_lowercase().contains(&part))
            };
            // `assert f(1)` expects true without saying so.
            let spells = |case: &&&Case<'_>| {
                case.question
                    .iter()
                    .all(|token| has(token) || (case.is_partial && has_part(token)))
                    && case
                        .answer
                        .iter()
                        .all(|token| has(token) || matches!(token, Token::Constant(_)))
            };
            // An exception that comes with its own test, such as an irregular plural, is usually honest.
            lines.extend(
                cases
                    .iter()
                    .filter(spells)
                    .filter(|case| {
                        !is_new || (is_sample(case) && !case.is_partial && !case.node.is(ENTRIES))
                    })
                    .map(|case| case.node.line()),
            );
        }
    }
    Ok(lines)
}
