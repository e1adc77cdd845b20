//! The crate's behaviour, through its public API.
#![cfg(test)]

mod bm25;
mod json;
mod quotations;
mod quote;
mod secret;
mod show;
mod value;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Text made of what the scanners react to, mixed with any other character.
fn awkward_text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        " ", "\n", "\r\n", "word", "5", "1,000", ".", "...", "…", "-", "−", "—", "*", "_", "`", "```", "[", "]",
        "(", ")", "](", "{", "}", "\"", "'", "“", "’", "\\", ":", ",", "=", ">", "%", "$", "²", "½", "ﬁ", "İ",
        "\u{301}", "\u{AD}", "中文", "五", "👩‍👩‍👧", "://", "@", "token", "Bearer ", "sk-", "eyJ", "-----END ",
        "-----BEGIN PRIVATE KEY-----", "Zq8Lw2Xv7Rt5Kp9Mn3Bc",
    ];
    let piece = prop_oneof![
        9 => proptest::sample::select(PIECES).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    proptest::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}
