//! The model's place in the Hugging Face cache, shared with the hub's own clients.

mod download;
mod error;
mod snapshots;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::HeaderValue;

use self::download::{Download, Step};
pub use self::error::FetchError;
use self::error::at;
use self::snapshots::{FLAN_T5_BASE, FLAN_T5_LARGE, Snapshot};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(200);

/// How a download is going. A model that is already cached reports nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Another process is downloading the model, and we wait for it.
    Waiting,
    /// The hub has had too many requests from us, and we try again after a while.
    #[non_exhaustive]
    RateLimited {
        /// How long.
        wait: Duration,
    },
    /// Bytes on disk, over all the model's files.
    #[non_exhaustive]
    Downloading {
        /// So far, including what an earlier run left.
        done: u64,
        /// In all.
        total: u64,
    },
}

/// Where the model comes from and where it is kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hub {
    snapshot: &'static Snapshot<'static>,
    endpoint: String,
    cache: PathBuf,
    offline: bool,
    stall_timeout: Duration,
    /// Marked as sensitive, so `Debug` does not show it.
    authorization: Option<HeaderValue>,
}

impl Hub {
    /// The name of the model that [`fetch`](Self::fetch) gets by default.
    pub const MODEL: &'static str = FLAN_T5_BASE.repo;

    /// The hub at `endpoint`, cached in the folder `cache`.
    pub fn new(endpoint: &str, cache: impl Into<PathBuf>) -> Self {
        Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            cache: cache.into(),
            snapshot: &FLAN_T5_BASE,
            offline: false,
            stall_timeout: DEFAULT_STALL_TIMEOUT,
            authorization: None,
        }
    }

    /// The hub as `HF_ENDPOINT`, `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME`, `HF_HUB_OFFLINE`,
    /// `HF_HUB_DOWNLOAD_TIMEOUT` and `HF_TOKEN` describe it.
    ///
    /// # Errors
    ///
    /// If no variable names a cache and there is no home folder, or `HF_TOKEN` cannot be a token.
    pub fn from_env() -> Result<Self, FetchError> {
        Self::from_vars(|name| std::env::var_os(name), std::env::home_dir())
    }

    fn from_vars(
        var: impl Fn(&str) -> Option<OsString>,
        home: Option<PathBuf>,
    ) -> Result<Self, FetchError> {
        let var = |name| var(name).filter(|value| !value.is_empty());
        let text = |name| var(name).map(|value| value.to_string_lossy().into_owned());
        let path = |name| {
            let path = PathBuf::from(var(name)?);
            match (path.strip_prefix("~"), &home) {
                (Ok(rest), Some(home)) => Some(home.join(rest)),
                _ => Some(path),
            }
        };
        let cache = path("HF_HUB_CACHE")
            .or_else(|| Some(path("HF_HOME")?.join("hub")))
            .or_else(|| Some(path("XDG_CACHE_HOME")?.join("huggingface/hub")))
            .or_else(|| Some(home.as_ref()?.join(".cache/huggingface/hub")))
            .ok_or(FetchError::NoCache)?;
        let endpoint = text("HF_ENDPOINT");
        let offline = text("HF_HUB_OFFLINE")
            .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "yes" | "true"));
        let stall_timeout = text("HF_HUB_DOWNLOAD_TIMEOUT")
            .and_then(|seconds| seconds.parse::<u32>().ok())
            .filter(|&seconds| seconds > 0)
            .map_or(DEFAULT_STALL_TIMEOUT, |s| Duration::from_secs(s.into()));
        let token = text("HF_TOKEN").filter(|token| !token.trim().is_empty());
        let hub = Self::new(endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT), cache);
        Ok(Self {
            offline,
            stall_timeout,
            authorization: token.as_deref().map(bearer).transpose()?,
            ..hub
        })
    }

    /// The same hub, for the larger model (3 GB) that judges citations. At that, the default one is
    /// no better than counting shared words.
    #[must_use]
    pub fn for_judge(self) -> Self {
        let snapshot = &FLAN_T5_LARGE;
        Self { snapshot, ..self }
    }

    /// The name of the model that [`fetch`](Self::fetch) gets.
    pub fn model(&self) -> &'static str {
        self.snapshot.repo
    }

    /// The model's folder, if the cache has all of it. This makes no request.
    ///
    /// # Errors
    ///
    /// [`FetchError::Offline`] if a file is not cached.
    pub async fn cached(&self) -> Result<PathBuf, FetchError> {
        let offline = Self {
            offline: true,
            ..self.clone()
        };
        offline.fetch(drop).await
    }

    /// The model's folder, for [`FlanT5::load`](crate::FlanT5::load). What the cache lacks is
    /// downloaded, unless `HF_HUB_OFFLINE` was set.
    ///
    /// Dropping the future stops the download, and the next call resumes it. A file gets its
    /// name only once its size and checksum are right.
    ///
    /// # Errors
    ///
    /// If a file is needed and cannot be had, or the cache cannot be written.
    pub async fn fetch(
        &self,
        mut report: impl FnMut(Progress) + Send,
    ) -> Result<PathBuf, FetchError> {
        self.fetch_snapshot(self.snapshot, &mut report).await
    }

    async fn fetch_snapshot(
        &self,
        snapshot: &Snapshot<'_>,
        report: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<PathBuf, FetchError> {
        let Snapshot { repo, commit, .. } = snapshot;
        let folder = format!("models--{}", repo.replace('/', "--"));
        let blobs = self.cache.join(&folder).join("blobs");
        let dir = self.cache.join(&folder).join("snapshots").join(commit);
        let locks = self.cache.join(".locks").join(&folder);

        let total: u64 = snapshot.files.iter().map(|file| file.size).sum();
        let mut before = 0;
        for file in snapshot.files {
            let link = dir.join(file.name);
            if !has_size(&link, file.size) {
                let blob = blobs.join(file.blob);
                if self.offline && !has_size(&blob, file.size) {
                    return Err(FetchError::Offline { path: link });
                }
                for folder in [&blobs, &dir, &locks] {
                    fs::create_dir_all(folder).map_err(at(folder))?;
                }
                let _lock = Lock::take(&locks.join(format!("{}.lock", file.blob)), report).await?;
                if !has_size(&blob, file.size) {
                    let download = Download {
                        url: format!("{}/{repo}/resolve/{commit}/{}", self.endpoint, file.name),
                        size: file.size,
                        sha256: file.sha256,
                        stall_timeout: self.stall_timeout,
                        authorization: self.authorization.as_ref(),
                    };
                    let mut report = |step| match step {
                        Step::Saved(bytes) => {
                            let done = before + bytes;
                            report(Progress::Downloading { done, total });
                        }
                        Step::Waiting(wait) => report(Progress::RateLimited { wait }),
                    };
                    download.save(&blob, &mut report).await?;
                }
                if !has_size(&link, file.size) {
                    link_blob(&blob, file.blob, &link).map_err(at(&link))?;
                }
            }
            before += file.size;
        }
        Ok(dir)
    }
}

fn bearer(token: &str) -> Result<HeaderValue, FetchError> {
    let value = HeaderValue::try_from(format!("Bearer {}", token.trim()));
    let mut value = value.map_err(|_| FetchError::BadToken)?;
    value.set_sensitive(true);
    Ok(value)
}

fn has_size(path: &Path, size: u64) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == size)
}

fn link_blob(blob: &Path, name: &str, link: &Path) -> io::Result<()> {
    match fs::remove_file(link) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    // On a file system without links the hub's clients move the blob, too.
    std::os::unix::fs::symlink(Path::new("../../blobs").join(name), link)
        .or_else(|_| fs::rename(blob, link))
}

/// The lock that the hub's own clients take for a blob.
struct Lock(File);

impl Lock {
    /// Polls, because a blocking wait could not be cancelled.
    async fn take(
        path: &Path,
        report: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Self, FetchError> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.map_err(at(path))?;
        let mut reported = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(at(path)(error)),
                Err(TryLockError::WouldBlock) => {}
            }
            if !std::mem::replace(&mut reported, true) {
                report(Progress::Waiting);
            }
            tokio::time::sleep(LOCK_POLL).await;
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child being spawned briefly shares the descriptor.
        let _ = self.0.unlock();
    }
}
