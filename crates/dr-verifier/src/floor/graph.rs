//! `spec_graph`: ids are declared once, and links join requirements, criteria and plan steps.

use std::collections::HashSet;

use dr_findings::Category::Consistency;
use dr_findings::Severity::{High, Medium};

use super::checked::{Checked, Rule};
use crate::requirements::{Declaration, Id, Link, Relation};
use crate::work::Work;

const DECLARED_TWICE: Rule = Rule("declared_twice", High, Consistency);
const UNDECLARED: Rule = Rule("undeclared_id", High, Consistency);
const STALE: Rule = Rule("undeclared_id", Medium, Consistency);
const UNCOVERED: Rule = Rule("uncovered_requirement", Medium, Consistency);
const UNBOUND: Rule = Rule("unbound_criterion", Medium, Consistency);

pub(super) fn check(work: &Work<'_>) -> Checked {
    let all = &work.requirements;
    let mut checked = Checked::not_applicable("no ids are declared");
    checked.examined = all.declared.len();

    for again in &all.repeated {
        let first = all.get(&again.id).unwrap_or(again);
        let place = first.document.location(first.line);
        let message = format!(
            "{} is already declared at {place}; renumber one",
            again.label
        );
        raise_at(&mut checked, DECLARED_TWICE, message, again);
    }
    for link in &all.links {
        let unknown = link.targets.iter().filter(|(id, _)| all.get(id).is_none());
        let labels: Vec<_> = unknown.clone().map(|(_, label)| label.as_str()).collect();
        if !labels.is_empty() {
            let (key, rule) = match link.relation {
                Relation::Covers => ("Covers:", UNDECLARED),
                Relation::Verifies => ("Verifies:", UNDECLARED),
                // These criteria are known by their place, so the fault is less sure.
                Relation::Implements => ("Requirements:", STALE),
            };
            let message = format!(
                "`{key}` names {}, which nothing declares",
                dr_text::truncate(&labels.join(", "), 200)
            );
            let criteria = unknown.filter(|(id, _)| id.is_criterion());
            let finding = checked.raise(rule, message, link.document.quote(link.line));
            finding.ac_criteria = criteria.map(|(_, label)| label.clone()).collect();
        }
    }

    let covered = targets(&all.links, Relation::Covers);
    // Documents that never use a kind of link are not held to it.
    let uses_steps =
        work.artifacts.plan.is_some() && !targets(&all.links, Relation::Verifies).is_empty();
    let implemented = targets(&all.links, Relation::Implements);
    for one in &all.declared {
        let (rule, problem) = match one.id.is_criterion() {
            true if !implemented.is_empty() && !implemented.contains(&one.id) => {
                (UNBOUND, "no task has `Requirements:")
            }
            true if uses_steps && !one.id.is_unlabelled() && !all.bound.contains(&one.id) => {
                (UNBOUND, "no plan step has `Verifies:")
            }
            false if !covered.is_empty() && !covered.contains(&one.id) => {
                (UNCOVERED, "no criterion has `Covers:")
            }
            _ => continue,
        };
        raise_at(&mut checked, rule, format!("{problem} {}`", one.label), one);
    }
    checked
}

fn targets<'a>(links: &'a [Link<'_>], relation: Relation) -> HashSet<&'a Id> {
    let links = links.iter().filter(|link| link.relation == relation);
    links
        .flat_map(|link| &link.targets)
        .map(|(id, _)| id)
        .collect()
}

fn raise_at(checked: &mut Checked, rule: Rule<'_>, message: String, one: &Declaration<'_>) {
    let finding = checked.raise(rule, message, one.document.quote(one.line));
    if one.id.is_criterion() {
        finding.ac_criteria.insert(one.label.clone());
    }
}
