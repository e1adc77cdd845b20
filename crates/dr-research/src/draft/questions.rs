//! A project that asks the same questions of each of some documents.

use serde_json::json;

use super::field::{Field, entry_schema};
use super::files::Draft;
use super::outline::Outline;
use crate::layout;

const OUTPUT: &str = "data/entries.json";

impl Draft {
    /// One task for each of `documents`, which are paths under `sources/`, to fill in `fields`.
    pub fn for_documents(goal: &str, documents: &[String], fields: &[Field]) -> Self {
        let width = documents.len().to_string().len().max(2);
        let tasks = documents.iter().zip(1..).map(|(name, number): (_, usize)| {
            let (sources, name) = (layout::SOURCES, name.replace(char::is_control, " "));
            format!("- [ ] P1.{number:0width$} | kind: collect | Read {sources}/{name} and answer the schema's questions. Output: {OUTPUT}\n")
        });

        let names: Vec<_> = fields.iter().map(Field::name).collect();

        let outline = Outline {
            title: None,
            roadmap: format!(include_str!("../../templates/roadmap.md"), output = OUTPUT),
            todo: format!(
                "# Tasks\n\n## Phase 1: Read the documents\n\n{}",
                tasks.collect::<String>()
            ),
            architecture: format!(
                include_str!("../../templates/architecture.md"),
                schema = entry_schema(fields),
                fields = json!(names)
            ),
        };
        Self::around(goal, &outline)
    }
}
