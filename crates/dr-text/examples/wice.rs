//! Measures quote matching on WiCE (Kamoi, Goyal, Rodriguez and Durrett, 2023): real web pages,
//! with the sentences that its annotators marked as support for a claim.
//!
//! Each sentence is looked up in its page after retyping, and again after each kind of alteration.
//!
//! ```text
//! cargo run --release --example wice -- claims-dev.jsonl
//! ```
#![allow(clippy::print_stdout)]

use std::collections::BTreeSet;
use std::error::Error;
use std::process::ExitCode;

use dr_text::QuoteIndex;
use serde_json::Value;

type Change = fn(&str) -> Option<String>;

const ALTERATIONS: [(&str, Change); 5] = [
    ("a digit changed", change_digit),
    ("\"not\" added", add_not),
    ("a number clipped at its start", clip_start),
    ("a number clipped at its end", clip_end),
    ("parts reordered", reorder),
];

#[derive(Default, Clone, Copy)]
struct Tally {
    tried: usize,
    found: usize,
}

impl Tally {
    fn count(&mut self, found: bool) -> bool {
        self.tried += 1;
        self.found += usize::from(found);
        found
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("usage: wice PATH_TO_CLAIMS_JSONL")?;
    let data = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    let (mut retyped, mut elided) = (Tally::default(), Tally::default());
    let mut altered = [Tally::default(); ALTERATIONS.len()];
    let mut true_by_chance = 0;
    for line in data.lines() {
        let claim: Value = serde_json::from_str(line)?;
        let sentences: Vec<String> = serde_json::from_value(claim["evidence"].clone())?;
        let sets: Vec<Vec<usize>> = serde_json::from_value(claim["supporting_sentences"].clone())?;
        let page = sentences.join("\n");
        let (index, page_words) = (QuoteIndex::new(&*page), bare_words(&retype(&page)));
        let supporting: BTreeSet<usize> = sets.into_iter().flatten().collect();
        for quote in supporting
            .iter()
            .filter_map(|&at| sentences.get(at))
            .map(|s| retype(s))
        {
            if !retyped.count(index.find(&quote).is_some()) {
                println!("missed: {quote}");
            }
            if let Some([first, middle, last]) = thirds(&quote)
                && !elided.count(index.find(&format!("{first} ... {last}")).is_some())
            {
                println!("refused without the words in braces: {first} {{{middle}}} {last}");
            }
            for ((name, change), tally) in ALTERATIONS.iter().zip(&mut altered) {
                let Some(quote) = change(&quote) else {
                    continue;
                };
                let found = index.find(&quote).is_some();
                if found && page_words.contains(&bare_words(&quote)) {
                    true_by_chance += 1;
                    println!("on the page even with {name}: {quote}");
                } else if tally.count(found) {
                    println!("found with {name}: {quote}");
                }
            }
        }
    }
    let share = 100.0 * retyped.found as f64 / retyped.tried as f64;
    println!(
        "retyped: {} of {} found ({share:.2}%)",
        retyped.found, retyped.tried
    );
    println!(
        "middle third left out: {} of {} found",
        elided.found, elided.tried
    );
    for ((name, _), tally) in ALTERATIONS.iter().zip(altered) {
        println!("{name}: {} of {} found", tally.found, tally.tried);
    }
    println!(
        "not counted: {true_by_chance} alterations found because the page has them, word for word"
    );
    let passed = share >= 99.5 && altered.iter().all(|tally| tally.found == 0);
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The text with plain quotes, dashes and spacing.
fn retype(text: &str) -> String {
    let plain = text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let plain = plain.replace(['–', '—', '―'], "-").replace('…', "...");
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The words of a text without the punctuation around them, each between spaces.
///
/// An altered quote can be true by chance: a page that has `7 May` may have `8 May` too. Comparing
/// bare words finds those cases without asking the matcher.
fn bare_words(text: &str) -> String {
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    format!(
        " {} ",
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    )
}

fn change_digit(quote: &str) -> Option<String> {
    let at = quote.find(|c: char| c.is_ascii_digit())?;
    let digit = (quote.as_bytes()[at] - b'0' + 1) % 10;
    Some(format!("{}{digit}{}", &quote[..at], &quote[at + 1..]))
}

fn add_not(quote: &str) -> Option<String> {
    let words: Vec<&str> = quote.split(' ').collect();
    let (first, second) = words.split_at(words.len() / 2);
    (!first.is_empty()).then(|| format!("{} not {}", first.join(" "), second.join(" ")))
}

fn between_digits(pair: &[u8]) -> bool {
    pair.iter().all(u8::is_ascii_digit)
}

fn clip_start(quote: &str) -> Option<String> {
    Some(quote[quote.as_bytes().windows(2).position(between_digits)? + 1..].into())
}

fn clip_end(quote: &str) -> Option<String> {
    Some(quote[..=quote.as_bytes().windows(2).rposition(between_digits)?].into())
}

fn reorder(quote: &str) -> Option<String> {
    let words: Vec<&str> = quote.split(' ').collect();
    let (first, second) = words.split_at(words.len() / 2);
    (first.len() >= 2).then(|| format!("{} ... {}", second.join(" "), first.join(" ")))
}

fn thirds(quote: &str) -> Option<[String; 3]> {
    let words: Vec<&str> = quote.split(' ').collect();
    let third = words.len() / 3;
    let parts = [0..third, third..2 * third, 2 * third..words.len()];
    (third >= 3).then(|| parts.map(|part| words[part].join(" ")))
}
