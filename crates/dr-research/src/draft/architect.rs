//! The agent that plans: a whole project from a goal, or a further phase from a question.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dr_agent::{Call, CallContext, Dispatcher, Halt, NoAnswer, Role, Source, Sources};
use dr_scoring::entry_name;
use dr_text::{one_line, truncate};
use serde_json::{Value, json};

use super::addition::Addition;
use super::files::Draft;
use super::outline::{Outline, check_is_fresh, next_phase};
use crate::agents::{prompt, read_json};
use crate::{Project, ProjectError, layout};

// A prompt must not grow with the project. The architect can read the rest for itself.
const MOST_LISTED: usize = 300;
const MOST_OPENINGS: usize = 20;
const OPENING_CHARS: usize = 1200;
const MOST_NAMES: usize = 60;
const MOST_PLAN_CHARS: usize = 20_000;

/// Plans research by one read-only call. A plan that would not run is sent back once.
pub struct Architect<'a> {
    dispatcher: &'a Dispatcher,
    sources: Option<Arc<dyn Sources>>,
    has_web: bool,
}

impl<'a> Architect<'a> {
    /// An architect that reads no document, and plans for researchers who can search the web.
    pub fn new(dispatcher: &'a Dispatcher) -> Self {
        Self {
            dispatcher,
            sources: None,
            has_web: true,
        }
    }

    /// Shows it how the documents of `sources` begin, and offers it their tools.
    #[must_use]
    pub fn with_sources(mut self, sources: Arc<dyn Sources>) -> Self {
        self.sources = Some(sources);
        self
    }

    /// Whether the researchers will have a web to search.
    #[must_use]
    pub fn with_web(mut self, has_web: bool) -> Self {
        self.has_web = has_web;
        self
    }

    /// Plans research into `goal`, for a project in `folder` that will have these `documents` in
    /// `sources/`. The agent works in `workplace`, such as [`Draft::stage_documents`] gives.
    ///
    /// # Errors
    ///
    /// If no call can be made. The inner error says why the architect gave no usable plan.
    pub async fn draft(
        &self,
        goal: &str,
        documents: &[String],
        folder: &Path,
        workplace: &Path,
        context: &CallContext,
    ) -> Result<Result<Draft, NoAnswer>, Halt> {
        let paths = documents
            .iter()
            .map(|it| format!("{}/{it}", layout::SOURCES));
        let call = self.prepare(json!({"goal": goal}), paths.collect(), workplace);
        let parse = |reply: &str| {
            let draft = Draft::around(goal, &read_json(reply)?);
            let project = draft.check(folder).map_err(|error| error.to_string())?;
            check_is_whole(&project).map(|()| draft)
        };
        self.dispatcher.ask(call.await?, context, parse).await
    }

    /// Plans a further phase of `project` that answers `question`, building on what it has found.
    ///
    /// # Errors
    ///
    /// If no call can be made, as when the project's files cannot be read. The inner error says
    /// why the architect gave no usable plan.
    pub async fn extend(
        &self,
        project: &Project,
        question: &str,
        context: &CallContext,
    ) -> Result<Result<Addition, NoAnswer>, Halt> {
        let input = known(project, question).map_err(|it| Halt::Unusable(it.to_string()))?;
        let addresses = self.sources.iter().flat_map(|sources| sources.documents());
        let paths = addresses.map(|url| url.trim_start_matches("file:").to_owned());
        let call = self.prepare(input, paths.collect(), project.root().path());
        let parse = |reply: &str| {
            let mut outline: Outline = read_json(reply)?;
            // A model may give back a whole file, with its own part at the end.
            for (file, text) in [
                (layout::ROADMAP, &mut outline.roadmap),
                (layout::TODO, &mut outline.todo),
                (layout::ARCHITECTURE, &mut outline.architecture),
            ] {
                let old = project.text(file).ok().flatten().unwrap_or_default();
                if let Some(own) = text.trim_start().strip_prefix(old.trim()) {
                    *text = own.to_owned();
                }
            }
            let addition = Addition {
                outline,
                question: Some(question.trim().to_owned()),
                architecture: None,
            };
            addition.check(project).map_err(|it| it.to_string())?;
            Ok(addition)
        };
        self.dispatcher.ask(call.await?, context, parse).await
    }

    async fn prepare(
        &self,
        mut input: Value,
        paths: Vec<String>,
        folder: &Path,
    ) -> Result<Call, Halt> {
        input["web"] = self.has_web.into();
        let mut facts = input.clone();
        facts["documents"] = json!(paths[..paths.len().min(MOST_LISTED)]);
        facts["unlisted"] = paths.len().saturating_sub(MOST_LISTED).into();
        facts["openings"] = self.openings(&paths).await.into();
        input["documents"] = paths.into();

        let prompt = prompt::render(Role::Architect, &facts)?;
        let mut call = self.dispatcher.prepare(Role::Architect, prompt, folder);
        call.input = input;
        call.tools = self.sources.iter().flat_map(|it| it.tools()).collect();
        Ok(call)
    }

    /// The first words of documents from all over the list.
    async fn openings(&self, paths: &[String]) -> Vec<String> {
        let Some(sources) = &self.sources else {
            return Vec::new();
        };
        let mut openings = Vec::new();
        for path in paths
            .iter()
            .step_by(paths.len().div_ceil(MOST_OPENINGS).max(1))
        {
            if let Source::Text(text) = sources.read(&format!("file:{path}")).await {
                openings.push(format!(
                    "{path}\n\n{}",
                    truncate(text.trim(), OPENING_CHARS)
                ));
            }
        }
        openings
    }
}

impl fmt::Debug for Architect<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Architect")
            .field("has_web", &self.has_web)
            .finish_non_exhaustive()
    }
}

impl Draft {
    /// As [`Architect::draft`], by an architect that is told only the names of the `documents`.
    ///
    /// # Errors
    ///
    /// If no call can be made. The inner error says why the architect gave no usable plan.
    pub async fn by_architect(
        goal: &str,
        documents: &[String],
        folder: &Path,
        dispatcher: &Dispatcher,
        context: &CallContext,
    ) -> Result<Result<Self, NoAnswer>, Halt> {
        let nearest = folder.ancestors().find(|folder| folder.is_dir());
        let workplace = nearest.unwrap_or(Path::new("."));
        let architect = Architect::new(dispatcher);
        (architect.draft(goal, documents, folder, workplace, context)).await
    }
}

/// What the architect is told of a project that it is to extend.
fn known(project: &Project, question: &str) -> Result<Value, ProjectError> {
    let text = |file| {
        let text = project.text(file)?.unwrap_or_default();
        Ok::<_, ProjectError>(truncate(text.trim(), MOST_PLAN_CHARS).into_owned())
    };
    let mut data = Vec::new();
    // A file that cannot be read is for `review` to name, and nothing to build on.
    for file in project.data_files().iter().flat_map(|it| project.data(it)) {
        let entries = file.entries().flatten().take(MOST_NAMES);
        let names = entries.filter_map(|it| Some(one_line(&truncate(entry_name(&it)?, 100))));
        let names: Vec<_> = names.collect();
        data.push(
            json!({"file": file.path(), "entries": file.entries().len(), "first_names": names}),
        );
    }
    Ok(json!({
        "goal": text(layout::GOAL)?,
        "question": question,
        "phase": next_phase(project),
        "roadmap": text(layout::ROADMAP)?,
        "architecture": text(layout::ARCHITECTURE)?,
        "data": data,
    }))
}

fn check_is_whole(project: &Project) -> Result<(), String> {
    if let Some(warning) = project.warnings().into_iter().next() {
        return Err(warning);
    }
    let mut phases = project.roadmap().phases().iter();
    phases.try_for_each(|phase| check_is_fresh(project, phase))?;
    let architecture = project.architecture();
    if architecture.schemas().is_empty() || architecture.provenance_fields().is_empty() {
        return Err(
            "`architecture` needs a fenced JSON Schema and a `provenance_fields` line".into(),
        );
    }
    Ok(())
}
