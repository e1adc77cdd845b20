use std::cmp::Reverse;
use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::{Call, CallError, Reply};

/// Shorter values are flags such as `1` or `true`, and hiding them would shred the text.
const SHORTEST_SECRET: usize = 8;

/// Keeps each call's prompt and reply in a file of its own, without secrets.
pub struct CallLog {
    folder: PathBuf,
    secrets: Vec<String>,
    calls: AtomicU32,
}

impl CallLog {
    /// A log in `folder`, which is created at the first call, and which git then ignores.
    ///
    /// Text shaped like a key is hidden, and so is the value of every environment variable whose
    /// name says that it is a key, token, secret or password.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self::hiding(folder.into(), std::env::vars_os())
    }

    fn hiding(folder: PathBuf, variables: impl Iterator<Item = (OsString, OsString)>) -> Self {
        let mut secrets: Vec<String> = variables
            .filter(|(name, _)| names_a_secret(&name.to_string_lossy()))
            .filter_map(|(_, value)| Some(value.to_str()?.trim().to_owned()))
            .filter(|value| value.len() >= SHORTEST_SECRET)
            .collect();
        // One secret may be the start of another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self {
            folder,
            secrets,
            calls: AtomicU32::new(0),
        }
    }

    /// Writes the prompt before the call, so that it is there even if we are killed.
    pub(crate) fn begin(&self, call: &Call) -> io::Result<File> {
        let number = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
        let mut name = format!("{number:04}-{}", call.role);
        if let [task] = call.tasks.as_slice() {
            name.push('-');
            let is_plain = |c: &char| c.is_ascii_alphanumeric() || ".-_".contains(*c);
            name.extend(task.chars().filter(is_plain).take(64));
        }
        let path = self.folder.join(name + ".log");
        let mut file = File::create(&path).or_else(|_| {
            fs::create_dir_all(&self.folder)?;
            fs::write(self.folder.join(".gitignore"), "*\n")?;
            File::create(&path)
        })?;
        let mut text = format!("role: {}\nattempt: {}\n", call.role, call.attempt);
        let _ = writeln!(text, "tasks: {}", call.tasks.join(","));
        let _ = writeln!(text, "\n===== prompt\n{}", self.redact(&call.prompt));
        file.write_all(text.as_bytes())?;
        Ok(file)
    }

    pub(crate) fn end(&self, mut file: File, result: &Result<Reply, CallError>) -> io::Result<()> {
        let text = match result {
            Ok(reply) => format!("\n===== reply\n{}\n", self.redact(&reply.text)),
            Err(error) => format!("\n===== no reply\n{}\n", self.redact(&error.to_string())),
        };
        file.write_all(text.as_bytes())
    }

    /// `text` as the log would show it, without secrets.
    pub fn redact(&self, text: &str) -> String {
        let mut text = dr_text::redact_secrets(text).into_owned();
        for secret in &self.secrets {
            if text.contains(secret) {
                text = text.replace(secret, "[redacted]");
            }
        }
        text
    }
}

impl std::fmt::Debug for CallLog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CallLog")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

fn names_a_secret(variable: &str) -> bool {
    let variable = variable.to_ascii_uppercase();
    let mut words = variable.split('_');
    words.any(|word| matches!(word, "KEY" | "APIKEY" | "TOKEN" | "SECRET" | "PASSWORD"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_whole_and_without_the_line_end_it_was_pasted_with() {
        let variables = [("A_KEY", "dummy-one"), ("B_TOKEN", "dummy-one-longer\r\n")];
        let variables = variables.map(|(name, value)| (name.into(), value.into()));
        let log = CallLog::hiding(PathBuf::new(), variables.into_iter());
        assert_eq!(log.redact("bad dummy-one-longer."), "bad [redacted].");
    }
}
