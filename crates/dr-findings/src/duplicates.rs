//! Which findings are one fault.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use crate::finding::Finding;
use crate::location::Location;
use crate::names::{Category, EvidenceKind, Layer};
use crate::outcome::Supported;

/// How far apart two quotes may be, if the messages say much the same.
const NEAR_LINES: usize = 3;
/// A longer quote counts as its first lines, so that it cannot gather a whole file's findings.
const MOST_LINES: usize = 12;
/// How many neighbours a finding is compared with.
const MOST_COMPARED: usize = 200;
const STEM_LETTERS: usize = 5;
const FILLERS: [&str; 32] = [
    "also", "and", "are", "because", "but", "can", "does", "for", "from", "has", "instead", "into",
    "its", "may", "never", "not", "only", "should", "that", "the", "then", "there", "this", "use",
    "was", "when", "which", "while", "will", "with", "without", "would",
];

pub(crate) type Key<'a> = (&'a Location, &'a BTreeSet<String>, Category, bool);

/// Findings with the same key are duplicates, whoever raised them.
pub(crate) fn key(supported: &Supported) -> Key<'_> {
    let finding = &supported.finding;
    (
        &finding.artifact_ref,
        &finding.ac_criteria,
        finding.category,
        finding.evidence.removed,
    )
}

/// One finding for each fault, worst first and then by place, with the others listed under it.
pub(crate) fn merge(mut live: Vec<Supported>) -> Vec<Supported> {
    let rank = |live: &Supported| (Reverse(live.finding.severity), live.finding.source_layer);
    live.sort_by(|a, b| (key(a), rank(a), a).cmp(&(key(b), rank(b), b)));
    live.dedup();
    let mut groups: Vec<Vec<Supported>> = Vec::new();
    for finding in live {
        // Two checks never look for the same thing, even on one line.
        let check = finding.finding.check_name.as_ref();
        let is_other_check = |one: &Supported| {
            let pair = one.finding.check_name.as_ref().zip(check);
            pair.is_some_and(|(theirs, ours)| theirs != ours)
        };
        let same_key = (groups.iter_mut().rev()).take_while(|all| key(&all[0]) == key(&finding));
        let mut open = same_key.filter(|all| !all.iter().take(MOST_COMPARED).any(is_other_check));
        match open.next() {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    let mut winners = Vec::new();
    for mut group in join_reviewers(groups) {
        group.sort_by_key(rank);
        let mut winner = group.remove(0);
        winner.duplicates = group;
        winners.push(winner);
    }
    winners.sort_by(|a, b| (rank(a).0, key(a)).cmp(&(rank(b).0, key(b))));
    winners
}

/// Joins groups in which different reviewers describe one fault. What one reviewer reports as
/// two findings stays two.
fn join_reviewers(groups: Vec<Vec<Supported>>) -> Vec<Vec<Supported>> {
    let mut joined: Vec<Vec<Supported>> = Vec::new();
    // By file, and by the line that is cited or quoted.
    let mut seen: BTreeMap<(String, usize), Vec<(usize, Sighting)>> = BTreeMap::new();
    for group in groups {
        let sightings = group.iter().flat_map(|one| Sighting::of(&one.finding));
        let sightings: Vec<_> = sightings.take(MOST_COMPARED).collect();
        let shares_a_reviewer = |other: &[Supported]| {
            let reviewers: BTreeSet<_> = other.iter().map(reviewer).collect();
            group.iter().any(|one| reviewers.contains(&reviewer(one)))
        };
        let same = sightings.iter().find_map(|sighting| {
            let (path, lines) = (&sighting.path, &sighting.lines);
            let from = lines.start().saturating_sub(MOST_LINES + NEAR_LINES);
            let to = lines.end().saturating_add(NEAR_LINES);
            let near = seen.range((path.clone(), from)..=(path.clone(), to));
            let near = near.flat_map(|(_, all)| all).take(MOST_COMPARED);
            let alike = near.filter(|(_, other)| sighting.is_like(other));
            (alike.map(|(index, _)| *index)).find(|&index| !shares_a_reviewer(&joined[index]))
        });
        let index = same.unwrap_or(joined.len());
        joined.resize_with(joined.len().max(index + 1), Vec::new);
        joined[index].extend(group);
        for sighting in sightings {
            let place = (sighting.path.clone(), *sighting.lines.start());
            seen.entry(place).or_default().push((index, sighting));
        }
    }
    joined
}

fn reviewer(supported: &Supported) -> (Layer, Option<&str>) {
    let finding = &supported.finding;
    (finding.source_layer, finding.agent_role.as_deref())
}

/// Lines at which a reviewer points, and what it says of them.
struct Sighting {
    path: String,
    lines: RangeInclusive<usize>,
    removed: bool,
    category: Category,
    stems: BTreeSet<String>,
}

impl Sighting {
    /// The place of the fault, and that of its quote if that is elsewhere in the same file.
    fn of(finding: &Finding) -> Vec<Self> {
        let (place, evidence) = (&finding.artifact_ref, &finding.evidence);
        let is_quote_here =
            evidence.kind == EvidenceKind::FileQuote && evidence.source.path == place.path;
        let length = evidence.excerpt.trim().lines().take(MOST_LINES).count();
        let quoted = (evidence.source.line.filter(|_| is_quote_here))
            .map(|first| first..=first.saturating_add(length.saturating_sub(1)));
        let is_apart = |line: &usize| !quoted.as_ref().is_some_and(|lines| lines.contains(line));
        let cited = place.line.filter(is_apart).map(|line| line..=line);
        let places = quoted.into_iter().chain(cited);
        let places = places.filter(|_| finding.source_layer != Layer::Floor);
        let sighting = |lines| Self {
            path: place.path.clone(),
            lines,
            removed: evidence.removed,
            category: finding.category,
            stems: stems(&finding.message),
        };
        places.map(sighting).collect()
    }

    fn is_like(&self, other: &Self) -> bool {
        let start = self.lines.start().max(other.lines.start());
        let distance = start.saturating_sub(*self.lines.end().min(other.lines.end()));
        let shared = self.stems.intersection(&other.stems).count();
        let fewest = self.stems.len().min(other.stems.len());
        // Old and new lines are numbered apart, so their overlap shows less.
        if distance == 0 && self.removed == other.removed {
            let enough = if self.category == other.category {
                1
            } else {
                2
            };
            return shared >= enough.min(fewest) && 6 * shared >= fewest;
        }
        distance <= NEAR_LINES && shared >= 4 && 2 * shared >= fewest
    }
}

/// The starts of the words that carry a message's meaning.
fn stems(message: &str) -> BTreeSet<String> {
    let message = message.to_lowercase();
    let words = message.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| word.len() >= 3 && !FILLERS.contains(word));
    let stem = |word: &str| {
        word.trim_end_matches('s')
            .chars()
            .take(STEM_LETTERS)
            .collect()
    };
    words.map(stem).collect()
}
