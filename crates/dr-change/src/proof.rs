//! Whether tests prove anything about a change.
//!
//! A [`Prover`] runs the test command on variants of the change: without it, with only its tests,
//! and with one hunk undone at a time. Each runs in a [`ScratchCopy`], so the work is never edited.
//! A copy can mislead, so a failure counts only if the whole change passes there, and a pass only if
//! broken source fails there. Otherwise the answer is "could not prove".

mod new_tests;
mod variant;

use std::path::{Path, PathBuf};

use dr_process::Interrupt;

use self::variant::Variant;
use crate::change::{Change, FileChange};
use crate::runner::{Outcome, TestCommand, TestRun};
use crate::scratch_copy::{CopyError, ScratchCopy};

/// How the tests did before a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Before {
    /// They failed then too, like this.
    Failed(TestRun),
    /// They passed, so the change broke them.
    Passed,
    /// It cannot be told, for this reason.
    Unknown(String),
}

/// Whether a change's tests would have caught its absence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proof {
    /// There is nothing to prove, for this reason.
    NotApplicable(&'static str),
    /// They fail on the old source, like this.
    Proved(TestRun),
    /// They pass on the old source too.
    Unproved,
    /// It cannot be told, for this reason.
    CouldNotProve(String),
}

/// Why runs in a copy say nothing about the change.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CouldNotProve(String);

impl From<CopyError> for CouldNotProve {
    fn from(error: CopyError) -> Self {
        Self(error.to_string())
    }
}

/// What undoing each hunk of source showed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probes {
    /// How many hunks were undone.
    pub probed: usize,
    /// How many were not, for the limit.
    pub left_out: usize,
    /// Those without which the tests still pass.
    pub unnoticed: Vec<Probe>,
}

/// A hunk that no test notices.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// Its file.
    pub path: String,
    /// Where it starts in the new text.
    pub line: usize,
    /// Its lines as in a unified diff, without secrets.
    pub patch: String,
}

/// Runs a test command on variants of a change.
#[derive(Debug, Clone)]
#[must_use]
pub struct Prover<'a> {
    change: &'a Change,
    tests: &'a TestCommand,
    interrupt: &'a Interrupt,
    folder: PathBuf,
}

impl<'a> Prover<'a> {
    /// Runs `tests` at the top of each copy.
    pub fn new(change: &'a Change, tests: &'a TestCommand, interrupt: &'a Interrupt) -> Self {
        Self {
            change,
            tests,
            interrupt,
            folder: PathBuf::new(),
        }
    }

    /// Runs the tests in this folder of the repository instead.
    pub fn folder(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        self.folder = folder
            .strip_prefix(self.change.git().root())
            .unwrap_or(folder)
            .to_owned();
        self
    }

    /// Whether tests that fail after the change failed before it. It takes one run.
    pub async fn failed_before(&self) -> Before {
        let answer = async {
            let copy = ScratchCopy::of_old(self.change)?;
            let names_new_tests =
                new_tests::are_named(self.tests.script(), self.change, copy.root());
            let run = self.run(&copy).await?;
            match run.outcome() {
                Outcome::Passed => Ok(Before::Passed),
                Outcome::Failed if names_new_tests => Err(CouldNotProve(
                    "the test command names tests that the change adds".into(),
                )),
                Outcome::Failed if !copy.is_partial && run.sandbox_hint.is_none() => {
                    Ok(Before::Failed(run))
                }
                Outcome::Failed => Err(CouldNotProve(format!(
                    "the tests may need more than a scratch copy offers: {}",
                    run.tail(1)
                ))),
                _ => Err(CouldNotProve(format!(
                    "before the change, the test command {}",
                    run.ending
                ))),
            }
        };
        answer
            .await
            .unwrap_or_else(|CouldNotProve(why)| Before::Unknown(why))
    }

    /// Whether tests that pass after the change fail on the source as it was. It takes two runs.
    pub async fn new_tests_on_old_source(&self) -> Proof {
        let files = self.change.files();
        if !files.iter().any(FileChange::changes_tests) {
            return Proof::NotApplicable("no test changed");
        }
        if !files.iter().any(FileChange::changes_source) {
            return Proof::NotApplicable("no source changed");
        }
        if !files.iter().any(variant::has_tests_for_old_source) {
            return Proof::NotApplicable("the new tests are inside the new source");
        }
        let answer = async {
            let copy = ScratchCopy::of_new(self.change)?;
            let run = self
                .run_variant(&copy, &Variant::old_source(self.change)?)
                .await?;
            if run.outcome() == Outcome::Passed {
                self.require_source_to_matter(&copy).await?;
                return Ok(Proof::Unproved);
            }
            self.require_pass(&copy).await?;
            Ok(Proof::Proved(run))
        };
        answer
            .await
            .unwrap_or_else(|CouldNotProve(why)| Proof::CouldNotProve(why))
    }

    /// Undoes each hunk of source in turn, up to `most`, and gives those that no test notices.
    /// Hunks of comments, docs and annotations are passed over.
    ///
    /// # Errors
    ///
    /// If the tests fail in a copy, or do not run the copy's source.
    pub async fn probe_hunks(&self, most: usize) -> Result<Probes, CouldNotProve> {
        let (undone, left_out) = variant::undone_hunks(self.change, most);
        let mut probes = Probes {
            probed: undone.len(),
            left_out,
            unnoticed: Vec::new(),
        };
        if undone.is_empty() {
            return Ok(probes);
        }
        let copy = ScratchCopy::of_new(self.change)?;
        self.require_pass(&copy).await?;
        for (file, hunks, variant) in undone {
            if self.run_variant(&copy, &variant).await?.outcome() == Outcome::Passed {
                probes.unnoticed.push(Probe {
                    path: file.path.clone(),
                    line: hunks.first().map_or(1, |hunk| hunk.new.start),
                    patch: self.tests.redact(&file.patch_of(hunks)),
                });
            }
        }

        if probes.unnoticed.len() == probes.probed {
            self.require_source_to_matter(&copy).await?;
        }
        Ok(probes)
    }

    /// Whether the tests notice when the changed source, and the source beside it, is broken in a
    /// copy. If not, they import it from somewhere else, or not at all.
    ///
    /// # Errors
    ///
    /// If the tests fail in a copy, or no source changed.
    pub async fn runs_changed_source(&self) -> Result<bool, CouldNotProve> {
        if !self.change.files().iter().any(FileChange::changes_source) {
            return Err(CouldNotProve("no source changed".into()));
        }
        let copy = ScratchCopy::of_new(self.change)?;
        self.require_pass(&copy).await?;
        self.notices_broken_source(&copy).await
    }

    async fn notices_broken_source(&self, copy: &ScratchCopy) -> Result<bool, CouldNotProve> {
        let broken = Variant::broken_source(self.change, copy.root());
        Ok(self.run_variant(copy, &broken).await?.outcome() != Outcome::Passed)
    }

    async fn require_source_to_matter(&self, copy: &ScratchCopy) -> Result<(), CouldNotProve> {
        let why = "the tests pass even when the changed source is broken, so they run it from somewhere else, or not at all";
        match self.notices_broken_source(copy).await? {
            true => Ok(()),
            false => Err(CouldNotProve(why.into())),
        }
    }

    async fn require_pass(&self, copy: &ScratchCopy) -> Result<(), CouldNotProve> {
        let run = self.run(copy).await?;
        if run.outcome() == Outcome::Passed {
            return Ok(());
        }
        let why = format!(
            "in a scratch copy of the change, the test command {}: {}",
            run.ending,
            run.tail(1)
        );
        Err(CouldNotProve(why.trim_end_matches([':', ' ']).to_owned()))
    }

    async fn run_variant(
        &self,
        copy: &ScratchCopy,
        variant: &Variant,
    ) -> Result<TestRun, CouldNotProve> {
        let way_back = variant.apply(copy.root()).map_err(CopyError::from)?;
        let run = self.run(copy).await;
        way_back.apply(copy.root()).map_err(CopyError::from)?;
        run
    }

    async fn run(&self, copy: &ScratchCopy) -> Result<TestRun, CouldNotProve> {
        let tests = self
            .tests
            .confined_to(self.change.git().root(), copy.root());
        match tests
            .run(copy.root().join(&self.folder), self.interrupt)
            .await
        {
            Ok(run) if run.outcome() == Outcome::Interrupted => {
                Err(CouldNotProve("it was interrupted".into()))
            }
            Ok(run) => Ok(run),
            Err(error) => Err(CouldNotProve(format!(
                "could not run the test command: {error}"
            ))),
        }
    }
}
