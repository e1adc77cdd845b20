//! The account of each layer.

use std::collections::{BTreeMap, BTreeSet};

use dr_agent::Role;
use dr_findings::{Finding, Layer, ProviderSource, Severity};
use dr_text::one_line;

use super::style::{Paint, Style, count};
use crate::{Check, CheckOutcome, CheckReport, PeerReview, Report};

/// A user's program is only asked for a model, and may use any.
const OWN_PROGRAM: &str = "command";

const STEPS: [(ProviderSource, &str); 5] = [
    (ProviderSource::CliFlag, "--peer-provider flag"),
    (ProviderSource::PerProjectConfig, "./datarim/config.yaml"),
    (ProviderSource::PerUserConfig, "~/.config/datarim/..."),
    (ProviderSource::FallbackSubagent, "cross-Claude-family"),
    (ProviderSource::FallbackIsolated, "same-model isolated"),
];

impl Report {
    /// The lines of each layer.
    pub(super) fn layer_lines(&self, paint: Paint<'_>) -> Vec<Vec<String>> {
        let floor = self.floor_lines(paint);
        match (&self.reviews_skipped, &self.peer_review) {
            (None, Some(peer)) => vec![
                floor,
                self.peer_lines(peer, paint),
                self.dispatch_lines(paint),
            ],
            (why, _) => {
                let title = paint(Style::Strong, "Layers 2 and 3");
                let why = why.as_deref().unwrap_or_default();
                vec![floor, vec![format!("{title} — skipped: {why}")]]
            }
        }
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
        lines.extend(self.checks.iter().map(|check| {
            let is_own = |one: &Finding| one.check_name.as_deref() == Some(check.name.as_str());
            let counts = self
                .raised()
                .any(|one| is_own(one) && one.severity > Severity::Low);
            check_line(check, counts, paint)
        }));
        lines.extend(
            self.tests
                .iter()
                .map(|tests| format!("  tests: {}", one_line(&tests.account()))),
        );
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
            (true, _) => "  → high severity, stop".into(),
            (false, false) => "  → a check could not run".into(),
            (false, true) => "  → no high-severity, proceed".into(),
        });
        lines
    }

    fn peer_lines(&self, peer: &PeerReview, paint: Paint<'_>) -> Vec<String> {
        let mut lines = vec![format!(
            "{} — peer_review (runtime-owned resolution)",
            paint(Style::Strong, "Layer 2")
        )];
        let provider = &peer.provider;
        let knows_model = self.runtime.as_deref() != Some(OWN_PROGRAM);
        for (number, (step, name)) in (1..).zip(STEPS) {
            let result = match step {
                _ if step != peer.source_layer && number <= 3 => "not set".into(),
                _ if step != peer.source_layer => "no Claude models".into(),
                ProviderSource::FallbackSubagent if !knows_model => {
                    "MATCH (subagent peer-reviewer)".into()
                }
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
        lines.push(match knows_model {
            true => format!(
                "  Dispatching peer-reviewer, model={}, isolated context",
                one_line(model)
            ),
            false => "  Dispatching peer-reviewer to the agent command, isolated context".into(),
        });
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
}

/// `counts` says that a finding of the check bears on the verdict.
fn check_line(check: &CheckReport, counts: bool, paint: Paint<'_>) -> String {
    let (style, outcome) = match check.outcome {
        CheckOutcome::Passed => (Style::Good, "passed"),
        CheckOutcome::Failed if counts => (Style::Doubtful, "failed"),
        CheckOutcome::Failed => (Style::Good, "has notes"),
        CheckOutcome::NotApplicable => (Style::Faint, "not applicable"),
        CheckOutcome::Skipped => (Style::Faint, "skipped"),
        CheckOutcome::Incomplete => (Style::Bad, "incomplete"),
    };
    let examined = match check.name {
        Check::AcCoverage if check.examined == 1 => "1 criterion".into(),
        Check::AcCoverage => format!("{} criteria", check.examined),
        Check::SpecGraph => count(check.examined, "id"),
        Check::FileTouched => count(check.examined, "path"),
        Check::Integrity => count(check.examined, "file"),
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
