use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dr_agent::{Source, Sources};
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use tokio::task::JoinSet;

use crate::project::{Project, assert_unavailable, call, text};
use crate::site::{Reply, Site};

async fn fetch(reply: impl Fn() -> Reply + Send + Sync + 'static) -> Source {
    let (project, site) = (Project::new(), Site::new(move |_| reply()).await);
    project.online().read(&site.url("/page")).await
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn only_404_and_410_are_missing() {
    for status in [404, 410] {
        assert_eq!(fetch(move || Reply::status(status)).await, Source::Missing);
    }
    for status in [202, 204, 206, 304, 401, 403, 500] {
        let source = fetch(move || Reply::status(status)).await;
        assert_unavailable(source, &status.to_string());
    }
}

#[tokio::test]
async fn a_bot_check_with_status_200_is_unavailable_and_not_cached() {
    let site = Site::new(|path| match path {
        "/words" => Reply::html("<title>Just a moment...</title><p>Hold on."),
        "/shell" => Reply::html("<div id=app></div><noscript>Please enable JavaScript</noscript>"),
        "/empty" => Reply::html("<title>Acme</title><script>start()</script>"),
        _ => Reply::html("<p>Einen Moment.").header("cf-mitigated", "challenge"),
    });
    let (project, site) = (Project::new(), site.await);
    let sources = project.online();
    for path in ["/words", "/shell", "/empty", "/header"] {
        assert_unavailable(sources.read(&site.url(path)).await, "JavaScript");
    }
    assert_eq!(project.files(), []);
}

#[tokio::test]
async fn each_kind_of_answer_is_read_as_what_it_is() {
    let latin = || Reply::of("text/html; charset=windows-1252", b"<p>5 \x80");
    assert_eq!(fetch(latin).await, text("5 €"));
    let packed = || Reply::of("text/html", gzip(b"<p>hi")).header("content-encoding", "gzip");
    assert_eq!(fetch(packed).await, text("hi"));
    let plain = || Reply::of("text/plain", "a <b> c");
    assert_eq!(fetch(plain).await, text("a <b> c"));
    let json = || Reply::of("application/json", "[1]");
    assert_eq!(fetch(json).await, text("[1]"));
    let mislabelled = || Reply::of("application/pdf", "<!DOCTYPE html><p>hi");
    assert_eq!(fetch(mislabelled).await, text("hi"));
    let pdf = || Reply::of("application/octet-stream", crate::pdf::saying(&["hi"]));
    assert_eq!(fetch(pdf).await, text("hi"));
    let picture = || Reply::of("image/png", b"\x89PNG\r\n\x1a\n\0\0");
    assert_unavailable(fetch(picture).await, "image/png");
    let torn = || Reply::html("<p>half of").header("content-length", "999");
    assert!(matches!(fetch(torn).await, Source::Unavailable(_)));
}

#[tokio::test]
async fn a_page_packed_in_a_way_not_asked_for_is_read_or_refused() {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    let mut bare = DeflateEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(b"<p>hi").unwrap();
    bare.write_all(b"<p>hi").unwrap();
    let packed = |name: &'static str, body: Vec<u8>| {
        fetch(move || Reply::of("text/html", body.clone()).header("content-encoding", name))
    };
    for (name, body) in [
        ("X-Gzip", gzip(b"<p>hi")),
        ("deflate", zlib.finish().unwrap()),
        ("deflate", bare.finish().unwrap()),
        ("UTF-8", b"<p>hi".to_vec()),
    ] {
        assert_eq!(packed(name, body).await, text("hi"), "{name}");
    }
    let noise = b"\x1b\x93\xf8 \x8d\xc2".to_vec();
    assert_unavailable(packed("br", noise).await, "packed as br");
}

#[tokio::test]
async fn a_pdf_may_follow_a_scripts_stray_output() {
    let late = [
        b"Notice: slow query\n".to_vec(),
        crate::pdf::saying(&["hi"]),
    ]
    .concat();
    let source = fetch(move || Reply::of("application/pdf", late.clone())).await;
    assert_eq!(source, text("hi"));
    let about = "A PDF starts with %PDF-1.4.";
    assert_eq!(fetch(move || Reply::html(about)).await, text(about));
}

#[tokio::test]
async fn ten_redirects_are_followed_and_not_eleven() {
    let site = Site::new(|path| match path[1..].parse::<u32>().unwrap() {
        0 => Reply::html("arrived"),
        left => Reply::redirect(&format!("/{}", left - 1)),
    });
    let (project, site) = (Project::new(), site.await);
    let sources = project.online();
    assert_eq!(sources.read(&site.url("/10")).await, text("arrived"));
    assert_unavailable(sources.read(&site.url("/11")).await, "10 redirects");
}

#[tokio::test]
async fn only_the_first_hundred_links_are_listed() {
    let page: String = (0..101).map(|n| format!("<a href=/{n}>x</a> ")).collect();
    let Source::Text(text) = fetch(move || Reply::html(&page)).await else {
        panic!("the page was not read");
    };
    assert_eq!(text.matches("\n- x: ").count(), 100);
    assert!(text.ends_with("/99"));
}

#[tokio::test]
async fn links_follow_the_text() {
    let page = "<base href=/docs/><p><a href=a>Prices</a> <a href=a#x>again</a> \
        <a href=mailto:x>mail</a> <a href=/#top>top</a>";
    let (project, site) = (Project::new(), Site::new(|_| Reply::html(page)).await);
    let link = site.url("/docs/a");
    let expected = format!("Prices again mail top\n\nLinks on this page:\n- Prices: {link}");
    assert_eq!(project.online().read(&site.url("/")).await, text(&expected));
}

#[tokio::test]
async fn a_50_mb_page_is_cut_off() {
    // The body never ends, so a client that read on would not come back with this reason.
    let huge = || Reply::html(&"a".repeat(1_000_000)).repeated(50).hanging();
    assert_unavailable(fetch(huge).await, "over 10 MiB, and was cut off");
}

#[tokio::test]
async fn the_size_limit_is_exact_and_counts_unpacked_bytes() {
    let site = Site::new(|path| match path {
        "/fits" => Reply::html("a").repeated(1000),
        "/over" => Reply::html("a").repeated(1001),
        _ => Reply::of("text/html", gzip(&[b'a'; 5000])).header("content-encoding", "gzip"),
    });
    let (project, site) = (Project::new(), site.await);
    let sources = project.open(|config| config.max_page_bytes = 1000);
    let fits = sources.read(&site.url("/fits")).await;
    assert_eq!(fits, text(&"a".repeat(1000)));
    for path in ["/over", "/packed"] {
        assert_unavailable(sources.read(&site.url(path)).await, "cut off");
    }
}

#[tokio::test]
async fn a_page_that_never_ends_runs_out_of_time() {
    let site = Site::new(|_| Reply::html("<p>and").hanging()).await;
    let project = Project::new();
    let sources = project.open(|config| config.timeout = Duration::from_millis(200));
    assert_unavailable(sources.read(&site.url("/")).await, "too long");
}

#[tokio::test]
async fn loopback_is_refused_by_address_and_by_name_unless_allowed() {
    let (project, site) = (Project::new(), Site::new(|_| Reply::html("inside")).await);
    let named = format!("http://localhost:{}/", site.port);
    let guarded = project.open(|config| config.allowed_hosts.clear());
    assert_unavailable(guarded.read(&site.url("/")).await, "--allow-host 127.0.0.1");
    assert_unavailable(guarded.read(&named).await, "--allow-host localhost");
    let with_password = site.url("/").replace("//", "//me:secret@");
    assert_unavailable(project.online().read(&with_password).await, "password");
    assert_eq!(site.paths(), [""; 0]);

    let allowed = project.open(|config| config.allowed_hosts = vec!["localhost".into()]);
    assert_eq!(allowed.read(&named).await, text("inside"));
}

#[tokio::test]
async fn a_redirect_to_a_refused_address_is_not_followed() {
    let inner = Site::new(|_| Reply::html("inside")).await;
    let (address, port) = (inner.url("/"), inner.port);
    let outer = Site::new(move |path| match path {
        "/address" => Reply::redirect(&address),
        "/name" => Reply::redirect(&format!("http://localhost:{port}/")),
        "/meta" => Reply::html(&format!(
            "<meta http-equiv=refresh content=0;url={address}>"
        )),
        _ => Reply::redirect("file:///sources/a.md"),
    });
    let address = inner.url("/");
    let by_robots = Site::with_robots(move |_| Reply::redirect(&address)).await;
    let (project, outer) = (Project::new(), outer.await);
    let allowed = [outer.port, by_robots.port].map(|port| format!("127.0.0.1:{port}"));
    let sources = project.open(|config| config.allowed_hosts = allowed.into());

    for path in ["/address", "/name", "/meta", "/file"] {
        assert_unavailable(sources.read(&outer.url(path)).await, "refused: ");
    }
    assert_unavailable(sources.read(&by_robots.url("/")).await, "refused: ");
    assert_eq!(outer.paths().len(), 5);
    assert_eq!(inner.paths(), [""; 0]);
}

#[tokio::test]
async fn redirects_are_followed_but_not_for_ever() {
    let site = Site::new(|path| match path {
        "/old" => Reply::redirect("stub"),
        "/stub" => Reply::html("<meta http-equiv=refresh content='0; url=/new'><p>Moved"),
        "/new" => Reply::html("arrived"),
        _ => Reply::redirect("/loop"),
    });
    let (project, site) = (Project::new(), site.await);
    let sources = project.online();
    assert_eq!(sources.read(&site.url("/old")).await, text("arrived"));
    assert_unavailable(sources.read(&site.url("/loop")).await, "10 redirects");
}

#[tokio::test]
async fn robots_txt_is_read_once_and_obeyed_on_redirects_too() {
    let rules = "\u{FEFF}User-agent: dr-run\nDisallow: /closed\nAllow: /closed/ajar\n\
        Crawl-delay: -1\n\nUser-agent: *\nDisallow: /\n";
    let site = Site::with_robots(|path| match path {
        "/robots.txt" => Reply::of("text/plain", rules.as_bytes()),
        "/way-in" => Reply::redirect("/closed/b"),
        _ => Reply::html("open"),
    });
    let (project, site) = (Project::new(), site.await);
    let sources = project.online();
    assert_eq!(sources.read(&site.url("/closed/ajar")).await, text("open"));
    for path in ["/closed/a", "/way-in"] {
        assert_unavailable(sources.read(&site.url(path)).await, "forbids");
    }
    assert_eq!(site.paths(), ["/robots.txt", "/closed/ajar", "/way-in"]);
    assert!(site.requests()[1].contains("user-agent: dr-run/"));

    let failing = Site::with_robots(|_| Reply::status(500)).await;
    assert_unavailable(sources.read(&failing.url("/")).await, "robots.txt");
    assert_eq!(failing.paths(), ["/robots.txt"]);
}

#[tokio::test]
async fn a_host_that_asks_for_a_long_pause_is_left_alone() {
    let busy = Site::new(|_| Reply::status(429).header("retry-after", "3600")).await;
    let slow = Site::with_robots(|_| Reply::of("text/plain", "User-agent: *\nCrawl-delay: 3600"));
    for site in [busy, slow.await] {
        let project = Project::new();
        let sources = project.online();
        sources.read(&site.url("/a")).await;
        assert_unavailable(sources.read(&site.url("/b")).await, "asked for a pause");
        assert_eq!(site.paths(), ["/robots.txt", "/a"]);
    }
}

#[tokio::test]
async fn a_busy_host_is_asked_once_more() {
    let busy = || Reply::status(503).header("retry-after", "0");
    let asked = AtomicBool::new(false);
    let recovers = move || match asked.swap(true, Ordering::SeqCst) {
        false => busy(),
        true => Reply::html("now"),
    };
    assert_eq!(fetch(recovers).await, text("now"));
    assert_unavailable(fetch(busy).await, "503");
}

#[tokio::test]
async fn many_askers_share_one_download() {
    let site = Site::new(|path| match path {
        "/up" => Reply::html("shared"),
        _ => Reply::status(500),
    });
    let (project, site) = (Project::new(), site.await);
    let sources = Arc::new(project.online());
    let mut askers = JoinSet::new();
    for asker in 0..40 {
        let path = ["/up", "/down"][asker % 2];
        let (sources, url) = (sources.clone(), site.url(&format!("{path}#{}", asker % 6)));
        askers.spawn(async move { sources.read(&url).await });
    }
    let answers = askers.join_all().await;
    assert_eq!(answers.iter().filter(|a| **a == text("shared")).count(), 20);
    assert_eq!(site.paths().len(), 3, "{:?}", site.paths());
    assert_eq!(sources.end_run().len(), 1, "for the page that is down");
}

#[tokio::test]
async fn the_user_is_told_why_cited_pages_could_not_be_read() {
    let (project, site) = (Project::new(), Site::new(|_| Reply::status(403)).await);
    let sources = project.online();
    for page in 1..=7 {
        sources.read(&site.url(&format!("/{page}"))).await;
    }
    let only_looked_at = serde_json::json!({"url": site.url("/0")});
    assert!(call(&sources, "fetch", only_looked_at).await.is_err());
    insta::assert_snapshot!(sources.end_run().join("\n").replace(&site.url(""), "SITE"), @r"
    quotes from SITE/1 are unchecked: the server answered 403 Forbidden
    quotes from SITE/2 are unchecked: the server answered 403 Forbidden
    quotes from SITE/3 are unchecked: the server answered 403 Forbidden
    quotes from SITE/4 are unchecked: the server answered 403 Forbidden
    quotes from SITE/5 are unchecked: the server answered 403 Forbidden
    quotes from other pages are unchecked too; 7 pages in all could not be read
    ");

    let sources = project.online();
    sources
        .read(&site.url("/").replace("//", "//me:secret@"))
        .await;
    assert!(!sources.end_run()[0].contains("secret"));
}
