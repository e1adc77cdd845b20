//! Reading pictures with the `tesseract` program.

use std::cell::{Cell, OnceCell};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use dr_process::{Command, Ending, Interrupt};
use serde::{Deserialize, Serialize};

use crate::ExtractError;

/// tesseract's modes. The second can turn an upright page over, so it is only the second try.
const UPRIGHT: &str = "3";
const ANY_WAY_UP: &str = "1";
/// The time for both tries at one picture.
pub(crate) const OCR_TIMEOUT: Duration = Duration::from_secs(180);
/// Under this mean confidence, out of 100, too many words are wrong for a miss to mean anything.
const LEAST_CONFIDENCE: f32 = 75.0;

/// How scans are read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ocr {
    /// The `tesseract` program.
    pub program: PathBuf,
    /// Its names for the languages to expect, such as `eng+deu`.
    pub languages: String,
    /// How many pages of one document are read so. The rest count as unread.
    pub most_pages: u32,
}

impl Ocr {
    /// OCR by `program`, in English, for up to 500 pages.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            languages: "eng".into(),
            most_pages: 500,
        }
    }

    /// The `tesseract` on `PATH`, if there is one, for the languages in `DR_OCR_LANGUAGES`.
    pub fn installed() -> Option<Self> {
        let is_program = |path: &PathBuf| {
            let file = path.metadata();
            file.is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        };
        let folders = std::env::var_os("PATH")?;
        let folders = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
        let mut ocr = Self::new(folders.map(|at| at.join("tesseract")).find(is_program)?);
        let languages = std::env::var("DR_OCR_LANGUAGES").ok();
        if let Some(languages) = languages.filter(|names| !names.trim().is_empty()) {
            ocr.languages = languages.trim().replace([',', ' '], "+").replace("++", "+");
        }
        Some(ocr)
    }
}

/// A recognised line. Its box is in pixels.
#[derive(Debug, Default)]
pub(crate) struct OcrLine {
    pub(crate) text: String,
    pub(crate) starts_paragraph: bool,
    pub(crate) left: f32,
    pub(crate) top: f32,
    pub(crate) width: f32,
    pub(crate) height: f32,
}

#[derive(Debug, Default)]
pub(crate) struct OcrPage {
    pub(crate) lines: Vec<OcrLine>,
    words: u32,
    confidence: f32,
}

impl OcrPage {
    pub(crate) fn is_doubtful(&self) -> bool {
        self.confidence < LEAST_CONFIDENCE * self.words as f32
    }
}

/// OCR for one document. It must not be used on a thread of an async runtime.
#[derive(Debug)]
pub(crate) struct Tesseract<'a> {
    ocr: &'a Ocr,
    pages_left: Cell<u32>,
    failure: OnceCell<ExtractError>,
}

impl<'a> Tesseract<'a> {
    pub(crate) fn new(ocr: &'a Ocr) -> Self {
        Self {
            ocr,
            pages_left: Cell::new(ocr.most_pages),
            failure: OnceCell::new(),
        }
    }

    pub(crate) fn has_pages_left(&self) -> bool {
        self.pages_left.get() > 0
    }

    /// The pages of a picture file, or `None` if the program failed.
    pub(crate) fn read(&self, picture: &[u8]) -> Option<Vec<OcrPage>> {
        self.pages_left.update(|left| left.saturating_sub(1));
        let failed = |why| ExtractError::Program(format!("tesseract failed: {why}"));
        let table = self.run(picture, UPRIGHT);
        let table = table.map_err(|why| self.failure.get_or_init(|| failed(why)));
        let pages = pages_in(&table.ok()?);
        if !pages.iter().any(OcrPage::is_doubtful) {
            return Some(pages);
        }
        let turned = pages_in(&self.run(picture, ANY_WAY_UP).unwrap_or_default());
        let is_better = !turned.is_empty() && !turned.iter().any(OcrPage::is_doubtful);
        Some(if is_better { turned } else { pages })
    }

    /// Why the first picture that could not be read was not.
    pub(crate) fn into_failure(self) -> Option<ExtractError> {
        self.failure.into_inner()
    }

    fn run(&self, picture: &[u8], mode: &str) -> Result<String, String> {
        let command = Command::new(&self.ocr.program)
            .args(["stdin", "stdout", "-l", &self.ocr.languages])
            .args(["--psm", mode, "tsv"])
            .env("OMP_THREAD_LIMIT", "1")
            .timeout(OCR_TIMEOUT / 2);
        let output = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .and_then(|runtime| runtime.block_on(command.run(picture, &Interrupt::new())))
            .map_err(|error| error.to_string())?;
        match output.ending {
            Ending::Exited(0) if output.stdout.bytes().starts_with(b"level") => {
                Ok(output.stdout.text().into_owned())
            }
            Ending::TimedOut => Err("it took too long".into()),
            _ => Err(dr_text::one_line(&dr_text::truncate(
                &output.stderr.text(),
                200,
            ))),
        }
    }
}

/// Reads tesseract's table, whose rows are pages (level 1), paragraphs (3), lines (4) and words (5).
fn pages_in(table: &str) -> Vec<OcrPage> {
    let (mut pages, mut starts_paragraph) = (Vec::<OcrPage>::new(), false);
    for row in table.lines() {
        let cells = Vec::from_iter(row.splitn(12, '\t'));
        let number = |at: usize| {
            cells
                .get(at)
                .and_then(|cell| cell.parse().ok())
                .unwrap_or(0.0)
        };
        let word = cells.get(11).map_or("", |word| word.trim());
        match (cells[0], pages.last_mut()) {
            ("1", _) => pages.push(OcrPage::default()),
            ("3", _) => starts_paragraph = true,
            ("4", Some(page)) => page.lines.push(OcrLine {
                text: String::new(),
                starts_paragraph: std::mem::take(&mut starts_paragraph),
                left: number(6),
                top: number(7),
                width: number(8),
                height: number(9),
            }),
            ("5", Some(page)) if !word.is_empty() => {
                if let Some(line) = page.lines.last_mut() {
                    line.text
                        .extend([if line.text.is_empty() { "" } else { " " }, word]);
                    page.words += 1;
                    page.confidence += number(10);
                }
            }
            _ => {}
        }
    }
    for page in &mut pages {
        page.lines.retain(|line| !line.text.is_empty());
    }
    pages
}
