//! Telling apart two entities of one name.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::plain;
use crate::{Marker, name_key};

/// The fields that hold an entity's own address.
const SITES: [&str; 6] = [
    "website",
    "official_website",
    "homepage",
    "site",
    "domain",
    "url",
];
/// Other fields in which namesakes differ, and duplicates do not.
const MARKS: [&str; 17] = [
    "id",
    "doi",
    "isbn",
    "ticker",
    "maker",
    "manufacturer",
    "vendor",
    "company",
    "author",
    "country",
    "state",
    "region",
    "county",
    "city",
    "town",
    "location",
    "address",
];

/// What an entry says of which entity it is, besides the name: its site, place, maker or id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity(String);

impl Identity {
    /// Reads it from an entry.
    pub fn of(entry: &Value) -> Self {
        let value = |field: &str| {
            let value = entry
                .get(field)
                .filter(|it| Marker::states_something(it) && Marker::of(it).is_none())?;
            Some(name_key(&plain(value)))
        };
        let site = SITES.into_iter().find_map(value).map(|url| {
            let address = url.split_once("://").map_or(&*url, |(_, rest)| rest);
            format!(
                "site={}",
                address.trim_start_matches("www.").trim_end_matches('/')
            )
        });
        let marks = MARKS
            .into_iter()
            .filter_map(|field| Some(format!("{field}={}", value(field)?)));
        Self(site.into_iter().chain(marks).collect::<Vec<_>>().join(" "))
    }

    /// Whether the two are known to be of different entities. If both have a site, that decides.
    pub fn differs_from(&self, other: &Self) -> bool {
        let theirs = |field| other.parts().find(|it| it.0 == field).map(|it| it.1);
        let mut shared = self
            .parts()
            .filter_map(|(field, value)| Some((field, value != theirs(field)?)));
        match shared.next() {
            Some(("site", differs)) => differs,
            first => first.into_iter().chain(shared).any(|(_, differs)| differs),
        }
    }

    /// Whether it says nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its text, for storing. [`From<String>`] reads that back.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn parts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split(' ').filter_map(|part| part.split_once('='))
    }
}

impl From<String> for Identity {
    fn from(text: String) -> Self {
        Self(text)
    }
}
