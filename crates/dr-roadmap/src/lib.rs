//! Parse and edit the Markdown files of a research project.
