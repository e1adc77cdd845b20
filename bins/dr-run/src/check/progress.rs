//! What the user sees while a check runs.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dr_agent::{Source, Sources, async_trait};
use dr_check::{Claim, Progress, Report, ReportSources};
use dr_cli::Console;
use dr_text::{SourceMap, counted};

/// Sources that say how many of them have been read.
pub(super) struct Announced {
    sources: ReportSources,
    console: Console,
    done: AtomicUsize,
    total: usize,
}

impl Announced {
    pub(super) fn new(sources: ReportSources, report: &Report, console: &Console) -> Self {
        let total = BTreeSet::from_iter(report.claims().iter().flat_map(Claim::sources)).len();
        let claims = counted(report.claims().len(), "cited claim", "cited claims");
        console.progress(format_args!(
            "Found {claims}. Reading {}.",
            counted(total, "source", "sources")
        ));
        Self {
            sources,
            console: console.clone(),
            done: AtomicUsize::new(0),
            total,
        }
    }
}

#[async_trait]
impl Sources for Announced {
    async fn read(&self, url: &str) -> Source {
        let source = self.sources.read(url).await;
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.console
            .set_status(format_args!("Read {done} of {} sources", self.total));
        source
    }

    async fn source_map(&self, url: &str) -> Arc<SourceMap> {
        self.sources.source_map(url).await
    }

    fn documents(&self) -> Vec<String> {
        self.sources.documents()
    }
}

/// Shows a judge's progress: live on a terminal, and elsewhere as a line for each tenth.
pub(super) struct Meter<'a> {
    console: &'a Console,
    tenths: Option<usize>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(console: &'a Console) -> Self {
        Self {
            console,
            tenths: None,
        }
    }

    pub(super) fn show(
        &mut self,
        Progress {
            done,
            cached,
            total,
            ..
        }: Progress,
    ) {
        let (status, tenths) = (
            format!("Judged {done} of {total}"),
            done * 10 / total.max(1),
        );
        match self.tenths.replace(tenths) {
            None => {
                let claims = counted(total - cached, "claim", "claims");
                let kept = if cached > 0 {
                    format!("; {cached} unchanged since an earlier run")
                } else {
                    String::new()
                };
                self.console
                    .progress(format_args!("Judging {claims}{kept}."));
            }
            Some(before) if before < tenths && !self.console.is_interactive() => {
                self.console.progress(&status)
            }
            Some(_) => {}
        }
        self.console.set_status(status);
    }
}
