//! Just enough HTTP/1.1 for a test: a thread and one request for each connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::Page;

pub(crate) struct Incoming {
    pub(crate) method: String,
    /// The path with its query.
    pub(crate) target: String,
    /// With names in lower case.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: Vec<u8>,
}

impl Incoming {
    pub(crate) fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }
}

/// Listens on a free loopback port until dropped.
#[derive(Debug)]
pub(crate) struct Server {
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Server {
    /// A request for which `handler` has no page is left waiting until the client gives up.
    pub(crate) fn start(
        handler: impl Fn(Incoming) -> Option<Page> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server = Self {
            address: listener.local_addr()?,
            stopped: Arc::default(),
        };
        let (stopped, handler) = (server.stopped.clone(), Arc::new(handler));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if stopped.load(Ordering::SeqCst) {
                    break;
                }
                let handler = handler.clone();
                // An error here is a client that left, which tests cause on purpose.
                thread::spawn(move || serve(&stream, &*handler));
            }
        });
        Ok(server)
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, handler: &impl Fn(Incoming) -> Option<Page>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let Some(page) = handler(read_request(&mut reader)?) else {
        return io::copy(&mut reader, &mut io::sink()).map(drop);
    };
    let mut head = format!(
        "HTTP/1.1 {} {}\r\nconnection: close\r\ncontent-length: {}\r\n",
        page.status,
        if page.status == 200 { "OK" } else { "Scripted" },
        page.body.len()
    );
    for (name, value) in &page.headers {
        head += &format!("{name}: {value}\r\n");
    }
    stream.set_nodelay(true)?;
    stream.write_all((head + "\r\n").as_bytes())?;
    stream.write_all(&page.body)
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Incoming> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let owned = |header: &httparse::Header<'_>| {
        let value = String::from_utf8_lossy(header.value).into_owned();
        (header.name.to_ascii_lowercase(), value)
    };
    let mut request = Incoming {
        method: parsed.method.unwrap_or_default().to_owned(),
        target: parsed.path.unwrap_or_default().to_owned(),
        headers: parsed.headers.iter().map(owned).collect(),
        body: Vec::new(),
    };
    let length = request.header("content-length").unwrap_or("0");
    let length = length.parse().map_err(io::Error::other)?;
    Read::take(reader, length).read_to_end(&mut request.body)?;
    Ok(request)
}
