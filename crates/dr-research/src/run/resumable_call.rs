//! Asking a role for output, and once more if that is refused, without ever paying twice.
//!
//! A receipt is written the moment a call ends. A run that finds one left by a killed run checks
//! that output instead of calling again. Output with no receipt may be half done, and is dropped.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::{Answer, Halt, Reply};
use dr_store::{Disk, StoreError, TEXT_LIMIT, Text};
use dr_text::Redactor;
use serde::{Deserialize, Serialize};

use super::call_output::CallOutput;
use crate::Correction;

const RECEIPT_VERSION: u32 = 1;
/// How much of refused output is shown back to its author.
const QUOTED_OUTPUT_CHARS: usize = 50_000;

/// One line of a receipt file. The last one counts.
#[derive(Debug, Serialize, Deserialize)]
struct Receipt<A> {
    version: u32,
    /// What was asked. A receipt for anything else is stale.
    subject: String,
    #[serde(flatten)]
    attempt: A,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Attempt {
    /// Set from the second attempt on.
    correction: Option<Correction>,
    /// Absent while that attempt is in flight.
    answer: Option<Answer>,
    /// The first attempt's output, if it passed and was only asked to be better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    passed: Option<String>,
    /// Whether the call wrote its output file. If that is gone since, so is the answer.
    #[serde(default)]
    wrote_file: bool,
}

impl Attempt {
    /// The second one, which is to put `problem` right.
    fn after(first: &CallOutput, problem: String) -> Self {
        let output = dr_text::truncate(first.text(), QUOTED_OUTPUT_CHARS).into_owned();
        Self {
            correction: Some(Correction { problem, output }),
            ..Self::default()
        }
    }
}

/// One request to a role, with its second attempt, and the files by which it outlives a kill.
pub(crate) struct ResumableCall {
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) redactor: Arc<Redactor>,
    pub(crate) output: PathBuf,
    pub(crate) receipt: PathBuf,
    pub(crate) subject: String,
    /// Whether the receipt was there when the run began. A later one is not ours.
    pub(crate) resumes: bool,
    pub(crate) may_ask_twice: bool,
    /// Where to keep the first and the second refused output.
    pub(crate) refused: Option<[PathBuf; 2]>,
}

/// Why a call has no result. What it has done so far is kept for the next run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unfinished {
    #[error(transparent)]
    Halted(#[from] Halt),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Only a role can have panicked, and its author should hear of it.
pub(crate) fn pass_on_panic(error: tokio::task::JoinError) -> ! {
    std::panic::resume_unwind(error.try_into_panic().unwrap_or(Box::new(())))
}

/// What passed its check, or why nothing did.
pub(crate) struct CallResult<T> {
    pub(crate) result: Result<T, String>,
    pub(crate) asked_twice: bool,
    /// What the last call left behind.
    pub(crate) output: CallOutput,
}

impl ResumableCall {
    pub(crate) async fn run<T, Asking>(
        &self,
        ask: impl Fn(Option<Correction>) -> Asking,
        check: impl Fn(&CallOutput) -> Result<T, String>,
    ) -> Result<CallResult<T>, Unfinished>
    where
        Asking: Future<Output = Result<Answer, Halt>>,
    {
        self.run_from(self.recall().unwrap_or_default(), false, ask, check)
            .await
    }

    /// Spends the second attempt on output that `passed` despite a `problem`. If that attempt fails,
    /// the first output stands.
    pub(crate) async fn run_again<T, Asking>(
        &self,
        passed: CallOutput,
        problem: String,
        ask: impl Fn(Option<Correction>) -> Asking,
        check: impl Fn(&CallOutput) -> Result<T, String>,
    ) -> Result<CallResult<T>, Unfinished>
    where
        Asking: Future<Output = Result<Answer, Halt>>,
    {
        let attempt = Attempt {
            passed: Some(passed.text().to_owned()),
            ..Attempt::after(&passed, problem)
        };
        drop(passed);
        self.note(&mut true, &attempt)?;
        self.run_from(attempt, true, ask, check).await
    }

    async fn run_from<T, Asking>(
        &self,
        mut attempt: Attempt,
        mut is_begun: bool,
        ask: impl Fn(Option<Correction>) -> Asking,
        check: impl Fn(&CallOutput) -> Result<T, String>,
    ) -> Result<CallResult<T>, Unfinished>
    where
        Asking: Future<Output = Result<Answer, Halt>>,
    {
        loop {
            if attempt.answer.is_none() {
                self.clear_output();
                self.probe_folder()?;
                let answer = ask(attempt.correction.clone()).await;
                attempt.answer = Some(answer.inspect_err(|_| self.clear_output())?);
                attempt.wrote_file = self.output.is_file();
                self.note(&mut is_begun, &attempt)?;
            }
            let no_reply = || Answer::Reply(Reply::new(""));
            let output = CallOutput {
                answer: attempt.answer.take().unwrap_or_else(no_reply),
                file: self.read_output(),
            };
            let asked_twice = attempt.correction.is_some();
            let ended = |result, output| {
                Ok(CallResult {
                    result,
                    asked_twice,
                    output,
                })
            };
            let problem = match self.check_size().and_then(|()| check(&output)) {
                Ok(value) => return ended(Ok(value), output),
                Err(problem) => problem,
            };
            if let Some(passed) = attempt.passed {
                let output = CallOutput {
                    answer: no_reply(),
                    file: Some(passed),
                };
                return ended(check(&output), output);
            }
            self.probe_folder()
                .inspect_err(|_| drop(self.disk.remove(&self.receipt)))?;
            if let Some(paths) = self.refused.as_ref().filter(|_| !output.text().is_empty()) {
                let kept = self.redactor.redact(output.text());
                let _ = self
                    .disk
                    .create(&paths[usize::from(asked_twice)], kept.as_bytes(), None);
            }
            if asked_twice || !self.may_ask_twice || !matches!(output.answer, Answer::Reply(_)) {
                return ended(Err(output.explain(problem)), output);
            }
            attempt = Attempt::after(&output, problem);
            self.note(&mut is_begun, &attempt)?;
        }
    }

    /// The files to remove once the result is on record. The receipt goes last, as it is how the
    /// next run finds what a crash left.
    pub(crate) fn into_leftovers(self) -> [PathBuf; 2] {
        [self.output, self.receipt]
    }

    fn recall(&self) -> Option<Attempt> {
        let bytes = self.resumes.then(|| fs::read(&self.receipt))?.ok()?;
        let mut attempt = Attempt::default();
        let mut is_torn = bytes.is_empty();
        for line in serde_json::Deserializer::from_slice(&bytes).into_iter::<Receipt<Attempt>>() {
            match line {
                Ok(line) if line.version != RECEIPT_VERSION || line.subject != self.subject => {
                    return None;
                }
                Ok(line) => attempt = line.attempt,
                Err(_) => is_torn = true,
            }
        }
        if attempt.wrote_file && !self.output.is_file() {
            attempt.answer = None;
        }
        // A line that a crash or a full disk cut short still shows that the call had ended.
        if is_torn && self.output.is_file() {
            attempt
                .answer
                .get_or_insert_with(|| Answer::Reply(Reply::new("")));
        }
        Some(attempt)
    }

    fn note(&self, is_begun: &mut bool, attempt: &Attempt) -> Result<(), StoreError> {
        let receipt = Receipt {
            version: RECEIPT_VERSION,
            subject: self.subject.clone(),
            attempt,
        };
        let line = serde_json::to_string(&receipt).unwrap_or_default() + "\n";
        let written = match std::mem::replace(is_begun, true) {
            true => self.disk.append(&self.receipt, line.as_bytes()),
            false => self.disk.create(&self.receipt, line.as_bytes(), None),
        };
        written.map_err(StoreError::io("write", &self.receipt))
    }

    /// A read-only folder or a full disk must stop the run, and not fail one task after another.
    fn probe_folder(&self) -> Result<(), StoreError> {
        let folder = self.output.parent().unwrap_or(&self.output);
        let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(b"probe"));
        written.map_err(StoreError::io("write in", folder))
    }

    fn clear_output(&self) {
        match fs::symlink_metadata(&self.output) {
            Ok(found) if found.is_dir() => drop(fs::remove_dir_all(&self.output)),
            Ok(_) => drop(fs::remove_file(&self.output)),
            Err(_) => {}
        }
    }

    /// A file that is too large to read must not pass for absent, or the reply would stand in.
    fn check_size(&self) -> Result<(), String> {
        match fs::symlink_metadata(&self.output) {
            Ok(file) if file.len() > TEXT_LIMIT => Err(format!(
                "the output file is larger than the limit of {} MiB; write less",
                TEXT_LIMIT >> 20
            )),
            _ => Ok(()),
        }
    }

    /// A link could pass off another task's work, and a blank file says nothing.
    fn read_output(&self) -> Option<String> {
        if !fs::symlink_metadata(&self.output).ok()?.is_file() {
            self.clear_output();
            return None;
        }
        let text = match Text::read(&self.output, TEXT_LIMIT) {
            Ok(text) => String::from(&*text?),
            Err(_) => {
                let bytes = dr_store::read_bytes(&self.output, TEXT_LIMIT).ok()??;
                String::from_utf8_lossy(&bytes).replace('\0', "\u{FFFD}")
            }
        };
        Some(text).filter(|text| !text.trim().is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_reply_does_not_stand_in_for_a_file_that_is_too_large() {
        let folder = tempfile::tempdir().unwrap();
        let call = ResumableCall {
            disk: Arc::new(dr_store::OsDisk),
            redactor: Arc::default(),
            output: folder.path().join("output.json"),
            receipt: folder.path().join("receipt"),
            subject: "P1.01".into(),
            resumes: false,
            may_ask_twice: false,
            refused: None,
        };
        let ask = |_| async {
            let file = fs::File::create(&call.output).unwrap();
            file.set_len(TEXT_LIMIT + 1).unwrap();
            Ok(Answer::Reply(Reply::new("[]")))
        };
        let concluded = call.run(ask, |output| output.json(|_| true));
        let problem = concluded.await.unwrap().result.unwrap_err();
        assert!(problem.contains("limit of 16 MiB"), "{problem}");
    }
}
