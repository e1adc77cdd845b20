//! Confinement on macOS.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

pub(super) const NAME: &str = "Seatbelt";
pub(super) const UNAVAILABLE: &str =
    "sandbox-exec does not work here, as happens inside another sandbox";

/// The last pattern is the per-user cache of Apple's compilers, which ignore `TMPDIR`.
const PROFILE: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write*
  (regex #"^/dev/(null|zero|u?random|ptmx|tty.*|fd/.*|dtracehelper)$")
  (regex #"^/private/var/folders/[^/]+/[^/]+/(C/|T/xcrun_db)"))
"#;

/// Paths go in as parameters, so that none needs quoting.
pub(super) fn confine<T: Send>(
    command: Command,
    writable: &[&Path],
    start: impl FnOnce(Command) -> io::Result<T> + Send,
) -> io::Result<T> {
    let mut profile = PROFILE.to_owned();
    let mut confined = Command::new("/usr/bin/sandbox-exec");
    let real_paths = writable.iter().filter_map(|path| path.canonicalize().ok());
    for (number, path) in real_paths.enumerate() {
        profile += &format!("(allow file-write* (subpath (param \"P{number}\")))\n");
        let mut parameter = OsString::from(format!("P{number}="));
        parameter.push(path);
        confined.arg("-D").arg(parameter);
    }
    confined.args(["-p", &profile, "--"]);
    confined.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => confined.env(name, value),
            None => confined.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        confined.current_dir(folder);
    }
    start(confined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_runs_under_a_profile_that_names_each_place() {
        let mut command = Command::new("make");
        command.arg("test").env_remove("A_KEY").current_dir("/usr");
        let confined = confine(command, &[Path::new("/usr"), Path::new("/no/such")], Ok).unwrap();
        let args: Vec<_> = confined
            .get_args()
            .map(|arg| arg.to_str().unwrap())
            .collect();
        let profile = format!("{PROFILE}(allow file-write* (subpath (param \"P0\")))\n");
        assert_eq!(
            args,
            ["-D", "P0=/usr", "-p", &profile, "--", "make", "test"]
        );
        assert_eq!(confined.get_envs().next(), Some(("A_KEY".as_ref(), None)));
        assert_eq!(confined.get_current_dir(), Some(Path::new("/usr")));
    }
}
