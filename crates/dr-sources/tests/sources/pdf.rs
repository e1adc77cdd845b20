use std::io::Write;
use std::time::Duration;

use dr_agent::{Source, Sources};
use dr_sources::{PdfError, SourcesConfig, pdf_to_text};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::project::{Project, assert_unavailable, text};

fn stream(entries: &str, content: &str) -> String {
    let length = content.len();
    format!("<< {entries} /Length {length} >>\nstream\n{content}\nendstream")
}

fn show(words: &str) -> String {
    format!("BT /F 12 Tf 72 700 Td ({words}) Tj ET")
}

/// A PDF with these drawing commands on its pages. `/Form` shows a word, and `/Loop` draws itself.
fn drawing(pages: &[String]) -> Vec<u8> {
    let ids = || (6..).step_by(2).take(pages.len());
    let kids: String = ids().map(|id| format!("{id} 0 R ")).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 612 792] /Resources \
             << /Font << /F 3 0 R >> /XObject << /Form 4 0 R /Loop 5 0 R >> >> >>",
            pages.len()
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        stream("/Subtype /Form", &show("stamp")),
        stream("/Subtype /Form", "/Loop Do"),
    ];
    for (id, content) in ids().zip(pages) {
        let id = id + 1;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Contents {id} 0 R >>"
        ));
        objects.push(stream("", content));
    }
    let (mut pdf, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (id, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{id} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, pdf.len());
    format!(
        "{pdf}xref\n0 {size}\n0000000000 65535 f \n{table}\
         trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n"
    )
    .into()
}

pub(crate) fn saying(pages: &[&str]) -> Vec<u8> {
    drawing(&Vec::from_iter(pages.iter().map(|words| show(words))))
}

async fn read(pdf: Vec<u8>, adjust: impl FnOnce(&mut SourcesConfig)) -> Source {
    let project = Project::new();
    project.write("sources/a.pdf", pdf);
    project.open(adjust).read("file:sources/a.pdf").await
}

#[tokio::test]
async fn pages_and_forms_are_read_in_order() {
    let pdf = drawing(&[show("Opened in 1932."), "/Form Do".into()]);
    assert_eq!(read(pdf, |_| {}).await, text("Opened in 1932.\n\nstamp"));
}

#[tokio::test]
async fn a_page_that_recurses_costs_only_that_page() {
    let pdf = drawing(&[show("one"), "/Loop Do".into(), show("three")]);
    let expected = text("one\n\n[Page 2 could not be read.]\n\nthree");
    assert_eq!(read(pdf, |_| {}).await, expected);
    assert_unavailable(read(drawing(&["/Loop Do".into()]), |_| {}).await, "damaged");
}

/// `pdf`, with the stream that is object `id` padded to `size` bytes and packed twice over.
fn inflating(pdf: &[u8], id: u32, size: usize) -> Vec<u8> {
    let pdf = str::from_utf8(pdf).unwrap();
    let (before, object) = pdf.split_once(&format!("\n{id} 0 obj\n")).unwrap();
    let (entries, rest) = object.split_once("/Length").unwrap();
    let (content, after) = rest
        .split_once("stream\n")
        .unwrap()
        .1
        .split_once("\nendstream")
        .unwrap();
    let mut content = content.as_bytes().to_vec();
    content.extend(vec![b' '; size - content.len()]);
    for _ in 0..2 {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&content).unwrap();
        content = encoder.finish().unwrap();
    }
    let filter = format!(
        "/Filter [/FlateDecode /FlateDecode] /Length {}",
        content.len()
    );
    let head = format!("{before}\n{id} 0 obj\n{entries}{filter} >>\nstream\n");
    // The offsets are wrong from here on, so the reader has to find the objects itself.
    [head.as_bytes(), &content, b"\nendstream", after.as_bytes()].concat()
}

#[test]
fn a_page_or_form_that_unpacks_too_far_costs_only_that_page() {
    let (form, second_page, over) = (4, 9, (16 << 20) + 1);
    let pdf = drawing(&[show("one"), "/Form Do".into(), show("three")]);
    let small = pdf_to_text(&inflating(&pdf, form, 1000));
    assert_eq!(small.unwrap(), "one\n\nstamp\n\nthree");
    for id in [form, second_page] {
        let text = pdf_to_text(&inflating(&pdf, id, over)).unwrap();
        assert_eq!(text, "one\n\n[Page 2 could not be read.]\n\nthree");
    }
    let half = inflating(&saying(&["one", "two"]), second_page, over);
    assert_eq!(pdf_to_text(&half), Err(PdfError::PagesTooLarge));
}

#[test]
fn a_page_that_is_its_own_parent_is_read() {
    let pdf = String::from_utf8(saying(&["a"])).unwrap();
    assert_eq!(
        pdf_to_text(pdf.replace("/Parent 2", "/Parent 6").as_bytes()).unwrap(),
        "a"
    );
}

#[tokio::test]
async fn a_scan_and_a_torn_file_are_unavailable() {
    assert_unavailable(read(drawing(&["q Q".into()]), |_| {}).await, "OCR");
    let torn = saying(&["a"])[..200].to_vec();
    assert_unavailable(read(torn, |_| {}).await, "sources/a.pdf: the PDF is");
}

#[tokio::test]
async fn a_converter_program_is_held_to_the_time_limit() {
    let run = |script: &'static str, timeout| {
        read(b"%PDF-1.4".into(), move |config| {
            config.pdf_command = ["sh", "-c", script].map(Into::into).into();
            config.timeout = Duration::from_millis(timeout);
        })
    };
    assert_eq!(run("cat", 300_000).await, text("%PDF-1.4"));
    assert_unavailable(run("echo locked >&2; exit 1", 300_000).await, "locked");
    assert_unavailable(run("echo half; kill -9 $$", 300_000).await, "damaged");
    let flood = run("yes | head -c 16777217", 300_000);
    assert_unavailable(flood.await, "over 16 MiB of text");
    if cfg!(target_os = "linux") {
        assert_eq!(run("ulimit -d", 300_000).await, text("2097152"));
    }
    assert_unavailable(run("exec sleep 600", 50).await, "too long");
}
