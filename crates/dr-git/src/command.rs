use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use crate::GitError;

/// Settings that change how an answer looks, with git's defaults.
const PLAIN_SETTINGS: &[&str] = &[
    "color.ui=false",
    "color.branch=false",
    "color.diff=false",
    "color.grep=false",
    "color.status=false",
    "column.ui=never",
    "core.quotePath=false",
    "diff.dstPrefix=b/",
    "diff.mnemonicPrefix=false",
    "diff.noprefix=false",
    "diff.relative=false",
    "diff.srcPrefix=a/",
    "diff.submodule=short",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
];

/// Variables that change how an answer looks or what a path means.
const DISTURBING_VARIABLES: &[&str] = &[
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
];

/// The variables with which git tells a hook where its repository is. They mislead any git that
/// runs in another folder, so remove them for a child that may run one.
pub const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Subcommands that would run the user's diff programs. No setting turns those off.
const DIFFING: &[&str] = &["diff", "log", "show"];

/// A git command that has yet to run. [`Git::command`](crate::Git::command) makes one.
///
/// It never prompts, and takes no lock that it can do without. It runs in a process group of its
/// own, so that Ctrl+C at the terminal cannot stop it halfway through a write. Git still quotes a
/// path that holds a control character, `"` or `\` unless it is given `-z`.
#[derive(Debug)]
#[must_use]
pub struct GitCommand {
    inner: Command,
    name: String,
    folder: PathBuf,
    input: Option<Vec<u8>>,
}

impl GitCommand {
    pub(crate) fn new(folder: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut inner = Command::new("git");
        inner
            .current_dir(folder)
            .process_group(0)
            .env("LC_ALL", "C")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            .arg("--no-pager");
        for variable in DISTURBING_VARIABLES.iter().chain(REPOSITORY_VARIABLES) {
            inner.env_remove(variable);
        }
        for setting in PLAIN_SETTINGS {
            inner.args(["-c", setting]);
        }
        let mut args = args.into_iter();
        let mut name = String::new();
        while let Some(arg) = args.next() {
            inner.arg(&arg);
            let arg = arg.as_ref().to_string_lossy();
            if arg == "-c" {
                inner.args(args.next());
            } else if !arg.starts_with('-') {
                name = arg.into_owned();
                break;
            }
        }
        if DIFFING.contains(&name.as_str()) {
            inner.args(["--no-ext-diff", "--no-textconv"]);
        }
        inner.args(args);
        Self {
            inner,
            name,
            folder: folder.to_owned(),
            input: None,
        }
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.inner.args(args);
        self
    }

    /// Sets a variable, such as `GIT_INDEX_FILE`.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.inner.env(name, value);
        self
    }

    /// Takes every path as a plain name, with no wildcards or `:(magic)`.
    pub fn literal_paths(self) -> Self {
        self.env("GIT_LITERAL_PATHSPECS", "1")
    }

    /// Feeds `input`, of any size, to the command. By default it reads nothing.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Runs the command and gives its standard output.
    ///
    /// # Errors
    ///
    /// If git cannot be run, or exits with any code but 0.
    pub fn bytes(mut self) -> Result<Vec<u8>, GitError> {
        let output = self.communicate().map_err(|error| self.unheard(error))?;
        self.require_success(&output)?;
        Ok(output.stdout)
    }

    /// Runs the command and lets `read` take its standard output as it comes, for an answer that
    /// may not fit in memory. What `read` leaves unread is dropped.
    ///
    /// # Errors
    ///
    /// As [`bytes`](Self::bytes), or if `read` fails.
    pub fn stream<T>(
        mut self,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T, GitError> {
        let (value, output) = self.listen(read).map_err(|error| self.unheard(error))?;
        self.require_success(&output)?;
        Ok(value)
    }

    /// As [`bytes`](Self::bytes), as text. Invalid UTF-8 is replaced.
    ///
    /// # Errors
    ///
    /// As [`bytes`](Self::bytes).
    pub fn text(self) -> Result<String, GitError> {
        Ok(String::from_utf8(self.bytes()?)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// As [`text`](Self::text), without the final line break.
    ///
    /// # Errors
    ///
    /// As [`bytes`](Self::bytes).
    pub fn line(self) -> Result<String, GitError> {
        let mut text = self.text()?;
        if text.ends_with('\n') {
            text.pop();
        }
        Ok(text)
    }

    /// As [`line`](Self::line), or `None` on exit code 1, which is how `rev-parse -q --verify`,
    /// `config --get`, `merge-base` and others say "no".
    ///
    /// # Errors
    ///
    /// If git cannot be run, or exits with any code but 0 and 1.
    pub fn optional_line(self) -> Result<Option<String>, GitError> {
        match self.line() {
            Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs the command for its effect.
    ///
    /// # Errors
    ///
    /// As [`bytes`](Self::bytes).
    pub fn run(self) -> Result<(), GitError> {
        self.bytes().map(drop)
    }

    /// Runs the command and gives its status and both streams, however it exits.
    ///
    /// # Errors
    ///
    /// If git cannot be run.
    pub fn output(mut self) -> Result<Output, GitError> {
        self.communicate().map_err(|error| self.unheard(error))
    }

    fn require_success(&self, output: &Output) -> Result<(), GitError> {
        if output.status.success() {
            return Ok(());
        }
        let said = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes));
        let message = said.iter().map(|text| text.trim()).find(|t| !t.is_empty());
        Err(GitError::Failed {
            command: self.name.clone(),
            code: output.status.code(),
            message: message.map_or_else(|| output.status.to_string(), str::to_owned),
        })
    }

    fn unheard(&self, error: io::Error) -> GitError {
        // A missing folder and a missing program are one error to the system.
        if error.kind() == io::ErrorKind::NotFound && self.folder.is_dir() {
            return GitError::NotInstalled;
        }
        let folder = self.folder.clone();
        GitError::Io { folder, error }
    }

    fn communicate(&mut self) -> io::Result<Output> {
        if self.input.is_none() {
            return self.inner.stdin(Stdio::null()).output();
        }
        let mut stdout = Vec::new();
        let (_, output) = self.listen(|answer| answer.read_to_end(&mut stdout))?;
        Ok(Output { stdout, ..output })
    }

    /// The output given has no `stdout`.
    fn listen<T>(
        &mut self,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> io::Result<(T, Output)> {
        let mut child = (self.inner.stdin(Stdio::piped()))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let feed = child.stdin.take().zip(self.input.as_ref());
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        thread::scope(|scope| {
            if let Some((mut stdin, input)) = feed {
                // If git stops reading, its exit code says why.
                thread::Builder::new().spawn_scoped(scope, move || stdin.write_all(input))?;
            }
            let ended = thread::Builder::new().spawn_scoped(scope, || child.wait_with_output())?;
            let mut stdout = BufReader::with_capacity(1 << 16, stdout);
            let value = read(&mut stdout)?;
            io::copy(&mut stdout, &mut io::sink())?;
            let output = ended
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok((value, output))
        })
    }
}
