//! Where the receipts of calls wait until their results are on record.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use dr_roadmap::TaskId;
use dr_store::{Disk, StoreError};
use serde::{Deserialize, Serialize};

use super::docket::Key;
use super::exchange::Exchange;
use crate::{Project, layout};

const RECEIPT: &str = ".receipt";
const TICKET: &str = ".ticket";
const TRIAL: &str = "trial-";

/// The claims of an adversary call, written before it, since its receipt means nothing alone.
#[derive(Serialize, Deserialize)]
struct Ticket {
    version: u32,
    claims: Vec<Key>,
}

pub(crate) struct Inbox {
    root: PathBuf,
    folder: PathBuf,
    disk: Arc<dyn Disk>,
    /// The calls that an earlier run left receipts for.
    receipts: HashSet<String>,
    /// The adversary calls among those, by name.
    hearings: Vec<(String, Vec<Key>)>,
}

impl Inbox {
    /// Keeps what an earlier run finished and did not record, and clears the rest away.
    pub(super) fn open(project: &Project, disk: Arc<dyn Disk>) -> Result<Self, StoreError> {
        let mut inbox = Self {
            root: project.root().path().to_owned(),
            folder: project.root().resolve(layout::INBOX)?,
            disk,
            receipts: HashSet::new(),
            hearings: Vec::new(),
        };
        let files = fs::read_dir(&inbox.folder).into_iter().flatten();
        let mut files: Vec<_> = files
            .filter_map(|file| file.ok()?.file_name().into_string().ok())
            .collect();
        files.sort();
        for file in &files {
            if let Some(name) = file.strip_suffix(TICKET) {
                inbox.sort_ticket(name);
            } else if let Some(name) = file.strip_suffix(RECEIPT) {
                inbox.sort_receipt(name, project);
            }
        }
        Ok(inbox)
    }

    /// The call for `task`, whose output is merged into `output`.
    pub(super) fn task(&mut self, task: &TaskId, output: &str, subject: String) -> Exchange {
        let temp = layout::temp_output(output, task);
        let extension = temp.rsplit('.').next().unwrap_or_default();
        let kept = |attempt| {
            self.root.join(format!(
                "{}/{task}.attempt-{attempt}.{extension}",
                layout::FAILED
            ))
        };
        Exchange {
            subject,
            refused: Some([kept(1), kept(2)]),
            ..self.exchange(task.as_str(), self.root.join(temp))
        }
    }

    /// A call that tries `task` again to the side, and leaves no trace in `data/`.
    pub(super) fn trial(&mut self, task: &TaskId) -> Exchange {
        let name = format!("{TRIAL}{task}");
        self.exchange(&name, self.trial_output(&name))
    }

    /// Whether a call that an earlier run finished was about this claim.
    pub(super) fn was_heard(&self, claim: &Key) -> bool {
        self.hearings.iter().any(|(_, keys)| keys.contains(claim))
    }

    pub(super) fn take_hearings(&mut self) -> Vec<(String, Vec<Key>)> {
        std::mem::take(&mut self.hearings)
    }

    /// Writes the ticket of a new adversary call, and gives the call's name.
    pub(super) fn book_hearing(
        &self,
        claims: Vec<Key>,
        attempt: u32,
    ) -> Result<String, StoreError> {
        let bytes = serde_json::to_vec(&Ticket { version: 1, claims }).unwrap_or_default();
        let digest: String = dr_store::digest(&bytes).chars().take(12).collect();
        let name = format!("adversary.{digest}-{attempt}");
        let path = self.ticket(&name);
        self.disk
            .create(&path, &bytes, None)
            .map_err(StoreError::io("write", &path))?;
        Ok(name)
    }

    pub(super) fn hearing(&mut self, name: &str) -> Exchange {
        let [output, ..] = self.hearing_files(name);
        self.exchange(name, output)
    }

    /// The output, receipt and ticket of an adversary call, in the order to remove them.
    pub(super) fn hearing_files(&self, name: &str) -> [PathBuf; 3] {
        let output = self.root.join(format!("{}/{name}.tmp.json", layout::DATA));
        [output, self.receipt(name), self.ticket(name)]
    }

    pub(super) fn discard(&self, files: impl IntoIterator<Item = PathBuf>) {
        let _ = files
            .into_iter()
            .try_for_each(|file| self.disk.remove(&file));
    }

    fn exchange(&mut self, name: &str, output: PathBuf) -> Exchange {
        // An agent cannot be counted on to make the folder. If we cannot, its reply may still do.
        let _ = output.parent().map(fs::create_dir_all);
        Exchange {
            disk: self.disk.clone(),
            output,
            receipt: self.receipt(name),
            subject: name.to_owned(),
            resumes: self.receipts.remove(name),
            may_ask_twice: true,
            refused: None,
        }
    }

    fn sort_ticket(&mut self, name: &str) {
        let ticket = fs::read(self.ticket(name))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        match ticket {
            Some(Ticket { version: 1, claims }) if self.receipt(name).exists() => {
                self.receipts.insert(name.to_owned());
                self.hearings.push((name.to_owned(), claims));
            }
            _ => self.discard(self.hearing_files(name)),
        }
    }

    fn sort_receipt(&mut self, name: &str, project: &Project) {
        let task = name.parse().ok().and_then(|id| project.task(&id));
        match task.and_then(|task| Some((task, task.output.as_ref()?))) {
            Some((task, _)) if task.is_open() => drop(self.receipts.insert(name.to_owned())),
            Some((task, output)) => {
                self.discard([
                    self.root.join(layout::temp_output(output, &task.id)),
                    self.receipt(name),
                ]);
            }
            None if self.ticket(name).exists() => {}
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

    fn ticket(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{TICKET}"))
    }
}
