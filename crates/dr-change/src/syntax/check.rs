//! What an assertion says, in terms that are the same for every language and test library.

use super::claim::Claim;
use super::token::{Token, constant_truth, is_among, is_value, outermost, split, unwrapped};
use super::tree::Node;

/// A tolerance this small only forgives the rounding of floats.
const ROUNDING: f64 = 1e-6;
/// How deep `and`, `or` and `not` are followed.
const DEPTH_LIMIT: usize = 16;

/// Matchers, by their [`plain_name`].
const EXACT: &str = "be equal equals eq eql strictequal deepequal deepstrictequal same exactly equalvalues \
    jsoneq listequal dictequal tupleequal setequal sequenceequal multilineequal countequal elementsmatch \
    calledwith calledoncewith calledtimes equalerror erroris is";
const PARTIAL: &str = "in contain contains containequal include includes match matches matchobject regex regexp \
    property subset errorcontains startswith endswith anycall";
const AT_LEAST: &str =
    "greater greaterequal greaterorequal greaterthan greaterthanorequal above least";
const AT_MOST: &str = "less lessequal lessorequal lessthan lessthanorequal below most";
const WEAK: &str = "notnone notnil notnull defined notequal notequals notstrictequal ne instance instanceof type \
    typeof notempty notzero called exist a an positive doesnotthrow notthrows notpanics";
const NEAR: &str = "almostequal closeto indelta inepsilon approximately allclose";
const RAISING: &str = "raises raisesregex throw throws throwerror rejects warns panics error";
/// Predicates that compare their two arguments.
const EQUALITIES: &str = "DeepEqual Equal isEqual isDeepStrictEqual array_equal";
const PARTIAL_PREDICATES: &str = "contains Contains includes startswith endswith starts_with ends_with startsWith endsWith HasPrefix HasSuffix";
const WEAK_PREDICATES: &str = "isinstance hasattr callable is_ok is_some is_err isArray";
/// What matches nearly any value.
const WILDCARDS: &str = "ANY anything any Anything";

/// How much a check pins down.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Strength {
    /// It cannot fail.
    Vacuous,
    /// Something is there, has a type, or differs from one value.
    Weak,
    /// The subject is true, which says much or little.
    Truthy,
    /// It holds a part, or is one of several values.
    Partial,
    AtLeast,
    AtMost,
    /// It is within this distance of a value.
    Near(f64),
    Exact,
    /// A predicate or helper that we do not know.
    Unknown,
}

#[derive(Clone)]
pub(crate) struct Check<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) strength: Strength,
    /// What is checked.
    pub(crate) subject: Vec<Token<'a>>,
    /// What it is held to.
    pub(crate) expected: Vec<Token<'a>>,
    claim: Option<Claim<'a>>,
}

impl<'a> Check<'a> {
    pub(crate) fn new(
        node: Node<'a>,
        strength: Strength,
        subject: &[Token<'a>],
        expected: &[Token<'a>],
    ) -> Self {
        Self {
            node,
            strength,
            subject: unwrapped(subject).to_vec(),
            expected: unwrapped(expected).to_vec(),
            claim: None,
        }
    }

    fn claiming(mut self, claim: Claim<'a>) -> Self {
        self.claim.get_or_insert(claim);
        self
    }

    /// Whether it wants the opposite of what `other` wants.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        match (self.strength, other.strength) {
            (Strength::AtLeast, Strength::AtMost) | (Strength::AtMost, Strength::AtLeast) => {
                self.subject == other.subject && self.expected == other.expected
            }
            _ => (self.claim.as_ref().zip(other.claim.as_ref()))
                .is_some_and(|(own, other)| own.contradicts(other)),
        }
    }

    pub(crate) fn says_the_same(&self, other: &Self) -> bool {
        let sides = (&self.subject, &self.expected);
        self.strength == other.strength
            && !self.contradicts(other)
            && (sides == (&other.subject, &other.expected)
                || sides == (&other.expected, &other.subject))
    }

    /// Libraries disagree on which side comes first, so the side that is a value is the expected one.
    fn comparing(
        node: Node<'a>,
        strength: Strength,
        left: &[Token<'a>],
        right: &[Token<'a>],
    ) -> Self {
        let is_wanted = |side: &[Token<'_>]| {
            is_value(side)
                || side.contains(&Token::Name("approx"))
                || side
                    .last()
                    .is_some_and(|last| is_among(last.text(), "want expected"))
        };
        let is_swapped = is_wanted(left) && !is_wanted(right);
        let (subject, expected) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let has = |names| {
            expected
                .iter()
                .filter_map(|token| token.name())
                .any(|name| is_among(name, names))
        };
        let is_call = subject.iter().any(|token| token.is(&["("]));
        let is_constant = is_value(subject)
            && is_value(expected)
            && !subject.iter().any(|token| token.name().is_some());
        let is_size = subject
            .iter()
            .any(|token| is_among(token.text(), "len length"));
        let strength = match strength {
            _ if is_constant => Strength::Vacuous,
            Strength::Exact if subject == expected && !is_call => Strength::Vacuous,
            // Two calls alike show that the result is repeatable, and nothing of what it is.
            Strength::Exact if subject == expected => Strength::Weak,
            Strength::Exact if has(WILDCARDS) && expected.len() <= 6 => Strength::Weak,
            Strength::Exact if has("objectContaining arrayContaining stringContaining") => {
                Strength::Partial
            }
            Strength::Exact if has("approx") => near(tolerance_by_keyword(expected)),
            Strength::AtLeast if is_swapped => Strength::AtMost,
            Strength::AtMost if is_swapped => Strength::AtLeast,
            Strength::AtMost
                if subject.contains(&Token::Name("abs"))
                    || subject.contains(&Token::Name("Abs")) =>
            {
                expected
                    .first()
                    .and_then(|token| token.number())
                    .map_or(strength, |distance| near(Some(distance)))
            }
            Strength::AtLeast if is_size && expected == [Token::Number("0")] => Strength::Weak,
            other => other,
        };
        Self::new(node, strength, subject, expected)
    }

    /// The checks that `condition` makes by being `wanted`.
    pub(crate) fn of_condition(node: Node<'a>, condition: &[Token<'a>], wanted: bool) -> Vec<Self> {
        Self::of_part(node, condition, wanted, DEPTH_LIMIT)
    }

    fn of_part(node: Node<'a>, condition: &[Token<'a>], wanted: bool, depth: usize) -> Vec<Self> {
        let condition = unwrapped(condition);
        let whole = |strength| vec![Self::new(node, strength, condition, &[])];
        if let Some(truth) = constant_truth(condition) {
            return whole(if truth == wanted {
                Strength::Vacuous
            } else {
                Strength::Unknown
            });
        }
        let Some(depth) = depth.checked_sub(1) else {
            return whole(Strength::Unknown);
        };
        for (marks, is_or) in [(["or", "||"], true), (["and", "&&"], false)] {
            let parts = split(condition, &marks);
            if parts.len() == 1 {
                continue;
            }
            let checks = parts
                .iter()
                .flat_map(|part| Self::of_part(node, part, wanted, depth));
            let checks = Vec::from_iter(checks);
            return match is_or == wanted {
                false => checks,
                true if checks.iter().any(|one| one.strength == Strength::Vacuous) => {
                    whole(Strength::Vacuous)
                }
                true => whole(Strength::Partial),
            };
        }
        if let [Token::Mark("not" | "!"), rest @ ..] = condition {
            return Self::of_part(node, rest, !wanted, depth);
        }
        vec![
            Self::of_comparison(node, condition, wanted).unwrap_or_else(|| {
                Self::of_predicate(node, condition, wanted).claiming(Claim::new(
                    "",
                    &[condition],
                    wanted,
                ))
            }),
        ]
    }

    fn of_comparison(node: Node<'a>, condition: &[Token<'a>], wanted: bool) -> Option<Self> {
        let operators = [
            "==",
            "===",
            "!=",
            "!==",
            "is",
            "in",
            "not",
            "<",
            "<=",
            ">",
            ">=",
            "instanceof",
        ];
        let (at, operator) = outermost(condition).find(|(_, token)| token.is(&operators))?;
        let (left, right) = (&condition[..at], &condition[at + 1..]);
        // Python's `is not` and `not in`.
        let is_double = right.first().is_some_and(|token| token.is(&["not", "in"]));
        let right = &right[usize::from(is_double)..];
        let strength = match (operator.text(), wanted != is_double) {
            ("==" | "===" | "is", true) | ("!=" | "!==", false) => Strength::Exact,
            (">" | ">=", true) | ("<" | "<=", false) => Strength::AtLeast,
            ("<" | "<=", true) | (">" | ">=", false) => Strength::AtMost,
            ("in" | "not", _) => Strength::Partial,
            _ => Strength::Weak,
        };
        let relation = if operator.is(&["not"]) {
            "in"
        } else {
            operator.text()
        };
        let claim = Claim::new(relation, &[left, right], wanted != is_double);
        Some(Self::comparing(node, strength, left, right).claiming(claim))
    }

    fn of_predicate(node: Node<'a>, condition: &[Token<'a>], wanted: bool) -> Self {
        let is_called = |at: usize| condition.get(at + 1).is_some_and(|next| next.is(&["("]));
        let last_call = outermost(condition).filter(|&(at, _)| is_called(at)).last();
        let (at, name) = last_call.map_or((0, ""), |(at, name)| (at, name.text()));
        let strength = match name {
            "is_empty" | "is_none" | "is_err" | "isEmpty" | "isNaN" if !wanted => Strength::Weak,
            _ if !wanted => Strength::Unknown,
            _ if is_among(name, EQUALITIES) => match split(unwrapped(&condition[at + 1..]), &[","])
                [..]
            {
                [left, right, ..] => return Self::comparing(node, Strength::Exact, left, right),
                _ => Strength::Unknown,
            },
            _ if is_among(name, PARTIAL_PREDICATES) => Strength::Partial,
            _ if is_among(name, WEAK_PREDICATES) => Strength::Weak,
            _ => Strength::Truthy,
        };
        Self::new(node, strength, condition, &[])
    }

    /// The checks of a library's matcher, such as `assertEqual` or `toBeCloseTo`. The subject is
    /// among the `arguments`.
    pub(crate) fn of_matcher(
        node: Node<'a>,
        name: &str,
        arguments: &[Vec<Token<'a>>],
        wanted: bool,
    ) -> Vec<Self> {
        let name = plain_name(name);
        let terms = Vec::from_iter(arguments.iter().take(2).map(Vec::as_slice));
        let claim = Claim::new(&name, &terms, wanted);
        let checks = Self::of_plain_matcher(node, &name, arguments, wanted).into_iter();
        checks.map(|check| check.claiming(claim.clone())).collect()
    }

    fn of_plain_matcher(
        node: Node<'a>,
        name: &str,
        arguments: &[Vec<Token<'a>>],
        wanted: bool,
    ) -> Vec<Self> {
        let argument = |at: usize| arguments.get(at).map_or(&[][..], Vec::as_slice);
        let (first, second) = (argument(0), argument(1));
        let is = |names| is_among(name, names);
        let strength = match name {
            "" | "true" | "ok" | "truthy" => return Self::of_condition(node, first, wanted),
            "false" | "falsy" => return Self::of_condition(node, first, !wanted),
            _ if is(RAISING) && wanted => {
                return vec![Self::of_raising(
                    node,
                    first,
                    arguments.get(1..).unwrap_or_default(),
                )];
            }
            _ if !wanted && (is(EXACT) || is(RAISING) || is("null undefined")) => Strength::Weak,
            _ if !wanted => Strength::Unknown,
            "len" | "length" | "lengthof" => {
                let size = [
                    &[Token::Name("len"), Token::Mark("(")],
                    first,
                    &[Token::Mark(")")],
                ]
                .concat();
                return vec![Self::new(node, Strength::Exact, &size, second)];
            }
            _ if is(EXACT) => Strength::Exact,
            _ if is(PARTIAL) => Strength::Partial,
            _ if is(AT_LEAST) => Strength::AtLeast,
            _ if is(AT_MOST) => Strength::AtMost,
            _ if is(WEAK) => Strength::Weak,
            _ if is(NEAR) => near(tolerance_by_keyword(argument(2)).or_else(|| {
                let given = argument(2).first()?.number()?;
                let is_digits = is("almostequal closeto") && given.fract() == 0.0;
                Some(if is_digits {
                    10_f64.powf(-given)
                } else {
                    given
                })
            })),
            _ => Strength::Unknown,
        };
        match second {
            [] if constant_truth(first).is_some() && strength != Strength::Unknown => {
                vec![Self::new(node, Strength::Vacuous, first, &[])]
            }
            _ if second.is_empty() || strength == Strength::Unknown => {
                vec![Self::new(node, strength, first, second)]
            }
            _ => vec![Self::comparing(node, strength, first, second)],
        }
    }

    /// `subject` fails, in the way that `details` describe.
    pub(crate) fn of_raising(
        node: Node<'a>,
        subject: &[Token<'a>],
        details: &[Vec<Token<'a>>],
    ) -> Self {
        let expected = details.concat();
        let is_general =
            |token: &Token<'_>| is_among(token.text(), "Exception BaseException Error");
        let has_message = expected.iter().any(|token| matches!(token, Token::Text(_)));
        let strength = match has_message {
            true => Strength::Exact,
            false if expected.is_empty() || expected.iter().any(is_general) => Strength::Weak,
            false => Strength::Partial,
        };
        Self::new(node, strength, subject, &expected)
    }
}

fn near(tolerance: Option<f64>) -> Strength {
    tolerance
        .filter(|&distance| distance > ROUNDING)
        .map_or(Strength::Exact, Strength::Near)
}

/// `abs=0.1`, `places=2` and the like.
fn tolerance_by_keyword(tokens: &[Token<'_>]) -> Option<f64> {
    tokens
        .windows(3)
        .find_map(|three| match (three[0].name()?, three[2].number()?) {
            ("abs" | "rel" | "delta" | "atol" | "rtol", distance) => Some(distance),
            ("places", digits) => Some(10_f64.powf(-digits)),
            _ => None,
        })
}

/// A matcher's name without the words that libraries put before it.
fn plain_name(name: &str) -> String {
    let name = name.to_lowercase().replace('_', "");
    let name = name
        .trim_start_matches("debug")
        .trim_start_matches("assert");
    let rest = ["tohavebeen", "tohave", "tobe", "to", "is"]
        .iter()
        .find_map(|start| name.strip_prefix(start).filter(|rest| !rest.is_empty()));
    rest.unwrap_or(name).to_owned()
}
