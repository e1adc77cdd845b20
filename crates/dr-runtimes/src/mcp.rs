//! Hands a call's tools to an agent program, over the Model Context Protocol.
//!
//! Each call has its own server and token, and both end with the call. The transport is
//! streamable HTTP in its simplest form: no sessions, and one response to each POST.

mod body;
mod rpc;

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::Tool;
use dr_process::OUTPUT_LIMIT;
use http_body_util::{BodyExt, Either, Limited};
use hyper::body::Incoming;
use hyper::header::{ACCEPT, ALLOW, AUTHORIZATION, CONTENT_TYPE, HeaderValue, ORIGIN};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use self::body::LateBody;
pub(crate) use self::rpc::NAME;

/// What Claude Code and Codex put before the names of its tools.
pub(crate) const PREFIX: &str = "mcp__dr__";
/// How long a program is told to wait for a tool, in place of its own minute or so. A tool may be
/// waiting all night for the user's approval, and the call's own limit is what bounds it.
pub(crate) const TOOL_SECONDS: i64 = 7 * 24 * 60 * 60;

/// How responses are sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Responses {
    /// As JSON, once they are ready.
    Whole,
    /// As an event stream, to a client that accepts one. Gemini CLI gives up on a tool whose
    /// response has not begun within a minute.
    Streamed,
}

type Body = Either<String, LateBody>;

/// Serves tools on loopback until dropped, which also drops the tool calls under way.
pub(crate) struct Server {
    pub(crate) url: String,
    pub(crate) token: String,
    _listener: JoinSet<()>,
}

struct Endpoint {
    authorization: String,
    tools: Vec<Arc<dyn Tool>>,
    responses: Responses,
}

impl Server {
    /// A server for `tools`, unless there are none.
    pub(crate) async fn start(
        tools: Vec<Arc<dyn Tool>>,
        responses: Responses,
    ) -> io::Result<Option<Self>> {
        if tools.is_empty() {
            return Ok(None);
        }
        let token = random_token()?;
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}/mcp", socket.local_addr()?);
        let endpoint = Endpoint {
            authorization: format!("Bearer {token}"),
            tools,
            responses,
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

/// A password for one call.
pub(crate) fn random_token() -> io::Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(secret)))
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
    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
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
        let version = request.headers().get("mcp-protocol-version");
        if let Some(refusal) = version.and_then(|version| rpc::refuse_version(version.as_bytes())) {
            let mut response = of_type("application/json", Either::Left(refusal.to_string()));
            *response.status_mut() = StatusCode::BAD_REQUEST;
            return response;
        }
        let accepted = request
            .headers()
            .get(ACCEPT)
            .and_then(|types| types.to_str().ok());
        let may_stream = self.responses == Responses::Streamed
            && accepted.is_some_and(|types| types.contains("text/event-stream"));
        let body = Limited::new(request.into_body(), OUTPUT_LIMIT).collect();
        let Ok(body) = body.await.map(|body| body.to_bytes()) else {
            return empty(StatusCode::PAYLOAD_TOO_LARGE);
        };
        if may_stream && rpc::calls_a_tool(&body) {
            let event = async move {
                let reply = rpc::answer(&body, &self.tools).await.unwrap_or_default();
                format!("event: message\ndata: {reply}\n\n")
            };
            return of_type("text/event-stream", Either::Right(LateBody::new(event)));
        }
        match rpc::answer(&body, &self.tools).await {
            Some(reply) => of_type("application/json", Either::Left(reply.to_string())),
            None => empty(StatusCode::ACCEPTED),
        }
    }
}

fn of_type(content_type: &'static str, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    let content_type = HeaderValue::from_static(content_type);
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    response
}

fn empty(status: StatusCode) -> Response<Body> {
    let mut response = Response::new(Either::Left(String::new()));
    *response.status_mut() = status;
    response
}

/// Takes as long wherever the first difference is.
fn same(given: &[u8], secret: &[u8]) -> bool {
    let pairs = given.iter().zip(secret);
    given.len() == secret.len() && pairs.fold(0, |all, (a, b)| all | (a ^ b)) == 0
}

#[cfg(test)]
mod tests;
