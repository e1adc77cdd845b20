//! `ARCHITECTURE.md`: what an entry looks like, and which of its fields need provenance.

mod block;
mod error;
mod informal;
mod near_misses;
mod provenance;

use serde::Serialize;
use serde_json::Value;

use dr_markdown::{Block, Line, Lines};

pub use self::error::ArchitectureError;
use crate::{
    PhaseId, Warning, markup, paths,
    references::{self, Span},
    text::{blank, is_any, words},
};

/// The schema of one entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EntrySchema {
    /// The heading that it stands under, or nothing.
    pub heading: String,
    /// The line of its opening fence, from 1.
    pub line: usize,
    /// JSON Schema for one entry, even if the block describes an array of them. Markers such as
    /// `NOT_FOUND` may stand for any value, so an informal field's type does not list them.
    pub json_schema: Value,
    /// The block as it is written, with LF line ends.
    pub source: String,
    #[serde(skip)]
    scope: Scope,
}

/// The phases and output files that a heading names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Scope {
    phases: Vec<Span<PhaseId>>,
    outputs: Vec<String>,
}

impl Scope {
    fn of(title: &str) -> Self {
        let mut prose = title.to_owned();
        let mut outputs = Vec::new();
        for mention in paths::mentions(title) {
            outputs.push(mention.path());
            blank(&mut prose, mention.range);
        }
        Self {
            phases: references::phases(&prose),
            outputs,
        }
    }

    fn is_empty(&self) -> bool {
        self.phases.is_empty() && self.outputs.is_empty()
    }
}

/// The schemas and provenance fields of an `ARCHITECTURE.md`. The default has neither.
///
/// A schema is a fenced block of JSON Schema, or of this informal kind:
///
/// ```json
/// {
///   "name": "string (required)",
///   "berths": "number | 'NOT_FOUND' - how many ships it can take",
///   "owner": "string - one of: state, city, private",
///   "sources": "array of URLs (required, min 1)"
/// }
/// ```
///
/// A block that shows a provenance envelope, a verdict or example data is not one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Architecture {
    provenance_fields: Vec<String>,
    schemas: Vec<EntrySchema>,
    warnings: Vec<Warning>,
}

impl Architecture {
    /// Reads an architecture file.
    ///
    /// # Errors
    ///
    /// A schema or `provenance_fields` is there but cannot be read.
    pub fn parse(text: &str) -> Result<Self, ArchitectureError> {
        let mut reader = Lines::new(text);
        let lines: Vec<_> = reader.by_ref().collect();
        let matters =
            |line: &&Line<'_>| line.raw.contains('{') || line.raw.contains("provenance_fields");
        let hidden: Vec<_> = lines
            .iter()
            .filter(matters)
            .map(|line| line.number)
            .collect();
        if let Some((line, _)) = reader.unclosed_over(&hidden) {
            return Err(ArchitectureError::Unclosed { line });
        }

        let listed = provenance::fields(&lines)?;
        let mut found = Self {
            provenance_fields: listed.names,
            warnings: listed.warnings,
            ..Self::default()
        };
        let mut headings: Vec<(usize, String, Scope)> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if let Some((level, title)) =
                markup::heading_before(line, lines.get(index + 1)).or_else(|| bold_title(line))
            {
                headings.retain(|(open, ..)| *open < level);
                let title: String = title.chars().take(500).collect();
                headings.push((level, markup::plain(&title), Scope::of(&title)));
            } else if line.block == Block::FenceOpen {
                let body = lines[index + 1..]
                    .iter()
                    .take_while(|line| line.block == Block::Fenced);
                let source = body.map(|line| line.raw).collect::<Vec<_>>().join("\n");
                let heading = headings.last().map_or("", |(_, title, _)| title);
                let scope = headings
                    .iter()
                    .rev()
                    .map(|(.., scope)| scope)
                    .find(|scope| !scope.is_empty());
                found.block(line, source, heading, scope)?;
            }
        }
        let schemas = found.schemas.iter().map(|schema| &schema.json_schema);
        let misses = near_misses::mend(&mut found.provenance_fields, listed.line, schemas);
        found.warnings.extend(misses);
        Ok(found)
    }

    fn block(
        &mut self,
        fence: &Line<'_>,
        source: String,
        heading: &str,
        scope: Option<&Scope>,
    ) -> Result<(), ArchitectureError> {
        let line = fence.number;
        let says = |list: &[&str]| words(heading).any(|word| is_any(word, list));
        let aside = says(&[
            "envelope",
            "envelopes",
            "adversary",
            "sidecar",
            "verdict",
            "verdicts",
            "config",
            "configuration",
            "changelog",
        ]);
        let announced = says(&["schema", "schemas"]) && !aside;
        let language = dr_markdown::fence_language(fence.raw).to_ascii_lowercase();
        let is_json = matches!(language.as_str(), "" | "js" | "javascript" | "text")
            || language.starts_with("json");

        match block::parse(&source).filter(|_| is_json) {
            Some(Ok(value)) => {
                if let Some(json_schema) = block::entry_schema(&value, aside) {
                    let scope = scope.cloned().unwrap_or_default();
                    self.schemas.push(EntrySchema {
                        heading: heading.to_owned(),
                        line,
                        json_schema,
                        source,
                        scope,
                    });
                    return Ok(());
                }
                if block::is_envelope(&value) {
                    return Ok(());
                }
            }
            Some(Err(error)) if !aside && block::looks_like_schema(&source) => {
                let message = error.to_string();
                let message = message
                    .split(" at line ")
                    .next()
                    .unwrap_or(&message)
                    .to_owned();
                return Err(ArchitectureError::InvalidSchema {
                    line: line + error.line(),
                    message,
                });
            }
            _ => {}
        }
        let follows_schema = self
            .schemas
            .last()
            .is_some_and(|schema| schema.heading == heading);
        if announced && !follows_schema && !source.contains("provenance_fields") {
            let message = "this block is not used as a schema; write JSON Schema, or JSON with a type for each field, as in \"name\": \"string (required)\"";
            self.warnings.push(Warning::new(line, message));
        }
        Ok(())
    }

    /// The fields whose values need a provenance envelope.
    pub fn provenance_fields(&self) -> &[String] {
        &self.provenance_fields
    }

    /// Every entry schema, in the file's order.
    pub fn schemas(&self) -> &[EntrySchema] {
        &self.schemas
    }

    /// The schemas of which an entry must match one: those whose heading names this output, else
    /// those whose heading names this phase, else those whose heading names neither a file nor a
    /// phase. A heading that names nothing takes after the one above it.
    pub fn schemas_for(&self, phase: &PhaseId, output: &str) -> Vec<&EntrySchema> {
        let output = output.trim_start_matches("./");
        let of_output = |scope: &Scope| {
            scope
                .outputs
                .iter()
                .any(|named| named == output || named == paths::file_name(output))
        };
        let of_phase = |scope: &Scope| scope.phases.iter().any(|span| span.contains(phase));
        let tests: [&dyn Fn(&Scope) -> bool; 3] = [&of_output, &of_phase, &Scope::is_empty];
        let matching = tests.into_iter().map(|test| {
            self.schemas
                .iter()
                .filter(|schema| test(&schema.scope))
                .collect::<Vec<_>>()
        });
        matching
            .into_iter()
            .find(|schemas| !schemas.is_empty())
            .unwrap_or_default()
    }

    /// The blocks that a heading calls a schema, and that could not be used as one.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// A line that is all bold serves as the lowest heading.
fn bold_title<'a>(line: &'a Line<'_>) -> Option<(usize, &'a str)> {
    let title = line
        .text
        .trim()
        .trim_end_matches(':')
        .strip_prefix("**")?
        .strip_suffix("**")?;
    (line.is_prose() && !title.contains("**")).then_some((7, title))
}
