//! Hands a call's tools to an agent program, over the Model Context Protocol.
//!
//! Each call has its own server and token, and both end with the call. The transport is
//! streamable HTTP in its simplest form: no sessions, and one JSON response to each POST.

mod rpc;

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::Tool;
use dr_process::OUTPUT_LIMIT;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderValue, ORIGIN};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// The server's name in a program's configuration.
pub(crate) const NAME: &str = "dr";
/// What both programs put before the names of its tools.
pub(crate) const PREFIX: &str = "mcp__dr__";
/// How long a program is told to wait for a tool, in place of its own minute or so. A tool may be
/// waiting all night for the user's approval, and the call's own limit is what bounds it.
pub(crate) const TOOL_SECONDS: i64 = 7 * 24 * 60 * 60;

/// Serves tools on loopback until dropped, which also drops the tool calls under way.
pub(crate) struct Server {
    pub(crate) url: String,
    pub(crate) token: String,
    _listener: JoinSet<()>,
}

struct Endpoint {
    authorization: String,
    tools: Vec<Arc<dyn Tool>>,
}

impl Server {
    /// A server for `tools`, unless there are none.
    pub(crate) async fn start(tools: Vec<Arc<dyn Tool>>) -> io::Result<Option<Self>> {
        if tools.is_empty() {
            return Ok(None);
        }
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let token = format!("{:032x}", u128::from_ne_bytes(secret));
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}/mcp", socket.local_addr()?);
        let endpoint = Endpoint {
            authorization: format!("Bearer {token}"),
            tools,
        };
        let mut listener = JoinSet::new();
        listener.spawn(listen(socket, Arc::new(endpoint)));
        Ok(Some(Self {
            url,
            token,
            _listener: listener,
        }))
    }
}

async fn listen(socket: TcpListener, endpoint: Arc<Endpoint>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = socket.accept().await else {
            // Most likely out of file descriptors, which may pass.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        let endpoint = endpoint.clone();
        let service = service_fn(move |request| {
            let endpoint = endpoint.clone();
            async move { Ok::<_, Infallible>(endpoint.respond(request).await) }
        });
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

impl Endpoint {
    async fn respond(&self, request: Request<Incoming>) -> Response<String> {
        let given = request.headers().get(AUTHORIZATION);
        let has_token = given.is_some_and(|v| same(v.as_bytes(), self.authorization.as_bytes()));
        // Only a browser sends an origin, and no web page has any business here.
        if !has_token || request.headers().contains_key(ORIGIN) {
            return empty(StatusCode::FORBIDDEN);
        }
        if request.method() != Method::POST {
            let mut response = empty(StatusCode::METHOD_NOT_ALLOWED);
            let allowed = HeaderValue::from_static("POST");
            response.headers_mut().insert(ALLOW, allowed);
            return response;
        }
        let body = Limited::new(request.into_body(), OUTPUT_LIMIT).collect();
        let Ok(body) = body.await.map(|body| body.to_bytes()) else {
            return empty(StatusCode::PAYLOAD_TOO_LARGE);
        };
        let Some(reply) = rpc::answer(&body, &self.tools).await else {
            return empty(StatusCode::ACCEPTED);
        };
        let mut response = Response::new(reply.to_string());
        let json = HeaderValue::from_static("application/json");
        response.headers_mut().insert(CONTENT_TYPE, json);
        response
    }
}

fn empty(status: StatusCode) -> Response<String> {
    let mut response = Response::new(String::new());
    *response.status_mut() = status;
    response
}

/// Takes as long wherever the first difference is.
fn same(given: &[u8], secret: &[u8]) -> bool {
    let pairs = given.iter().zip(secret);
    given.len() == secret.len() && pairs.fold(0, |all, (a, b)| all | (a ^ b)) == 0
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::rpc::tests::Echo;
    use super::*;

    async fn status(server: &Server, method: &str, headers: &str) -> String {
        let address = server.url.split('/').nth(2).unwrap();
        let body = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
        let request = format!(
            "{method} /mcp HTTP/1.1\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut start = [0; 12];
        stream.read_exact(&mut start).await.unwrap();
        String::from_utf8_lossy(&start[9..]).into_owned()
    }

    #[tokio::test]
    async fn only_the_holder_of_this_servers_token_is_served() {
        let start = async || Server::start(vec![Arc::new(Echo)]).await.unwrap().unwrap();
        let (server, other) = (start().await, start().await);
        let bearer = |server: &Server| format!("authorization: Bearer {}\r\n", server.token);
        let from_a_page = bearer(&server) + "origin: http://127.0.0.1\r\n";
        assert_eq!(status(&server, "POST", &bearer(&server)).await, "200");
        assert_eq!(status(&server, "GET", &bearer(&server)).await, "405");
        for headers in [String::new(), bearer(&other), from_a_page] {
            assert_eq!(status(&server, "POST", &headers).await, "403");
        }
    }
}
