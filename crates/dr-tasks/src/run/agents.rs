//! The three roles of a task: what each is told, and how its answer is read.

use std::path::{Path, PathBuf};

use dr_agent::{Access, AgentEvent, Answer, Call, Dispatcher, EditScope, Role, SpendRecorder};
use dr_text::fence;
use serde_json::json;

use super::checkpoint::Evaluation;
use super::context::Context;
use crate::error::some_of;
use crate::scope::{self, Scope};
use crate::tree::Part;
use crate::{Attempt, Event, Finding, Node, Problem, Stop, Task, reply, shell};

const LISTED_FILES: usize = 1000;
const RULE_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const NONE: &str = "None.";

pub(super) struct Agents<'a> {
    context: &'a Context<'a>,
    dispatcher: &'a Dispatcher,
    pub(super) calls: SpendRecorder,
}

/// What every role of one task is told.
pub(super) struct Brief<'a> {
    pub(super) task: &'a Task,
    pub(super) scope: &'a Scope,
    pub(super) lessons: Vec<&'a Node>,
    pub(super) contract: Vec<String>,
    /// Where the agents work, and the top of that tree.
    pub(super) folder: PathBuf,
    pub(super) root: PathBuf,
}

impl<'a> Agents<'a> {
    pub(super) fn new(context: &'a Context<'a>, dispatcher: &'a Dispatcher) -> Self {
        let events = context.run.events.clone();
        let relay = move |event: &AgentEvent| {
            Event::of_agent(event)
                .iter()
                .for_each(|event| events.emit(event))
        };
        Self {
            context,
            dispatcher,
            calls: SpendRecorder::new(context.interrupt.clone(), relay),
        }
    }

    pub(super) async fn contract(&self, brief: &Brief<'_>) -> Result<Vec<String>, Stop> {
        let prompt = format!(
            include_str!("../../prompts/contract.md"),
            task = self.task_section(brief),
            knowledge = list(&brief.lessons),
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
        let answer = self
            .dispatcher
            .ask(call, self.calls.context(), parse)
            .await?;
        let items = answer.map_err(|why| Stop::Broken(format!("no contract: {why}")))?;
        let redactor = self.context.redactor;
        let tidy = |item: &String| dr_text::truncate(&redactor.redact(item), 2000).into_owned();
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
            task = self.task_section(brief),
            contract = numbered(&brief.contract),
            knowledge = list(&brief.lessons),
        );
        if let Some(earlier) = earlier {
            prompt += &format!(
                include_str!("../../prompts/retry.md"),
                problems = list(earlier.problems.iter().map(in_full)),
                evaluation = fence(&earlier.evaluation),
            );
        }
        let attempt = 1 + u32::from(earlier.is_some());
        let mut call = self.call(Role::Generator, prompt, brief, attempt);
        (call.access, call.scope) = (Access::Folder, self.edit_scope(brief));
        call.input["knowledge"] = json!(brief.lessons);
        call.input["feedback"] = json!(earlier);
        let mut attempt = Attempt::default();
        match self.dispatcher.call(&call, self.calls.context()).await? {
            Answer::Reply(reply) => {
                attempt.reply = Some(shell::abridge(&reply.text, self.context.redactor));
                attempt.denied_tools = reply.denied_tools;
            }
            Answer::TimedOut => attempt.problems.push(Problem::GeneratorTimedOut),
            Answer::Failed(why) => attempt.problems.push(Problem::GeneratorCrashed(why)),
        }
        Ok(attempt)
    }

    /// Grades the part at `index`. The evaluator is never told what the generator said.
    pub(super) async fn evaluate(
        &self,
        brief: &Brief<'_>,
        number: u32,
        attempt: &Attempt,
        parts: &[Part],
        index: usize,
    ) -> Result<Evaluation, Stop> {
        let Attempt {
            files,
            ignored,
            tests,
            proof,
            problems,
            ..
        } = attempt;
        let (listed, unlisted) = files.split_at(files.len().min(LISTED_FILES));
        let unlisted = (!unlisted.is_empty()).then(|| some_of(unlisted));
        let part = match parts.len() {
            1 => String::new(),
            count => format!(
                include_str!("../../prompts/part.md"),
                part = index + 1,
                count = count
            ),
        };
        let prompt = format!(
            include_str!("../../prompts/evaluator.md"),
            task = self.task_section(brief),
            contract = numbered(&brief.contract),
            files = list(listed.iter().chain(&unlisted)),
            ignored = list(ignored.iter().take(LISTED_FILES)),
            part = part,
            diff = fence(&parts[index]),
            tests = tests
                .as_ref()
                .map_or(NONE.into(), |run| fence(&format!("{run}\n{}", run.output))),
            proof = proof
                .as_ref()
                .map_or(NONE.into(), |proof| fence(&proof.to_string())),
            problems = list(problems),
            allowed = list(&attempt.allowed),
        );
        let mut call = self.call(Role::Evaluator, prompt, brief, number);
        for (key, value) in [
            ("files", json!(files)),
            ("ignored", json!(ignored)),
            ("diff", json!(parts[index])),
            ("part", json!(index + 1)),
            ("parts", json!(parts.len())),
            ("test_run", json!(tests)),
            ("proof", json!(proof)),
            ("problems", json!(problems)),
        ] {
            call.input[key] = value;
        }
        let parse = |text: &str| {
            Ok(Evaluation {
                score: reply::score(text)?,
                text: self.context.redactor.redact(text).into_owned(),
            })
        };
        let answer = self
            .dispatcher
            .ask(call, self.calls.context(), parse)
            .await?;
        answer.map_err(|why| Stop::Broken(format!("no score from the evaluator: {why}")))
    }

    fn call(&self, role: Role, prompt: String, brief: &Brief<'_>, attempt: u32) -> Call {
        // A change can remove the last file of the project's folder, and the folder with it.
        let _ = std::fs::create_dir_all(&brief.folder);
        let mut call = self.dispatcher.prepare(role, prompt, &brief.folder);
        call.tasks = vec![brief.task.number.to_string()];
        (call.attempt, call.timeout) = (attempt, self.context.options.agent_timeout);
        let allow = self.context.list.allow();
        call.input = json!({"task": brief.task, "allow": allow, "contract": brief.contract});
        call.input["rule_files"] = json!(rule_files(&brief.folder, &brief.root));
        call
    }

    fn edit_scope(&self, brief: &Brief<'_>) -> Option<EditScope> {
        let own = Some(&brief.task.scope).filter(|own| !own.is_empty())?;
        let (scope, folder) = (brief.scope.clone(), self.context.run.project.folder.clone());
        let allows = move |path: &Path| {
            scope::join(&folder, &path.to_string_lossy()).is_some_and(|path| scope.covers(&path))
        };
        Some(EditScope::new(
            [own, self.context.list.allow()].concat().join(", "),
            allows,
        ))
    }

    fn task_section(&self, brief: &Brief<'_>) -> String {
        let Task {
            name,
            description,
            scope,
            tests,
            ..
        } = brief.task;
        let section = format!(
            include_str!("../../prompts/task.md"),
            text = fence(format!("{name}\n\n{description}").trim_end()),
            scope = match scope.as_slice() {
                [] => "Any in the repository.".to_owned(),
                own => list(own.iter().chain(self.context.list.allow())),
            },
            tests = tests.as_deref().map_or(NONE.into(), fence),
            rules = list(rule_files(&brief.folder, &brief.root)),
        );
        let source = self.checklist_path().map(|path| {
            format!(
                "\nThe task is from this list, and may refer to the documents beside it:\n\n{}",
                fence(&path)
            )
        });
        (section + &source.unwrap_or_default())
            .trim_end()
            .to_owned()
    }

    /// The list's path, if it is a Markdown file in the repository, as spec-kit and Kiro keep theirs.
    fn checklist_path(&self) -> Option<String> {
        let (file, project) = (self.context.list.file()?, &self.context.run.project);
        let inside = file.strip_prefix(project.git.root()).ok()?;
        let up = "../".repeat(Path::new(&project.folder).components().count());
        (file.extension()? == "md").then(|| format!("{up}{}", inside.display()))
    }
}

/// The project's instructions for agents, from `folder` up to `root`. Not every runtime reads them.
fn rule_files(folder: &Path, root: &Path) -> Vec<String> {
    let folders = folder
        .ancestors()
        .take_while(|above| above.starts_with(root));
    let in_folder = |(depth, folder): (usize, &Path)| {
        let present = RULE_FILES.iter().filter(|name| folder.join(name).is_file());
        Vec::from_iter(present.map(|name| "../".repeat(depth) + name))
    };
    folders.enumerate().flat_map(in_folder).collect()
}

/// A problem with all that the generator needs to mend it.
fn in_full(problem: &Problem) -> String {
    let explained = |one: &Finding| {
        format!(
            "\n  {one}\n    {}\n    {}",
            one.quote.trim(),
            one.explanation
        )
    };
    match (problem, problem.output()) {
        (Problem::Integrity(findings), _) => {
            format!(
                "integrity:{}",
                String::from_iter(findings.iter().map(explained))
            )
        }
        (_, Some(output)) => format!("{problem}\n{output}\n"),
        (_, None) => problem.to_string(),
    }
}

fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let lines: String = items.into_iter().map(|i| format!("- {i}\n")).collect();
    if lines.is_empty() {
        return NONE.to_owned();
    }
    fence(&lines)
}

fn numbered(contract: &[String]) -> String {
    list(
        (1..)
            .zip(contract)
            .map(|(number, item)| format!("{item} (item {number})")),
    )
}
