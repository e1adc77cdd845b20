//! Markdown checklists, as people type them and as spec-kit, Kiro and OpenSpec write them.
//!
//! Each checkbox is a task, and what is indented under it is its description. A checkbox whose
//! steps have numbers of their own, as `2.1` under `2.`, only groups them.

use std::collections::HashMap;

use dr_markdown::{Line, bullet, checkbox, heading, indent};
use dr_text::{counted, one_line};

use super::draft::{Draft, Parsed};
use super::lines::is_struck;

/// Each step repeats its group's details and its headings, so these must be bounded.
const CONTEXT_CHARS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mark {
    Open,
    Done,
    /// Such as `[-]`, which is "cancelled" to some tools and "under way" to others.
    Unclear(char),
}

struct Item {
    line: usize,
    /// `None` for a heading with a checkbox, which holds everything up to the next heading.
    indent: Option<usize>,
    mark: Mark,
    name: String,
    details: Vec<String>,
    /// The headings above it.
    section: String,
    /// The index of the item that it is a numbered step of.
    group: Option<usize>,
    has_steps: bool,
}

/// The least indentation of any checkbox, if there is one.
pub(super) fn margin(lines: &[Line<'_>]) -> Option<usize> {
    let prose = lines.iter().filter(|line| line.is_prose());
    let boxes = prose.filter(|line| read_box(unquoted(&line.text)).is_some());
    boxes.map(|line| indent(&line.text)).min()
}

pub(super) fn parse(lines: &[Line<'_>], origin: &str) -> Parsed {
    let mut reader = Reader::default();
    lines.iter().for_each(|line| reader.read(line));
    reader.end_section();
    let Reader { items, unboxed, .. } = reader;

    let mut parsed = Parsed::default();
    let mut warn = |line: usize, text: String| {
        parsed.warnings.push(format!("{origin}:{line}: {text}"));
    };
    if let Some(&first) = unboxed.first() {
        let count = counted(unboxed.len(), "item", "items");
        warn(first, format!("ignoring {count} with no checkbox"));
    }
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    for item in &items {
        *namesakes.entry(&item.name).or_default() += 1;
    }
    // A group comes before its steps, so its own answer is always known.
    let mut is_open: Vec<bool> = Vec::new();
    let mut names_by_label = HashMap::new();
    for item in &items {
        let is_in_open_group = item.group.is_none_or(|group| is_open[group]);
        is_open.push(item.mark == Mark::Open && is_in_open_group);
        match item.mark {
            Mark::Unclear(mark) => warn(
                item.line,
                format!("leaving out this task, marked [{mark}]; write [ ] to run it"),
            ),
            Mark::Open if !is_in_open_group => warn(
                item.line,
                "leaving out this step, since the task that holds it is not open".into(),
            ),
            _ => {}
        }
        if item.has_steps {
            continue;
        }
        if item.mark != Mark::Open || !is_in_open_group {
            parsed.finished += 1;
            continue;
        }
        let label = label(&item.name);
        let is_repeated = namesakes[item.name.as_str()] > 1;
        let needs = needed_labels(&item.name).filter_map(|label| names_by_label.get(label));
        parsed.drafts.push(Draft {
            description: Some(describe(item, &items, label.is_some() || is_repeated)),
            depends_on: needs.map(|name: &&str| (*name).to_owned()).collect(),
            ..Draft::named(item.line, item.name.clone())
        });
        names_by_label.extend(label.filter(|_| !is_repeated).zip(Some(item.name.as_str())));
    }
    parsed
}

/// A numbered or repeated task, such as `3.2 Add tests`, makes sense only under its headings.
fn describe(item: &Item, items: &[Item], needs_section: bool) -> String {
    let mut parts = vec![item.details.join("\n")];
    if let Some(group) = item.group.map(|group| &items[group]) {
        let about = format!("{}\n{}", group.name, group.details.join("\n"));
        let about = dr_text::truncate(about.trim_end(), CONTEXT_CHARS);
        parts.push(format!("This is one step of: {about}"));
    }
    if needs_section && !item.section.is_empty() {
        parts.push(format!("Listed under: {}", item.section));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

#[derive(Default)]
struct Reader {
    items: Vec<Item>,
    /// The items that the next line may belong to, outermost first.
    holders: Vec<usize>,
    /// The latest item with each label in this section.
    labelled: HashMap<String, usize>,
    headings: Vec<(usize, String)>,
    /// The lines of the bullets that stand among checkboxes and have none.
    unboxed: Vec<usize>,
    /// The same for this section, which may turn out to have no checkbox.
    unboxed_here: Vec<usize>,
    has_box_here: bool,
    last_line: usize,
}

impl Reader {
    fn read(&mut self, line: &Line<'_>) {
        let follows = std::mem::replace(&mut self.last_line, line.number) + 1 == line.number;
        let text = unquoted(&line.text);
        if !line.is_prose() {
            return self.add_detail(line.raw, !follows);
        }
        let depth = indent(text);
        let title = heading(text).filter(|_| depth < 2 || self.holders.is_empty());
        if title.is_some() {
            self.end_section();
        }
        let found = read_box(text);
        if let (Some((level, title)), None) = (title, found) {
            self.headings.retain(|(outer, _)| *outer < level);
            let title = dr_text::truncate(title, CONTEXT_CHARS / 10).into_owned();
            return self.headings.push((level, title));
        }
        let is_item = found.is_some() || bullet(text).is_some();
        let is_text = !is_item && text.contains(char::is_alphanumeric);
        if follows && is_text && self.continue_name(text.trim()) {
            return;
        }
        // Text straight under an item is part of it, indented or not.
        if !(follows && is_text) {
            let holds = |index: &usize| self.items[*index].indent < Some(depth);
            let kept = self.holders.iter().copied().take_while(holds).count();
            self.holders.truncate(kept);
        }
        match found {
            Some((mark, name)) if self.holders.is_empty() || label(name).is_some() => {
                self.add_item(line.number, title.is_none().then_some(depth), mark, name);
            }
            _ if self.holders.is_empty() => {
                self.unboxed_here.extend(is_item.then_some(line.number))
            }
            _ => self.add_detail(text, !follows),
        }
    }

    fn add_item(&mut self, line: usize, indent: Option<usize>, mark: Mark, name: &str) {
        if !name.contains(char::is_alphanumeric) {
            return;
        }
        // Kiro often writes `2.1` level with `2.`.
        let by_number = label(name).and_then(|label| self.labelled.get(label.rsplit_once('.')?.0));
        let group = self.holders.last().or(by_number).copied();
        if let Some(group) = group {
            self.items[group].has_steps = true;
        }
        let index = self.items.len();
        self.labelled
            .extend(label(name).map(|label| (label.to_owned(), index)));
        self.holders.push(index);
        self.has_box_here = true;
        let titles: Vec<_> = self.headings.iter().map(|(_, text)| &**text).collect();
        self.items.push(Item {
            line,
            indent,
            mark: if is_struck(name) { Mark::Done } else { mark },
            name: one_line(name),
            details: Vec::new(),
            section: titles.join(" > "),
            group,
            has_steps: false,
        });
    }

    /// Joins a wrapped line to the name above it. `Files: ...` and `_Requirements: ..._` are details.
    fn continue_name(&mut self, text: &str) -> bool {
        let Some(item) = self.holders.last().map(|&index| &mut self.items[index]) else {
            return false;
        };
        let has_key =
            (text.split_once(':')).is_some_and(|(key, _)| key.split_whitespace().count() <= 2);
        let is_wrapped = item.details.is_empty()
            && item.indent.is_some()
            && (text.starts_with(char::is_lowercase) || !item.name.ends_with(['.', ':']))
            && !has_key;
        if is_wrapped {
            item.name.push(' ');
            item.name += &one_line(text);
        }
        is_wrapped
    }

    fn add_detail(&mut self, text: &str, after_gap: bool) {
        let Some(item) = self.holders.last().map(|&index| &mut self.items[index]) else {
            return;
        };
        if after_gap && !item.details.is_empty() {
            item.details.push(String::new());
        }
        let margin = item.indent.map_or(0, |indent| indent + 2);
        let spaces = text.bytes().take(margin).take_while(|&b| b == b' ').count();
        item.details.push(text[spaces..].trim_end().to_owned());
    }

    fn end_section(&mut self) {
        let unboxed = std::mem::take(&mut self.unboxed_here);
        if std::mem::take(&mut self.has_box_here) {
            self.unboxed.extend(unboxed);
        }
        self.holders.clear();
        self.labelled.clear();
    }
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches('>')
}

/// A checkbox's mark and text, behind any heading mark or bullet.
fn read_box(line: &str) -> Option<(Mark, &str)> {
    let line = heading(line).map_or(line.trim_start(), |(_, title)| title);
    let (mark, text) = checkbox(bullet(line).unwrap_or(line))?;
    let mut letters = mark.chars();
    let mark = match (letters.next(), letters.next()) {
        (None, _) => Mark::Open,
        (Some(mark), None) if mark.is_whitespace() || mark == '/' => Mark::Open,
        (Some('x' | 'X' | '✓' | '✔' | '✅'), None | Some('\u{FE0F}')) => Mark::Done,
        (Some(mark), None) if !mark.is_alphanumeric() => Mark::Unclear(mark),
        _ => return None,
    };
    // Kiro marks an optional task `[ ]*`.
    let text = (text.strip_prefix("* ").or(text.strip_prefix("\\* "))).unwrap_or(text);
    Some((mark, text.trim()))
}

/// The number that a task begins with: `2.`, `2.1` or `T012`, without a final stop.
fn label(name: &str) -> Option<&str> {
    let word = name.split_whitespace().next()?.trim_matches(['*', ':']);
    let is_digit = |c: char| c.is_ascii_digit();
    let is_label = match word.strip_prefix('T') {
        Some(number) => number.starts_with(is_digit),
        None => word.contains('.') && word.chars().all(|c| is_digit(c) || c == '.'),
    };
    Some(word.trim_end_matches('.')).filter(|label| is_label && !label.is_empty())
}

/// The labels in a closing `(depends on T012, T013)`.
fn needed_labels(name: &str) -> impl Iterator<Item = &str> {
    let list = name.split_once("(depends on ").map_or("", |(_, list)| list);
    let list = list.split(')').next().unwrap_or_default();
    list.split([',', ' ']).filter(|word| !word.is_empty())
}
