//! A project on documents that a test can change, with an honest agent.

use std::fs;
use std::sync::Arc;

use dr_agent::testing::{MemorySources, ScriptedRuntime};
use dr_agent::{Call, Dispatcher, Role, Sources};
use dr_research::{Agents, ClaimChecker, Runner};
use dr_scoring::CheckedClaim;
use serde_json::{Value, json};

use crate::support::*;

/// A project with a task for each of these sites, and a document that gives its count.
pub(crate) fn survey(sites: &[(&str, u32)]) -> Fixture {
    let line = |((site, _), n)| {
        format!("- [ ] P1.{n:02} | kind: collect | Read sources/{site}.md. Output: {DATA}\n")
    };
    let project = Fixture::new(&sites.iter().copied().zip(1..).map(line).collect::<String>());
    sites
        .iter()
        .for_each(|(site, pairs)| set_count(&project, site, *pairs));
    project
}

pub(crate) fn set_count(project: &Fixture, site: &str, pairs: u32) {
    project.write(
        &format!("sources/{site}.md"),
        format!("The {site} held {pairs} breeding pairs. It is wet."),
    );
}

/// The project's documents as they are now.
pub(crate) fn documents(project: &Fixture) -> Arc<dyn Sources> {
    let read = |file: std::io::Result<fs::DirEntry>| {
        let path = format!("sources/{}", file.unwrap().file_name().display());
        (format!("file:{path}"), project.read(&path))
    };
    let texts: Vec<_> = fs::read_dir(project.path("sources"))
        .unwrap()
        .map(read)
        .collect();
    Arc::new(MemorySources::new(
        texts.iter().map(|(url, text)| (&**url, &**text)),
    ))
}

pub(crate) fn runner(project: &Fixture, runtime: &Arc<ScriptedRuntime>) -> Runner {
    let dispatcher = Dispatcher::new(runtime.clone(), project.clock.clone());
    let team = Agents::new(Arc::new(dispatcher), &project.project())
        .unwrap()
        .into_team();
    Runner::new(team, documents(project)).with_clock(project.clock.clone())
}

pub(crate) async fn run(project: &Fixture, runtime: &Arc<ScriptedRuntime>) -> dr_research::Summary {
    let options = options(|it| it.all_phases = true);
    runner(project, runtime)
        .run(&project.project(), &options)
        .await
        .unwrap()
}

/// The entry that the document of `site` bears out.
pub(crate) fn counted(site: &str, pairs: u32) -> Value {
    let mut entry = citing(
        site,
        &format!("file:sources/{site}.md"),
        &format!("held {pairs} breeding pairs"),
    );
    entry["pairs"] = pairs.into();
    entry["provenance"]["pairs"]["claim_text"] = format!("{site} has {pairs} pairs").into();
    entry
}

/// Answers a task on one document from that document.
pub(crate) fn read_document(call: &Call) -> Option<Said> {
    let task = call.input["task"]
        .as_str()
        .filter(|_| call.role == Role::Researcher)?;
    let site = task.split_once("sources/")?.1.split_once(".md")?.0;
    let text = fs::read_to_string(call.folder.join(format!("sources/{site}.md"))).unwrap();
    let entry = match text.split(' ').find_map(|word| word.parse().ok()) {
        Some(pairs) => counted(site, pairs),
        None => {
            json!({"name": site, "pairs": "NOT_FOUND", "status": "INCOMPLETE", "sources": [format!("file:sources/{site}.md")]})
        }
    };
    Some(deliver(call, entry))
}

pub(crate) fn honest_agent() -> Arc<ScriptedRuntime> {
    agent(read_document)
}

/// Every entry of the project, with its claims as they stand.
pub(crate) async fn checked(project: &Fixture) -> Vec<(Value, Vec<CheckedClaim>)> {
    let (sources, project, mut all) = (documents(project), project.project(), Vec::new());
    let mut checker = ClaimChecker::new(&project, &*sources).unwrap();
    for file in project.data_files() {
        let data = project.data(&file).unwrap();
        checker
            .check_file(&data, |entry, claims| all.push((entry, claims)))
            .await
            .unwrap();
    }
    all
}

/// A line for each claim: its entity, value, quote check and verdict.
pub(crate) async fn standings(project: &Fixture) -> Vec<String> {
    let line = |CheckedClaim {
                    claim,
                    record,
                    lapse,
                    ..
                }| {
        let verdict = match (record, lapse) {
            _ if claim.is_corrected => "corrected".into(),
            (Some(record), _) => record.verdict().to_string(),
            (None, Some(lapse)) => format!("{lapse:?}"),
            (None, None) => "pending".into(),
        };
        format!(
            "{} {} {} {verdict}",
            claim.entity, claim.value, claim.grounding
        )
    };
    checked(project)
        .await
        .into_iter()
        .flat_map(|it| it.1)
        .map(line)
        .collect()
}

pub(crate) fn edit_entry(project: &Fixture, change: impl FnOnce(&mut Value)) {
    let mut entries = project.items(DATA);
    change(&mut entries[0]);
    project.write(DATA, Value::from(entries).to_string());
}

/// Opens the phase again, with this text as its tasks.
pub(crate) fn reopen(project: &Fixture, todo: impl FnOnce(String) -> String) {
    project.write("todo.md", todo(project.read("todo.md")));
    let roadmap = dr_research::layout::ROADMAP;
    project.write(
        roadmap,
        project.read(roadmap).replace("COMPLETE", "IN_PROGRESS"),
    );
}
