//! The other half of `test_presence_parse`: the tests pass, and would notice the change's absence.

use dr_agent::Interrupt;
use dr_change::proof::{Before, Probe, Proof, Prover};
use dr_change::{Outcome, TestCommand, TestRun, is_test_file};
use dr_findings::Category::{Completeness, Correctness};
use dr_findings::Severity::{High, Low, Medium};
use dr_findings::{Evidence, EvidenceKind, Location};

use super::checked::{Checked, Rule};
use super::test_presence::first_added_line;
use crate::change::Change;
use crate::work::Work;
use crate::{HunkProbes, Stage, TestProof, TestReport};

const FAILING: Rule = Rule("tests_fail", High, Correctness);
const UNPROVED: Rule = Rule("tests_prove_nothing", Medium, Completeness);
const UNNOTICED: Rule = Rule("hunk_unnoticed", Low, Correctness);
const QUOTED_LINES: usize = 12;
/// Each costs a run of the tests.
const MOST_PROBES: usize = 100;

/// What the test command showed.
#[derive(Debug)]
pub(crate) struct Tested {
    pub(crate) run: TestRun,
    pub(crate) report: TestReport,
    /// The hunks that can be undone with no test failing, as a diff.
    pub(crate) unnoticed: String,
}

pub(super) async fn check(
    work: &Work<'_>,
    interrupt: &Interrupt,
    checked: &mut Checked,
) -> Option<Tested> {
    let script = work.options.test_command.as_ref()?;
    let command = TestCommand::new(script)
        .timeout(work.options.test_timeout)
        .redactor(work.redactor.clone());
    let here = match (&work.copy, &work.change) {
        (Some(copy), Ok(change)) => command.clone().in_copy(change.git().root(), copy.root()),
        _ => command.clone(),
    };
    let run = match here.run(work.folder(), interrupt).await {
        Ok(run) => run,
        Err(error) => {
            checked.gap = Some(format!("could not run the test command: {error}"));
            return None;
        }
    };
    checked.examined += 1;
    let passed = run.outcome() == Outcome::Passed;
    let report = TestReport {
        command: script.clone(),
        passed,
        output: (!passed).then(|| run.excerpt()),
        failed_before: None,
        proof: None,
        probes: None,
        could_not_prove: Vec::new(),
    };
    let mut tested = Tested {
        run,
        report,
        unnoticed: String::new(),
    };
    let change = (work.change.as_ref().ok()).filter(|change| !change.files.is_empty());
    let prover = change.map(|change| {
        let prover = Prover::new(&change.diff, &command, interrupt);
        (change, prover.folder(&change.folder))
    });
    let said = format!("the test command `{script}` {}", tested.run.ending);
    match (tested.run.outcome(), prover) {
        (Outcome::Passed, None) => {}
        (Outcome::Passed, Some((change, prover))) => {
            tested.prove(change, &prover, checked).await;
            if work.options.probe_hunks {
                tested.probe(change, &prover, checked).await;
            }
        }
        (Outcome::Failed, prover) => {
            let history = match prover {
                Some((_, prover)) => tested.try_before(&prover).await,
                None => "",
            };
            raise_failure(work, &tested.run, said, history, checked);
        }
        (Outcome::CouldNotStart, _) => {
            checked.gap = Some(format!("{said}: {}", tested.run.tail(1)))
        }
        (Outcome::TimedOut | Outcome::Interrupted, _) => checked.gap = Some(said),
    }
    Some(tested)
}

fn raise_failure(
    work: &Work<'_>,
    run: &TestRun,
    said: String,
    history: &str,
    checked: &mut Checked,
) {
    let changed = work.changed_files().iter().map(|file| &file.path);
    let documents = work.artifacts.at(Stage::All).map(|(_, one)| &one.path);
    let path = changed.chain(documents).next().map_or(".", String::as_str);
    let tail = Some(run.tail(QUOTED_LINES)).filter(|tail| !tail.is_empty());
    let source = Location::new(&run.command, None);
    let excerpt = tail.unwrap_or_else(|| said.clone());
    let evidence = Evidence::new(EvidenceKind::TestOutput, source, excerpt);
    checked
        .raise(FAILING, said + history, evidence)
        .artifact_ref = Location::new(path, Some(1));
}

impl Tested {
    /// Runs failing tests on the base, and gives the end of a sentence that says how that went.
    async fn try_before(&mut self, prover: &Prover<'_>) -> &'static str {
        match prover.failed_before().await {
            Before::Failed(_) => {
                self.report.failed_before = Some(true);
                "; it already failed before the change"
            }
            Before::Passed => {
                self.report.failed_before = Some(false);
                "; it passes without the change"
            }
            Before::Unknown(why) => {
                self.could_not_prove("that the change is what fails the tests", &why);
                ""
            }
        }
    }

    async fn prove(&mut self, change: &Change, prover: &Prover<'_>, checked: &mut Checked) {
        self.report.proof = match prover.new_tests_on_old_source().await {
            Proof::NotApplicable(_) => None,
            Proof::Proved(_) => Some(TestProof::Proved),
            Proof::CouldNotProve(why) => {
                self.could_not_prove("that the tests notice the change", &why);
                Some(TestProof::CouldNotProve)
            }
            Proof::Unproved => {
                let edited = || change.diff.files().iter().filter(|f| !f.hunks.is_empty());
                let test = edited().find(|file| is_test_file(&file.path));
                if let Some(file) = test.or_else(|| edited().next()) {
                    let message = "the new tests also pass on the old source, so they prove \
                                   nothing about this change; add one that fails without it";
                    checked.raise(UNPROVED, message.into(), first_added_line(change, file));
                }
                Some(TestProof::Unproved)
            }
        };
    }

    async fn probe(&mut self, change: &Change, prover: &Prover<'_>, checked: &mut Checked) {
        let probes = match prover.probe_hunks(MOST_PROBES).await {
            Ok(probes) => probes,
            Err(why) => {
                return self.could_not_prove("which hunks the tests notice", &why.to_string());
            }
        };
        self.report.probes = Some(HunkProbes {
            probed: probes.probed,
            unnoticed: probes.unnoticed.len(),
            left_out: probes.left_out,
        });
        for probe in &probes.unnoticed {
            let path = change.relative(&probe.path);
            self.unnoticed += &format!("{path}\n{}\n", probe.patch.trim_end());
            let message = "no test fails when this hunk is undone".to_owned();
            checked.raise(UNNOTICED, message, quote_hunk(path, probe));
        }
    }

    fn could_not_prove(&mut self, what: &str, why: &str) {
        let why = why.trim_start_matches("could not prove: ");
        let note = format!("could not prove {what}: {why}");
        self.report.could_not_prove.push(note);
    }
}

fn quote_hunk(path: &str, probe: &Probe) -> Evidence {
    let side = |sign| {
        let lines = probe
            .patch
            .lines()
            .filter_map(|line| line.strip_prefix(sign));
        Vec::from_iter(lines.take(QUOTED_LINES)).join("\n")
    };
    let (added, place) = (side('+'), Location::new(path, Some(probe.line)));
    let removed = added.is_empty();
    let mut evidence = Evidence::file_quote(place, if removed { side('-') } else { added });
    evidence.removed = removed;
    evidence
}
