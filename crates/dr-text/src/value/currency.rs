//! Currencies, by their signs, codes and names.

use super::lexer::{Kind, Tokens};
use super::number_words::magnitude_word;
use super::unit::Unit;

/// The currency with this code.
fn coded(text: &str) -> Option<Unit> {
    let (sign, code) = match text {
        "usd" => ("$", "usd"),
        "cad" => ("$", "cad"),
        "aud" => ("$", "aud"),
        "nzd" => ("$", "nzd"),
        "hkd" => ("$", "hkd"),
        "sgd" => ("$", "sgd"),
        "twd" => ("$", "twd"),
        "mxn" => ("$", "mxn"),
        "brl" => ("$", "brl"),
        "eur" => ("€", "eur"),
        "gbp" => ("£", "gbp"),
        "jpy" => ("¥", "jpy"),
        "cny" | "rmb" => ("¥", "cny"),
        "inr" => ("₹", "inr"),
        "pkr" => ("₹", "pkr"),
        "krw" => ("₩", "krw"),
        "ngn" => ("₦", "ngn"),
        "ils" => ("₪", "ils"),
        "thb" => ("฿", "thb"),
        "chf" => ("fr", "chf"),
        "sek" => ("kr", "sek"),
        "nok" => ("kr", "nok"),
        "dkk" => ("kr", "dkk"),
        "pln" | "zł" => ("zł", "pln"),
        "zar" => ("r", "zar"),
        "idr" => ("rp", "idr"),
        "myr" => ("rm", "myr"),
        "aed" => ("dh", "aed"),
        _ => return None,
    };
    Some(Unit::Money(sign, Some(code)))
}

fn signed(text: &str) -> Option<Unit> {
    let sign = match text {
        "$" => "$",
        "€" => "€",
        "£" => "£",
        "¥" => "¥",
        "₹" | "₨" | "rs" => "₹",
        "₩" => "₩",
        "₦" => "₦",
        "₪" => "₪",
        "฿" => "฿",
        "₽" => "₽",
        "₺" => "₺",
        "₱" => "₱",
        "kr" => "kr",
        "rp" => "rp",
        "rm" => "rm",
        _ => return None,
    };
    Some(Unit::Money(sign, None))
}

/// The code of the dollar of this country.
fn dollar(country: &str) -> Option<&'static str> {
    Some(match country {
        "us" | "american" => "usd",
        "c" | "ca" | "can" | "canadian" => "cad",
        "a" | "au" | "australian" => "aud",
        "nz" => "nzd",
        "hk" => "hkd",
        "s" | "sg" | "singapore" => "sgd",
        "nt" | "taiwan" => "twd",
        "mx" => "mxn",
        "r" => "brl",
        _ => return None,
    })
}

/// The currency whose sign or code is at `at`, and the position after it.
pub(super) fn currency(tokens: &Tokens<'_>, at: usize) -> Option<(Unit, usize)> {
    let text = tokens.text(at);
    if !(1..=3).contains(&text.len()) || tokens.is(at, Kind::Digits) {
        return None;
    }
    let next = if tokens.touches(at + 1) {
        tokens.text(at + 1)
    } else {
        ""
    };
    let (code, end) = match (text, next) {
        (_, "$") if dollar(text).is_some() => (dollar(text)?, at + 2),
        ("jp", "¥") => ("jpy", at + 2),
        ("cn", "¥") => ("cny", at + 2),
        ("u", ".") if tokens.text(at + 2) == "s" && tokens.text(at + 4) == "$" => ("usd", at + 5),
        ("rs" | "rp" | "kr", ".") => return Some((signed(text)?, at + 2)),
        _ => (text, at + 1),
    };
    match coded(code) {
        Some(unit @ Unit::Money(sign, _)) if end == at + 1 => {
            Some((unit, tokens.skip(end, &[sign])))
        }
        unit => Some((unit.or_else(|| signed(text))?, end)),
    }
}

/// The power of ten and the currency in one word, such as `MEUR` or `kUSD`.
pub(super) fn scaled_currency(word: &str) -> Option<(i64, Unit)> {
    let (letter, code) = word.split_at_checked(1)?;
    let power = match letter {
        "k" | "t" => 3,
        "m" => 6,
        "b" => 9,
        _ => return None,
    };
    Some((power, coded(code)?))
}

/// The currency that the words at `at` name, as in "Canadian dollars", and the position after them.
pub(super) fn currency_named(tokens: &Tokens<'_>, at: usize) -> Option<(Unit, usize)> {
    let (text, next) = (tokens.text(at), tokens.text(at + 1));
    let is_dollar = |word| matches!(word, "dollar" | "dollars");
    let (unit, length) = match (text, next) {
        _ if is_dollar(next) && text.len() > 1 && dollar(text).is_some() => {
            (coded(dollar(text)?), 2)
        }
        ("u", ".") if is_dollar(tokens.text(at + 4)) => (coded("usd"), 5),
        ("美", "元") => (coded("usd"), 2),
        ("欧", "元") => (coded("eur"), 2),
        ("日", "元") => (coded("jpy"), 2),
        ("swiss", "francs") => (coded("chf"), 2),
        ("dollar" | "dollars", _) => (signed("$"), 1),
        ("euro" | "euros", _) => (signed("€"), 1),
        ("pound" | "pounds", _) => (Some(Unit::Pounds), 1),
        ("yen" | "円", _) => (coded("jpy"), 1),
        ("yuan" | "renminbi", _) => (coded("cny"), 1),
        ("元", _) => (signed("¥"), 1),
        ("rupee" | "rupees", _) => (signed("₹"), 1),
        ("kronor" | "kroner", _) => (signed("kr"), 1),
        ("rubles" | "roubles", _) => (signed("₽"), 1),
        ("francs", _) => (Some(Unit::Money("fr", None)), 1),
        ("peso" | "pesos", _) => (signed("₱"), 1),
        ("won", _) if magnitude_word(tokens.before(at)).is_some() => (coded("krw"), 1),
        ("rand", _) => (coded("zar"), 1),
        ("shekel" | "shekels", _) => (coded("ils"), 1),
        ("dirham" | "dirhams", _) => (Some(Unit::Money("dh", None)), 1),
        ("zloty" | "zlotys" | "złoty" | "złotych", _) => (coded("pln"), 1),
        ("ringgit", _) => (coded("myr"), 1),
        ("rupiah", _) => (coded("idr"), 1),
        ("reais", _) => (coded("brl"), 1),
        ("lira" | "lire", _) => (signed("₺"), 1),
        ("dinar" | "dinars", _) => (Some(Unit::Money("dinar", None)), 1),
        ("riyal" | "riyals" | "rials", _) => (Some(Unit::Money("riyal", None)), 1),
        ("shilling" | "shillings", _) => (Some(Unit::Money("shilling", None)), 1),
        ("forint" | "forints", _) => (Some(Unit::Money("forint", None)), 1),
        ("naira", _) => (coded("ngn"), 1),
        ("baht", _) => (coded("thb"), 1),
        _ => return None,
    };
    Some((unit?, at + length))
}
