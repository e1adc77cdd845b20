use std::fmt;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

/// The page that a conversion is about to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// Its number, from 1.
    pub page: u32,
    /// How many pages the document has.
    pub pages: u32,
    /// Whether it is read by OCR, which takes seconds.
    pub is_ocr: bool,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = if self.is_ocr { ", by OCR" } else { "" };
        write!(f, "page {} of {}{how}", self.page, self.pages)
    }
}

/// Hears of each page, and breaks once nobody waits for the result.
pub(crate) type Listener<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;
