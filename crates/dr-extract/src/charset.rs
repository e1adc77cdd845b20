//! Bytes to characters, for every kind of text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// Browsers look at 1 KiB, and start over if a declaration comes later.
const DECLARED_WITHIN: usize = 8 << 10;
const GUESSED_FROM: usize = 256 << 10;

/// Decodes by byte order mark, else as UTF-8 if it is that, else by `content_type`, by a
/// declaration in the markup, or by a guess.
///
/// UTF-8 beats a label because wrong labels are common, and other text is hardly ever valid UTF-8.
pub fn decode(bytes: Vec<u8>, content_type: Option<&str>, is_markup: bool) -> String {
    let labelled = content_type.and_then(|header| label_after(header, "charset"));
    let labelled = labelled.or_else(|| is_markup.then(|| declared(&bytes)).flatten());
    let encoding = match labelled {
        Some(encoding) if !encoding.is_ascii_compatible() => encoding,
        _ if str::from_utf8(&bytes).is_ok() => UTF_8,
        Some(encoding) => encoding,
        None => guess(&bytes),
    };
    match encoding.decode(&bytes).0 {
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => {
            // The decoder reserves for the worst case, three times the input.
            let mut text = text.into_owned();
            text.shrink_to_fit();
            text
        }
    }
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARED_WITHIN)]);
    let mut tags = head.split('<').filter_map(|tag| tag.split('>').next());
    let declared = tags.find_map(|tag| match tag.get(..4)?.to_ascii_lowercase().as_str() {
        "meta" => label_after(tag, "charset"),
        "?xml" => label_after(tag, "encoding"),
        _ => None,
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(declared.output_encoding())
}

fn label_after(text: &str, key: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start().strip_prefix('=')?;
    let mut words = value.split(['"', '\'', ';', ' ', '/']);
    Encoding::for_label_no_replacement(words.find(|word| !word.is_empty())?.as_bytes())
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    let end = bytes.len().min(start + GUESSED_FROM);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251};

    use super::*;

    #[test]
    fn each_way_of_telling_the_character_set_works() {
        let decode = |bytes: &[u8], label, is_markup| decode(bytes.to_vec(), label, is_markup);
        let latin = Some("text/html; Charset=\"ISO-8859-1\"");
        assert_eq!(decode(b"caf\xe9 \x80", latin, true), "café €");
        assert_eq!(decode("café".as_bytes(), latin, true), "café");
        assert_eq!(decode(b"\xff\xfeh\0i\0", latin, true), "hi");
        assert_eq!(decode(b"h\0i\0", Some("x; charset=utf-16"), false), "hi");
        for page in [
            "<META charset = 'shift_jis'/>円",
            "<meta http-equiv=content-type content='text/html;charset=sjis'>円",
            "<?xml version='1.0' encoding='Shift_JIS'?>円",
        ] {
            assert_eq!(decode(&SHIFT_JIS.encode(page).0, None, true), page);
        }
        let wrong = "<meta charset=utf-16>hi";
        assert_eq!(decode(wrong.as_bytes(), None, true), wrong);
        assert_eq!(
            decode(b"The tenant\x92s caf\xe9", None, false),
            "The tenant’s café"
        );
        let russian = "Мост через реку был открыт весной прошлого года.";
        assert_eq!(
            decode(&WINDOWS_1251.encode(russian).0, None, false),
            russian
        );
    }
}
