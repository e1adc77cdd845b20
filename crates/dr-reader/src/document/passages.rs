//! Blocks of words, cut into sentences and gathered into passages.

use std::ops::Range;

use super::blocks::{Block, Kind, Word, join};

/// Four passages of this many words about fill a prompt.
const MAX_PASSAGE_WORDS: usize = 70;
/// A passage shorter than this takes in the next block, too.
const MIN_PASSAGE_WORDS: usize = 25;

const ABBREVIATIONS: [&str; 30] = [
    "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Gen", "Sen", "Rev", "Jr", "Sr", "No", "Fig",
    "Vol", "vs", "approx", "ca", "Jan", "Feb", "Mar", "Apr", "Jun", "Jul", "Aug", "Sep", "Sept",
    "Oct", "Nov", "Dec",
];

/// A few sentences of one section.
#[derive(Clone, Default)]
pub(crate) struct Passage {
    /// Without markup, as the model reads it.
    pub(crate) text: String,
    pub(super) heading: String,
    pub(super) is_metadata: bool,
    pub(super) sentences: Vec<Sentence>,
    words: usize,
}

#[derive(Clone)]
pub(super) struct Sentence {
    /// In the passage's text.
    pub(super) text: Range<usize>,
    /// In the document.
    pub(super) source: Range<usize>,
    pub(super) words: usize,
}

impl Passage {
    fn push(&mut self, words: &[Word]) {
        let (Some(first), Some(last)) = (words.first(), words.last()) else {
            return;
        };
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text += &join(words);
        // The model sees no line ends, so a heading or an item would run into what follows.
        if self.text.ends_with(char::is_alphanumeric) {
            self.text.push('.');
        }
        self.words += words.len();
        self.sentences.push(Sentence {
            text: start..self.text.len(),
            source: first.source.start..last.source.end,
            words: words.len(),
        });
    }
}

pub(super) fn passages(blocks: &[Block]) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut heading = String::new();
    let mut previous = Kind::Prose;
    for block in blocks {
        if block.kind == Kind::Heading {
            heading = join(&block.words[..block.words.len().min(MAX_PASSAGE_WORDS)]);
        }
        let is_short = (passages.last()).is_some_and(|last| last.words < MIN_PASSAGE_WORDS);
        let mut goes_on = match (previous, block.kind) {
            (Kind::Heading | Kind::Prose, Kind::Prose) => is_short,
            (Kind::Heading, Kind::Heading) => true,
            _ => false,
        };
        for sentence in sentences(&block.words) {
            let fits = |last: &&mut Passage| last.words + sentence.len() <= MAX_PASSAGE_WORDS;
            match passages.last_mut().filter(fits) {
                Some(last) if goes_on => last.push(sentence),
                _ => {
                    let mut passage = Passage {
                        heading: heading.clone(),
                        is_metadata: block.kind == Kind::Metadata,
                        ..Passage::default()
                    };
                    passage.push(sentence);
                    passages.push(passage);
                }
            }
            goes_on = true;
        }
        previous = block.kind;
    }
    passages
}

fn sentences(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    let mut rest = words;
    std::iter::from_fn(move || {
        let most = rest.len().min(MAX_PASSAGE_WORDS);
        let length = (1..most).find(|&at| starts_sentence(&rest[at - 1], &rest[at..]));
        let (sentence, after) = rest.split_at(length.unwrap_or(most));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn starts_sentence(previous: &Word, words: &[Word]) -> bool {
    let Some(first) = words.first() else {
        return false;
    };
    if first.text.starts_with(char::is_lowercase) {
        return false;
    }
    let is_label = first.starts_line && words.iter().take(3).any(|word| word.text.ends_with(':'));
    let ending = previous
        .text
        .trim_end_matches(['"', '\'', '”', '’', ')', ']']);
    is_label
        || ending.ends_with(['!', '?'])
        || (ending.strip_suffix('.')).is_some_and(|word| !is_abbreviation(word))
}

fn is_abbreviation(word: &str) -> bool {
    let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_initial =
        |part: &str| part.chars().count() == 1 && part.chars().all(char::is_alphabetic);
    ABBREVIATIONS.contains(&word) || word.split('.').all(is_initial)
}
