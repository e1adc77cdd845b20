//! What ran, and the verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use dr_agent::Usage;
use dr_findings::{DiscardReason, Severity, Verdict};
use dr_text::{one_line, truncate};

use super::style::{Paint, Style, count};
use crate::{CheckOutcome, Report};

impl Report {
    /// What each layer did, then the verdict. `paint` may colour each piece.
    pub fn summary(&self, paint: &dyn Fn(Style, &str) -> String) -> String {
        let mut lines = Vec::new();
        if let Some(last @ 2..) = self.reviews.iter().map(|review| review.iteration).max() {
            lines.push(format!("Iterations: {last}"));
        }
        lines.extend(self.reservations(paint));
        let unique = count(self.assessment.findings.len(), "unique finding");
        lines.extend([
            format!("Aggregate: {unique} post-dedupe"),
            self.verdict_line(paint),
            format!(
                "source_layer_breakdown: {}",
                braces(&self.source_layer_breakdown)
            ),
            format!(
                "peer_review_mode_breakdown: {}",
                braces(&self.peer_review_mode_breakdown)
            ),
        ]);
        lines.extend(self.spend_line());
        lines.extend((self.audit.iter()).map(|path| format!("Audit: {path} (chmod a-w)")));
        let parts = self.layer_lines(paint).into_iter().chain([lines]);
        Vec::from_iter(parts.map(|lines| lines.join("\n"))).join("\n\n")
    }

    /// A few lines in place of the [summary](Self::summary): what ran, then the verdict.
    pub fn brief(&self, paint: &dyn Fn(Style, &str) -> String) -> String {
        let mut lines = self.account();
        lines.extend(self.reservations(paint));
        lines.push(self.verdict_line(paint));
        lines.join("\n")
    }

    /// The checks, tests and reviews that ran, a line each.
    pub(super) fn account(&self) -> Vec<String> {
        let names = |wanted: &[CheckOutcome]| {
            let checks = self
                .checks
                .iter()
                .filter(|one| wanted.contains(&one.outcome));
            Vec::from_iter(checks.map(|check| check.name.as_str())).join(", ")
        };
        let roles = BTreeSet::from_iter(self.reviews.iter().map(|review| review.role));
        let mut reviewers = Vec::from_iter(roles.iter().map(|role| role.as_str())).join(", ");
        if let Some(parts) = self.reviews.iter().filter_map(|review| review.part).max() {
            reviewers += &format!(", in {}", count(parts, "part"));
        }
        let tests = self.tests.as_ref().map(|tests| one_line(&tests.account()));
        let lines = [
            (
                "Checked",
                names(&[CheckOutcome::Passed, CheckOutcome::Failed]),
            ),
            ("Skipped", names(&[CheckOutcome::Skipped])),
            ("Tests", tests.unwrap_or_default()),
            ("Reviewers", reviewers),
            (
                "Not reviewed",
                self.reviews_skipped.clone().unwrap_or_default(),
            ),
        ];
        let lines = lines.iter().filter(|(_, text)| !text.is_empty());
        let lines = lines.map(|(title, text)| format!("{title}: {text}"));
        lines.chain(self.spend_line()).collect()
    }

    /// What the verdict leaves out.
    fn reservations(&self, paint: Paint<'_>) -> Vec<String> {
        let (assessment, mut lines) = (&self.assessment, Vec::new());
        if let number @ 1.. = assessment.waived.len() {
            lines.push(format!("Waived: {number}"));
        }
        let mut reasons: BTreeMap<DiscardReason, usize> = BTreeMap::new();
        for discarded in &assessment.discarded {
            *reasons.entry(discarded.reason).or_default() += 1;
        }
        if let number @ 1.. = assessment.discarded.len() {
            lines.push(format!("Discarded: {number} {}", braces(&reasons)));
        }
        let title = paint(Style::Doubtful, "Discarded high finding:");
        lines.extend(self.discarded_highs().map(|one| format!("{title} {one}")));
        let gap = |why: &String| format!("{} {}", paint(Style::Bad, "Incomplete:"), one_line(why));
        lines.extend(self.incomplete.iter().map(gap));
        lines
    }

    /// A line for each. Its evidence failed, but a person may know the fault for a real one.
    pub(super) fn discarded_highs(&self) -> impl Iterator<Item = String> {
        let discarded = self.assessment.discarded.iter();
        let high =
            discarded.filter(|one| one.severity == Some(Severity::High) || one.may_hide_a_high());
        // Several reviewers may have made the same one.
        let mut seen = BTreeSet::new();
        let lines = high.map(|one| {
            let claim = match &one.finding {
                Some(finding) => format!("{}: {}", finding.artifact_ref, finding.message),
                None => one.text.clone().unwrap_or_default(),
            };
            one_line(&format!(
                "{} (not counted: {})",
                truncate(&claim, 600),
                one.detail
            ))
        });
        lines.filter(move |line: &String| seen.insert(line.clone()))
    }

    pub(super) fn severity_counts(&self) -> String {
        let [high, medium, low] =
            [Severity::High, Severity::Medium, Severity::Low].map(|one| self.assessment.count(one));
        match low {
            0 => format!("{high} high, {medium} medium"),
            _ => format!("{high} high, {medium} medium, {low} low"),
        }
    }

    fn verdict_line(&self, paint: Paint<'_>) -> String {
        let style = match self.verdict {
            Verdict::Pass => Style::Good,
            Verdict::Conditional => Style::Doubtful,
            Verdict::Incomplete | Verdict::Blocked => Style::Bad,
        };
        let verdict = paint(style, self.verdict.as_str());
        format!("Verdict: {verdict} ({})", self.severity_counts())
    }

    fn spend_line(&self) -> Option<String> {
        let mut total = Usage::default();
        self.spend.iter().for_each(|spend| total += spend.usage);
        let calls = count(self.spend.len(), "call");
        (!self.spend.is_empty()).then(|| format!("Spend: {total} in {calls}"))
    }
}

fn braces(counts: &BTreeMap<impl Display, usize>) -> String {
    let entries: Vec<_> = counts
        .iter()
        .map(|(name, number)| format!("{name}: {number}"))
        .collect();
    format!("{{{}}}", entries.join(", "))
}
