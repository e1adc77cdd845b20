use serde_json::json;

use crate::project::{Project, call};

#[tokio::test]
async fn a_long_text_comes_in_pages_and_can_be_searched() {
    let project = Project::new();
    let text = "The bridge opened in 1932.\n\nIts toll is ```four``` euros.";
    project.write("sources/a.md", text);
    let sources = project.open(|config| config.tool_page_bytes = 40);
    let url = "file:sources/a.md";
    let mut replies = Vec::new();
    for arguments in [
        json!({"url": url, "page": null, "find": ""}),
        json!({"url": url, "page": "2"}),
        json!({"url": url, "find": "toll"}),
        json!({"url": url, "find": "ferry"}),
    ] {
        replies.push(call(&sources, "fetch", arguments).await.unwrap());
    }
    insta::assert_snapshot!(replies.join("\n---\n"), @r"
    file:sources/a.md, page 1 of 2:
    ```
    The bridge opened in 1932.
    ```
    The text goes on in page 2.
    ---
    file:sources/a.md, page 2 of 2:
    ````
    Its toll is ```four``` euros.
    ````
    ---
    file:sources/a.md, in page 2:
    ````
    Its toll is ```four``` euros.
    ````
    ---
    No passage of file:sources/a.md has those words.
    ");
}

#[tokio::test]
async fn a_bad_call_is_told_what_was_wrong() {
    let project = Project::new();
    project.write("sources/a.md", "a");
    let sources = project.offline();
    let mut errors = Vec::new();
    for (tool, arguments) in [
        ("fetch", json!("a")),
        ("fetch", json!({"url": 1})),
        ("fetch", json!({"url": "file:sources/a.md", "page": 0})),
        ("fetch", json!({"url": "file:sources/a.md", "page": 2.0})),
        ("fetch", json!({"url": "file:todo.md"})),
        ("fetch", json!({"url": "a\nb"})),
        ("search", json!({"query": " "})),
        ("search", json!({"query": "a", "scope": "web"})),
    ] {
        errors.push(call(&sources, tool, arguments).await.unwrap_err());
    }
    insta::assert_snapshot!(errors.join("\n"), @r"
    `url` is required.
    `url` must be a string.
    `page` must be a whole number, from 1.
    The last page of file:sources/a.md is 1.
    file:todo.md is not a document in sources/. No other file can be cited.
    a b could not be read: not an http://, https:// or file:sources/ address
    `query` is required.
    In this project, `scope` is one of: all, local.
    ");
}

#[tokio::test]
async fn search_ranks_passages_and_no_document_crowds_out_the_rest() {
    let project = Project::new();
    project.write("sources/long.md", "Toll after toll.\n\n".repeat(500));
    project.write("sources/ferry.html", "<p>The boat takes a toll of six.");
    project.write("sources/other.md", "Nothing to do with it.");
    project.write("sources/broken.pdf", "toll");
    let sources = project.offline();
    let addresses = async |query: &str| {
        let reply = call(&sources, "search", json!({"query": query})).await;
        let reply = reply.unwrap();
        let names = reply.lines().filter_map(|line| line.strip_prefix("file:"));
        Vec::from_iter(names.filter_map(|line| Some(line.split_once(',')?.0.to_owned())))
    };
    let (long, ferry) = ("sources/long.md", "sources/ferry.html");
    assert_eq!(addresses("toll").await, [long, long, ferry]);
    assert_eq!(addresses("ferry").await, [ferry]);
    assert_eq!(addresses("tunnel").await, [""; 0]);
    assert!(sources.end_run()[0].starts_with("sources/broken.pdf"));
}

#[tokio::test]
async fn text_too_long_to_index_is_searched_all_the_same() {
    let project = Project::new();
    let filler = format!("{}\n\n", "x".repeat(800)).repeat(2700);
    project.write("sources/a.md", format!("{filler}The toll is four."));
    project.write("sources/ferry.md", format!("Toll, toll.\n\n{filler}"));
    let sources = project.offline();
    let reply = call(&sources, "search", json!({"query": "toll"}))
        .await
        .unwrap();
    let places = Vec::from_iter(reply.lines().filter(|line| line.starts_with("file:")));
    assert_eq!(
        places,
        [
            "file:sources/ferry.md, in page 1:",
            "file:sources/a.md, in page 113:"
        ]
    );
}
