//! Changes a phase's status in the file's own style.

use std::{collections::HashMap, ops::Range};

use super::{
    PhaseStatus,
    listing::Listing,
    marks::{self, Form, Mark},
    scan,
    vocabulary::{EMOJI, is_plain},
};
use crate::{PhaseId, RoadmapError, text::splice};

/// Sets a phase's status wherever it is stated, and changes nothing else.
///
/// Words, emoji, boxes and percentages are each replaced by their like, spelled as elsewhere in
/// the file. Where those cannot say it (there are none, or a box is to say "in progress"), the
/// status is added in words. Setting the status that a phase already states changes nothing.
///
/// # Errors
///
/// The roadmap cannot be read, does not list the phase, or would not read back with this status.
pub fn set_phase_status(
    text: &str,
    phase: &PhaseId,
    status: PhaseStatus,
) -> Result<String, RoadmapError> {
    let listings = scan::listings(text)?;
    if states(&listings, phase, status) {
        return Ok(text.to_owned());
    }
    let style = Style {
        text,
        listings: &listings,
        status,
    };
    // Finding a spelling reads the whole file, so it is done once for each.
    let mut spellings = HashMap::new();
    let edits = marks_of(&listings, phase).filter_map(|mark| {
        let key = (
            mark.form,
            mark.status.map(|_| mark.text.as_str()),
            style.needs_space(mark),
        );
        let new = spellings
            .entry(key)
            .or_insert_with(|| style.replacement(mark));
        Some((mark.range.clone(), new.clone()?))
    });
    let edited = splice(text, edits.collect());

    let listings = scan::listings(&edited)?;
    if states(&listings, phase, status) {
        return Ok(edited);
    }
    let own = listings.iter().filter(|listing| listing.id == *phase);
    let main = own.min_by_key(|listing| !listing.is_heading());
    let main = main.ok_or_else(|| RoadmapError::NoSuchPhase {
        phase: phase.clone(),
    })?;
    let addition = Style {
        text: &edited,
        listings: &listings,
        status,
    }
    .addition(main);
    let edited = splice(&edited, vec![addition]);
    // An edit that did not read back would have the phase run for ever.
    if !states(&scan::listings(&edited)?, phase, status) {
        return Err(RoadmapError::NotEditable {
            phase: phase.clone(),
            line: main.line,
            status,
        });
    }
    Ok(edited)
}

fn marks_of<'a>(listings: &'a [Listing], phase: &'a PhaseId) -> impl Iterator<Item = &'a Mark> {
    listings
        .iter()
        .filter(move |listing| listing.id == *phase)
        .flat_map(|listing| &listing.marks)
}

/// Whether the file says so outright, not just by saying nothing.
fn states(listings: &[Listing], phase: &PhaseId, status: PhaseStatus) -> bool {
    marks_of(listings, phase).any(|mark| mark.form != Form::Blank)
        && marks::status(phase, marks_of(listings, phase)) == Ok(status)
}

/// How a file spells one status.
struct Style<'a> {
    text: &'a str,
    listings: &'a [Listing],
    status: PhaseStatus,
}

impl Style<'_> {
    fn marks(&self, form: Form) -> impl Iterator<Item = &Mark> {
        self.listings
            .iter()
            .flat_map(|listing| &listing.marks)
            .filter(move |mark| mark.form == form)
    }

    fn used(&self, form: Form) -> Option<&str> {
        self.marks(form)
            .find(|mark| mark.status == Some(self.status))
            .map(|mark| mark.text.as_str())
    }

    fn needs_space(&self, mark: &Mark) -> bool {
        mark.range.is_empty() && !self.text[..mark.range.start].ends_with([' ', '\t'])
    }

    fn replacement(&self, mark: &Mark) -> Option<String> {
        if mark.status == Some(self.status) {
            return None;
        }
        Some(match (mark.form, self.status) {
            (Form::Words, _) => self.words(Some(mark).filter(|mark| mark.status.is_some())),
            (Form::Blank, _) if self.needs_space(mark) => format!(" {}", self.words(None)),
            (Form::Blank, _) => self.words(None),
            (Form::Emoji, _) => self.emoji(),
            (Form::Checkbox, PhaseStatus::Complete) => {
                self.used(Form::Checkbox).unwrap_or("x").to_owned()
            }
            (Form::Checkbox, _) => self
                .used(Form::Checkbox)
                .filter(|mark| !mark.is_empty())
                .unwrap_or(" ")
                .to_owned(),
            (Form::Percent, PhaseStatus::Complete) => "100".to_owned(),
            (Form::Percent, _) => "0".to_owned(),
        })
    }

    /// The status in the words that the file has for it, else in the case of `old`.
    fn words(&self, old: Option<&Mark>) -> String {
        let known = || self.marks(Form::Words).filter(|mark| mark.status.is_some());
        let Some(model) = old
            .or_else(|| known().next())
            .map(|mark| mark.text.as_str())
        else {
            return self.status.to_string();
        };
        let shouts = |text: &str| !text.contains(char::is_lowercase);
        // A title does not take every word that a field does.
        let alike = |mark: &&Mark| {
            mark.status == Some(self.status)
                && shouts(&mark.text) == shouts(model)
                && is_plain(&mark.text)
        };
        if let Some(mark) = known().find(alike) {
            return mark.text.clone();
        }
        let joiner = |text: &str| text.chars().find(|c| matches!(c, ' ' | '_' | '-'));
        let joiner = joiner(model)
            .or_else(|| known().find_map(|mark| joiner(&mark.text)))
            .unwrap_or(if shouts(model) { '_' } else { ' ' });
        let title_case = model
            .split(joiner)
            .nth(1)
            .is_some_and(|word| word.starts_with(char::is_uppercase));
        let spell = |(index, word): (usize, &str)| match () {
            () if shouts(model) => word.to_owned(),
            () if model.starts_with(char::is_uppercase) && (index == 0 || title_case) => {
                format!("{}{}", &word[..1], word[1..].to_lowercase())
            }
            () => word.to_lowercase(),
        };
        self.status
            .as_str()
            .split('_')
            .enumerate()
            .map(spell)
            .collect::<Vec<_>>()
            .join(&joiner.to_string())
    }

    /// The emoji that another phase has for the status, else one from a legend, else ours.
    fn emoji(&self) -> String {
        let choices = EMOJI
            .iter()
            .find(|(status, _)| *status == Some(self.status))
            .map_or("", |(_, emoji)| emoji);
        let in_text = || {
            choices
                .chars()
                .find(|&c| self.text.contains(c))
                .or(choices.chars().next())
        };
        self.used(Form::Emoji)
            .map_or_else(|| in_text().into_iter().collect(), str::to_owned)
    }

    fn addition(&self, listing: &Listing) -> (Range<usize>, String) {
        let words = self.words(None);
        let at = listing.end..listing.end;
        if !listing.is_heading() {
            return (at, format!(" - {words}"));
        }
        let end = ["\r\n", "\n", "\r"]
            .into_iter()
            .find(|end| self.text.contains(end))
            .unwrap_or("\n");
        let rest = &self.text[listing.end..];
        let next_line = rest.strip_prefix(end).unwrap_or(rest);
        let gap = if next_line.is_empty() || next_line.starts_with(['\r', '\n']) {
            ""
        } else {
            end
        };
        (at, format!("{end}{end}**Status:** {words}{gap}"))
    }
}
