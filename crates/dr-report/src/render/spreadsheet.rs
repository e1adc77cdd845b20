//! The CSV file.

use std::borrow::Cow;
use std::collections::HashSet;

use csv::{QuoteStyle, WriterBuilder};
use dr_text::one_line;

use crate::evidence::{Standing, describe};
use crate::row::{Cell, Reading, Row};
use crate::{Report, ReportError};

const EVIDENCE_COLUMNS: [&str; 4] = ["verdict", "source", "quote", "quote check"];
/// Between the values of entries that disagree.
const SEPARATOR: &str = " | ";

pub(super) fn render(report: &Report) -> Result<String, ReportError> {
    let mut seen = HashSet::new();
    let columns = report.tables.iter().flat_map(|table| &table.columns);
    let columns: Vec<_> = columns
        .filter(|column| seen.insert(&column.field))
        .collect();

    // Excel takes a file for UTF-8 only if it has a byte order mark.
    let start = Vec::from("\u{feff}");
    let mut csv = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .from_writer(start);
    let mut write = |cells: Vec<String>| {
        csv.write_record(cells.iter().map(|cell| inert(cell)))
            .map_err(ReportError::render)
    };
    let mut header = vec!["name".to_owned()];
    for column in &columns {
        header.push(column.field.clone());
        if column.has_claims {
            header.extend(EVIDENCE_COLUMNS.map(|part| format!("{} {part}", column.field)));
        }
    }
    header.extend(["conflicts", "other names", "sources", "data file", "notes"].map(String::from));
    write(header)?;

    for table in &report.tables {
        for row in &table.rows {
            let mut line = vec![row.name.clone()];
            for column in &columns {
                let cell = row.cells.get(&column.field);
                line.push(match cell {
                    Some(cell) => values(report, cell),
                    None if row.never_looked_for.contains(&column.field) => {
                        "NEVER_LOOKED_FOR".into()
                    }
                    None => String::new(),
                });
                if column.has_claims {
                    let values = cell.into_iter().flat_map(|cell| &cell.values);
                    let parts: Vec<_> = values.map(|value| evidence(report, value)).collect();
                    let part = |at: usize| parts.iter().map(|parts| parts[at]).collect::<Vec<_>>();
                    line.extend((0..EVIDENCE_COLUMNS.len()).map(|at| part(at).join(SEPARATOR)));
                }
            }
            let conflicts: Vec<_> = row.conflicts().map(|(field, _)| field.as_str()).collect();
            line.extend([
                conflicts.join(", "),
                row.aliases.join(SEPARATOR),
                row.sources.join(SEPARATOR),
                table.file.clone(),
                notes(report, row).join(SEPARATOR),
            ]);
            write(line)?;
        }
    }
    let bytes = csv.into_inner().map_err(ReportError::render)?;
    String::from_utf8(bytes).map_err(ReportError::render)
}

/// A cell cannot be struck out, and a refuted number must not slip into a sum.
fn values(report: &Report, cell: &Cell) -> String {
    if cell.values.is_empty() {
        return "NOT_FOUND".into();
    }
    let text = |value| match (report.standing(value), value) {
        (Some(Standing::Refuted), Reading { text, .. }) => Cow::Owned(format!("REFUTED: {text}")),
        (_, Reading { text, .. }) => Cow::Borrowed(text.as_str()),
    };
    cell.values
        .iter()
        .map(text)
        .collect::<Vec<_>>()
        .join(SEPARATOR)
}

/// What the reports show beside a value, and no other column holds.
fn notes(report: &Report, row: &Row) -> Vec<String> {
    let mut notes = row.marks.clone();
    for (field, cell) in &row.cells {
        for value in &cell.values {
            let correction = value.correction.iter();
            notes.extend(
                correction.map(|it| {
                    format!("{field}: corrected by a person on {}: {}", it.on, it.reason)
                }),
            );
            let cautions = report.claims_on(value).flat_map(|it| &it.cautions);
            notes.extend(cautions.map(|it| format!("{field}: {}", it.label)));
        }
        let former = cell.superseded.iter();
        notes.extend(former.map(|it| format!("{field}: was {} until {}", it.text, it.until)));
    }
    notes
}

fn evidence<'a>(report: &'a Report, value: &'a Reading) -> [&'a str; 4] {
    let worst = report.claims_on(value).min_by_key(|it| it.verdict);
    worst.map_or([""; 4], |it| {
        let quote = it.claim.source_quote.as_deref().unwrap_or_default();
        [
            it.verdict.as_str(),
            &it.claim.source_url,
            quote,
            describe(it.claim.grounding),
        ]
    })
}

/// The text, with an apostrophe before it if a spreadsheet would run it.
fn inert(text: &str) -> String {
    let text = one_line(text);
    let is_negative_number = text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !is_negative_number {
        format!("'{text}")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        for formula in ["=1+1", "\t =1+1", "\r@SUM(A1)", "+1", "-1+1", "-inf", "＝1"] {
            assert_eq!(inert(formula), format!("'{}", formula.trim()));
        }
        for plain in ["-1.5", "1=1", ""] {
            assert_eq!(inert(plain), plain);
        }
    }
}
