use dr_agent::Sources;
use dr_sources::SearchBackend;
use serde_json::json;

use crate::project::{Project, call};
use crate::site::{Reply, Site};

const KEY: &str = "dummy-key";

fn results() -> Reply {
    let results = json!({"results": [
        {"title": "no address"},
        {"url": "https://one.test/", "title": "One\nbridge", "content": "Opened in 1932."},
        {"url": "https://two.test/", "title": "Two", "content": null},
    ]});
    Reply::of("application/json", results.to_string())
}

#[test]
fn the_environment_picks_a_back_end_and_no_secret_is_shown() {
    let shown = |url: &str, key: &str| {
        let backend = SearchBackend::from_vars(|name| match name {
            "SEARXNG_URL" => Some(url.to_owned()),
            "TAVILY_API_KEY" => Some(key.to_owned()),
            _ => None,
        })?;
        assert!(!format!("{backend:?}").contains(KEY));
        Some(backend.to_string())
    };
    assert_eq!(shown(" ", ""), None);
    assert_eq!(shown("", KEY).unwrap(), "Tavily");
    let url = format!("http://me:{KEY}@find.test/x/?token={KEY}");
    assert_eq!(shown(&url, KEY).unwrap(), "SearXNG at http://find.test/x");
}

#[tokio::test]
async fn searxng_is_asked_once_for_each_query_and_needs_no_allowed_host() {
    let (project, site) = (Project::new(), Site::new(|_| results()).await);
    project.write("sources/a.md", "A bridge of stone.");
    let sources = project.open(|config| {
        config.allowed_hosts.clear();
        config.search = Some(SearchBackend::searxng(site.url("/find/search/")));
    });
    let search = || call(&sources, "search", json!({"query": "bridge & tolls"}));
    let reply = search().await.unwrap();
    insta::assert_snapshot!(reply, @r"
    Local documents:

    file:sources/a.md, in page 1:
    ```
    A bridge of stone.
    ```

    The web:

    ```
    https://one.test/
    One bridge
    Opened in 1932.
    ```

    ```
    https://two.test/
    Two
    ```
    ");
    assert_eq!(search().await, Ok(reply));
    assert_eq!(
        site.paths(),
        ["/find/search?q=bridge+%26+tolls&format=json"]
    );
}

#[tokio::test]
async fn tavily_gets_the_key_and_the_query() {
    let (project, site) = (Project::new(), Site::new(|_| results()).await);
    let backend = SearchBackend::tavily(KEY).with_url(site.url(""));
    backend.check().await.unwrap();
    let sources = project.open(|config| config.search = Some(backend));
    let reply = call(&sources, "search", json!({"query": "a", "max_results": 1}));
    let reply = reply.await.unwrap();
    assert!(reply.contains("one.test") && !reply.contains("two.test"));

    let requests = site.requests();
    assert!(requests[0].starts_with("GET /usage "));
    assert!(requests[1].starts_with("POST /search "));
    assert!(requests[1].ends_with(r#"{"query":"a","max_results":1}"#));
    assert!(requests.iter().all(|r| r.contains("Bearer dummy-key")));
}

#[tokio::test]
async fn a_check_says_what_to_do() {
    let site = Site::new(|path| match path.split('/').nth(1) {
        Some("forbidden") => Reply::status(403),
        Some("moved") => Reply::redirect("/elsewhere"),
        Some("engines") => Reply::html(r#"{"results": [], "unresponsive_engines": [["a","b"]]}"#),
        _ => Reply::html("<p>Welcome"),
    });
    let site = site.await;
    let mut errors = String::new();
    for backend in [
        SearchBackend::searxng(site.url("/forbidden")),
        SearchBackend::searxng(site.url("/engines")),
        SearchBackend::searxng(site.url("/html")),
        SearchBackend::searxng("no address"),
        SearchBackend::tavily(KEY).with_url(site.url("/forbidden")),
        SearchBackend::tavily(KEY).with_url(site.url("/moved")),
    ] {
        errors += &format!("{}\n", backend.check().await.unwrap_err());
    }
    insta::assert_snapshot!(errors.replace(&site.url(""), "SITE"), @r#"
    SearXNG at SITE/forbidden: it answered 403 Forbidden; add json to search.formats in its settings.yml
    SearXNG at SITE/engines: no results, and these engines failed: [["a","b"]]
    SearXNG at SITE/html: the answer is not JSON; check the address
    SearXNG: its address must be a URL such as http://localhost:8080
    Tavily at SITE/forbidden: it answered 403 Forbidden; check TAVILY_API_KEY
    Tavily at SITE/moved: it answered 302 Found; give the address that it redirects to
    "#);
}

#[tokio::test]
async fn a_refusal_carries_its_status() {
    let site = Site::new(|_| Reply::status(401)).await;
    let refused = SearchBackend::tavily(KEY).with_url(site.url(""));
    assert_eq!(refused.check().await.unwrap_err().status(), Some(401));
    let nowhere = SearchBackend::searxng("no address");
    assert_eq!(nowhere.check().await.unwrap_err().status(), None);
}

#[tokio::test]
async fn a_failing_back_end_leaves_local_results_and_a_warning() {
    let (project, site) = (Project::new(), Site::new(|_| Reply::status(500)).await);
    project.write("sources/a.md", "A bridge of stone.");
    let sources = project.open(|c| c.search = Some(SearchBackend::searxng(site.url(""))));
    let reply = call(&sources, "search", json!({"query": "stone"})).await;
    assert!(reply.is_ok_and(|text| text.contains("a.md") && text.contains("search failed")));
    let web_only = json!({"query": "stone", "scope": "web"});
    assert!(call(&sources, "search", web_only).await.is_err());
    assert_eq!(sources.end_run().len(), 1);
}

#[tokio::test]
async fn offline_and_without_documents_there_is_nothing_to_search() {
    let (project, site) = (Project::new(), Site::new(|_| results()).await);
    let sources = project.open(|config| {
        config.offline = true;
        config.search = Some(SearchBackend::searxng(site.url("")));
    });
    let tools = sources.tools();
    assert_eq!(Vec::from_iter(tools.iter().map(|t| t.name())), ["fetch"]);
}
