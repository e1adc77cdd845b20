//! The other half of `test_presence_parse`: the test command passes.

use dr_agent::Interrupt;
use dr_findings::Category::Correctness;
use dr_findings::Severity::High;
use dr_findings::{Evidence, EvidenceKind, Location};
use dr_process::{Command, Ending};

use super::{Checked, Rule};
use crate::Stage;
use crate::secrets::redact;
use crate::work::Work;

const FAILING: Rule = Rule("tests_fail", High, Correctness);
/// What the shell exits with when the program is not executable, or not there.
const CANNOT_START: [i32; 2] = [126, 127];
const QUOTED_LINES: usize = 12;

#[derive(Debug)]
pub(crate) struct TestRun {
    pub(crate) command: String,
    pub(crate) ending: Ending,
    /// Standard output and standard error, as they came but for secrets.
    pub(crate) output: String,
}

pub(super) async fn check(
    work: &Work<'_>,
    interrupt: &Interrupt,
    checked: &mut Checked,
) -> Option<TestRun> {
    let command = work.options.test_command.clone()?;
    let running = Command::shell(format!("exec 2>&1\n{command}"))
        .current_dir(work.project.root())
        .timeout(work.options.test_timeout)
        .run(b"", interrupt);
    let output = match running.await {
        Ok(output) => output,
        Err(error) => {
            checked.gap = Some(format!("could not run the test command: {error}"));
            return None;
        }
    };
    let ending = output.ending;
    // Before it is cut, since half a key is no longer known for one.
    let output = redact(&format!("{}{}", output.stdout.text(), output.stderr.text()));
    let lines: Vec<_> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let tail = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
    let said = format!("the test command `{command}` {ending}");
    checked.examined += 1;
    match ending {
        Ending::Exited(0) => {}
        Ending::Exited(code) if CANNOT_START.contains(&code) => {
            checked.gap = Some(format!("{said}: {}", lines.last().unwrap_or(&"")));
        }
        Ending::TimedOut | Ending::Interrupted => checked.gap = Some(said),
        Ending::Exited(_) | Ending::Signalled(_) => {
            let changed = work.changed_files().iter().map(|file| &file.path);
            let documents = work
                .artifacts
                .at(Stage::All)
                .map(|(_, document)| &document.path);
            let path = changed.chain(documents).next().map_or(".", String::as_str);
            let excerpt = if tail.is_empty() { said.clone() } else { tail };
            let evidence = Evidence::new(
                EvidenceKind::TestOutput,
                Location::new(&command, None),
                excerpt,
            );
            checked.raise(FAILING, said, evidence).artifact_ref = Location::new(path, Some(1));
        }
    }
    Some(TestRun {
        command,
        ending,
        output,
    })
}
