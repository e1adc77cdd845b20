//! Reports that are not Markdown, and sources that are files.

use crate::support::{API, Desk, outcomes};

#[test]
fn an_html_report_keeps_its_links_and_notes() {
    let desk = Desk::new("");
    desk.write(
        "report.html",
        "<nav><a href='/'>Home</a></nav><p>It opened in 1932.<sup><a href='#n1'>1</a></sup> \
         It is <a href='SITE/mill'>240 metres long</a>. Tolls ended [2].</p>\
         <h2>References</h2><ol><li id='n1'><a href='SITE/mill'>Mill Bridge</a><li>SITE/gone</ol>",
    );
    let (stdout, _) = desk.check("report.html", &[&API[..], &["--json"]].concat(), 1);
    let json = serde_json::from_str(&stdout).unwrap();
    assert_eq!(
        outcomes(&json),
        ["supported", "not_stated", "dead"],
        "{json:#}"
    );
    assert_eq!(json["claims"][1]["text"], "It is 240 metres long.");
}

#[test]
fn a_link_reaches_only_plain_files_below_the_report() {
    let desk = Desk::new(
        "In 1932 ([a](notes/old%20mill.md)). In 1932 ([b](notes/lost.md)). In 1932 ([c](../outside.md)). \
         In 1932 ([d](.env)). In 1932 ([e](way-out.md)).",
    );
    desk.write(
        "notes/old mill.md",
        "It opened to traffic in 1932, with key hunter2hunter2hunter2.",
    );
    desk.write("../outside.md", "Private since 1932.");
    desk.write(
        ".env",
        "API_TOKEN=hunter2hunter2hunter2\n# Private since 1932.",
    );
    std::os::unix::fs::symlink("../outside.md", desk.path("way-out.md")).unwrap();
    let json = desk.json(&API, 1);
    assert_eq!(
        outcomes(&json),
        [
            "supported",
            "dead",
            "unreadable",
            "unreadable",
            "unreadable"
        ]
    );
    let shown = json.to_string() + &desk.read("report.check.html");
    assert!(
        !shown.contains("Private") && !shown.contains("hunter2"),
        "{shown}"
    );
}

#[test]
fn saved_copies_stand_in_for_pages_by_number_name_title_or_origin() {
    let desk = Desk::new(
        "In 1932 [1]. In 1932 [2]. In 1932 [3]. In 1932 [4]. In 1932 [5]. In 1932 [6].\n\n\
         [1] SITE/a\n[2] SITE/b/survey.html\n[3] SITE/c - The opening of Mill Bridge\n[4] SITE/d\n\
         [5] tolls 2024.txt\n[6] SITE/walled",
    );
    let words = "It opened to traffic in 1932.";
    for name in [
        "1.txt",
        "survey.md",
        "The opening of Mill Bridge.html",
        "tolls 2024.txt",
        "stray.txt",
    ] {
        desk.write(&format!("saved/{name}"), words);
    }
    desk.write(
        "saved/page.html",
        &format!("<!-- saved from url=(0024)SITE/d --><p>{words}"),
    );
    let json = desk.json(&[&API[..], &["--sources", "saved"]].concat(), 3);
    assert_eq!(
        outcomes(&json),
        [&["supported"; 5][..], &["unreadable"]].concat()
    );
    assert!(
        desk.run(&["--code-only", "--sources", "saved"], 3)
            .1
            .contains("stray.txt")
    );
}
