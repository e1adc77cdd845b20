//! Further fields for the entities that a project has, planned with no agent.

use std::collections::{BTreeMap, HashSet};

use dr_roadmap::{Architecture, EntrySchema, TaskKind};
use dr_scoring::{entry_name, name_key};
use dr_text::one_line;
use serde_json::{Value, json};

use super::addition::{Addition, AdditionError};
use super::field::{Field, entry_schema};
use super::outline::{Outline, next_phase};
use crate::{OutputFormat, Project, ProjectError, Task, layout};

/// A document is read once for all its entities. On the web, each takes searches of its own.
const NAMES_FOR_DOCUMENTS: usize = 20;
const NAMES_FOR_THE_WEB: usize = 5;

impl Addition {
    /// Asks `fields` of each entity in the data `file`, or else in the first that tasks fill.
    ///
    /// The fields join that file's schema, so tasks that have yet to run answer them too. A
    /// further phase asks them of the entities that are there already, and leaves their other
    /// values and verdicts alone.
    ///
    /// # Errors
    ///
    /// If a field exists already, no task collects in that file, or it cannot be read.
    pub fn for_fields(
        project: &Project,
        fields: &[Field],
        file: Option<&str>,
    ) -> Result<Self, AdditionError> {
        let file = file.map(|file| file.trim_start_matches("./"));
        let (tasks, file) = collecting_tasks(project, file)?;
        let architecture = project.architecture();
        let applies = |schema: &EntrySchema| {
            let mut phases: Vec<_> = tasks.iter().map(|task| task.id.phase()).collect();
            phases.dedup();
            (phases.iter()).any(|phase| architecture.schemas_for(phase, file).contains(&schema))
        };
        let schemas = architecture.schemas().iter().enumerate();
        let schemas: Vec<_> = schemas.filter(|(_, schema)| applies(schema)).collect();

        let read = project.text(layout::ARCHITECTURE)?.unwrap_or_default();
        let (mut edited, mut names) = (read.clone(), HashSet::new());
        for field in fields {
            let has_it =
                |it: &EntrySchema| it.json_schema["properties"].get(field.name()).is_some();
            if !names.insert(field.name()) || schemas.iter().any(|(_, it)| has_it(it)) {
                return Err(AdditionError::FieldExists(field.name().into()));
            }
            for (index, schema) in &schemas {
                edited = with_property(&edited, *index, field).ok_or_else(|| {
                    AdditionError::Unsound(format!(
                        "{} line {}: a field cannot be added to this schema; give it one `properties` object",
                        layout::ARCHITECTURE,
                        schema.line
                    ))
                })?;
            }
        }

        let mut outline = phase(project, fields, file)?;
        let mut checked = architecture.provenance_fields().to_vec();
        checked.retain(|field| !names.contains(field.as_str()));
        checked.extend(fields.iter().map(|field| field.name().to_owned()));
        outline.architecture += &format!("provenance_fields: {}", json!(checked));
        let addition = Self {
            outline,
            question: None,
            architecture: Some((read, edited)),
        };
        addition.check(project).map(|()| addition)
    }
}

fn collecting_tasks<'a>(
    project: &'a Project,
    file: Option<&'a str>,
) -> Result<(Vec<&'a Task>, &'a str), AdditionError> {
    let collects = |task: &&Task| {
        let format = task.output.as_deref().and_then(OutputFormat::of);
        task.kind == TaskKind::Collect && format == Some(OutputFormat::Json)
    };
    let mut tasks: Vec<_> = project.tasks().iter().filter(collects).collect();
    let file = file.or_else(|| tasks.first()?.output.as_deref());
    tasks.retain(|task| task.output.as_deref() == file);
    match file {
        Some(file) if !tasks.is_empty() => Ok((tasks, file)),
        _ => Err(AdditionError::NoSuchTable(
            file.unwrap_or("any JSON file").into(),
        )),
    }
}

/// `text` with `field` in its schema number `index`, and every other byte as it was.
///
/// Schemas are written in several dialects, so each likely spot is tried, and the one is taken
/// after which the schema differs by that property alone.
fn with_property(text: &str, index: usize, field: &Field) -> Option<String> {
    let schema = |text: &str| {
        Architecture::parse(text)
            .ok()?
            .schemas()
            .get(index)
            .cloned()
    };
    let old = schema(text)?;
    let mut wanted = old.json_schema;
    let properties = wanted.get_mut("properties")?.as_object_mut()?;
    properties.insert(field.name().into(), field.property());

    let lines = || text.split_inclusive('\n').map(str::len);
    let start: usize = lines().take(old.line).sum();
    let length: usize = lines()
        .skip(old.line)
        .take(old.source.lines().count())
        .sum();
    let block = text.get(start..start + length)?;
    let before_sources = block.match_indices("\"sources\"").map(|(at, _)| at);
    let first_in_object = block.match_indices('{').map(|(at, _)| {
        let rest = &block[at + 1..];
        block.len() - rest.trim_start().len()
    });
    before_sources.chain(first_in_object).find_map(|at| {
        let (head, tail) = text.split_at(start + at);
        let gap = &head[head.trim_end().len()..];
        let new = format!(
            "{head}{}: {},{gap}{tail}",
            json!(field.name()),
            field.property()
        );
        (schema(&new)?.json_schema == wanted).then_some(new)
    })
}

/// The phase that asks `fields` of the entities in `file`. It is empty if there are none.
fn phase(project: &Project, fields: &[Field], file: &str) -> Result<Outline, ProjectError> {
    let requests = requests(project, file)?;
    if requests.is_empty() {
        return Ok(Outline::default());
    }
    let number = next_phase(project);
    let names: Vec<_> = fields.iter().map(Field::name).collect();
    let title = format!("Phase {number}: Add `{}`", names.join("`, `"));
    let output = format!("{}/{}-phase-{number}.json", layout::DATA, plain_stem(file));
    let width = requests.len().to_string().len().max(2);
    let tasks = requests.iter().zip(1..).map(|(request, task): (_, usize)| {
        format!("- [ ] P{number}.{task:0width$} | kind: collect | {request} Give each one entry, under exactly that name. Output: {output}\n")
    });
    Ok(Outline {
        title: None,
        todo: format!("## {title}\n\n{}", tasks.collect::<String>()),
        roadmap: format!("## {title}\n\n- **Output:** `{output}`\n- **Status:** NOT_STARTED"),
        architecture: format!(
            "## Schema of `{output}`\n\n```json\n{:#}\n```\n\n",
            entry_schema(fields)
        ),
    })
}

fn plain_stem(file: &str) -> String {
    layout::stem(file).replace(|c: char| !c.is_alphanumeric(), "-")
}

/// What each task is to do. Entities that come from the same documents share one.
fn requests(project: &Project, file: &str) -> Result<Vec<String>, ProjectError> {
    let (mut groups, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for entry in project.data(file)?.entries() {
        let entry = entry?;
        let Some(name) = entry_name(&entry).filter(|_| entry["based_on"].is_null()) else {
            continue;
        };
        let (local, pages): (Vec<_>, Vec<_>) =
            cited(&entry).partition(|it| it.starts_with("file:"));
        let paths = local.iter().map(|url| url.trim_start_matches("file:"));
        let exists = |path: &&str| project.root().resolve(path).is_ok_and(|it| it.is_file());
        let documents: Vec<_> = paths.filter(exists).map(one_line).collect();
        let is_gone = documents.is_empty() && pages.is_empty() && !local.is_empty();
        if is_gone || !seen.insert((name_key(name), documents.clone())) {
            continue;
        }
        // As JSON, a name stands in double quotes, where no word counts as an order.
        let mut subject = json!(one_line(name)).to_string();
        if let Some(page) = pages.first().filter(|_| documents.is_empty()) {
            subject += &format!(" (start from {})", one_line(page));
        }
        groups.entry(documents).or_default().push(subject);
    }
    let requests = groups.iter().flat_map(|(documents, subjects)| {
        let (lead, size) = match documents.is_empty() {
            true => ("Answer".to_owned(), NAMES_FOR_THE_WEB),
            false => (
                format!("Read {} and answer", documents.join(", ")),
                NAMES_FOR_DOCUMENTS,
            ),
        };
        (subjects.chunks(size))
            .map(move |some| format!("{lead} the schema's questions for {}.", some.join(", ")))
    });
    Ok(requests.collect())
}

fn cited(entry: &Value) -> impl Iterator<Item = &str> {
    let items = entry["sources"].as_array().into_iter().flatten();
    items.filter_map(|item| item.get("url").unwrap_or(item).as_str())
}
