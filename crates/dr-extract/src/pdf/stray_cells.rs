//! Putting the cells of a table that were drawn out of turn into their rows.

use super::page::Phrase;
use super::rows::Row;

/// With fewer cells, a row may be a line of two columns of prose.
const FEWEST_CELLS: usize = 3;
/// Each stray is held against this many rows, of no more than this many cells.
const MOST_MODELS: usize = 8;
const MOST_CELLS: usize = 40;
/// The most ems from one line of a cell to its next.
const WIDEST_LEADING: f32 = 2.2;

/// Moves each lone phrase into the table's row that it is level with, if a fuller row shows that
/// the table has a column there. A cell that wraps stays whole, where it was drawn.
pub(super) fn put_back(rows: Vec<Row>) -> Vec<Row> {
    let mut homes = homes(&rows);
    let wraps = |at: usize| {
        let leading = rows[at].leading_to(&rows[at + 1]);
        rows[at + 1].phrases.len() < FEWEST_CELLS && leading.is_some_and(|it| it < WIDEST_LEADING)
    };
    let pairs = 0..rows.len().saturating_sub(1);
    let is_open = Vec::from_iter(pairs.map(|at| wraps(at) && homes[at + 1].is_none()));
    for home in &mut homes {
        home.take_if(|home| is_open.get(*home) == Some(&true));
    }
    let all = Vec::from_iter(0..rows.len());
    for stack in all.chunk_by(|at, _| rows[*at].phrases.len() < FEWEST_CELLS && wraps(*at)) {
        // A column may have a heading that fits no row. Of a cell's lines, most fit none.
        if stack.iter().filter(|at| homes[**at].is_none()).count() * 4 > stack.len() {
            stack.iter().for_each(|at| homes[*at] = None);
        }
    }
    let mut rows = Vec::from_iter(rows.into_iter().map(Some));
    for (at, home) in homes.into_iter().enumerate() {
        if let Some(home) = home
            && let Ok([stray, Some(home)]) = rows.get_disjoint_mut([at, home])
            && let Some(cell) = stray.take().and_then(|mut row| row.phrases.pop())
        {
            *stray = home.insert(cell).err().map(Row::from);
        }
    }
    Vec::from_iter(rows.into_iter().flatten())
}

/// For each row of one phrase, the index of the row that lacks it.
fn homes(rows: &[Row]) -> Vec<Option<usize>> {
    let is_of_table = |at: &usize| (FEWEST_CELLS..MOST_CELLS).contains(&rows[*at].phrases.len());
    let mut table = Vec::from_iter((0..rows.len()).filter(is_of_table));
    table.sort_by_key(|at| std::cmp::Reverse(rows[*at].phrases.len()));
    let models = Vec::from_iter(table.iter().take(MOST_MODELS).map(|at| &rows[*at]));
    table.sort_by(|a, b| rows[*a].main().y.total_cmp(&rows[*b].main().y));
    let home_of = |row: &Row| {
        let [cell] = &row.phrases[..] else {
            return None;
        };
        let slack = 0.2 * cell.size;
        let home = *table.get(table.partition_point(|at| rows[*at].main().y < cell.y - slack))?;
        let fits = |model: &&Row| {
            let has_column = |cell| model.phrases.iter().any(|own| are_in_line(own, cell));
            model.phrases.len() > rows[home].phrases.len()
                && has_column(cell)
                && rows[home].phrases.iter().all(has_column)
        };
        (rows[home].main().y < cell.y + slack && models.iter().any(fits)).then_some(home)
    };
    Vec::from_iter(rows.iter().map(home_of))
}

/// Whether the two are aligned at the left, at the right or in the middle.
fn are_in_line(a: &Phrase, b: &Phrase) -> bool {
    let (left, right) = (a.left - b.left, a.right - b.right);
    [left, right, left.midpoint(right)]
        .iter()
        .any(|offset| offset.abs() < 0.5 * a.size)
}
