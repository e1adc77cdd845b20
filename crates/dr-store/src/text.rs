use std::ops::Deref;
use std::path::Path;

use crate::{DecodeError, StoreError, read_bytes};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

/// A file's text without its byte order mark, and how the file was encoded.
///
/// Line ends are left as they are. The default is an empty UTF-8 file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    text: String,
    encoding: Encoding,
}

impl Text {
    /// The text of the file at `path`, or `None` if there is no such file.
    ///
    /// # Errors
    ///
    /// As [`read_bytes`] and [`decode`](Self::decode).
    pub fn read(path: &Path, limit: u64) -> Result<Option<Self>, StoreError> {
        let text = read_bytes(path, limit)?.map(Self::decode).transpose();
        text.map_err(|error| StoreError::Decode {
            path: path.to_owned(),
            error,
        })
    }

    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    ///
    /// # Errors
    ///
    /// For anything else. Guessing at a legacy encoding could corrupt the file on the next edit.
    pub fn decode(mut bytes: Vec<u8>) -> Result<Self, DecodeError> {
        let (encoding, text) = match bytes.as_slice() {
            [0xFF, 0xFE, rest @ ..] => (Encoding::Utf16Le, utf16(rest, u16::from_le_bytes)?),
            [0xFE, 0xFF, rest @ ..] => (Encoding::Utf16Be, utf16(rest, u16::from_be_bytes)?),
            [0xEF, 0xBB, 0xBF, ..] => {
                bytes.drain(..3);
                (Encoding::Utf8Bom, utf8(bytes)?)
            }
            _ => (Encoding::Utf8, utf8(bytes)?),
        };
        // UTF-16 with no mark is valid UTF-8, and would read as a file with nothing in it.
        match memchr::memchr(0, text.as_bytes()) {
            Some(at) => Err(DecodeError::after(&text.as_bytes()[..at])),
            None => Ok(Self { text, encoding }),
        }
    }

    /// `edited` in this file's encoding, with its byte order mark if it had one.
    pub fn encode(&self, edited: &str) -> Vec<u8> {
        let units = || std::iter::once(0xFEFF).chain(edited.encode_utf16());
        match self.encoding {
            Encoding::Utf8 => edited.into(),
            Encoding::Utf8Bom => ["\u{FEFF}".as_bytes(), edited.as_bytes()].concat(),
            Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// As [`encode`](Self::encode), for the text that `edit` makes of this one. A UTF-8 file is
    /// never copied.
    ///
    /// # Errors
    ///
    /// Those of `edit`.
    pub fn rewrite<E>(
        mut self,
        edit: impl FnOnce(String) -> Result<String, E>,
    ) -> Result<Vec<u8>, E> {
        let mut edited = edit(std::mem::take(&mut self.text))?;
        match self.encoding {
            Encoding::Utf8 => {}
            Encoding::Utf8Bom => {
                edited.reserve_exact('\u{FEFF}'.len_utf8());
                edited.insert(0, '\u{FEFF}');
            }
            Encoding::Utf16Le | Encoding::Utf16Be => return Ok(self.encode(&edited)),
        }
        Ok(edited.into_bytes())
    }

    /// The line end to use for new lines: that of the file's first line.
    pub fn newline(&self) -> &'static str {
        match self
            .text
            .find(['\r', '\n'])
            .map(|at| &self.text.as_bytes()[at..])
        {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.text
    }
}

fn utf8(bytes: Vec<u8>) -> Result<String, DecodeError> {
    String::from_utf8(bytes)
        .map_err(|error| DecodeError::after(&error.as_bytes()[..error.utf8_error().valid_up_to()]))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| DecodeError::after(text.as_bytes()))?);
    }
    if odd.is_empty() {
        Ok(text)
    } else {
        Err(DecodeError::after(text.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn unreadable_bytes_name_their_line() {
        let line = |bytes: &[u8]| Text::decode(bytes.to_vec()).unwrap_err().line;
        assert_eq!(line(b"one\ncaf\xe9"), 2);
        assert_eq!(line(b"a\0b\0"), 1);
        assert_eq!(line(b"\xff\xfe\n\0\n\0x"), 3);
    }

    #[test]
    fn new_lines_follow_the_first() {
        let newline = |text: &str| Text::decode(text.into()).unwrap().newline();
        assert_eq!(
            ["", "a\n", "a\r\nb\n", "a\rb"].map(newline),
            ["\n", "\n", "\r\n", "\r"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_encoding_round_trips(text in "[^\u{0}\u{FEFF}]*") {
            for encoding in [Encoding::Utf8, Encoding::Utf8Bom, Encoding::Utf16Le, Encoding::Utf16Be] {
                let file = Text { text: text.clone(), encoding };
                prop_assert_eq!(Text::decode(file.encode(&text)), Ok(file));
            }
        }

        #[test]
        fn whatever_decodes_encodes_to_the_same_bytes(
            mark in prop::sample::select(vec![&b""[..], b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"]),
            rest in prop::collection::vec(any::<u8>(), 0..8),
        ) {
            let bytes = [mark, &rest].concat();
            if let Ok(text) = Text::decode(bytes.clone()) {
                prop_assert_eq!(&text.encode(&text), &bytes);
                prop_assert_eq!(text.rewrite(Ok::<_, ()>), Ok(bytes));
            }
        }
    }
}
