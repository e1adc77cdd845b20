use std::borrow::Cow;
use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::sync::CancellationToken;

/// How many bytes of each stream are kept: 16 MiB.
pub const OUTPUT_LIMIT: usize = 16 << 20;

/// How a program ended: by itself, or by one of the two ways in which we end it. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ending {
    /// It exited with this code.
    Exited(i32),
    /// This signal ended it.
    Signalled(i32),
    /// It ran past its time limit.
    TimedOut,
    /// An [`Interrupt`](crate::Interrupt) was raised.
    Interrupted,
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        match status.code() {
            Some(code) => Self::Exited(code),
            None => Self::Signalled(status.signal().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Interrupted => f.write_str("was interrupted"),
        }
    }
}

/// What a finished program left.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// How it ended.
    pub ending: Ending,
    /// Its standard output.
    pub stdout: Captured,
    /// Its standard error.
    pub stderr: Captured,
}

/// The first [`OUTPUT_LIMIT`] bytes of a stream.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Captured {
    bytes: Vec<u8>,
    truncated: bool,
}

impl Captured {
    /// The bytes as they came.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes as text, with invalid UTF-8 replaced.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// Whether the stream held more than was kept.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// Reads `stream` to its end. What was read is kept if the future is dropped.
    ///
    /// Bytes past the limit are read and discarded, so that the writer never blocks, and `full`
    /// is cancelled.
    pub(crate) async fn fill_from(
        &mut self,
        mut stream: impl AsyncRead + Unpin,
        full: &CancellationToken,
    ) {
        let mut chunk = vec![0; 16 << 10];
        while let Ok(read @ 1..) = stream.read(&mut chunk).await {
            let kept = read.min(OUTPUT_LIMIT - self.bytes.len());
            self.bytes.extend_from_slice(&chunk[..kept]);
            if kept < read {
                self.truncated = true;
                full.cancel();
            }
        }
    }
}
