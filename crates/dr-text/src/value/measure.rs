//! The units of length, mass, time and the like that follow a number.

use super::lexer::Tokens;

/// The usual symbol of the unit at `at`. One that is part of a longer unit, as in `mg/kg`, is not read.
pub(super) fn measure(tokens: &Tokens<'_>, at: usize) -> Option<&'static str> {
    let at = at + usize::from(tokens.text(at) == "-" && tokens.touches(at));
    let next = tokens.text(at + 1);
    let symbol = match (tokens.text(at), next) {
        ("°" | "degrees", "c" | "celsius") | ("℃", _) => return Some("°c"),
        ("°" | "degrees", "f" | "fahrenheit") | ("℉", _) => return Some("°f"),
        ("km", "/") if tokens.text(at + 2) == "h" => return Some("kph"),
        (word, _) => symbol(word)?,
    };
    let after_hyphen = tokens.text(tokens.skip(at + 1, &["-"]));
    let goes_on = matches!(next, "/" | "per" | "an" | "²" | "³" | "^" | "squared")
        || matches!(after_hyphen, "hour" | "hours")
        || (tokens.touches(at + 1) && tokens.digits(at + 1).is_some());
    (!goes_on).then_some(symbol)
}

/// Whether two symbols may be one unit: `m` is short for several.
pub(super) fn agree(a: &str, b: &str) -> bool {
    a == b
        || matches!(
            (a, b),
            ("m", "metre" | "min" | "month") | ("metre" | "min" | "month", "m")
        )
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
