use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use dr_text::Redactor;

use crate::{Call, CallError, Reply};

/// Keeps each call's prompt and reply in a file of its own, without secrets.
pub struct CallLog {
    folder: PathBuf,
    redactor: Redactor,
    calls: AtomicU32,
}

impl CallLog {
    /// A log in `folder`, which is created at the first call, and which git then ignores.
    ///
    /// Text shaped like a key is hidden, and so is the value of every environment variable whose
    /// name says that it is a key, token, secret or password.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            redactor: Redactor::from_env(),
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

    pub(crate) fn end(
        &self,
        mut file: File,
        result: &Result<Reply, CallError>,
        redactor: &Redactor,
    ) -> io::Result<()> {
        let text = match result {
            Ok(reply) => format!("\n===== reply\n{}\n", reply.text),
            Err(error) => format!("\n===== no reply\n{error}\n"),
        };
        file.write_all(self.redact(&redactor.redact(&text)).as_bytes())
    }

    /// `text` as the log would show it, without secrets.
    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text).into_owned()
    }
}

impl std::fmt::Debug for CallLog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CallLog")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}
