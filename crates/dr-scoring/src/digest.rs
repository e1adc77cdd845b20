//! Digests that stay the same across releases.

use std::io;

use serde::Serialize;
use serde_json::{Serializer, ser::Formatter};
use sha2::{Digest as _, Sha256};

/// Long enough that no two values share one, even by design.
pub(crate) type Digest = [u8; 16];

/// The start of the SHA-256 of `value` as compact JSON.
pub(crate) fn digest(value: &impl Serialize) -> Digest {
    let mut json = Vec::with_capacity(256);
    // Strings and JSON values always serialise, and memory takes every write.
    let _ = value.serialize(&mut Serializer::with_formatter(&mut json, PlainNumbers));
    let whole = Sha256::digest(json);
    std::array::from_fn(|at| whole[at])
}

/// The [`digest`] in 32 hex digits.
pub(crate) fn hex_digest(value: &impl Serialize) -> String {
    format!("{:032x}", u128::from_be_bytes(digest(value)))
}

/// Spells a number in plain digits, since `serde_json`'s spelling varies by version and feature.
struct PlainNumbers;

impl Formatter for PlainNumbers {
    fn write_f64<W: ?Sized + io::Write>(&mut self, to: &mut W, number: f64) -> io::Result<()> {
        write!(to, "{number}")
    }

    /// Called in place of the others where a program turns on `arbitrary_precision`.
    fn write_number_str<W: ?Sized + io::Write>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let is_whole = text.parse::<i64>().is_ok() || text.parse::<u64>().is_ok();
        match text.parse() {
            Ok(number) if !is_whole => self.write_f64(to, number),
            _ => to.write_all(text.as_bytes()),
        }
    }
}
