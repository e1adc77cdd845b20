//! The summary and the memos, written back as Markdown of our own making.

use std::fmt::{self, Display, Formatter};

use dr_text::fence;

use super::escape::{destination, escape, escape_part};
use crate::prose::{Block, Kind, Run};
use crate::summary;

pub(super) fn summary(f: &mut Formatter<'_>, blocks: &[summary::Block]) -> fmt::Result {
    for block in blocks {
        f.write_str(match block.kind {
            Kind::Heading => "\n### ",
            Kind::Item => "\n- ",
            _ => "\n",
        })?;
        for span in &block.spans {
            f.write_str(&escape_part(&span.text))?;
            for citation in &span.citations {
                let (label, anchor) = (&citation.label, citation.label.to_lowercase());
                let doubt = citation.doubt.map(|it| format!(", {it}"));
                write!(f, "\\[[{label}](#{anchor}){}\\]", doubt.unwrap_or_default())?;
            }
            if let Some(fault) = &span.fault {
                write!(f, " **({})**", escape(fault))?;
            }
        }
        f.write_str(if block.lacks_citation {
            " *(no citation)*\n"
        } else {
            "\n"
        })?;
    }
    Ok(())
}

pub(super) fn memo(f: &mut Formatter<'_>, blocks: &[Block]) -> fmt::Result {
    for block in blocks {
        let indent = |depth: usize| "    ".repeat(depth);
        let (inside, words) = (indent(block.depth), words(&block.runs));
        let outside = indent(block.depth.saturating_sub(1));
        match (block.kind, block.number) {
            (Kind::Heading, _) => writeln!(f, "\n#### {words}")?,
            (Kind::Item, Some(number)) => writeln!(f, "\n{outside}{number}. {words}")?,
            (Kind::Item, None) => writeln!(f, "\n{outside}- {words}")?,
            (Kind::Quote, _) => writeln!(f, "\n{inside}> {words}")?,
            (Kind::Paragraph, _) => writeln!(f, "\n{inside}{words}")?,
            (Kind::Code, _) => {
                let code: String = block.runs.iter().map(|run| &*run.text).collect();
                writeln!(f, "\n{}", fence(code.trim_end()))?;
            }
            (Kind::Table, _) => table(f, &block.rows)?,
        }
    }
    Ok(())
}

fn table(f: &mut Formatter<'_>, rows: &[Vec<Vec<Run>>]) -> fmt::Result {
    writeln!(f)?;
    for (index, cells) in rows.iter().enumerate() {
        row(f, cells.iter().map(|cell| words(cell)))?;
        if index == 0 {
            row(f, cells.iter().map(|_| "---"))?;
        }
    }
    Ok(())
}

pub(super) fn row(
    f: &mut Formatter<'_>,
    cells: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
    cells
        .into_iter()
        .try_for_each(|cell| write!(f, "| {cell} "))?;
    writeln!(f, "|")
}

fn words(runs: &[Run]) -> String {
    let mut words = String::new();
    for run in runs {
        // Otherwise the link that follows would be a picture, which a viewer fetches.
        if run.link.is_some() && words.ends_with('!') {
            words.insert(words.len() - 1, '\\');
        }
        words += &match &run.link {
            Some(link) => format!("[{}]({})", escape(&run.text), destination(link)),
            None if run.strong && run.text.trim() == run.text => {
                format!("**{}**", escape(&run.text))
            }
            None => escape_part(&run.text),
        };
    }
    words.trim().to_owned()
}
