//! Criteria that have no id, as Kiro, spec-kit and OpenSpec write them.
//!
//! | Written as | Label |
//! |---|---|
//! | The second item under "Acceptance Criteria", in "Requirement 3" | `3.2` |
//! | The same, or under "Acceptance Scenarios", in "User Story 3" | `US3.2` |
//! | The same anywhere else | `C2` |
//! | "Scenario: Rain", in "Requirement: Pausing" | `Pausing / Rain` |

use std::collections::HashMap;

use super::id::{self, Id};
use super::links::{Link, Relation};
use super::ways;
use crate::document::{Document, Kind, Line};

const LIST_TITLES: [&str; 3] = [
    "acceptance criteria",
    "acceptance criterion",
    "acceptance scenario",
];
/// How many criteria the tasks of one plan may name in all.
const MOST_LINKS: usize = 100_000;

pub(super) struct Criterion {
    pub(super) label: String,
    pub(super) line: usize,
    /// Whether it gives a trigger and an outcome, or names a test.
    pub(super) is_verifiable: bool,
}

/// A list of criteria that is being read.
struct List {
    /// The level of its title, if that is a heading.
    level: Option<usize>,
    /// The least indentation of an item.
    margin: usize,
    /// That of its items, once there is one.
    indent: Option<usize>,
}

/// Gives labels that are unique across the documents that it reads.
#[derive(Default)]
pub(super) struct Reader {
    counts: HashMap<String, usize>,
}

impl Reader {
    pub(super) fn read(&mut self, document: &Document) -> Vec<Criterion> {
        let mut criteria = Vec::new();
        let mut headings: Vec<(usize, String)> = Vec::new();
        let (mut list, mut after_blank) = (None::<List>, false);
        for (index, line) in document.lines.iter().enumerate() {
            let follows_blank = std::mem::replace(&mut after_blank, line.kind == Kind::Blank);
            let title = plain(&line.text);
            if let Kind::Heading(level) = line.kind {
                headings.retain(|(outer, _)| *outer < level);
                headings.push((level, title.clone()));
            }
            let is_removed = || {
                headings
                    .iter()
                    .any(|(_, title)| title.starts_with("REMOVED"))
            };
            if !line.is_content() && line.kind != Kind::Rule || is_removed() {
                continue;
            }
            list = list.filter(|list| !list.ends_at(line, follows_blank));
            if let (Kind::Heading(_), Some(name)) = (line.kind, named("scenario", &title)) {
                let within = headings
                    .iter()
                    .rev()
                    .find_map(|(_, t)| named("requirement", t));
                let label = within.map_or(name.to_owned(), |within| format!("{within} / {name}"));
                let label = match self.count(&label) {
                    1 => label,
                    copy => format!("{label} ({copy})"),
                };
                list = None;
                criteria.push(Criterion {
                    label,
                    line: index,
                    is_verifiable: is_verifiable(&document.lines[index..]),
                });
            } else if is_list_title(&title) {
                list = Some(List::under(line));
            } else if list.as_mut().is_some_and(|list| list.takes(line)) {
                let group = headings.iter().rev().find_map(|(_, title)| group(title));
                let group = group.unwrap_or_else(|| "C".into());
                criteria.push(Criterion {
                    label: format!("{group}{}", self.count(&group)),
                    line: index,
                    is_verifiable: is_verifiable(&document.lines[index..]),
                });
            }
        }
        criteria
    }

    fn count(&mut self, name: &str) -> usize {
        let count = self.counts.entry(name.to_owned()).or_default();
        *count += 1;
        *count
    }
}

impl List {
    fn under(title: &Line) -> Self {
        Self {
            level: match title.kind {
                Kind::Heading(level) => Some(level),
                _ => None,
            },
            margin: title.indent + usize::from(title.kind == Kind::Bullet),
            indent: None,
        }
    }

    fn ends_at(&self, line: &Line, follows_blank: bool) -> bool {
        match (line.kind, self.level) {
            (Kind::Heading(level), own) => own.is_none_or(|own| level <= own),
            (Kind::Rule, _) => true,
            (Kind::Bullet | Kind::Checkbox, _) => line.indent < self.margin,
            // Under a heading, a bold line may part the criteria into groups.
            (_, Some(_)) if !plain(&line.text).to_lowercase().starts_with("note") => false,
            _ => follows_blank && self.indent.is_some_and(|indent| line.indent <= indent),
        }
    }

    /// Whether `line` is an item of this list that has no id.
    fn takes(&mut self, line: &Line) -> bool {
        let is_item = matches!(line.kind, Kind::Bullet | Kind::Checkbox);
        is_item
            && line.indent <= *self.indent.get_or_insert(line.indent)
            && id::at_start(&plain(&line.text)).is_none()
    }
}

/// The start of `text`, without emphasis or what stands before its first letter.
fn plain(text: &str) -> String {
    let text = text.trim_start_matches(|c: char| !c.is_alphabetic());
    dr_text::truncate(text, 200).replace(['*', '`'], "")
}

fn is_list_title(title: &str) -> bool {
    let title = title.to_lowercase();
    let rest = LIST_TITLES
        .iter()
        .find_map(|start| title.strip_prefix(start));
    // Such as `(EARS)`, but not a sentence that only begins so.
    let rest = rest.map(|rest| rest.trim_start_matches(['s', '_', ':', ' ']));
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

/// What follows `word` at the start of `title`, in any letter case.
fn after<'a>(word: &str, title: &'a str) -> Option<&'a str> {
    let (head, rest) = title.split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then_some(rest)
}

/// The name in `Scenario: Rain` or `Scenario 2: Rain`.
fn named<'a>(word: &str, title: &'a str) -> Option<&'a str> {
    let rest = after(word, title)?.trim_start_matches(|c: char| c.is_numeric() || " .".contains(c));
    Some(rest.strip_prefix(':')?.trim()).filter(|name| !name.is_empty())
}

/// What the labels of the criteria under this heading begin with.
fn group(title: &str) -> Option<String> {
    let starts = [("requirement", ""), ("user story", "US"), ("us-", "US")];
    starts.into_iter().find_map(|(word, prefix)| {
        let mut digits = after(word, title)?
            .trim_start()
            .split(|c: char| !c.is_ascii_digit());
        let number: u32 = digits.next()?.parse().ok()?;
        Some(format!("{prefix}{number}."))
    })
}

fn is_verifiable(lines: &[Line]) -> bool {
    let block = ways::own_block(lines);
    let mut words = (block.iter()).flat_map(|line| line.text.split(|c: char| !c.is_alphabetic()));
    let is_outcome = |word: &str| {
        ["then", "shall"]
            .iter()
            .any(|w| word.eq_ignore_ascii_case(w))
    };
    words.any(is_outcome) || ways::names_a_way(block)
}

/// Kiro's `_Requirements: 1.2, 2.1-2.3, 4_` lines. `numbered` holds the criteria, in order.
pub(super) fn task_links<'a>(plan: &'a Document, numbered: &[(u32, u32)]) -> Vec<Link<'a>> {
    let (mut links, mut room) = (Vec::new(), MOST_LINKS);
    for (line, text) in plan
        .lines
        .iter()
        .enumerate()
        .filter(|(_, l)| l.is_content())
    {
        let text = text.text.replace(['*', '_'], "").to_lowercase();
        let text = text.trim_start_matches("validates: ");
        let Some(list) = text.strip_prefix("requirements") else {
            continue;
        };
        let mut numbers = Vec::new();
        // What stands in brackets is a remark, whose numbers mean something else.
        for entry in list
            .split(['(', ')'])
            .step_by(2)
            .flat_map(|part| part.split(','))
        {
            numbers.extend(named_by(entry, numbered).into_iter().take(room));
            room = room.saturating_sub(numbers.len());
        }
        let labels = numbers
            .iter()
            .map(|(group, item)| format!("{group}.{item}"));
        let targets = Vec::from_iter(labels.map(|label| (Id::unlabelled(&label), label)));
        links.extend((!targets.is_empty()).then_some(Link {
            relation: Relation::Implements,
            targets,
            document: plan,
            line,
        }));
    }
    links
}

/// The criteria that `1.2`, `1.2-1.4`, `3` or `all` stands for.
fn named_by(entry: &str, numbered: &[(u32, u32)]) -> Vec<(u32, u32)> {
    let entry = entry
        .trim_start_matches([':', ' '])
        .trim_end_matches(['.', ' ']);
    let entry = entry.trim_start_matches("requirement ");
    if matches!(entry, "all" | "all requirements") {
        return numbered.to_vec();
    }
    let (first, last) = entry.split_once(['-', '–']).unwrap_or((entry, entry));
    let bound = |text: &str, whole: u32| match text.trim().split_once('.') {
        Some((group, item)) => Some((group.parse().ok()?, item.parse().ok()?)),
        None => Some((text.trim().parse().ok()?, whole)),
    };
    let Some((first, last)) = bound(first, 0).zip(bound(last, u32::MAX)) else {
        return Vec::new();
    };
    let within = numbered.iter().filter(|one| (first..=last).contains(one));
    match first == last {
        true => vec![first],
        false => within.copied().collect(),
    }
}
