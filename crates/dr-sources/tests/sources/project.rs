use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use dr_agent::{Source, Sources};
use dr_sources::{ProjectSources, SourcesConfig};
use dr_store::Root;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn root(&self) -> Root {
        Root::new(&self.0).unwrap()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root().path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn link(&self, name: &str, target: impl AsRef<std::path::Path>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Every file with its content.
    pub(crate) fn files(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let walk = walkdir::WalkDir::new(&self.0).min_depth(1);
        let paths = walk.sort_by_file_name().into_iter();
        let paths = paths.map(|entry| entry.unwrap().into_path());
        paths.map(|p| (p.clone(), fs::read(p).ok())).collect()
    }

    pub(crate) fn open(&self, adjust: impl FnOnce(&mut SourcesConfig)) -> ProjectSources {
        let mut config = SourcesConfig::default();
        config.allowed_hosts = vec!["127.0.0.1".into()];
        config.host_delay = Duration::ZERO;
        config.timeout = Duration::from_secs(300);
        adjust(&mut config);
        ProjectSources::open(&self.root(), config).unwrap()
    }

    pub(crate) fn online(&self) -> ProjectSources {
        self.open(|_| {})
    }

    pub(crate) fn offline(&self) -> ProjectSources {
        self.open(|config| config.offline = true)
    }
}

pub(crate) fn text(text: &str) -> Source {
    Source::Text(text.into())
}

#[track_caller]
pub(crate) fn assert_unavailable(source: Source, words: &str) {
    let fits = matches!(&source, Source::Unavailable(why) if why.contains(words));
    assert!(fits, "expected {words:?}, got {source:?}");
}

pub(crate) async fn call(
    sources: &ProjectSources,
    name: &str,
    arguments: Value,
) -> Result<String, String> {
    let tool = sources.tools().into_iter().find(|tool| tool.name() == name);
    tool.unwrap().call(arguments).await
}
