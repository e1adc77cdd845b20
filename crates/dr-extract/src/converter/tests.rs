use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::*;
use crate::pdf::sample::{SCAN, Sample, line, stream};

fn script(folder: &Path, body: &str) -> PathBuf {
    let path = folder.join("program");
    fs::write(&path, format!("#!/bin/sh\ncat >/dev/null\n{body}")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// With a stand-in for tesseract that reads one word, and notes each call in `calls`.
fn with_ocr(folder: &Path, confidence: u32) -> Converter {
    let table = format!(
        "level\n1\n3\n4\t1\t1\t1\t1\t0\t90\t300\t99\t20\n5\t1\t1\t1\t1\t1\t90\t300\t99\t20\t{confidence}\tSigned"
    );
    let program = script(
        folder,
        &format!("echo >>'{}/calls'; echo '{table}'", folder.display()),
    );
    Converter {
        ocr: Some(Ocr::new(program)),
        cache: Some(TextCache::new(folder.join("cache"))),
        timeout: Duration::from_secs(300),
        ..Converter::default()
    }
}

fn cover_and_scan() -> Vec<u8> {
    Sample::new(&[line(60, 700, "Cover"), SCAN.into()]).bytes()
}

#[tokio::test]
async fn a_scan_is_read_by_ocr_once_and_marked_so() {
    let folder = tempfile::tempdir().unwrap();
    let (first, mut pages) = (with_ocr(folder.path(), 96), Vec::new());
    let listen = |page: Progress| pages.push(page.to_string());
    let document = first
        .convert_with_progress(cover_and_scan(), Format::Pdf, listen)
        .await
        .unwrap();
    assert_eq!(pages, ["page 1 of 2", "page 2 of 2", "page 2 of 2, by OCR"]);
    assert_eq!(document.text, "Cover\n\nSigned");
    assert_eq!(
        [0, 8].map(|offset| document.map.is_ocr(offset)),
        [false, true]
    );
    assert_eq!(document.map.unread_pages, [0; 0]);

    for converter in [first, with_ocr(folder.path(), 96)] {
        assert_eq!(
            converter
                .convert(cover_and_scan(), Format::Pdf)
                .await
                .unwrap(),
            document
        );
    }
    assert_eq!(fs::read(folder.path().join("calls")).unwrap().len(), 1);
}

#[tokio::test]
async fn a_page_that_ocr_doubts_or_fails_on_is_unread() {
    let folder = tempfile::tempdir().unwrap();
    let converter = with_ocr(folder.path(), 40);
    script(folder.path(), "echo 'no such language' >&2; exit 1");
    let failed = converter
        .convert(cover_and_scan(), Format::Pdf)
        .await
        .unwrap()
        .map;
    assert_eq!((failed.unread_pages, failed.ocr_pages), (vec![2], vec![]));
    let only_a_scan = converter
        .convert(Sample::new(&[SCAN.into()]).bytes(), Format::Pdf)
        .await;
    assert_eq!(
        only_a_scan.unwrap_err().to_string(),
        "tesseract failed: no such language"
    );

    let doubted = with_ocr(folder.path(), 40)
        .convert(cover_and_scan(), Format::Pdf)
        .await
        .unwrap()
        .map;
    assert_eq!(
        (doubted.unread_pages, doubted.ocr_pages),
        (vec![2], vec![2])
    );
}

#[tokio::test]
async fn only_a_picture_is_given_to_ocr() {
    let folder = tempfile::tempdir().unwrap();
    let converter = with_ocr(folder.path(), 96);
    let read = async |bytes: &[u8]| converter.convert(bytes.into(), Format::Picture).await;
    assert_eq!(read(b"II*\0").await.unwrap().text, "Signed");
    assert_eq!(
        read(b"another-file.png\n").await,
        Err(ExtractError::UnreadablePicture)
    );
}

#[tokio::test]
async fn a_cache_entry_that_someone_else_changes_meanwhile_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let converter = with_ocr(folder.path(), 96);
    let document = converter.convert(cover_and_scan(), Format::Pdf).await;
    let entry = fs::read_dir(folder.path().join("cache"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(
        &entry,
        fs::read_to_string(&entry)
            .unwrap()
            .replace("Signed", "Invented"),
    )
    .unwrap();
    assert_eq!(
        converter.convert(cover_and_scan(), Format::Pdf).await,
        document
    );
}

#[tokio::test]
async fn a_worker_that_dies_or_hangs_costs_only_its_document() {
    let folder = tempfile::tempdir().unwrap();
    for (body, milliseconds, error) in [
        ("kill -9 $$", 300_000, ExtractError::Crashed),
        ("exec sleep 600", 50, ExtractError::TooSlow),
    ] {
        let converter = Converter {
            worker: Some(script(folder.path(), body)),
            timeout: Duration::from_millis(milliseconds),
            ..Converter::default()
        };
        assert_eq!(
            converter.convert(cover_and_scan(), Format::Pdf).await,
            Err(error)
        );
    }
}

#[tokio::test]
#[ignore = "needs tesseract"]
async fn real_tesseract_reads_a_scanned_page() {
    let letters = [
        "#..#  .##.  #####  ####  #...",
        "#..#  #..#  ..#..  #...  #...",
        "#..#  #..#  ..#..  #...  #...",
        "####  #..#  ..#..  ###.  #...",
        "#..#  #..#  ..#..  #...  #...",
        "#..#  #..#  ..#..  #...  #...",
        "#..#  .##.  ..#..  ####  ####",
    ];
    let row = |row: &str| {
        String::from_iter(
            row.chars()
                .map(|dot| if dot == '#' { "00" } else { "FF" }.repeat(4)),
        )
        .repeat(4)
    };
    let picture = "/Subtype /Image /Width 116 /Height 28 /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /ASCIIHexDecode";
    let places = (0..12).map(|at| {
        format!(
            "q 58 0 0 14 {} {} cm /P Do Q ",
            60 + at % 3 * 80,
            600 - at / 3 * 30
        )
    });
    let mut sample = Sample::new(&[String::from_iter(places)]);
    sample.objects = vec![stream(picture, &(letters.map(row).concat() + ">"))];
    sample.page = "/Resources << /XObject << /P 4 0 R >> >>";
    let converter = Converter {
        ocr: Ocr::installed(),
        ..Converter::default()
    };
    let document = converter
        .convert(sample.bytes(), Format::Pdf)
        .await
        .unwrap();
    assert!(document.text.contains("HOTEL"), "{}", document.text);
    assert_eq!(document.map.ocr_pages, [1]);
}
