//! Addresses, as reports write them.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::pattern::pattern;

/// The web addresses, DOIs and arXiv numbers that stand in `text`, each with what to fetch for it.
pub(super) fn bare(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let any = pattern!(
        r#"(?i)(?:https?://|(?-u:\b)www\.[a-z0-9-]+\.|(?-u:\b)doi:\s?10\.[0-9]+/)[^\s<>"“”|，。；、（）【】「」]+|(?-u:\b)arxiv:\s?[0-9]{4}\.[0-9]{4,5}(?:v[0-9]+)?"#
    );
    any.find_iter(text).filter_map(|found| {
        let written = without_punctuation(found.as_str());
        let address = match written.split_once(':') {
            Some((kind, id)) if kind.eq_ignore_ascii_case("doi") => {
                format!("https://doi.org/{}", id.trim())
            }
            Some((kind, id)) if kind.eq_ignore_ascii_case("arxiv") => {
                format!("https://arxiv.org/abs/{}", id.trim())
            }
            _ => of_link(written)?,
        };
        Some((found.start()..found.start() + written.len(), address))
    })
}

/// Ends at the first bracket that it did not open, and before the sentence's punctuation.
fn without_punctuation(address: &str) -> &str {
    let mut depth = 0_usize;
    let end = address.char_indices().find(|&(at, c)| match c {
        '[' if pattern!(r"^\[\^?[0-9]+\]").is_match(&address[at..]) => true,
        '(' | '[' => {
            depth += 1;
            false
        }
        ')' | ']' => depth.checked_sub(1).map(|less| depth = less).is_none(),
        _ => false,
    });
    let address = &address[..end.map_or(address.len(), |(at, _)| at)];
    address.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '’', '*', '\\'])
}

/// The source that a link leads to. A place in the report or a mail address is none.
///
/// The fragment and tracking parameters go, so that one page has one address.
pub(super) fn of_link(target: &str) -> Option<String> {
    let target = target.trim().replace('\\', "");
    let page = target.split('#').next().filter(|page| !page.is_empty())?;
    let (path, query) = page.split_once('?').unwrap_or((page, ""));
    let scheme = pattern!("^([A-Za-z][A-Za-z0-9+-]*):").captures(path);
    let start = match scheme.map(|scheme| scheme[1].to_lowercase()).as_deref() {
        Some("http" | "https") => "",
        Some("mailto" | "tel" | "javascript" | "data") => return None,
        None if path.starts_with("www.") => "https://",
        None if path.starts_with("//") => "https:",
        _ => return Some(percent_decode_str(path).decode_utf8_lossy().into_owned()),
    };
    let kept: Vec<_> = (query.split('&'))
        .filter(|pair| !pair.is_empty() && !pair.starts_with("utm_"))
        .collect();
    let mark = if kept.is_empty() { "" } else { "?" };
    Some(format!("{start}{path}{mark}{}", kept.join("&")))
}
