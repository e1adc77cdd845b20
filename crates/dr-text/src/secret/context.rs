//! Credentials that their surroundings give away.

use std::ops::Range;

use super::found::{ASSIGNMENT, Secret, URL_PASSWORD};
use super::looks::{is_placeholder, is_random, run};
use super::provider;

/// How a credential's name ends, without its separators and letter case.
const SECRET_NAMES: [&str; 19] = [
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "accountkey",
    "authkey",
    "masterkey",
    "licensekey",
    "secretkeybase",
    "authorization",
];
/// Tokens that grant nothing.
const CURSOR_NAMES: [&str; 4] = [
    "pagetoken",
    "nexttoken",
    "continuationtoken",
    "publickeytoken",
];
const SAMPLE_PASSWORDS: [&str; 9] = [
    "password",
    "pass",
    "passwd",
    "pwd",
    "secret",
    "token",
    "test",
    "mypassword",
    "x-oauth-basic",
];

/// The private key whose `-----BEGIN ` is at `at`. A block that is cut off ends where its data does.
pub(super) fn private_key(text: &str, at: usize) -> Option<Secret> {
    let label_start = at + "-----BEGIN ".len();
    let label = run(&text[label_start..], " ");
    let body = text[label_start + label.len()..].strip_prefix("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    // Line breaks may be escaped, quoted or marked as in a diff, so lines are not parsed.
    let (mut rest, mut end) = (body, None);
    while text.len() - rest.len() < end.unwrap_or(label_start) + 200 && !rest.is_empty() {
        if let Some(footer) = rest.strip_prefix("-----END ") {
            let footer_length = run(footer, " ").len();
            let after = &footer[footer_length..];
            end = end.map(|_| text.len() - after.strip_prefix("-----").unwrap_or(after).len());
            break;
        }
        let data = run(rest, "+/=");
        rest = &rest[rest.ceil_char_boundary(data.len().max(1))..];
        if data.len() >= 16 && !is_placeholder(data) && !super::looks::is_words(data) {
            end = Some(text.len() - rest.len());
        }
    }
    Some(Secret {
        kind: "private key",
        range: at..end?,
    })
}

/// The password of the URL whose authority starts at `at`.
pub(super) fn url_password(text: &str, at: usize) -> Option<Secret> {
    let authority = run(&text[at..], "-._~%!$&*+;=:@^{}");
    let (credentials, _host) = authority.rsplit_once('@')?;
    let Some((user, password)) = credentials.split_once(':') else {
        let is_token = is_random(credentials, 20) && provider::key(text, at).is_none();
        return is_token.then(|| Secret {
            kind: "token in a URL",
            range: at..at + credentials.len(),
        });
    };
    let start = at + user.len() + 1;
    if is_random(user, 20) {
        return Some(Secret {
            kind: "token in a URL",
            range: at..at + credentials.len(),
        });
    }
    let is_sample = password == user
        || password.len() < 4
        || SAMPLE_PASSWORDS
            .iter()
            .any(|sample| password.eq_ignore_ascii_case(sample));
    (!is_sample && !is_placeholder(password)).then(|| Secret {
        kind: URL_PASSWORD,
        range: start..start + password.len(),
    })
}

/// The credential after `word`, if that is `Bearer`, or `Basic` or `Token` in a header.
pub(super) fn authorization(text: &str, word: Range<usize>) -> Option<Secret> {
    let scheme = &text[word.clone()];
    let kind = if scheme.eq_ignore_ascii_case("bearer") {
        "bearer token"
    } else if scheme.eq_ignore_ascii_case("basic") || scheme.eq_ignore_ascii_case("token") {
        let header = text[..word.start].trim_end_matches([' ', ':', '=', ',', '"', '\'', '\\']);
        header
            .ends_with("uthorization")
            .then_some("authorization header")?
    } else {
        return None;
    };
    let value = run(text[word.end..].strip_prefix(' ')?, "-._~+/=").trim_end_matches('.');
    let start = word.end + 1;
    is_random(value, 12).then(|| named(text, kind, start..start + value.len()))
}

/// The random value assigned to `word`, if that is a credential's name.
pub(super) fn assignment(text: &str, word: Range<usize>) -> Option<Secret> {
    let after_name = text[word.end..]
        .trim_start_matches(['\\', '"', '\'', ']'])
        .trim_start_matches([' ', '\t']);
    let is_flag = text[..word.start].ends_with("--") && text[word.end..].starts_with(' ');
    let operators = [": &str =", ": str =", ": string =", ":=", "=>", "=", ":"];
    let after_operator = operators
        .iter()
        .find_map(|operator| after_name.strip_prefix(operator));
    let after_operator = after_operator.or(is_flag.then_some(after_name))?;

    let name = text[word].replace(['_', '-'], "").to_ascii_lowercase();
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if !ends_with_any(&SECRET_NAMES) || ends_with_any(&CURSOR_NAMES) {
        return None;
    }
    let opening = after_operator.trim_start_matches([' ', '\t']);
    let rest = opening.trim_start_matches(['\\', '"', '\'', '`']);
    let is_quoted = rest.len() < opening.len();
    let value = if is_quoted {
        run(rest, "-_+/=.~!@#$%^&*?:;,|()<>")
    } else {
        // Judged only up to an `=`, so that a chain of assignments is not read over and over.
        run(rest, "-_+/.~!@#%^*")
    };
    let next = &rest[value.len()..];
    let is_type =
        next.starts_with([';', ',', ')']) && value.bytes().all(|b| b.is_ascii_alphabetic());
    let is_code = !is_quoted && (is_type || next.starts_with(['(', '[', '<', ':']));
    let value = if is_quoted {
        value
    } else {
        value.trim_end_matches('.')
    };
    let start = text.len() - rest.len();
    let min_length = if name.contains("pass") { 10 } else { 16 };
    if is_code || value.contains("://") || !is_random(value, min_length) {
        return None;
    }
    let tail = &rest[value.len()..];
    let tail = if tail.starts_with('=') {
        run(tail, "-_+/=")
    } else {
        ""
    };
    Some(named(
        text,
        ASSIGNMENT,
        start..start + value.len() + tail.len(),
    ))
}

/// A secret under its provider's name if it has one, and else under `kind`.
fn named(text: &str, kind: &'static str, range: Range<usize>) -> Secret {
    Secret {
        kind: provider::key(text, range.start).map_or(kind, |key| key.kind),
        range,
    }
}
