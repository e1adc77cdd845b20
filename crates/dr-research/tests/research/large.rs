//! Files too large, or too deep, to be handled the everyday way.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dr_agent::{Role, SystemClock};
use dr_research::{Ending, RunOptions, layout};
use dr_store::testing::FaultyDisk;
use serde_json::{Value, json};

use crate::support::*;

/// More claims than a run holds at once, in a file larger than it keeps in memory.
const OLDER: usize = 3_050;

fn crowded(todo: &str) -> Fixture {
    let project = Fixture::new(todo);
    let entries = (0..OLDER).map(|number| entry(&format!("Bird {number}")));
    project.write(
        DATA,
        Value::from_iter(entries).to_string() + &" ".repeat(4 << 20),
    );
    project
}

#[tokio::test]
async fn every_claim_of_a_large_file_is_sent_once_and_a_revised_one_first() {
    let project = crowded("- [ ] P1.01 | kind: revise | Tidy up\n");
    let last = format!("Bird {}", OLDER - 1);
    let mut recounted = citing(&last, COAST, "held 40");
    recounted["pairs"] = 40.into();
    let revised = json!([recounted, {"remove": "Bird 3"}]);
    let runtime = agent(move |call| is_task(call, "P1.01").then(|| deliver(call, &revised)));
    // On a clock that stands still, every flush looks free.
    let runner = project
        .runner(&runtime)
        .with_clock(Arc::new(SystemClock::new()));
    let summary = (runner.run(&project.project(), &RunOptions::default()).await).unwrap();

    assert_eq!(summary.ending, Ending::Complete);
    assert_eq!(
        (summary.trust.confirmed, summary.trust.pending),
        (OLDER - 1, 0)
    );
    let calls = calls_to(&runtime, Role::Adversary);
    let claims = calls
        .iter()
        .flat_map(|it| it.input["claims"].as_array().unwrap());
    let names: Vec<_> = claims
        .map(|claim| claim["entity"].as_str().unwrap())
        .collect();
    assert_eq!(names.len(), OLDER - 1);
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), OLDER - 1);
    assert!(names[..15].contains(&last.as_str()) && !names.contains(&"Bird 3"));
}

#[tokio::test]
async fn claims_that_get_no_verdict_are_sent_twice_however_many_pages_there_are() {
    let project = crowded("- [ ] P1.01 | Search a\n");
    let others = (0..50).map(|number| entry(&format!("Other {number}")));
    project.write("data/others.json", Value::from_iter(others).to_string());
    let is_ignored = |name: &str| name.ends_with("07");
    let runtime = agent(move |call| {
        let mut call = (call.role == Role::Adversary).then(|| call.clone())?;
        let claims = call.input["claims"].as_array_mut()?;
        claims.retain(|claim| !is_ignored(claim["entity"].as_str().unwrap()));
        Some(verdicts(&call, json!({"verdict": "confirmed"})))
    });
    let runner = project
        .runner(&runtime)
        .with_clock(Arc::new(SystemClock::new()));
    let summary = (runner.run(&project.project(), &RunOptions::default()).await).unwrap();

    let mut times = HashMap::<String, usize>::new();
    for call in calls_to(&runtime, Role::Adversary) {
        for claim in call.input["claims"].as_array().unwrap() {
            *times
                .entry(claim["entity"].as_str().unwrap().into())
                .or_default() += 1;
        }
    }
    assert_eq!((times.len(), summary.trust.pending), (OLDER + 51, 30));
    for (name, times) in times {
        assert_eq!(times, 1 + usize::from(is_ignored(&name)), "{name}");
    }
}

#[tokio::test]
async fn a_large_file_that_an_agent_overwrites_is_put_back() {
    let project = crowded("- [ ] P1.01 | Search a\n");
    let path = project.path(DATA);
    let runtime = agent(move |_| {
        std::fs::write(&path, "[]").unwrap();
        None
    });
    let options = options(|options| options.adversary = false);
    project.try_run(&runtime, &options).await.unwrap();

    assert_eq!(project.items(DATA).len(), OLDER + 1);
    assert_eq!(project.logged("so it was put back"), 1);
}

#[tokio::test]
async fn ten_times_the_tasks_in_a_chain_write_at_most_fifteen_times_the_bytes() {
    let written = async |count: usize| {
        let needing = |n| format!("- [ ] P1.{n} | depends_on: P1.{} | Search\n", n - 1);
        let chain = String::from_iter((2..=count).map(needing));
        let project = Fixture::new(&format!("- [ ] P1.1 | Search\n{chain}"));
        let disk = Arc::new(FaultyDisk::healthy());
        let runner = project.runner(&good_agent()).with_disk(disk.clone());
        let options = RunOptions::default();
        runner.run(&project.project(), &options).await.unwrap();
        assert_eq!(project.boxes(), "x".repeat(count));
        disk.bytes_written()
    };
    let (few, many) = (written(20).await, written(200).await);
    assert!(many <= 15 * few, "{few} and {many} bytes");
}

fn nested(levels: usize) -> Value {
    let mut entry = entry("Heron");
    entry["notes"] = (0..levels).fold(json!(1), |inner, _| json!([inner]));
    entry
}

#[tokio::test]
async fn output_passes_if_its_file_will_have_128_levels_at_most() {
    for (output, mark) in [
        (json!([nested(126)]), "x"),
        (json!([nested(127)]), "!"),
        (nested(126), "x"),
        (nested(127), "!"),
    ] {
        let project = Fixture::with_tasks(1);
        let runtime = agent(move |call| is_task(call, "P1.01").then(|| deliver(call, &output)));
        let summary = project.run(&runtime).await;
        assert_eq!(project.boxes(), mark);
        assert_eq!(summary.trust.confirmed, usize::from(mark == "x"));
        assert_eq!(project.logged("128 levels"), usize::from(mark == "!"));
    }
}

#[tokio::test]
async fn the_deepest_entry_is_recovered_from_the_journal() {
    let project = Fixture::with_tasks(1);
    let path = project.path(DATA);
    let runtime = agent(move |call| {
        is_task(call, "P1.01").then(|| {
            let said = deliver(call, json!([nested(126)]));
            std::fs::write(&path, "[damaged").unwrap();
            said
        })
    });
    project
        .try_run(&runtime, &RunOptions::default())
        .await
        .unwrap_err();
    assert!(
        project
            .read(&format!("{}/journal", layout::STATE))
            .contains("Heron")
    );

    project.write(DATA, "[]");
    assert_eq!(project.run(&runtime).await.ending, Ending::Complete);
    assert_eq!(project.project().data(DATA).unwrap().entries().len(), 1);
    assert_eq!(researched(&runtime), "P1.01");
}
