//! What the change is for, and the rules that the project holds every change to.

use dr_store::{TEXT_LIMIT, Text};

use crate::change::Change;
use crate::layout::PLAIN_HOME;
use crate::settings::{Settings, SettingsFile};
use crate::{Options, Project, VerifyError};

#[derive(Default)]
pub(crate) struct Intent {
    /// The text of `--intent`.
    pub(crate) stated: String,
    pub(crate) commit_messages: String,
    pub(crate) rules: Option<SettingsFile>,
}

impl Intent {
    /// The text that the user gave. It is read on every run, so that a wrong path is always told.
    pub(crate) fn read_stated(options: &Options) -> Result<String, VerifyError> {
        let Some(path) = options.intent.clone() else {
            return Ok(String::new());
        };
        let text = Text::read(&path, TEXT_LIMIT)?;
        Ok(text.ok_or(VerifyError::MissingFile { path })?.into())
    }

    /// Adds what the repository says. Rules come from before the change, which could rewrite them.
    pub(crate) fn gather(
        stated: String,
        project: &Project,
        options: &Options,
        change: Option<&Change>,
    ) -> Result<Self, VerifyError> {
        let source = change.map_or(Settings::OnDisk, |change| {
            Settings::At(options.base.as_deref().unwrap_or(change.start()))
        });
        let own = format!("{PLAIN_HOME}/rules.md");
        let mut files = source.read(project, &[own, "AGENTS.md".into(), "CLAUDE.md".into()])?;
        files.retain(|file| !file.text.trim().is_empty());
        // A repository with no commit has no log.
        let messages = change.and_then(|change| change.commit_messages().ok());
        Ok(Self {
            stated,
            commit_messages: messages.unwrap_or_default(),
            rules: files.into_iter().next(),
        })
    }
}
