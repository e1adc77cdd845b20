use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use super::snapshots::Pinned;
use super::*;

const BODY: &[u8] = b"hello world";
const SNAPSHOT: Snapshot<'static> = Snapshot {
    repo: "acme/tiny",
    commit: "c0ffee",
    files: &[Pinned {
        name: "weights.bin",
        size: 11,
        sha256: "b94d27b9934d3e08a52e52d7da7dabfac484efe37a5380ee9088f7ace2efcde9",
        blob: "b10b",
    }],
};

#[derive(Clone, Copy)]
enum Reply {
    Honest,
    Whole(&'static [u8]),
    HangUpAfter(usize),
    StallAfter(usize),
    Redirect,
    NotFound,
    /// This status and these headers, with no body.
    Empty(&'static str),
    /// The file to the bearer of `hf_right`, and 401 to others.
    Private,
}

/// A hub on loopback that gives its replies in order.
struct Server {
    hub: Hub,
    cache: TempDir,
    /// The path and first byte of each request.
    requests: Arc<Mutex<Vec<(String, usize)>>>,
}

impl Server {
    async fn start(replies: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let cache = TempDir::new().unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (log, replies) = (Arc::clone(&requests), replies.to_vec());
        tokio::spawn(async move {
            let mut stalled = Vec::new();
            for reply in replies {
                let (mut stream, _) = listener.accept().await.unwrap();
                let (path, from, authorized) = read_request(&mut stream).await;
                let reply = match reply {
                    Reply::Private if !authorized => Reply::Empty("401 Unauthorized"),
                    reply => reply,
                };
                log.lock().unwrap().push((path, from));
                stream.write_all(&response(reply, from)).await.unwrap();
                if let Reply::StallAfter(_) = reply {
                    stalled.push(stream);
                }
            }
            std::future::pending::<()>().await;
        });
        Self {
            hub: Hub::new(&endpoint, cache.path()),
            cache,
            requests,
        }
    }

    async fn fetch(&self) -> Result<Vec<u8>, FetchError> {
        let dir = self.hub.fetch_snapshot(&SNAPSHOT, &mut |_| {}).await?;
        Ok(fs::read(dir.join("weights.bin")).unwrap())
    }

    fn blobs(&self) -> PathBuf {
        self.cache.path().join("models--acme--tiny/blobs")
    }

    fn leave_partial(&self, bytes: &[u8]) {
        fs::create_dir_all(self.blobs()).unwrap();
        fs::write(self.blobs().join("b10b.incomplete"), bytes).unwrap();
    }

    fn offsets(&self) -> Vec<usize> {
        let requests = self.requests.lock().unwrap();
        requests.iter().map(|request| request.1).collect()
    }
}

async fn read_request(stream: &mut TcpStream) -> (String, usize, bool) {
    let mut lines = BufReader::new(stream).lines();
    let first = lines.next_line().await.unwrap().unwrap();
    let (mut from, mut authorized) = (0, false);
    while let Some(line) = lines.next_line().await.unwrap().filter(|l| !l.is_empty()) {
        authorized |= line == "authorization: Bearer hf_right";
        if let Some(range) = line.strip_prefix("range: bytes=") {
            from = range.trim_end_matches('-').parse().unwrap();
        }
    }
    (
        first.split(' ').nth(1).unwrap().to_owned(),
        from,
        authorized,
    )
}

fn response(reply: Reply, from: usize) -> Vec<u8> {
    let ranged = if from > 0 { "206 Partial" } else { "200 OK" };
    let rest = &BODY[from..];
    let (status, body, sent) = match reply {
        Reply::Empty(status) => (status, &[][..], 0),
        Reply::Honest | Reply::Private => (ranged, rest, rest.len()),
        Reply::HangUpAfter(sent) | Reply::StallAfter(sent) => (ranged, rest, sent),
        Reply::Whole(body) => ("200 OK", body, body.len()),
        Reply::Redirect => ("302 Found\r\nlocation: /cdn", &[][..], 0),
        Reply::NotFound => ("404 Not Found", &[][..], 0),
    };
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
    [head.as_bytes(), &body[..sent]].concat()
}

#[tokio::test]
async fn downloads_once_into_the_hub_layout() {
    let mut server = Server::start(&[Reply::Honest]).await;
    let mut last = None;
    let mut report = |progress| last = Some(progress);
    let files = server.hub.fetch_snapshot(&SNAPSHOT, &mut report).await;
    let dir = files.unwrap();

    let (done, total) = (11, 11);
    assert_eq!(last, Some(Progress::Downloading { done, total }));
    assert!(dir.ends_with("models--acme--tiny/snapshots/c0ffee"));
    let target = fs::read_link(dir.join("weights.bin")).unwrap();
    assert_eq!(target, Path::new("../../blobs/b10b"));

    server.hub.offline = true;
    assert_eq!(server.fetch().await.unwrap(), BODY);
    let path = "/acme/tiny/resolve/c0ffee/weights.bin".to_owned();
    assert_eq!(*server.requests.lock().unwrap(), [(path, 0)]);
}

#[tokio::test]
async fn offline_asks_for_nothing_and_writes_nothing() {
    let mut server = Server::start(&[Reply::Honest]).await;
    let error = server.hub.cached().await.unwrap_err();
    assert!(matches!(error, FetchError::Offline { .. }));
    server.hub.offline = true;
    let error = server.fetch().await.unwrap_err();
    assert!(matches!(error, FetchError::Offline { .. }));
    assert!(server.offsets().is_empty());
    assert_eq!(fs::read_dir(server.cache.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn resumes_a_broken_connection_through_a_redirect() {
    let server = Server::start(&[Reply::HangUpAfter(4), Reply::Redirect, Reply::Honest]).await;
    assert_eq!(server.fetch().await.unwrap(), BODY);
    assert_eq!(server.offsets(), [0, 4, 4]);
}

#[tokio::test]
async fn starts_over_if_the_server_ignores_ranges() {
    let server = Server::start(&[Reply::Whole(BODY)]).await;
    server.leave_partial(b"hello");
    assert_eq!(server.fetch().await.unwrap(), BODY);
}

#[tokio::test]
async fn starts_over_if_what_was_left_is_wrong() {
    let server = Server::start(&[Reply::Honest, Reply::Honest]).await;
    server.leave_partial(b"jello");
    assert_eq!(server.fetch().await.unwrap(), BODY);
    assert_eq!(server.offsets(), [5, 0]);
}

#[tokio::test]
async fn keeps_nothing_of_a_wrong_file() {
    for body in [&b"hello wOrld"[..], b"hello world!", b"<html>", b""] {
        let server = Server::start(&[Reply::Whole(body)]).await;
        let error = server.fetch().await.unwrap_err();
        assert!(matches!(error, FetchError::Corrupt { .. }), "{error}");
        assert_eq!(fs::read_dir(server.blobs()).unwrap().count(), 0);
    }
}

#[tokio::test]
async fn names_a_refusal() {
    let server = Server::start(&[Reply::NotFound]).await;
    let error = server.fetch().await.unwrap_err();
    assert!(matches!(error, FetchError::Status { status: 404, .. }));
}

#[tokio::test]
async fn waits_out_a_rate_limit_for_as_long_as_it_is_told() {
    let soon = Reply::Empty("429 Slow\r\nretry-after: 0");
    let reset = Reply::Empty("429 Slow\r\nratelimit: \"resolvers\";r=0;t=0");
    let server = Server::start(&[soon, reset, Reply::Honest]).await;
    let mut waits = Vec::new();
    let mut report = |progress| {
        if let Progress::RateLimited { wait } = progress {
            waits.push(wait);
        }
    };
    let fetched = server.hub.fetch_snapshot(&SNAPSHOT, &mut report).await;
    assert!(fetched.is_ok());
    assert_eq!(waits, [Duration::ZERO; 2]);

    let tomorrow = Reply::Empty("429 Slow\r\nretry-after: 86400");
    for replies in [&[soon; 9][..], &[tomorrow]] {
        let error = Server::start(replies).await.fetch().await.unwrap_err();
        assert!(matches!(error, FetchError::RateLimited { .. }), "{error}");
    }
}

#[tokio::test]
async fn sends_the_token_to_the_hub_alone_and_never_shows_it() {
    let with_token = async |token: &'static str, reply| {
        let mut server = Server::start(&[reply]).await;
        let var = |name: &str| (name == "HF_TOKEN").then(|| token.into());
        server.hub.authorization = Hub::from_vars(var, Some("/me".into()))?.authorization;
        assert!(!format!("{:?}", server.hub).contains("hf_"));
        server.fetch().await
    };
    assert_eq!(
        with_token("hf_right\n", Reply::Private).await.unwrap(),
        BODY
    );

    let other = Server::start(&[Reply::Private]).await;
    let away = format!("302 Found\r\nlocation: {}/cdn", other.hub.endpoint).leak();
    for (token, reply) in [
        ("hf_wrong", Reply::Private),
        ("hf_\nright", Reply::Private),
        ("hf_right", Reply::Empty(away)),
    ] {
        let error = with_token(token, reply).await.unwrap_err();
        assert!(matches!(error, FetchError::BadToken), "{error}");
    }
    assert_eq!(other.offsets(), [0]);
}

#[tokio::test]
async fn gives_up_on_a_silent_server() {
    let mut server = Server::start(&[Reply::StallAfter(0)]).await;
    server.hub.stall_timeout = Duration::from_millis(20);
    let error = server.fetch().await.unwrap_err();
    assert!(error.to_string().contains("nothing arrived"), "{error}");
}

#[tokio::test]
async fn a_second_fetch_waits_and_takes_over_when_the_first_is_dropped() {
    let server = Server::start(&[Reply::StallAfter(4), Reply::Honest]).await;
    let (started, waiting) = (Notify::new(), Notify::new());
    let first = async {
        let mut report = |progress| {
            if let Progress::Downloading { done: 4, .. } = progress {
                started.notify_one();
            }
        };
        tokio::select! {
            _ = server.hub.fetch_snapshot(&SNAPSHOT, &mut report) => panic!("it should stall"),
            () = waiting.notified() => {}
        }
    };
    let second = async {
        started.notified().await;
        let mut report = |progress| {
            if progress == Progress::Waiting {
                waiting.notify_one();
            }
        };
        server.hub.fetch_snapshot(&SNAPSHOT, &mut report).await
    };
    let ((), files) = tokio::join!(first, second);
    assert_eq!(fs::read(files.unwrap().join("weights.bin")).unwrap(), BODY);
}

#[test]
fn reads_the_hubs_variables() {
    let hub = |vars: &[(&str, &str)]| {
        let var = |name: &str| Some(vars.iter().find(|var| var.0 == name)?.1.into());
        Hub::from_vars(var, Some("/me".into())).unwrap()
    };
    let default = Hub::new(DEFAULT_ENDPOINT, "/me/.cache/huggingface/hub");
    assert_eq!(hub(&[("HF_HOME", ""), ("HF_HUB_OFFLINE", "0")]), default);
    assert_eq!(hub(&[("HF_HOME", "~/hf")]).cache, Path::new("/me/hf/hub"));
    let both = hub(&[("HF_HOME", "/a"), ("HF_HUB_CACHE", "/b")]);
    assert_eq!(both.cache, Path::new("/b"));
    assert_eq!(hub(&[("HF_ENDPOINT", "http://m/")]).endpoint, "http://m");
    assert!(hub(&[("HF_HUB_OFFLINE", "TRUE")]).offline);
    assert!(Hub::from_vars(|_| None, None).is_err());
}
