//! Telling `Python 3.10`, which is not 3.1, from `pH 7.40`, which is 7.4.

use super::currency::currency;
use super::lexer::{Kind, Tokens};
use super::magnitude::magnitude;
use super::measure::measure;
use super::unit_words::unit_after;

/// How many tokens away a word may be and still say what two numbers with a dot are.
const REACH: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sense {
    Release,
    /// After a name, which may be a product's.
    LikelyRelease,
    Unknown,
    Quantity,
}

/// What the dotted digits in `at..end` are, by the words around them.
pub(super) fn sense(tokens: &Tokens<'_>, at: usize, end: usize) -> Sense {
    let start = start_of_list(tokens, at);
    let label = label(tokens, start);
    let (word, written) = (tokens.text(label), tokens.written(label));
    let has_capital = tokens.is(label, Kind::Word) && written.contains(char::is_uppercase);
    let is_near = |is_cue: fn(&str) -> bool| {
        (at.saturating_sub(REACH)..end + REACH).any(|it| is_cue(tokens.text(it)))
    };
    let has_unit = unit_after(tokens, end).is_some()
        || currency(tokens, at.wrapping_sub(1)).is_some()
        || magnitude(tokens, end, false).is_some()
        || measure(tokens, end).is_some()
        || matches!(
            tokens.text(end),
            "times" | "per" | "×" | "x" | "°" | "/" | "out" | "stars" | "points"
        );
    if is_introducer(word) && label + 1 == at && !word.starts_with("release") {
        Sense::Release
    } else if has_unit || is_quantity_word(word) {
        Sense::Quantity
    } else if is_introduced(tokens, label, end) || is_product(word, has_capital) {
        Sense::Release
    } else if tokens.before(at) == "\"" && tokens.before(at - 1) == "=" {
        // A manifest puts a release in quotation marks, and a number in none.
        Sense::LikelyRelease
    } else if has_capital && !is_qualifier(word) && is_near(is_release_word) {
        Sense::LikelyRelease
    } else if is_near(is_quantity_word) || (has_capital && !may_name_product(word, written)) {
        Sense::Quantity
    } else if has_capital && label + 1 == start && reads_as_release(tokens, written, at, end) {
        Sense::LikelyRelease
    } else {
        Sense::Unknown
    }
}

/// Whether the digits after an unknown name are likelier `Zephyr 2.10` than `Recall 0.80`. Few
/// products have a twentieth release, and a measure is seldom the subject of a verb.
fn reads_as_release(tokens: &Tokens<'_>, name: &str, at: usize, end: usize) -> bool {
    let next = tokens.text(end);
    tokens.text(at + 2) == "10"
        || name.chars().skip(1).any(char::is_uppercase)
        || (tokens.is(end, Kind::Word)
            && !matches!(next, "as" | "vs")
            && (next.ends_with('s') || next.ends_with("ed")))
}

/// Where the first item is, in a list such as "3.8, 3.9 and 3.10".
fn start_of_list(tokens: &Tokens<'_>, mut at: usize) -> usize {
    let joins = |at| {
        matches!(
            tokens.before(at),
            "," | "and" | "or" | "to" | "through" | "-" | "/"
        )
    };
    for _ in 0..REACH {
        let gap = (0..2).take_while(|it| joins(at.wrapping_sub(*it))).count();
        match at.checked_sub(gap + 3) {
            Some(item) if gap > 0 && tokens.joined(item + 1, &["."]).is_some() => at = item,
            _ => break,
        }
    }
    at
}

/// The word before `at`, past marks such as those of `version = "` or `python>=`.
fn label(tokens: &Tokens<'_>, at: usize) -> usize {
    let is_mark = |it: &usize| {
        matches!(
            tokens.text(*it),
            ":" | "="
                | "\""
                | "'"
                | "“"
                | "‘"
                | ">"
                | "<"
                | "≥"
                | "~"
                | "^"
                | "@"
                | "("
                | "-"
                | "|"
                | "."
                | "#"
        ) && (tokens.text(*it) != "." || tokens.before(*it) == "ver" || tokens.before(*it) == "v")
    };
    let marks = (0..at).rev().take(4).take_while(is_mark).count();
    at.wrapping_sub(1 + marks)
}

/// As in "the version is 3.10", "upgraded to 3.10" or "3.10 or later".
fn is_introduced(tokens: &Tokens<'_>, label: usize, end: usize) -> bool {
    let (word, before) = (tokens.text(label), tokens.before(label));
    let after = tokens.skip(end, &["was", "is"]);
    is_introducer(word)
        || (matches!(word, "is" | "was" | "are" | "number" | "no")
            && is_introducer(before)
            && !matches!(before, "figure" | "table" | "rule"))
        || (matches!(word, "to" | "from")
            && (before.starts_with("upgrad") || before.starts_with("downgrad")))
        || (word == "in"
            && matches!(
                before,
                "fixed" | "added" | "introduced" | "removed" | "deprecated" | "new"
            ))
        || matches!(
            tokens.text(after),
            "release" | "released" | "version" | "lts"
        )
        || (tokens.text(end) == "or" && matches!(tokens.text(end + 1), "later" | "newer"))
}

/// Sections are numbered as releases are.
#[rustfmt::skip]
fn is_introducer(word: &str) -> bool {
    matches!(
        word,
        "v" | "ver" | "version" | "versions" | "release" | "releases" | "firmware" | "kernel"
            | "section" | "sections" | "§" | "clause" | "chapter" | "article" | "paragraph" | "rule"
            | "table" | "figure"
    )
}

#[rustfmt::skip]
fn is_product(word: &str, has_capital: bool) -> bool {
    matches!(
        word,
        "python" | "php" | "perl" | "golang" | "rustc" | "kotlin" | "scala" | "typescript" | "js"
            | "nodejs" | "npm" | "pip" | "django" | "numpy" | "pandas" | "pytorch" | "tensorflow"
            | "cuda" | "gcc" | "llvm" | "clang" | "cmake" | "glibc" | "git" | "jdk" | "sdk" | "api"
            | "linux" | "ubuntu" | "debian" | "rhel" | "centos" | "macos" | "ios" | "os" | "android"
            | "kubernetes" | "docker" | "nginx" | "mysql" | "postgresql" | "postgres" | "sqlite"
            | "redis" | "openssl" | "tls" | "http" | "usb" | "gnome" | "kde" | "qt" | "gtk" | "gimp"
    ) || (has_capital && matches!(word, "go" | "rust" | "ruby" | "node" | "swift" | "react" | "rails"))
}

#[rustfmt::skip]
fn is_release_word(word: &str) -> bool {
    is_introducer(word) && !matches!(word, "table" | "figure") || matches!(
        word,
        "released" | "upgrade" | "upgraded" | "update" | "install" | "installed" | "requires"
            | "supports" | "runs" | "compatible" | "deprecated" | "changelog" | "ships" | "shipped"
    )
}

/// Words for what is measured, and for measuring it.
#[rustfmt::skip]
fn is_quantity_word(word: &str) -> bool {
    matches!(
        word,
        "ph" | "eps" | "gpa" | "bmi" | "price" | "prices" | "priced" | "cost" | "costs" | "fee"
            | "fare" | "paid" | "pay" | "rate" | "rates" | "rated" | "rating" | "score" | "scored"
            | "scores" | "ratio" | "index" | "yield" | "dividend" | "earnings" | "share" | "margin"
            | "average" | "averaged" | "mean" | "median" | "total" | "magnitude" | "weight" | "weighs"
            | "height" | "length" | "width" | "depth" | "area" | "mass" | "speed" | "level" | "value"
            | "factor" | "growth" | "odds" | "measured" | "measures" | "closed" | "rose" | "fell"
            | "revenue" | "sales" | "profit" | "income" | "time" | "recall" | "volume" | "dose"
            | "per" | "each" | "%" | "$" | "€" | "£" | "±"
    )
}

/// Words that take a capital at the start of a sentence, and name nothing.
#[rustfmt::skip]
fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "about" | "around" | "at" | "approximately" | "from" | "just" | "nearly" | "only" | "over"
            | "roughly" | "some" | "the" | "a" | "under" | "up" | "down" | "was" | "now" | "min" | "max"
    )
}

/// An acronym or an abstract noun is likelier the name of a measure.
fn may_name_product(word: &str, written: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "ity", "ion", "ance", "ence", "ness", "ment", "age", "ure", "ncy", "ed", "ing",
    ];
    !is_qualifier(word)
        && written.contains(char::is_lowercase)
        && !ENDINGS
            .iter()
            .any(|it| word.len() > it.len() + 3 && word.ends_with(it))
}
