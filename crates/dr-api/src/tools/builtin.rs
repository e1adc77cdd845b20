//! How the built-in tools are presented to the model.

use dr_agent::Access;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy)]
pub(super) enum Builtin {
    Read,
    Grep,
    List,
    Write,
    Edit,
    Shell,
}

impl Builtin {
    pub(super) const ALL: [Self; 6] = [
        Self::Read,
        Self::Grep,
        Self::List,
        Self::Write,
        Self::Edit,
        Self::Shell,
    ];

    pub(super) fn comes_with(self, access: &Access) -> bool {
        match self {
            Self::Read | Self::Grep | Self::List => true,
            Self::Write | Self::Edit => matches!(access, Access::Output(_) | Access::Folder),
            Self::Shell => *access == Access::Folder,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Grep => "grep",
            Self::List => "list",
            Self::Write => "write",
            Self::Edit => "edit",
            Self::Shell => "shell",
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Read => {
                "Read a text file. Each line comes after its number and a tab, which are not part of the file."
            }
            Self::Grep => {
                "Find the lines that match a regular expression, in files that git does not ignore."
            }
            Self::List => {
                "List what is in a folder or, given a glob, the matching files at any depth."
            }
            Self::Write => "Create a file, with its folders, or replace all of its content.",
            Self::Edit => {
                "Replace exact text in a file. The text must occur once, unless `all` is true."
            }
            Self::Shell => {
                "Run a command under `sh -c` in your folder, with no input. Each call is a new shell, and whatever it leaves running is ended."
            }
        }
    }

    pub(super) fn parameters(self) -> Value {
        let of = |kind: &str, description: &str| json!({"type": kind, "description": description});
        let file = of("string", "The file's path");
        let folder = of("string", "Where to look; your folder by default");
        let glob = of(
            "string",
            "Only files that match, such as *.rs or src/**/*.md",
        );
        let (properties, required): (_, &[&str]) = match self {
            Self::Read => (
                json!({
                    "path": file,
                    "offset": of("integer", "The first line, from 1"),
                    "limit": of("integer", "The most lines to show"),
                }),
                &["path"],
            ),
            Self::Grep => (
                json!({
                    "pattern": of("string", "Start it with (?i) to ignore case"),
                    "path": folder,
                    "glob": glob,
                }),
                &["pattern"],
            ),
            Self::List => (json!({"path": folder, "glob": glob}), &[]),
            Self::Write => (
                json!({"path": file, "content": of("string", "The whole file")}),
                &["path", "content"],
            ),
            Self::Edit => (
                json!({
                    "path": file,
                    "old": of("string", "The text as it stands"),
                    "new": of("string", "What takes its place"),
                    "all": of("boolean", "Replace every occurrence"),
                }),
                &["path", "old", "new"],
            ),
            Self::Shell => (
                json!({
                    "command": of("string", "The command line"),
                    "timeout_seconds": of("integer", "300 by default"),
                }),
                &["command"],
            ),
        };
        json!({"type": "object", "properties": properties, "required": required})
    }
}
