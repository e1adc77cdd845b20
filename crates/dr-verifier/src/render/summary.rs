//! The account of each layer, and the verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use dr_agent::{Role, Usage};
use dr_findings::{DiscardReason, Finding, Layer, ProviderSource, Severity, Verdict};
use dr_text::one_line;

use super::{Paint, Style, count};
use crate::{Check, CheckOutcome, CheckReport, PeerReview, Report};

const STEPS: [(ProviderSource, &str); 5] = [
    (ProviderSource::CliFlag, "--peer-provider flag"),
    (ProviderSource::PerProjectConfig, "./datarim/config.yaml"),
    (ProviderSource::PerUserConfig, "~/.config/datarim/..."),
    (ProviderSource::FallbackSubagent, "cross-Claude-family"),
    (ProviderSource::FallbackIsolated, "same-model isolated"),
];

impl Report {
    /// What each layer did, then the verdict. `paint` may colour each piece.
    pub fn summary(&self, paint: &dyn Fn(Style, &str) -> String) -> String {
        let mut parts = vec![self.floor_lines(paint)];
        match (&self.reviews_skipped, &self.peer_review) {
            (None, Some(peer)) => {
                parts.extend([self.peer_lines(peer, paint), self.dispatch_lines(paint)])
            }
            (why, _) => {
                let title = paint(Style::Strong, "Layers 2 and 3");
                parts.push(vec![format!(
                    "{title} — skipped: {}",
                    why.as_deref().unwrap_or_default()
                )]);
            }
        }
        parts.push(self.verdict_lines(paint));
        let parts: Vec<_> = parts.iter().map(|lines| lines.join("\n")).collect();
        parts.join("\n\n")
    }

    /// The live findings, merged ones included.
    fn raised(&self) -> impl Iterator<Item = &Finding> {
        let winners = self.assessment.findings.iter();
        winners
            .flat_map(|one| [one].into_iter().chain(&one.duplicates))
            .map(|one| &one.finding)
    }

    fn floor_lines(&self, paint: Paint<'_>) -> Vec<String> {
        let task = self
            .task_id
            .as_ref()
            .map(|id| format!("task {id}, "))
            .unwrap_or_default();
        let mut lines = vec![format!(
            "{} — floor: {task}stage {}",
            paint(Style::Strong, "Layer 1"),
            self.stage
        )];
        lines.extend(self.checks.iter().map(|check| check_line(check, paint)));
        let mut groups = BTreeMap::new();
        for one in self.raised().filter(|one| one.source_layer == Layer::Floor) {
            let key = (
                std::cmp::Reverse(one.severity),
                one.category,
                one.check_name.as_deref(),
            );
            *groups.entry(key).or_insert(0) += 1;
        }
        if groups.is_empty() {
            lines.push("  → 0 findings".into());
        }
        for (&(severity, category, check), &number) in &groups {
            let (number, check) = (count(number, "finding"), check.unwrap_or_default());
            lines.push(format!(
                "  → {number} ({}, {category}, check_name={check})",
                severity.0
            ));
        }
        let is_blocked = groups.keys().any(|key| key.0.0 == Severity::High);
        let is_whole = self
            .checks
            .iter()
            .all(|check| check.outcome != CheckOutcome::Incomplete);
        lines.push(match (is_blocked, is_whole) {
            (true, _) => "  → exit 1 (high severity, stop)".into(),
            (false, false) => "  → exit 3 (a check could not run)".into(),
            (false, true) => "  → exit 0 (no high-severity, proceed)".into(),
        });
        lines
    }

    fn peer_lines(&self, peer: &PeerReview, paint: Paint<'_>) -> Vec<String> {
        let mut lines = vec![format!(
            "{} — peer_review (runtime-owned resolution)",
            paint(Style::Strong, "Layer 2")
        )];
        let provider = &peer.provider;
        for (number, (step, name)) in (1..).zip(STEPS) {
            let result = match step {
                _ if step != peer.source_layer && number <= 3 => "not set".into(),
                _ if step != peer.source_layer => "no Claude models".into(),
                ProviderSource::FallbackSubagent => {
                    format!("MATCH (subagent peer-reviewer @ {provider})")
                }
                ProviderSource::FallbackIsolated => format!("MATCH ({provider}, experimental)"),
                _ => format!("MATCH ({provider})"),
            };
            lines.push(format!("  Step #{number} {name:<23} → {result}"));
            if step == peer.source_layer {
                break;
            }
        }
        let Some(mode) = peer.mode else {
            lines.push("  → skipped: the provider is none".into());
            return lines;
        };
        let asked = self.reviews.iter().find(|review| review.role == Role::Peer);
        let model = asked
            .and_then(|review| review.model.as_deref())
            .unwrap_or("default");
        lines.push(format!(
            "  Dispatching peer-reviewer, model={}, isolated context",
            one_line(model)
        ));
        let describe = |one: &Finding| {
            format!(
                "{}, {}, peer_review_mode={mode}",
                one.severity, one.category
            )
        };
        lines.push(format!("  → {}", self.tally(Role::Peer, describe, paint)));
        lines
    }

    fn dispatch_lines(&self, paint: Paint<'_>) -> Vec<String> {
        let runtime = self.runtime.as_deref().unwrap_or_default();
        let mut lines = vec![format!(
            "{} — dispatch runtime={runtime}",
            paint(Style::Strong, "Layer 3")
        )];
        let roles = self.reviews.iter().map(|review| review.role);
        let roles: BTreeSet<_> = roles.filter(|&role| role != Role::Peer).collect();
        let names: Vec<_> = roles.iter().map(|role| role.as_str()).collect();
        lines.push(match names.len() {
            1 => "  1 agent, a single prompt [experimental]".into(),
            number => format!("  {number} parallel agents: {}", names.join(" / ")),
        });
        for role in roles {
            lines.push(format!(
                "  → {role}: {}",
                self.tally(role, |one| one.category.to_string(), paint)
            ));
        }
        lines
    }

    fn tally(&self, role: Role, describe: impl Fn(&Finding) -> String, paint: Paint<'_>) -> String {
        let own: Vec<_> = self
            .raised()
            .filter(|one| one.agent_role.as_deref() == Some(role.as_str()))
            .collect();
        let kinds = Vec::from_iter(own.iter().map(|one| describe(one)).collect::<BTreeSet<_>>());
        let mut text = count(own.len(), "finding");
        if !kinds.is_empty() {
            text += &format!(" ({})", kinds.join("; "));
        }
        if self
            .reviews
            .iter()
            .any(|review| review.role == role && review.problem.is_some())
        {
            text += &format!(", {}", paint(Style::Bad, "did not finish"));
        }
        text
    }

    fn verdict_lines(&self, paint: Paint<'_>) -> Vec<String> {
        let assessment = &self.assessment;
        let mut lines = Vec::new();
        if let Some(last @ 2..) = self.reviews.iter().map(|review| review.iteration).max() {
            lines.push(format!("Iterations: {last}"));
        }
        if let number @ 1.. = assessment.waived.len() {
            lines.push(format!("Waived: {number}"));
        }
        let mut reasons: BTreeMap<DiscardReason, usize> = BTreeMap::new();
        for discarded in &assessment.discarded {
            *reasons.entry(discarded.reason).or_default() += 1;
        }
        if !reasons.is_empty() {
            lines.push(format!(
                "Discarded: {} {}",
                assessment.discarded.len(),
                braces(&reasons)
            ));
        }
        let gap = |why: &String| format!("{} {}", paint(Style::Bad, "Incomplete:"), one_line(why));
        lines.extend(self.incomplete.iter().map(gap));

        let style = match self.verdict {
            Verdict::Pass => Style::Good,
            Verdict::Conditional => Style::Doubtful,
            Verdict::Incomplete | Verdict::Blocked => Style::Bad,
        };
        let [high, medium, low] =
            [Severity::High, Severity::Medium, Severity::Low].map(|level| assessment.count(level));
        let low = if low > 0 {
            format!(", {low} low")
        } else {
            String::new()
        };
        lines.extend([
            format!(
                "Aggregate: {} post-dedupe",
                count(assessment.findings.len(), "unique finding")
            ),
            format!(
                "Verdict: {} ({high} high, {medium} medium{low})",
                paint(style, self.verdict.as_str())
            ),
            format!(
                "source_layer_breakdown: {}",
                braces(&self.source_layer_breakdown)
            ),
            format!(
                "peer_review_mode_breakdown: {}",
                braces(&self.peer_review_mode_breakdown)
            ),
        ]);
        if !self.spend.is_empty() {
            let mut total = Usage::default();
            self.spend.iter().for_each(|spend| total += spend.usage);
            lines.push(format!(
                "Spend: {total} in {}",
                count(self.spend.len(), "call")
            ));
        }
        lines.extend(
            self.audit
                .iter()
                .map(|path| format!("Audit: {path} (chmod a-w)")),
        );
        lines
    }
}

fn check_line(check: &CheckReport, paint: Paint<'_>) -> String {
    let (style, outcome) = match check.outcome {
        CheckOutcome::Passed => (Style::Good, "passed"),
        CheckOutcome::Failed => (Style::Doubtful, "failed"),
        CheckOutcome::NotApplicable => (Style::Faint, "not applicable"),
        CheckOutcome::Skipped => (Style::Faint, "skipped"),
        CheckOutcome::Incomplete => (Style::Bad, "incomplete"),
    };
    let examined = match check.name {
        Check::AcCoverage if check.examined == 1 => "1 criterion".into(),
        Check::AcCoverage => format!("{} criteria", check.examined),
        Check::SpecGraph => count(check.examined, "id"),
        Check::FileTouched => count(check.examined, "path"),
        Check::TestPresence => count(check.examined, "item"),
        Check::Shellcheck => count(check.examined, "script"),
    };
    let detail = check
        .detail
        .as_deref()
        .filter(|_| check.outcome != CheckOutcome::Incomplete);
    let outcome = paint(style, &format!("{outcome:<14}"));
    format!(
        "  {:<20} {outcome}  {}",
        check.name,
        detail.map_or(examined, one_line)
    )
}

fn braces(counts: &BTreeMap<impl Display, usize>) -> String {
    let entries: Vec<_> = counts
        .iter()
        .map(|(name, number)| format!("{name}: {number}"))
        .collect();
    format!("{{{}}}", entries.join(", "))
}
