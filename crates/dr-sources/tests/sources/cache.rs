use std::fs;

use dr_agent::{Source, Sources};
use dr_sources::{ProjectSources, SourcesConfig, SourcesError};
use dr_store::digest;

use crate::project::{Project, assert_unavailable, text};
use crate::site::{Reply, Site};

const LEDGER: &str = ".research/source-cache/.ledger";

fn name(url: &str) -> String {
    format!(".research/source-cache/{}.txt", digest(url))
}

fn plant(project: &Project, url: &str, text: &str) -> String {
    let content = format!("# Cached: {url} | 2030-01-01T00:00:00Z\n{text}");
    project.write(&name(url), &content);
    content
}

async fn site() -> Site {
    Site::new(|path| match path {
        "/gone" => Reply::status(404),
        "/down" => Reply::status(500),
        _ => Reply::html("<p>live"),
    })
    .await
}

#[tokio::test]
async fn a_fetched_page_is_stored_and_never_fetched_again() {
    let (project, site) = (Project::new(), site().await);
    let (url, home) = (site.url("/a"), site.url(""));
    let first = project.online();
    assert_eq!(first.read(&format!("{url}#top")).await, text("live"));
    assert_eq!(first.read(&home).await, text("live"));
    assert_eq!(first.end_run(), [""; 0]);

    let file = fs::read_to_string(project.path(&name(&url))).unwrap();
    let rest = file.strip_prefix(&format!("# Cached: {url} | ")).unwrap();
    let (time, body) = rest.split_once('\n').unwrap();
    assert!(time.parse::<jiff::Timestamp>().is_ok(), "{time}");
    assert_eq!(body, "live");
    for later in [project.online(), project.offline()] {
        assert_eq!(later.read(&url).await, text("live"));
        assert_eq!(later.read(&site.url("/")).await, text("live"));
    }
    assert_unavailable(project.offline().read(&site.url("/b")).await, "offline");
    assert_eq!(site.paths(), ["/robots.txt", "/a", "/"]);
}

#[tokio::test]
async fn another_tools_copy_serves_only_when_the_page_cannot_be_had() {
    let (project, site) = (Project::new(), site().await);
    let [up, down, gone] = ["/up", "/down", "/gone"].map(|path| site.url(path));
    for url in [&up, &down, &gone] {
        plant(&project, url, "theirs");
    }
    assert_eq!(project.offline().read(&up).await, text("theirs"));
    assert_eq!(site.paths(), [""; 0]);

    let online = project.online();
    assert_eq!(online.read(&up).await, text("live"));
    assert_eq!(online.read(&down).await, text("theirs"));
    assert_eq!(online.read(&gone).await, Source::Missing);
    assert_eq!(online.end_run(), [""; 0]);
    assert_eq!(project.offline().read(&up).await, text("live"));
}

#[tokio::test]
async fn a_copy_that_is_no_page_is_not_used() {
    let (project, site) = (Project::new(), site().await);
    let urls = ["/check", "/empty", "/headless", "/link"].map(|path| site.url(path));
    plant(&project, &urls[0], "Just a moment...");
    plant(&project, &urls[1], " \n");
    project.write(&name(&urls[2]), "no first line\ntext");
    project.write("data/out.md", "# Cached: x | y\nown output");
    project.link(&name(&urls[3]), "../../data/out.md");
    for url in &urls {
        assert_unavailable(project.offline().read(url).await, "offline");
    }
    assert_eq!(project.online().read(&urls[3]).await, text("live"));
    let output = fs::read_to_string(project.path("data/out.md")).unwrap();
    assert!(output.ends_with("own output"), "written through the link");
}

#[tokio::test]
async fn what_an_agent_writes_is_never_trusted_even_after_a_kill() {
    for killed in [false, true] {
        let (project, site) = (Project::new(), site().await);
        let [new, ours, theirs, kept, fetched] =
            ["/new", "/ours", "/theirs", "/kept", "/fetched"].map(|path| site.url(path));
        plant(&project, &theirs, "theirs");
        plant(&project, &kept, "theirs");
        let run = project.online();
        run.begin_run().unwrap();
        run.read(&ours).await;
        run.read(&fetched).await;
        let forged = [&new, &ours, &theirs];
        for url in forged {
            plant(&project, url, "an invention");
        }
        assert_eq!(run.read(&ours).await, text("live"));

        let status = project.open(|config| (config.read_only, config.offline) = (true, true));
        assert_unavailable(status.read(&new).await, "offline");
        let mut warnings = status.end_run();
        if killed {
            std::mem::forget(run);
        } else {
            warnings.extend(run.end_run());
        }
        for _ in 0..2 {
            let later = project.offline();
            for url in forged {
                assert_unavailable(later.read(url).await, "offline");
            }
            assert_eq!(later.read(&kept).await, text("theirs"));
            assert_eq!(later.read(&fetched).await, text("live"));
            warnings.extend(later.end_run());
        }
        assert_eq!(warnings.len(), forged.len(), "{warnings:?}");
        let aside = fs::read_dir(project.path(".research/source-cache/set-aside"));
        assert_eq!(aside.unwrap().count(), forged.len());
    }
}

#[tokio::test]
async fn a_planted_page_gives_way_to_the_real_one() {
    let (project, site) = (Project::new(), site().await);
    let run = project.online();
    for path in ["/up", "/down"] {
        plant(&project, &site.url(path), "an invention");
    }
    assert_eq!(run.read(&site.url("/up")).await, text("live"));
    assert_unavailable(run.read(&site.url("/down")).await, "500");
    assert_eq!(run.end_run().len(), 3, "two set aside, and one unread");
}

#[tokio::test]
async fn a_line_added_to_the_ledger_during_a_run_vouches_for_nothing() {
    let (project, site) = (Project::new(), site().await);
    let url = site.url("/a");
    let run = project.offline();
    let content = plant(&project, &url, "an invention");
    let line = format!("{}  {}.txt\n", digest(&content), digest(&url));
    project.write(LEDGER, line);
    assert_unavailable(run.read(&url).await, "offline");
    assert_eq!(run.end_run().len(), 1);
    let ledger = fs::read_to_string(project.path(LEDGER)).unwrap();
    assert_eq!(ledger, "dr-source-ledger 1\n");
}

#[tokio::test]
async fn a_read_only_instance_writes_nothing() {
    let (project, site) = (Project::new(), site().await);
    let sources = project.open(|config| config.read_only = true);
    plant(&project, &site.url("/b"), "an invention");
    let before = project.files();
    sources.begin_run().unwrap();
    assert_eq!(sources.read(&site.url("/a")).await, text("live"));
    sources.end_run();
    assert_eq!(project.files(), before);
}

#[tokio::test]
async fn a_cache_that_cannot_be_written_costs_only_a_warning() {
    let (project, site) = (Project::new(), site().await);
    let sources = project.online();
    project.write(".research", "a file where the folder should be");
    assert_eq!(sources.read(&site.url("/a")).await, text("live"));
    assert!(sources.end_run()[0].starts_with("a page was not cached"));
}

#[test]
fn a_newer_ledger_or_a_cache_outside_the_project_is_refused() {
    let open = |project: &Project| ProjectSources::open(&project.root(), SourcesConfig::default());
    let (newer, linked) = (Project::new(), Project::new());
    newer.write(LEDGER, "dr-source-ledger 2\n");
    assert!(matches!(
        open(&newer),
        Err(SourcesError::NewerFormat { .. })
    ));
    linked.link(".research/source-cache", newer.path(""));
    let error = open(&linked).unwrap_err().to_string();
    assert_eq!(error, ".research/source-cache is outside the project");
}
