//! "No" and "none", where they say that there are zero of something.

use super::decimal::Decimal;
use super::figure::{Figure, Form, Reading, Side, Standing};
use super::lexer::{Kind, Tokens};

const LONGEST_CLAUSE: usize = 12;

/// The zero that the "no" or "none" at `at` may stand for.
pub(super) fn absence(tokens: &Tokens<'_>, at: usize) -> Option<Figure> {
    let next = tokens.text(at + 1);
    let side = match tokens.text(at) {
        "no" if tokens.is(at + 1, Kind::Word) && !is_idiom(next) && tokens.before(at) != "or" => {
            Some(Side::After)
        }
        "none" if !matches!(next, "other" | "the" | "too") && tokens.before(at) != "to" => None,
        _ => return None,
    };
    if !denies_existence(tokens, at) {
        return None;
    }
    let reading = Reading::Number(Decimal::default(), None);
    let mut figure = Figure::new(tokens.bytes(at..at + 1), vec![reading]);
    figure.note_neighbours(tokens, at, at + 1);
    figure.standing = Standing::Incidental(side);
    figure.form = Form::Absence {
        is_count: side.is_none() || is_counted(tokens, at + 1),
    };
    Some(figure)
}

/// Whether the clause says that there are none, and not that none were disclosed, listed or
/// available. What else may be said of them has no end, so only what does mean zero is listed.
fn denies_existence(tokens: &Tokens<'_>, at: usize) -> bool {
    let lead = tokens.before(at);
    let is_object = matches!(
        lead,
        "is" | "are"
            | "was"
            | "were"
            | "been"
            | "has"
            | "have"
            | "had"
            | "with"
            | "makes"
            | "charges"
            | "pays"
    );
    let ends = |word: &str| {
        matches!(word, "and" | "but" | "or")
            || (is_object && matches!(word, "in" | "on" | "at" | "for" | "to" | "of"))
    };
    let clause = || {
        let words = (at + 1..at + LONGEST_CLAUSE)
            .take_while(|it| !tokens.is(*it, Kind::Symbol) || tokens.text(*it) == "-");
        words
            .map(|it| tokens.text(it))
            .take_while(|it| !it.is_empty() && !ends(it))
    };
    let is_predicate = |word: &str| {
        word.ends_with("ed") || matches!(word, "available" | "given" | "known" | "shown" | "public")
    };
    let length = clause().count();
    // The event is what there is none of, or what is said of them: not so in "none of the injured".
    let leads = ["were", "was", "are", "is", "been"];
    let has_event = clause().enumerate().any(|(place, word)| {
        is_event(word)
            && (place < 2 || place + 1 == length || leads.contains(&tokens.text(at + place)))
    });
    // With no verb before it, more than a noun and its adjective is a sentence about them.
    let is_bare = is_object
        || (length <= 2
            && (length < 2 || is_counted(tokens, at + 2))
            && (!tokens.is(at.wrapping_sub(1), Kind::Word) || lead == "and"));
    let is_withheld = clause().any(|it| {
        matches!(
            it,
            "disclosed" | "available" | "released" | "named" | "identified"
        )
    });
    (is_bare && !clause().any(is_predicate)) || (has_event && !is_withheld)
}

/// Words for what happens or is owed, of which there can be none.
#[rustfmt::skip]
fn is_event(word: &str) -> bool {
    matches!(
        word,
        "deaths" | "injuries" | "casualties" | "fatalities" | "accidents" | "incidents" | "cases"
            | "survivors" | "hurt" | "injured" | "killed" | "died" | "survived" | "occurred"
            | "remain" | "exist" | "apply" | "charged" | "lost" | "detected" | "observed"
    )
}

/// Words after which "no" counts nothing, or says only that nothing is known.
#[rustfmt::skip]
fn is_idiom(word: &str) -> bool {
    matches!(
        word,
        "longer" | "more" | "less" | "fewer" | "later" | "earlier" | "sooner" | "doubt" | "matter"
            | "one" | "way" | "means" | "other" | "further" | "plans" | "signs" | "details" | "figures"
            | "numbers" | "records" | "data" | "information" | "statistics" | "estimates" | "official"
            | "comment" | "comments" | "thanks" | "news" | "idea" | "evidence"
    )
}

/// Whether the words at `at` name things that can be counted, or a sum to pay.
fn is_counted(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_noun = |word: &str| {
        matches!(
            word,
            "people"
                | "children"
                | "staff"
                | "fee"
                | "cost"
                | "charge"
                | "debt"
                | "revenue"
                | "funding"
        ) || (word.len() > 3
            && word.ends_with('s')
            && !["ss", "us", "is"].iter().any(|it| word.ends_with(it)))
    };
    let is_verb = |word| {
        matches!(
            word,
            "is" | "was" | "has" | "of" | "in" | "to" | "for" | "on" | "and"
        )
    };
    let words = (at..at + 3).take_while(|it| tokens.is(*it, Kind::Word));
    let mut words = words
        .map(|it| tokens.text(it))
        .take_while(|it| !is_verb(it) && !is_idiom(it));
    words.any(is_noun)
}

/// Lets an absence hold any zero if it is all that the text counts. In "no tolls on its 4 lanes"
/// or "opened in 1932 and has no tolls", a value is as likely about something else.
pub(super) fn settle_absences(figures: &mut [Figure], tokens: &Tokens<'_>) {
    let is_absence = |it: &Figure| matches!(it.form, Form::Absence { .. });
    if !figures.iter().any(is_absence) {
        return;
    }
    let has_clauses = (0..tokens.len()).any(|at| {
        matches!(
            tokens.text(at),
            "and" | "but" | ";" | "with" | "which" | "that"
        )
    });
    let is_time = |it: &Figure| it.year().is_some() && !has_clauses;
    let is_aside = |it: &Figure| is_absence(it) || is_time(it) || it.form == Form::Code;
    if figures.iter().all(is_aside) {
        for figure in figures
            .iter_mut()
            .filter(|it| it.form == Form::Absence { is_count: true })
        {
            figure.form = Form::Plain;
        }
    }
}
