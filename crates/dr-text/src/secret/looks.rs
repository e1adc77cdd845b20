//! Telling a real credential from a name or a stand-in.

const STAND_INS: [&str; 13] = [
    "example",
    "placeholder",
    "redacted",
    "changeme",
    "change-me",
    "change_me",
    "your-",
    "your_",
    "yourkey",
    "xxxxxx",
    "***",
    "...",
    "replace",
];

/// Whether `value` only shows where a credential would go.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable =
        value.starts_with('$') && !value[1..].starts_with(|c: char| c.is_ascii_digit());
    let first = value.chars().next();
    is_variable
        || value.starts_with(['<', '{', '['])
        || value.contains("${")
        || value.chars().all(|c| Some(c) == first)
        || STAND_INS.iter().any(|word| lower.contains(word))
}

/// Whether `value` reads as an identifier, a path or a phrase: words, with few digits among them.
pub(super) fn is_words(value: &str) -> bool {
    let (mut in_words, mut total, mut pieces) = (0, 0, 0);
    for chunk in value.split(|c: char| !c.is_ascii_alphanumeric()) {
        let starts_piece = |a: &u8, b: &u8| {
            a.is_ascii_digit() != b.is_ascii_digit()
                || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
        };
        let is_hex = chunk.len() >= 8 && chunk.bytes().all(|byte| byte.is_ascii_hexdigit());
        for piece in chunk.as_bytes().chunk_by(|a, b| !starts_piece(a, b)) {
            let vowels = piece
                .iter()
                .filter(|byte| b"aeiouyAEIOUY".contains(byte))
                .count();
            let is_word = (3..=16).contains(&piece.len()) && vowels * 6 >= piece.len() && !is_hex;
            let is_short_chunk = chunk.len() <= 2;
            in_words += if is_word || is_short_chunk {
                piece.len()
            } else {
                0
            };
            total += piece.len();
            pieces += 1;
        }
    }
    in_words * 10 >= total * 7 && total >= pieces * 3
}

/// Whether `value` is long and varied enough to have come from a random generator.
pub(super) fn is_random(value: &str, min_length: usize) -> bool {
    value.len() >= min_length && !is_placeholder(value) && entropy(value) >= 3.0 && !is_words(value)
}

/// Shannon entropy, in bits a byte.
fn entropy(value: &str) -> f32 {
    let mut counts = [0_u32; 256];
    value
        .bytes()
        .for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts
        .iter()
        .filter(|&&count| count > 0)
        .map(|&count| count as f32 / value.len() as f32);
    shares.map(|share| -share * share.log2()).sum()
}

/// No credential but a private key is longer. The bound keeps the scan linear on any input.
const MAX_LENGTH: usize = 8192;

/// The ASCII letters, digits and `extra` characters that start `text`.
pub(super) fn run<'a>(text: &'a str, extra: &str) -> &'a str {
    let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || extra.as_bytes().contains(byte);
    &text[..text.bytes().take(MAX_LENGTH).take_while(belongs).count()]
}
