//! Where the receipts of calls wait until their results are on record.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use dr_roadmap::TaskId;
use dr_store::{Disk, StoreError};
use dr_text::Redactor;
use serde::{Deserialize, Serialize};

use super::pending_claims::ClaimKey;
use super::resumable_call::ResumableCall;
use crate::{Project, layout};

const RECEIPT: &str = ".receipt";
const SENT_CLAIMS: &str = ".ticket";
const TRIAL: &str = "trial-";

/// The claims of an adversary call, written before it, since its receipt means nothing alone.
#[derive(Serialize, Deserialize)]
struct SentClaims {
    version: u32,
    claims: Vec<ClaimKey>,
}

/// The folder of receipts. It names each call, and says which ones a killed run had finished.
pub(crate) struct Receipts {
    root: PathBuf,
    folder: PathBuf,
    disk: Arc<dyn Disk>,
    pub(super) redactor: Arc<Redactor>,
    /// The calls that an earlier run left receipts for.
    left: HashSet<String>,
    /// The adversary calls among those, by name.
    adversary_calls: Vec<(String, Vec<ClaimKey>)>,
}

impl Receipts {
    /// Keeps what an earlier run finished and did not record, and clears the rest away.
    pub(super) fn open(project: &Project, disk: Arc<dyn Disk>) -> Result<Self, StoreError> {
        let mut receipts = Self {
            root: project.root().path().to_owned(),
            folder: project.root().resolve(layout::INBOX)?,
            disk,
            redactor: Arc::new(dr_agent::redactor_for(project.root().path())),
            left: HashSet::new(),
            adversary_calls: Vec::new(),
        };
        let files = fs::read_dir(&receipts.folder).into_iter().flatten();
        let mut files: Vec<_> = files
            .filter_map(|file| file.ok()?.file_name().into_string().ok())
            .collect();
        files.sort();
        for file in &files {
            if let Some(name) = file.strip_suffix(SENT_CLAIMS) {
                receipts.check_sent_claims(name);
            } else if let Some(name) = file.strip_suffix(RECEIPT) {
                receipts.check_receipt(name, project);
            }
        }
        Ok(receipts)
    }

    /// The call for `task`, whose output is merged into `output`.
    pub(super) fn task(&mut self, task: &TaskId, output: &str, subject: String) -> ResumableCall {
        let temp = layout::temp_output(output, task);
        let extension = temp.rsplit('.').next().unwrap_or_default();
        let kept = |attempt| {
            self.root.join(format!(
                "{}/{task}.attempt-{attempt}.{extension}",
                layout::FAILED
            ))
        };
        ResumableCall {
            subject,
            refused: Some([kept(1), kept(2)]),
            ..self.call(task.as_str(), self.root.join(temp))
        }
    }

    /// A call that tries `task` again to the side, and leaves no trace in `data/`.
    pub(super) fn trial(&mut self, task: &TaskId) -> ResumableCall {
        let name = format!("{TRIAL}{task}");
        self.call(&name, self.trial_output(&name))
    }

    /// Whether a call that an earlier run finished was about this claim.
    pub(super) fn was_answered(&self, claim: &ClaimKey) -> bool {
        self.adversary_calls
            .iter()
            .any(|(_, keys)| keys.contains(claim))
    }

    pub(super) fn take_adversary_calls(&mut self) -> Vec<(String, Vec<ClaimKey>)> {
        std::mem::take(&mut self.adversary_calls)
    }

    /// Writes the claims of a new adversary call, and gives the call's name.
    pub(super) fn begin_adversary_call(
        &self,
        claims: Vec<ClaimKey>,
        attempt: u32,
    ) -> Result<String, StoreError> {
        let bytes = serde_json::to_vec(&SentClaims { version: 1, claims }).unwrap_or_default();
        let digest: String = dr_store::digest(&bytes).chars().take(12).collect();
        let name = format!("adversary.{digest}-{attempt}");
        let path = self.sent_claims(&name);
        self.disk
            .create(&path, &bytes, None)
            .map_err(StoreError::io("write", &path))?;
        Ok(name)
    }

    pub(super) fn adversary_call(&mut self, name: &str) -> ResumableCall {
        let [output, ..] = self.adversary_call_files(name);
        self.call(name, output)
    }

    /// The output, receipt and claims of an adversary call, in the order to remove them.
    pub(super) fn adversary_call_files(&self, name: &str) -> [PathBuf; 3] {
        let output = self.root.join(format!("{}/{name}.tmp.json", layout::DATA));
        [output, self.receipt(name), self.sent_claims(name)]
    }

    pub(super) fn discard(&self, files: impl IntoIterator<Item = PathBuf>) {
        let _ = files
            .into_iter()
            .try_for_each(|file| self.disk.remove(&file));
    }

    fn call(&mut self, name: &str, output: PathBuf) -> ResumableCall {
        // An agent cannot be counted on to make the folder. If we cannot, the call will say so.
        let _ = output.parent().map(fs::create_dir_all);
        ResumableCall {
            disk: self.disk.clone(),
            redactor: self.redactor.clone(),
            output,
            receipt: self.receipt(name),
            subject: name.to_owned(),
            resumes: self.left.remove(name),
            may_ask_twice: true,
            refused: None,
        }
    }

    fn check_sent_claims(&mut self, name: &str) {
        let sent = fs::read(self.sent_claims(name))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        match sent {
            Some(SentClaims { version: 1, claims }) if self.receipt(name).exists() => {
                self.left.insert(name.to_owned());
                self.adversary_calls.push((name.to_owned(), claims));
            }
            _ => self.discard(self.adversary_call_files(name)),
        }
    }

    fn check_receipt(&mut self, name: &str, project: &Project) {
        let task = name.parse().ok().and_then(|id| project.task(&id));
        match task.and_then(|task| Some((task, task.output.as_ref()?))) {
            Some((task, _)) if task.is_open() => drop(self.left.insert(name.to_owned())),
            Some((task, output)) => {
                self.discard([
                    self.root.join(layout::temp_output(output, &task.id)),
                    self.receipt(name),
                ]);
            }
            None if self.sent_claims(name).exists() => {}
            None => self.discard([self.trial_output(name), self.receipt(name)]),
        }
    }

    fn trial_output(&self, name: &str) -> PathBuf {
        self.root
            .join(format!("{}/trials/{name}.tmp.json", layout::STATE))
    }

    fn receipt(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{RECEIPT}"))
    }

    fn sent_claims(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{SENT_CLAIMS}"))
    }
}
