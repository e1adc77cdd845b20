//! Turns a judge's answer into an outcome. Only words that are found in a source count.

use dr_text::FigureIndex;

use crate::case::Case;
use crate::figures;
use crate::finding::{Evidence, Finding, Outcome};
use crate::judge::{Fact, Judgement, Stance};

pub(crate) const INVENTED: &str = "the judge gave words that are not in the source";

/// The finding, and whether the judge took a side with words that are not there.
pub(crate) fn settle(case: &Case, judgement: &Judgement) -> (Finding, bool) {
    let mut facts = Facts::default();
    for fact in &judgement.facts {
        facts.add(case, fact);
    }
    let is_invented = !facts.invented.is_empty();
    let mut finding = facts.finding(case);
    if judgement.is_from_excerpts
        && !case.question.is_faulted
        && matches!(
            finding.outcome,
            Outcome::NotStated | Outcome::PartlySupported
        )
    {
        finding.reason += " (of a long source, the judge read the closest passages)";
    }
    let score = judgement.support_score.filter(|score| score.is_finite());
    finding.support_score = score.map(|score| score.clamp(0.0, 1.0));
    (finding, is_invented)
}

/// A claim's facts, by what became of them.
#[derive(Default)]
struct Facts {
    supported: usize,
    unsure: usize,
    contradicted: Vec<String>,
    not_stated: Vec<String>,
    invented: Vec<String>,
    against: Vec<Evidence>,
    evidence: Vec<Evidence>,
}

impl Facts {
    fn add(&mut self, case: &Case, fact: &Fact) {
        let found: Vec<_> = fact
            .quotes
            .iter()
            .filter_map(|it| case.evidence(it))
            .collect();
        let is_backed = !found.is_empty() && found.len() == fact.quotes.len();
        let text = fact.text.trim().trim_end_matches('.').to_owned();
        match fact.stance {
            Stance::Supported | Stance::Contradicted if !is_backed => {
                return self.invented.push(text);
            }
            Stance::Supported => self.supported += 1,
            Stance::Contradicted => self.contradicted.push(text),
            Stance::NotStated => self.not_stated.push(text),
            Stance::Unsure => self.unsure += 1,
        }
        let kept = match fact.stance {
            Stance::Contradicted => &mut self.against,
            _ => &mut self.evidence,
        };
        for evidence in found {
            if !kept.contains(&evidence) {
                kept.push(evidence);
            }
        }
    }

    fn finding(self, case: &Case) -> Finding {
        if !self.contradicted.is_empty() {
            let reason = format!(
                "the source says otherwise of: {}",
                self.contradicted.join("; ")
            );
            return case.finding(Outcome::Contradicted, &reason, self.against);
        }
        if case.question.is_faulted {
            return case.by_code("");
        }
        if !self.not_stated.is_empty() {
            let is_partial = self.supported > 0;
            let outcome = if is_partial {
                Outcome::PartlySupported
            } else {
                Outcome::NotStated
            };
            return case.lacking(outcome, &self.not_stated, self.evidence);
        }
        if !self.invented.is_empty() {
            return case.by_code(&format!("{INVENTED}, for: {}", self.invented.join("; ")));
        }
        let unsettled = if self.unsure > 0 || self.supported == 0 {
            "the judge could not tell".to_owned()
        } else if let Some(figure) = unquoted_figure(&case.claim.text, &self.evidence) {
            format!("the words that the judge gave do not hold {figure}")
        } else {
            return case.finding(
                Outcome::Supported,
                "each fact has words in the source",
                self.evidence,
            );
        };
        let mut finding = case.by_code(&unsettled);
        if !self.evidence.is_empty() {
            finding.evidence = self.evidence;
        }
        finding
    }
}

/// A long source holds most numbers somewhere, so they must also be in the words that are said to
/// support them. Years and dates are spared, as they often stand only at the top of a page.
fn unquoted_figure<'a>(claim: &'a str, evidence: &[Evidence]) -> Option<&'a str> {
    let quotes: Vec<_> = evidence.iter().map(|it| &*it.quote).collect();
    let quoted = FigureIndex::new(&quotes.join("\n"));
    let mut stated = figures::stated(claim).into_iter();
    let figure = stated.find(|it| {
        it.value().is_some()
            && !figures::is_year(claim, it)
            && !figures::is_held(claim, it, &quoted)
    })?;
    Some(&claim[figure.range()])
}
