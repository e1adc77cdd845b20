//! An agent of which we know only its command line.

use std::path::PathBuf;

use dr_agent::{Call, CallContext, CallError};
use dr_process::Command;

use super::launch::Launch;
use crate::confinement::Confinement;
use crate::program::{Product, Program};
use crate::session::unprepared;

pub(super) static PRODUCT: Product = Product {
    name: "acp",
    package: "",
    tested: [0, 0, 0],
    help: &[],
    needs: &[],
};

/// Agents that fail unless they can write to a folder of their name in the user's home.
const KNOWN: [&str; 9] = [
    "claude", "codex", "copilot", "cursor", "gemini", "goose", "kimi", "opencode", "qwen",
];

pub(super) fn launch(
    program: &Program,
    line: &str,
    call: &Call,
    context: &CallContext,
) -> Result<(Command, Launch), CallError> {
    let mut command = program.command()?.args(["-c", line]);
    if let Some(confinement) = Confinement::of(call, context, []) {
        command = confinement.apply(command, state_folders(program, line));
    }
    Ok((command, Launch::in_folder_of(call).map_err(unprepared)?))
}

fn state_folders(program: &Program, line: &str) -> Vec<PathBuf> {
    let words: Vec<_> = line.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let named = KNOWN.into_iter().filter(|name| words.contains(name));
    let folders = named.flat_map(|name| {
        [".", ".local/share/", ".local/state/"].map(|start| format!("{start}{name}"))
    });
    let in_home = |folder| Some(PathBuf::from(program.var("HOME")?).join(folder));
    folders
        .filter_map(in_home)
        .filter(|folder| folder.is_dir())
        .collect()
}
