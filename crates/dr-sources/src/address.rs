//! The ways in which a source is cited.

use url::Url;

/// What is at an address, `None` if nothing is there, or why it could not be had.
pub(crate) type Lookup<T> = Result<Option<T>, String>;

pub(crate) fn bare(address: &str) -> &str {
    let address = address.trim();
    let bracketed = address.strip_prefix('<').and_then(|a| a.strip_suffix('>'));
    bracketed.unwrap_or(address)
}

pub(crate) fn web_address(address: &str) -> Option<Url> {
    let url = Url::parse(bare(address)).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The path in a `file:` address, or in a bare `sources/NAME`.
pub(crate) fn local_path(address: &str) -> Option<&str> {
    match address.split_at_checked("file:".len()) {
        Some((scheme, path)) if scheme.eq_ignore_ascii_case("file:") => Some(path),
        _ => Some(address).filter(|path| path.trim_start_matches("./").starts_with("sources/")),
    }
}

pub(crate) fn unanchored(address: &str) -> String {
    let page = address.split_once('#').map_or(address, |(page, _)| page);
    page.to_owned()
}

/// The ways to write one address, under any of which a copy may be cached.
pub(crate) fn spellings(cited: &str, url: &Url) -> Vec<String> {
    let mut spellings = vec![cited.to_owned(), unanchored(cited), url.to_string()];
    if url.path() == "/" && url.query().is_none() {
        spellings.push(url.as_str().trim_end_matches('/').to_owned());
    }
    spellings.dedup();
    spellings
}

/// The web page that a redirect or a link leads to.
pub(crate) fn follow(from: &Url, target: &str) -> Result<Url, String> {
    let url = from.join(target).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| "refused: a redirect to something other than a web page".into())
}
