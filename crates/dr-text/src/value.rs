//! Numbers, amounts, dates and versions, however they are spelt.
//!
//! A text is cut into words, digits and symbols (`lexer`), in which `scan` finds figures. Each has
//! the readings that its spelling allows (`figure`), and `index` compares two by those.
//! `verbatim` sees without all this that a plain number is in its quote.

mod absence;
mod bracket;
mod cells;
mod clock;
mod context;
mod currency;
mod date;
mod decimal;
mod figure;
mod fraction;
mod index;
mod lexer;
mod magnitude;
mod measure;
mod name;
mod number;
mod number_words;
mod numeral;
mod phrase;
mod power;
mod range;
mod release;
mod scan;
mod shared;
mod sign;
mod sort;
mod spelt;
mod unit;
mod unit_words;
mod verbatim;
mod version;

pub use self::figure::{Figure, FigureKind};
pub use self::index::FigureIndex;
pub use self::sort::sort_keys;

/// The numbers, amounts, dates and versions that `text` states, in order.
///
/// Digits in an address, in a note mark such as `[3]` or in a name such as `B2B` state nothing.
/// Nor does a number in words, unless it is most of the text or has a unit or a magnitude: in
/// prose, "one" is seldom a count.
///
/// ```
/// let text = "One of its rounds, on 3 May 2020, raised $2.5 million [4].";
/// let found: Vec<_> = dr_text::figures(text).iter().map(|it| &text[it.range()]).collect();
/// assert_eq!(found, ["3 May 2020", "$2.5 million"]);
/// ```
pub fn figures(text: &str) -> Vec<Figure> {
    FigureIndex::new(text).figures().cloned().collect()
}

/// The [`figures`] of `value` that `quote` does not hold in any usual spelling. In a value, a name
/// such as `A320` and a count in words are figures too.
///
/// | These are the same | These differ |
/// |---|---|
/// | `1,200`, `1200`, `1 200`, `1.2k`, `twelve hundred` | `5` and `-5`, `25` or `5 million` |
/// | `$2.5 million`, `USD 2.5M`, `2500000` | `$5` and `€5` or `5%` |
/// | `3 May 2020`, `May 3rd, 2020`, `2020-05-03` | `3` and `3 May` |
/// | `v1.58`, `1.58.0` | `3.1` and `Python 3.10` |
/// | `1/3`, `a third`; `10⁵`, `100000` | `1` and `1/3`; `10` and `10⁵` |
/// | `5 km`, `five kilometres`; `A320`, `A-320` | `5 km` and `5 miles`; `A320` and `A380` |
///
/// A date holds its month and its year, but not the other way round. Nothing is rounded or converted.
///
/// ```
/// use dr_text::missing_figures;
///
/// assert!(missing_figures("2020-05-03", "It opened on 3 May 2020.").is_empty());
/// assert_eq!(missing_figures("3 lanes, since 1999", "Three lanes opened in 1932."), ["1999"]);
/// ```
pub fn missing_figures<'a>(value: &'a str, quote: &str) -> Vec<&'a str> {
    match verbatim::is_surely_held(value, quote) {
        true => Vec::new(),
        false => missing_as_read(value, quote),
    }
}

fn missing_as_read<'a>(value: &'a str, quote: &str) -> Vec<&'a str> {
    let stated = scan::scan(value);
    if stated.is_empty() {
        return Vec::new();
    }
    let quote = FigureIndex::new(quote);
    let missing = stated.iter().filter(|figure| quote.lacks(figure));
    missing.map(|figure| &value[figure.range()]).collect()
}
