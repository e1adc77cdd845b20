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
    let wrong: Vec<_> = cases.lines().map(str::trim).filter(is_wrong).collect();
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

proptest! {
    #![proptest_config(seeded())]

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
    fn every_spelling_of_a_date_holds_it_and_no_other(date in (1800..2100_u32, 1..12_usize, 1..28_u32)) {
        let (own, (year, month, day)) = (date_spellings(date), date);
        prop_assert!(!held(&own, &own).contains(&false));
        for other in [(year + 1, month, day), (year, month + 1, day), (year, month, day + 1)] {
            prop_assert!(!held(&own, &date_spellings(other)).contains(&true));
        }
    }

    #[test]
    fn any_text_holds_its_own_figures(text in awkward_text()) {
        prop_assert!(missing_figures(&text, &text).is_empty());
        prop_assert!(sort_keys([text.as_str()]).iter().flatten().flatten().all(|it| it.is_finite()));
    }
}
