//! Lines that begin with an id, and whether each declares it or only refers to it.

use std::collections::{HashMap, HashSet};

use super::id::{self, Id};
use crate::document::{Document, Kind, cells};

/// Under a heading with one of these, a label seen before is being checked off, not declared.
const RECAP_TITLES: [&str; 7] = [
    "checklist",
    "coverage",
    "mapping",
    "test",
    "trace",
    "validat",
    "verif",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Declares,
    Repeats,
    Refers,
}

/// How surely a line's form marks a declaration. A surer form of the same id wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// `AC-1, AC-2: ...`
    List,
    /// `- AC-1 depends on ...`
    Sentence,
    /// `AC-1: ...` with no markup.
    Plain,
    Row,
    /// A heading, a checkbox, or a bullet or bold lead that sets the id apart.
    Marked,
}

#[derive(Debug)]
pub(super) struct Lead {
    pub(super) id: Id,
    pub(super) label: String,
    pub(super) line: usize,
    pub(super) standing: Standing,
    form: Form,
    /// The line of the heading above, or of its own.
    section: Option<usize>,
}

pub(super) fn find(document: &Document) -> Vec<Lead> {
    let mut leads = candidates(document);
    let sure = || leads.iter().filter(|lead| lead.form > Form::Plain);
    let surer: HashSet<_> = sure().map(|lead| lead.id.family).collect();
    let known: HashSet<_> = sure().map(|lead| lead.id.clone()).collect();
    let items = sure().filter(|lead| lead.section != Some(lead.line));
    let lists: HashSet<_> = items.map(|lead| (lead.id.family, lead.section)).collect();
    // A bullet that reads as a sentence declares where nothing surer is used for that kind, or
    // where it adds a new id to a section that lists them.
    leads.retain(|lead| {
        lead.form != Form::Sentence
            || !surer.contains(lead.id.family)
            || (lists.contains(&(lead.id.family, lead.section)) && !known.contains(&lead.id))
    });

    let mut surest: HashMap<Id, Form> = HashMap::new();
    for lead in &leads {
        let form = surest.entry(lead.id.clone()).or_insert(lead.form);
        *form = lead.form.max(*form);
    }
    let mut first: HashMap<Id, (usize, Option<usize>)> = HashMap::new();
    for lead in &mut leads {
        let is_stray = lead.form == Form::Plain && surer.contains(lead.id.family);
        if lead.form == Form::List || is_stray || surest.get(&lead.id) != Some(&lead.form) {
            continue;
        }
        let earlier = *first
            .entry(lead.id.clone())
            .or_insert((lead.line, lead.section));
        if earlier.0 == lead.line {
            lead.standing = Standing::Declares;
        } else if repeats(document, earlier, lead) {
            lead.standing = Standing::Repeats;
        }
    }
    leads
}

fn repeats(document: &Document, (line, section): (usize, Option<usize>), lead: &Lead) -> bool {
    let is_recap = |heading: usize| {
        let title = dr_text::truncate(&document.lines[heading].text, 200).to_lowercase();
        heading != lead.line && RECAP_TITLES.iter().any(|word| title.contains(word))
    };
    match lead.form {
        Form::Row => document.lines[line].kind == document.lines[lead.line].kind,
        Form::Marked if lead.section == Some(line) => false,
        Form::Marked => lead.section == section || !lead.section.is_some_and(is_recap),
        Form::List | Form::Sentence | Form::Plain => false,
    }
}

fn candidates(document: &Document) -> Vec<Lead> {
    let (mut leads, mut section) = (Vec::new(), None);
    let mut allowance = id::RANGE_ALLOWANCE;
    for (index, line) in document.lines.iter().enumerate() {
        if let Kind::Heading(_) = line.kind {
            section = Some(index);
        }
        let text = match line.kind {
            Kind::Row { .. } => {
                let is_number = |cell: &&str| cell.chars().all(|c| !c.is_alphabetic());
                let mut cells = cells(&line.text).into_iter().skip_while(is_number);
                cells.next().unwrap_or_default()
            }
            Kind::Heading(_) | Kind::Bullet | Kind::Checkbox | Kind::Text => &line.text,
            _ => continue,
        };
        let Some((form, ids)) = read_lead(line.kind, text, &mut allowance) else {
            continue;
        };
        leads.extend(ids.into_iter().map(|(id, label)| Lead {
            id,
            label,
            line: index,
            standing: Standing::Refers,
            form,
            section,
        }));
    }
    leads
}

fn read_lead(kind: Kind, text: &str, allowance: &mut u32) -> Option<(Form, Vec<(Id, String)>)> {
    let is_heading = matches!(kind, Kind::Heading(_));
    // Markup, a status emoji, or a heading's number.
    let is_dressing = |c: char| !c.is_alphabetic() && (is_heading || !c.is_numeric());
    let bare = text.trim_start_matches(is_dressing);
    let named = id::at_start(bare)?;
    let after = bare[named.end..].trim_start_matches(['*', '_', '`', ']']);
    let after = after.trim_start();

    let head = bare.split([':', '—', '(']).next().unwrap_or_default();
    let next = after.trim_start_matches(['.', '…', ',', '/', '&', '–', '*', '`', ' ']);
    let next = ["and ", "to "]
        .iter()
        .find_map(|word| next.strip_prefix(word))
        .unwrap_or(next);
    if after.starts_with("..") || id::at_start(next).is_some_and(|n| n.id.family == named.id.family)
    {
        return (kind != Kind::Text).then(|| (Form::List, id::all_in(head, allowance)));
    }

    let is_set_apart = !after.starts_with(|c: char| c.is_lowercase() || "',’".contains(c));
    let is_bold = text.starts_with("**") || text.starts_with("__");
    let form = match kind {
        Kind::Row { .. } => Form::Row,
        Kind::Heading(_) | Kind::Checkbox => Form::Marked,
        _ if is_set_apart && (is_bold || kind == Kind::Bullet) => Form::Marked,
        _ if is_bold || kind == Kind::Bullet => Form::Sentence,
        _ if after.starts_with([':', '—']) => Form::Plain,
        _ => return None,
    };
    Some((form, vec![(named.id, named.label)]))
}
