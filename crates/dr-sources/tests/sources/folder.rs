use dr_agent::Sources;
use dr_sources::list_folder;
use serde_json::json;

use crate::project::{Project, call, text};

#[test]
fn every_file_is_a_document_or_is_named_with_a_reason() {
    let project = Project::new();
    for name in [
        "a.DOCX",
        "b/c.csv",
        "NOTES",
        "old.doc",
        "photo.jpg",
        "~$a.docx",
        "all.zip",
        ".git/x",
        ".env",
    ] {
        project.write(name, "words");
    }
    project.write("program", b"\x7fELF\0\0");
    project.write("download", "%PDF-1.4");
    project.link("gone.md", "nowhere");
    let listing = list_folder(&project.root());
    assert_eq!(
        listing.documents,
        ["NOTES", "a.DOCX", "b/c.csv", "download"]
    );
    let left_out = Vec::from_iter(listing.left_out.iter().map(ToString::to_string));
    insta::assert_snapshot!(left_out.join("\n"), @r"
    .env is left out: it is hidden
    .git is left out: it is hidden
    all.zip is left out: it is an archive; unpack it
    gone.md is left out: it is neither a file nor a link to one
    old.doc is left out: its format is not read; save it as docx, xlsx, pptx, PDF or text
    photo.jpg is left out: it is a picture; if it is a scan, save it as PDF or TIFF
    program is left out: it is not a document
    ~$a.docx is left out: Office made it to mark an open file
    ");
}

#[tokio::test]
async fn any_text_file_is_searched_whatever_its_character_set() {
    let project = Project::new();
    project.write(
        "sources/rents.csv",
        b"flat,deposit\nThe tenant\x92s garret,950 \x80",
    );
    project.write("sources/staff.json", r#"{"role": "janitor¹²"}"#);
    let sources = project.offline();
    assert_eq!(
        sources.read("file:sources/rents.csv").await,
        text("flat,deposit\nThe tenant’s garret,950 €")
    );
    for (query, name) in [("garret", "rents.csv"), ("janitor", "staff.json")] {
        let found = call(&sources, "search", json!({"query": query}))
            .await
            .unwrap();
        assert!(found.contains(name), "{found}");
    }
}

#[tokio::test]
async fn a_fingerprint_follows_the_bytes_and_needs_no_conversion() {
    let project = Project::new();
    let fingerprint = async || project.offline().fingerprint("file:sources/a.pdf").await;
    assert_eq!(fingerprint().await, None);
    project.write("sources/a.pdf", "no PDF at all");
    assert_eq!(
        fingerprint().await.unwrap(),
        dr_store::digest("no PDF at all")
    );
}
