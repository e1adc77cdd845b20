//! Which files of a folder are documents, and why the others are not.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use dr_extract::Format;
use dr_store::Root;
use walkdir::{DirEntry, WalkDir};

/// How much of a file with an unknown extension is looked at.
const SNIFFED_BYTES: u64 = 4096;

/// What a folder holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FolderListing {
    /// The files that would be read and searched in `sources/`, as sorted paths from the folder.
    pub documents: Vec<String>,
    /// Everything else. A hidden folder is named once, without what it holds.
    pub left_out: Vec<LeftOut>,
}

/// A file or folder that is not taken as a document. It displays as a whole sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its path from the listed folder.
    pub name: String,
    /// Why, and what to do about it where that is known.
    pub reason: String,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is left out: {}",
            dr_text::one_line(&self.name),
            self.reason
        )
    }
}

/// Why a file is not listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unlisted {
    /// Someone surely meant it as a document.
    Unsupported,
    Picture,
    Archive,
    OwnerFile,
    NoDocument,
}

impl Unlisted {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Unsupported => "its format is not read; save it as docx, xlsx, pptx, PDF or text",
            Self::Picture => "it is a picture; if it is a scan, save it as PDF or TIFF",
            Self::Archive => "it is an archive; unpack it",
            Self::OwnerFile => "Office made it to mark an open file",
            Self::NoDocument => "it is not a document",
        }
    }
}

/// The format of the file at `path`, by its `name` or else by how it starts.
pub(crate) fn format_of(name: &str, path: &Path) -> Result<Format, Unlisted> {
    let file_name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    match file_name
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
    {
        _ if file_name.starts_with("~$") => Err(Unlisted::OwnerFile),
        "doc" | "xls" | "xlsb" | "ppt" | "rtf" | "epub" | "msg" | "pages" | "numbers" | "djvu" => {
            Err(Unlisted::Unsupported)
        }
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "heic" | "bmp" | "svg" => Err(Unlisted::Picture),
        "zip" | "gz" | "tgz" | "tar" | "7z" | "rar" | "xz" => Err(Unlisted::Archive),
        // What a browser saves beside a page, and keys.
        "css" | "js" | "pem" | "key" | "env" => Err(Unlisted::NoDocument),
        _ => Format::of_name(name)
            .or_else(|| sniff(path))
            .ok_or(Unlisted::NoDocument),
    }
}

fn sniff(path: &Path) -> Option<Format> {
    let mut start = Vec::new();
    File::open(path)
        .ok()?
        .take(SNIFFED_BYTES)
        .read_to_end(&mut start)
        .ok()?;
    if let Some(format) = Format::of_download(&start, None) {
        return (format == Format::Pdf).then_some(format);
    }
    let text = dr_extract::decode(start, None, false);
    let is_binary = |c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\u{1B}';
    let is_text =
        !text.trim().is_empty() && !text.contains(is_binary) && !text.contains("PRIVATE KEY-----");
    is_text.then_some(Format::Text)
}

pub(crate) fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Sorts what is under `folder` into documents and the rest. It converts nothing.
pub fn list_folder(folder: &Root) -> FolderListing {
    let mut listing = FolderListing::default();
    let relative = |path: &Path| path.strip_prefix(folder.path()).unwrap_or(path).to_owned();
    let mut walk = WalkDir::new(folder.path()).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let (path, reason) = match entry {
            Ok(entry) if is_hidden(&entry) => {
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                (relative(entry.path()), "it is hidden".into())
            }
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => {
                let path = relative(entry.path());
                match document_name(&path, entry.path()) {
                    Ok(name) => {
                        listing.documents.push(name.to_owned());
                        continue;
                    }
                    Err(reason) => (path, reason),
                }
            }
            Err(error) => {
                let cause = error
                    .io_error()
                    .map_or_else(|| error.to_string(), ToString::to_string);
                (relative(error.path().unwrap_or(folder.path())), cause)
            }
        };
        let name = path.display().to_string();
        listing.left_out.push(LeftOut { name, reason });
    }
    listing
}

fn document_name<'a>(relative: &'a Path, path: &Path) -> Result<&'a str, String> {
    let name = relative
        .to_str()
        .ok_or("its name is not UTF-8; rename it")?;
    if !path.is_file() {
        return Err("it is neither a file nor a link to one".into());
    }
    File::open(path).map_err(|error| error.to_string())?;
    format_of(name, path).map_err(Unlisted::reason)?;
    Ok(name)
}

/// The [`documents`](FolderListing::documents) that [`list_folder`] finds.
pub fn documents_in(folder: &Root) -> Vec<String> {
    list_folder(folder).documents
}
