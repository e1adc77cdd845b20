//! Fetching a page. Each step of a redirect passes the guard and robots.txt anew.

mod bot_check;
mod guard;
mod http;
mod pace;
mod page;
mod robots;

use std::sync::Arc;
use std::time::Duration;

use dr_extract::Document;
use jiff::Timestamp;
use reqwest::StatusCode;
use url::Url;

pub(crate) use self::bot_check::is_bot_check;
use self::guard::AllowedHosts;
use self::http::{AGENT, Answer, Http};
pub(crate) use self::http::{Body, LazyClient, describe};
use self::pace::{Pace, retry_after};
use self::page::Page;
use self::robots::Rules;
use crate::address::{Lookup, follow};
use crate::conversions::Conversions;
use crate::once_map::OnceMap;
use crate::{SourcesConfig, SourcesError};

const MOST_REDIRECTS: usize = 10;
/// RFC 9309 asks that at least 500 KiB be read.
const ROBOTS_BYTES: usize = 512 << 10;
/// How many sites' rules are remembered.
const MOST_SITES: usize = 256;
/// The pause after a busy host that names none.
const BUSY_PAUSE: Duration = Duration::from_secs(2);
/// Headers by which Cloudflare and AWS mark a challenge, whatever its status.
const CHALLENGE_HEADERS: [&str; 2] = ["cf-mitigated", "x-amzn-waf-action"];

#[derive(Debug)]
pub(crate) struct Web {
    config: SourcesConfig,
    conversions: Conversions,
    http: Http,
    pace: Pace,
    /// By origin. `None` is a site with no rules.
    robots: OnceMap<Option<Arc<Rules>>>,
}

impl Web {
    pub(crate) fn new(
        config: &SourcesConfig,
        conversions: Conversions,
    ) -> Result<Self, SourcesError> {
        Ok(Self {
            http: Http::new(
                AllowedHosts::parse(&config.allowed_hosts)?,
                config.contact.as_deref(),
            ),
            conversions,
            config: config.clone(),
            pace: Pace::default(),
            robots: OnceMap::of_at_most(MOST_SITES),
        })
    }

    pub(crate) async fn fetch(&self, url: &Url) -> Lookup<Document> {
        let mut url = url.clone();
        let mut time_left = self.config.timeout;
        for _ in 0..=MOST_REDIRECTS {
            let answer = self.ask_politely(&url, &mut time_left).await?;
            let challenged = |name: &&str| answer.headers.contains_key(*name);
            let target = match (answer.location(), answer.status.as_u16()) {
                _ if CHALLENGE_HEADERS.iter().any(challenged) => return Err(page::BOT_CHECK.into()),
                (Some(target), _) => target.to_owned(),
                (_, 404 | 410) => return Ok(None),
                // Part of a page would make a true quote from the rest look invented.
                _ if answer.body.cut_off => return Err(too_large(self.config.max_page_bytes)),
                (_, 200 | 203) => match page::read(&url, answer, &self.conversions).await? {
                    Page::Read(document) => return Ok(Some(*document)),
                    Page::Redirect(target) => target,
                },
                _ => return Err(format!("the server answered {}", answer.status)),
            };
            url = follow(&url, &target)?;
        }
        Err(format!("more than {MOST_REDIRECTS} redirects"))
    }

    /// Asks when it is the host's turn, and once more if the host was busy.
    async fn ask_politely(&self, url: &Url, time_left: &mut Duration) -> Result<Answer, String> {
        if !url.username().is_empty() || url.password().is_some() {
            return Err("refused: the address holds a user name or a password".into());
        }
        let origin = url.origin().ascii_serialization();
        let rules = self.robots.get(&origin, self.rules_of(&origin)).await?;
        let mut pause = self.config.host_delay;
        if let Some(rules) = rules {
            if !rules.allow(url) {
                return Err(format!("the robots.txt of {origin} forbids this page"));
            }
            pause = pause.max(rules.delay);
        }
        let mut may_retry = true;
        loop {
            let mut turn = self.pace.turn(url, pause).await?;
            let limit = self.config.max_page_bytes;
            let answer = self.http.get(url, limit, time_left).await?;
            if !matches!(answer.status.as_u16(), 429 | 503) {
                return Ok(answer);
            }
            let wanted = answer.header("retry-after");
            let wanted = wanted.and_then(|header| retry_after(header, Timestamp::now()));
            turn.pause = pause.max(wanted.unwrap_or(BUSY_PAUSE));
            if !std::mem::take(&mut may_retry) {
                return Ok(answer);
            }
        }
    }

    /// As RFC 9309 says, a site without the file is open, and one whose server fails is closed.
    async fn rules_of(&self, origin: &str) -> Result<Option<Arc<Rules>>, String> {
        let mut url = Url::parse(&format!("{origin}/robots.txt")).map_err(|e| e.to_string())?;
        let mut time_left = self.config.timeout;
        for _ in 0..=MOST_REDIRECTS {
            let answer = self.http.get(&url, ROBOTS_BYTES, &mut time_left).await?;
            let status = answer.status;
            if let Some(target) = answer.location() {
                url = follow(&url, target)?;
            } else if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
                return Err(format!("the server answered {status} for its robots.txt"));
            } else if status.is_success() {
                let text = String::from_utf8_lossy(&answer.body.bytes);
                return Ok(Some(Arc::new(Rules::parse(&text, AGENT))));
            } else {
                break;
            }
        }
        Ok(None)
    }
}

fn too_large(limit: usize) -> String {
    match limit % (1 << 20) {
        0 => format!("the page is over {} MiB, and was cut off", limit >> 20),
        _ => format!("the page is over {limit} bytes, and was cut off"),
    }
}
