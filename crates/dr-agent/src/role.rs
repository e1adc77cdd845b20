use std::collections::BTreeMap;

dr_words::words! {
    /// The job that an agent is given.
    #[non_exhaustive]
    Role {
        /// Finds the facts that a research task asks for.
        Researcher = "researcher",
        /// Attacks the researcher's claims.
        Adversary = "adversary",
        /// Reads a task list for dependencies that only its prose reveals.
        Planner = "planner",
        /// Drafts a research project from a goal.
        Architect = "architect",
        /// Scores entries against criteria that code cannot judge.
        Grader = "grader",
        /// Proposes changes to the researcher's instructions.
        Improver = "improver",
        /// Writes a report's summary.
        Writer = "writer",
        /// Reviews a change on another model than its author's.
        Peer = "peer",
        /// Reviews a change against its criteria.
        Reviewer = "reviewer",
        /// Reviews a change's tests.
        Tester = "tester",
        /// Reviews a change's safety.
        Security = "security",
        /// Does the reviewer's, tester's and security's work in one call.
        Single = "single",
        /// Writes the checklist that a coding task is held to.
        Contract = "contract",
        /// Carries out a coding task.
        Generator = "generator",
        /// Grades the generator's change.
        Evaluator = "evaluator",
        /// Proposes lessons from a run of coding tasks.
        Learner = "learner",
        /// Says whether a source supports the sentence that cites it.
        Judge = "judge",
    }
}

/// The models that the user chose.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Models {
    every_role: Option<String>,
    by_role: BTreeMap<Role, String>,
}

impl Models {
    /// Chooses `model` for `role`, or for every role that has no choice of its own.
    pub fn set(&mut self, role: Option<Role>, model: impl Into<String>) {
        match role {
            Some(role) => drop(self.by_role.insert(role, model.into())),
            None => self.every_role = Some(model.into()),
        }
    }

    /// The model chosen for `role` by name, leaving aside one chosen for every role.
    pub fn named_for(&self, role: Role) -> Option<&str> {
        self.by_role.get(&role).map(String::as_str)
    }

    /// The model chosen for `role`, if any.
    pub fn get(&self, role: Role) -> Option<&str> {
        self.by_role
            .get(&role)
            .or(self.every_role.as_ref())
            .map(String::as_str)
    }
}
