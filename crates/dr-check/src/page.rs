//! One HTML page: the report itself, with each claim marked and a click from its source's words.
//!
//! It has no script. A claim is a link to its panel, which shows while it is the page's target.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use dr_text::{counted, truncate};

use crate::audit::Audit;
use crate::finding::{Evidence, Finding, Outcome};
use crate::report::Report;
use crate::report::block::{Block, Kind, Shape};

/// A stretch of a block that leads to a panel.
struct Marked {
    range: Range<usize>,
    /// The panel's id, such as `claim-3`.
    id: String,
    class: &'static str,
    label: String,
    /// Whether its panel leads back here.
    is_first: bool,
}

/// The page for an audit of the claims of `report`, under this `title`. It needs no other file.
pub fn page(title: &str, report: &Report, audit: &Audit) -> String {
    let mut marked: Vec<Vec<Marked>> = report.blocks.iter().map(|_| Vec::new()).collect();
    let mut panels = String::new();
    for ((number, claim), finding) in (1..).zip(report.claims()).zip(audit.findings()) {
        let id = format!("claim-{number}");
        panels += &panel(
            &id,
            finding.outcome.as_str(),
            &finding.outcome.label(),
            &details(finding),
        );
        for (index, span) in claim.spans.iter().enumerate() {
            marked[span.block].push(Marked {
                range: span.range.clone(),
                id: id.clone(),
                class: finding.outcome.as_str(),
                label: finding.outcome.label(),
                is_first: index == 0,
            });
        }
    }
    for (number, uncited) in (1..).zip(report.uncited()) {
        let (id, label) = (format!("uncited-{number}"), "no citation".to_owned());
        let figures = escape(&uncited.figures.join("; "));
        panels += &panel(
            &id,
            "uncited",
            &label,
            &format!("<p>Nothing is cited for: {figures}</p>"),
        );
        marked[uncited.span.block].push(Marked {
            range: uncited.span.range.clone(),
            id,
            class: "uncited",
            label,
            is_first: true,
        });
    }
    format!(
        include_str!("../assets/page.html"),
        title = escape(title),
        style = include_str!("../assets/page.css"),
        summary = summary(report, audit),
        body = body(&report.blocks, &marked),
        panels = panels,
    )
}

/// Whether a file's bytes are a [`page`], which a newer one may replace.
pub fn is_page(bytes: &[u8]) -> bool {
    let mut first_lines = bytes.split(|&byte| byte == b'\n').take(5);
    first_lines.any(|line| line.trim_ascii() == br#"<meta name="generator" content="dr-check">"#)
}

fn summary(report: &Report, audit: &Audit) -> String {
    let (counts, total) = (audit.counts(), audit.findings().len());
    let claims = counted(total, "cited claim", "cited claims");
    let mut html = format!(
        "<h1>{} of {claims} supported</h1>\n",
        counts[&Outcome::Supported]
    );
    for failure in audit.failures() {
        let _ = writeln!(
            html,
            "<p class=\"failure\">{}</p>",
            escape(&failure.to_string())
        );
    }
    let row = |id: String, line: usize, text: &str| {
        format!(
            "<li><a href=\"#{id}\">{}</a> <small>line {line}</small></li>\n",
            escape(&truncate(text, 160))
        )
    };
    for outcome in Outcome::ALL {
        let findings = (1..)
            .zip(audit.findings())
            .filter(|it| it.1.outcome == *outcome);
        let rows =
            findings.map(|(number, it)| row(format!("claim-{number}"), it.line, &it.statement));
        html += &group(
            outcome.as_str(),
            &outcome.label(),
            rows.collect(),
            outcome.is_fault(),
        );
    }
    let uncited = (1..).zip(report.uncited());
    let rows = uncited.map(|(number, it)| row(format!("uncited-{number}"), it.line, &it.text));
    html += &group(
        "uncited",
        "with figures and no citation",
        rows.collect(),
        false,
    );
    let unused = report.unused_references().iter();
    let rows = unused.map(|it| {
        format!(
            "<li>{} <small>line {}</small></li>\n",
            escape(&it.text),
            it.line
        )
    });
    html + &group("uncited", "listed and never cited", rows.collect(), false)
}

fn group(class: &str, label: &str, rows: Vec<String>, is_open: bool) -> String {
    let (count, open) = (
        rows.len(),
        if is_open && rows.len() <= 5 {
            " open"
        } else {
            ""
        },
    );
    match count {
        0 => String::new(),
        _ => format!(
            "<details class=\"{class}\"{open}><summary><b>{count}</b> {label}</summary><ul>\n{}</ul></details>\n",
            rows.concat()
        ),
    }
}

fn panel(id: &str, class: &str, label: &str, details: &str) -> String {
    format!(
        "<aside id=\"{id}\" class=\"{class}\" tabindex=\"-1\" aria-label=\"{label}\">\
         <a class=\"close\" href=\"#at-{id}\">Back to the text</a><h2>{label}</h2>\n{details}</aside>\n"
    )
}

fn details(finding: &Finding) -> String {
    let mut html = format!(
        "<p class=\"words\">{}</p>\n<p>{}</p>\n",
        escape(&finding.statement),
        escape(&finding.reason)
    );
    if let Some(score) = finding.support_score {
        let _ = writeln!(html, "<p><small>Support score {score:.2}</small></p>");
    }
    html.extend(finding.evidence.iter().map(quotation));
    let is_quoted = |source: &&String| finding.evidence.iter().any(|it| it.source == **source);
    for source in finding.sources.iter().filter(|source| !is_quoted(source)) {
        let _ = writeln!(html, "<p><small>{}</small></p>", link(source));
    }
    html
}

fn quotation(evidence: &Evidence) -> String {
    let place = evidence
        .place
        .as_deref()
        .map(|place| format!(", {}", escape(place)));
    format!(
        "<figure><blockquote dir=\"auto\">{}<mark>{}</mark>{}</blockquote><figcaption>{}{}</figcaption></figure>\n",
        escape(&evidence.excerpt.before),
        escape(&evidence.quote),
        escape(&evidence.excerpt.after),
        link(&evidence.source),
        place.unwrap_or_default(),
    )
}

/// Only a web address becomes a link.
fn link(address: &str) -> String {
    let shown = escape(address);
    match address.starts_with("https://") || address.starts_with("http://") {
        true => format!("<a href=\"{shown}\" rel=\"noreferrer\" target=\"_blank\">{shown}</a>"),
        false => shown,
    }
}

fn body(blocks: &[Block], marked: &[Vec<Marked>]) -> String {
    let mut html = String::new();
    for (index, (block, marked)) in blocks.iter().zip(marked).enumerate() {
        let text = inline(block, marked);
        let _ = match &block.kind {
            Kind::Paragraph => writeln!(html, "<p dir=\"auto\">{text}</p>"),
            Kind::Code => writeln!(html, "<pre>{}</pre>", escape(&block.text)),
            // The page's own headline is the first level.
            Kind::Heading(level) => {
                writeln!(html, "<h{0} dir=\"auto\">{text}</h{0}>", (level + 1).min(6))
            }
            Kind::Item { depth, marker } => {
                let (depth, marker) = (depth.min(&4), escape(marker));
                writeln!(
                    html,
                    "<p class=\"item depth-{depth}\" dir=\"auto\"><span class=\"marker\">{marker}</span>{text}</p>"
                )
            }
            &Kind::Cell { row, column } => {
                let is_last = !blocks.get(index + 1).is_some_and(|next| {
                    next.is_cell() && next.kind != Kind::Cell { row: 0, column: 0 }
                });
                let start = match (row, column) {
                    (0, 0) => "<div class=\"table\"><table>\n<tr>",
                    (_, 0) => "\n<tr>",
                    _ => "",
                };
                let (tag, end) = (
                    if row == 0 { "th" } else { "td" },
                    if is_last { "</table></div>\n" } else { "" },
                );
                write!(html, "{start}<{tag}>{text}</{tag}>{end}")
            }
        };
    }
    html
}

/// A block's text, cut wherever its look changes.
fn inline(block: &Block, marked: &[Marked]) -> String {
    let cites = block
        .marks
        .iter()
        .filter(|mark| mark.shape != Shape::Words)
        .map(|mark| mark.range.clone());
    let cites: Vec<_> = cites
        .chain(
            block
                .references_from
                .filter(|_| !block.is_heading())
                .map(|from| from..block.text.len()),
        )
        .collect();
    let looks = [
        ("b", &block.strong),
        ("code", &block.code),
        ("small", &cites),
    ];
    let ranges = looks
        .iter()
        .flat_map(|look| look.1)
        .chain(marked.iter().map(|it| &it.range));
    let cuts: BTreeSet<_> = ranges
        .flat_map(|range| [range.start, range.end])
        .chain([0, block.text.len()])
        .collect();
    let (mut html, mut open_until) = (String::new(), None);
    for (&start, &end) in cuts.iter().zip(cuts.iter().skip(1)) {
        if let Some(it) = marked
            .iter()
            .find(|it| open_until.is_none() && it.range.start == start)
        {
            let Marked {
                id, class, label, ..
            } = it;
            let anchor = if it.is_first {
                format!(" id=\"at-{id}\"")
            } else {
                String::new()
            };
            let _ = write!(
                html,
                "<a class=\"claim {class}\" href=\"#{id}\" title=\"{label}\"{anchor}>"
            );
            open_until = Some(it.range.end);
        }
        let is_listing = block.references_from.is_some_and(|from| from <= start);
        let line_end = if is_listing { "\n" } else { "\n\n" };
        let mut piece = escape(&block.text[start..end])
            .replace("\n\n", line_end)
            .replace(line_end, "<br>");
        for (tag, _) in looks
            .iter()
            .filter(|look| look.1.iter().any(|it| it.contains(&start)))
        {
            piece = format!("<{tag}>{piece}</{tag}>");
        }
        html += &piece;
        if open_until.take_if(|until| *until == end).is_some() {
            html += "</a>";
        }
    }
    html
}

fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    text.replace('>', "&gt;").replace('"', "&quot;")
}
