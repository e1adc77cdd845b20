//! Limits on coverage and on warnings.

use super::entries::is_settings;
use super::runs::is_pipeline;
use crate::change::{Change, FileChange};
use crate::integrity::finding::Finding;
use crate::integrity::rule::THRESHOLD_LOWERED;
use crate::syntax::token::{is_among, mentions};

const MINIMUMS: &str = "failunder covfailunder failunderlines failunderfunctions failunderregions mincoverage minimumcoverage coveragethreshold";
/// These are minimums only in a file that speaks of coverage.
const MEASURES: &str = "branches functions lines statements target";
const MAXIMUMS: &str = "maxwarnings";

struct Limit<'a> {
    file: &'a FileChange,
    line: usize,
    name: String,
    /// The greater, the stricter.
    strictness: f64,
}

pub(super) fn check(change: &Change, findings: &mut Vec<Finding>) {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for file in change
        .files()
        .iter()
        .filter(|file| (is_settings(&file.path) || is_pipeline(&file.path)) && file.is_authored())
    {
        old.extend(limits(file, file.old.text().unwrap_or_default()));
        new.extend(limits(file, file.new.text().unwrap_or_default()));
    }
    for before in old
        .iter()
        .filter(|limit| limit.file.removes(limit.line..limit.line + 1))
    {
        let after = Vec::from_iter(new.iter().filter(|limit| {
            limit.name == before.name && limit.file.adds(limit.line..limit.line + 1)
        }));
        if after
            .iter()
            .any(|limit| limit.strictness >= before.strictness)
        {
            continue;
        }
        let is_gone =
            before.file.new.text().is_some() && !new.iter().any(|limit| limit.name == before.name);
        match after.first() {
            Some(limit) => {
                let message = format!(
                    "the limit went from {} to {}",
                    before.strictness.abs(),
                    limit.strictness.abs()
                );
                findings.push(Finding::added(
                    THRESHOLD_LOWERED,
                    limit.file,
                    limit.line,
                    message,
                ));
            }
            None if is_gone => findings.push(Finding::removed(
                THRESHOLD_LOWERED,
                before.file,
                before.line,
                "the limit is gone",
            )),
            None => {}
        }
    }
}

fn limits<'a>(file: &'a FileChange, text: &str) -> Vec<Limit<'a>> {
    let is_about_coverage =
        mentions(text, "threshold check-coverage") || file.path.contains("codecov");
    let mut limits = Vec::new();
    for (line, text) in (1..)
        .zip(text.lines())
        .filter(|(_, text)| !text.trim_start().starts_with(['#', '/']))
    {
        let words = Vec::from_iter(
            text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
                .filter(|word| !word.is_empty()),
        );
        for pair in words.windows(2) {
            let Some(number) = pair[1]
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
            else {
                continue;
            };
            let name = pair[0].to_lowercase().replace(['-', '_'], "");
            let (name, strictness) = match name {
                _ if is_among(&name, MINIMUMS) => ("coverage".to_owned(), number),
                _ if is_among(&name, MEASURES) && is_about_coverage => (name, number),
                _ if is_among(&name, MAXIMUMS) => (name, -number),
                _ => continue,
            };
            limits.push(Limit {
                file,
                line,
                name,
                strictness,
            });
        }
    }
    limits
}
