//! The Symbol font, which draws Greek letters and signs at the codes of Latin ones: its `m` is `μ`.

/// Codes 0x20 to 0x7F, then 0xA0 to 0xFF. The pieces of tall brackets and arrows are spaces.
const SIGNS: [&str; 6] = [
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    " αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼ ",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…  ↵",
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    "◊⟨®©™∑           ⟩∫⌠ ⌡          ",
];
const ROW_LENGTH: u32 = 32;
/// Office also stores a symbol font's codes this far up, among the private characters.
const PRIVATE_START: u32 = 0xF000;

pub(super) fn is_named(font: &str) -> bool {
    ["Symbol", "SymbolMT", "Symbol MT"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(font))
}

/// What the font draws for `code`.
pub(super) fn sign(code: u32) -> Option<char> {
    let at = match code.checked_sub(PRIVATE_START).unwrap_or(code) {
        code @ 0x20..0x80 => code - 0x20,
        code @ 0xA1..0x100 => code - 0x40,
        0xA0 if code > PRIVATE_START => 0x60,
        _ => return None,
    };
    SIGNS
        .get((at / ROW_LENGTH) as usize)?
        .chars()
        .nth((at % ROW_LENGTH) as usize)
}

/// `text` as the font shows it.
pub(super) fn shown(text: &str) -> String {
    String::from_iter(text.chars().map(|c| sign(c.into()).unwrap_or(c)))
}

/// `text` with only its private characters in the font.
pub(super) fn private_shown(text: &str) -> String {
    let shown = |c: char| {
        sign(c.into())
            .filter(|_| u32::from(c) >= PRIVATE_START)
            .unwrap_or(c)
    };
    String::from_iter(text.chars().map(shown))
}
