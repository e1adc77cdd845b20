//! PDF to text, with a library that may panic or run for very long.

use std::cell::Cell;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::{Duration, Instant};

use dr_process::{Command, Ending, Interrupt};
use pdf_extract::{Document, Object, PlainTextOutput};

use super::pdf_loops;
use crate::{SourcesConfig, SourcesError};

const STACK_BYTES: usize = 64 << 20;
const DAMAGED: &str = "the PDF is damaged, or uses features that cannot be read";
const TOO_SLOW: &str = "the PDF took too long to read";

thread_local! {
    static EXPECTING_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// The text of a PDF, converted on this thread. A page that cannot be read leaves a note.
///
/// The PDF library panics on some files. Those panics are caught, and the first call wraps the
/// process's panic hook so that they, and no others, are not printed.
///
/// # Errors
///
/// If the file is damaged, needs a password or holds no text.
pub fn pdf_to_text(pdf: &[u8]) -> Result<String, SourcesError> {
    convert(pdf, Duration::MAX).map_err(SourcesError::Pdf)
}

pub(crate) async fn pdf(bytes: Vec<u8>, config: &SourcesConfig) -> Result<String, String> {
    let timeout = config.timeout;
    if let Some((program, arguments)) = config.pdf_command.split_first() {
        return in_process_of_its_own(program, arguments, &bytes, timeout).await;
    }
    // Not one of tokio's blocking threads, which its runtime would wait for when it ends.
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(convert(&bytes, timeout)))
        .map_err(|error| format!("could not start reading the PDF: {error}"))?;
    let converted = tokio::time::timeout(timeout, receiver).await;
    converted.map_err(|_| TOO_SLOW)?.map_err(|_| DAMAGED)?
}

async fn in_process_of_its_own(
    program: &OsString,
    arguments: &[OsString],
    bytes: &[u8],
    timeout: Duration,
) -> Result<String, String> {
    let command = Command::new(program).args(arguments).timeout(timeout);
    let output = command.run(bytes, &Interrupt::new()).await;
    let output = output.map_err(|error| format!("could not run {}: {error}", program.display()))?;
    match output.ending {
        Ending::TimedOut => Err(TOO_SLOW.into()),
        _ if output.stdout.is_truncated() => Err("the PDF holds too much text".into()),
        Ending::Exited(0) => tidy(&output.stdout.text()),
        _ => Err(match output.stderr.text().trim().lines().last() {
            Some(why) => dr_text::truncate(why, 200).into_owned(),
            None => DAMAGED.into(),
        }),
    }
}

fn convert(bytes: &[u8], timeout: Duration) -> Result<String, String> {
    let started = Instant::now();
    let document = quietly(|| load(bytes)).ok_or(DAMAGED)??;
    let pages = quietly(|| document.get_pages()).ok_or(DAMAGED)?;
    let mut text = String::new();
    let mut failed = 0;
    for (&number, &id) in &pages {
        if started.elapsed() > timeout {
            return Err(TOO_SLOW.into());
        }
        let page = quietly(|| {
            pdf_loops::check(&document, id)?;
            let mut page = String::new();
            let mut output = PlainTextOutput::new(&mut page);
            pdf_extract::output_doc_page(&document, &mut output, number).ok()?;
            Some(page)
        });
        text += &page.flatten().unwrap_or_else(|| {
            failed += 1;
            format!("[Page {number} could not be read.]")
        });
        text += "\n\n";
    }
    if failed * 2 >= pages.len() {
        return Err(DAMAGED.into());
    }
    tidy(&text)
}

fn load(bytes: &[u8]) -> Result<Document, &'static str> {
    let mut document = Document::load_mem(bytes).map_err(|_| DAMAGED)?;
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err("the PDF needs a password");
    }
    // The library would unpack each picture and parse its pixels as drawing commands.
    for object in document.objects.values_mut() {
        if let Object::Stream(stream) = object
            && matches!(stream.dict.get(b"Subtype"), Ok(Object::Name(kind)) if kind == b"Image")
        {
            stream.set_plain_content(Vec::new());
        }
    }
    Ok(document)
}

fn tidy(text: &str) -> Result<String, String> {
    let text = text.replace('\u{C}', "\n\n").replace('\0', "");
    let mut lines: Vec<&str> = text.trim().lines().map(str::trim).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    if lines.is_empty() {
        return Err("the PDF holds no text; a scan needs OCR first".into());
    }
    Ok(lines.join("\n"))
}

/// The result of `work`, or `None` if it panicked.
fn quietly<T>(work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !EXPECTING_PANIC.get() {
                previous(panic);
            }
        }));
    });
    EXPECTING_PANIC.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    EXPECTING_PANIC.set(false);
    result.ok()
}
