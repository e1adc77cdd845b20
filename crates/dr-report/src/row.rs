//! Merging the entries about one entity.

use std::collections::{BTreeMap, HashMap, HashSet};

use dr_scoring::{CheckedClaim, Marker, name_key};
use serde::Serialize;
use serde_json::Value;

use crate::entry::Entry;
use crate::field;
use crate::history::{self, Correction, Superseded};
use crate::site::Site;

/// Two descriptions longer than this differ in wording, which is no conflict.
const MOST_WORDS_IN_A_FACT: usize = 4;

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    /// It stays the same from one report to the next.
    pub(crate) id: usize,
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    /// How many entries it merges.
    pub(crate) entries: usize,
    pub(crate) sources: Vec<String>,
    /// Boxed, since the map makes room for eleven at a time.
    pub(crate) cells: BTreeMap<String, Box<Cell>>,
    /// The keys of `cells`, as the entries order them.
    #[serde(skip)]
    pub(crate) order: Vec<String>,
    /// What its schema asks for, and no entry speaks of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) never_looked_for: Vec<String>,
    /// What it says, if it is a conclusion drawn from other entries.
    #[serde(skip)]
    pub(crate) conclusion: Option<String>,
    /// What has happened to the values that it rests on, as sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) marks: Vec<String>,
}

/// What the entries say for one field. It has no values if none of them found any.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Cell {
    pub(crate) values: Vec<Reading>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) conflict: bool,
    /// Its earlier values, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) superseded: Vec<Superseded>,
    /// Orders it within its column, if it is a number, an amount, a date or a version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sort_key: Option<Vec<f64>>,
}

/// One value, however many entries give it.
#[derive(Debug, Serialize)]
pub(crate) struct Reading {
    pub(crate) text: String,
    /// The ids of the claims that state it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) claims: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) correction: Option<Box<Correction>>,
    #[serde(skip)]
    is_fact: bool,
}

impl Row {
    /// `number` gives the id of a claim in a file.
    pub(crate) fn merge(
        id: usize,
        group: &[Entry<'_>],
        mut number: impl FnMut(&str, &CheckedClaim) -> usize,
    ) -> Self {
        let mut seen = HashSet::new();
        let labels = group.iter().map(|entry| entry.label());
        let mut names = labels.filter(|name| seen.insert(name_key(name)));
        let mut cited = HashSet::new();
        let sources = group.iter().flat_map(|entry| entry.sources());
        let mut row = Self {
            id,
            name: names.next().unwrap_or_default(),
            aliases: names.collect(),
            entries: group.len(),
            sources: sources
                .filter(|url| cited.insert(*url))
                .map(str::to_owned)
                .collect(),
            cells: BTreeMap::new(),
            order: Vec::new(),
            never_looked_for: Vec::new(),
            marks: Vec::new(),
            conclusion: (group.iter().rfind(|entry| entry.is_derived()))
                .and_then(|entry| entry.text("summary"))
                .map(str::to_owned),
        };

        let mut places = HashMap::new();
        for entry in group {
            // `fields` begins with those of the claims, in their order.
            let mut stated = entry.claims.iter();
            let fields = field::fields(entry);
            row.never_looked_for.extend(field::omitted(entry, &fields));
            for (name, value) in fields {
                let claim = stated.next();
                let cell = row
                    .cells
                    .entry(name.to_string())
                    .or_insert_with_key(|name| {
                        row.order.push(name.clone());
                        Box::default()
                    });
                for former in history::superseded(entry, &name) {
                    if !cell.superseded.contains(&former) {
                        cell.superseded.push(former);
                    }
                }
                let correction = history::correction(entry, &name);
                if claim.is_none() && correction.is_none() && field::is_gap(value) {
                    continue;
                }
                let reading = Reading::of(&name, value, claim.map(|it| &it.claim.claim_text));
                let key = comparable(&name, &reading.text);
                let place = *places.entry((name, key)).or_insert_with(|| {
                    cell.values.push(reading);
                    cell.values.len() - 1
                });
                cell.conflict |= Marker::of(value) == Some(Marker::Conflicting);
                if let Some(correction) = correction {
                    cell.values[place].correction = Some(Box::new(correction));
                }
                if let Some(claim) = claim {
                    cell.values[place].claims.push(number(entry.file, claim));
                    cell.values[place].is_fact = true;
                }
            }
        }
        let mut seen = HashSet::new();
        (row.never_looked_for).retain(|it| !row.cells.contains_key(it) && seen.insert(it.clone()));
        for cell in row.cells.values_mut() {
            cell.conflict |= cell.values.iter().filter(|value| value.is_fact).count() > 1;
            cell.values.sort_by_key(|value| value.correction.is_none());
            cell.values.shrink_to_fit();
        }
        row.sources.shrink_to_fit();
        row
    }

    pub(crate) fn conflicts(&self) -> impl Iterator<Item = (&String, &Cell)> {
        let cells = self.cells.iter().map(|(name, cell)| (name, &**cell));
        cells.filter(|(_, cell)| cell.conflict)
    }
}

impl Reading {
    fn of(name: &str, value: &Value, claim_text: Option<&String>) -> Self {
        let text = match claim_text {
            Some(claim_text) if field::is_gap(value) => claim_text.clone(),
            _ => field::text(value),
        };
        let is_short = text.split_whitespace().nth(MOST_WORDS_IN_A_FACT).is_none();
        let is_fact = is_short && !value.is_array() && !Site::is_field(name);
        Self {
            text,
            claims: Vec::new(),
            correction: None,
            is_fact,
        }
    }
}

/// Equal for two ways of writing one value.
fn comparable(field: &str, text: &str) -> (Option<Site>, String) {
    match Site::is_field(field).then(|| Site::parse(text)).flatten() {
        Some(site) => (Some(site), String::new()),
        None => (
            None,
            name_key(text.strip_prefix("UNVERIFIED:").unwrap_or(text)),
        ),
    }
}
