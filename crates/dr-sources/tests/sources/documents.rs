use dr_agent::{Source, Sources};

use crate::project::{Project, assert_unavailable, text};

#[tokio::test]
async fn documents_are_listed_and_read_in_any_folder_and_encoding() {
    let project = Project::new();
    project.write("sources/b.md", "\u{FEFF}# Bridge\r\n");
    project.write("sources/old/a.TXT", b"\xff\xfeh\0i\0");
    project.write("sources/c.html", b"<meta charset=latin1><p>caf\xe9");
    project.write("sources/d.rst", "Title\n=====");
    project.write("sources/table.csv", "a,b");
    project.write("sources/.hidden/e.md", "unseen");
    let before = project.files();
    let sources = project.offline();

    let expected = [
        ("file:sources/b.md", "# Bridge\r\n"),
        ("file:sources/c.html", "café"),
        ("file:sources/d.rst", "Title\n====="),
        ("file:sources/old/a.TXT", "hi"),
        ("file:sources/table.csv", "a,b"),
    ];
    assert_eq!(sources.documents(), expected.map(|(address, _)| address));
    for (address, content) in expected {
        assert_eq!(sources.read(address).await, text(content));
    }
    assert_eq!(sources.end_run(), [""; 0]);
    assert_eq!(project.files(), before);
}

#[tokio::test]
async fn a_citation_may_be_spelled_in_several_ways() {
    let project = Project::new();
    project.write("sources/cafe\u{301} menu.md", "soup");
    project.write("sources/C#.md", "sharp");
    let sources = project.offline();
    let absolute = format!("file://{}", project.path("sources/café menu.md").display());
    for address in [
        "file:sources/café menu.md",
        " <FILE:./sources//Café Menu.md> ",
        "file://sources/caf%C3%A9%20menu.md#starters",
        "file:sources/café menu.md:3-4",
        "sources/café menu.md",
        &absolute,
    ] {
        assert_eq!(sources.read(address).await, text("soup"), "{address}");
    }
    assert_eq!(sources.read("file:sources/C#.md").await, text("sharp"));
    assert_unavailable(sources.read("the menu").await, "not an http");
}

#[tokio::test]
async fn nothing_but_a_document_can_be_cited() {
    let (project, elsewhere) = (Project::new(), Project::new());
    elsewhere.write("private.md", "private");
    project.write("data/out.json", "own output");
    project.write("sources/real.md", "real");
    project.link("sources/alias.md", "real.md");
    project.link("sources/out.md", "../data/out.json");
    project.link("sources/data", "../data");
    project.link("sources/far.md", elsewhere.path("private.md"));
    let sources = project.offline();

    let far = format!("file:{}", elsewhere.path("private.md").display());
    for address in [
        "file:sources/none.md",
        "file:sources",
        "file:",
        "file:data/out.json",
        "file:sources/../data/out.json",
        "file:sources/%2e%2e/data/out.json",
        "file:../sources/real.md",
        "file:sources/out.md",
        "file:sources/data/out.json",
        "file:sources/far.md",
        "file:sources/a\0b",
        &far,
    ] {
        assert_eq!(sources.read(address).await, Source::Missing, "{address}");
    }
    assert_eq!(sources.read("file:sources/alias.md").await, text("real"));
    assert_eq!(sources.end_run().len(), 3, "one for each link left out");
}

#[test]
fn the_folder_may_be_a_link_but_not_to_where_runs_write() {
    for (target, documents) in [("papers", 1), ("data", 0), (".", 0), ("..", 0)] {
        let project = Project::new();
        project.write("papers/a.md", "a");
        project.write("data/a.md", "a");
        project.link("sources", target);
        let sources = project.offline();
        assert_eq!(sources.documents().len(), documents, "{target}");
        assert_eq!(sources.end_run().len(), 1 - documents, "{target}");
    }
}

#[tokio::test]
async fn a_document_written_during_the_run_is_not_a_source() {
    let project = Project::new();
    project.write("sources/read.md", "true");
    project.write("sources/unread.md", "true");
    let sources = project.offline();
    assert_eq!(sources.read("file:sources/read.md").await, text("true"));
    for name in ["read", "unread", "new"] {
        project.write(&format!("sources/{name}.md"), "invented");
    }

    assert_eq!(sources.read("file:sources/read.md").await, text("true"));
    for address in ["file:sources/unread.md", "file:sources/new.md"] {
        assert_unavailable(sources.read(address).await, "during the run");
    }
    assert_eq!(sources.end_run().len(), 3);
}

#[tokio::test]
async fn an_unreadable_document_is_unavailable_and_reported() {
    let project = Project::new();
    project.write("sources/binary.txt", b"one\0two");
    project.write("sources/plan.doc", b"\xD0\xCF");
    project.write("sources/big.txt", "a".repeat(101));
    let sources = project.open(|config| config.max_document_bytes = 100);
    assert_unavailable(sources.read("file:sources/binary.txt").await, "not text");
    insta::assert_snapshot!(sources.end_run().join("\n"), @r"
    sources/binary.txt: it is not text, or is UTF-16 with no byte order mark; save it as UTF-8
    sources/plan.doc: its format is not read; save it as docx, xlsx, pptx, PDF or text
    ");
    assert_unavailable(sources.read("file:sources/big.txt").await, "larger than");
}
