//! What the change is for, and the rules that the project holds every change to.

use dr_store::{TEXT_LIMIT, Text};

use crate::change::Change;
use crate::layout::PLAIN_HOME;
use crate::settings::{Settings, SettingsFile};
use crate::{Options, Project, VerifyError};

pub(crate) struct Intent {
    /// The text of `--intent`.
    pub(crate) stated: String,
    pub(crate) commit_messages: String,
    pub(crate) rules: Option<SettingsFile>,
    pub(crate) warning: Option<String>,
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
    ) -> Self {
        let source = change.map_or(Settings::OnDisk, |change| {
            Settings::At(options.base.as_deref().unwrap_or(change.start()))
        });
        let own = format!("{PLAIN_HOME}/rules.md");
        let mut files = [own, "AGENTS.md".into(), "CLAUDE.md".into()].into_iter();
        let rules = files.find_map(|path| {
            let file = source.read(project, &[path]).map(|mut files| files.pop());
            let says_something = |file: &SettingsFile| !file.text.trim().is_empty();
            file.map(|file| file.filter(says_something)).transpose()
        });
        // An error would also refuse the change that mends the file.
        let warning = (rules.as_ref().and_then(|rules| rules.as_ref().err()))
            .map(|error| format!("reviewers do not get the project's rules: {error}"));
        // A repository with no commit has no log.
        let messages = change.and_then(|change| change.commit_messages().ok());
        Self {
            stated,
            commit_messages: messages.unwrap_or_default(),
            rules: rules.and_then(Result::ok),
            warning,
        }
    }
}
