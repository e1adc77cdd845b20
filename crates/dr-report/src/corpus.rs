//! Every entry of a project, with its claims and the verdicts on them.

use std::collections::HashMap;

use dr_research::{DataFile, Project, ProjectError, layout};
use dr_scoring::{Claim, Record, Trust, entry_name};
use serde_json::Value;

pub(crate) struct Corpus {
    /// In the order in which tasks first write them, so that earlier phases come first.
    pub(crate) files: Vec<DataFile>,
    pub(crate) unreadable: Vec<Unreadable>,
}

pub(crate) struct Unreadable {
    pub(crate) file: String,
    pub(crate) error: ProjectError,
    /// No task writes it and no verdicts go with it, so it may never have held entries.
    pub(crate) is_stray: bool,
}

pub(crate) struct Entry<'a> {
    pub(crate) file: &'a str,
    /// Its place in the file, from 0.
    pub(crate) index: usize,
    pub(crate) value: &'a Value,
    pub(crate) claims: Vec<(Claim, Option<&'a Record>)>,
}

impl Corpus {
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
                    unreadable.extend(data.sidecar_error.take().map(|error| Unreadable {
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
        Self { files, unreadable }
    }

    /// What the files that were read hold, and the figures leave out.
    pub(crate) fn omissions(&self) -> Vec<String> {
        let mut omissions = Vec::new();
        for data in &self.files {
            let sidecar = layout::sidecar(&data.path);
            let orphans = if data.entries.is_empty() {
                data.sidecar.records().count()
            } else {
                0
            };
            let counts = [
                (
                    &data.path,
                    "items that are not entries",
                    data.entries.iter().filter(|item| !item.is_object()).count(),
                ),
                (
                    &sidecar,
                    "items that are not verdicts",
                    data.sidecar.unreadable().count(),
                ),
                (&sidecar, "verdicts on a file with no entries", orphans),
            ];
            for (file, what, count) in counts.into_iter().filter(|(.., count)| *count > 0) {
                omissions.push(format!("{file}: {what} are left out: {count}"));
            }
        }
        omissions
    }

    /// The items that are objects. Any other is for a review to point out.
    pub(crate) fn entries(&self, project: &Project) -> Vec<Entry<'_>> {
        let fields = project.architecture().provenance_fields();
        let mut entries = Vec::new();
        for data in &self.files {
            let items = data.entries.iter().enumerate();
            entries.extend(
                items
                    .filter(|(_, value)| value.is_object())
                    .map(|(index, value)| {
                        let claims = dr_scoring::claims(value, fields).into_iter().map(|claim| {
                            let record = data.sidecar.record_for(&claim);
                            (claim, record)
                        });
                        Entry {
                            file: &data.path,
                            index,
                            value,
                            claims: claims.collect(),
                        }
                    }),
            );
        }
        entries
    }
}

impl Entry<'_> {
    /// Its name, or else its place.
    pub(crate) fn label(&self) -> String {
        let place = || format!("entry {} of {}", self.index + 1, self.file);
        entry_name(self.value).map_or_else(place, str::to_owned)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        let text = self.value.get(key)?.as_str()?.trim();
        (!text.is_empty()).then_some(text)
    }

    /// Whether it is a conclusion drawn from other entries.
    pub(crate) fn is_derived(&self) -> bool {
        self.text("summary").is_some() && !self.value["based_on"].is_null()
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        let items = self.value["sources"].as_array().into_iter().flatten();
        items.filter_map(|item| item.get("url").unwrap_or(item).as_str())
    }
}

pub(crate) fn trust<'a>(entries: impl IntoIterator<Item = &'a Entry<'a>>) -> Trust {
    let mut trust = Trust::default();
    for (claim, record) in entries.into_iter().flat_map(|entry| &entry.claims) {
        trust.count(claim, *record);
    }
    trust
}
