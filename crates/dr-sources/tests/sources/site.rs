//! A scripted web server on loopback.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

pub(crate) struct Reply {
    head: String,
    body: Vec<u8>,
    repeats: usize,
    hangs: bool,
}

impl Reply {
    pub(crate) fn status(status: u16) -> Self {
        Self {
            head: format!("HTTP/1.1 {status} X\r\nconnection: close\r\n"),
            body: Vec::new(),
            repeats: 1,
            hangs: false,
        }
    }

    pub(crate) fn of(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            body: body.into(),
            ..Self::status(200).header("content-type", content_type)
        }
    }

    pub(crate) fn html(body: &str) -> Self {
        Self::of("text/html", body)
    }

    pub(crate) fn redirect(target: &str) -> Self {
        Self::status(302).header("location", target)
    }

    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        self.head += &format!("{name}: {value}\r\n");
        self
    }

    pub(crate) fn repeated(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Never ends the body, so only a client that gives up gets away.
    pub(crate) fn hanging(self) -> Self {
        Self {
            hangs: true,
            ..self
        }
    }
}

type Script = dyn Fn(&str) -> Reply + Send + Sync;

pub(crate) struct Site {
    pub(crate) port: u16,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// Answers each path as `script` says, and has no robots.txt.
    pub(crate) async fn new(script: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        Self::with_robots(move |path| match path {
            "/robots.txt" => Reply::status(404),
            _ => script(path),
        })
        .await
    }

    pub(crate) async fn with_robots(
        script: impl Fn(&str) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self {
            port: listener.local_addr().unwrap().port(),
            requests: Arc::default(),
        };
        let (script, requests) = (Arc::new(script), site.requests.clone());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(answer(stream, script.clone(), requests.clone()));
            }
        });
        site
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// Each request so far, whole.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    pub(crate) fn paths(&self) -> Vec<String> {
        self.requests().iter().map(|r| path_of(r).into()).collect()
    }
}

fn path_of(request: &str) -> &str {
    request.split(' ').nth(1).unwrap_or_default()
}

pub(crate) async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    script: Arc<Script>,
    requests: Arc<Mutex<Vec<String>>>,
) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut request = String::new();
    while stream.read_line(&mut request).await? > "\r\n".len() {}
    let mut lines = request.lines();
    let length = lines.find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = (&mut stream).take(length.unwrap_or(0));
    body.read_to_string(&mut request).await?;
    let reply = script(path_of(&request));
    requests.lock().unwrap().push(request);

    stream.write_all((reply.head + "\r\n").as_bytes()).await?;
    for _ in 0..reply.repeats {
        stream.write_all(&reply.body).await?;
    }
    if reply.hangs {
        stream.read_u8().await?;
    }
    stream.shutdown().await
}
