//! The sources that a report cites.

use std::collections::{BTreeSet, HashMap};

use dr_research::layout;
use dr_text::{Locator, one_line, truncate};
use serde::Serialize;
use url::Url;

use crate::site::web_url;

const MOST_TITLE_CHARS: usize = 200;

/// In the order of their first mention.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Bibliography {
    pub(crate) works: Vec<Work>,
    #[serde(skip)]
    by_url: HashMap<String, usize>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Work {
    /// From 1.
    pub(crate) id: usize,
    pub(crate) url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    /// Where a reader of a report in `output/` finds it, if it is safe to link to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) link: Option<String>,
    /// The pages on which quotes were found.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) pages: BTreeSet<u32>,
    /// How many claims cite it.
    pub(crate) claims: usize,
    /// It was looked for, and does not exist.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) missing: bool,
}

impl Bibliography {
    /// The work at `url`, which is listed from now on. A blank address names none.
    pub(crate) fn cite(&mut self, url: &str) -> Option<&mut Work> {
        if !url.trim().is_empty() && !self.by_url.contains_key(url) {
            self.by_url.insert(url.to_owned(), self.works.len());
            self.works.push(Work {
                id: self.works.len() + 1,
                url: url.to_owned(),
                title: None,
                link: link(url),
                pages: BTreeSet::new(),
                claims: 0,
                missing: false,
            });
        }
        self.works.get_mut(*self.by_url.get(url)?)
    }

    pub(crate) fn get(&self, url: &str) -> Option<&Work> {
        self.works.get(*self.by_url.get(url)?)
    }
}

impl Work {
    /// Its address, as a person would write it.
    pub(crate) fn address(&self) -> &str {
        self.url.strip_prefix("file:").unwrap_or(&self.url)
    }

    pub(crate) fn set_title(&mut self, title: &str) {
        let title = one_line(&truncate(title, MOST_TITLE_CHARS));
        self.title = Some(title).filter(|title| !title.is_empty());
    }

    pub(crate) fn add_page(&mut self, locator: Option<&Locator>) {
        if let Some(Locator::Page(page)) = locator {
            self.pages.insert(*page);
        }
    }
}

fn link(url: &str) -> Option<String> {
    let Some(path) = url.strip_prefix("file:") else {
        return web_url(url).map(String::from);
    };
    let parts: Vec<_> = path.trim_start_matches("./").split('/').collect();
    if parts.first() != Some(&layout::SOURCES) || parts.contains(&"..") {
        return None;
    }
    let mut encoded = Url::parse("https://project").ok()?;
    encoded.path_segments_mut().ok()?.extend(parts);
    Some(format!("..{}", encoded.path()))
}

#[cfg(test)]
mod tests {
    use super::link;

    #[test]
    fn only_web_pages_and_the_project_s_documents_are_linked() {
        assert_eq!(
            link("file:sources/a #1?.pdf").unwrap(),
            "../sources/a%20%231%3F.pdf"
        );
        for url in [
            "javascript:alert(1)",
            "file:///etc/passwd",
            "file:sources/../.env",
            "notes",
        ] {
            assert_eq!(link(url), None, "{url}");
        }
    }
}
