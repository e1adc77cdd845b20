//! How an agent was started, as far as the conversation with it needs to know.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use dr_agent::{Call, path_within};
use dr_process::ScratchFolder;

use super::opencode_api::OpenCodeApi;

/// What would configure or instruct an agent that found it in its working folder.
#[rustfmt::skip]
const AGENT_FILES: [&str; 11] = [
    ".git", ".opencode", ".gemini", ".claude", ".agents", "opencode.json", "opencode.jsonc",
    "AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONTEXT.md",
];

pub(super) struct Launch {
    /// The call's folder, or a stand-in for it.
    pub(super) working_folder: PathBuf,
    /// What the agent puts before the names of our tools, if we know.
    pub(super) tool_prefix: Option<&'static str>,
    /// Whether the command line has named the call's model.
    pub(super) has_model: bool,
    /// Whether each `usage_update` is what one request used. By the protocol it is the size of the
    /// context, which comes to the same if it is sent once a request.
    pub(super) updates_count_requests: bool,
    pub(super) api: Option<OpenCodeApi>,
    /// Holds what the command names, so it must outlive the agent.
    pub(super) files: ScratchFolder,
}

impl Launch {
    pub(super) fn in_folder_of(call: &Call) -> io::Result<Self> {
        Ok(Self {
            working_folder: call.folder.clone(),
            tool_prefix: None,
            has_model: false,
            updates_count_requests: false,
            api: None,
            files: ScratchFolder::new()?,
        })
    }

    /// A new folder among the call's files.
    pub(super) fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.files.path().canonicalize()?.join(name);
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// Has the agent work in a folder of links to the project's files, less its agent settings.
    /// Relative paths then still lead into the project, and none of its plugins is found.
    pub(super) fn use_stand_in(&mut self, project: &Path) -> io::Result<()> {
        let stand_in = self.folder("project")?;
        for entry in fs::read_dir(project)? {
            let name = entry?.file_name();
            let is_for_agents = AGENT_FILES
                .iter()
                .any(|file| name.eq_ignore_ascii_case(file))
                || name.as_encoded_bytes().starts_with(b".env");
            if !is_for_agents && path_within(project, name.as_ref()).is_some() {
                symlink(project.join(&name), stand_in.join(name))?;
            }
        }
        // An empty repository ends the search for plugins in the folders above.
        for folder in [".git/objects", ".git/refs"] {
            fs::create_dir_all(stand_in.join(folder))?;
        }
        fs::write(stand_in.join(".git/HEAD"), "ref: refs/heads/main\n")?;
        self.working_folder = stand_in;
        Ok(())
    }

    /// The folders that the agent needs beside its working one: the project, and the output's.
    pub(super) fn other_folders(&self, call: &Call) -> io::Result<Vec<PathBuf>> {
        let mut folders = vec![call.folder.clone()];
        if let Some(folder) = call.output().and_then(Path::parent) {
            fs::create_dir_all(folder)?;
            folders.extend(Some(folder.canonicalize()?).filter(|f| !f.starts_with(&call.folder)));
        }
        folders.retain(|folder| *folder != self.working_folder);
        Ok(folders)
    }
}
