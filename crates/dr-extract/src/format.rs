use serde::{Deserialize, Serialize};

const PDF_MARK: &[u8] = b"%PDF-";
/// Viewers allow this much before the mark, such as the stray output of a script.
const PDF_MARK_WITHIN: usize = 1024;

/// A kind of document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// PDF, with a text layer or scanned.
    Pdf,
    /// Word, Excel, PowerPoint or OpenDocument. The content says which.
    Office,
    /// HTML or XHTML.
    Html,
    /// Markdown, CSV, JSON or any other text, in any character set.
    Text,
    /// A scan saved as TIFF, PNG or JPEG.
    Picture,
}

impl Format {
    /// The format that the extension of a file's name stands for, in any letter case.
    pub fn of_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "pdf" => Self::Pdf,
            "docx" | "docm" | "dotx" | "xlsx" | "xlsm" | "xltx" | "pptx" | "pptm" | "ppsx"
            | "odt" | "ott" | "ods" | "odp" | "odg" => Self::Office,
            "html" | "htm" | "xhtml" => Self::Html,
            "md" | "markdown" | "mdx" | "txt" | "text" | "rst" | "adoc" | "org" | "tex" | "csv"
            | "tsv" | "json" | "jsonl" | "ndjson" | "xml" | "yaml" | "yml" | "toml" | "log"
            | "srt" | "vtt" => Self::Text,
            "tif" | "tiff" | "png" | "jpg" | "jpeg" => Self::Picture,
            _ => return None,
        })
    }

    /// The format of a download that is a PDF or an office file.
    ///
    /// Servers label these in many ways, and send error pages under their labels, so the bytes
    /// decide.
    pub fn of_download(bytes: &[u8], content_type: Option<&str>) -> Option<Self> {
        let is_labelled = content_type.is_some_and(|kind| kind.contains("pdf"));
        let mut start = bytes.windows(PDF_MARK.len()).take(PDF_MARK_WITHIN);
        if bytes.trim_ascii_start().starts_with(PDF_MARK)
            || (is_labelled && start.any(|mark| mark == PDF_MARK))
        {
            return Some(Self::Pdf);
        }
        bytes.starts_with(b"PK\x03\x04").then_some(Self::Office)
    }
}
