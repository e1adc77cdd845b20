//! Keys that their prefix gives away.

use super::found::Secret;
use super::looks::{is_placeholder, is_random, run};

struct Format {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// The fewest characters after the prefix.
    length: usize,
    /// What they may be besides letters and digits.
    extra: &'static str,
}

const fn format(
    kind: &'static str,
    prefixes: &'static [&'static str],
    length: usize,
    extra: &'static str,
) -> Format {
    Format {
        kind,
        prefixes,
        length,
        extra,
    }
}

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    format("Anthropic key", &["sk-ant-"], 16, "_-"),
    format("OpenRouter key", &["sk-or-"], 20, "_-"),
    format("OpenAI key", &["sk-"], 20, "_-"),
    format("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "whsec_"], 16, ""),
    format("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], 30, ""),
    format("GitHub token", &["github_pat_"], 30, "_"),
    format("GitLab token", &["glpat-", "glrt-", "gldt-"], 20, "_-"),
    format("AWS access key", &["AKIA", "ASIA"], 16, ""),
    format("Google key", &["AIza"], 35, "_-"),
    format("Google token", &["ya29.", "GOCSPX-"], 24, "_-."),
    format("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 20, "-"),
    format("Slack webhook", &["hooks.slack.com/services/"], 30, "/"),
    format("Hugging Face token", &["hf_"], 30, ""),
    format("npm token", &["npm_"], 36, ""),
    format("PyPI token", &["pypi-AgE"], 40, "_-"),
    format("Tavily key", &["tvly-"], 20, "_-"),
    format("Groq key", &["gsk_"], 40, ""),
    format("xAI key", &["xai-"], 40, ""),
    format("Perplexity key", &["pplx-"], 40, ""),
    format("SendGrid key", &["SG."], 60, "_-."),
    format("DigitalOcean token", &["dop_v1_", "doo_v1_"], 60, ""),
    format("Docker token", &["dckr_pat_"], 24, "_-"),
    format("Vault token", &["hvs."], 24, "_-"),
    format("age key", &["AGE-SECRET-KEY-1"], 50, ""),
];

/// For each byte, whether a prefix starts with it. Most words are dismissed by this alone.
const STARTS: [bool; 256] = {
    let mut starts = [false; 256];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut prefix = 0;
        while prefix < FORMATS[format].prefixes.len() {
            starts[FORMATS[format].prefixes[prefix].as_bytes()[0] as usize] = true;
            prefix += 1;
        }
        format += 1;
    }
    starts
};

/// The key that starts at `at`.
pub(super) fn key(text: &str, at: usize) -> Option<Secret> {
    let rest = &text[at..];
    let first = *rest.as_bytes().first()?;
    if rest.starts_with("eyJ") {
        return web_token(text, at);
    }
    if !STARTS[usize::from(first)] || rest.bytes().take(16).any(|byte| byte == b' ') {
        return None;
    }
    let (format, prefix) = FORMATS.iter().find_map(|format| {
        Some((
            format,
            format
                .prefixes
                .iter()
                .find(|prefix| rest.starts_with(**prefix))?,
        ))
    })?;
    // Within a dotted name, each part would start another reading of the same text.
    if format.extra.contains('.') && text[..at].ends_with(['.', '_', '-']) {
        return None;
    }
    let body = run(&rest[prefix.len()..], format.extra).trim_end_matches('.');
    let fits = match *prefix {
        "AKIA" | "ASIA" => body.len() == 16 && !body.bytes().any(|b| b.is_ascii_lowercase()),
        "sk-" | "SG." | "hvs." => is_random(body, format.length),
        _ => body.len() >= format.length,
    };
    (fits && !is_placeholder(body)).then(|| Secret {
        kind: format.kind,
        range: at..at + prefix.len() + body.len(),
    })
}

fn web_token(text: &str, at: usize) -> Option<Secret> {
    let mut end = at;
    for part in 0..3 {
        if part > 0 {
            text[end..].strip_prefix(if part == 1 { ".eyJ" } else { "." })?;
            end += 1;
        }
        end += Some(run(&text[end..], "_-").len()).filter(|&length| length >= 10)?;
    }
    Some(Secret {
        kind: "JSON web token",
        range: at..end,
    })
}
