//! Scratch repositories.

use std::fs;
use std::path::Path;
use std::process::Command;

use dr_change::{Change, Version};
use dr_git::Git;
use tempfile::TempDir;

pub(crate) struct Repository {
    folder: TempDir,
    pub(crate) git: Git,
}

impl Repository {
    /// With `files` in its first commit.
    pub(crate) fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        sh(folder.path(), "git init -q --template=");
        let git = Git::discover(folder.path()).unwrap();
        let repository = Self { folder, git };
        repository.write(files);
        repository.sh("git add -A; git commit -qm start --allow-empty");
        repository
    }

    pub(crate) fn write(&self, files: &[(&str, impl AsRef<[u8]>)]) {
        for (path, content) in files {
            let path = self.folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }

    pub(crate) fn sh(&self, script: &str) -> String {
        sh(self.folder.path(), script)
    }

    pub(crate) fn change(&self) -> Change {
        Change::read(&self.git, "HEAD", Version::WorkTree).unwrap()
    }
}

fn sh(folder: &Path, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder);
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "t");
        command.env(format!("GIT_{role}_EMAIL"), "t@example.invalid");
    }
    let output = command
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
