use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dr_agent::{Source, Sources};
use dr_text::Locator;

use crate::pdf::saying;
use crate::project::{Project, text};
use crate::site::{Reply, Site};

#[tokio::test]
async fn an_old_page_is_fetched_again_and_its_old_copy_is_kept() {
    let asked = Arc::new(AtomicUsize::new(0));
    let site = Site::new(move |_| match asked.fetch_add(1, Ordering::SeqCst) {
        0 => Reply::html("first"),
        1 => Reply::html("second"),
        2 => Reply::status(500),
        _ => Reply::status(404),
    });
    let (project, site) = (Project::new(), site.await);
    let url = site.url("/");
    let read = async |older_than| {
        let sources = project.open(|config| config.refetch_older_than = older_than);
        (sources.read(&url).await, sources.end_run().len())
    };
    assert_eq!(read(None).await, (text("first"), 0));
    let first = project.offline().fingerprint(&url).await.unwrap();
    assert!(project.offline().fetched_at(&url).await.is_some());
    assert_eq!(
        read(Some(Duration::from_secs(3600))).await,
        (text("first"), 0)
    );

    assert_eq!(read(Some(Duration::ZERO)).await, (text("second"), 0));
    assert_ne!(project.offline().fingerprint(&url).await.unwrap(), first);
    assert_eq!(
        read(Some(Duration::ZERO)).await,
        (text("second"), 1),
        "the site is down"
    );
    assert_eq!(read(Some(Duration::ZERO)).await, (Source::Missing, 0));
    assert_eq!(read(None).await, (Source::Missing, 0));
    let old_copies = std::fs::read_dir(project.path(".research/source-cache/superseded"));
    assert_eq!(old_copies.unwrap().count(), 2);
}

#[tokio::test]
async fn a_fetched_pdf_keeps_its_pages_in_the_cache() {
    let site = Site::new(|_| Reply::of("application/pdf", saying(&["one", "two"]))).await;
    let (project, url) = (Project::new(), site.url("/a"));
    let sources = project.open(|config| config.contact = Some("me@example.org\n(x)".into()));
    let fetched = sources.source_map(&url).await;
    assert_eq!(fetched.locate("one\n\n".len()), Some(Locator::Page(2)));
    assert_eq!(sources.end_run(), [""; 0]);
    assert_eq!(project.offline().source_map(&url).await, fetched);
    assert!(
        site.requests()
            .iter()
            .all(|request| request.contains(" (me@example.org x)\r\n"))
    );
}
