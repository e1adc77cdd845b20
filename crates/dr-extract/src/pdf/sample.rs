//! Small PDFs for tests.

use crate::{Document, ExtractError, Format, PdfError};

/// The commands of a page that is one picture.
pub(crate) const SCAN: &str = "612 0 0 792 0 0 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 00FF> EI";

pub(crate) struct Sample {
    pages: Vec<String>,
    /// The entries of the font `/F`, which is object 3.
    pub(crate) font: &'static str,
    /// Objects 4 and on.
    pub(crate) objects: Vec<String>,
    /// More entries for each page, and for the trailer.
    pub(crate) page: &'static str,
    pub(crate) trailer: &'static str,
}

impl Sample {
    pub(crate) fn new(pages: &[String]) -> Self {
        Self {
            pages: pages.to_vec(),
            font: "/Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding",
            objects: Vec::new(),
            page: "",
            trailer: "",
        }
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let ids = (4 + self.objects.len()..).step_by(2).take(self.pages.len());
        let kids = String::from_iter(ids.clone().map(|id| format!("{id} 0 R ")));
        let shared = "/MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >>";
        let mut objects = vec![
            "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
            format!(
                "<< /Type /Pages /Kids [{kids}] /Count {} {shared} >>",
                self.pages.len()
            ),
            format!("<< /Type /Font {} >>", self.font),
        ];
        objects.extend(self.objects.iter().cloned());
        for (id, commands) in ids.zip(&self.pages) {
            objects.push(format!(
                "<< /Type /Page /Parent 2 0 R /Contents {} 0 R {} >>",
                id + 1,
                self.page
            ));
            objects.push(stream("", commands));
        }
        let (mut pdf, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
        for (id, object) in (1..).zip(&objects) {
            table += &format!("{:010} 00000 n \n", pdf.len());
            pdf += &format!("{id} 0 obj\n{object}\nendobj\n");
        }
        let (size, start, more) = (objects.len() + 1, pdf.len(), self.trailer);
        let trailer =
            format!("trailer\n<< /Size {size} /Root 1 0 R {more} >>\nstartxref\n{start}\n%%EOF\n");
        format!("{pdf}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}").into()
    }

    pub(crate) fn read(&self) -> Result<Document, PdfError> {
        crate::extract(&self.bytes(), Format::Pdf).map_err(|error| match error {
            ExtractError::Pdf(error) => error,
            _ => PdfError::Damaged,
        })
    }
}

pub(crate) fn stream(entries: &str, content: &str) -> String {
    format!(
        "<< {entries} /Length {} >>\nstream\n{content}\nendstream",
        content.len()
    )
}

pub(crate) fn line(x: i32, y: i32, text: &str) -> String {
    format!("BT /F 11 Tf {x} {y} Td ({text}) Tj ET\n")
}

pub(crate) fn lines(step: i32, texts: &[&str]) -> String {
    String::from_iter(
        (0..)
            .zip(texts)
            .map(|(at, text)| line(60, 700 - step * at, text)),
    )
}
