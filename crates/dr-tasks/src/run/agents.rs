//! The three roles of a task: what each is told, and how its answer is read.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dr_agent::{
    Access, AgentEvent, Answer, Call, CallContext, Dispatcher, EventSink, Interrupt, Role, Spend,
};
use dr_text::fence;
use serde_json::{Value, json};

use super::driver::lock;
use crate::error::some_of;
use crate::tree::Change;
use crate::{Attempt, Event, Node, Options, Problem, Stop, Task, TestRun, reply, shell};

const LISTED_FILES: usize = 1000;

pub(super) struct Agents<'a> {
    dispatcher: &'a Dispatcher,
    pub(super) context: CallContext,
    timeout: Duration,
    pub(super) spend: Arc<Mutex<Vec<Spend>>>,
}

/// What every role of one task is told.
pub(super) struct Brief<'a> {
    pub(super) task: &'a Task,
    pub(super) allow: &'a [String],
    pub(super) lessons: Vec<&'a Node>,
    pub(super) contract: Vec<String>,
    pub(super) folder: &'a Path,
}

impl<'a> Agents<'a> {
    pub(super) fn new(
        dispatcher: &'a Dispatcher,
        options: &Options,
        interrupt: &Interrupt,
        events: Arc<dyn EventSink<Event>>,
    ) -> Self {
        let spend = Arc::<Mutex<Vec<Spend>>>::default();
        let ledger = spend.clone();
        let relay = move |event: &AgentEvent| {
            events.emit(&match event.clone() {
                AgentEvent::RateLimited { message, wait, .. } => {
                    let wait_seconds = wait.as_secs_f64();
                    Event::RateLimited {
                        message,
                        wait_seconds,
                    }
                }
                AgentEvent::Spent(spend) => {
                    lock(&ledger).push(spend.clone());
                    Event::Spent(spend)
                }
                AgentEvent::Warning(message) => Event::Warning { message },
                _ => return,
            });
        };
        Self {
            dispatcher,
            context: CallContext::new(interrupt.clone(), Arc::new(relay)),
            timeout: options.agent_timeout,
            spend,
        }
    }

    pub(super) async fn contract(&self, brief: &Brief<'_>) -> Result<Vec<String>, Stop> {
        let prompt = format!(
            include_str!("../../prompts/contract.md"),
            task = brief.task_section(),
            knowledge = brief.knowledge(),
        );
        let mut call = self.call(Role::Contract, prompt, brief, 1);
        call.input["knowledge"] = json!(brief.lessons);
        let mut is_second = false;
        let parse = |text: &str| match reply::checklist(text) {
            // A list of the wrong length is worth a second call, but not worth ending the run.
            items if (3..=7).contains(&items.len()) || is_second && !items.is_empty() => Ok(items),
            items => {
                is_second = true;
                let count = items.len();
                Err(format!("expected a list of 3 to 7 items, found {count}"))
            }
        };
        let answer = self.dispatcher.ask(call, &self.context, parse).await?;
        let items = answer.map_err(|why| Stop::Broken(format!("no contract: {why}")))?;
        let tidy = |item: &String| dr_text::truncate(&shell::abridge(item), 2000).into_owned();
        Ok(items.iter().take(20).map(tidy).collect())
    }

    /// An attempt with the generator's reply, or with the reason that there is none.
    pub(super) async fn generate(
        &self,
        brief: &Brief<'_>,
        earlier: Option<&Attempt>,
    ) -> Result<Attempt, Stop> {
        let mut prompt = format!(
            include_str!("../../prompts/generator.md"),
            task = brief.task_section(),
            contract = list(&brief.contract),
            knowledge = brief.knowledge(),
        );
        if let Some(earlier) = earlier {
            let in_full = |problem: &Problem| match problem.output() {
                Some(output) => format!("{problem}\n{output}\n"),
                None => problem.to_string(),
            };
            prompt += &format!(
                include_str!("../../prompts/retry.md"),
                problems = list(earlier.problems.iter().map(in_full)),
                evaluation = fence(&earlier.evaluation),
            );
        }
        let attempt = 1 + u32::from(earlier.is_some());
        let mut call = self.call(Role::Generator, prompt, brief, attempt);
        call.access = Access::Folder;
        call.input["knowledge"] = json!(brief.lessons);
        call.input["feedback"] = json!(earlier);
        let mut attempt = Attempt::default();
        match self.dispatcher.call(&call, &self.context).await? {
            Answer::Reply(reply) => {
                attempt.reply = Some(shell::abridge(&reply.text));
                attempt.denied_tools = reply.denied_tools;
            }
            Answer::TimedOut => attempt.problems.push(Problem::GeneratorTimedOut),
            Answer::Failed(why) => attempt.problems.push(Problem::GeneratorCrashed(why)),
        }
        Ok(attempt)
    }

    /// The score and the report. The evaluator is never told what the generator said.
    pub(super) async fn evaluate(
        &self,
        brief: &Brief<'_>,
        attempt: u32,
        change: &Change,
        tests: Option<&TestRun>,
        problems: &[Problem],
    ) -> Result<(u8, String), Stop> {
        let (files, diff) = (change.files(), change.shown());
        let (listed, unlisted) = files.split_at(files.len().min(LISTED_FILES));
        let unlisted = (!unlisted.is_empty()).then(|| some_of(unlisted));
        let prompt = format!(
            include_str!("../../prompts/evaluator.md"),
            task = brief.task_section(),
            contract = list(&brief.contract),
            files = list(listed.iter().chain(&unlisted)),
            ignored = list(change.ignored.iter().take(LISTED_FILES)),
            diff = fence(&diff),
            tests = tests.map_or(NONE.into(), |run| fence(&format!("{run}\n{}", run.output))),
            problems = list(problems),
        );
        let mut call = self.call(Role::Evaluator, prompt, brief, attempt);
        call.input["files"] = json!(files);
        call.input["ignored"] = json!(change.ignored);
        call.input["diff"] = Value::String(diff);
        call.input["test_run"] = json!(tests);
        call.input["problems"] = json!(problems);
        let parse = |text: &str| Ok((reply::score(text)?, shell::abridge(text)));
        let answer = self.dispatcher.ask(call, &self.context, parse).await?;
        answer.map_err(|why| Stop::Broken(format!("no score from the evaluator: {why}")))
    }

    fn call(&self, role: Role, prompt: String, brief: &Brief<'_>, attempt: u32) -> Call {
        // A change can remove the last file of the project's folder, and the folder with it.
        let _ = std::fs::create_dir_all(brief.folder);
        let mut call = self.dispatcher.prepare(role, prompt, brief.folder);
        call.tasks = vec![brief.task.number.to_string()];
        (call.attempt, call.timeout) = (attempt, self.timeout);
        call.input = json!({"task": brief.task, "allow": brief.allow, "contract": brief.contract});
        call
    }
}

const NONE: &str = "None.";

impl Brief<'_> {
    fn task_section(&self) -> String {
        let Task { name, scope, .. } = self.task;
        let text = format!("{name}\n\n{}", self.task.description);
        let section = format!(
            include_str!("../../prompts/task.md"),
            text = fence(text.trim_end()),
            scope = match scope.as_slice() {
                [] => "Any in the repository.".to_owned(),
                own => list(own.iter().chain(self.allow)),
            },
            tests = self.task.tests.as_deref().map_or(NONE.into(), fence),
        );
        section.trim_end().to_owned()
    }

    fn knowledge(&self) -> String {
        list(&self.lessons)
    }
}

fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let lines: String = items.into_iter().map(|i| format!("- {i}\n")).collect();
    if lines.is_empty() {
        return NONE.to_owned();
    }
    fence(&lines)
}
