//! PDF to text, with a library that may panic or run for very long.

use std::cell::Cell;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::{Duration, Instant};

use dr_process::{Command, Ending, Interrupt, OUTPUT_LIMIT};
use pdf_extract::{Document, LoadOptions, Object, ObjectId, PlainTextOutput, dictionary};

use super::pdf_loops;
use super::pdf_streams::{Sizes, unless_oversized};
use crate::{PdfError, SourcesConfig};

const STACK_BYTES: usize = 64 << 20;
const TOO_SLOW: &str = "the PDF took too long to read";
/// Runs its arguments with at most 2 GiB of data, where the system can hold them to that.
const CAPPED: &str = r#"{ ulimit -c 0; ulimit -d 2097152; } 2>/dev/null; exec "$0" "$@""#;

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
/// If the file is damaged, needs a password, or holds no text or too much.
pub fn pdf_to_text(pdf: &[u8]) -> Result<String, PdfError> {
    convert(pdf, || false)
}

pub(crate) async fn pdf(bytes: Vec<u8>, config: &SourcesConfig) -> Result<String, String> {
    let timeout = config.timeout;
    if let Some((program, arguments)) = config.pdf_command.split_first() {
        return in_process_of_its_own(program, arguments, &bytes, timeout).await;
    }
    // Not one of tokio's blocking threads, which its runtime would wait for when it ends.
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let started = Instant::now();
    let is_late = move || started.elapsed() > timeout;
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(convert(&bytes, is_late)))
        .map_err(|error| format!("could not start reading the PDF: {error}"))?;
    match tokio::time::timeout(timeout, receiver).await {
        Ok(converted) if !is_late() => {
            let converted = converted.unwrap_or(Err(PdfError::Damaged));
            converted.map_err(|error| error.to_string())
        }
        _ => Err(TOO_SLOW.into()),
    }
}

async fn in_process_of_its_own(
    program: &OsString,
    arguments: &[OsString],
    bytes: &[u8],
    timeout: Duration,
) -> Result<String, String> {
    let command = Command::new("/bin/sh").args(["-c", CAPPED]).args([program]);
    let command = command.args(arguments).timeout(timeout);
    let output = command.run(bytes, &Interrupt::new()).await;
    let output = output.map_err(|error| format!("could not run {}: {error}", program.display()))?;
    let converted = match output.ending {
        Ending::TimedOut => return Err(TOO_SLOW.into()),
        _ if output.stdout.is_truncated() => Err(PdfError::TooMuchText),
        Ending::Exited(0) => tidy(&output.stdout.text()),
        Ending::Exited(_) => match output.stderr.text().trim().lines().last() {
            Some(why) => {
                let why = why.strip_prefix("error: ").unwrap_or(why);
                return Err(dr_text::truncate(why, 200).into_owned());
            }
            None => Err(PdfError::Damaged),
        },
        _ => return Err("the PDF is damaged, or needs too much memory to read".into()),
    };
    converted.map_err(|error| error.to_string())
}

/// Once `is_late`, it stops after the page in hand, and its result means nothing.
fn convert(bytes: &[u8], is_late: impl Fn() -> bool) -> Result<String, PdfError> {
    let (mut document, sizes) = quietly(|| load(bytes)).ok_or(PdfError::Damaged)??;
    let pages = quietly(|| document.get_pages()).ok_or(PdfError::Damaged)?;
    let mut unused = (1..=u32::MAX).map(|number| (number, u16::MAX));
    let tree = unused.find(|id| !document.has_object(*id));
    let tree = tree.ok_or(PdfError::Damaged)?;
    let catalog = document.catalog_mut().map_err(|_| PdfError::Damaged)?;
    catalog.set("Pages", tree);
    let mut text = String::new();
    let (mut failed, mut fault) = (0, PdfError::Damaged);
    for (&number, &id) in pages.iter().take_while(|_| !is_late()) {
        let page = quietly(|| {
            if sizes.is_too_large(&document, id) {
                fault = PdfError::PagesTooLarge;
                return None;
            }
            page_text(&mut document, tree, id)
        });
        text += &page.flatten().unwrap_or_else(|| {
            failed += 1;
            format!("[Page {number} could not be read.]")
        });
        text += "\n\n";
        if text.len() > OUTPUT_LIMIT {
            return Err(PdfError::TooMuchText);
        }
    }
    if failed * 2 >= pages.len() {
        return Err(fault);
    }
    tidy(&text)
}

/// `tree` is where the catalog looks for pages.
fn page_text(document: &mut Document, tree: ObjectId, page: ObjectId) -> Option<String> {
    pdf_loops::check(document, page)?;
    // The library lists all pages to find one, which is quadratic, so it is shown only this one.
    let alone = dictionary! { "Type" => "Pages", "Kids" => vec![Object::from(page)], "Count" => 1 };
    document.objects.insert(tree, alone.into());
    let mut text = String::new();
    pdf_extract::output_doc_page(document, &mut PlainTextOutput::new(&mut text), 1).ok()?;
    Some(text)
}

fn load(bytes: &[u8]) -> Result<(Document, Sizes), PdfError> {
    let options = LoadOptions::with_filter(unless_oversized);
    let document = Document::load_mem_with_options(bytes, options);
    let mut document = document.map_err(|_| PdfError::Damaged)?;
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err(PdfError::NeedsPassword);
    }
    let sizes = Sizes::prune(&mut document);
    Ok((document, sizes))
}

fn tidy(text: &str) -> Result<String, PdfError> {
    let text = text.replace('\u{C}', "\n\n").replace('\0', "");
    let mut tidied = String::with_capacity(text.len());
    for line in text.trim().lines().map(str::trim) {
        if !line.is_empty() || !tidied.ends_with("\n\n") {
            tidied.extend([line, "\n"]);
        }
    }
    tidied.pop().map(|_| tidied).ok_or(PdfError::NoText)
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
