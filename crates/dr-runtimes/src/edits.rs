//! Which files an agent program's own edit tools may change.

use std::path::Path;

use dr_agent::{Access, Call, path_within};

/// Why the agent of `call` may not edit `path`, in words for that agent.
pub(crate) fn refusal(call: &Call, path: &Path) -> Option<String> {
    let shown = path.display();
    match &call.access {
        Access::Folder => match path_within(&call.folder, path) {
            None => Some(format!(
                "{shown} is outside the project, {}",
                call.folder.display()
            )),
            Some(inner) if inner.iter().any(|part| part.eq_ignore_ascii_case(".git")) => {
                Some(format!("{shown} is git's own, and may not be edited"))
            }
            Some(_) => call.scope.as_ref()?.refusal(&call.folder, path),
        },
        Access::Output(output) => {
            let landing = |path: &Path| path_within(Path::new("/"), &call.folder.join(path));
            let is_output =
                !output.is_symlink() && landing(path).is_some_and(|at| Some(at) == landing(output));
            (!is_output)
                .then(|| format!("Your role may write only {}, not {shown}", output.display()))
        }
        _ => Some(format!(
            "Your role may not write {shown}, or any other file"
        )),
    }
}
