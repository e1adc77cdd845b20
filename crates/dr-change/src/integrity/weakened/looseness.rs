//! How one assertion compares with the one that it replaces.

use crate::syntax::check::{Check, Strength};
use crate::syntax::token::{Token, holds, is_among, is_value, literals, tokens};
use crate::syntax::tree::Node;

const ASSIGNMENTS: &[&str] = &[
    "assignment",
    "variable_declarator",
    "let_declaration",
    "short_var_declaration",
];

/// `check` with the variables of `body` spelt out, so that `x = f(); assert x` is about `f()`.
pub(super) fn spelt_out<'a>(check: &Check<'a>, body: Node<'a>) -> Check<'a> {
    let earlier = body
        .walk()
        .take_while(|&node| node != check.node)
        .filter(|node| node.is(ASSIGNMENTS));
    let earlier = Vec::from_iter(earlier);
    let value_of = |name: &str| {
        let last = earlier.iter().rfind(|node| {
            node.children()
                .next()
                .is_some_and(|left| left.text() == name)
        })?;
        last.field("right").or(last.field("value")).map(tokens)
    };
    let spell = |side: &[Token<'a>]| {
        let parts = (0..side.len()).flat_map(|at| {
            let variable = side[at]
                .name()
                .filter(|_| at == 0 || !side[at - 1].is(&["."]));
            variable
                .and_then(value_of)
                .unwrap_or_else(|| vec![side[at]])
        });
        Vec::from_iter(parts)
    };
    // Twice, for `want = got`.
    let [subject, expected] = [&check.subject, &check.expected].map(|side| spell(&spell(side)));
    let is_circular = check.strength == Strength::Exact && subject == expected;
    Check::new(
        check.node,
        if is_circular {
            Strength::Weak
        } else {
            check.strength
        },
        &subject,
        &expected,
    )
}

pub(super) fn is_about<'a>(after: &Check<'a>, before: &Check<'a>) -> bool {
    let is_part = !after.subject.is_empty()
        && before.subject.starts_with(&after.subject)
        && matches!(after.strength, Strength::Weak | Strength::Truthy);
    is_part || holds(&after.subject, &before.subject) || holds(&after.expected, &before.subject)
}

pub(super) fn is_looser<'a>(after: &Check<'a>, before: &Check<'a>) -> bool {
    use Strength::{AtLeast, AtMost, Exact, Near, Partial, Truthy, Vacuous, Weak};
    let is_same_subject = after.subject == before.subject;
    // `x == True` and `x` say the same.
    let expects_yes_or_no = matches!(before.expected[..], [Token::Constant(_)] | []);
    let measures = |check: &Check<'_>| {
        check
            .subject
            .iter()
            .filter(|token| is_among(token.text(), "len length type typeof bool"))
            .count()
    };
    let bounds = bound(after).zip(bound(before)).filter(|_| is_same_subject);
    match (before.strength, after.strength) {
        (_, Vacuous) => true,
        (Exact, Exact) => {
            measures(after) > measures(before) && literals(&before.expected).next().is_some()
        }
        (Exact | Near(_), Truthy) => {
            !expects_yes_or_no && before.subject.starts_with(&after.subject)
        }
        (Exact, Weak) => {
            !expects_yes_or_no || before.subject.len() > after.subject.len() || is_same_subject
        }
        (Exact, Partial) => {
            !expects_yes_or_no
                || after.subject.iter().any(|token| token.is(&["or", "||"]))
                || holds(&after.expected, &before.expected)
        }
        (Exact, AtLeast | AtMost | Near(_)) | (Near(_) | Partial | AtLeast | AtMost, Weak) => true,
        (Truthy, Weak) => is_same_subject,
        (Truthy, Partial) => after.subject.iter().any(|token| token.is(&["or", "||"])),
        (Near(before), Near(after)) => after > before,
        (AtLeast, AtLeast) => bounds.is_some_and(|(after, before)| after < before),
        (AtMost, AtMost) => bounds.is_some_and(|(after, before)| after > before),
        _ => false,
    }
}

fn bound(check: &Check<'_>) -> Option<f64> {
    match check.expected[..] {
        [number] => number.number(),
        [Token::Mark("-"), number] => number.number().map(|number| -number),
        _ => None,
    }
}

pub(super) fn expects_another_value<'a>(after: &Check<'a>, before: &Check<'a>) -> bool {
    let (now, then) = approximated(after)
        .zip(approximated(before))
        .unwrap_or((&after.expected[..], &before.expected[..]));
    let value = |expected: &[Token<'a>]| {
        let parts = expected
            .iter()
            .filter(|token| token.is_literal() || token.is(&["-"]));
        Vec::from_iter(parts.map(|token| {
            token
                .number()
                .map_or(token.text().replace('\\', ""), |number| number.to_string())
        }))
    };
    after.subject == before.subject
        && after.strength == before.strength
        && matches!(after.strength, Strength::Exact | Strength::Near(_))
        && is_value(now)
        && is_value(then)
        && value(now) != value(then)
}

/// What `approx` is given, up to its tolerance.
fn approximated<'c, 'a>(check: &'c Check<'a>) -> Option<&'c [Token<'a>]> {
    let mut parts = check.expected.split(|token| token.name() == Some("approx"));
    let given = parts.nth(1)?;
    given
        .split(|token| matches!(token.name(), Some("abs" | "rel")))
        .next()
}
