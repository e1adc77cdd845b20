use serde_json::{Value, json};

use crate::support::*;

fn names(provenance: &Value) -> Vec<String> {
    let tables = provenance["tables"].as_array().unwrap();
    let rows = tables
        .iter()
        .flat_map(|table| table["rows"].as_array().unwrap());
    rows.map(|row| format!("{} {}", row["name"].as_str().unwrap(), row["entries"]))
        .collect()
}

#[test]
fn with_no_agent_it_writes_all_but_the_summary_and_says_so() {
    let project = Project::new();
    let said = project.run(&["report", "--csv"], 0).stdout;
    assert!(said.contains("No summary: no agent was found"), "{said}");
    assert!(said.ends_with(
        "Wrote output/final-report.md\nWrote output/report.html\nWrote output/report.csv\n"
    ));
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\d", "[date]")]}, {
        insta::assert_snapshot!("markdown", project.read("output/final-report.md"));
    });
    insta::assert_snapshot!(
        "csv",
        project
            .read("output/report.csv")
            .strip_prefix('\u{feff}')
            .unwrap()
    );
}

#[test]
fn a_quote_comes_with_the_words_around_it() {
    let project = Project::new();
    let url = "https://register.example/south";
    let cached = format!(".research/source-cache/{}.txt", dr_store::digest(url));
    project.write(
        &cached,
        format!("# Cached: {url} | 2030-01-01T00:00:00Z\nIt has seven berths now."),
    );
    let mut south = port("Southwick", &[("berths", json!(7), "seven berths")]);
    south["provenance"]["berths"]["source_url"] = url.into();
    project.push(DATA, south);

    let provenance = project.provenance();
    let claims = &provenance["claims"];
    assert_eq!(provenance["version"], 1);
    assert_eq!(
        claims[0]["context"]["before"],
        "# Harbour register\nNorthhaven was dredged last winter. "
    );
    assert_eq!(
        claims[0]["context"]["quote"],
        "It has **12 berths** on two quays"
    );
    assert_eq!(
        claims[3]["adversary"]["context"]["quote"],
        "Only 9 berths remain in use"
    );
    assert_eq!(claims[5].get("context"), None);
    assert_eq!(
        claims[6]["context"],
        json!({"before": "It has ", "quote": "seven berths", "after": " now."})
    );
}

#[test]
fn entries_merge_by_site_or_else_by_name() {
    let project = Project::new();
    let entry = |name, site| with(port(name, &[]), "website", site);
    project.write(
        DATA,
        json!([
            entry("Acme", "https://acme.example"),
            entry("Acme Ltd", "http://www.acme.example/"),
            entry("ACME LTD", "NOT_FOUND"),
            entry("Drill", "https://github.com/a/drill"),
            entry("Drill", "https://github.com/b/drill"),
            entry("Saw", "https://github.com"),
            entry("Axe", "https://github.com"),
            entry("Nail", "file:sources/register.md"),
            entry("Bolt", "file:sources/register.md"),
            {"sources": []},
            {"sources": []},
        ]),
    );
    project.write(
        "data/ranking.json",
        json!([
            entry("saw", "NOT_FOUND"),
            {"name": "Acme", "summary": "It leads.", "based_on": ["Acme"]},
        ]),
    );
    let expected = [
        "Acme 3",
        "Drill 1",
        "Drill 1",
        "Saw 2",
        "Axe 1",
        "Nail 1",
        "Bolt 1",
        "entry 10 of data/ports.json 1",
        "entry 11 of data/ports.json 1",
        "Acme 1",
    ];
    assert_eq!(names(&project.provenance()), expected);
}

#[test]
fn only_facts_that_differ_are_a_conflict() {
    let project = Project::new();
    project.write(DATA, json!([
        {"name": "A", "year": 1932, "town": "Hull", "tags": ["x"], "about": "A long way to say one thing", "size": {"quays": 2}},
        {"name": "A", "year": "UNVERIFIED: 1932", "town": "NOT_FOUND", "tags": ["y"], "about": "Some other way to say that", "size": {"quays": 3}},
    ]));
    let provenance = project.provenance();
    let cells = provenance["tables"][0]["rows"][0]["cells"]
        .as_object()
        .unwrap();
    let shape = |(field, cell): (&String, &Value)| {
        format!(
            "{field} {} {}",
            cell["values"].as_array().unwrap().len(),
            cell["conflict"]
        )
    };
    let shapes: Vec<_> = cells.iter().map(shape).collect();
    assert_eq!(
        shapes,
        [
            "about 2 null",
            "size.quays 2 true",
            "tags 2 null",
            "town 1 null",
            "year 1 null"
        ]
    );
}

#[test]
fn markup_links_and_formulas_stay_text() {
    let project = Project::new();
    project.add_markup();
    project.run(&["report", "--csv"], 0);

    let page = project.read("output/report.html");
    assert!(!page.contains("<img") && !page.contains("<!--"));
    assert_eq!(
        (
            page.matches("</script>").count(),
            page.matches("</title>").count()
        ),
        (2, 1)
    );

    let markdown = project.read("output/final-report.md");
    let live = markdown
        .replace("\\<", "")
        .replace("\\]", "")
        .replace("<https://a.example/%22%3E%3Cb%3E%7Cx>", "");
    assert!(!live.contains('<') && !live.contains("]("), "{markdown}");
    let widths = live
        .lines()
        .skip_while(|line| !line.starts_with("| Name"))
        .take_while(|line| !line.is_empty());
    let widths: Vec<_> = widths
        .map(|line| line.replace("\\|", "").matches('|').count())
        .collect();
    assert_eq!(widths, [11; 6]);

    let csv = project.read("output/report.csv");
    assert!(csv.contains("\"'=1+1\"") && csv.contains("\"'=2+2\"") && !csv.contains("\"="));
}

#[test]
fn a_report_replaces_only_an_untouched_report() {
    let project = Project::new();
    let markdown = || project.json(&["report"], 0)["files"][0]["path"].clone();
    assert_eq!([markdown(), markdown()], ["output/final-report.md"; 2]);

    let edited = project.read("output/final-report.md") + "My own conclusion.\n";
    project.write("output/final-report.md", &edited);
    assert_eq!(
        [markdown(), markdown()],
        ["output/final-report.generated.md"; 2]
    );
    project.write("output/final-report.generated.md", "Mine too.");
    assert!(
        project
            .run(&["report"], 0)
            .stderr
            .contains("output/final-report.generated-2.md")
    );
    assert_eq!(project.read("output/final-report.md"), edited);
    assert_eq!(
        project.read("output/final-report.generated.md"),
        "Mine too."
    );
}

#[test]
fn a_tasks_output_is_left_alone_even_before_it_exists() {
    let project = Project::new();
    project.write(
        "todo.md",
        "- [ ] P1.01 | Write it up. Output: ./output/final-report.md\n",
    );
    project.run(&["report"], 0);
    assert!(!project.path("output/final-report.md").exists());

    project.write("output/final-report.md", "The task's own words.");
    project.run(&["report"], 0);
    assert_eq!(
        project.read("output/final-report.md"),
        "The task's own words."
    );
    assert!(project.read("output/report.html").contains("own words."));
}

#[test]
fn an_empty_project_has_an_empty_report_that_mentions_a_stray_file() {
    let project = Project::new();
    project.write(DATA, "[]");
    project.write("data/settings.json", "{}");
    assert_eq!(project.json(&["report"], 0)["entities"], 0);
    let markdown = project.read("output/final-report.md");
    assert!(
        markdown.contains("There are no entries yet.")
            && markdown.contains("data/settings.json is left out")
    );
}

#[test]
fn a_verdict_that_cannot_be_read_is_mentioned() {
    let project = Project::new();
    project.push(SIDECAR, verdict("Northhaven", "cargo", "refuted?", None));
    let warnings = json!([format!(
        "{SIDECAR}: items that are not verdicts are left out: 1"
    )]);
    assert_eq!(project.json(&["status"], 0)["warnings"], warnings);
    assert_eq!(project.provenance()["warnings"], warnings);
}

#[test]
fn the_title_comes_from_the_goal_or_else_the_folder() {
    let project = Project::new();
    for (goal, title) in [
        ("#\u{a0}Research Project: Ports\r\n", "Ports"),
        ("## Goal\n\nFind ports.", "Project"),
    ] {
        project.write(".research/PROJECT.md", goal);
        assert_eq!(project.provenance()["title"], title);
    }
}

#[test]
fn products_of_one_maker_keep_their_own_rows() {
    let project = Project::new();
    let all = [
        "Model S",
        "Model S Plaid",
        "Model 3",
        "Cars",
        "The Cars Co.",
        "cars.example",
        "Model-S",
    ];
    let entry = |name| with(port(name, &[]), "website", "https://cars.example");
    project.write(DATA, json!(all.map(entry)));
    assert_eq!(
        names(&project.provenance()),
        ["Model S 2", "Model S Plaid 1", "Model 3 1", "Cars 3"]
    );
}

#[test]
fn a_memo_is_in_both_reports_and_brings_no_markup() {
    let project = Project::new();
    project.write("todo.md", "- [x] P1.01 | Advise. Output: output/memo.md\n");
    project.write("output/memo.md", MEMO);
    project.run(&["report"], 0);
    let markdown = project.read("output/final-report.md");
    insta::assert_snapshot!(
        markdown
            .split("\n## ")
            .find(|it| it.starts_with("Memos"))
            .unwrap()
    );
    let page = project.read("output/report.html");
    assert!(
        page.contains("<b>Northhaven</b>")
            && !page.contains("<img")
            && !page.contains("javascript:")
    );
}

#[test]
fn no_secret_in_or_beside_a_quote_reaches_a_report() {
    let (project, secret) = (Project::new(), "Zq8vLm3Rt7Xw2Kp9");
    let line = format!("GATE_PASSWORD={secret}");
    project.write(
        "sources/register.md",
        format!("It has 12 berths.\n{line}\nIt handles coal."),
    );
    project.write(".env", "SHOP_TOKEN=plain-old-words\n");
    project.write("todo.md", "- [x] P1.01 | Advise. Output: data/memo.md\n");
    project.write("data/memo.md", format!("Use {line} and plain-old-words."));
    let quote = format!("{line} It handles coal");
    let claims = [
        ("berths", json!(12), "12 berths"),
        ("cargo", json!("coal"), &quote),
    ];
    project.write(DATA, json!([with(port("A", &claims), "operator", &*line)]));
    project.run(&["report", "--csv"], 0);
    assert_eq!(
        project.provenance()["claims"][1]["context"]["before"],
        "It has 12 berths. "
    );
    for file in [
        "final-report.md",
        "report.html",
        "report.csv",
        "provenance.json",
    ] {
        let text = project.read(&format!("output/{file}"));
        assert!(
            text.contains("[redacted") && !text.contains(secret),
            "{file}"
        );
        assert!(!text.contains("plain-old-words"), "{file}");
    }
}

#[test]
fn a_quote_from_a_pdf_has_its_page() {
    let project = Project::new();
    let page = |words: &str| {
        let content = format!("BT /F1 11 Tf 72 400 Td ({words}) Tj ET");
        format!("<</Length {}>>stream\n{content}\nendstream", content.len())
    };
    let leaf = |content| {
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents {content} 0 R>>"
        )
    };
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[4 0 R 5 0 R]/Count 2>>".into(),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
        leaf(6),
        leaf(7),
        page("A survey of the coast."),
        page("Southwick has seven berths."),
    ];
    let objects = objects
        .iter()
        .zip(1..)
        .map(|(it, n)| format!("{n} 0 obj\n{it}\nendobj\n"));
    let objects = objects.collect::<Vec<_>>().concat();
    project.write(
        "sources/survey.pdf",
        format!("%PDF-1.4\n{objects}trailer\n<</Root 1 0 R>>\n%%EOF\n"),
    );
    let mut south = port("Southwick", &[("berths", json!(7), "has seven berths")]);
    south["provenance"]["berths"]["source_url"] = "file:sources/survey.pdf".into();
    project.write(DATA, json!([south]));

    let provenance = project.provenance();
    assert_eq!(
        provenance["claims"][0]["context"]["locator"],
        json!({"page": 2})
    );
    assert_eq!(provenance["sources"][1]["pages"], json!([2]));
    assert!(
        project
            .read("output/final-report.md")
            .contains("[S2], page 2 (quote found)")
    );
}
