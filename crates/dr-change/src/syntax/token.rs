//! Code as a list of tokens, which layout, comments and the style of quotes do not affect.

use super::tree::Node;

const STRINGS: &[&str] = &[
    "string",
    "template_string",
    "string_literal",
    "raw_string_literal",
    "interpreted_string_literal",
    "char_literal",
    "rune_literal",
    "regex",
];
const NUMBERS: &[&str] = &[
    "integer",
    "float",
    "number",
    "integer_literal",
    "float_literal",
    "int_literal",
];
const TRUE: &[&str] = &["true", "True"];
const NOTHING: &[&str] = &["false", "False", "None", "nil", "null", "undefined"];
/// Names that only wrap a value.
const WRAPPERS: &[&str] = &[
    "Ok",
    "Some",
    "vec",
    "String",
    "from",
    "to_string",
    "to_owned",
    "into",
    "string",
    "int",
    "float64",
    "Decimal",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    /// A string's content, without its quotes.
    Text(&'a str),
    Number(&'a str),
    /// `true`, `None`, `nil` and their like.
    Constant(&'a str),
    /// A keyword or punctuation.
    Mark(&'a str),
}

impl<'a> Token<'a> {
    pub(crate) fn text(self) -> &'a str {
        let (Self::Name(text)
        | Self::Text(text)
        | Self::Number(text)
        | Self::Constant(text)
        | Self::Mark(text)) = self;
        text
    }

    pub(crate) fn is(self, marks: &[&str]) -> bool {
        matches!(self, Self::Mark(mark) if marks.contains(&mark))
    }

    pub(crate) fn name(self) -> Option<&'a str> {
        matches!(self, Self::Name(_)).then(|| self.text())
    }

    pub(crate) fn number(self) -> Option<f64> {
        matches!(self, Self::Number(_)).then(|| self.text().replace('_', "").parse().ok())?
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Self::Text(_) | Self::Number(_) | Self::Constant(_))
    }

    /// Whether it is a value that any code may hold, and so tells nothing apart.
    pub(crate) fn is_commonplace(self) -> bool {
        match self {
            Self::Text(text) => text.trim().is_empty(),
            Self::Number(_) => self
                .number()
                .is_some_and(|number| number == 0.0 || number == 1.0),
            _ => true,
        }
    }
}

pub(crate) fn is_string(node: Node<'_>) -> bool {
    node.is(STRINGS)
}

/// A string's content, as it is written.
pub(crate) fn unquote(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    text.trim_matches('#').trim_matches(['"', '\'', '`'])
}

pub(crate) fn tokens(node: Node<'_>) -> Vec<Token<'_>> {
    tokens_without(node, |_| false)
}

pub(crate) fn tokens_without<'a>(
    node: Node<'a>,
    is_left_out: impl Fn(Node<'a>) -> bool,
) -> Vec<Token<'a>> {
    let is_dropped = |node: Node<'a>| node.is_comment() || is_left_out(node);
    let mut tokens = Vec::<Token<'a>>::new();
    for node in node.walk_until(|node| is_string(node) || is_dropped(node)) {
        let text = node.text();
        let token = match text {
            _ if !(node.is_leaf() || is_string(node)) || is_dropped(node) => continue,
            _ if is_string(node) => Token::Text(unquote(text)),
            "" | ";" | "\n" | "\\\n" => continue,
            _ if node.is(NUMBERS) => Token::Number(text),
            _ if TRUE.contains(&text) || NOTHING.contains(&text) => Token::Constant(text),
            _ if node.is_named() => Token::Name(text),
            _ => Token::Mark(text),
        };
        if token.is(&[")", "]", "}"]) {
            tokens.pop_if(|last| last.is(&[","]));
        }
        tokens.push(token);
        if is_string(node) {
            // The variables of a template.
            let variables = node
                .walk()
                .filter(|inner| inner.is(&["identifier", "this"]));
            tokens.extend(variables.map(|variable| Token::Name(variable.text())));
        }
    }
    tokens
}

/// The tokens that no bracket encloses, with their positions.
pub(crate) fn outermost<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = (usize, Token<'a>)> {
    let (mut depth, mut angles) = (0_usize, 0_usize);
    (0..)
        .zip(tokens.iter().copied())
        .filter(move |&(at, token)| {
            let was_outside = depth + angles == 0;
            match token {
                Token::Mark("(" | "[" | "{") => depth += 1,
                Token::Mark(")" | "]" | "}") => depth = depth.saturating_sub(1),
                // Rust's `::<T>`.
                Token::Mark("<") if angles > 0 || (at > 0 && tokens[at - 1].is(&["::"])) => {
                    angles += 1
                }
                Token::Mark(mark @ (">" | ">>")) => angles = angles.saturating_sub(mark.len()),
                _ => {}
            }
            was_outside && depth + angles == 0
        })
}

/// `tokens` cut at each of `marks` that no bracket encloses.
pub(crate) fn split<'t, 'a>(tokens: &'t [Token<'a>], marks: &[&str]) -> Vec<&'t [Token<'a>]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in outermost(tokens).filter(|(_, token)| token.is(marks)) {
        parts.push(&tokens[start..at]);
        start = at + 1;
    }
    parts.push(&tokens[start..]);
    parts
}

/// `tokens` without parentheses around the whole.
pub(crate) fn unwrapped<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [Token::Mark("("), inner @ .., Token::Mark(")")] = tokens {
        let mut depth = 0;
        let closes_early = inner.iter().any(|token| {
            depth += i32::from(token.is(&["("])) - i32::from(token.is(&[")"]));
            depth < 0
        });
        if closes_early {
            break;
        }
        tokens = inner;
    }
    tokens
}

/// Whether `tokens` spell a value out, and compute nothing.
pub(crate) fn is_value(tokens: &[Token<'_>]) -> bool {
    let is_key = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is(&[":"]));
    let is_part = |(at, token): (usize, &Token<'_>)| match token {
        Token::Name(name) => WRAPPERS.contains(name) || is_key(at),

        _ => true,
    };
    !tokens.is_empty() && tokens.iter().enumerate().all(is_part)
}

/// The truth of a condition that is the same on every run.
pub(crate) fn constant_truth(tokens: &[Token<'_>]) -> Option<bool> {
    match unwrapped(tokens) {
        [Token::Constant(text)] => Some(TRUE.contains(text)),
        [number @ Token::Number(_)] => Some(number.number() != Some(0.0)),
        [Token::Text(text)] => Some(!text.is_empty()),
        [Token::Mark("!" | "not"), value] => constant_truth(&[*value]).map(|truth| !truth),
        _ => None,
    }
}

pub(crate) fn literals<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = Token<'a>> {
    tokens.iter().copied().filter(|token| token.is_literal())
}

/// The names of what `tokens` call.
pub(crate) fn callees<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let calls = tokens.windows(2).filter(|pair| pair[1].is(&["("]));
    calls.filter_map(|pair| pair[0].name())
}

pub(crate) fn holds<'a>(tokens: &[Token<'a>], part: &[Token<'a>]) -> bool {
    !part.is_empty() && tokens.windows(part.len()).any(|window| window == part)
}

/// Whether `text` holds any of the space-separated `words`, in any letter case. A `_` in a word
/// stands for a space or a `_`.
pub(crate) fn mentions(text: &str, words: &str) -> bool {
    let text = text.to_lowercase().replace(' ', "_");
    words.split_whitespace().any(|word| text.contains(word))
}

/// Whether `word` is one of the space-separated `words`.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|one| one == word)
}
