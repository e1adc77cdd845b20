//! An OpenDocument text, spreadsheet, presentation or drawing. Its cells hold what they show.

use dr_text::Locator;

use super::endnotes::Endnotes;
use super::open_styles::{OUTLINE, OpenStyles, TextStyle};
use super::package::Package;
use super::xml::{Element, Node, Xml};
use crate::error::OfficeError;
use crate::writer::{Gap, Writer};

const DEEPEST_FRAME: usize = 8;

pub(super) fn write(package: &mut Package<'_>, out: &mut Writer) -> Result<(), OfficeError> {
    if package
        .optional_part("META-INF/manifest.xml")?
        .contains("encryption-data")
    {
        return Err(OfficeError::NeedsPassword);
    }
    let (content, styles) = (
        package.part("content.xml")?,
        package.optional_part("styles.xml")?,
    );
    let mut reader = Reader::default();
    reader.styles.add(&styles)?;
    reader.styles.add(&content)?;
    let mut xml = Xml::new(&content);
    while let Some(element) = xml.next_element()? {
        match element.name() {
            "automatic-styles" => drop(xml.content()?),
            "spreadsheet" => reader.write_sheets(xml.content()?, out)?,
            "presentation" | "drawing" => reader.write(xml.content()?, out, 0)?,
            "text" => {
                reader.write(xml.content()?, out, 0)?;
                std::mem::take(&mut reader.notes)
                    .write(out, |note, out| reader.write(note, out, 0))?;
                reader.write(&styles, out, 0)?;
            }
            _ => {}
        }
    }
    Ok(())
}

#[derive(Default)]
struct Reader<'a> {
    styles: OpenStyles,
    notes: Endnotes<&'a str>,
    comments: Vec<String>,
    slides: u32,
    /// What the text of the spreadsheet cell in hand takes from that cell.
    cell_style: TextStyle,
    /// For each run of a sheet's columns, its last one and the style of cells that name none.
    column_styles: Vec<(u32, Option<TextStyle>)>,
}

/// What is open at one point of a part.
#[derive(Default)]
struct Open<'a> {
    /// The style in force in each open paragraph and span.
    styles: Vec<TextStyle>,
    /// The name of the style of each open list.
    lists: Vec<String>,
    /// The frames and shapes anchored in this paragraph, which they must not interrupt.
    frames: Vec<&'a str>,
    link: Option<(usize, String)>,
}

impl<'a> Reader<'a> {
    fn write(&mut self, part: &'a str, out: &mut Writer, depth: usize) -> Result<(), OfficeError> {
        let (mut xml, mut open) = (Xml::new(part), Open::default());
        while let Some(node) = xml.next()?.filter(|_| depth < DEEPEST_FRAME) {
            match node {
                Node::Open(element) => self.open(&element, &mut xml, &mut open, out, depth)?,
                Node::Text(text) => {
                    if let Some(style) = open
                        .styles
                        .last()
                        .filter(|style| style.is_unseen != Some(true))
                    {
                        out.baseline = style.baseline.unwrap_or_default();
                        out.words(&text);
                        out.baseline = Default::default();
                    }
                }
                Node::Close(end) => match end.name() {
                    "span" => drop(open.styles.pop()),
                    "p" | "h" => {
                        open.styles.pop();
                        out.end_paragraph();
                        for frame in std::mem::take(&mut open.frames) {
                            self.write(frame, out, depth + 1)?;
                        }
                    }
                    "a" => {
                        if let Some((start, target)) = open.link.take() {
                            out.link(start, target);
                        }
                    }
                    "list" => drop(open.lists.pop()),
                    "table-cell" | "covered-table-cell" => out.close_cell(),
                    "table" => out.break_row(Gap::Paragraph),
                    _ => {}
                },
            }
            if depth == 0 && open.styles.is_empty() && !out.is_in_cell() {
                self.comments
                    .drain(..)
                    .for_each(|comment| out.comment(&comment));
            }
            if out.is_full() {
                return Err(OfficeError::TooMuchText);
            }
        }
        Ok(())
    }

    fn open(
        &mut self,
        element: &Element<'_>,
        xml: &mut Xml<'a>,
        open: &mut Open<'a>,
        out: &mut Writer,
        depth: usize,
    ) -> Result<(), OfficeError> {
        match element.name() {
            "tracked-changes" | "note-citation" | "page-number" | "ruby-text" | "desc"
            | "number" | "binary-data" => drop(xml.content()?),
            "frame" | "custom-shape" | "g" | "rect" | "ellipse" if !open.styles.is_empty() => {
                open.frames.push(xml.content()?);
            }
            "note-body" => self.notes.mark(xml.content()?, out),
            "annotation" => {
                let cell_style = std::mem::take(&mut self.cell_style);
                let comment = self.text_of(xml.content()?, depth + 1)?;
                self.cell_style = cell_style;
                self.comments.push(comment);
            }
            name @ ("p" | "h" | "span") => {
                let own = self.styles.named_by(element, "style-name");
                let (own, outer) = (
                    own.unwrap_or_default(),
                    open.styles.last().copied().unwrap_or(self.cell_style),
                );
                open.styles.push(TextStyle {
                    baseline: own.baseline.or(outer.baseline),
                    is_unseen: own.is_unseen.or(outer.is_unseen),
                });
                if name == "h"
                    && open.lists.is_empty()
                    && element.get("is-list-header").is_none_or(|is| is != "true")
                {
                    self.label(OUTLINE, element.number("outline-level").unwrap_or(1), out);
                }
            }
            "list" => {
                let name = element
                    .get("style-name")
                    .or_else(|| open.lists.last().cloned())
                    .unwrap_or_else(|| " ".into());
                let goes_on = element
                    .get("continue-numbering")
                    .is_some_and(|is| is == "true")
                    || element.get("continue-list").is_some();
                if let Some(list) = self
                    .styles
                    .lists
                    .get_mut(&name)
                    .filter(|_| !goes_on && open.lists.is_empty())
                {
                    list.restart(0, None);
                }
                open.lists.push(name);
            }
            "list-item" => self.label(
                open.lists.last().map_or(" ", String::as_str),
                open.lists.len(),
                out,
            ),
            "a" => open.link = element.get("href").map(|target| (out.len(), target)),
            "s" | "tab" => out.separate(Gap::Space),
            "line-break" => out.separate(Gap::Line),
            "table" => out.break_row(Gap::Paragraph),
            "table-row" => out.break_row(Gap::Line),
            "table-cell" | "covered-table-cell" => out.open_cell(),
            "page" => {
                self.slides += 1;
                let start = out.len();
                out.document.map.push(start, Locator::Slide(self.slides));
            }
            _ => {}
        }
        Ok(())
    }

    /// Writes the number of an item at `level`, which counts from 1.
    fn label(&mut self, list: &str, level: usize, out: &mut Writer) {
        let list = self.styles.lists.get_mut(list);
        if let Some(label) = list.and_then(|list| list.next_label(level.checked_sub(1)?)) {
            out.label(&label);
        }
    }

    fn text_of(&mut self, content: &'a str, depth: usize) -> Result<String, OfficeError> {
        let (mut out, notes) = (Writer::default(), std::mem::take(&mut self.notes));
        self.write(content, &mut out, depth)?;
        // A mark in there stands for no place in the document.
        self.notes = notes;
        Ok(out.document.text)
    }

    fn write_sheets(&mut self, content: &'a str, out: &mut Writer) -> Result<(), OfficeError> {
        let (mut xml, mut sheet, mut row) = (Xml::new(content), String::new(), 0_u32);
        let mut comments = Vec::new();
        while let Some(node) = xml.next()? {
            match node {
                Node::Open(element) if element.name() == "table-row" => {
                    let style = self.styles.named_by(&element, "default-cell-style-name");
                    let cells = self.cells(xml.content()?, row, style, &mut comments)?;
                    let rows = row..row
                        .saturating_add(element.number("number-rows-repeated").unwrap_or(1));
                    row = rows.end;
                    for row in rows.take_while(|_| !cells.is_empty()) {
                        write_row(&cells, &sheet, row + 1, out)?;
                    }
                }
                Node::Open(element) => match element.name() {
                    "table-column" => {
                        let before = self.column_styles.last().map_or(0, |(last, _)| *last);
                        let count = element.number("number-columns-repeated").unwrap_or(1);
                        let style = self.styles.named_by(&element, "default-cell-style-name");
                        self.column_styles
                            .push((before.saturating_add(count), style));
                    }
                    "table" => {
                        self.column_styles.clear();
                        (sheet, row) =
                            (out.begin_sheet(&element.get("name").unwrap_or_default()), 0)
                    }
                    "shapes" => self.write(xml.content()?, out, 1)?,
                    _ => {}
                },
                Node::Close(end) if end.name() == "table" => {
                    for (column, row, comment) in comments.drain(..) {
                        out.locate_cell(&sheet, column, row);
                        out.comment(&comment);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The cells of the row after `row` that show something.
    fn cells(
        &mut self,
        content: &'a str,
        row: u32,
        row_style: Option<TextStyle>,
        comments: &mut Vec<(u32, u32, String)>,
    ) -> Result<Vec<Cells>, OfficeError> {
        let (mut xml, mut cells, mut column) = (Xml::new(content), Vec::new(), 1_u32);
        while let Some(cell) = xml.next_element()? {
            let columns =
                column..column.saturating_add(cell.number("number-columns-repeated").unwrap_or(1));
            let run = self
                .column_styles
                .partition_point(|(last, _)| *last < column);
            let style = self.styles.named_by(&cell, "style-name").or(row_style);
            let style = style.or_else(|| self.column_styles.get(run)?.1);
            self.cell_style.is_unseen = style.and_then(|style| style.is_unseen);
            let text = self.text_of(xml.content()?, 1)?;
            self.cell_style = TextStyle::default();
            comments.extend(
                self.comments
                    .drain(..)
                    .map(|comment| (column, row.saturating_add(1), comment)),
            );
            column = columns.end;
            cells.extend((!text.is_empty() && !columns.is_empty()).then_some((columns, text)));
        }
        Ok(cells)
    }
}

/// Neighbouring columns, and the text that each of them shows.
type Cells = (std::ops::Range<u32>, String);

fn write_row(cells: &[Cells], sheet: &str, row: u32, out: &mut Writer) -> Result<(), OfficeError> {
    out.break_row(Gap::Line);
    let mut next = 1;
    for (columns, text) in cells {
        out.skip_cells((columns.start - next) as usize);
        next = columns.end;
        for column in columns.clone() {
            out.sheet_cell(sheet, column, row, text);
            if out.is_full() {
                return Err(OfficeError::TooMuchText);
            }
        }
    }
    Ok(())
}
