//! Task lists in YAML or JSON: ours, task-master's and ralph's.

use std::collections::{BTreeMap, HashSet};

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess};
use serde_saphyr::Spanned;

use super::draft::{Draft, MOST_TASKS, Parsed};
use super::shape::{Any, Shape, command, line_of, texts};
use super::yaml_task::{Item, Remark};
use super::{keys, plain_text, status};
use crate::error::TaskListError;
use crate::scope;

/// Enough for the longest list of tasks that use every key.
const MOST_VALUES: usize = 20 * MOST_TASKS;
/// The tag that task-master works on unless it is told otherwise.
const DEFAULT_TAG: &str = "master";
/// Keys of ralph's that say nothing about what to run.
const STORY_METADATA: [&str; 4] = ["project", "branchName", "description", "notes"];

pub(super) fn parse(text: &str, origin: &str) -> Result<Parsed, TaskListError> {
    let mut warnings = Vec::new();
    let text = plain_text::protect(text, origin, &mut warnings)?;
    let Any(mut file): Any<File> =
        dr_store::parse_yaml_within(&text, MOST_VALUES).map_err(|error| {
            let origin = origin.to_owned();
            TaskListError::Yaml { origin, error }
        })?;
    let items = file.take_items(origin, &mut warnings)?;
    let (mut parsed, mut remarks) = (file.settings, file.remarks);
    let mut tasks = Vec::new();
    for item in items {
        let (line, Any(mut item)) = (line_of(&item), item.value);
        if file.has_stories {
            item.make_story();
        }
        remarks.extend(item.remarks);
        tasks.push((Draft { line, ..item.draft }, item.status));
    }
    remarks.sort_by_key(|(line, _)| *line);
    let mut seen = HashSet::new();
    for (line, remark) in remarks {
        match remark {
            Remark::Refused(problem) => return Err(TaskListError::at(origin, line, problem)),
            Remark::Unknown(key) if file.has_stories && STORY_METADATA.contains(&&*key) => {}
            Remark::Unknown(key) if seen.insert(key.clone()) => {
                warnings.push(format!("{origin}:{line}: ignoring the unknown key `{key}`"));
            }
            Remark::Unknown(_) => {}
        }
    }
    parsed.warnings = warnings;
    status::keep_open(tasks, origin, &mut parsed);
    Ok(parsed)
}

#[derive(Default)]
struct Items(Vec<Spanned<Any<Item>>>);

impl Shape for Items {
    const EXPECTED: &str = "a list of tasks";

    fn list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == MOST_TASKS {
                return Err(de::Error::custom("a list may hold 100,000 tasks; split it"));
            }
            items.push(item);
        }
        Ok(Self(items))
    }
}

/// The value of a key that is not ours.
#[derive(Default)]
enum Foreign {
    #[default]
    Scalar,
    Collection,
    /// A mapping with `tasks`, as task-master keeps for each tag.
    Tag(Items),
}

impl Shape for Foreign {
    const EXPECTED: &str = "any value";

    fn scalar(_: String) -> Option<Self> {
        Some(Self::Scalar)
    }

    fn fraction() -> Option<Self> {
        Some(Self::Scalar)
    }

    fn list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Self::Collection)
    }

    fn map<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let mut value = Self::Collection;
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "tasks" => value = Self::Tag(map.next_value::<Any<Items>>()?.0),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(value)
    }
}

#[derive(Default)]
struct File {
    items: Option<Items>,
    has_stories: bool,
    /// Each with its line and name.
    tags: Vec<(usize, String, Items)>,
    /// The first unknown key that holds a list or a mapping, and its line.
    passed_over: Option<(usize, String)>,
    settings: Parsed,
    remarks: Vec<(usize, Remark)>,
}

impl File {
    /// The tasks at the top level, else those of the only tag, else those of the default tag.
    fn take_items(
        &mut self,
        origin: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Spanned<Any<Item>>>, TaskListError> {
        let mut tags = std::mem::take(&mut self.tags);
        tags.retain(|(.., Items(items))| !items.is_empty());
        let default = tags.iter().position(|(_, name, _)| name == DEFAULT_TAG);
        let chosen = default.or((tags.len() == 1).then_some(0));
        let items = (self.items.take()).or_else(|| Some(tags.remove(chosen?).2));
        let names: Vec<_> = tags.iter().map(|(_, tag, _)| format!("`{tag}`")).collect();
        let names = names.join(", ");
        match (items, tags.first(), &self.passed_over) {
            (Some(Items(items)), other, _) => {
                warnings.extend(other.map(|(line, ..)| {
                    format!("{origin}:{line}: leaving out the tasks under {names}")
                }));
                Ok(items)
            }
            (None, Some((line, ..)), _) => {
                let problem = format!(
                    "there are tasks under each of {names}; put one list in a file of its own"
                );
                Err(TaskListError::at(origin, *line, problem))
            }
            (None, None, Some((line, key))) => {
                let problem =
                    format!("there is no `tasks`; if the tasks are under `{key}`, rename that key");
                Err(TaskListError::at(origin, *line, problem))
            }
            (None, None, None) => Ok(Vec::new()),
        }
    }

    fn read_foreign<'de, A: MapAccess<'de>>(
        &mut self,
        line: usize,
        key: String,
        map: &mut A,
    ) -> Result<(), A::Error> {
        let mut names = vec![keys::normal(&key)];
        if names[0] == "defaults" {
            let defaults: Option<BTreeMap<String, IgnoredAny>> = map.next_value()?;
            names.extend(defaults.iter().flatten().map(|(key, _)| keys::normal(key)));
        } else {
            match map.next_value::<Any<Foreign>>()?.0 {
                Foreign::Tag(items) => {
                    self.tags.push((line, key, items));
                    return Ok(());
                }
                Foreign::Collection => drop(self.passed_over.get_or_insert((line, key.clone()))),
                Foreign::Scalar => {}
            }
        }
        let remark = match names.iter().find_map(|name| keys::near_guard(name)) {
            _ if strsim::damerau_levenshtein(&names[0], "final_tests") <= 2 => {
                Remark::Refused(format!("`{key}` is not a key; did you mean `final_tests`?"))
            }
            Some(guard) => Remark::Refused(format!(
                "`{key}` would guard nothing here; give each task its own `{guard}`"
            )),
            None => Remark::Unknown(key),
        };
        self.remarks.push((line, remark));
        Ok(())
    }
}

impl Shape for File {
    const EXPECTED: &str = "a list of tasks, alone or under `tasks:`";

    fn list<'de, A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
        Ok(Self {
            items: Some(Items::list(list)?),
            ..Self::default()
        })
    }

    fn map<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let mut file = Self::default();
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            let (line, key) = (line_of(&key), key.value);
            let settings = &mut file.settings;
            match keys::normal(&key).as_str() {
                list @ ("tasks" | "userstories" | "user_stories") => {
                    let Any(Items(items)) = map.next_value()?;
                    file.items.get_or_insert_default().0.extend(items);
                    file.has_stories |= list != "tasks";
                }
                "setup" => settings.setup = command(&mut map)?,
                "final_tests" => settings.final_tests = command(&mut map)?,
                "accept" => settings.accept = texts(&mut map)?.unwrap_or_default(),
                "allow" => {
                    settings.allow = texts(&mut map)?.unwrap_or_default();
                    let problems = settings.allow.iter().filter_map(|e| scope::check(e).err());
                    (file.remarks).extend(problems.map(|problem| (line, Remark::Refused(problem))));
                }
                _ => file.read_foreign(line, key, &mut map)?,
            }
        }
        Ok(file)
    }
}
