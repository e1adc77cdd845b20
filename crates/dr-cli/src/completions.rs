use clap_complete::Shell;

use crate::Console;

/// Prints the script that makes `shell` complete `command`'s flags and subcommands.
pub fn print_completions(shell: Shell, command: &mut clap::Command, console: &Console) {
    // Generated into memory, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    let name = command.get_name().to_owned();
    clap_complete::generate(shell, command, name, &mut script);
    console.result(String::from_utf8_lossy(&script).trim_end());
}
