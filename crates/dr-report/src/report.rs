//! Everything that a report says, in no particular format.

use std::collections::BTreeSet;

use dr_agent::Sources;
use dr_research::{Project, TaskCounts, TrustSummary, layout};
use dr_text::truncate;
use jiff::Timestamp;
use serde::Serialize;

use crate::corpus::Corpus;
use crate::evidence::{self, Evidence, Standing};
use crate::summary::{self, Block, BlockKind};
use crate::table::{self, Reading, Row, Table};
use crate::{ReportError, field};

const STOCK_HEADINGS: [&str; 4] = ["project", "research project", "mission", "goal"];
const MOST_MISSION_CHARS: usize = 400;
const MOST_NOTE_CHARS: usize = 200_000;

/// A project's findings: one row for each entity, and the evidence for each claim.
///
/// It serialises as [`Format::Provenance`](crate::Format::Provenance).
#[derive(Debug, Serialize)]
pub struct Report {
    version: u32,
    pub(crate) title: String,
    pub(crate) mission: Option<String>,
    pub(crate) generated_at: Timestamp,
    pub(crate) tasks: TaskCounts,
    pub(crate) trust: TrustSummary,
    pub(crate) warnings: Vec<String>,
    pub(crate) tables: Vec<Table>,
    pub(crate) claims: Vec<Evidence>,
    #[serde(skip)]
    pub(crate) goal: String,
    #[serde(skip)]
    pub(crate) notes: Vec<Note>,
    #[serde(skip)]
    pub(crate) summary: Vec<Block>,
}

/// The output of tasks that write Markdown.
#[derive(Debug, Serialize)]
pub(crate) struct Note {
    pub(crate) file: String,
    pub(crate) text: String,
}

impl Report {
    /// Reads the project's data, for a report dated `now`.
    ///
    /// # Errors
    ///
    /// If the goal, a task's output or a sidecar cannot be read. Without its sidecar, a refuted
    /// value would pass for one that is only pending.
    pub fn of(project: &Project, now: Timestamp) -> Result<Self, ReportError> {
        let mut corpus = Corpus::read(project);
        let mut warnings = project.warnings();
        for unreadable in corpus.unreadable.drain(..) {
            if !unreadable.is_stray {
                return Err(unreadable.error.into());
            }
            warnings.push(format!(
                "{} is left out: it is not a JSON array of entries",
                unreadable.file
            ));
        }
        let mut survey = corpus.survey(|_, _| {})?;
        warnings.append(&mut survey.omissions);
        let checked = project.architecture().provenance_fields();
        let (tables, claims) = table::build(&corpus, &survey, checked)?;
        for Table { file, columns, .. } in tables.iter().filter(|table| table.lacks_columns()) {
            warnings.push(format!(
                "the table of {file} shows only its first {} fields",
                columns.len()
            ));
        }

        let goal = project.text(layout::GOAL)?.unwrap_or_default();
        let (title, mission) = title_and_mission(project, &goal);
        Ok(Self {
            version: 1,
            title,
            mission,
            generated_at: now,
            tasks: project.tasks().iter().collect(),
            trust: survey.trust.into(),
            warnings,
            tables,
            claims,
            notes: notes(project)?,
            summary: Vec::new(),
            goal,
        })
    }

    /// Adds the words around each quote that `sources` still hold. It changes no verdict or count.
    pub async fn add_context(&mut self, sources: &dyn Sources) {
        evidence::add_context(&mut self.claims, sources).await;
    }

    /// The tally of its claims.
    pub fn trust(&self) -> TrustSummary {
        self.trust
    }

    /// How many rows its tables have.
    pub fn entities(&self) -> usize {
        self.rows().count()
    }

    /// What a reader is told is missing or odd.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.tables.iter().flat_map(|table| &table.rows)
    }

    pub(crate) fn claim(&self, id: usize) -> Option<&Evidence> {
        self.claims.get(id.checked_sub(1)?)
    }

    pub(crate) fn claims_on(&self, value: &Reading) -> impl Iterator<Item = &Evidence> {
        value.claims.iter().filter_map(|&id| self.claim(id))
    }

    /// The worst verdict on the value, if anything claims it.
    pub(crate) fn standing(&self, value: &Reading) -> Option<Standing> {
        self.claims_on(value).map(|claim| claim.verdict).min()
    }
}

/// The goal's first heading, unless any project could have it, and its first paragraph.
fn title_and_mission(project: &Project, goal: &str) -> (String, Option<String>) {
    let blocks = summary::blocks(&goal.replace('\u{a0}', " "));
    let first = |kind| {
        blocks
            .iter()
            .find(|(is, _)| *is == kind)
            .map(|(_, text)| text.as_str())
    };
    let heading = first(BlockKind::Heading).filter(|heading| {
        !STOCK_HEADINGS
            .iter()
            .any(|stock| heading.eq_ignore_ascii_case(stock))
    });
    let title = match heading {
        Some(heading) => heading.trim_start_matches("Research Project: ").to_owned(),
        None => field::heading(
            &project
                .root()
                .path()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy(),
        ),
    };
    let mission = first(BlockKind::Paragraph).filter(|mission| *mission != title);
    (
        title,
        mission.map(|mission| truncate(mission, MOST_MISSION_CHARS).into_owned()),
    )
}

fn notes(project: &Project) -> Result<Vec<Note>, ReportError> {
    let outputs = project
        .tasks()
        .iter()
        .filter_map(|task| task.output.as_deref());
    let is_prose = |file: &&str| {
        dr_research::OutputFormat::of(file) == Some(dr_research::OutputFormat::Markdown)
    };
    let mut notes = Vec::new();
    for file in outputs.filter(is_prose).collect::<BTreeSet<_>>() {
        notes.extend(project.text(file)?.map(|text| Note {
            file: file.to_owned(),
            text: truncate(text.trim(), MOST_NOTE_CHARS).into_owned(),
        }));
    }
    Ok(notes)
}
