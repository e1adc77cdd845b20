//! Converting documents and downloads, and telling the user how that goes.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use dr_extract::{Converter, Document, Format, Progress};

use crate::config::SourcesConfig;
use crate::warnings::Warnings;

/// A conversion that takes less says nothing, and a longer one speaks this often.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// An agent waits for a download, and OCR takes seconds for each page.
const MOST_OCR_PAGES_OF_A_DOWNLOAD: u32 = 20;
const MOST_RANGES_NAMED: usize = 12;

type Listener = Box<dyn Fn(&str, Progress) + Send + Sync>;

/// Clones share one listener.
#[derive(Clone)]
pub(crate) struct Conversions {
    converter: Converter,
    listener: Arc<OnceLock<Listener>>,
    warnings: Warnings,
}

impl Conversions {
    pub(crate) fn new(config: &SourcesConfig, warnings: Warnings) -> Self {
        let mut converter = config.converter.clone();
        converter.timeout = config.timeout;
        if !config.pdf_command.is_empty() {
            converter.pdf_command.clone_from(&config.pdf_command);
        }
        Self {
            converter,
            listener: Arc::default(),
            warnings,
        }
    }

    pub(crate) fn for_downloads(&self) -> Self {
        let mut conversions = self.clone();
        if let Some(ocr) = &mut conversions.converter.ocr {
            ocr.most_pages = ocr.most_pages.min(MOST_OCR_PAGES_OF_A_DOWNLOAD);
        }
        conversions
    }

    pub(crate) fn listen(&self, listener: Listener) {
        let _ = self.listener.set(listener);
    }

    /// `name` is what the user knows the document by.
    pub(crate) async fn convert(
        &self,
        name: &str,
        bytes: Vec<u8>,
        format: Format,
    ) -> Result<Document, String> {
        let mut last = Instant::now();
        let progress = |page: Progress| {
            if let Some(listener) = self.listener.get()
                && (page.is_ocr || last.elapsed() >= PROGRESS_INTERVAL)
            {
                last = Instant::now();
                listener(name, page);
            }
        };
        let converted = self
            .converter
            .convert_with_progress(bytes, format, progress)
            .await;
        let document = converted.map_err(|error| error.to_string())?;
        if !document.map.unread_pages.is_empty() {
            let remedy = match self.converter.ocr {
                None => "to read scans, install tesseract",
                Some(_) => "if it is a scan in another language, set DR_OCR_LANGUAGES",
            };
            let pages = name_pages(&document.map.unread_pages);
            self.warnings.add(format!(
                "{name}: no reliable text on {pages}, so a quote that is not found is unchecked; {remedy}"
            ));
        }
        Ok(document)
    }
}

impl fmt::Debug for Conversions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversions")
            .field("converter", &self.converter)
            .finish_non_exhaustive()
    }
}

fn name_pages(pages: &[u32]) -> String {
    let ranges = pages
        .chunk_by(|a, b| a.checked_add(1) == Some(*b))
        .map(|range| match range {
            [first, .., last] => format!("{first}-{last}"),
            _ => range[0].to_string(),
        });
    let mut ranges = Vec::from_iter(ranges.take(MOST_RANGES_NAMED + 1));
    if let Some(rest) = ranges.get_mut(MOST_RANGES_NAMED) {
        *rest = "and more".into();
    }
    format!(
        "page{} {}",
        if pages.len() == 1 { "" } else { "s" },
        ranges.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_named_in_ranges() {
        assert_eq!(name_pages(&[7]), "page 7");
        assert_eq!(name_pages(&[1, 2, 3, 7]), "pages 1-3, 7");
        assert!(name_pages(&Vec::from_iter((1..99).step_by(2))).ends_with("23, and more"));
    }
}
