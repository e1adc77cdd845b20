//! The text strings of a PDF's metadata and fields.

use encoding_rs::Encoding;

/// PDFDocEncoding from 0x80 to 0xA0. Elsewhere it is Latin-1.
const UPPER_CONTROLS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";

pub(super) fn decode(bytes: &[u8]) -> String {
    let text = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => String::from_iter(bytes.iter().map(|&byte| {
            let special = byte
                .checked_sub(0x80)
                .and_then(|at| UPPER_CONTROLS.chars().nth(at.into()));
            special.unwrap_or(char::from(byte))
        })),
    };
    text.replace(|c: char| c.is_control() && !c.is_whitespace(), "")
}

/// A title, unless it is what a program put there for want of one.
pub(super) fn title(bytes: &[u8]) -> Option<String> {
    let title = dr_text::one_line(&dr_text::truncate(&decode(bytes), 300));
    let is_file_name = title.rsplit_once('.').is_some_and(|(_, extension)| {
        (3..=4).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let is_filler =
        !title.contains(char::is_alphabetic) || title.to_lowercase().starts_with("untitled");
    (!is_file_name && !is_filler).then_some(title)
}
