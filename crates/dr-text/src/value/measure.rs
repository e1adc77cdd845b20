//! The units of length, mass, time and the like that follow a number.

use super::lexer::Tokens;
use super::number_words::is_number_word;

/// The usual symbol of the unit at `at`. One that is part of a longer unit, as in `mg/kg`, is not read.
pub(super) fn measure(tokens: &Tokens<'_>, at: usize) -> Option<&'static str> {
    let at = at + usize::from(tokens.text(at) == "-" && tokens.touches(at));
    // As in "three (3) months" and "12 calendar weeks".
    let repeats =
        tokens.text(at) == "(" && tokens.digits(at + 1).is_some() && tokens.text(at + 2) == ")";
    let closes = tokens.text(at) == ")"
        && tokens.text(at.wrapping_sub(2)) == "("
        && is_number_word(tokens.text(at.wrapping_sub(3)));
    let at = at
        + if repeats && is_number_word(tokens.before(at)) {
            3
        } else {
            usize::from(closes)
        };
    let at = tokens.skip(
        at,
        &[
            "calendar",
            "business",
            "working",
            "consecutive",
            "full",
            "metric",
        ],
    );
    let (power, at) = match tokens.text(at) {
        "square" | "sq" => (2, tokens.skip(at + 1, &[".", "-"])),
        "cubic" | "cu" => (3, tokens.skip(at + 1, &[".", "-"])),
        _ => (1, at),
    };
    let next = tokens.text(at + 1);
    let found = match (tokens.text(at), next) {
        ("°" | "degrees", "c" | "celsius") | ("℃", _) => return Some("°c"),
        ("°" | "degrees", "f" | "fahrenheit") | ("℉", _) => return Some("°f"),
        ("km", "/") if tokens.text(at + 2) == "h" => return Some("kph"),
        ("kilowatt" | "megawatt" | "gigawatt", _)
            if tokens.word_after(at + 1).starts_with("hour") =>
        {
            return symbol(&format!("{}wh", &tokens.text(at)[..1]));
        }
        ("miles", "per" | "an") if tokens.text(at + 2) == "hour" => return Some("mph"),
        (word, _) => cased_symbol(tokens.written(at)).or_else(|| symbol(word))?,
    };
    let exponent = tokens.skip(at + 1, &["^"]);
    match (power, tokens.text(exponent), tokens.touches(exponent)) {
        (2, ..) | (_, "²" | "2", true) | (_, "squared", _) => {
            return raised(found).map(|it| it[0]);
        }
        (3, ..) | (_, "³" | "3", true) => return raised(found).map(|it| it[1]),
        _ => {}
    }
    let after_hyphen = tokens.text(tokens.skip(at + 1, &["-"]));
    let goes_on = matches!(next, "/" | "per" | "an" | "^")
        || matches!(after_hyphen, "hour" | "hours")
        || (tokens.touches(at + 1) && tokens.digits(at + 1).is_some());
    (!goes_on).then_some(found)
}

/// Whether two symbols may be one unit: `m` is short for several.
pub(super) fn agree(a: &str, b: &str) -> bool {
    a == b
        || matches!(
            (a, b),
            ("m", "metre" | "min" | "month") | ("metre" | "min" | "month", "m")
        )
}

pub(super) fn is_time(symbol: &str) -> bool {
    matches!(
        symbol,
        "ns" | "µs" | "ms" | "s" | "min" | "h" | "day" | "week" | "month" | "year"
    )
}

/// The square and the cube of a length.
fn raised(symbol: &str) -> Option<[&'static str; 2]> {
    Some(match symbol {
        "mm" => ["mm²", "mm³"],
        "cm" => ["cm²", "ml"],
        "m" | "metre" => ["m²", "m³"],
        "km" => ["km²", "km³"],
        "in" => ["in²", "in³"],
        "ft" => ["ft²", "ft³"],
        "yd" => ["yd²", "yd³"],
        "mi" => ["mi²", "mi³"],
        _ => return None,
    })
}

/// Symbols in which a capital tells bytes from bits, mega from milli, or a unit from a letter.
fn cased_symbol(written: &str) -> Option<&'static str> {
    const SYMBOLS: [&str; 14] = [
        "Kb", "Mb", "Gb", "Tb", "mW", "mWh", "W", "Wh", "mV", "V", "MV", "mA", "MBps", "GBps",
    ];
    SYMBOLS.into_iter().find(|it| *it == written)
}

fn symbol(word: &str) -> Option<&'static str> {
    Some(match word {
        "mm" | "millimetres" | "millimeters" => "mm",
        "cm" | "centimetres" | "centimeters" => "cm",
        "m" => "m",
        "metre" | "metres" | "meter" | "meters" => "metre",
        "km" | "kilometre" | "kilometres" | "kilometer" | "kilometers" => "km",
        "inch" | "inches" => "in",
        "ft" | "foot" | "feet" => "ft",
        "yd" | "yard" | "yards" => "yd",
        "mi" | "mile" | "miles" => "mi",
        "ha" | "hectare" | "hectares" => "ha",
        "acre" | "acres" => "acre",
        "mcg" | "µg" | "μg" | "micrograms" => "µg",
        "mg" | "milligram" | "milligrams" => "mg",
        "g" | "gram" | "grams" => "g",
        "kg" | "kilo" | "kilos" | "kilogram" | "kilograms" => "kg",
        "ton" | "tons" | "tonne" | "tonnes" => "t",
        "oz" | "ounce" | "ounces" => "oz",
        "lb" | "lbs" => "lb",
        "ml" | "millilitres" | "milliliters" => "ml",
        "litre" | "litres" | "liter" | "liters" => "l",
        "gallon" | "gallons" => "gal",
        "sqm" => "m²",
        "sqft" => "ft²",
        "kt" => "kt",
        "volt" | "volts" => "V",
        "kv" | "kilovolt" | "kilovolts" => "kv",
        "watt" | "watts" => "W",
        "milliwatt" | "milliwatts" => "mW",
        "mbit" | "megabit" | "megabits" => "Mb",
        "gbit" | "gigabit" | "gigabits" => "Gb",
        "hz" | "hertz" => "hz",
        "kbps" => "kbps",
        "ns" | "nanoseconds" => "ns",
        "µs" | "μs" | "microseconds" => "µs",
        "nm" | "nanometres" | "nanometers" => "nm",
        "µm" | "μm" | "microns" => "µm",
        "ms" | "milliseconds" => "ms",
        "sec" | "secs" | "seconds" => "s",
        "mins" | "minute" | "minutes" => "min",
        "hr" | "hrs" | "hour" | "hours" => "h",
        "day" | "days" => "day",
        "week" | "weeks" => "week",
        "month" | "months" => "month",
        "yr" | "yrs" | "year" | "years" => "year",
        "mph" => "mph",
        "kph" | "kmh" => "kph",
        "kb" | "kib" | "kilobytes" => "kb",
        "mb" | "mib" | "megabytes" => "mb",
        "gb" | "gib" | "gigabytes" => "gb",
        "tb" | "tib" | "terabytes" => "tb",
        "mbps" => "mbps",
        "gbps" => "gbps",
        "kw" | "kilowatt" | "kilowatts" => "kw",
        "mw" | "megawatt" | "megawatts" => "mw",
        "gw" | "gigawatt" | "gigawatts" => "gw",
        "kwh" => "kwh",
        "mwh" => "mwh",
        "gwh" => "gwh",
        "twh" => "twh",
        "khz" => "khz",
        "mhz" => "mhz",
        "ghz" => "ghz",
        _ => return None,
    })
}
