//! Web search services.

use std::fmt;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, header};
use serde_json::{Value, json};
use url::{Host, Url};

use crate::SearchError;
use crate::web::{Body, LazyClient, describe};

const TAVILY: &str = "https://api.tavily.com";
const CHECK_TIMEOUT: Duration = Duration::from_secs(10);
const ANSWER_BYTES: usize = 10 << 20;

/// A web search service. Neither its `Display` nor its `Debug` shows a key or a password.
///
/// Its address comes from the user, so it may be a private one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SearchBackend {
    service: Service,
    address: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Service {
    Searxng,
    Tavily { key: String },
}

#[derive(Debug)]
pub(crate) struct Hit {
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) snippet: String,
}

impl SearchBackend {
    /// SearXNG if `SEARXNG_URL` is set, else Tavily if `TAVILY_API_KEY` is. Blank is unset.
    pub fn from_env() -> Option<Self> {
        Self::from_vars(|name| std::env::var(name).ok())
    }

    /// As [`from_env`](Self::from_env), with the variables that `lookup` gives.
    pub fn from_vars(lookup: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let set = |name| Some(lookup(name)?.trim().to_owned()).filter(|value| !value.is_empty());
        let searxng = set("SEARXNG_URL").map(Self::searxng);
        searxng.or_else(|| set("TAVILY_API_KEY").map(Self::tavily))
    }

    /// The SearXNG instance at `url`. Its settings must allow the `json` format.
    pub fn searxng(url: impl Into<String>) -> Self {
        Self {
            service: Service::Searxng,
            address: url.into(),
        }
    }

    /// Tavily, with this key.
    pub fn tavily(key: impl Into<String>) -> Self {
        Self {
            service: Service::Tavily { key: key.into() },
            address: TAVILY.into(),
        }
    }

    /// The same service at another address, such as a gateway's. A key is sent there.
    #[must_use]
    pub fn with_url(mut self, url: impl Into<String>) -> Self {
        self.address = url.into();
        self
    }

    /// Tries the service: one search on SearXNG, or a look at the key's usage on Tavily.
    ///
    /// # Errors
    ///
    /// If it cannot be reached, refuses us, or does not answer as that service would.
    pub async fn check(&self) -> Result<(), SearchError> {
        let client = LazyClient::default();
        let Service::Tavily { key } = &self.service else {
            return self
                .search(&client, "test", 1, CHECK_TIMEOUT)
                .await
                .map(drop);
        };
        let (client, url) = self.endpoint(&client, "usage")?;
        let request = client.get(url).bearer_auth(key);
        self.send(request, CHECK_TIMEOUT).await.map(drop)
    }

    fn failure(&self, why: impl AsRef<str>) -> SearchError {
        SearchError {
            backend: self.to_string(),
            reason: dr_text::one_line(why.as_ref()),
            status: None,
        }
    }

    pub(crate) async fn search(
        &self,
        client: &LazyClient,
        query: &str,
        most: usize,
        timeout: Duration,
    ) -> Result<Vec<Hit>, SearchError> {
        let (client, mut url) = self.endpoint(client, "search")?;
        let request = match &self.service {
            Service::Searxng => {
                url.query_pairs_mut()
                    .extend_pairs([("q", query), ("format", "json")]);
                client.get(url)
            }
            Service::Tavily { key } => client
                .post(url)
                .bearer_auth(key)
                .header(header::CONTENT_TYPE, "application/json")
                .body(json!({"query": query, "max_results": most}).to_string()),
        };
        let answer = self.send(request, timeout).await?;
        let results = answer["results"].as_array();
        let results = results
            .ok_or_else(|| self.failure("the answer has no list of results; check the address"))?;
        if results.is_empty() && answer["unresponsive_engines"].get(0).is_some() {
            let engines = answer["unresponsive_engines"].to_string();
            let engines = dr_text::truncate(&engines, 200);
            return Err(self.failure(format!("no results, and these engines failed: {engines}")));
        }
        let hits = results.iter().filter_map(|result| {
            let field = |name: &str| result[name].as_str().map(dr_text::one_line);
            Some(Hit {
                url: field("url")?,
                title: field("title").unwrap_or_default(),
                snippet: field("content").unwrap_or_default(),
            })
        });
        Ok(hits.take(most).collect())
    }

    fn base(&self) -> Option<Url> {
        let url = Url::parse(&self.address).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
    }

    fn endpoint(&self, client: &LazyClient, name: &str) -> Result<(Client, Url), SearchError> {
        let url = self.base();
        let mut url = url.ok_or_else(|| {
            self.failure("its address must be a URL such as http://localhost:8080")
        })?;
        let base = url.path().trim_end_matches('/');
        let path = format!("{}/{name}", base.strip_suffix("/search").unwrap_or(base));
        url.set_path(&path);
        let is_here = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let client = client.get(|builder| if is_here { builder.no_proxy() } else { builder });
        Ok((client.map_err(|why| self.failure(why))?, url))
    }

    async fn send(&self, request: RequestBuilder, timeout: Duration) -> Result<Value, SearchError> {
        let response = request.timeout(timeout).send().await;
        let response = response.map_err(|error| self.failure(describe(error)))?;
        let status = response.status();
        // The body of a refusal is left out, since it may repeat the key.
        let advice = match (&self.service, status.as_u16()) {
            (_, 200) => {
                let body = Body::read(response, ANSWER_BYTES).await;
                let body = body.map_err(|why| self.failure(why))?;
                let answer = serde_json::from_slice(&body.bytes);
                return answer
                    .map_err(|_| self.failure("the answer is not JSON; check the address"));
            }
            (_, 300..=399) => "; give the address that it redirects to",
            (Service::Searxng, 403) => "; add json to search.formats in its settings.yml",
            (Service::Tavily { .. }, 401 | 403) => "; check TAVILY_API_KEY",
            _ => "",
        };
        Err(SearchError {
            status: Some(status.as_u16()),
            ..self.failure(format!("it answered {status}{advice}"))
        })
    }
}

impl fmt::Display for SearchBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.service {
            Service::Searxng => "SearXNG",
            Service::Tavily { .. } => "Tavily",
        })?;
        match self.base().filter(|_| self.address != TAVILY) {
            Some(url) => {
                let origin = url.origin().ascii_serialization();
                write!(f, " at {origin}{}", url.path().trim_end_matches('/'))
            }
            None => Ok(()),
        }
    }
}

impl fmt::Debug for SearchBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SearchBackend({self})")
    }
}
