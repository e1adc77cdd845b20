//! A task's documents.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use dr_store::{TEXT_LIMIT, Text};

use crate::document::Document;
use crate::layout::TASK_HOME;
use crate::spec_folder::SpecFolder;
use crate::{Options, Project, Stage, TaskId, VerifyError};

/// A document's folder, and what stands before and after the id in its name.
type Naming = (&'static str, &'static str, &'static str);
const PRD: Naming = ("prd", "PRD-", ".md");
const PLAN: Naming = ("plans", "", "-plan.md");
const DESCRIPTION: Naming = ("tasks", "", "-task-description.md");
const QA_REPORT: Naming = ("qa", "qa-report-", ".md");

#[derive(Debug, Default)]
pub(crate) struct Artifacts {
    pub(crate) prd: Option<Document>,
    /// OpenSpec has a document for each capability. The first stands as the PRD.
    pub(crate) more_specs: Vec<Document>,
    pub(crate) design: Option<Document>,
    pub(crate) plan: Option<Document>,
    pub(crate) description: Option<Document>,
    pub(crate) qa_report: Option<Document>,
}

impl Artifacts {
    pub(crate) fn load(project: &Project, options: &Options) -> Result<Self, VerifyError> {
        let load = |given: Option<&PathBuf>, (folder, before, after): Naming| {
            if let Some(path) = given {
                return load_given(project, path).map(Some);
            }
            let Some(id) = &project.task else {
                return Ok(None);
            };
            let name = format!("{TASK_HOME}/{folder}/{before}{id}{after}");
            let text = Text::read(&project.own_path(&name)?, TEXT_LIMIT)?;
            text.map(|text| Document::parse(name, &text)).transpose()
        };
        let spec = options.spec.as_deref().map(SpecFolder::read).transpose()?;
        let spec = spec.unwrap_or_default();
        let load_all = |paths: &[PathBuf]| -> Result<Vec<_>, _> {
            paths.iter().map(|path| load_given(project, path)).collect()
        };
        let (first_spec, more_specs) = spec.requirements.split_first().unzip();
        let artifacts = Self {
            prd: load(options.prd.as_ref().or(first_spec), PRD)?,
            more_specs: load_all(more_specs.unwrap_or_default())?,
            design: load_all(spec.design.as_slice())?.pop(),
            plan: load(options.plan.as_ref().or(spec.tasks.as_ref()), PLAN)?,
            description: load(spec.proposal.as_ref(), DESCRIPTION)?,
            qa_report: load(None, QA_REPORT)?,
        };
        match &project.task {
            Some(id) if artifacts.is_empty() => Err(unknown_task(project, id)),
            _ => Ok(artifacts),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.at(Stage::All).next().is_none()
    }

    /// The documents that matter at `stage`, each with its title.
    pub(crate) fn at<'a>(
        &'a self,
        stage: Stage,
    ) -> impl Iterator<Item = (&'static str, &'a Document)> {
        let planned =
            |document: &'a Option<Document>| document.iter().filter(move |_| stage != Stage::Prd);
        let qa_report = self.qa_report.iter().filter(move |_| stage.has_change());
        (self.description.iter().map(|one| ("Task description", one)))
            .chain(self.requirements().map(|one| ("PRD", one)))
            .chain(planned(&self.design).map(|one| ("Design", one)))
            .chain(planned(&self.plan).map(|one| ("Plan", one)))
            .chain(qa_report.map(|one| ("QA report", one)))
    }

    /// The documents that state the requirements.
    pub(crate) fn requirements(&self) -> impl Iterator<Item = &Document> {
        self.prd.iter().chain(&self.more_specs)
    }
}

fn load_given(project: &Project, path: &Path) -> Result<Document, VerifyError> {
    let missing = || VerifyError::MissingFile {
        path: path.to_owned(),
    };
    let text = Text::read(path, TEXT_LIMIT)?.ok_or_else(missing)?;
    let real = path.canonicalize().map_err(|_| missing())?;
    let name = real.strip_prefix(project.root()).unwrap_or(&real);
    Document::parse(name.to_string_lossy().into_owned(), &text)
}

fn unknown_task(project: &Project, id: &TaskId) -> VerifyError {
    let home = project.root().join(TASK_HOME);
    if !home.is_dir() {
        return VerifyError::NoTaskFolder { task: id.clone() };
    }
    let mut known = BTreeSet::new();
    for (folder, before, after) in [PRD, PLAN, DESCRIPTION, QA_REPORT] {
        for entry in fs::read_dir(home.join(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            let id = name
                .strip_prefix(before)
                .and_then(|n| n.strip_suffix(after));
            known.extend(id.map(str::to_owned));
        }
    }
    VerifyError::UnknownTask {
        task: id.clone(),
        folder: home,
        nearest: nearest(id, known),
    }
}

/// The ids of `known` that are most like `id`.
pub(crate) fn nearest(id: &TaskId, known: impl IntoIterator<Item = String>) -> Vec<String> {
    let wanted = id.as_str().to_uppercase();
    let distance = |other: &str| strsim::osa_distance(&wanted, &other.to_uppercase());
    let ranked: BTreeSet<_> = known.into_iter().map(|id| (distance(&id), id)).collect();
    ranked.into_iter().take(3).map(|(_, id)| id).collect()
}
