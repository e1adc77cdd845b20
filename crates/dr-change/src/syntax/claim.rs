//! What an assertion affirms or denies, so that its opposite is known in any wording.

use super::token::Token;

/// Matchers and predicates that deny another, without a `not` in their names.
const OPPOSITES: &[(&str, &str)] = &[
    ("ne", "eq"),
    ("not", "is"),
    ("noerror", "error"),
    ("undefined", "defined"),
    ("doesnotthrow", "throws"),
    ("doesnotmatch", "match"),
    ("is_err", "is_ok"),
    ("is_none", "is_some"),
];

#[derive(Clone)]
pub(super) struct Claim<'a> {
    relation: String,
    terms: Vec<Token<'a>>,
    is_affirmed: bool,
}

impl<'a> Claim<'a> {
    /// That `relation`, an operator or the plain name of a matcher, holds for `terms`, or does not.
    pub(super) fn new(relation: &str, terms: &[&[Token<'a>]], is_affirmed: bool) -> Self {
        let denied = match relation {
            "!=" | "!==" => Some("=="),
            _ => opposite(relation).or(relation.strip_prefix("not")),
        };
        let relation = match denied.unwrap_or(relation) {
            "===" | "is" | "eq" | "equal" | "equals" => "==",
            other => other,
        };
        let mut is_affirmed = is_affirmed != denied.is_some();
        let mut terms = terms.concat();
        for term in &mut terms {
            if let Some(name) = term
                .name()
                .filter(|name| name.starts_with("is_"))
                .and_then(opposite)
            {
                *term = Token::Name(name);
                is_affirmed = !is_affirmed;
            }
        }
        Self {
            relation: relation.to_owned(),
            terms,
            is_affirmed,
        }
    }

    pub(super) fn contradicts(&self, other: &Self) -> bool {
        self.is_affirmed != other.is_affirmed
            && self.relation == other.relation
            && self.terms == other.terms
    }
}

fn opposite(name: &str) -> Option<&'static str> {
    let pair = OPPOSITES.iter().find(|(denial, _)| *denial == name);
    pair.map(|&(_, denied)| denied)
}
