//! Where a check keeps what it makes. Only the page goes beside the report.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use dr_cli::Failure;
use dr_store::{DATA_LIMIT, Disk, OsDisk, Root, digest, read_bytes};

pub(super) struct Folders {
    /// The one that holds the report.
    pub(super) report: PathBuf,
    /// This report's own copies of web pages, so that checks of different reports can run at once.
    pub(super) pages: Root,
    cache: PathBuf,
    page: PathBuf,
    is_page_named: bool,
}

impl Folders {
    pub(super) fn new(report: &Path, named_page: Option<&Path>) -> Result<Self, Failure> {
        let page = named_page.map_or_else(|| report.with_extension("check.html"), Path::to_owned);
        let report = std::path::absolute(report).map_err(Failure::bad_input)?;
        let real = fs::canonicalize(&report).map_err(Failure::bad_input)?;
        if fs::canonicalize(&page).is_ok_and(|page| page == real)
            || (named_page.is_none() && is_foreign(&page))
        {
            let message = format!(
                "the page would replace {}; name another file with --page",
                page.display()
            );
            return Err(Failure::bad_input(message));
        }
        let caches = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|it| it.is_absolute());
        let caches = caches.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = caches
            .ok_or_else(|| Failure::stopped("there is no home folder; set XDG_CACHE_HOME"))?;
        let cache = cache.join("dr/check");
        let pages = cache
            .join("reports")
            .join(&digest(real.as_os_str().as_encoded_bytes())[..16]);
        for folder in [&pages, &cache.join("empty")] {
            // Prompts and judgements quote the report, which may be private.
            let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
            made.map_err(|error| {
                Failure::stopped(format!(
                    "could not make {}: {error}; set XDG_CACHE_HOME",
                    folder.display()
                ))
            })?;
        }
        Ok(Self {
            report: report.parent().unwrap_or(&report).to_owned(),
            pages: Root::new(pages).map_err(Failure::stopped)?,
            cache,
            page,
            is_page_named: named_page.is_some(),
        })
    }

    pub(super) fn logs(&self) -> PathBuf {
        self.pages.path().join("logs")
    }

    pub(super) fn judgements(&self) -> PathBuf {
        self.cache.join("judgements")
    }

    pub(super) fn empty(&self) -> PathBuf {
        self.cache.join("empty")
    }

    /// Says where it went: to the cache, if the report's folder cannot be written.
    pub(super) fn save_page(&self, html: &str) -> Result<PathBuf, Failure> {
        let save = |path: PathBuf| OsDisk.replace(&path, html.as_bytes()).map(|()| path);
        match save(self.page.clone()) {
            Err(_) if !self.is_page_named => save(self.pages.path().join("check.html")),
            saved => saved,
        }
        .map_err(Failure::stopped)
    }
}

/// Whether a file is there that no check wrote.
fn is_foreign(page: &Path) -> bool {
    match read_bytes(page, DATA_LIMIT) {
        Ok(old) => old.is_some_and(|old| !dr_check::is_page(&old)),
        Err(_) => true,
    }
}
