//! What code alone can see of a claim: whether its sources exist, and hold its quotations and figures.

use std::collections::HashMap;
use std::sync::Arc;

use dr_evidence::{Lookup, Texts};
use dr_text::{Figure, one_line};

use crate::claim::{Claim, Target};
use crate::figures;
use crate::finding::{Evidence, Finding, Outcome};
use crate::pattern::pattern;
use crate::question::Question;
use crate::sentences::quoted;
use crate::source::{CitedSource, Quote};
use crate::terms::{is_stop_word, word_count};

/// Fewer words in quotation marks are a name or a term, and no quotation.
const LEAST_QUOTED_WORDS: usize = 3;

/// A claim, with its sources and what code found.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) claim: Claim,
    pub(crate) question: Question,
    /// Why each source that does not exist is known not to.
    dead: Vec<String>,
    /// Why each source, or a part of it, was not read.
    pub(crate) unread: Vec<String>,
    /// The figures and quotations that no source holds.
    missing: Vec<String>,
    /// Where its quotations stand.
    quotations: Vec<Evidence>,
}

impl Case {
    pub(crate) fn new(
        claim: &Claim,
        texts: &Texts,
        read: &HashMap<&str, Arc<CitedSource>>,
    ) -> Self {
        let (mut sources, mut dead, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for target in &claim.targets {
            match target {
                Target::Unlisted(label) => {
                    dead.push(format!("the report lists no reference {label}"))
                }
                Target::Address(address) | Target::Named(address) => {
                    sources.extend(read.get(&**address).cloned());
                    match (texts.find_any(address, []), target) {
                        (Lookup::NotFound, _) => {}
                        (_, Target::Named(name)) if texts.get(name).is_none() => {
                            unread.push(format!("the report gives no address for “{name}”"));
                        }
                        (Lookup::Unchecked(why), _) => unread.push(format!("{address}: {why}")),
                        _ => dead.push(format!("{address} does not exist")),
                    }
                }
            }
        }
        let (quotations, mut missing) = look_up_quotations(&claim.text, &sources);
        let is_held = |figure: &Figure| {
            let dates_the_source = figures::is_year(&claim.text, figure)
                && claim.link_words.contains(&claim.text[figure.range()]);
            dates_the_source
                || sources
                    .iter()
                    .any(|it| figures::is_held(&claim.text, figure, it.figures()))
        };
        let unheld = figures::stated(&claim.text)
            .into_iter()
            .filter(|it| !is_held(it));
        missing.extend(unheld.map(|figure| claim.text[figure.range()].to_owned()));
        missing.dedup();
        if !missing.is_empty() && sources.iter().any(|it| !it.text.map().ocr_pages.is_empty()) {
            unread.push("a scanned page may have been misread".to_owned());
        }
        Self {
            question: Question {
                statement: claim.statement().to_owned(),
                context: claim.context.clone(),
                is_faulted: !missing.is_empty(),
                sources,
            },
            claim: claim.clone(),
            dead,
            unread,
            missing,
            quotations,
        }
    }

    /// Whether there is anything for a judge to read.
    pub(crate) fn is_open(&self) -> bool {
        !self.question.sources.is_empty()
    }

    /// What code alone makes of it. `unsettled` says why no judge did more.
    pub(crate) fn by_code(&self, unsettled: &str) -> Finding {
        if !self.is_open() {
            let outcome = if self.unread.is_empty() {
                Outcome::Dead
            } else {
                Outcome::Unreadable
            };
            return self.finding(outcome, "", Vec::new());
        }
        if self.missing.is_empty() {
            let (outcome, reason) = match (self.dead.is_empty(), self.unread.is_empty()) {
                (true, true) => (Outcome::Unsure, unsettled),
                (true, false) => (Outcome::Unreadable, unsettled),
                (false, _) => (Outcome::Dead, "no other source settled it"),
            };
            return self.finding(outcome, reason, self.quotations.clone());
        }
        self.lacking(Outcome::NotStated, &self.missing, Vec::new())
    }

    /// A finding that these things are not in the sources, unless they may be in what was not read.
    pub(crate) fn lacking(
        &self,
        outcome: Outcome,
        things: &[String],
        evidence: Vec<Evidence>,
    ) -> Finding {
        let place = match (self.unread.is_empty(), self.question.sources.len()) {
            (false, _) => "what could be read",
            (true, 1) => "the source",
            (true, _) => "the sources",
        };
        let outcome = if self.unread.is_empty() {
            outcome
        } else {
            Outcome::Unreadable
        };
        self.finding(
            outcome,
            &format!("not in {place}: {}", things.join("; ")),
            evidence,
        )
    }

    /// With no `evidence`, it shows the closest sentence.
    pub(crate) fn finding(
        &self,
        outcome: Outcome,
        reason: &str,
        mut evidence: Vec<Evidence>,
    ) -> Finding {
        if evidence.is_empty() {
            let closest = self.question.closest(&self.question.statement, 0);
            evidence.extend(closest.iter().filter_map(|quote| self.evidence(quote)));
        }
        let source_faults =
            Vec::from_iter(self.dead.iter().chain(&self.unread).map(|it| one_line(it)));
        let reasons = [reason]
            .into_iter()
            .chain(source_faults.iter().map(String::as_str));
        let reasons: Vec<_> = reasons.filter(|reason| !reason.is_empty()).collect();
        Finding {
            text: self.claim.text.clone(),
            statement: self.question.statement.clone(),
            line: self.claim.line,
            sources: self.claim.sources().map(str::to_owned).collect(),
            outcome,
            reason: one_line(&reasons.join("; ")),
            source_faults,
            evidence,
            support_score: None,
        }
    }

    pub(crate) fn evidence(&self, quote: &Quote) -> Option<Evidence> {
        find(&self.question.sources, quote)
    }
}

/// Looks in the source that the quote names, and then in the claim's others.
pub(crate) fn find(sources: &[Arc<CitedSource>], quote: &Quote) -> Option<Evidence> {
    let (named, others): (Vec<_>, Vec<_>) =
        sources.iter().partition(|it| it.address == quote.source);
    let mut all = named.into_iter().chain(others);
    all.find_map(|source| Evidence::at(source, source.locate(quote)?))
}

/// Those that are found, and those that are not.
fn look_up_quotations(text: &str, sources: &[Arc<CitedSource>]) -> (Vec<Evidence>, Vec<String>) {
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for range in quoted(text) {
        let mut inner = text[range.clone()].chars();
        let _marks = (inner.next(), inner.next_back());
        // Writers put their own punctuation inside the marks, and their own words in brackets.
        let inner = inner
            .as_str()
            .trim()
            .trim_end_matches([',', '.', ';', ':', '，', '。']);
        let parts = pattern!(r"\w*\[[^\]]*\]\w*").split(inner);
        let parts = parts.filter(|part| {
            word_count(part) >= LEAST_QUOTED_WORDS + usize::from(!part.contains(' '))
        });
        let is_own_title = |part: &str| {
            let titles = sources
                .iter()
                .filter_map(|it| it.text.map().title.as_deref());
            titles
                .into_iter()
                .any(|title| dr_text::find_quote(title, part).is_some())
        };
        for part in parts.filter(|part| !is_name(part)) {
            match find(sources, &Quote::new("", part)) {
                Some(evidence) => found.push(evidence),
                None if is_own_title(part) => {}
                None => missing.push(format!("“{}”", part.trim())),
            }
        }
    }
    (found, missing)
}

/// Whether words in quotation marks are capitalised as the name of a work is. Sources often give
/// those in a shorter form.
fn is_name(quoted: &str) -> bool {
    let mut words = quoted
        .split_whitespace()
        .filter(|word| !is_stop_word(word) && *word != "v.");
    quoted.contains(char::is_uppercase)
        && !words.any(|word| word.starts_with(char::is_lowercase))
        && quoted.contains(char::is_lowercase)
}
