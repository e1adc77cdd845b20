/// `text` with a space for each character that could steer a terminal or reorder what is around
/// it. Tabs and line feeds stay.
pub fn printable(text: &str) -> String {
    let is_direction = |c| {
        matches!(
            c,
            '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
        )
    };
    let is_unsafe = |c: char| is_direction(c) || c.is_control() && c != '\n' && c != '\t';
    text.replace("\r\n", "\n").replace(is_unsafe, " ")
}
