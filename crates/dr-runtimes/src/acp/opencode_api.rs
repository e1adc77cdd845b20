//! The HTTP API that OpenCode serves beside the protocol.
//!
//! Over the protocol it reports only the last request's tokens, errors with no status, and nothing
//! while it waits to retry. The API has all three.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use dr_agent::Usage;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::mcp::random_token;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_BYTES: u64 = 1 << 20;

pub(super) struct OpenCodeApi {
    pub(super) port: u16,
    /// Without one, any process of this machine could drive the agent.
    pub(super) password: String,
}

impl OpenCodeApi {
    /// A free port and a password, for the program to be started with.
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self {
            port: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
                .local_addr()?
                .port(),
            password: random_token()?,
        })
    }

    /// What every finished request of `session` has used.
    pub(super) async fn spent(&self, session: &str) -> Option<Usage> {
        let totals = self.get(&format!("/session/{session}")).await?;
        let tokens = totals.get("tokens")?;
        let sum = |fields: &[&str]| {
            let counts = fields
                .iter()
                .filter_map(|field| tokens.pointer(field)?.as_u64());
            counts.fold(0, u64::saturating_add)
        };
        let input = sum(&["/input", "/cache/read", "/cache/write"]);
        let mut usage = Usage::new(input, sum(&["/output", "/reasoning"]));
        usage.cached_tokens = sum(&["/cache/read"]);
        usage.cost_usd = totals["cost"].as_f64().filter(|cost| *cost > 0.0);
        Some(usage)
    }

    /// The HTTP status with which the last request of `session` was refused.
    pub(super) async fn error_status(&self, session: &str) -> Option<i64> {
        let last = self
            .get(&format!("/session/{session}/message?limit=1"))
            .await?;
        last[0]["info"]["error"]["data"]["statusCode"].as_i64()
    }

    /// The provider's words, if `session` is waiting to try a request again.
    pub(super) async fn waiting_for(&self, session: &str) -> Option<String> {
        let all = self.get("/session/status").await?;
        let status = Some(&all[session]).filter(|status| status["type"] == "retry")?;
        Some(status["message"].as_str().unwrap_or_default().to_owned())
    }

    /// HTTP/1.0 has no chunks, and its response ends when the connection does.
    async fn get(&self, path: &str) -> Option<Value> {
        let login = BASE64_STANDARD.encode(format!("opencode:{}", self.password));
        let request = format!(
            "GET {path} HTTP/1.0\r\nhost: 127.0.0.1\r\nauthorization: Basic {login}\r\n\r\n"
        );
        let exchange = async {
            let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).await?;
            stream.write_all(request.as_bytes()).await?;
            let mut response = String::new();
            stream
                .take(MOST_BYTES)
                .read_to_string(&mut response)
                .await?;
            io::Result::Ok(response)
        };
        let response = tokio::time::timeout(TIME_LIMIT, exchange)
            .await
            .ok()?
            .ok()?;
        serde_json::from_str(response.split_once("\r\n\r\n")?.1).ok()
    }
}
