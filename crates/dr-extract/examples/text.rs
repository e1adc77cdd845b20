//! Prints the text of a document, with OCR if `tesseract` is installed.
//!
//! `cargo run -p dr-extract --example text -- FILE`

use std::error::Error;
use std::io::Write;

use dr_extract::{Converter, Format, Ocr};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).ok_or("usage: text FILE")?;
    let mut converter = Converter::default();
    converter.ocr = Ocr::installed();
    let format = Format::of_name(&name).unwrap_or(Format::Text);
    let document = converter.convert(std::fs::read(name)?, format).await;
    let document = document.map_err(|error| error.to_string())?;
    Ok(writeln!(std::io::stdout(), "{}", document.text)?)
}
