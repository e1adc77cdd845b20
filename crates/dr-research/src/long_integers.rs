//! Keeping the digits of integers that are too long for 64 bits.

use std::borrow::Cow;

/// Every integer with fewer digits fits.
const LEAST_DIGITS: usize = 19;

/// `json` with each such integer as a string, since parsing would round it. It may have prose around it.
pub(crate) fn as_strings(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    if !has_long_run(bytes) {
        return json.into();
    }
    let (mut quoted, mut copied, mut at, mut in_string) = (String::new(), 0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'\\' if in_string => at += 1,
            b'"' => in_string = !in_string,
            // No JSON string holds one, so a stray mark in the prose does no harm.
            b'\n' => in_string = false,
            b'-' | b'0'..=b'9' if !in_string => {
                at += bytes[at..]
                    .iter()
                    .take_while(|it| it.is_ascii_digit() || b".eE+-".contains(it))
                    .count();
                let number = &json[start..at];
                let digits = number.strip_prefix('-').unwrap_or(number);
                if digits.len() >= LEAST_DIGITS
                    && digits.bytes().all(|it| it.is_ascii_digit())
                    && number.parse::<u64>().is_err()
                    && number.parse::<i64>().is_err()
                {
                    quoted.extend([&json[copied..start], "\"", number, "\""]);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    match copied {
        0 => json.into(),
        _ => (quoted + &json[copied..]).into(),
    }
}

/// Whether [`LEAST_DIGITS`] digits stand in a row. One of them is then at a multiple of that.
fn has_long_run(bytes: &[u8]) -> bool {
    let is_digit = |byte: &&u8| byte.is_ascii_digit();
    (0..bytes.len()).step_by(LEAST_DIGITS).any(|at| {
        let (before, after) = bytes.split_at(at);
        let ahead = after.iter().take_while(is_digit).count();
        ahead > 0 && ahead + before.iter().rev().take_while(is_digit).count() >= LEAST_DIGITS
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_integer_that_would_be_rounded_becomes_a_string() {
        let json = r#"[18446744073709551615, N, -N, 0.N, "\"橋 N", {"a":N}]"#;
        let expected = r#"[18446744073709551615, "N", "-N", 0.N, "\"橋 N", {"a":"N"}]"#;
        let [json, expected] = [json, expected].map(|it| it.replace('N', "18446744073709551616"));
        assert_eq!(as_strings(&json), expected);
    }

    #[test]
    fn the_shortest_such_integer_is_seen_wherever_it_stands() {
        for indent in (0..40).map(|width| " ".repeat(width)) {
            let json = format!("{indent}-9223372036854775809");
            assert_eq!(
                as_strings(&json),
                format!("{indent}\"-9223372036854775809\"")
            );
        }
    }
}
