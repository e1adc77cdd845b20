use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// The process's variables as a value, so that choices can be tested without changing them.
pub(crate) struct Environment(HashMap<OsString, OsString>);

impl Environment {
    pub(crate) fn current() -> Self {
        Self(std::env::vars_os().collect())
    }

    #[cfg(test)]
    pub(crate) fn of(assignments: &str) -> Self {
        let pairs = assignments
            .split_whitespace()
            .filter_map(|pair| pair.split_once('='));
        Self(
            pairs
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    /// A blank variable counts as unset, as CI systems turn a missing secret into one.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        let value = self.0.get(OsStr::new(name))?.to_string_lossy();
        (!value.trim().is_empty()).then(|| value.into_owned())
    }

    /// A relative path counts as unset, as it would lead into the project.
    pub(crate) fn folder(&self, name: &str) -> Option<PathBuf> {
        Some(PathBuf::from(self.0.get(OsStr::new(name))?)).filter(|path| path.is_absolute())
    }
}
