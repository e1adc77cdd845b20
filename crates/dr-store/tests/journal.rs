//! Exactly once, whichever step fails.
#![cfg(test)]

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use dr_store::testing::{Fault, FaultyDisk};
use dr_store::{Disk, Edit, EditError, Journal, OsDisk, Progress, Root, StoreError};
use serde::{Deserialize, Serialize};

/// Not idempotent, so applying it twice shows.
#[derive(Debug, Serialize, Deserialize)]
struct Append(String, String);

impl Edit for Append {
    fn file(&self) -> &str {
        &self.0
    }

    fn apply(edits: &[&Self], content: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, EditError> {
        let mut content = content.unwrap_or_default();
        if content == b"corrupt" {
            return Err("it is corrupt".into());
        }
        content.extend(edits.iter().flat_map(|edit| edit.1.bytes()));
        Ok(Some(content))
    }
}

fn to_both(text: &str) -> Vec<Append> {
    ["a", "sub/b"]
        .map(|file| Append(file.into(), text.into()))
        .into()
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn create(&self, disk: Arc<dyn Disk>) -> Result<Journal<Append>, StoreError> {
        Journal::create(&Root::new(&self.0)?, &self.path("journal"), disk)
    }

    fn recover(&self, disk: Arc<dyn Disk>) -> Result<bool, StoreError> {
        Journal::<Append>::recover(&Root::new(&self.0)?, &self.path("journal"), disk)
    }

    /// Returns the transactions that were acknowledged.
    fn work(&self, disk: Arc<dyn Disk>) -> String {
        let mut recorded = String::new();
        let _ = self.create(disk).and_then(|mut journal| {
            for text in ["1", "2", "3"] {
                journal.record(to_both(text))?;
                recorded += text;
                if text == "2" {
                    journal.flush()?;
                }
            }
            journal.close()
        });
        recorded
    }
}

fn every_fault() -> impl Iterator<Item = (Fault, usize)> {
    let disk = Arc::new(FaultyDisk::healthy());
    assert_eq!(Folder::new().work(disk.clone()), "123");
    let steps = disk.steps().len();
    [Fault::Crash, Fault::TornCrash, Fault::FullDisk]
        .into_iter()
        .flat_map(move |fault| (0..steps).map(move |at| (fault, at)))
}

fn assert_exactly_once(a: &str, b: &str, recorded: &str, case: impl std::fmt::Debug) {
    assert_eq!(a, b, "{case:?}");
    assert!(
        a.starts_with(recorded) && "123".starts_with(a),
        "{case:?}: {a} after {recorded}"
    );
}

#[test]
fn every_step_may_fail_and_so_may_every_step_of_the_recovery() {
    for (fault, at) in every_fault() {
        for again in 0.. {
            let folder = Folder::new();
            let recorded = folder.work(Arc::new(FaultyDisk::new(fault, at)));
            let first_try = folder.recover(Arc::new(FaultyDisk::new(fault, again)));
            folder.recover(Arc::new(FaultyDisk::healthy())).unwrap();
            assert_exactly_once(
                &folder.read("a"),
                &folder.read("sub/b"),
                &recorded,
                (fault, at, again),
            );
            if first_try.is_ok() {
                break;
            }
        }
    }
}

#[test]
fn an_edit_made_between_the_crash_and_the_recovery_survives() {
    for (fault, at) in every_fault() {
        let folder = Folder::new();
        let recorded = folder.work(Arc::new(FaultyDisk::new(fault, at)));
        fs::write(folder.path("a"), format!("mine {}", folder.read("a"))).unwrap();
        folder.recover(Arc::new(FaultyDisk::healthy())).unwrap();
        let a = folder.read("a");
        assert_exactly_once(
            a.strip_prefix("mine ").unwrap(),
            &folder.read("sub/b"),
            &recorded,
            (fault, at),
        );
    }
}

#[test]
fn one_corrupt_file_holds_back_all_until_it_is_mended() {
    let folder = Folder::new();
    OsDisk
        .create(&folder.path("sub/b"), b"corrupt", None)
        .unwrap();
    let mut journal = folder.create(Arc::new(OsDisk)).unwrap();
    journal.record(to_both("1")).unwrap();
    assert_eq!(
        journal.close().unwrap_err().to_string(),
        "could not update sub/b: it is corrupt"
    );
    assert!(!folder.path("a").exists() && !folder.path(".a.dr-new").exists());

    fs::write(folder.path("sub/b"), "").unwrap();
    assert!(folder.recover(Arc::new(OsDisk)).unwrap());
    assert_eq!([folder.read("a"), folder.read("sub/b")], ["1", "1"]);
}

#[test]
fn a_journal_deleted_mid_run_is_written_again() {
    let folder = Folder::new();
    let mut journal = folder.create(Arc::new(OsDisk)).unwrap();
    journal.record(to_both("1")).unwrap();
    fs::remove_file(folder.path("journal")).unwrap();
    journal.record(to_both("2")).unwrap();
    drop(journal);
    folder.recover(Arc::new(OsDisk)).unwrap();
    assert_eq!(folder.read("a"), "12");
}

#[test]
fn a_journal_that_we_cannot_follow_is_refused_and_kept() {
    for (content, complaint) in [
        ("{\"version\":2}\n", "has version 2"),
        (
            "{\"version\":1}\nnonsense\n\"flushed\"\n",
            "is damaged at line 2",
        ),
        (
            "{\"version\":1}\n{\"edits\":[[\"../a\",\"1\"]]}\n",
            "outside the project",
        ),
    ] {
        let folder = Folder::new();
        fs::write(folder.path("journal"), content).unwrap();
        let error = folder.recover(Arc::new(OsDisk)).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
        assert_eq!(folder.read("journal"), content);
    }
}

#[test]
fn a_change_written_in_place_lands_once_whichever_step_fails() {
    let old = "0".repeat(100);
    for fault in [Fault::Crash, Fault::TornCrash, Fault::FullDisk] {
        for at in 0.. {
            let folder = Folder::new();
            fs::write(folder.path("a"), &old).unwrap();
            let disk = Arc::new(FaultyDisk::new(fault, at));
            let mut expected = vec![old.clone(), format!("{old}12345678")];
            let done = folder.create(disk.clone()).and_then(|mut journal| {
                journal.record(vec![Append("a".into(), "12345678".into())])?;
                expected.remove(0);
                journal.flush_in_place()?;
                assert_eq!(journal.bytes_rewritten(), 0);
                journal.close()
            });
            folder.recover(Arc::new(FaultyDisk::healthy())).unwrap();
            assert!(expected.contains(&folder.read("a")), "{fault:?} at {at}");
            if done.is_ok() {
                assert!(disk.steps().iter().any(|step| step.action == "overwrite"));
                break;
            }
        }
    }
}

#[test]
fn a_file_with_a_second_name_is_replaced_and_never_written_into() {
    let folder = Folder::new();
    fs::write(folder.path("a"), "0".repeat(100)).unwrap();
    fs::hard_link(folder.path("a"), folder.path("backup")).unwrap();
    let mut journal = folder.create(Arc::new(FaultyDisk::healthy())).unwrap();
    journal.record(to_both("1")).unwrap();
    journal.flush_in_place().unwrap();
    assert_eq!(
        [folder.read("a").len(), folder.read("backup").len()],
        [101, 100]
    );
}

#[test]
fn recovery_says_how_far_each_edit_got() {
    let folder = Folder::new();
    let mut journal = folder.create(Arc::new(FaultyDisk::healthy())).unwrap();
    journal.record(to_both("1")).unwrap();
    journal.flush().unwrap();
    journal.record(to_both("2")).unwrap();
    drop(journal);

    let (root, path) = (Root::new(&folder.0).unwrap(), folder.path("journal"));
    Journal::<Append>::recover_with(&root, &path, Arc::new(FaultyDisk::healthy()), |recorded| {
        let progress: Vec<_> = recorded.iter().map(|it| it.progress).collect();
        assert_eq!(
            progress,
            [[Progress::Applied; 2], [Progress::Pending; 2]].concat()
        );
        Ok(to_both("3"))
    })
    .unwrap();
    assert_eq!(folder.read("a"), "13");
}
