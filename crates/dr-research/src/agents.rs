//! Every role, filled by prompting an agent.

pub(crate) mod prompt;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::{Access, Answer, Call, CallContext, Dispatcher, Halt, NoAnswer, Role, Sources};
use dr_scoring::Claim;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    Adversary, Advice, Assessment, Brief, Challenge, Coach, Criterion, Grade, Guidance,
    PlannedTask, Planner, Project, ProjectError, Proposal, Researcher, Team,
};

/// Fills every role of a [`Team`] with calls to an agent runtime.
pub struct Agents {
    dispatcher: Arc<Dispatcher>,
    folder: PathBuf,
    rules: Option<String>,
    guidance: HashMap<Role, Guidance>,
    sources: Option<Arc<dyn Sources>>,
    online: bool,
    asks: bool,
}

impl Agents {
    /// Agents that work in `project` under its rules, offline and with no tools of ours.
    ///
    /// # Errors
    ///
    /// If the project's own instructions for a role cannot be read.
    pub fn new(dispatcher: Arc<Dispatcher>, project: &Project) -> Result<Self, ProjectError> {
        let mut guidance = HashMap::new();
        for role in [Role::Researcher, Role::Adversary, Role::Planner] {
            guidance.extend(project.guidance(role)?.map(|own| (role, own)));
        }
        Ok(Self {
            asks: dispatcher.asks(),
            dispatcher,
            folder: project.root().path().to_owned(),
            rules: project.rules().map(str::to_owned),
            guidance,
            sources: None,
            online: false,
        })
    }

    /// Offers the tools of `sources` to the researcher and the adversary.
    #[must_use]
    pub fn with_sources(self, sources: Arc<dyn Sources>) -> Self {
        Self {
            sources: Some(sources),
            ..self
        }
    }

    /// Whether those two may also use their runtime's own web search.
    #[must_use]
    pub fn with_web_search(self, online: bool) -> Self {
        Self { online, ..self }
    }

    /// A team in which these agents fill every role.
    pub fn into_team(self) -> Team {
        let agents = Arc::new(self);
        Team {
            researcher: agents.clone(),
            adversary: agents.clone(),
            planner: Some(agents.clone()),
            coach: Some(agents),
        }
    }

    fn instructions<'a>(&'a self, role: Role, built_in: &'a str) -> &'a str {
        self.guidance
            .get(&role)
            .map_or(built_in, |own| &own.instructions)
    }

    /// A script gets `input`. The prompt is made from that and `more`.
    fn prepare(&self, role: Role, input: Value, mut more: Value) -> Result<Call, Halt> {
        if let (Some(facts), Some(input)) = (more.as_object_mut(), input.as_object()) {
            facts.extend(input.clone());
        }
        let mut call = self
            .dispatcher
            .prepare(role, prompt::render(role, &more)?, &self.folder);
        if call.model.is_none() && self.dispatcher.runtime().capabilities().has_claude_models {
            call.model = self.guidance.get(&role).and_then(|own| own.model.clone());
        }
        call.input = input;
        Ok(call)
    }

    fn equip(&self, call: &mut Call, output: &Path) {
        call.access = Access::Output(output.to_owned());
        call.tools = self
            .sources
            .iter()
            .flat_map(|sources| sources.tools())
            .collect();
        call.online = self.online;
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        call: Call,
        context: &CallContext,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> Result<Result<T, NoAnswer>, Halt> {
        let parse = |reply: &str| {
            let value = read_json(reply)?;
            check(&value).map(|()| value)
        };
        self.dispatcher.ask(call, context, parse).await
    }
}

impl std::fmt::Debug for Agents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Agents")
            .field("dispatcher", &self.dispatcher)
            .finish_non_exhaustive()
    }
}

/// The JSON in `reply` that fits `T`, or what is wrong with the JSON that is there.
pub(crate) fn read_json<T: DeserializeOwned>(reply: &str) -> Result<T, String> {
    let found = dr_text::extract_json_where(reply, |value| T::deserialize(value).is_ok());
    let value = found
        .or_else(|_| dr_text::extract_json(reply))
        .map_err(|error| error.to_string())?;
    serde_json::from_value(value).map_err(|error| error.to_string())
}

#[async_trait]
impl Researcher for Agents {
    async fn research(&self, brief: &Brief, context: &CallContext) -> Result<Answer, Halt> {
        let more = json!({
            "asks": self.asks,
            "rules": self.rules,
            "budget": prompt::budget(brief.time_budget()),
            "write_to": brief.write_to.to_string_lossy(),
        });
        let mut call = self.prepare(Role::Researcher, json!(brief), more)?;
        self.equip(&mut call, &brief.write_to);
        call.tasks = vec![brief.task_id.to_string()];
        call.attempt = 1 + u32::from(brief.correction.is_some());
        call.timeout = brief.timeout;
        self.dispatcher.call(&call, context).await
    }
}

/// A claim with all that the adversary needs to judge it.
fn shown(claim: &Claim, challenge: &Challenge) -> Value {
    let refutation = (challenge.refutations.of(claim))
        .map(|it| json!({"evidence": it.evidence(), "evidence_url": it.evidence_url()}));
    let more = [
        ("value", claim.value.clone()),
        (
            "question",
            json!(challenge.questions.get(&claim.field_name)),
        ),
        ("grounding", json!(claim.grounding)),
        (
            "not_in_quote",
            json!(Some(claim.missing_figures()).filter(|it| !it.is_empty())),
        ),
        ("inferred", json!(claim.is_inferred.then_some(true))),
        (
            "other_sources",
            json!(Some(&claim.other_sources).filter(|it| !it.is_empty())),
        ),
        ("refuted_before", json!(refutation)),
    ];
    let mut shown = json!(claim);
    for (key, value) in more.into_iter().filter(|(_, value)| !value.is_null()) {
        shown[key] = value;
    }
    shown
}

#[async_trait]
impl Adversary for Agents {
    async fn challenge(
        &self,
        challenge: &Challenge,
        context: &CallContext,
    ) -> Result<Answer, Halt> {
        let more = json!({
            "instructions": self.instructions(Role::Adversary, include_str!("../prompts/adversary-guidance.md")),
            "files": challenge.files,
            "schema": challenge.schema,
            "today": challenge.today,
            "budget": prompt::budget(challenge.timeout / 5 * 4),
            "write_to": challenge.write_to.to_string_lossy(),
            "correction": challenge.correction,
        });
        let claims: Vec<_> = challenge
            .claims
            .iter()
            .map(|claim| shown(claim, challenge))
            .collect();
        let mut call = self.prepare(Role::Adversary, json!({"claims": claims}), more)?;
        self.equip(&mut call, &challenge.write_to);
        let tasks: BTreeSet<_> = challenge
            .claims
            .iter()
            .filter_map(|claim| claim.task_id.clone())
            .collect();
        call.tasks = tasks.into_iter().collect();
        call.attempt = challenge.attempt;
        call.timeout = challenge.timeout;
        self.dispatcher.call(&call, context).await
    }
}

#[async_trait]
impl Planner for Agents {
    async fn advise(
        &self,
        tasks: &[PlannedTask],
        context: &CallContext,
    ) -> Result<Result<Advice, NoAnswer>, Halt> {
        let instructions = self.instructions(
            Role::Planner,
            include_str!("../prompts/planner-guidance.md"),
        );
        let call = self.prepare(
            Role::Planner,
            json!({"tasks": tasks}),
            json!({"instructions": instructions}),
        )?;
        self.ask(call, context, |_| Ok(())).await
    }
}

#[async_trait]
impl Coach for Agents {
    async fn grade(
        &self,
        criteria: &[Criterion],
        entries: &[Value],
        context: &CallContext,
    ) -> Result<Result<Vec<Grade>, NoAnswer>, Halt> {
        let numbered = entries
            .iter()
            .enumerate()
            .map(|(entry, content)| json!({"entry": entry, "content": content}));
        let input = json!({"criteria": criteria, "entries": numbered.collect::<Vec<_>>()});
        let call = self.prepare(Role::Grader, input, json!({}))?;
        let is_whole =
            |grades: &Vec<Grade>| Grade::table(grades, criteria, entries.len()).map(drop);
        self.ask(call, context, is_whole).await
    }

    async fn propose(
        &self,
        assessment: &Assessment,
        context: &CallContext,
    ) -> Result<Result<Proposal, NoAnswer>, Halt> {
        let call = self.prepare(Role::Improver, json!(assessment), json!({}))?;
        self.ask(call, context, |proposal: &Proposal| {
            proposal.apply(&assessment.instructions).map(drop)
        })
        .await
    }
}
