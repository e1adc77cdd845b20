//! One request: its route, its time and its size.

use std::error::Error;
use std::io::Read;
use std::sync::OnceLock;
use std::time::Duration;

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use hyper_util::client::proxy::matcher::Matcher;
use percent_encoding::{CONTROLS, utf8_percent_encode};
use reqwest::header::{self, HeaderMap};
use reqwest::{Client, ClientBuilder, Response, StatusCode, redirect};
use url::Url;

use super::guard::{self, AllowedHosts, PublicResolver};

/// The name that robots.txt knows us by.
pub(super) const AGENT: &str = "dr-run";
const ACCEPT: &str = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8";

#[derive(Debug)]
pub(super) struct Answer {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    /// Empty unless the status is a success.
    pub(super) body: Body,
}

impl Answer {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// Where a redirect leads, as the server wrote it.
    pub(super) fn location(&self) -> Option<&str> {
        self.header("location")
            .filter(|_| self.status.is_redirection())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub(crate) bytes: Vec<u8>,
    pub(crate) cut_off: bool,
}

impl Body {
    /// Reads at most `limit` bytes, and unpacks them to at most as many.
    pub(crate) async fn read(mut response: Response, limit: usize) -> Result<Self, String> {
        let mut bytes = Vec::new();
        while bytes.len() <= limit
            && let Some(chunk) = response.chunk().await.map_err(describe)?
        {
            bytes.extend_from_slice(&chunk);
        }
        let mut cut_off = bytes.len() > limit;
        let encoding = response.headers().get(header::CONTENT_ENCODING);
        let encoding = encoding.and_then(|name| name.to_str().ok());
        let mut unpacked = Vec::new();
        let most = (limit as u64).saturating_add(1);
        let unpacking = decoder(encoding.unwrap_or_default(), &bytes)?
            .map(|decoder| decoder.take(most).read_to_end(&mut unpacked));
        match unpacking {
            None => {}
            Some(Err(error)) if !cut_off => {
                return Err(format!("the answer could not be unpacked: {error}"));
            }
            Some(_) => bytes = unpacked,
        }
        cut_off |= bytes.len() > limit;
        bytes.truncate(limit);
        Ok(Self { bytes, cut_off })
    }
}

/// We ask for gzip alone, but some servers send what they have stored.
fn decoder<'a>(encoding: &str, packed: &'a [u8]) -> Result<Option<Box<dyn Read + 'a>>, String> {
    let encoding = encoding.trim().to_ascii_lowercase();
    let is_zlib =
        matches!(*packed, [a, b, ..] if a & 0xF == 8 && u16::from_be_bytes([a, b]) % 31 == 0);
    Ok(Some(match encoding.as_str() {
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(packed)),
        "deflate" if is_zlib => Box::new(ZlibDecoder::new(packed)),
        "deflate" => Box::new(DeflateDecoder::new(packed)),
        name if matches!(name, "br" | "zstd" | "compress") || name.contains(',') => {
            return Err(format!(
                "the answer is packed as {name}, which cannot be read"
            ));
        }
        // Such as `identity`, or a character set in the wrong header.
        _ => return Ok(None),
    }))
}

/// The contact goes in a comment, so it is kept to what one can hold.
fn user_agent(contact: Option<&str>) -> String {
    let product = format!("{AGENT}/{}", env!("CARGO_PKG_VERSION"));
    let contact = dr_text::one_line(contact.unwrap_or_default()).replace(['(', ')', '\\'], "");
    match utf8_percent_encode(contact.trim(), CONTROLS).to_string() {
        contact if contact.is_empty() => product,
        contact => format!("{product} ({contact})"),
    }
}

/// An HTTP client that is built on first use, since that loads the system's certificates.
#[derive(Debug, Default)]
pub(crate) struct LazyClient(OnceLock<Result<Client, String>>);

impl LazyClient {
    /// The client. It follows no redirect, as each must be looked at first.
    pub(crate) fn get(
        &self,
        route: impl FnOnce(ClientBuilder) -> ClientBuilder,
    ) -> Result<Client, String> {
        let build = || {
            let builder = Client::builder()
                .user_agent(user_agent(None))
                .redirect(redirect::Policy::none());
            route(builder).build().map_err(describe)
        };
        self.0.get_or_init(build).clone()
    }
}

#[derive(Debug)]
pub(super) struct Http {
    allowed: AllowedHosts,
    user_agent: String,
    unguarded: LazyClient,
    guarded: LazyClient,
    proxied: LazyClient,
}

impl Http {
    pub(super) fn new(allowed: AllowedHosts, contact: Option<&str>) -> Self {
        Self {
            allowed,
            user_agent: user_agent(contact),
            unguarded: LazyClient::default(),
            guarded: LazyClient::default(),
            proxied: LazyClient::default(),
        }
    }

    /// Asks for `url` once, and takes the time that it used from `time_left`.
    pub(super) async fn get(
        &self,
        url: &Url,
        limit: usize,
        time_left: &mut Duration,
    ) -> Result<Answer, String> {
        let client = self.client_for(url).await?;
        let request = client
            .get(url.clone())
            .header(header::USER_AGENT, &self.user_agent)
            .header(header::ACCEPT, ACCEPT)
            .header(header::ACCEPT_ENCODING, "gzip");
        let exchange = async {
            let response = request.send().await.map_err(describe)?;
            let (status, headers) = (response.status(), response.headers().clone());
            let body = if status.is_success() {
                Body::read(response, limit).await?
            } else {
                Body::default()
            };
            Ok(Answer {
                status,
                headers,
                body,
            })
        };
        let started = tokio::time::Instant::now();
        let answer = tokio::time::timeout(*time_left, exchange).await;
        *time_left = time_left.saturating_sub(started.elapsed());
        answer.map_err(|_| "the server took too long")?
    }

    async fn client_for(&self, url: &Url) -> Result<Client, String> {
        if self.allowed.contains(url) {
            return self.unguarded.get(ClientBuilder::no_proxy);
        }
        guard::check_literal(url).map_err(|refused| refused.to_string())?;
        let uri = url.as_str().parse();
        if uri.is_ok_and(|uri| Matcher::from_env().intercept(&uri).is_some()) {
            if let Some(name) = url.domain() {
                let checked = guard::check_name(name).await;
                checked.map_err(|refused| refused.to_string())?;
            }
            return self.proxied.get(|builder| builder);
        }
        self.guarded
            .get(|builder| builder.no_proxy().dns_resolver(PublicResolver))
    }
}

/// The deepest cause, which is the one that says what happened.
pub(crate) fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
