//! The data files of a project, and the entities that their entries are about.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use dr_research::{DataFile, Project, ProjectError, layout};
use dr_roadmap::EntrySchema;
use serde_json::Value;

use crate::entity::{self, Identity};
use crate::entry::Entry;
use crate::read_ahead::read_ahead;

/// The files of a project. Their entries are read one at a time, since there may be millions.
pub(crate) struct ProjectData {
    /// In the order in which tasks first write them, so that earlier phases come first.
    pub(crate) files: Arc<[DataFile]>,
    pub(crate) unreadable: Vec<Unreadable>,
    /// For each of `files`.
    schemas: Vec<Vec<Value>>,
}

pub(crate) struct Unreadable {
    pub(crate) file: String,
    pub(crate) error: ProjectError,
    /// No task writes it and no verdicts go with it, so it may never have held entries.
    pub(crate) is_stray: bool,
}

/// Which entries are about the same entity.
pub(crate) struct Survey {
    /// What the files hold, and the figures leave out.
    pub(crate) omissions: Vec<String>,
    /// Each entry, with the number of its entity. An entity's entries are side by side.
    places: Arc<Vec<(usize, EntryAt)>>,
}

/// Where an entry is. Two sort in the order in which entries are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntryAt {
    file: usize,
    index: usize,
}

pub(crate) struct Entities<'a>(&'a [(usize, EntryAt)]);

impl Iterator for Entities<'_> {
    type Item = Vec<EntryAt>;

    fn next(&mut self) -> Option<Self::Item> {
        let group = self.0.chunk_by(|one, other| one.0 == other.0).next()?;
        self.0 = &self.0[group.len()..];
        Some(group.iter().map(|&(_, at)| at).collect())
    }
}

impl Survey {
    pub(crate) fn entries(&self) -> usize {
        self.places.len()
    }

    /// Where each entry is, in the order of [`entities`](Self::entities).
    pub(crate) fn places(&self) -> impl Iterator<Item = EntryAt> + Clone + Send + use<> {
        let places = self.places.clone();
        (0..places.len()).map(move |index| places[index].1)
    }

    /// The entries of each entity, in order of first appearance.
    pub(crate) fn entities(&self) -> Entities<'_> {
        Entities(&self.places)
    }
}

impl ProjectData {
    pub(crate) fn read(project: &Project) -> Self {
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
            files: files.into(),
            unreadable,
        }
    }

    /// Where each item of each file is, in order.
    pub(crate) fn items(&self) -> impl Iterator<Item = EntryAt> + Clone + Send + use<> {
        let counts: Vec<_> = self.files.iter().map(|it| it.entries().len()).collect();
        let files = counts.into_iter().enumerate();
        files.flat_map(|(file, count)| (0..count).map(move |index| EntryAt { file, index }))
    }

    /// The item, with no claims yet. It is an entry only if it is an object.
    pub(crate) fn entry(&self, at: EntryAt) -> Result<Entry<'_>, ProjectError> {
        Ok(self.entry_of(at, self.files[at.file].entry(at.index)?))
    }

    /// As [`entry`](Self::entry), for an item that has been read.
    pub(crate) fn entry_of(&self, EntryAt { file, index }: EntryAt, value: Value) -> Entry<'_> {
        Entry {
            file: self.files[file].path(),
            schemas: &self.schemas[file],
            index,
            value,
            claims: Vec::new(),
        }
    }

    /// What `prepare` makes of the item at each of `places`, on a second thread.
    pub(crate) fn read_ahead<T: Send + 'static>(
        &self,
        places: impl Iterator<Item = EntryAt> + Clone + Send + 'static,
        prepare: impl Fn(EntryAt, &DataFile, Value) -> Result<T, ProjectError> + Clone + Send + 'static,
    ) -> Box<dyn Iterator<Item = Result<T, ProjectError>> + Send> {
        let files = self.files.clone();
        read_ahead(places.map(move |at| {
            let file = &files[at.file];
            prepare(at, file, file.entry(at.index)?)
        }))
    }

    /// Groups the entries, and checks none. Each item goes to `each`, in order.
    pub(crate) fn survey<'a>(
        &'a self,
        mut each: impl FnMut(Entry<'a>),
    ) -> Result<Survey, ProjectError> {
        let mut identities = Vec::new();
        for item in self.read_ahead(self.items(), |at, _, value| Ok((at, value))) {
            let (at, value) = item?;
            let entry = self.entry_of(at, value);
            identities.extend(Identity::of(&entry).map(|it| (at, it)));
            each(entry);
        }
        Ok(self.group(identities))
    }

    /// Groups entries that have been read already. Any other item counts as no entry.
    pub(crate) fn group(&self, entries: Vec<(EntryAt, Identity<'_>)>) -> Survey {
        let (places, identities): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let mut strays: Vec<_> = self.files.iter().map(|it| it.entries().len()).collect();
        places.iter().for_each(|at| strays[at.file] -= 1);
        let mut places: Vec<_> = entity::number(&identities).zip(places).collect();
        places.sort_unstable();
        let files = self.files.iter().zip(strays);
        Survey {
            omissions: files
                .flat_map(|(data, strays)| omissions(data, strays))
                .collect(),
            places: places.into(),
        }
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
