//! The HTML page. Its top is static, and a script draws the tables from the embedded JSON.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use dr_scoring::Grounding;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::headline::headline;
use crate::report::Report;
use crate::{ReportError, template};

/// Stands for the JSON, which is too large to copy through the template. Escaped text has no `<`.
const DATA_MARK: &str = "<data>";
const STYLE: &str = concat!(
    include_str!("../../assets/page.css"),
    include_str!("../../assets/findings.css")
);
const SCRIPT: &str = concat!(
    include_str!("../../assets/data.js"),
    include_str!("../../assets/panel.js"),
    include_str!("../../assets/address.js"),
    include_str!("../../assets/search.js"),
    include_str!("../../assets/print.js"),
    include_str!("../../assets/tables.js"),
    include_str!("../../assets/sources.js"),
);

pub(super) fn render(report: &Report) -> Result<String, ReportError> {
    let trust = report.trust;
    let grounded = |grounding| {
        report
            .claims
            .iter()
            .filter(|it| it.claim.grounding == grounding && !it.claim.is_corrected)
            .count()
    };
    let conclusions = (report.leading_conclusions()).map(
        |(row, text)| json!({"id": row.id, "name": row.name, "text": text, "marks": row.marks}),
    );
    // A browser hashes an element's text after turning CRLF into LF.
    let (style, script) = (STYLE.replace('\r', ""), SCRIPT.replace('\r', ""));
    let facts = json!({
        "title": report.title,
        "mission": report.mission,
        "date": report.generated_at.strftime("%-d %B %Y").to_string(),
        "tasks": report.tasks,
        "entities": report.entities(),
        "sources": report.sources.works.len(),
        "conflicts": report.rows().flat_map(|row| row.conflicts()).count(),
        "headline": headline(trust),
        "trust": trust,
        "score": trust.score.map(|score| format!("{score:.2}")),
        "survival": trust.survival_rate.map(|rate| format!("{:.0}%", rate * 100.0)),
        "verdicts": chart(&[
            ("confirmed", "confirmed", trust.confirmed),
            ("weakened", "weakened", trust.weakened),
            ("refuted", "refuted", trust.refuted),
            ("unverifiable", "unverifiable", trust.unverifiable),
            ("pending", "pending", trust.pending),
        ]),
        "quotes": chart(&[
            ("quoted", "found", trust.quotes_found),
            ("unfound", "not found", grounded(Grounding::QuoteNotFound) + grounded(Grounding::SourceMissing)),
            ("unchecked", "not checked", grounded(Grounding::Unchecked)),
            ("unquoted", "none given", grounded(Grounding::NoQuote)),
        ]),
        "summary": report.summary.as_ref().map(|it| &it.blocks),
        "summary_caveat": report.summary.as_ref().map(|it| it.caveat()),
        "conclusions": conclusions.collect::<Vec<_>>(),
        "memos": report.memos,
        "warnings": report.warnings,
        "style_hash": BASE64_STANDARD.encode(Sha256::digest(&style)),
        "script_hash": BASE64_STANDARD.encode(Sha256::digest(&script)),
        "style": style,
        "script": script,
        "data": DATA_MARK,
    });
    let page = template::fill("page.html", include_str!("../../assets/page.html"), &facts)?;
    let (before, after) = page.split_once(DATA_MARK).unwrap_or((&page, ""));
    let mut bytes = Vec::from(before);
    report
        .serialize(&mut Serializer::with_formatter(&mut bytes, NoTags))
        .map_err(ReportError::render)?;
    bytes.extend(after.as_bytes());
    String::from_utf8(bytes).map_err(ReportError::render)
}

/// With no `<` in it, the JSON can neither end its element nor open a comment.
struct NoTags;

impl Formatter for NoTags {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut parts = text.split('<');
        out.write_all(parts.next().unwrap_or_default().as_bytes())?;
        parts.try_for_each(|part| write!(out, "\\u003c{part}"))
    }
}

/// The segments of a stacked bar, in percent. One claim in thousands still gets a visible sliver.
fn chart(parts: &[(&str, &str, usize)]) -> Vec<Value> {
    let total: usize = parts.iter().map(|(.., count)| count).sum();
    let weight = |count: usize| {
        if count == 0 {
            0.0
        } else {
            (count as f64 / total as f64).max(0.01)
        }
    };
    let whole: f64 = parts.iter().map(|&(.., count)| weight(count)).sum();
    let mut end = 0.0;
    let segment = |&(key, label, count): &(&str, &str, usize)| {
        let (start, width) = (end, 100.0 * weight(count) / whole.max(1.0));
        end += width;
        json!({"key": key, "label": label, "count": count, "x": format!("{start:.2}"), "width": format!("{width:.2}")})
    };
    parts.iter().map(segment).collect()
}
