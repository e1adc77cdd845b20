//! The Markdown report.

use std::fmt::{self, Display, Formatter};

use dr_scoring::{EvidenceVerified, Grounding};
use dr_text::one_line;

use crate::Report;
use crate::evidence::{Evidence, Standing, describe};
use crate::site::web_url;
use crate::summary::BlockKind;
use crate::table::{Cell, Reading, Table};

pub(super) struct Markdown<'a>(pub(super) &'a Report);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        writeln!(f, "# {}", escape(&report.title))?;
        if let Some(mission) = &report.mission {
            writeln!(f, "\n{}", escape(mission))?;
        }
        let (date, tasks) = (report.generated_at.strftime("%Y-%m-%d"), report.tasks);
        writeln!(f, "\nAs of {date}. Tasks: {tasks}.")?;
        self.trust(f)?;
        self.summary(f)?;
        if report.tables.is_empty() {
            writeln!(f, "\nThere are no entries yet.")?;
        }
        report
            .tables
            .iter()
            .try_for_each(|table| self.table(f, table))?;
        list(
            f,
            "Notes from tasks",
            report.notes.iter().map(|note| escape(&note.file)),
        )?;
        list(
            f,
            "Caveats",
            report.warnings.iter().map(|warning| escape(warning)),
        )?;
        let is_contested = |it: &&Evidence| it.verdict <= Standing::Weakened;
        list(
            f,
            "Contested claims",
            report.claims.iter().filter(is_contested).map(evidence),
        )?;
        list(
            f,
            "Evidence",
            report
                .claims
                .iter()
                .filter(|it| !is_contested(it))
                .map(evidence),
        )
    }
}

impl Markdown<'_> {
    fn trust(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let trust = self.0.trust;
        writeln!(
            f,
            "\n## How far to trust it\n\n**{}.**",
            super::headline(self.0)
        )?;
        if trust.claims == 0 {
            return Ok(());
        }
        writeln!(f, "\n{trust}\n")?;
        row(
            f,
            [
                "Confirmed",
                "Weakened",
                "Refuted",
                "Unverifiable",
                "Pending",
            ],
        )?;
        row(f, ["---:"; 5])?;
        row(
            f,
            [
                trust.confirmed,
                trust.weakened,
                trust.refuted,
                trust.unverifiable,
                trust.pending,
            ],
        )
    }

    fn summary(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.summary.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "\n## Summary\n\n*Written by a model. C numbers are claims, and E numbers rows.*"
        )?;
        for block in &self.0.summary {
            f.write_str(match block.kind {
                BlockKind::Heading => "\n### ",
                BlockKind::Paragraph => "\n",
                BlockKind::Item => "\n- ",
            })?;
            for span in &block.spans {
                let gap = |is_there| if is_there { " " } else { "" };
                let text = &span.text;
                let ends_in_gap = text.ends_with(' ') && text.len() > 1;
                write!(
                    f,
                    "{}{}{}",
                    gap(text.starts_with(' ')),
                    escape(text),
                    gap(ends_in_gap)
                )?;
                for citation in &span.citations {
                    match citation.doubt {
                        Some(doubt) => write!(f, "\\[{}, {doubt}\\]", citation.label)?,
                        None => write!(f, "\\[{}\\]", citation.label)?,
                    }
                }
            }
            writeln!(
                f,
                "{}",
                if block.lacks_citation {
                    " *(no citation)*"
                } else {
                    ""
                }
            )?;
        }
        Ok(())
    }

    fn table(&self, f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
        writeln!(f, "\n## {}\n", escape(&table.title))?;
        let titles = table.columns.iter().map(|column| escape(&column.title));
        row(
            f,
            ["Name".into()]
                .into_iter()
                .chain(titles)
                .chain(["Sources".into(), "Row".into()]),
        )?;
        row(f, vec!["---"; table.columns.len() + 3])?;
        for entity in &table.rows {
            let mut name = escape(&entity.name);
            if !entity.aliases.is_empty() {
                name += &format!(" (also {})", escape(&entity.aliases.join(", ")));
            }
            let cells = table
                .columns
                .iter()
                .map(|column| entity.cells.get(&column.field));
            let cells = cells.map(|cell| cell.map(|cell| self.cell(cell)).unwrap_or_default());
            let sources: Vec<_> = entity.sources.iter().map(|url| source(url)).collect();
            let end = [sources.join(", "), format!("E{}", entity.id)];
            row(f, [name].into_iter().chain(cells).chain(end))?;
        }
        Ok(())
    }

    fn cell(&self, cell: &Cell) -> String {
        let values: Vec<_> = cell.values.iter().map(|value| self.value(value)).collect();
        match values.len() {
            0 => "*not found*".into(),
            2.. if cell.conflict => format!("**Conflict:** {}", values.join(" vs ")),
            _ => values.join("; "),
        }
    }

    fn value(&self, value: &Reading) -> String {
        let text = escape(&value.text);
        let Some(standing) = self.0.standing(value) else {
            return text;
        };
        let strike = if standing == Standing::Refuted {
            "~~"
        } else {
            ""
        };
        let mut remarks = vec![standing.as_str().to_owned()];
        for it in self.0.claims_on(value) {
            remarks.push(match it.claim.grounding {
                lost @ (Grounding::QuoteNotFound | Grounding::SourceMissing) => {
                    format!("C{}: {}", it.id, describe(lost))
                }
                _ => format!("C{}", it.id),
            });
        }
        format!("{strike}{text}{strike} ({})", remarks.join(", "))
    }
}

fn evidence(it: &Evidence) -> String {
    let claim = &it.claim;
    let mut lines = vec![format!(
        "**C{}**, {}: {}",
        it.id,
        it.verdict.as_str(),
        escape(&claim.claim_text)
    )];
    let quote = claim
        .source_quote
        .as_ref()
        .map(|quote| format!(": “{}”", escape(quote)));
    let cited = if claim.source_url.is_empty() {
        "No source".into()
    } else {
        source(&claim.source_url)
    };
    lines.push(format!(
        "{cited} ({}){}",
        describe(claim.grounding),
        quote.unwrap_or_default()
    ));
    if let Some(finding) = &it.adversary {
        lines.extend(
            finding
                .reasoning
                .as_ref()
                .map(|why| format!("Adversary: {}", escape(why))),
        );
        lines.extend(finding.evidence.as_ref().map(|evidence| {
            let check = describe(match finding.evidence_verified {
                EvidenceVerified::Yes => Grounding::Quoted,
                EvidenceVerified::No => Grounding::QuoteNotFound,
                EvidenceVerified::Unchecked => Grounding::Unchecked,
            });
            let from = finding
                .evidence_url
                .as_ref()
                .map(|url| format!(" from {}", source(url)));
            format!(
                "Adversary's evidence{} ({check}): {}",
                from.unwrap_or_default(),
                escape(evidence)
            )
        }));
        lines.extend(
            finding
                .downgrade
                .as_ref()
                .map(|why| format!("Downgraded, as {why}.")),
        );
    }
    lines.join("\n  - ")
}

fn list(f: &mut Formatter<'_>, title: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    let mut items = items.peekable();
    if items.peek().is_some() {
        writeln!(f, "\n## {title}\n")?;
    }
    items.try_for_each(|item| writeln!(f, "- {item}"))
}

fn row(f: &mut Formatter<'_>, cells: impl IntoIterator<Item = impl Display>) -> fmt::Result {
    cells
        .into_iter()
        .try_for_each(|cell| write!(f, "| {cell} "))?;
    writeln!(f, "|")
}

fn source(address: &str) -> String {
    match web_url(address) {
        Some(url) => format!("<{}>", url.as_str().replace('|', "%7C").replace('`', "%60")),
        None => escape(address),
    }
}

/// The text on one line, with a backslash before whatever Markdown would read as markup.
fn escape(text: &str) -> String {
    let text = one_line(text);
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '$' | '#' => true,
            '_' => {
                !(text[..at].ends_with(char::is_alphanumeric)
                    && rest.starts_with(char::is_alphanumeric))
            }
            '&' => !rest.starts_with(' '),
            '-' | '+' => at == 0,
            '.' | ')' => at > 0 && at == digits && (rest.is_empty() || rest.starts_with(' ')),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn escaped_text_reads_back_as_itself(text in "([ -/:-@\\[-`{-~aé1\n]|&lt;|<b>|\\[a\\]\\(b\\)){0,10}") {
            let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
            let (escaped, mut read) = (escape(&text), String::new());
            for event in Parser::new_ext(&escaped, options) {
                match event {
                    Event::Text(words) => read += &words,
                    Event::Start(Tag::Paragraph) | Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {escaped}"),
                }
            }
            prop_assert_eq!(read, one_line(&text));
        }
    }
}
