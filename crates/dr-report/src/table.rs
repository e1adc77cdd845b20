//! Putting rows into tables.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use dr_research::{ClaimChecker, Project, ProjectError};
use dr_scoring::Trust;
use dr_text::{FigureKind, figures, sort_keys};
use serde::Serialize;

use crate::checking::Checking;
use crate::conclusions::Conclusions;
use crate::data::{ProjectData, Survey};
use crate::evidence::{Evidence, Standing};
use crate::field;
use crate::row::{Cell, Row};

/// Words that may come before a number, and leave it one.
const QUALIFIERS: [&str; 14] = [
    "about",
    "approx",
    "approximately",
    "around",
    "at",
    "circa",
    "from",
    "less",
    "more",
    "nearly",
    "over",
    "since",
    "under",
    "up",
];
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

/// Rows in tables, and the claims that they refer to. Both are numbered from 1, in order.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) tables: Vec<Table>,
    pub(crate) claims: Vec<Evidence>,
    pub(crate) trust: Trust,
}

impl Findings {
    pub(crate) async fn of(
        project: &Project,
        data: &ProjectData,
        survey: &Survey,
        checker: &mut ClaimChecker<'_>,
    ) -> Result<Self, ProjectError> {
        let (mut found, mut conclusions) = (Self::default(), Conclusions::default());
        let mut row_of = HashMap::new();
        let mut entries = Checking::new(project, data, survey.places());
        for (places, id) in survey.entities().zip(1..) {
            let group = entries.take(places.len(), checker).await?;
            let Some(first) = group.first() else { continue };
            let row = Row::merge(id, &group, |file, claim| {
                let number = found.claims.len() + 1;
                found.claims.push(Evidence::new(number, id, file, claim));
                number
            });
            match found.tables.last_mut() {
                Some(table) if table.file == first.file => table.rows.push(row),
                _ => found.tables.push(Table::new(first.file, row)),
            }
            for (&at, entry) in places.iter().zip(&group) {
                found.trust += entry.trust();
                conclusions.add(at, entry);
                row_of.insert(at, id - 1);
            }
        }
        let mut rows: Vec<_> = found
            .tables
            .iter_mut()
            .flat_map(|it| &mut it.rows)
            .collect();
        for marked in conclusions.marked(data)? {
            let sentence = format!("Its basis has changed: {}.", marked.reasons);
            rows[row_of[&marked.at]].marks.push(sentence);
        }
        for table in &mut found.tables {
            table.choose_columns(project.architecture().provenance_fields());
            table.add_sort_keys(&found.claims);
        }
        Ok(found)
    }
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
        let unasked = || self.rows.iter().flat_map(|row| &row.never_looked_for);
        let used = |field: &&String| {
            self.rows.iter().any(|row| row.cells.contains_key(*field))
                || unasked().any(|it| it == *field)
        };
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

    /// A cell sorts by its first value that is not refuted.
    fn add_sort_keys(&mut self, claims: &[Evidence]) {
        let figure_in = |cell: &Cell| {
            let stands = |id: &usize| claims[id - 1].verdict != Standing::Refuted;
            let value = cell.values.iter().find(|it| it.claims.iter().all(stands))?;
            let text = value.text.trim_start_matches("UNVERIFIED:");
            let text = text.trim_start_matches("CONFLICTING:").trim_start();
            (!is_name(text)).then(|| text.to_owned())
        };
        for Column { field, .. } in &self.columns {
            let cells = self
                .rows
                .iter_mut()
                .filter_map(|row| row.cells.get_mut(field));
            let cells: Vec<_> = cells
                .filter_map(|cell| Some((figure_in(cell)?, cell)))
                .collect();
            let keys = sort_keys(cells.iter().map(|(text, _)| text.as_str()));
            for ((_, cell), key) in cells.into_iter().zip(keys) {
                cell.sort_key = key;
            }
        }
    }

    pub(crate) fn lacks_columns(&self) -> bool {
        let shown: HashSet<_> = self.columns.iter().map(|column| &column.field).collect();
        self.rows
            .iter()
            .flat_map(|row| &row.order)
            .any(|field| !shown.contains(field))
    }
}

/// Whether the figure in `text` is only a part of a name, as in "Atlas 5".
fn is_name(text: &str) -> bool {
    let first_word = text.split(|c: char| !c.is_alphabetic()).next();
    let is_qualifier = |word: &str| QUALIFIERS.iter().any(|it| it.eq_ignore_ascii_case(word));
    text.starts_with(char::is_uppercase)
        && !first_word.is_some_and(is_qualifier)
        && figures(text).first().is_none_or(|it| {
            it.range().start > 0 && matches!(it.kind(), FigureKind::Number | FigureKind::Version)
        })
}
