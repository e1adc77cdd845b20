//! The `knowledge` and `learn` subcommands.

use std::sync::Arc;

use dr_agent::{AgentEvent, CallContext, Clock, Interrupt, SystemClock};
use dr_cli::{Console, Exit, Failure, Tone, show_duration};
use dr_tasks::{Health, Lesson, Project, propose_lessons};
use dr_text::{counted, one_line};
use serde::Serialize;

use crate::args::{Cli, KnowledgeCommand};
use crate::input::unless_interrupted;
use crate::{folders, run};

/// A lesson, and its id if it was stored.
#[derive(Serialize)]
struct Proposal<'a> {
    id: Option<&'a str>,
    #[serde(flatten)]
    lesson: &'a Lesson,
}

pub(crate) fn command(
    cli: &Cli,
    command: &KnowledgeCommand,
    console: &Console,
) -> Result<Exit, Failure> {
    let mut knowledge = folders::open_knowledge(cli.knowledge.as_deref())?;
    match command {
        KnowledgeCommand::Search { query, limit } => {
            match knowledge.search(&query.join(" "), *limit) {
                hits if cli.json => console.json(&hits),
                hits if hits.is_empty() => console.progress("Nothing matches."),
                hits => hits.iter().for_each(|hit| {
                    let via = hit.via.map(|id| format!(" (linked to {})", one_line(id)));
                    console.result(format_args!("{}{}", hit.node, via.unwrap_or_default()));
                }),
            }
        }
        KnowledgeCommand::Add {
            kind,
            content,
            keywords,
            tags,
            context,
        } => {
            let mut lesson = Lesson::new(*kind, content);
            let trimmed = |words: &[String]| words.iter().map(|word| one_line(word)).collect();
            (lesson.keywords, lesson.tags) = (trimmed(keywords), trimmed(tags));
            lesson.context = context.clone().unwrap_or_default();
            let id = knowledge.add(&lesson, SystemClock::new().now());
            match id.map_err(Failure::bad_input)? {
                id if cli.json => console.json(&knowledge.nodes().iter().find(|n| n.id == id)),
                id => console.result(one_line(&id)),
            }
        }
        KnowledgeCommand::Link {
            source,
            target,
            relation,
            weight,
        } => {
            let linked = knowledge.link(source, target, *relation, *weight);
            linked.map_err(Failure::bad_input)?;
            let ends = (source, target, relation.as_str());
            let mut edges = knowledge.edges().iter();
            match edges.find(|edge| (&edge.source, &edge.target, &*edge.relation) == ends) {
                edge if cli.json => console.json(&edge),
                _ => console.result(one_line(&format!("Linked {source} to {target}."))),
            }
        }
        KnowledgeCommand::Health if cli.json => console.json(&knowledge.health()),
        KnowledgeCommand::Health => console.result(health(&knowledge.health())),
    }
    Ok(Exit::Done)
}

fn health(health: &Health) -> String {
    format!(
        "Graph health: {}\n{}, {}, {}, {}, {} unlinked",
        health.score,
        counted(health.nodes, "node", "nodes"),
        counted(health.edges, "edge", "edges"),
        counted(health.decisions, "decision", "decisions"),
        counted(health.solutions, "solution", "solutions"),
        health.unlinked,
    )
}

pub(crate) async fn learn(
    cli: &Cli,
    accept_all: bool,
    console: &Console,
    interrupt: &Interrupt,
) -> Result<Exit, Failure> {
    let project = Project::open(".").map_err(Failure::bad_input)?;
    let report = (project.last_run().map_err(Failure::bad_input)?)
        .ok_or_else(|| Failure::bad_input("there is no run to learn from; run some tasks first"))?;
    let mut knowledge = folders::open_knowledge(cli.knowledge.as_deref())?;
    let (clock, logs) = (Arc::new(SystemClock::new()), project.log_folder());
    let dispatcher =
        cli.agents
            .dispatcher(&logs, dr_cli::PermissionMode::Auto, clock.clone(), console);
    let dispatcher = dispatcher.await?;
    let listener = console.clone();
    let listen = move |event: &AgentEvent| match event {
        AgentEvent::RateLimited { message, wait, .. } => {
            listener.warning(format!("waiting {}: {message}", show_duration(*wait)));
        }
        AgentEvent::Warning(message) => listener.warning(message),
        _ => {}
    };
    let context = CallContext::new(interrupt.clone(), Arc::new(listen));
    console.begin_activity("learner", &format!("reading run {}", report.run));
    let lessons = propose_lessons(&project, &report, &knowledge, &dispatcher, &context).await;
    console.clear();
    let lessons = lessons.map_err(|stop| Failure::new(run::stopped(&stop), stop))?;

    let mut added = 0;
    for lesson in &lessons {
        let text = format!("{}: {}", lesson.kind, one_line(&lesson.content));
        let mut is_accepted = accept_all;
        if !accept_all && console.is_interactive() {
            console.progress(Tone::Strong.progress(&text));
            let answer = unless_interrupted(interrupt, console.ask("Add it? [y/N]")).await?;
            let answer = answer.unwrap_or_default().trim().to_lowercase();
            is_accepted = matches!(answer.as_str(), "y" | "yes");
        }
        let id = is_accepted.then(|| knowledge.learn(lesson, clock.now()));
        let id = id.transpose().map_err(Failure::stopped)?;
        added += usize::from(id.is_some());
        match id.as_deref() {
            id if cli.json => console.json(&Proposal { id, lesson }),
            Some(id) => console.result(format_args!("Added {} {text}", one_line(id))),
            None => console.result(format_args!("Not added: {text}")),
        }
    }
    let proposed = counted(lessons.len(), "lesson", "lessons");
    console.progress(format_args!("{proposed} proposed, {added} added."));
    if !accept_all && !console.is_interactive() && !lessons.is_empty() {
        console.progress("There is no terminal to ask at. Pass --yes to add them all.");
    }
    if !dispatcher.spent().is_empty() {
        console.progress(format_args!("Spent: {}", dispatcher.spent()));
    }
    Ok(Exit::Done)
}
