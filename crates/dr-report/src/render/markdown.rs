//! The Markdown report.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use dr_scoring::{EvidenceVerified, Grounding};

use super::escape::{destination, escape};
use super::headline::headline;
use super::markdown_prose::{self, row};
use crate::bibliography::Work;
use crate::context::Context;
use crate::evidence::{Evidence, Finding, Standing, describe};
use crate::report::Report;
use crate::row::{Cell, Reading, Row};
use crate::table::Table;

pub(super) struct Markdown<'a> {
    report: &'a Report,
    /// The labels that the top of the report links to. Only these get an anchor, which is HTML.
    linked: HashSet<String>,
}

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        writeln!(f, "# {}", escape(&report.title))?;
        if let Some(mission) = &report.mission {
            writeln!(f, "\n{}", escape(mission))?;
        }
        let date = report.generated_at.strftime("%Y-%m-%d");
        writeln!(f, "\nAs of {date}. {}.", headline(report.trust))?;
        self.answer(f)?;
        if report.tables.is_empty() {
            writeln!(f, "\nThere are no entries yet.")?;
        }
        (report.tables.iter()).try_for_each(|table| self.table(f, table))?;
        self.memos(f)?;
        self.trust(f)?;
        list(f, "Caveats", report.warnings.iter().map(|it| escape(it)))?;
        for (title, is_contested) in [("Contested claims", true), ("Evidence", false)] {
            let claims = report.claims.iter();
            let claims = claims.filter(|it| (it.verdict <= Standing::Weakened) == is_contested);
            list(f, title, claims.map(|it| self.evidence(it)))?;
        }
        self.bibliography(f)
    }
}

impl<'a> Markdown<'a> {
    pub(super) fn new(report: &'a Report) -> Self {
        let cited = report.summary.iter().flat_map(|it| it.citations());
        let conclusions = report
            .leading_conclusions()
            .map(|(row, _)| format!("E{}", row.id));
        Self {
            report,
            linked: cited
                .map(|it| it.label.clone())
                .chain(conclusions)
                .collect(),
        }
    }

    fn answer(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(summary) = &self.report.summary {
            writeln!(f, "\n## Summary")?;
            markdown_prose::summary(f, &summary.blocks)?;
            writeln!(
                f,
                "\n*{} C numbers are claims, and E numbers rows.*",
                summary.caveat()
            )?;
        }
        let conclusions = self.report.leading_conclusions().map(|(row, text)| {
            let (name, text, id) = (escape(&row.name), escape(text), row.id);
            format!("**{name}:** {text} \\[[E{id}](#e{id})\\]{}", marks(row))
        });
        list(f, "Conclusions", conclusions)
    }

    fn memos(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.report.memos.is_empty() {
            writeln!(f, "\n## Memos")?;
        }
        for memo in &self.report.memos {
            let (title, file) = (escape(&memo.title), escape(&memo.file));
            writeln!(
                f,
                "\n### {title}\n\n*A task wrote this, as {file}. No adversary has read it.*"
            )?;
            for problem in &memo.problems {
                writeln!(f, "\n> **Warning:** {}", escape(problem))?;
            }
            markdown_prose::memo(f, &memo.blocks)?;
        }
        Ok(())
    }

    fn trust(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Report { trust, tasks, .. } = self.report;
        writeln!(f, "\n## How far to trust it\n\nTasks: {tasks}.")?;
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
            let cells = table
                .columns
                .iter()
                .map(|it| match entity.cells.get(&it.field) {
                    Some(cell) => self.cell(cell),
                    None if entity.never_looked_for.contains(&it.field) => {
                        "*never looked for*".into()
                    }
                    None => String::new(),
                });
            let works = entity
                .sources
                .iter()
                .filter_map(|url| self.report.sources.get(url));
            let sources: Vec<_> = works
                .map(|work| linked(work, &format!("S{}", work.id)))
                .collect();
            let end = [sources.join(", "), self.label('E', entity.id)];
            row(f, [name(entity)].into_iter().chain(cells).chain(end))?;
        }
        Ok(())
    }

    fn label(&self, kind: char, id: usize) -> String {
        let label = format!("{kind}{id}");
        match self.linked.contains(&label) {
            true => format!("<a id=\"{}\"></a>{label}", label.to_lowercase()),
            false => label,
        }
    }

    fn cell(&self, cell: &Cell) -> String {
        let values: Vec<_> = cell.values.iter().map(|value| self.value(value)).collect();
        let current = match values.len() {
            0 => "*not stated*".into(),
            2.. if cell.conflict => format!("**Conflict:** {}", values.join(" vs ")),
            _ => values.join("; "),
        };
        let former = cell.superseded.iter().rev();
        let former = former.map(|it| {
            format!(
                "; *superseded on {}:* {}",
                escape(&it.until),
                escape(&it.text)
            )
        });
        current + &former.collect::<String>()
    }

    fn value(&self, value: &Reading) -> String {
        let text = escape(&value.text);
        let Some(standing) = self.report.standing(value) else {
            return text;
        };
        let strike = if standing == Standing::Refuted {
            "~~"
        } else {
            ""
        };
        let mut remarks = vec![match &value.correction {
            Some(it) => format!(
                "corrected by a person on {}: {}",
                escape(&it.on),
                escape(&it.reason)
            ),
            None => standing.as_str().to_owned(),
        }];
        for it in self.report.claims_on(value) {
            remarks.push(match it.claim.grounding {
                lost @ (Grounding::QuoteNotFound | Grounding::SourceMissing) => {
                    format!("C{}: {}", it.id, describe(lost))
                }
                _ => format!("C{}", it.id),
            });
            remarks.extend(it.cautions.iter().map(|caution| caution.label.to_owned()));
        }
        format!("{strike}{text}{strike} ({})", remarks.join(", "))
    }

    fn evidence(&self, it: &Evidence) -> String {
        let claim = &it.claim;
        let (label, verdict) = (self.label('C', it.id), it.verdict.as_str());
        let mut lines = vec![format!(
            "**{label}**, {verdict}: {}",
            escape(&claim.claim_text)
        )];
        let quote = (claim.source_quote.as_ref()).map(|it| format!(": “{}”", escape(it)));
        lines.push(format!(
            "{} ({}){}",
            self.source(&claim.source_url, it.context.as_ref()),
            describe(claim.grounding),
            quote.unwrap_or_default()
        ));
        lines.extend(it.other_sources.iter().map(|it| {
            format!(
                "{}: “{}”",
                self.source(&it.source_url, None),
                escape(&it.source_quote)
            )
        }));
        lines.extend(it.cautions.iter().map(|caution| escape(&caution.text)));
        lines.extend(it.adversary.iter().flat_map(|it| self.finding(it)));
        lines.join("\n  - ")
    }

    fn finding(&self, it: &Finding) -> Vec<String> {
        let evidence = it.evidence.as_ref().map(|evidence| {
            let check = describe(match it.evidence_verified {
                EvidenceVerified::Yes => Grounding::Quoted,
                EvidenceVerified::No => Grounding::QuoteNotFound,
                EvidenceVerified::Unchecked => Grounding::Unchecked,
            });
            let from = (it.evidence_url.as_ref())
                .map(|url| format!(" from {}", self.source(url, it.context.as_ref())));
            format!(
                "Adversary's evidence{} ({check}): {}",
                from.unwrap_or_default(),
                escape(evidence)
            )
        });
        let reasoning = (it.reasoning.as_ref()).map(|why| format!("Adversary: {}", escape(why)));
        let downgrade =
            (it.downgrade.as_ref()).map(|why| format!("Its verdict was set aside, as {why}."));
        let unsupported = it.facts.iter().filter(|fact| !fact.is_supported);
        let unsupported =
            unsupported.map(|it| format!("No support was found for: {}", escape(&it.fact)));
        [reasoning, evidence, downgrade]
            .into_iter()
            .flatten()
            .chain(unsupported)
            .collect()
    }

    /// Its title as a link, and where in it the quote stands.
    fn source(&self, url: &str, context: Option<&Context>) -> String {
        let Some(work) = self.report.sources.get(url) else {
            return "No source".into();
        };
        let title = linked(
            work,
            &escape(work.title.as_deref().unwrap_or(work.address())),
        );
        match context.and_then(Context::location) {
            Some(location) => format!("{title}, {}", escape(&location)),
            None => title,
        }
    }

    fn bibliography(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let works = &self.report.sources.works;
        let entry = |work: &Work| {
            let title = work.title.as_ref().map(|it| format!("{}. ", escape(it)));
            let address = linked(work, &escape(work.address()));
            let mut entry = format!("**S{}** {}{address}", work.id, title.unwrap_or_default());
            let pages: Vec<_> = work.pages.iter().map(u32::to_string).collect();
            match &pages[..] {
                [] => {}
                [page] => entry += &format!(", page {page}"),
                _ => entry += &format!(", pages {}", pages.join(", ")),
            }
            entry + if work.missing { " (missing)" } else { "" }
        };
        list(f, "Sources", works.iter().map(entry))?;
        let mut gap = "\n";
        for (work, link) in works.iter().filter_map(|it| Some((it, it.link.as_ref()?))) {
            // Without brackets, a path would end at its first parenthesis.
            let link = match link.contains(['(', ')']) || !link.starts_with("..") {
                true => destination(link),
                false => link.clone(),
            };
            writeln!(f, "{}[S{}]: {link}", std::mem::take(&mut gap), work.id)?;
        }
        Ok(())
    }
}

fn name(row: &Row) -> String {
    let mut name = escape(&row.name);
    if !row.aliases.is_empty() {
        name += &format!(" (also {})", escape(&row.aliases.join(", ")));
    }
    name + &marks(row)
}

fn marks(row: &Row) -> String {
    row.marks
        .iter()
        .map(|it| format!(" **{}**", escape(it)))
        .collect()
}

/// `words`, as a link if `work` has one. The bibliography defines them all.
fn linked(work: &Work, words: &str) -> String {
    match work.link {
        Some(_) => format!("[{words}][S{}]", work.id),
        None => words.to_owned(),
    }
}

fn list(f: &mut Formatter<'_>, title: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    let mut items = items.peekable();
    if items.peek().is_some() {
        writeln!(f, "\n## {title}\n")?;
    }
    items.try_for_each(|item| writeln!(f, "- {item}"))
}
