//! A project's own instructions for a role.

use dr_agent::Role;

use super::Project;
use crate::{ProjectError, layout};

/// The content of a `.claude/agents/dr-ROLE.md` file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guidance {
    /// The `model` of its front matter.
    pub model: Option<String>,
    /// What follows the front matter.
    pub instructions: String,
    pub(crate) front_matter: String,
}

impl Project {
    /// The instructions that replace the built-in ones for `role`, if the project has any.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn guidance(&self, role: Role) -> Result<Option<Guidance>, ProjectError> {
        Ok(self.text(&layout::guidance(role))?.as_deref().map(parse))
    }

    pub(crate) fn researcher_guidance(&self) -> Result<Guidance, ProjectError> {
        let built_in = || parse(include_str!("../../prompts/researcher-guidance.md"));
        Ok(self.guidance(Role::Researcher)?.unwrap_or_else(built_in))
    }
}

/// Not read as YAML: these files often hold a `description` that no YAML parser accepts.
fn parse(text: &str) -> Guidance {
    let (front_matter, instructions) = text.split_at(front_matter_length(text).unwrap_or(0));
    let model = front_matter
        .lines()
        .find_map(|line| line.strip_prefix("model:"));
    let model = model.and_then(|value| value.split_whitespace().next());
    Guidance {
        model: (model.map(|value| value.trim_matches(['"', '\''])))
            .filter(|value| !matches!(*value, "" | "inherit") && !value.starts_with(['#', '-']))
            .map(str::to_owned),
        instructions: instructions.to_owned(),
        front_matter: front_matter.to_owned(),
    }
}

fn front_matter_length(text: &str) -> Option<usize> {
    let is_rule = |line: &&str| line.trim_end() == "---";
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(is_rule)?.len();
    lines.find(|line| {
        length += line.len();
        is_rule(line)
    })?;
    Some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_comes_from_the_front_matter_alone() {
        let guidance =
            parse("---\r\ndescription: a: b\r\nmodel: \"haiku\" # cheap\r\n---\r\nmodel: opus\r\n");
        assert_eq!(guidance.model.as_deref(), Some("haiku"));
        assert_eq!(guidance.instructions, "model: opus\r\n");

        for text in [
            "model: opus",
            "---\nmodel: opus\n",
            "---\nmodel: inherit\n---\n",
        ] {
            assert_eq!(parse(text).model, None, "{text}");
        }
    }
}
