use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use dr_process::{Ending, Interrupt};
use dr_text::Locator;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::Instant;

use crate::ocr::OCR_TIMEOUT;
use crate::worker::{self, Message, Request};
use crate::{Document, ExtractError, Format, Ocr, PdfError, Progress, TextCache};

/// Converts documents within limits of time and memory, reads scans, and converts nothing twice.
///
/// It needs a tokio runtime with I/O and time. HTML and text take linear time, so they are always
/// read on a thread, with no time limit and no cache.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Converter {
    /// The path of a program whose `main` starts with [`serve_if_worker`](crate::serve_if_worker).
    ///
    /// It is killed after [`timeout`](Self::timeout), and on Linux held to 2 GiB of memory,
    /// neither of which can be done to a thread. If `None`, as by default, a thread converts.
    pub worker: Option<PathBuf>,
    /// The time for one document, besides up to three minutes for each page that needs OCR.
    /// The default is 30 seconds.
    pub timeout: Duration,
    /// How scans are read. By default they are not.
    pub ocr: Option<Ocr>,
    /// Where converted documents are kept. By default they are not.
    pub cache: Option<TextCache>,
    /// Another converter for PDFs, with its arguments, under the worker's limits. It reads a PDF on
    /// stdin and prints UTF-8, with a form feed after each page if it can.
    pub pdf_command: Vec<OsString>,
}

impl Default for Converter {
    fn default() -> Self {
        Self {
            worker: None,
            timeout: Duration::from_secs(30),
            ocr: None,
            cache: None,
            pdf_command: Vec::new(),
        }
    }
}

impl Converter {
    /// One with this program as its worker, the installed OCR and the user's cache.
    ///
    /// The program's `main` must start with [`serve_if_worker`](crate::serve_if_worker).
    pub fn for_this_program() -> Self {
        Self {
            worker: std::env::current_exe().ok(),
            ocr: Ocr::installed(),
            cache: TextCache::of_user(),
            ..Self::default()
        }
    }

    /// What `bytes` say.
    ///
    /// # Errors
    ///
    /// If the document is damaged, cut off, encrypted or past a limit, or holds no text.
    pub async fn convert(&self, bytes: Vec<u8>, format: Format) -> Result<Document, ExtractError> {
        self.convert_with_progress(bytes, format, |_| {}).await
    }

    /// As [`convert`](Self::convert), and calls `progress` before each page of a PDF.
    ///
    /// # Errors
    ///
    /// As [`convert`](Self::convert).
    pub async fn convert_with_progress(
        &self,
        bytes: Vec<u8>,
        format: Format,
        mut progress: impl FnMut(Progress),
    ) -> Result<Document, ExtractError> {
        if matches!(format, Format::Html | Format::Text) {
            let go_on = |_| std::ops::ControlFlow::Continue(());
            return off_thread(move || crate::read::read(bytes, format, None, &mut { go_on }))
                .await?;
        }
        if let (Format::Pdf, [program, arguments @ ..]) = (format, self.pdf_command.as_slice()) {
            return run_pdf_command(program, arguments, &bytes, self.timeout).await;
        }
        let ocr = self.ocr.clone().filter(|_| format != Format::Office);
        let request = Request { format, ocr };
        let Some(cache) = self.cache.clone() else {
            return self.run(bytes, request, progress).await;
        };
        let (entry, cached, bytes, request) = off_thread(move || {
            let entry = cache.entry(&bytes, &request);
            let cached = entry.read();
            (entry, cached, bytes, request)
        })
        .await?;
        if let Some(document) = cached {
            return Ok(document);
        }
        let mut scans = Vec::new();
        let listen = |page: Progress| {
            scans.extend(page.is_ocr.then_some(page.page));
            progress(page);
        };
        let document = self.run(bytes, request, listen).await?;
        // OCR that failed may work the next time.
        let map = &document.map;
        let failed = |page| map.unread_pages.contains(page) && !map.ocr_pages.contains(page);
        if scans.iter().any(failed) {
            return Ok(document);
        }
        off_thread(move || {
            entry.write(&document);
            document
        })
        .await
    }

    async fn run(
        &self,
        bytes: Vec<u8>,
        request: Request,
        progress: impl FnMut(Progress),
    ) -> Result<Document, ExtractError> {
        let (sender, receiver) = unbounded_channel();
        let work = async {
            let started = match &self.worker {
                Some(program) => worker::run_process(program, bytes, &request, sender).await,
                None => {
                    let send = move |message| sender.send(message).is_ok();
                    worker::start_thread(bytes, request, send).map(drop)
                }
            };
            started.map_err(|error| {
                ExtractError::Program(format!("cannot run its converter: {error}"))
            })
        };
        let (_, document) =
            tokio::try_join!(biased; work, result(receiver, self.timeout, progress))?;
        Ok(document)
    }
}

/// Waits for the last message. The time that OCR takes does not count against `time_left`.
async fn result(
    mut messages: UnboundedReceiver<Message>,
    mut time_left: Duration,
    mut progress: impl FnMut(Progress),
) -> Result<Document, ExtractError> {
    let mut is_ocr = false;
    loop {
        let started = Instant::now();
        let wait = time_left.saturating_add(if is_ocr { OCR_TIMEOUT } else { Duration::ZERO });
        let message = tokio::time::timeout(wait, messages.recv()).await;
        if !is_ocr {
            time_left = time_left
                .checked_sub(started.elapsed())
                .ok_or(ExtractError::TooSlow)?;
        }
        match message.map_err(|_| ExtractError::TooSlow)? {
            Some(Message::Page(page)) => {
                is_ocr = page.is_ocr;
                progress(page);
            }
            Some(Message::Done(result)) => return *result,
            None => return Err(ExtractError::Crashed),
        }
    }
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ExtractError> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|_| ExtractError::Crashed)
}

async fn run_pdf_command(
    program: &OsString,
    arguments: &[OsString],
    pdf: &[u8],
    timeout: Duration,
) -> Result<Document, ExtractError> {
    let command = worker::capped(program).args(arguments).timeout(timeout);
    let output = command.run(pdf, &Interrupt::new()).await.map_err(|error| {
        ExtractError::Program(format!("could not run {}: {error}", program.display()))
    })?;
    match output.ending {
        Ending::TimedOut => Err(ExtractError::TooSlow),
        _ if output.stdout.is_truncated() => Err(PdfError::TooMuchText.into()),
        Ending::Exited(0) => Ok(from_printed_pages(&output.stdout.text())?),
        Ending::Exited(_) => Err(match output.stderr.text().trim().lines().last() {
            Some(why) => {
                let why = why.strip_prefix("error: ").unwrap_or(why);
                ExtractError::Program(dr_text::truncate(why, 200).into_owned())
            }
            None => PdfError::Damaged.into(),
        }),
        _ => Err(ExtractError::Crashed),
    }
}

fn from_printed_pages(printed: &str) -> Result<Document, PdfError> {
    let (mut document, has_pages) = (Document::default(), printed.contains('\u{C}'));
    let Document { text, map, .. } = &mut document;
    for (number, page) in (1..).zip(printed.replace('\0', "").split('\u{C}')) {
        if has_pages {
            map.push(text.len(), Locator::Page(number));
        }
        for line in page.trim().lines().map(str::trim).chain([""]) {
            if !line.is_empty() || !(text.is_empty() || text.ends_with("\n\n")) {
                text.extend([line, "\n"]);
            }
        }
    }
    text.truncate(text.trim_end().len());
    if text.is_empty() {
        return Err(PdfError::NoText);
    }
    Ok(document)
}

#[cfg(test)]
mod tests;
