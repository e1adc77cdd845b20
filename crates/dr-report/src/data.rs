//! The data files of a project, and one pass over all their entries.

use std::collections::{HashMap, HashSet};

use dr_research::{DataFile, Project, ProjectError, layout};
use dr_roadmap::EntrySchema;
use dr_scoring::Trust;
use serde_json::Value;

use crate::entity::{self, Identity};
use crate::entry::Entry;

/// The files of a project. Their entries are read one at a time, since there may be millions.
pub(crate) struct ProjectData<'a> {
    /// In the order in which tasks first write them, so that earlier phases come first.
    pub(crate) files: Vec<DataFile>,
    pub(crate) unreadable: Vec<Unreadable>,
    /// For each of `files`.
    schemas: Vec<Vec<Value>>,
    provenance_fields: &'a [String],
}

pub(crate) struct Unreadable {
    pub(crate) file: String,
    pub(crate) error: ProjectError,
    /// No task writes it and no verdicts go with it, so it may never have held entries.
    pub(crate) is_stray: bool,
}

/// What one pass over every entry learns.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) trust: Trust,
    /// What the files hold, and the figures leave out.
    pub(crate) omissions: Vec<String>,
    /// Each entry, with the number of its entity. An entity's entries are side by side.
    places: Vec<(usize, EntryAt)>,
}

/// Where an entry is. Two sort in the order in which entries are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntryAt {
    file: usize,
    index: usize,
}

impl Survey {
    pub(crate) fn entries(&self) -> usize {
        self.places.len()
    }

    /// The entries of each entity, in order of first appearance.
    pub(crate) fn entities(&self) -> impl Iterator<Item = Vec<EntryAt>> {
        let groups = self.places.chunk_by(|one, other| one.0 == other.0);
        groups.map(|group| group.iter().map(|&(_, place)| place).collect())
    }
}

impl<'a> ProjectData<'a> {
    pub(crate) fn read(project: &'a Project) -> Self {
        let mut first_writer = HashMap::new();
        for task in project.tasks() {
            if let Some(output) = &task.output {
                first_writer.entry(output).or_insert(task.line);
            }
        }
        let mut paths = project.data_files();
        paths.sort_by_key(|path| first_writer.get(path).copied().unwrap_or(usize::MAX));

        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for path in paths {
            match project.data(&path) {
                Ok(mut data) => {
                    unreadable.extend(data.take_sidecar_error().map(|error| Unreadable {
                        file: layout::sidecar(&path),
                        error,
                        is_stray: false,
                    }));
                    files.push(data);
                }
                Err(error) => unreadable.push(Unreadable {
                    is_stray: !first_writer.contains_key(&path)
                        && !project.root().path().join(layout::sidecar(&path)).exists(),
                    file: path,
                    error,
                }),
            }
        }
        Self {
            schemas: (files.iter().map(|it| schemas_of(project, it.path()))).collect(),
            files,
            unreadable,
            provenance_fields: project.architecture().provenance_fields(),
        }
    }

    /// Shows `visit` each item that is an object. Any other is for a review to point out.
    pub(crate) fn survey<'c>(
        &'c self,
        mut visit: impl FnMut(EntryAt, &Entry<'c>),
    ) -> Result<Survey, ProjectError> {
        let (mut survey, mut identities) = (Survey::default(), Vec::new());
        for (file, data) in self.files.iter().enumerate() {
            let mut strays = 0;
            for index in 0..data.entries().len() {
                let place = EntryAt { file, index };
                let entry = self.entry(place)?;
                if !entry.value.is_object() {
                    strays += 1;
                    continue;
                }
                visit(place, &entry);
                survey.trust += entry.trust();
                survey.places.push((0, place));
                identities.push(Identity::of(&entry));
            }
            survey.omissions.extend(omissions(data, strays));
        }
        for (place, entity) in survey.places.iter_mut().zip(entity::number(&identities)) {
            place.0 = entity;
        }
        survey.places.sort_unstable();
        Ok(survey)
    }

    pub(crate) fn entry(
        &self,
        EntryAt { file, index }: EntryAt,
    ) -> Result<Entry<'_>, ProjectError> {
        let data = &self.files[file];
        let value = data.entry(index)?;
        let claims = dr_scoring::claims(&value, self.provenance_fields).into_iter();
        let claims = claims.map(|claim| data.record_for(&claim).map(|record| (claim, record)));
        Ok(Entry {
            file: data.path(),
            schemas: &self.schemas[file],
            index,
            claims: claims.collect::<Result<_, _>>()?,
            value,
        })
    }

    pub(crate) fn entries(&self, places: &[EntryAt]) -> Result<Vec<Entry<'_>>, ProjectError> {
        places.iter().map(|&place| self.entry(place)).collect()
    }
}

fn omissions(data: &DataFile, strays: usize) -> Vec<String> {
    let (sidecar, others) = (layout::sidecar(data.path()), data.non_records().len());
    let orphans = match data.entries().len() {
        0 => data.records().count(),
        _ => 0,
    };
    let counts = [
        (data.path(), "items that are not entries", strays),
        (&sidecar, "items that are not verdicts", others),
        (&sidecar, "verdicts on a file with no entries", orphans),
    ];
    let counts = counts.into_iter().filter(|(.., count)| *count > 0);
    let lines = counts.map(|(file, what, count)| format!("{file}: {what} are left out: {count}"));
    lines.collect()
}

/// The schemas of the tasks that write `file`. If no task does, any may apply.
fn schemas_of(project: &Project, file: &str) -> Vec<Value> {
    let architecture = project.architecture();
    let writers = (project.tasks().iter()).filter(|task| task.output.as_deref() == Some(file));
    let phases: HashSet<_> = writers.map(|task| task.id.phase()).collect();
    let applies = |schema: &&EntrySchema| {
        phases.is_empty()
            || (phases.iter()).any(|phase| architecture.schemas_for(phase, file).contains(schema))
    };
    let schemas = architecture.schemas().iter().filter(applies);
    schemas.map(|schema| schema.json_schema.clone()).collect()
}
