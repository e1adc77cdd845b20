//! Finding a quote of code, where every character but white space has a meaning.

use dr_text::REDACTED;

/// A piece of a line that is shorter than this could stand anywhere.
const SHORTEST_PART: usize = 6;
/// How many bytes a secret, or a line of `...`, may stand for.
const LONGEST_GAP: usize = 4000;

/// The offset of the first place where `text` says `quote`, however each is spaced or wrapped.
///
/// A reviewer sees [`REDACTED`] in place of a secret, so in a quote that stands for any text.
pub(crate) fn find(text: &str, quote: &str) -> Option<usize> {
    let marked: Vec<_> = (quote.lines())
        .map(|line| {
            if matches!(line.trim(), "..." | "…") {
                REDACTED
            } else {
                line
            }
        })
        .collect();
    let whole = [Squeezed::new(quote).text];
    let pieces: Vec<_> = (marked.join("\n").split(REDACTED))
        .map(|piece| Squeezed::new(piece).text)
        .filter(|piece| !piece.is_empty())
        .collect();
    let squeezed = Squeezed::new(text);
    let with_gaps = || (pieces != whole).then(|| squeezed.find(&pieces))?;
    let at = squeezed.find(&whole).or_else(with_gaps)?;
    Some(squeezed.origin(at))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a space between these two changes the code, as in `else if` and `- -`.
fn would_fuse(left: char, right: char) -> bool {
    let is_operator = |c| "+-*/%<>=!&|".contains(c);
    is_word(left) && is_word(right) || is_operator(left) && is_operator(right)
}

/// A text with only the spaces that matter.
struct Squeezed<'a> {
    source: &'a str,
    text: String,
    /// Where each run of other characters begins: in `text`, and in `source`.
    runs: Vec<(usize, usize)>,
}

impl<'a> Squeezed<'a> {
    fn new(source: &'a str) -> Self {
        let (mut text, mut runs, mut after_space) = (String::new(), Vec::new(), true);
        for (at, c) in source.char_indices() {
            let follows_space = std::mem::replace(&mut after_space, c.is_whitespace());
            if after_space {
                continue;
            }
            if follows_space {
                if text.ends_with(|last| would_fuse(last, c)) {
                    text.push(' ');
                }
                runs.push((text.len(), at));
            }
            text.push(c);
        }
        Self { source, text, runs }
    }

    fn origin(&self, at: usize) -> usize {
        let run = self.runs.partition_point(|&(start, _)| start <= at);
        let run = run.checked_sub(1).and_then(|run| self.runs.get(run));
        run.map_or(0, |&(start, origin)| origin + at - start)
    }

    /// Where the first of `pieces` stands with the others after it.
    fn find(&self, pieces: &[String]) -> Option<usize> {
        let (first, rest) = pieces.split_first()?;
        if !pieces
            .iter()
            .any(|piece| piece.contains(char::is_alphanumeric))
        {
            return None;
        }
        let is_short = pieces.iter().map(String::len).sum::<usize>() < SHORTEST_PART;
        self.places(first, 0, self.text.len()).find(|&at| {
            let end = rest.iter().try_fold(at + first.len(), |from, piece| {
                let mut places = self.places(piece, from, from + LONGEST_GAP + piece.len());
                Some(places.next()? + piece.len())
            });
            end.is_some_and(|end| !is_short || self.is_whole_line(at, end))
        })
    }

    /// The places of `piece` that cut no word or operator in two.
    fn places(&self, piece: &str, from: usize, to: usize) -> impl Iterator<Item = usize> {
        let is_cut = |at: usize| {
            let (left, right) = self.text.split_at(at);
            let pair = left.chars().next_back().zip(right.chars().next());
            pair.is_some_and(|(left, right)| would_fuse(left, right))
        };
        let within = &self.text[from..self.text.floor_char_boundary(to)];
        let places = within.match_indices(piece).map(move |(at, _)| from + at);
        places.filter(move |&at| !is_cut(at) && !is_cut(at + piece.len()))
    }

    fn is_whole_line(&self, start: usize, end: usize) -> bool {
        let is_margin = |c: char| c.is_whitespace() && c != '\n';
        let before = self.source.get(..self.origin(start)).unwrap_or_default();
        let after = self
            .source
            .get(self.origin(end - 1) + 1..)
            .unwrap_or_default();
        let before = before.trim_end_matches(is_margin).chars().next_back();
        let after = after.trim_start_matches(is_margin).chars().next();
        [before, after]
            .iter()
            .all(|c| matches!(c, None | Some('\n')))
    }
}
