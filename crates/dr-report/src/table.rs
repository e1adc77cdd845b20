//! Merging entries into rows, and rows into tables.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use dr_research::ProjectError;
use dr_scoring::{Marker, name_key};
use serde::Serialize;
use serde_json::Value;

use crate::corpus::{Corpus, Entry, Survey};
use crate::evidence::Evidence;
use crate::field;
use crate::site::Site;

/// Two descriptions longer than this differ in wording, which is no conflict.
const MOST_WORDS_IN_A_FACT: usize = 4;
/// Entries that each make up their own fields must not make a table quadratic.
const MOST_COLUMNS: usize = 100;

/// The entities that first appear in one data file.
#[derive(Debug, Serialize)]
pub(crate) struct Table {
    pub(crate) title: String,
    pub(crate) file: String,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Column {
    pub(crate) field: String,
    pub(crate) title: String,
    pub(crate) has_claims: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    /// From 1, across tables.
    pub(crate) id: usize,
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    /// How many entries it merges.
    pub(crate) entries: usize,
    pub(crate) sources: Vec<String>,
    pub(crate) cells: BTreeMap<String, Cell>,
    /// The keys of `cells`, as the entries order them.
    #[serde(skip)]
    order: Vec<String>,
}

/// What the entries say for one field. It has no values if none of them found any.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Cell {
    pub(crate) values: Vec<Reading>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) conflict: bool,
}

/// One value, however many entries give it.
#[derive(Debug, Serialize)]
pub(crate) struct Reading {
    pub(crate) text: String,
    /// The ids of the claims that state it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) claims: Vec<usize>,
    #[serde(skip)]
    is_fact: bool,
}

/// The tables, and the claims that they refer to.
pub(crate) fn build(
    corpus: &Corpus<'_>,
    survey: &Survey,
    checked: &[String],
) -> Result<(Vec<Table>, Vec<Evidence>), ProjectError> {
    let (mut tables, mut claims) = (Vec::<Table>::new(), Vec::new());
    for (places, id) in survey.entities().zip(1..) {
        let group = corpus.entries(&places)?;
        let Some(first) = group.first() else { continue };
        let row = Row::merge(id, &group, &mut claims);
        match tables.last_mut() {
            Some(table) if table.file == first.file => table.rows.push(row),
            _ => tables.push(Table::new(first.file, row)),
        }
    }
    tables
        .iter_mut()
        .for_each(|table| table.choose_columns(checked));
    Ok((tables, claims))
}

impl Table {
    fn new(file: &str, row: Row) -> Self {
        let stem = Path::new(file)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        Self {
            title: field::heading(&stem.replace('-', " ")),
            file: file.to_owned(),
            columns: Vec::new(),
            rows: vec![row],
        }
    }

    /// The checked fields come first: they are what a reader can rely on.
    fn choose_columns(&mut self, checked: &[String]) {
        let mut seen = HashSet::new();
        let used = |field: &&String| self.rows.iter().any(|row| row.cells.contains_key(*field));
        let others = self.rows.iter().flat_map(|row| &row.order);
        let fields = checked
            .iter()
            .filter(used)
            .chain(others)
            .filter(|field| seen.insert(*field));
        let columns = fields
            .take(MOST_COLUMNS.max(checked.len()))
            .map(|field| Column {
                field: field.clone(),
                title: field::heading(field),
                has_claims: checked.contains(field),
            });
        self.columns = columns.collect();
    }

    pub(crate) fn lacks_columns(&self) -> bool {
        let shown: HashSet<_> = self.columns.iter().map(|column| &column.field).collect();
        self.rows
            .iter()
            .flat_map(|row| &row.order)
            .any(|field| !shown.contains(field))
    }
}

impl Row {
    pub(crate) fn merge(id: usize, group: &[Entry<'_>], claims: &mut Vec<Evidence>) -> Self {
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
        };

        let mut places = HashMap::new();
        for entry in group {
            // `fields` begins with those of the claims, in their order.
            let mut stated = entry.claims.iter();
            for (name, value) in field::fields(entry) {
                let claim = stated.next();
                let cell = row
                    .cells
                    .entry(name.to_string())
                    .or_insert_with_key(|name| {
                        row.order.push(name.clone());
                        Cell::default()
                    });
                if claim.is_none() && field::is_gap(value) {
                    continue;
                }
                let reading = Reading::of(&name, value, claim.map(|(claim, _)| &claim.claim_text));
                let key = comparable(&name, &reading.text);
                let place = *places.entry((name, key)).or_insert_with(|| {
                    cell.values.push(reading);
                    cell.values.len() - 1
                });
                cell.conflict |= Marker::of(value) == Some(Marker::Conflicting);
                if let Some((claim, record)) = claim {
                    let number = claims.len() + 1;
                    claims.push(Evidence::new(
                        number,
                        id,
                        entry.file,
                        claim,
                        record.as_ref(),
                    ));
                    cell.values[place].claims.push(number);
                    cell.values[place].is_fact = true;
                }
            }
        }
        for cell in row.cells.values_mut() {
            cell.conflict |= cell.values.iter().filter(|value| value.is_fact).count() > 1;
        }
        row
    }

    pub(crate) fn conflicts(&self) -> impl Iterator<Item = (&String, &Cell)> {
        self.cells.iter().filter(|(_, cell)| cell.conflict)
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
