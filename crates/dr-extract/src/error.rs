use serde::{Deserialize, Serialize};

/// Why a document gave no text. Each message names the cause, and what to do where that is known.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ExtractError {
    /// A PDF could not be read.
    #[error(transparent)]
    Pdf(#[from] PdfError),
    /// An office file could not be read.
    #[error(transparent)]
    Office(#[from] OfficeError),
    /// What was taken for text is binary.
    #[error("it is not text, or is UTF-16 with no byte order mark; save it as UTF-8")]
    NotText,
    /// A picture is of an unknown kind, or shows no words that could be made out.
    #[error("no words could be read in the picture")]
    UnreadablePicture,
    /// A picture needs OCR, which is turned off or not installed.
    #[error("a picture needs OCR; install tesseract")]
    NeedsOcr,
    /// The conversion passed its time limit.
    #[error("it took too long to read")]
    TooSlow,
    /// The converting process died, which it does when it passes its memory limit.
    #[error("it is damaged, or needs too much memory to read")]
    Crashed,
    /// A program could not be started, or failed with this message.
    #[error("{0}")]
    Program(String),
}

/// Why a PDF gave no text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PdfError {
    /// The file, or at least half of its pages, could not be understood.
    #[error("the PDF is damaged, or uses features that cannot be read")]
    Damaged,
    /// It is encrypted, and the empty password does not open it.
    #[error("the PDF is encrypted, and needs a password")]
    NeedsPassword,
    /// It has no text layer, and OCR is not installed or made nothing of it.
    #[error("the PDF holds no text on any page; a scan needs OCR, for which install tesseract")]
    NoText,
    /// Its text is over 16 MiB.
    #[error("the PDF holds over 16 MiB of text; split it")]
    TooMuchText,
    /// At least half of its pages failed, some because their drawing commands are over 16 MiB.
    #[error("the PDF has pages that unpack to over 16 MiB; save its text another way")]
    PagesTooLarge,
    /// Its end is missing, so that what could be read may not be all that it says.
    #[error("the PDF is cut off; copy or download it again")]
    CutOff,
}

/// Why a Word, Excel, PowerPoint or OpenDocument file gave no text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OfficeError {
    /// It is not such a file, or a part of it cannot be understood.
    #[error("it is damaged, or is not a Word, Excel, PowerPoint or OpenDocument file")]
    Damaged,
    /// Its end is missing.
    #[error("it is cut off; copy or download it again")]
    CutOff,
    /// It is encrypted.
    #[error("it is encrypted, and needs a password; save a copy without one")]
    NeedsPassword,
    /// It is in a binary format of Office 2003 or earlier.
    #[error("it is in an old Office format; save it as docx, xlsx, pptx or PDF")]
    OldFormat,
    /// Its parts unpack to over 256 MiB.
    #[error("it is too large: it unpacks to over 256 MiB; split it")]
    UnpacksTooFar,
    /// Its text is over 16 MiB.
    #[error("it is too large: it holds over 16 MiB of text; split it")]
    TooMuchText,
    /// It holds no words.
    #[error("it holds no text; if its pages are pictures, save it as PDF")]
    NoText,
}
