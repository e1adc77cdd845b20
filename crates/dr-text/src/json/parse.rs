//! Parsing JSON with a bound on its nesting.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Deserializer, Error};

/// The most arrays and objects that JSON may have inside one another.
pub const JSON_DEPTH_LIMIT: usize = 128;

/// As [`serde_json::from_str`], but it reads exactly [`JSON_DEPTH_LIMIT`] levels, and holds the
/// parts that `T` skips or keeps raw to that limit too.
///
/// # Errors
///
/// If `text` is not JSON in the shape of `T`, or is nested deeper.
pub fn parse_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    if let Some(at) = too_deep_at(text.as_bytes()) {
        let line = 1 + text[..at].matches('\n').count();
        return Err(Error::custom(format_args!(
            "it has more than {JSON_DEPTH_LIMIT} levels of nesting at line {line}"
        )));
    }
    let mut deserializer = Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    let value = T::deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

fn too_deep_at(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'[' | b'{' if depth == JSON_DEPTH_LIMIT => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => loop {
                at += 1 + memchr::memchr2(b'"', b'\\', bytes.get(at + 1..)?)?;
                if bytes[at] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        at += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde::de::IgnoredAny;
    use serde_json::Value;

    use super::*;

    fn nested(levels: usize, inside: &str) -> String {
        format!("{}\n{inside}{}", "[".repeat(levels), "]".repeat(levels))
    }

    #[test]
    fn the_limit_holds_even_for_what_is_skipped() {
        assert!(parse_json::<Value>(&nested(127, "{}")).is_ok());
        let error = parse_json::<IgnoredAny>(&nested(128, "{}")).unwrap_err();
        assert_eq!(
            error.to_string(),
            "it has more than 128 levels of nesting at line 2"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_a_string_holds_is_not_nesting(string in r#"[\[\]{}"\\é]{0,12}"#) {
            let string = Value::from(string);
            let (fits, too_deep) = (nested(128, &string.to_string()), nested(128, &format!("{string},[]")));
            prop_assert!(parse_json::<Value>(&fits).is_ok());
            prop_assert!(parse_json::<Value>(&too_deep).is_err());
        }

        #[test]
        fn shallow_text_reads_as_serde_json_reads_it(text in r#"[\[\]{}"\\1,:é]{0,12}"#) {
            prop_assert_eq!(parse_json::<Value>(&text).ok(), serde_json::from_str(&text).ok());
        }
    }
}
