use dr_text::{FigureKind, figures, missing_figures, sort_keys};
use proptest::prelude::*;

use crate::{awkward_text, seeded};

/// Each line is a value, a bar and a quote.
#[track_caller]
fn check(expected: bool, cases: &str) {
    let is_wrong = |line: &&str| {
        let (value, quote) = line.split_once(" | ").unwrap();
        missing_figures(value, quote).is_empty() != expected
    };
    let is_case = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let cases = cases.lines().map(str::trim).filter(is_case);
    let wrong: Vec<_> = cases.filter(is_wrong).collect();
    assert!(wrong.is_empty(), "expected held = {expected}: {wrong:#?}");
}

#[test]
fn a_value_is_held_in_any_usual_spelling() {
    check(
        true,
        "1200 | some 1,200 staff
        1,200 | some 1200 staff
        1200 | some 1 200 staff
        1200 | twelve hundred staff
        1200 | one thousand two hundred staff
        1200 | mit 1.200 Mitarbeitern
        1234.56 | 1.234,56 €
        1234567 | Rs 12,34,567
        340 | Sales 120 340 560
        2500000 | raised $2.5 million.
        $2.5 million | raised 2500000 in all
        USD 2.5M | raised **$2.5** million
        2500000 | two and a half million dollars
        500000 | half a million users
        5000000 | $5–10 million
        5000000 | a $5-million grant
        40 | a 40m span
        £5m | 5 million pounds
        5 lb | it weighs 5 pounds
        5000000 | 融资500万美元
        25 | 共有二十五名员工
        3 | It has three lanes.
        three | It has 3 lanes.
        21 | its twenty-first year
        105 | a hundred and five
        2.5 | costs 2.50 a kilo
        2.5 | Weight 2.50 kg
        100 | Index 100.00
        1.5 | add 1½ cups
        1.5e-9 | 1.5 × 10⁻⁹ m
        5% | 5 per cent
        5% | between 5 and 10%
        0.05 | a rate of 5%
        -5 | it was −5 °C
        -$5M | a loss of $5 million
        10 | pages 5-10
        0 | There were no injuries.
        12345678901234567890123 | serial 12345678901234567890123
        1932 | opened on 3 May 1932
        1945 | the war of 1939–45
        2020-05-03 | on 3 May 2020,
        2020-05-03 | on May 3rd, 2020
        2020-05-03 | the third of May, 2020
        2020-05-03 | am 3. Mai 2020
        2020-05-03 | Created: 03-May-2020
        2020-05-03 | 05/03/2020
        2020-05-03 | 03.05.2020
        2020-05-03 | 2020年5月3日
        2020-05-03 | 3–5 May 2020
        2020-05-03 | from 3 May to 4 June 2020
        2020-05-03T00:00:00Z | Sunday 3 May 2020
        3 May 2020 | 2020-05-03T10:30:00Z
        May 2020 | on 2020-05-03
        2020-09 | in Sept. 2020
        1.58.1 | Rust 1.58.1.
        v1.58 | version 1.58.0
        3.10 | Python 3.10
        4.5 | Scored 4.5 overall
        1.0.0-rc.1 | in 1.0.0rc1
        CVE-2022-21658 | known as CVE-2022-21658
        B2B software | sells to businesses
        one of the largest makers | a large maker
        https://a.test/2020 | its own site",
    );
}

#[test]
fn no_other_value_is_held() {
    check(
        false,
        "1999 | Mill Bridge opened in 1932.
        1888 | The town has a market.
        5 | 25 staff
        0 | Bridge No. 5 has 4 lanes
        5 | it was -5 then
        -5 | it was 5 then
        5 | 5 million staff
        5 | 2.5 metres
        200 | 1,200 staff
        200 | 1 200 staff
        1.2 | 1,200 staff
        1200 | it weighs 1.200 kg
        2.5 | $2.5M
        $2.5 billion | $2.5 million
        $5 | €5
        $5 million | 5 million pounds
        US$5 | HK$5
        5% | $5
        5% | 5 people
        20 | twenty-one
        three | four lanes
        3 | on 3 May 2020
        3 | It opened.[3]
        2020 | see https://a.test/2020
        12345678901234567890123 | 12345678901234567890124
        2020-05-03 | on 5 March 2020
        2020-05-03 | in May 2020
        2020-05-03 | on 3 May 2019, and in 2020
        May 2020 | in June 2020
        1.58 | Rust 1.58.1
        1.58.1 | Rust 1.58.10
        3.1 | Python 3.10
        3.10 | Python-Version: 3.1
        1.0.0 | 1.0.0-beta
        CVE-2022-21658 | CVE-2022-21659
        5 to 10 | 5 to 12",
    );
}

#[test]
fn values_are_held_as_sources_write_them() {
    check(true, include_str!("../fixtures/values-held.txt"));
}

#[test]
fn values_that_only_look_alike_are_refused() {
    check(false, include_str!("../fixtures/values-refused.txt"));
}

#[test]
fn a_name_or_a_count_in_words_is_a_figure_of_a_value_and_not_of_prose() {
    let text = "an A320 with five seats in each row";
    assert_eq!(missing_figures(text, "a jet"), ["A320", "five"]);
    assert!(figures(text).is_empty());
}

#[test]
fn a_figure_has_its_kind_and_its_whole_spelling() {
    let text = "v1.2 cost -US$5M, or 7 each, on Aug. 20, 1977.";
    let found: Vec<_> = figures(text)
        .iter()
        .map(|it| (&text[it.range()], it.kind()))
        .collect();
    let expected = [
        ("v1.2", FigureKind::Version),
        ("-US$5M", FigureKind::Amount),
        ("7", FigureKind::Number),
        ("Aug. 20, 1977", FigureKind::Date),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_column_sorts_by_what_it_means() {
    for column in [
        &[
            "1932",
            "08/19/1977",
            "20th August 1977",
            "2020-11",
            "1 Dec 2020",
        ][..],
        &["-$5M", "$900", "12k", "US$5M", "€1.2 billion", "$2T"],
        &["1.9", "1.9.1", "1.10", "v2"],
        &["05/02/2020", "01/03/2020", "25/03/2020"],
    ] {
        let keys = sort_keys(column.iter().copied());
        assert!(
            keys[0].is_some() && keys.is_sorted_by(|a, b| a < b),
            "{keys:?}"
        );
    }
}

fn number_spellings(number: u64) -> Vec<String> {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    vec![
        groups.join(","),
        groups.join("\u{202F}"),
        format!("${}.00", groups.join(",")),
        format!("{}.{:06} million", number / 1_000_000, number % 1_000_000),
        format!("USD {}.{:03}k", number / 1000, number % 1000),
        digits,
    ]
}

fn date_spellings((year, month, day): (u32, usize, u32)) -> Vec<String> {
    let names =
        "January February March April May June July August September October November December";
    let name = names.split(' ').nth(month - 1).unwrap();
    vec![
        format!("{year}-{month:02}-{day:02}"),
        format!("{day} {name} {year}"),
        format!("{name} {day}th, {year}"),
        format!("{day:02}-{}-{year}", &name[..3]),
        format!("{day}.{month}.{year}"),
        format!("{day}. {month}. {year}"),
        format!("{day:02}.{month:02}.{:02}", year % 100),
        format!("{year} {} {day}", &name[..3]),
    ]
}

/// Whether each spelling of one value is held by each spelling of the other.
fn held(values: &[String], quotes: &[String]) -> Vec<bool> {
    let holds =
        |value, quote| missing_figures(value, &format!("It was {quote}, they say.")).is_empty();
    (values.iter())
        .flat_map(|value| quotes.iter().map(move |quote| holds(value, quote)))
        .collect()
}

/// Fails unless every spelling in `own` holds every other, and none in `other` holds one or is held.
#[track_caller]
fn check_apart(own: &[String], other: &[String]) {
    assert!(!held(own, own).contains(&false), "{own:?}");
    assert!(!held(own, other).contains(&true), "{own:?} on {other:?}");
    assert!(!held(other, own).contains(&true), "{other:?} on {own:?}");
}

fn fill(patterns: &[&str], with: impl ToString) -> Vec<String> {
    let with = with.to_string();
    patterns.iter().map(|it| it.replace('#', &with)).collect()
}

const WORDS: [&str; 10] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
];

/// Text made of what the readers of figures react to.
fn text_of_figures() -> impl Strategy<Value = String> {
    let piece = "(0|1|3|10|20|200|1932|20200503|99999999999999999999|[-−./:,^%$€()*⁵⁻½万億五x]|\\*\\*|<sup>|A|Rs|m|b|s|v|e\
        |II|May|pm|km|no|none|a|one|two|half|thirds|million|dozen|and|of|to|in|loss|Python|pH)( |)";
    proptest::string::string_regex(&format!("({piece}){{0,12}}")).unwrap()
}

proptest! {
    // Each case compares some hundreds of pairs.
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn every_spelling_of_a_number_holds_it_and_no_other(number in 1..5_000_000_000_u64, shift in 0..9_u32) {
        let number = (number / 10_u64.pow(shift)).max(1);
        let own = number_spellings(number);
        prop_assert!(!held(&own, &own).contains(&false));
        for other in [number + 1, number * 10, number * 1000] {
            prop_assert!(!held(&own, &number_spellings(other)).contains(&true));
            prop_assert!(!held(&number_spellings(other), &own).contains(&true));
        }
    }

    #[test]
    fn every_spelling_of_a_date_holds_it_and_no_other(date in (1900..2099_u32, 1..12_usize, 1..28_u32)) {
        let (own, (year, month, day)) = (date_spellings(date), date);
        prop_assert!(!held(&own, &own).contains(&false));
        for other in [(year + 1, month, day), (year, month + 1, day), (year, month, day + 1)] {
            prop_assert!(!held(&own, &date_spellings(other)).contains(&true));
        }
    }

    #[test]
    fn a_name_holds_only_itself(letter in "[A-GJ-M]", number in 10..999_u32) {
        let spellings = |number| fill(&[&format!("{letter}#"), &format!("the {letter}# model")], number);
        check_apart(&spellings(number), &[spellings(number + 1), fill(&["Z#", "# seats"], number)].concat());
    }

    #[test]
    fn a_sum_keeps_its_currency_and_its_size(number in 1..999_u32) {
        let rupees = ["Rs#", "Rs. #", "₹#", "INR #", "# rupees", "Rs # t-shirts"];
        let others = fill(&["$#", "# euros", "#%", "#b", "Rs#k", "Rs # crore", "# km"], number);
        check_apart(&fill(&rupees, number), &[fill(&rupees, number + 1), others].concat());
    }

    #[test]
    fn a_count_in_words_is_compared(count in 1..9_usize, noun in "(lane|berth|floor)") {
        let spellings = |count: usize| {
            let patterns = [&*format!("# {noun}s on each side"), &format!("a #-{noun} building")];
            [fill(&patterns, count), fill(&patterns, WORDS[count])].concat()
        };
        check_apart(&spellings(count), &spellings(count + 1));
        let quote = format!("It has no tolls on its {} {noun}s.", WORDS[count]);
        prop_assert_eq!(missing_figures("0", &quote), ["0"]);
    }

    #[test]
    fn a_last_zero_counts_in_a_version_and_not_in_a_quantity(major in 1..30_u32, minor in 1..10_u32) {
        let (short, long) = (format!("{major}.{minor}"), format!("{major}.{minor}0"));
        let quantities = ["#", "pH #", "EPS #", "Density #", "a ratio of #"];
        let both = [fill(&quantities[1..], &short), fill(&quantities[1..], &long)].concat();
        prop_assert!(!held(&[short.clone(), long.clone()], &both).contains(&false));
        prop_assert!(!held(&both, &both).contains(&false));
        let versions = ["v#", "version \"#\"", "python>=#", "Python #", "Zephyr # adds it", "# or later"];
        check_apart(&fill(&versions, &short), &fill(&versions, &long));
        prop_assert!(!held(&fill(&quantities[..1], &short), &fill(&versions, &long)).contains(&true));
        prop_assert!(!held(&[long], &[fill(&versions, &short), vec![short]].concat()).contains(&true));
    }

    #[test]
    fn a_power_or_a_fraction_does_not_hold_its_parts(small in 2..8_usize, large in 8..10_usize) {
        let raised = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(small).unwrap();
        let mut powers = fill(&["10^#", "1e#", "10<sup>#</sup>", "1 × 10^#"], small);
        powers.extend([format!("10{raised}"), format!("1{}", "0".repeat(small))]);
        check_apart(&powers, &["10".into(), small.to_string(), format!("10^{large}")]);
        let fractions = [format!("{small}/{large}"), format!("{}-{}", WORDS[small], ["eighths", "ninths"][large - 8])];
        check_apart(&fractions, &[small.to_string(), large.to_string(), format!("1/{large}")]);
    }

    #[test]
    fn a_range_holds_both_ends_however_its_dash_is_spaced(
        first in 1800..2000_u32, length in 1..90_u32, dash in " ?[-–—] ?",
    ) {
        let (last, quote) = (first + length, format!("({first}{dash}{})", first + length));
        prop_assert!(missing_figures(&format!("{first} to {last}"), &quote).is_empty(), "{}", quote);
        prop_assert_eq!(missing_figures(&format!("-{last}"), &quote).len(), 1);
    }

    #[test]
    fn a_unit_holds_no_other(number in 2..5000_u32) {
        let own = fill(&["# km", "#km", "# kilometres", "a #-kilometer road"], number);
        check_apart(&own, &fill(&["# miles", "# kg", "# days", "$#", "#%"], number));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_row_of_figures_holds_itself(text in text_of_figures()) {
        prop_assert!(missing_figures(&text, &text).is_empty());
        prop_assert!(sort_keys([text.as_str()]).iter().flatten().flatten().all(|it| it.is_finite()));
    }

    #[test]
    fn any_text_holds_its_own_figures(text in awkward_text()) {
        prop_assert!(missing_figures(&text, &text).is_empty());
        prop_assert!(sort_keys([text.as_str()]).iter().flatten().flatten().all(|it| it.is_finite()));
    }
}
