use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use dr_text::{redact_secrets, truncate};
use url::Url;

use crate::threads::lock;

const MOST_PAGES_NAMED: usize = 5;
const LONGEST_ADDRESS: usize = 200;

/// What the user is told at the end, each thing once. Clones share one list.
#[derive(Debug, Clone, Default)]
pub(crate) struct Warnings(Arc<Mutex<BTreeSet<String>>>);

impl Warnings {
    pub(crate) fn add(&self, warning: impl AsRef<str>) {
        // File names and addresses in it may come from a model.
        lock(&self.0).insert(dr_text::one_line(warning.as_ref()));
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.0)).into_iter().collect()
    }
}

/// An address as a message may show it.
pub(crate) fn shown(url: &Url) -> String {
    let mut url = url.clone();
    let _ = url.set_password(None);
    truncate(&redact_secrets(url.as_str()), LONGEST_ADDRESS).into_owned()
}

/// The cited pages that could not be had, each with the reason.
#[derive(Debug, Default)]
pub(crate) struct UnreadPages(Mutex<BTreeMap<Url, String>>);

impl UnreadPages {
    /// The last reading of a page is the one that counts.
    pub(crate) fn note(&self, mut url: Url, failure: Option<&String>) {
        url.set_fragment(None);
        let _ = url.set_password(None);
        let mut pages = lock(&self.0);
        match failure {
            Some(why) => pages.insert(url, why.clone()),
            None => pages.remove(&url),
        };
    }

    pub(crate) fn report(&self, warnings: &Warnings) {
        let pages = std::mem::take(&mut *lock(&self.0));
        for (url, why) in pages.iter().take(MOST_PAGES_NAMED) {
            let url = shown(url);
            warnings.add(format!("quotes from {url} are unchecked: {why}"));
        }
        if pages.len() > MOST_PAGES_NAMED {
            let count = pages.len();
            warnings.add(format!(
                "quotes from other pages are unchecked too; {count} pages in all could not be read"
            ));
        }
    }
}
