//! Both ends of a conversion that runs apart from its caller, in a process or on a thread.
//!
//! A worker process gets [`FLAG`] and a [`Request`] as arguments and the document on stdin. It
//! prints a [`Message`] as a line of JSON for each page, and one for the result. Both ends are the
//! same program, so the format has no version.

use std::ffi::OsStr;
use std::io::{self, BufWriter, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;
use std::thread::JoinHandle;

use dr_process::{Command, Interrupt};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::UnboundedSender;

use crate::{Document, ExtractError, Format, Ocr, Progress};

const FLAG: &str = "--dr-extract-worker";
/// Parsers recurse.
const STACK_BYTES: usize = 64 << 20;
/// The most text, at its longest in JSON, with a cell or link for every few bytes of it.
const MOST_OUTPUT: u64 = 256 << 20;
/// Runs its arguments with at most 2 GiB of data, where the system can hold them to that.
const CAPPED: &str = r#"{ ulimit -c 0; ulimit -d 2097152; } 2>/dev/null; exec "$0" "$@""#;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) format: Format,
    pub(crate) ocr: Option<Ocr>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    Page(Progress),
    Done(Box<Result<Document, ExtractError>>),
}

/// Converts one document if this process was started as a [`Converter`](crate::Converter)'s
/// worker, and returns the code to exit with. Otherwise it does nothing.
///
/// ```
/// fn main() -> std::process::ExitCode {
///     if let Some(code) = dr_extract::serve_if_worker() {
///         return code;
///     }
///     // The program proper, in which `Converter::for_this_program()` can be used.
///     std::process::ExitCode::SUCCESS
/// }
/// ```
pub fn serve_if_worker() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|flag| flag == FLAG)?;
    let served = serve(&arguments.next().unwrap_or_default());
    Some(served.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn serve(request: &OsStr) -> Option<()> {
    let request = serde_json::from_slice(request.as_encoded_bytes()).ok()?;
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).ok()?;
    let print = |message: Message| {
        let mut out = BufWriter::new(io::stdout().lock());
        serde_json::to_writer(&mut out, &message).is_ok()
            && out.write_all(b"\n").and_then(|()| out.flush()).is_ok()
    };
    start_thread(bytes, request, print).ok()?.join().ok()
}

/// Converts on a new thread, which stops at the next page once `send` returns false.
///
/// It is not one of tokio's blocking threads, which a runtime would wait for when it ends.
pub(crate) fn start_thread(
    bytes: Vec<u8>,
    request: Request,
    send: impl Fn(Message) -> bool + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let mut listener = |page| match send(Message::Page(page)) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            };
            let done =
                crate::read::read(bytes, request.format, request.ocr.as_ref(), &mut listener);
            send(Message::Done(Box::new(done)));
        })
}

/// A command that runs `program` under the memory limit.
pub(crate) fn capped(program: impl AsRef<OsStr>) -> Command {
    Command::new("/bin/sh").args(["-c", CAPPED]).args([program])
}

/// Converts in `program`, and passes on what it prints. Dropping the future kills it.
pub(crate) async fn run_process(
    program: &Path,
    bytes: Vec<u8>,
    request: &Request,
    messages: UnboundedSender<Message>,
) -> io::Result<()> {
    let request = serde_json::to_string(request)?;
    program.metadata()?;
    let mut child = capped(program).args([FLAG, &request]).spawn()?;
    // Closed, so that a worker with much to complain of cannot block on it.
    child.stderr = None;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    // A worker that dies early shows in that it gives no result.
    let _ = stdin.write_all(&bytes).await;
    drop((stdin, bytes));
    let mut lines = BufReader::new(stdout.take(MOST_OUTPUT)).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        if let Ok(message) = serde_json::from_slice(&line) {
            let _ = messages.send(message);
        }
    }
    child.stop(&Interrupt::new()).await;
    Ok(())
}
