//! Scores the text of each PDF in a folder against that of `pdftotext`.
//!
//! `cargo run --release -p dr-extract --example score -- FOLDER [--misses]`
//!
//! A reference sentence starts with a capital, ends with a stop, and has six words or more, most of
//! them letters. The first score is of all these. The second is of those that `pdftotext` also gives
//! with `-raw`, since where its two orders differ it has often run columns or cells together.
//! That score also leaves out those with control characters, which stand for letters it could not read.
//!
//! A sentence is found if its words stand together in our text, whatever the punctuation,
//! case and hyphens. Words are those of three letters or more, or one Chinese character, in any
//! order. Each converter runs as a process of its own, and Linux says how much CPU time that took.

use std::collections::HashSet;
use std::error::Error;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Command;

use unicode_normalization::UnicodeNormalization;

const CONVERT: &str = "--convert";
const TICKS_TO_A_SECOND: f64 = 100.0;

#[derive(Default)]
struct Score {
    /// How many were found, and how many the reference has.
    sentences: (usize, usize),
    /// The same for the sentences that pdftotext could read, and has in both of its orders.
    agreed: (usize, usize),
    words: (usize, usize),
    /// Ours, and pdftotext's.
    seconds: (f64, f64),
}

impl Score {
    fn add(&mut self, other: &Self) {
        let sum = |a: (usize, usize), b: (usize, usize)| (a.0 + b.0, a.1 + b.1);
        self.sentences = sum(self.sentences, other.sentences);
        self.agreed = sum(self.agreed, other.agreed);
        self.words = sum(self.words, other.words);
        self.seconds = (
            self.seconds.0 + other.seconds.0,
            self.seconds.1 + other.seconds.1,
        );
    }

    fn print(&self, name: &str) -> std::io::Result<()> {
        let percent = |(found, all): (usize, usize)| {
            if all == 0 {
                100.0
            } else {
                100.0 * found as f64 / all as f64
            }
        };
        let [sentences, agreed] = [self.sentences, self.agreed]
            .map(|(found, all)| format!("{found:>6}/{all:<6} {:>5.1}%", percent((found, all))));
        let (words, (ours, theirs)) = (percent(self.words), self.seconds);
        writeln!(
            stdout(),
            "{sentences} {agreed} {words:>5.1}% {ours:>6.2} {theirs:>9.2}  {name}"
        )
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [CONVERT, file] => Ok(write!(
            stdout(),
            "{}",
            dr_extract::pdf_to_text(&std::fs::read(file)?)?
        )?),
        [folder] => score_folder(folder, false),
        [folder, "--misses"] => score_folder(folder, true),
        _ => Err("usage: score FOLDER [--misses]".into()),
    }
}

fn score_folder(folder: &str, shows_misses: bool) -> Result<(), Box<dyn Error>> {
    let mut files = Vec::from_iter(
        std::fs::read_dir(folder)?
            .flatten()
            .map(|entry| entry.path()),
    );
    files.retain(|file: &PathBuf| {
        file.extension()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("pdf"))
    });
    files.sort();
    writeln!(
        stdout(),
        "       all sentences             filtered  words  CPU s pdftotext"
    )?;
    let mut total = Score::default();
    for file in &files {
        let (score, misses) = score_file(file)?;
        score.print(&file.file_name().unwrap_or_default().to_string_lossy())?;
        for sentence in misses.iter().filter(|_| shows_misses) {
            writeln!(stdout(), "    {sentence}")?;
        }
        total.add(&score);
    }
    Ok(total.print(&format!("all {} files", files.len()))?)
}

fn score_file(file: &Path) -> Result<(Score, Vec<String>), Box<dyn Error>> {
    let (text, ours) = run(Command::new(std::env::current_exe()?)
        .arg(CONVERT)
        .arg(file))?;
    let (reference, theirs) = run(Command::new("pdftotext").arg(file).arg("-"))?;
    let (text, mut misses) = (folded(&text), sentences(&reference));
    let drawn = folded(&run(Command::new("pdftotext").arg("-raw").arg(file).arg("-"))?.0);
    let is_agreed = |sentence: &&String| {
        !sentence.contains(char::is_control) && drawn.contains(&folded(sentence))
    };
    let (all, agreed) = (misses.len(), misses.iter().filter(is_agreed).count());
    misses.retain(|sentence| !text.contains(&folded(sentence)));
    let (known, reference) = (
        HashSet::<&str>::from_iter(text.split(' ')),
        folded(&reference),
    );
    let is_word = |word: &&str| {
        word.chars().all(char::is_alphabetic)
            && (word.chars().count() >= 3 || word.contains(is_unspaced))
    };
    let words = Vec::from_iter(reference.split(' ').filter(is_word));
    let score = Score {
        sentences: (all - misses.len(), all),
        agreed: (agreed - misses.iter().filter(is_agreed).count(), agreed),
        words: (
            words.iter().filter(|word| known.contains(*word)).count(),
            words.len(),
        ),
        seconds: (ours, theirs),
    };
    let labelled = misses.iter().map(|sentence| match is_agreed(&sentence) {
        true => format!("missed: {sentence}"),
        false => format!("missed, but filtered out: {sentence}"),
    });
    Ok((score, labelled.collect()))
}

/// What `command` prints, and its CPU time.
fn run(command: &mut Command) -> Result<(String, f64), Box<dyn Error>> {
    let before = seconds_of_children();
    let output = command
        .output()
        .map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    Ok((
        String::from_utf8_lossy(&output.stdout).into(),
        seconds_of_children() - before,
    ))
}

fn seconds_of_children() -> f64 {
    let status = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let fields = status
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    let ticks = fields
        .skip(13)
        .take(2)
        .filter_map(|ticks| ticks.parse::<f64>().ok());
    ticks.sum::<f64>() / TICKS_TO_A_SECOND
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9FFF}')
}

/// The words and numbers of `text` in lower case, each between spaces.
fn folded(text: &str) -> String {
    let (mut folded, mut after_hyphen) = (String::from(" "), false);
    for c in text.nfkc().flat_map(char::to_lowercase) {
        if matches!(c, '-' | '\u{AD}' | '\u{2010}') || (after_hyphen && c.is_whitespace()) {
            after_hyphen = true;
            continue;
        }
        let last = folded.chars().next_back().unwrap_or(' ');
        let goes_on = c.is_alphanumeric()
            && c.is_numeric() == last.is_numeric()
            && !is_unspaced(c)
            && !is_unspaced(last);
        if last != ' ' && !goes_on {
            folded.push(' ');
        }
        folded.extend(c.is_alphanumeric().then_some(c));
        after_hyphen = false;
    }
    folded.trim_end().to_owned() + " "
}

fn sentences(reference: &str) -> Vec<String> {
    let paragraphs = reference.split('\u{C}').flat_map(|page| page.split("\n\n"));
    let paragraphs = Vec::from_iter(paragraphs.map(|paragraph| paragraph.replace('\n', " ") + " "));
    let pieces = paragraphs
        .iter()
        .flat_map(|paragraph| paragraph.split_inclusive(". "));
    let is_sentence = |text: &&str| {
        let letters = text
            .chars()
            .filter(|c| c.is_alphabetic() || *c == ' ')
            .count();
        let words = folded(text)
            .split(' ')
            .filter(|word| word.len() > 1)
            .count();
        text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            && text.ends_with(['.', '。'])
            && (6..=120).contains(&words)
            && letters * 10 >= text.chars().count() * 8
    };
    let pieces = pieces
        .flat_map(|piece| piece.split_inclusive('。'))
        .map(str::trim);
    Vec::from_iter(pieces.filter(is_sentence).map(String::from))
}
