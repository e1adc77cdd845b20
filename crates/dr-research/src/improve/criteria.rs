//! The criteria of `evals.md`, and the ones that code can answer.

use std::collections::HashSet;

use dr_markdown::{Line, Lines, bullet};
use dr_scoring::{Claim, EntryRules, Failure, Grounding, Kind, Marker, Warning};
use serde_json::Value;

use crate::{Criterion, Project, ProjectError, layout};

pub(crate) const DEFAULT_EVALS: &str = include_str!("../../templates/evals.md");

/// A trial's entries have not met the adversary, so this would compare unlike things.
const NOT_COMPARABLE: &str = "adversary_survival_rate";

pub(super) fn read(project: &Project) -> Result<Vec<Criterion>, ProjectError> {
    let text = project.text(layout::EVALS)?;
    let mut criteria = parse(text.as_deref().unwrap_or(DEFAULT_EVALS));
    criteria.retain(|criterion| criterion.name != NOT_COMPARABLE);
    if criteria.is_empty() {
        let problem = "it has no criteria; write each as `1. **a_name** — A question?`";
        return Err(ProjectError::invalid(layout::EVALS, problem));
    }
    Ok(criteria)
}

/// Where some list items have names, the others are notes.
fn parse(text: &str) -> Vec<Criterion> {
    let lines: Vec<_> = Lines::new(text).filter(Line::is_prose).collect();
    let items = lines.iter().filter_map(|line| bullet(&line.text));
    let items: Vec<_> = items.map(str::trim).filter(|it| !it.is_empty()).collect();
    let mut criteria: Vec<_> = items
        .iter()
        .filter_map(|item| named(item))
        .map(criterion)
        .collect();
    if criteria.is_empty() {
        criteria = items
            .into_iter()
            .map(|item| criterion((item, item)))
            .collect();
    }
    let mut names = HashSet::new();
    criteria.retain(|criterion| names.insert(criterion.name.clone()));
    criteria
}

fn named(item: &str) -> Option<(&str, &str)> {
    let marked = ["**", "`"]
        .into_iter()
        .find_map(|mark| item.strip_prefix(mark)?.split_once(mark));
    let bare = item
        .split_once([' ', ':'])
        .filter(|(word, _)| word.contains('_'));
    marked.or(bare)
}

fn criterion((name, question): (&str, &str)) -> Criterion {
    Criterion {
        name: name.trim_matches([' ', ':', '`']).to_lowercase(),
        question: question
            .trim_start_matches([' ', '\t', '—', '–', '-', ':'])
            .to_owned(),
    }
}

/// One entry, with what its checks found.
pub(super) struct Examined<'a> {
    entry: &'a Value,
    rules: &'a EntryRules,
    failures: Vec<Failure>,
    warnings: Vec<Warning>,
    claims: Vec<Claim>,
}

impl<'a> Examined<'a> {
    pub(super) fn new(entry: &'a Value, rules: &'a EntryRules) -> Self {
        let (failures, warnings) =
            match rules.check(Value::Array(vec![entry.clone()]), Kind::Derive, |_| true) {
                Ok(accepted) => (Vec::new(), accepted.warnings),
                Err(rejected) => (rejected.failures, Vec::new()),
            };
        let claims = dr_scoring::all_claims(entry, rules.provenance_fields());
        Self {
            entry,
            rules,
            failures,
            warnings,
            claims,
        }
    }

    pub(super) fn quotes_found(&self) -> usize {
        self.claims
            .iter()
            .filter(|claim| claim.grounding == Grounding::Quoted)
            .count()
    }

    /// The answer to the criterion of this name, if code knows how to give it.
    pub(super) fn meets(&self, criterion: &str) -> Option<bool> {
        let lacks = |is_fault: fn(&Failure) -> bool| !self.failures.iter().any(is_fault);
        let has_envelopes = !self
            .warnings
            .iter()
            .any(|warning| matches!(warning, Warning::MissingEnvelope { .. }));
        let all_claims = |holds: fn(&Claim) -> bool| has_envelopes && self.claims.iter().all(holds);
        Some(match criterion {
            "has_all_required_fields" => {
                lacks(|failure| matches!(failure, Failure::RequiredField { .. }))
            }
            "has_source_url" => lacks(|failure| matches!(failure, Failure::NoSource { .. })),
            "valid_status" => lacks(|failure| matches!(failure, Failure::Status { .. })),
            "claims_sourced" => all_claims(|claim| dr_scoring::cites_source(&claim.source_url)),
            "provenance_completeness" => {
                all_claims(|claim| !claim.source_url.is_empty() && claim.source_quote.is_some())
            }
            "quotes_found" => all_claims(|claim| !claim.grounding.is_unsupported()),
            "source_support_rate" => {
                let method = |claim: &Claim| {
                    self.entry["provenance"][&claim.field_name]["extraction_method"].as_str()
                };
                let supported = self
                    .claims
                    .iter()
                    .filter(|claim| matches!(method(claim), Some("direct_quote" | "paraphrase")));
                supported.count() * 5 >= self.claims.len() * 4
            }
            "own_website_in_sources" => {
                let own = self.entry["website"].as_str().and_then(host);
                let mut cited = self.entry["sources"].as_array().into_iter().flatten();
                self.entry["status"] == "INACCESSIBLE"
                    || own.is_some() && cited.any(|source| source.as_str().and_then(host) == own)
            }
            other => return self.has_field(other.strip_prefix("has_")?),
        })
    }

    /// `has_FIELD`, for a field of the schema.
    fn has_field(&self, field: &str) -> Option<bool> {
        self.rules
            .schemas()
            .find(|schema| schema["properties"].get(field).is_some())?;
        let value = &self.entry[field];
        let is_blank = value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        let is_faulty = |warning: &Warning| matches!(warning, Warning::Schema { pointer, .. } if pointer.split('/').nth(1) == Some(field));
        Some(
            !is_blank
                && Marker::of(value) != Some(Marker::NotFound)
                && !self.warnings.iter().any(is_faulty),
        )
    }
}

fn host(url: &str) -> Option<String> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let host = rest.split(['/', '?', '#']).next()?.to_lowercase();
    host.contains('.')
        .then(|| host.trim_start_matches("www.").to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn criteria_are_list_items_outside_examples() {
        let text = "1. **Has_Price** — Priced?\r\n* is_new: New?\n```\n- no\n```\n<!--\n- no\n-->\n+ Is it kind?\n---\n";
        let read: Vec<_> = parse(text)
            .into_iter()
            .map(|it| format!("{}={}", it.name, it.question))
            .collect();
        assert_eq!(read, ["has_price=Priced?", "is_new=New?"]);
        assert_eq!(parse("- Is it kind?")[0].question, "Is it kind?");
    }

    #[test]
    fn code_answers_what_it_knows_and_no_more() {
        let schema = json!({"properties": {"size": {"enum": ["S"]}, "price": {}, "website": {}}});
        let rules = EntryRules::new([schema], ["price"]);
        let entry = json!({
            "name": "A", "size": "XL", "price": 3, "website": "https://www.a.example",
            "status": "COMPLETE", "sources": ["https://a.example/about"],
        });
        let examined = Examined::new(&entry, &rules);
        for (criterion, answer) in [
            ("has_price", Some(true)),
            ("has_size", Some(false)),
            ("own_website_in_sources", Some(true)),
            ("claims_sourced", Some(false)),
            ("has_charm", None),
        ] {
            assert_eq!(examined.meets(criterion), answer, "{criterion}");
        }
        assert!(
            parse(DEFAULT_EVALS)
                .iter()
                .all(|it| examined.meets(&it.name).is_some())
        );
    }
}
