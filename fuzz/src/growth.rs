//! Finds quadratic time, which inputs of a fuzzer's size are too small to show.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::Target;

const SMALL: usize = 8 << 10;
const FACTOR: u32 = 8;
/// Anything quicker is too noisy to judge.
const NOTICEABLE: Duration = Duration::from_millis(40);

/// Repeats a piece of `text`, and fails if eight times the size takes 24 times as long.
pub fn check(target: Target, text: &str) {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let choice = hasher.finish() as usize;
    let mut start = text.floor_char_boundary((choice >> 16) % text.len().max(1));
    let mut end = text.ceil_char_boundary(start + 1 + (choice >> 8) % (1 << (choice % 5)));
    if choice & 32 != 0 {
        start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        end = text[start..]
            .find('\n')
            .map_or(text.len(), |at| start + at + 1);
    }
    let (before, piece, after) = (&text[..start], &text[start..end], &text[end..]);
    // Numbered copies are not refused or merged as repeats.
    let digit = piece.find(|c: char| c.is_ascii_digit());
    let digit = digit.filter(|_| choice & 64 != 0);

    let time = |size: usize| {
        let copies = (0..size / piece.len().max(1)).map(|number| match digit {
            Some(at) => format!("{}{number:05}{}", &piece[..at], &piece[at + 1..]),
            None => piece.to_owned(),
        });
        let input = [before, &copies.collect::<String>(), after].concat();
        let began = cpu_time();
        target(&input);
        cpu_time() - began
    };
    let (small, large) = (time(SMALL), time(SMALL * FACTOR as usize));
    let is_too_slow = |large| large > NOTICEABLE && large > small * FACTOR * 3;
    assert!(
        !(is_too_slow(large) && is_too_slow(time(SMALL * FACTOR as usize))),
        "{small:?} grew to {large:?} on repeating {piece:?} at byte {start}, numbered at {digit:?}"
    );
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}
