//! The tools of one call: which exist, who must agree, and running them.

mod builtin;
mod files;
mod search;
mod shell;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dr_agent::{Access, ApprovalRequest, Call, CallContext, CallError, Tool};
use dr_store::Root;
use dr_text::Redactor;
use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::builtin::Builtin;
use crate::Endpoint;
use crate::conversation::clip;
use crate::message::{ToolCall, ToolDefinition, ToolResult};
use crate::time_left::TimeLeft;

/// The most that a built-in tool returns at once.
const PAGE_BYTES: usize = 30_000;
const MOST_AT_ONCE: usize = 8;
/// A model that repeats itself can ask for thousands of calls. Past either limit, none is run.
const MOST_IN_A_TURN: usize = 200;
const MOST_BYTES_IN_A_TURN: usize = 1 << 20;

/// A tool call whose arguments and paths have been checked.
enum Action<'a> {
    ReadOnly(ReadOnlyAction<'a>),
    Write(PathBuf, files::Write),
    Edit(PathBuf, files::Edit),
    Shell(shell::Shell),
}

/// An action that changes no file, and so may run beside others.
enum ReadOnlyAction<'a> {
    Read(PathBuf, files::Read),
    Grep(PathBuf, search::Grep),
    List(PathBuf, search::List),
    Extra(&'a dyn Tool, Value),
    Refused(String),
}

pub(crate) struct Toolbox<'a> {
    call: &'a Call,
    context: &'a CallContext,
    endpoint: &'a Endpoint,
    root: Root,
    redactor: Arc<Redactor>,
    denied: BTreeSet<String>,
    wrote: bool,
}

impl<'a> Toolbox<'a> {
    pub(crate) fn new(
        call: &'a Call,
        context: &'a CallContext,
        endpoint: &'a Endpoint,
    ) -> Result<Self, CallError> {
        let root =
            Root::new(&call.folder).map_err(|error| CallError::Unusable(error.to_string()))?;
        Ok(Self {
            call,
            context,
            endpoint,
            root,
            redactor: Arc::new(endpoint.hiding_key(context.redactor().clone())),
            denied: BTreeSet::new(),
            wrote: false,
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.root.path()
    }

    pub(crate) fn wrote_output(&self) -> bool {
        self.wrote && self.call.output().is_some()
    }

    pub(crate) fn into_denied(self) -> Vec<String> {
        self.denied.into_iter().collect()
    }

    pub(crate) fn definitions(&self) -> Vec<ToolDefinition> {
        let define = |name: &str, description: &str, parameters| ToolDefinition {
            name: name.into(),
            description: description.into(),
            parameters,
        };
        let builtin = Builtin::ALL
            .into_iter()
            .filter(|tool| tool.comes_with(&self.call.access) && self.extra(tool.name()).is_none())
            .map(|tool| define(tool.name(), tool.description(), tool.parameters()));
        let extra = self
            .call
            .tools
            .iter()
            .map(|tool| define(tool.name(), tool.description(), tool.parameters()));
        builtin.chain(extra).collect()
    }

    /// One result of about `bytes` at most for each of `calls`. Changes happen in the order asked.
    pub(crate) async fn run(
        &mut self,
        calls: &[ToolCall],
        bytes: usize,
        time: &mut TimeLeft<'_>,
    ) -> Result<Vec<String>, CallError> {
        // Leaves room for the note that ends a page.
        let page = PAGE_BYTES.min(bytes.saturating_sub(200));
        let mut results = Vec::new();
        let mut looks = Vec::new();
        for call in calls.iter().take(MOST_IN_A_TURN) {
            let size =
                |result: &ToolResult| result.as_ref().map_or(0, |text| text.len().min(bytes));
            if results.iter().map(size).sum::<usize>() > MOST_BYTES_IN_A_TURN {
                break;
            }
            let action = self.admit(call).await;
            if looks.len() == MOST_AT_ONCE || !matches!(action, Action::ReadOnly(_)) {
                results.extend(self.look(std::mem::take(&mut looks), page, time).await?);
            }
            let result = match action {
                Action::ReadOnly(look) => {
                    looks.push(look);
                    continue;
                }
                Action::Write(path, write) => write.run(&path, &self.redactor),
                Action::Edit(path, edit) => edit.run(&path, &self.redactor),
                Action::Shell(shell) => {
                    let (folder, left) = (self.root.path(), time.left());
                    let run = shell.run(folder, self.endpoint, left, self.context);
                    let said = time.charge(run).await;
                    said.map(|said| clip(&self.redactor.redact(&said), page))
                }
            };
            self.wrote |= result.is_ok();
            results.push(result);
        }
        results.extend(self.look(looks, page, time).await?);
        results.resize(calls.len(), Err("not run: too many calls at once".into()));
        let show = |result: ToolResult| {
            let text = match result {
                Ok(text) if text.trim().is_empty() => "(nothing)".into(),
                Ok(text) => text,
                Err(problem) => format!("Error: {problem}"),
            };
            clip(&self.redactor.redact(&text), bytes)
        };
        Ok(results.into_iter().map(show).collect())
    }

    /// Fails if the call has to end, even with nothing to look at.
    async fn look(
        &self,
        looks: Vec<ReadOnlyAction<'_>>,
        page: usize,
        time: &mut TimeLeft<'_>,
    ) -> Result<Vec<ToolResult>, CallError> {
        let folder = self.root.path();
        let running = looks.into_iter().map(|look| async move {
            match look {
                ReadOnlyAction::Read(path, read) => read.run(&path, page, &self.redactor),
                ReadOnlyAction::Grep(path, grep) => {
                    grep.run(folder, path, page, self.redactor.clone()).await
                }
                ReadOnlyAction::List(path, list) => list.run(folder, path, page).await,
                ReadOnlyAction::Extra(tool, arguments) => tool.call(arguments).await,
                ReadOnlyAction::Refused(why) => Err(why),
            }
        });
        let results = time.limit(join_all(running)).await?;
        time.check().map(|()| results)
    }

    async fn admit(&mut self, call: &ToolCall) -> Action<'a> {
        let refused = |why| Action::ReadOnly(ReadOnlyAction::Refused(why));
        let action = self
            .prepare(&call.name, &call.arguments)
            .unwrap_or_else(refused);
        if !self.context.asks() {
            return action;
        }
        let shown = |path: &Path| {
            path.strip_prefix(self.root.path())
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let detail = match &action {
            Action::Write(path, write) => write.describe(&shown(path)),
            Action::Edit(path, edit) => edit.describe(&shown(path)),
            Action::Shell(shell) => shell.command.clone(),
            Action::ReadOnly(ReadOnlyAction::Extra(_, arguments)) => arguments.to_string(),
            Action::ReadOnly(_) => return action,
        };
        if self
            .context
            .allows(&ApprovalRequest::new(self.call, &call.name, detail))
            .await
        {
            return action;
        }
        self.denied.insert(call.name.clone());
        refused("the user denied this; do not try it another way".into())
    }

    fn prepare(&mut self, name: &str, arguments: &Value) -> Result<Action<'a>, String> {
        if let Some(tool) = self.extra(name) {
            return Ok(Action::ReadOnly(ReadOnlyAction::Extra(
                tool,
                arguments.clone(),
            )));
        }
        let tool = Builtin::ALL.into_iter().find(|tool| tool.name() == name);
        let tool = tool.ok_or_else(|| format!("there is no tool called {name:?}"))?;
        if !tool.comes_with(&self.call.access) {
            self.denied.insert(name.to_owned());
            return Err(format!("the {} may not use {name}", self.call.role));
        }
        let path = arguments["path"].as_str().unwrap_or(".");
        Ok(match tool {
            Builtin::Read => Action::ReadOnly(ReadOnlyAction::Read(
                self.readable(path)?,
                parse(arguments)?,
            )),
            Builtin::Grep => Action::ReadOnly(ReadOnlyAction::Grep(
                self.readable(path)?,
                parse(arguments)?,
            )),
            Builtin::List => Action::ReadOnly(ReadOnlyAction::List(
                self.readable(path)?,
                parse(arguments)?,
            )),
            Builtin::Write => Action::Write(self.writable(name, arguments)?, parse(arguments)?),
            Builtin::Edit => Action::Edit(self.writable(name, arguments)?, parse(arguments)?),
            Builtin::Shell => Action::Shell(parse(arguments)?),
        })
    }

    fn extra(&self, name: &str) -> Option<&'a dyn Tool> {
        let call: &'a Call = self.call;
        call.tools
            .iter()
            .find(|tool| tool.name() == name)
            .map(|tool| &**tool)
    }

    fn readable(&self, path: &str) -> Result<PathBuf, String> {
        self.root
            .resolve(path)
            .or_else(|error| match self.call.output() {
                // Our caller chose the output, so it may lie outside the folder. A link there may not.
                Some(output) if output == Path::new(path) && !output.is_symlink() => {
                    Ok(output.to_owned())
                }
                _ => Err(error.to_string()),
            })
    }

    fn writable(&mut self, tool: &str, arguments: &Value) -> Result<PathBuf, String> {
        let path = arguments["path"]
            .as_str()
            .ok_or("bad arguments: missing field `path`")?;
        let allowed = self
            .readable(path)
            .and_then(|path| match &self.call.access {
                Access::Output(output)
                    if output.is_symlink()
                        || self.readable(&output.to_string_lossy()).as_ref() != Ok(&path) =>
                {
                    Err(format!(
                        "only {} may be written, and not through a link",
                        output.display()
                    ))
                }
                _ => {
                    let scope = self.call.scope.as_ref();
                    let refusal = scope.and_then(|scope| scope.refusal(self.root.path(), &path));
                    refusal.map_or(Ok(path), Err)
                }
            });
        if allowed.is_err() {
            self.denied.insert(tool.to_owned());
        }
        allowed
    }
}

fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, String> {
    T::deserialize(arguments).map_err(|error| format!("bad arguments: {error}"))
}
