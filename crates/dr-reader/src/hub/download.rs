//! One file: resumed, checked, then given its name.

use std::error::Error;
use std::io;
use std::path::Path;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, header};
use sha2::{Digest, Sha256};
use tokio::fs::{self, File};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::error::{FetchError, at};

/// A broken connection is resumed this often, and only if it had brought something.
const MAX_CONNECTIONS: usize = 8;

/// A rate limit is waited out this often.
const MAX_WAITS: u32 = 8;
/// The hub counts requests over five minutes, so a longer wait is not worth making.
const MAX_WAIT: Duration = Duration::from_secs(600);

pub(super) enum Step {
    /// So many bytes of the file are on disk.
    Saved(u64),
    Waiting(Duration),
}

type Report<'a> = &'a mut (dyn FnMut(Step) + Send);

pub(super) struct Download<'a> {
    pub(super) url: String,
    pub(super) size: u64,
    pub(super) sha256: &'a str,
    pub(super) stall_timeout: Duration,
    /// reqwest drops it at a redirect to another host.
    pub(super) authorization: Option<&'a HeaderValue>,
}

impl Download<'_> {
    /// Saves the file as `path`. The caller holds its lock.
    pub(super) async fn save(&self, path: &Path, report: Report<'_>) -> Result<(), FetchError> {
        let partial = path.with_extension("incomplete");
        let resumed = length(&partial).await > 0;
        let result = match self.complete(&partial, report).await {
            // The fault may lie in what an earlier run left, which is now gone.
            Err(FetchError::Corrupt { .. }) if resumed => self.complete(&partial, report).await,
            result => result,
        };
        result?;
        fs::rename(&partial, path).await.map_err(at(path))
    }

    /// Makes `partial` the whole, right file, or removes it if it cannot become that.
    async fn complete(&self, partial: &Path, report: Report<'_>) -> Result<(), FetchError> {
        let mut result = self.fill(partial, report).await;
        if result.is_ok() && checksum(partial).await.map_err(at(partial))? != self.sha256 {
            result = Err(self.corrupt());
        }
        if let Err(FetchError::Corrupt { .. }) = result {
            fs::remove_file(partial).await.map_err(at(partial))?;
        }
        result
    }

    async fn fill(&self, partial: &Path, report: Report<'_>) -> Result<(), FetchError> {
        let client = Client::builder()
            .user_agent(concat!("dr-reader/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(|error| self.broken(error))?;
        let mut connections = 0;
        loop {
            let start = length(partial).await;
            if start >= self.size {
                return Ok(());
            }
            connections += 1;
            match self.append(&client, partial, start, report).await {
                Err(FetchError::Network { .. })
                    if connections < MAX_CONNECTIONS && length(partial).await > start => {}
                result => return result,
            }
        }
    }

    async fn append(
        &self,
        client: &Client,
        partial: &Path,
        mut start: u64,
        report: Report<'_>,
    ) -> Result<(), FetchError> {
        report(Step::Saved(start));
        let response = self.request(client, start, report).await?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::OK => start = 0,
            StatusCode::UNAUTHORIZED if self.authorization.is_some() => {
                return Err(FetchError::BadToken);
            }
            status => {
                return Err(FetchError::Status {
                    url: self.url.clone(),
                    status: status.as_u16(),
                });
            }
        }
        let file = File::options()
            .create(true)
            .append(true)
            .open(partial)
            .await;
        let mut file = file.map_err(at(partial))?;
        file.set_len(start).await.map_err(at(partial))?;
        let result = self.copy(response, &mut file, partial, start, report).await;
        file.flush().await.map_err(at(partial))?;
        file.sync_data().await.map_err(at(partial))?;
        result
    }

    /// Asks for the file from byte `start` on, until the answer is not a rate limit.
    async fn request(
        &self,
        client: &Client,
        start: u64,
        report: Report<'_>,
    ) -> Result<Response, FetchError> {
        for waits in 0.. {
            let mut request = client.get(&self.url);
            if let Some(authorization) = self.authorization {
                request = request.header(header::AUTHORIZATION, authorization);
            }
            if start > 0 {
                request = request.header(header::RANGE, format!("bytes={start}-"));
            }
            let response = self.unless_stalled(request.send()).await?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            let wait =
                Duration::from_secs(seconds_to_wait(response.headers()).unwrap_or(2 << waits));
            if waits == MAX_WAITS || wait > MAX_WAIT {
                break;
            }
            report(Step::Waiting(wait));
            tokio::time::sleep(wait).await;
        }
        let url = self.url.clone();
        Err(FetchError::RateLimited { url })
    }

    async fn copy(
        &self,
        mut response: Response,
        file: &mut File,
        partial: &Path,
        mut done: u64,
        report: Report<'_>,
    ) -> Result<(), FetchError> {
        while let Some(chunk) = self.unless_stalled(response.chunk()).await? {
            done += chunk.len() as u64;
            if done > self.size {
                return Err(self.corrupt());
            }
            file.write_all(&chunk).await.map_err(at(partial))?;
            report(Step::Saved(done));
        }
        Ok(())
    }

    async fn unless_stalled<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, FetchError> {
        match timeout(self.stall_timeout, step).await {
            Ok(result) => result.map_err(|error| self.broken(error)),
            Err(_) => Err(FetchError::Network {
                url: self.url.clone(),
                reason: format!("nothing arrived for {:?}", self.stall_timeout),
            }),
        }
    }

    fn broken(&self, error: reqwest::Error) -> FetchError {
        // The outer errors say only that a request failed; the innermost says why.
        let mut cause: &dyn Error = &error;
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        FetchError::Network {
            url: self.url.clone(),
            reason: cause.to_string(),
        }
    }

    fn corrupt(&self) -> FetchError {
        let url = self.url.clone();
        FetchError::Corrupt { url }
    }
}

/// From `Retry-After: 30`, or the hub's own `RateLimit: "resolvers";r=0;t=30`.
fn seconds_to_wait(headers: &HeaderMap) -> Option<u64> {
    let text = |name| headers.get(name)?.to_str().ok();
    let reset = || (text("ratelimit")?.split(';')).find_map(|part| part.trim().strip_prefix("t="));
    let seconds = [text("retry-after"), reset()].into_iter().flatten();
    seconds.filter_map(|text| text.trim().parse().ok()).max()
}

async fn length(path: &Path) -> u64 {
    fs::metadata(path).await.map_or(0, |file| file.len())
}

/// Hashes what is on disk, not what went by, so that it also covers the work of earlier runs.
async fn checksum(path: &Path) -> io::Result<String> {
    let mut file = File::open(path).await?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 20];
    loop {
        match file.read(&mut buffer).await? {
            0 => return Ok(format!("{:x}", hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}
