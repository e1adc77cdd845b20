//! Telling whether two web addresses are the home of one thing.

use serde_json::Value;
use url::Url;

/// The fields that hold an entity's own address. `sources` is not one: a page cites many entities.
const FIELDS: [&str; 6] = [
    "website",
    "official_website",
    "homepage",
    "site",
    "domain",
    "url",
];

/// Hosts on which only the path says whose page it is.
const SHARED_HOSTS: [&str; 27] = [
    "amazon.com",
    "apple.com",
    "arxiv.org",
    "bitbucket.org",
    "codeberg.org",
    "crates.io",
    "crunchbase.com",
    "docs.rs",
    "doi.org",
    "facebook.com",
    "g2.com",
    "github.com",
    "gitlab.com",
    "google.com",
    "huggingface.co",
    "instagram.com",
    "linkedin.com",
    "medium.com",
    "npmjs.com",
    "producthunt.com",
    "pypi.org",
    "reddit.com",
    "twitter.com",
    "wikipedia.org",
    "x.com",
    "ycombinator.com",
    "youtube.com",
];

/// Last segments that name a site's front matter, not a thing of its own.
const FRONT_PAGES: [&str; 10] = [
    "about",
    "about-us",
    "company",
    "contact",
    "en",
    "en-us",
    "home",
    "index.html",
    "index.php",
    "pricing",
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    host: String,
    /// Kept, because two products of one maker share a host.
    page: String,
}

impl Site {
    pub(crate) fn of(entry: &Value) -> Option<Self> {
        FIELDS.into_iter().find_map(|field| {
            let site = Self::parse(entry.get(field)?.as_str()?)?;
            // A `url` with a path may be the one article that lists every entity.
            (field != "url" || site.page.is_empty()).then_some(site)
        })
    }

    pub(crate) fn is_field(field: &str) -> bool {
        FIELDS.contains(&field)
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let url = web_url(text).or_else(|| {
            let is_bare = !text.contains([':', ' ', '@']) && !text.starts_with(['/', '.']);
            web_url(&format!("https://{text}")).filter(|url| is_bare && has_top_level_domain(url))
        })?;
        let host = url
            .host_str()?
            .trim_start_matches("www.")
            .trim_end_matches('.');
        let mut site = Self {
            host: host.to_owned(),
            page: String::new(),
        };
        site.host.extend(url.port().map(|port| format!(":{port}")));

        let path = url.path().to_lowercase();
        let mut parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
        while !site.is_shared() && parts.pop_if(|last| FRONT_PAGES.contains(last)).is_some() {}
        site.page = parts.join("/");
        let query = url.query_pairs();
        for (key, value) in query.filter(|(key, _)| !key.starts_with("utm_") && key != "ref") {
            site.page += &format!("&{key}={value}");
        }
        (host.contains('.') && !(site.is_shared() && site.page.is_empty())).then_some(site)
    }

    /// What two entries of one name must share to be one entity.
    pub(crate) fn owner(&self) -> (&str, &str) {
        (&self.host, if self.is_shared() { &self.page } else { "" })
    }

    /// Whether `word`, in lower case, spells the host, with or without its ending.
    pub(crate) fn is_called(&self, word: &str) -> bool {
        let host = self.host.replace('-', "");
        host.split('.').next() == Some(word) || host.replace('.', "") == word
    }

    fn is_shared(&self) -> bool {
        let mut heads = SHARED_HOSTS
            .iter()
            .filter_map(|host| self.host.strip_suffix(host));
        heads.any(|head| head.is_empty() || head.ends_with('.'))
    }
}

/// `N.A.` and `2.5` parse as hosts too.
fn has_top_level_domain(url: &Url) -> bool {
    let domain = url.domain().unwrap_or_default().trim_end_matches('.');
    domain
        .rsplit_once('.')
        .is_some_and(|(_, last)| last.len() > 1)
}

/// The address, if it is safe to make a link of.
pub(crate) fn web_url(text: &str) -> Option<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_site_are_equal() {
        let site = Site::parse("https://acme.example");
        assert!(site.is_some());
        for text in [
            "acme.example",
            "HTTP://www.Acme.example/en/about/?utm_source=x#team",
        ] {
            assert_eq!(Site::parse(text), site, "{text}");
        }
    }

    #[test]
    fn neighbours_on_one_host_differ() {
        for (one, other) in [
            ("github.com/a/x", "github.com/b/x"),
            ("github.com/a/home", "github.com/a/contact"),
            ("acme.example/drill", "acme.example/saw"),
            ("shop.example/item?id=1", "shop.example/item?id=2"),
            ("a.pages.example", "b.pages.example"),
        ] {
            assert_ne!(Site::parse(one), Site::parse(other));
        }
    }

    #[test]
    fn some_addresses_identify_nothing() {
        for text in [
            "NOT_FOUND",
            "n/a",
            "N.A.",
            "2.5",
            "UNVERIFIED: a.example",
            "file:sources/a.md",
            "sources/a.md",
            "https://github.com/",
            "https://en.wikipedia.org",
            "",
        ] {
            assert_eq!(Site::parse(text), None, "{text}");
        }
    }
}
