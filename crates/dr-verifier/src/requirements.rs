//! The requirements and criteria that a task's documents declare, and the links between them.

mod id;
mod leads;
mod links;
#[cfg(test)]
mod tests;
mod unlabelled;
mod ways;

use std::collections::{HashMap, HashSet};

pub(crate) use self::id::Id;
use self::leads::Standing;
pub(crate) use self::links::{Link, Relation};
use crate::artifacts::Artifacts;
use crate::document::Document;

/// An id where it is declared.
#[derive(Debug, Clone)]
pub(crate) struct Declaration<'a> {
    pub(crate) id: Id,
    /// The id as it is written there, in upper case.
    pub(crate) label: String,
    pub(crate) document: &'a Document,
    pub(crate) line: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Requirements<'a> {
    /// Each id's first declaration, in order.
    pub(crate) declared: Vec<Declaration<'a>>,
    /// Further declarations of an id.
    pub(crate) repeated: Vec<Declaration<'a>>,
    pub(crate) links: Vec<Link<'a>>,
    /// The ids for which some document names a way to verify.
    pub(crate) verifiable: HashSet<Id>,
    /// The ids that a step of the plan `Verifies:`. No other document has steps.
    pub(crate) bound: HashSet<Id>,
    places: HashMap<Id, usize>,
}

impl<'a> Requirements<'a> {
    /// Each kind of id belongs to the first document that declares one: the PRD, else the plan,
    /// else the task's description. Later documents only refer to that kind.
    pub(crate) fn read(artifacts: &'a Artifacts) -> Self {
        let mut all = Self::default();
        let documents = [&artifacts.prd, &artifacts.plan, &artifacts.description];
        for document in documents.into_iter().flatten() {
            let taken: HashSet<_> = all.declared.iter().map(|one| one.id.family).collect();
            let leads = leads::find(document);
            all.verifiable.extend(ways::verifiable(document, &leads));
            let links = links::find(document);
            if (artifacts.plan.as_ref()).is_some_and(|plan| std::ptr::eq(plan, document)) {
                let steps = links
                    .iter()
                    .filter(|link| link.relation == Relation::Verifies);
                let named = steps.flat_map(|link| &link.targets);
                all.bound.extend(named.map(|(id, _)| id.clone()));
            }
            all.links.extend(links);
            for lead in leads.into_iter().filter(|l| !taken.contains(&l.id.family)) {
                let declaration = Declaration {
                    id: lead.id,
                    label: lead.label,
                    document,
                    line: lead.line,
                };
                match lead.standing {
                    Standing::Declares => {
                        all.places
                            .insert(declaration.id.clone(), all.declared.len());
                        all.declared.push(declaration);
                    }
                    Standing::Repeats => all.repeated.push(declaration),
                    Standing::Refers => {}
                }
            }
        }
        if all.criteria().all(|one| one.id.is_success_criterion()) {
            all.add_unlabelled(artifacts);
        }
        all
    }

    fn add_unlabelled(&mut self, artifacts: &'a Artifacts) {
        let (mut reader, before) = (unlabelled::Reader::default(), self.declared.len());
        let stand_ins = artifacts.plan.iter().chain(&artifacts.description);
        let stand_ins = stand_ins.filter(|_| artifacts.prd.is_none());
        for document in artifacts.requirements().chain(stand_ins) {
            for one in reader.read(document) {
                let id = Id::unlabelled(&one.label);
                self.verifiable
                    .extend(one.is_verifiable.then(|| id.clone()));
                self.places.insert(id.clone(), self.declared.len());
                self.declared.push(Declaration {
                    id,
                    label: one.label,
                    document,
                    line: one.line,
                });
            }
        }
        let (with_ids, without) = self.declared.split_at(before);
        // Beside scenarios, success criteria are outcomes to measure after release.
        let measures = with_ids.iter().filter(|_| !without.is_empty());
        self.verifiable.extend(measures.map(|one| one.id.clone()));

        let numbers = without.iter().filter_map(|one| one.label.split_once('.'));
        let numbers = numbers.filter_map(|(group, item)| group.parse().ok().zip(item.parse().ok()));
        let numbers = Vec::from_iter(numbers);
        if let Some(plan) = artifacts.plan.as_ref().filter(|_| !numbers.is_empty()) {
            self.links.extend(unlabelled::task_links(plan, &numbers));
        }
    }

    pub(crate) fn get(&self, id: &Id) -> Option<&Declaration<'a>> {
        self.declared.get(*self.places.get(id)?)
    }

    pub(crate) fn criteria(&self) -> impl Iterator<Item = &Declaration<'a>> {
        self.declared.iter().filter(|one| one.id.is_criterion())
    }

    /// The declared spelling of `label`, so that `AC-01` and `AC-1` are one criterion.
    pub(crate) fn spelling(&self, label: String) -> String {
        let whole = id::at_start(&label).filter(|named| named.end == label.len());
        let declared = whole.and_then(|named| self.get(&named.id));
        declared.map_or(label, |declared| declared.label.clone())
    }
}
