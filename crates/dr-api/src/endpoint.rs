use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use dr_text::Redactor;
use reqwest::Url;
use serde::{Deserialize, Serialize};

/// Shorter keys are placeholders such as `none`, which any text may hold.
const SHORTEST_KEY: usize = 8;

/// The wire format that a server speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ApiFormat {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's: Chat Completions, as Ollama, vLLM and llama.cpp serve it, or the Responses API
    /// at OpenAI itself and at any server that asks for it.
    OpenAi,
}

impl ApiFormat {
    /// The format's name: `anthropic` or `openai`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
        }
    }

    /// The address of the format's own provider.
    pub fn default_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::OpenAi => "https://api.openai.com/v1",
        }
    }
}

impl fmt::Display for ApiFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for ApiFormat {
    type Err = ParseApiFormatError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::Anthropic, Self::OpenAi]
            .into_iter()
            .find(|format| format.as_str().eq_ignore_ascii_case(name))
            .ok_or_else(|| ParseApiFormatError(name.to_owned()))
    }
}

/// A name that is not an [`ApiFormat`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not one of anthropic, openai")]
pub struct ParseApiFormatError(String);

/// Text that cannot be the address of an API. The message omits it, as it may hold a password.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the base URL {0}; expected one such as http://localhost:11434/v1")]
pub struct BaseUrlError(&'static str);

/// A server, and the key to present to it. Neither `Debug` nor `Display` shows the key.
#[derive(Clone)]
pub struct Endpoint {
    format: ApiFormat,
    /// Ends in a slash.
    url: Url,
    key: Option<String>,
    names_responses: bool,
}

impl Endpoint {
    /// The server at `base_url`, with no key.
    ///
    /// `/v1` is added to an Anthropic address that lacks it, and to any address without a path.
    /// An OpenAI address that ends in `/responses` chooses that API.
    ///
    /// # Errors
    ///
    /// If that is not an `http` or `https` address, holds a user name or password, or is an
    /// Anthropic address with a query.
    pub fn new(format: ApiFormat, base_url: &str) -> Result<Self, BaseUrlError> {
        let mut url = Url::parse(base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(BaseUrlError("is not an http or https address"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(BaseUrlError("holds a user name or password"));
        }
        let is_anthropic = format == ApiFormat::Anthropic;
        if is_anthropic && url.query().is_some() {
            return Err(BaseUrlError("has a query"));
        }
        let path = url.path().trim_end_matches('/');
        let names_responses = !is_anthropic && path.ends_with("/responses");
        let route = if is_anthropic {
            "/messages"
        } else if names_responses {
            "/responses"
        } else {
            "/chat/completions"
        };
        let path = path.strip_suffix(route).unwrap_or(path);
        let lacks_version = path.is_empty() || (is_anthropic && !path.ends_with("/v1"));
        let path = format!("{path}{}/", if lacks_version { "/v1" } else { "" });
        url.set_path(&path);
        url.set_fragment(None);
        Ok(Self {
            format,
            url,
            key: None,
            names_responses,
        })
    }

    /// Presents `key` with each request.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into().trim().to_owned());
        self
    }

    /// The wire format.
    pub fn format(&self) -> ApiFormat {
        self.format
    }

    /// Whether this is the format's [own provider](ApiFormat::default_url).
    pub fn is_default(&self) -> bool {
        self.url.as_str().strip_suffix('/') == Some(self.format.default_url())
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    /// Servers that want no key ignore it, and some insist on the header.
    pub(crate) fn key(&self) -> &str {
        self.key.as_deref().unwrap_or("none")
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default();
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }

    pub(crate) fn is_key_in(&self, text: &str) -> bool {
        self.key().len() >= SHORTEST_KEY && text.contains(self.key())
    }

    /// `redactor`, which also hides the key.
    pub(crate) fn hiding_key(&self, mut redactor: Redactor) -> Redactor {
        redactor.add_value(self.key());
        redactor
    }

    /// Whether the address was given as that of the Responses API.
    pub(crate) fn names_responses(&self) -> bool {
        self.names_responses
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.url.origin().ascii_serialization();
        write!(f, "{origin}{}", self.url.path().trim_end_matches('/'))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("format", &self.format)
            .field("url", &self.to_string())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::ApiFormat::{Anthropic, OpenAi};
    use super::*;

    #[test]
    fn addresses_are_read_as_each_provider_writes_them() {
        for (format, given, used) in [
            (
                OpenAi,
                "http://localhost:11434",
                "http://localhost:11434/v1/",
            ),
            (OpenAi, " http://[::1]:8080/v1/ ", "http://[::1]:8080/v1/"),
            (
                OpenAi,
                "https://a.test/beta/openai?v=1#x",
                "https://a.test/beta/openai/?v=1",
            ),
            (
                OpenAi,
                "https://a.test/v1/chat/completions",
                "https://a.test/v1/",
            ),
            (
                Anthropic,
                "https://a.test/gateway",
                "https://a.test/gateway/v1/",
            ),
            (
                Anthropic,
                "https://a.test/v1/messages",
                "https://a.test/v1/",
            ),
        ] {
            assert_eq!(Endpoint::new(format, given).unwrap().url().as_str(), used);
        }
        for bad in [
            "",
            "localhost:11434",
            "file:///v1",
            "https://me:pw@a.test",
            "https://a.test?v=1",
        ] {
            assert!(Endpoint::new(Anthropic, bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_format_has_one_name() {
        for format in [Anthropic, OpenAi] {
            assert_eq!(format.to_string().to_uppercase().parse(), Ok(format));
            assert_eq!(serde_json::json!(format), format.as_str());
        }
        assert!("gemini".parse::<ApiFormat>().is_err());
    }

    #[test]
    fn secrets_are_never_shown() {
        let endpoint = Endpoint::new(OpenAi, "https://a.test/v1?key=in-query").unwrap();
        let endpoint = endpoint.with_key("dummy-key-1\n");
        let shown = format!("{endpoint} {endpoint:?}");
        assert!(
            !shown.contains("in-query") && !shown.contains("dummy"),
            "{shown}"
        );
        let redactor = endpoint.hiding_key(Redactor::new());
        assert_eq!(redactor.redact("bad dummy-key-1"), "bad [redacted]");
    }
}
