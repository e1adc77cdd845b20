//! What a program that embeds the loop relies on.

use dr_research::{Ending, RunOptions, layout};

use crate::support::{Fixture, good_agent};

#[tokio::test]
async fn every_kind_of_run_can_be_spawned() {
    let fixture = Fixture::with_tasks(1);
    let work = tokio::spawn(async move {
        let (runner, options) = (fixture.runner(&good_agent()), RunOptions::default());
        let too_early = runner.improve(&fixture.project(), &options).await;
        assert!(too_early.is_err());
        let run = runner.run(&fixture.project(), &options).await;
        let review = runner.review_claims(&fixture.project(), &options).await;
        [run.unwrap().ending, review.unwrap().ending]
    });
    assert_eq!(work.await.unwrap(), [Ending::Complete, Ending::Complete]);
}

#[test]
fn a_record_from_a_later_release_is_refused_by_its_version() {
    let fixture = Fixture::with_tasks(1);
    let cycles = ".research/eval-history/cycles.jsonl";
    for file in [layout::SPEND, cycles] {
        fixture.write(file, "{\"version\": 2, \"at\": 7}\n");
    }
    let project = fixture.project();
    for (file, error) in [
        (layout::SPEND, project.spend().unwrap_err()),
        (cycles, project.improvements().unwrap_err()),
    ] {
        let expected = format!("{file}: a line is in format 2; use a newer dr-run");
        assert_eq!(error.to_string(), expected);
    }
}
