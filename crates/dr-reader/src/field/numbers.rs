//! Numbers as English text writes them.

use std::sync::LazyLock;

use regex::Regex;

const WORDS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const SCALES: [(&str, i32); 5] = [
    ("hundred", 2),
    ("thousand", 3),
    ("million", 6),
    ("billion", 9),
    ("trillion", 12),
];
/// These scale only money: `5m` may be metres.
const MONEY_SCALES: [(&str, i32); 4] = [("k", 3), ("m", 6), ("b", 9), ("bn", 9)];

static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let words = WORDS.join("|");
    Regex::new(&format!(
        r"(?x) (?<sign>\B[-−])? (?<money>[$€£¥])?
          (?: (?<digits>(?:\B\.)?[0-9]+(?:[.,][0-9]+)*) | (?<word>(?:[a-z]+-)?\b(?:{words})\b(?:-[a-z]+)?) )"
    ))
    .ok()
});

/// Each number in `text`. What is not plainly one number, like `1.2.3` or `3,5`, is left out.
pub(crate) fn numbers(text: &str) -> Vec<f64> {
    let text = text.to_lowercase();
    let found = NUMBER.iter().flat_map(|number| number.captures_iter(&text));
    let value = |found: regex::Captures<'_>| {
        let digits = match found.name("digits") {
            Some(digits) => without_separators(digits.as_str())?,
            None => {
                let word = found.name("word")?.as_str();
                WORDS.iter().position(|known| *known == word)?.to_string()
            }
        };
        let after = text[found.get(0)?.end()..].trim_start();
        let unit = after.split(|c: char| !c.is_alphabetic()).next()?;
        let money = MONEY_SCALES
            .iter()
            .filter(|_| found.name("money").is_some());
        let scale = SCALES.iter().chain(money).find(|(name, _)| *name == unit);
        let sign = found.name("sign").map_or("", |_| "-");
        let exponent = scale.map_or(0, |(_, exponent)| *exponent);
        format!("{sign}{digits}e{exponent}").parse().ok()
    };
    found.filter_map(value).collect()
}

fn without_separators(digits: &str) -> Option<String> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let in_threes = whole.split(',').skip(1).all(|group| group.len() == 3);
    (in_threes && !fraction.contains([',', '.'])).then(|| digits.replace(',', ""))
}

#[cfg(test)]
mod tests {
    use super::numbers;

    #[test]
    fn reads_what_is_plainly_a_number() {
        let cases: [(&str, &[f64]); 9] = [
            ("12,500 kilometres", &[12_500.0]),
            ("-3.5 degrees, or .5", &[-3.5, 0.5]),
            ("$1.1 million", &[1_100_000.0]),
            ("$25M over 5m", &[25e6, 5.0]),
            ("Three, or two hundred", &[3.0, 200.0]),
            ("1990-1995", &[1990.0, 1995.0]),
            ("version 1.2.3", &[]),
            ("3,5", &[]),
            ("someone aged forty-two", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(numbers(text), expected, "{text}");
        }
    }
}
