//! Runs the research loop on an `AgentRuntime` of your own, and unit-tests the code around it.
//!
//! `cargo run -p dr-research --example own_runtime`
//! `cargo test -p dr-research --example own_runtime`
#![expect(clippy::print_stdout, reason = "an example shows its work")]

use std::error::Error;
use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::testing::MemorySources;
use dr_agent::{
    AgentRuntime, Call, CallContext, CallError, Clock, Dispatcher, EventSink, Reply, SystemClock,
};
use dr_research::{Agents, Draft, Event, Field, Project, RunOptions, Runner, Summary};
use serde_json::json;

const DOCUMENTS: [(&str, &str); 2] = [
    (
        "file:sources/mill.md",
        "Mill Bridge is made of stone. It opened in 1932.",
    ),
    (
        "file:sources/weir.md",
        "Weir Bridge opened in 1974. It is made of steel.",
    ),
];

/// Stands where a call to your own model service would. It finds years without one.
struct YearFinder;

#[async_trait]
impl AgentRuntime for YearFinder {
    fn name(&self) -> &str {
        "year-finder"
    }

    async fn call(&self, call: &Call, _: &CallContext) -> Result<Reply, CallError> {
        // A model would read `call.prompt`. The same facts are in `call.input`, as data.
        let task = call.input["task"].as_str().unwrap_or_default();
        let found = DOCUMENTS.iter().find_map(|(url, text)| {
            let quote = text
                .split('.')
                .find(|sentence| sentence.contains("opened"))?;
            task.contains(url.strip_prefix("file:")?)
                .then_some((url, quote))
        });
        let (url, quote) = found.ok_or(CallError::Crashed("no such document".into()))?;
        let entries = json!([{
            "name": url, "opened": quote.split(' ').next_back(),
            "status": "COMPLETE", "sources": [url], "last_updated": call.input["today"],
            "provenance": {"opened": {"source_url": url, "source_quote": quote}},
        }]);
        Ok(Reply::new(entries.to_string()))
    }
}

/// Takes the runtime, the clock and the sink as arguments, so that a test can pass doubles.
async fn survey_bridges(
    runtime: Arc<dyn AgentRuntime>,
    clock: Arc<dyn Clock>,
    events: Arc<dyn EventSink<Event>>,
) -> Result<Summary, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let fields = [Field::new("opened", "In what year did the bridge open?")?];
    Draft::for_documents(
        "Old bridges",
        &["mill.md".into(), "weir.md".into()],
        &fields,
    )
    .write(folder.path())?;
    let project = Project::load(&folder)?;

    let dispatcher = Arc::new(Dispatcher::new(runtime, clock.clone()));
    let team = Agents::new(dispatcher, &project)?.into_team();
    let runner = Runner::new(team, Arc::new(MemorySources::new(DOCUMENTS)))
        .with_clock(clock)
        .with_events(events);
    let mut options = RunOptions::default();
    options.adversary = false;
    Ok(runner.run(&project, &options).await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let print = |event: &Event| {
        if let Event::TaskDone { task, summary, .. } = event {
            println!("{task}: {summary}");
        }
    };
    let summary = survey_bridges(
        Arc::new(YearFinder),
        Arc::new(SystemClock::new()),
        Arc::new(print),
    )
    .await?;
    println!("{}", summary.trust);
    Ok(())
}

#[cfg(test)]
mod tests {
    use dr_agent::testing::{ManualClock, RecordingSink, ScriptedRuntime};

    use super::*;

    #[tokio::test]
    async fn both_years_are_backed_by_their_documents() {
        let summary = survey_bridges(
            Arc::new(YearFinder),
            Arc::new(ManualClock::new()),
            Arc::new(RecordingSink::new()),
        );
        assert_eq!(summary.await.unwrap().trust.quotes_found, 2);
    }

    #[tokio::test]
    async fn minutes_of_throttling_take_no_time_to_test_and_fail_no_task() {
        let runtime = Arc::new(ScriptedRuntime::new(|_| {
            Err(CallError::rate_limited("busy"))
        }));
        let (clock, events) = (Arc::new(ManualClock::new()), Arc::new(RecordingSink::new()));
        let summary = survey_bridges(runtime, clock.clone(), events.clone())
            .await
            .unwrap();

        let waits = events
            .events()
            .into_iter()
            .filter(|event| matches!(event, Event::RateLimited { .. }));
        assert_eq!(
            (waits.count(), clock.elapsed().as_secs(), summary.failed),
            (2, 180, 0)
        );
    }
}
