//! The main command: flags in, a report and an exit code out.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::{Clock, Interrupt, SystemClock};
use dr_cli::{Console, Exit, Failure};
use dr_findings::{Severity, Verdict};
use dr_verifier::{Options, Project, Report, Reviewers, Subject, Verifier};
use serde_json::json;

use crate::args::Args;
use crate::failure::failure;
use crate::output;
use crate::progress::Progress;

pub(crate) async fn run(
    args: &Args,
    console: &Console,
    interrupt: Interrupt,
) -> Result<Exit, Failure> {
    let result = verify(args, console, interrupt.clone()).await;
    let summary = match &result {
        Ok((report, exit)) => json!({
            "task_id": args.task,
            "exit_code": exit.code(),
            "verdict": report.verdict,
            "findings": report.assessment.findings.len(),
            "incomplete": report.incomplete,
            "audit": report.audit,
        }),
        Err(failure) => {
            json!({"task_id": args.task, "exit_code": failure.exit.code(), "error": failure.message})
        }
    };
    args.common.notify(&summary, console, &interrupt).await;
    result.map(|(_, exit)| exit)
}

async fn verify(
    args: &Args,
    console: &Console,
    interrupt: Interrupt,
) -> Result<(Report, Exit), Failure> {
    let project = Project::find(".", args.task.clone()).map_err(failure)?;
    let clock: Arc<dyn Clock> = Arc::new(SystemClock::new());
    let reviewers = reviewers(args, &project, clock.clone(), console).await?;
    let verifier = Verifier::new(reviewers, clock)
        .with_events(Arc::new(Progress::new(console.clone(), args.is_verbose())))
        .with_interrupt(interrupt);
    let report = verifier
        .run(&project, &options(args))
        .await
        .map_err(failure)?;
    console.clear();
    output::print(&report, &project, args, console);
    let exit = match report.verdict {
        Verdict::Blocked => Exit::FellShort,
        Verdict::Incomplete => Exit::Stopped,
        Verdict::Conditional if args.fail_on == Severity::Medium => Exit::FellShort,
        Verdict::Conditional | Verdict::Pass => Exit::Done,
    };
    Ok((report, exit))
}

async fn reviewers(
    args: &Args,
    project: &Project,
    clock: Arc<dyn Clock>,
    console: &Console,
) -> Result<Reviewers, Failure> {
    if args.floor_only {
        return Ok(Reviewers::None);
    }
    let logs = project.log_folder().map_err(failure)?;
    match args
        .agents
        .dispatcher(&logs, dr_cli::PermissionMode::Auto, clock, console)
        .await
    {
        Ok(dispatcher) => Ok(Reviewers::Agents(Arc::new(dispatcher))),
        // The floor's findings are still worth having.
        Err(failure) if failure.exit == Exit::Stopped => {
            Ok(Reviewers::Unavailable(failure.message))
        }
        Err(failure) => Err(failure),
    }
}

fn options(args: &Args) -> Options {
    let mut options = Options::default();
    options.stage = args.stage;
    options.prd.clone_from(&args.prd);
    options.plan.clone_from(&args.plan);
    options.spec.clone_from(&args.spec);
    options.intent.clone_from(&args.intent);
    options.subject = match (&args.commit, args.staged) {
        (Some(commit), _) => Subject::Commit(commit.clone()),
        (None, true) => Subject::Staged,
        (None, false) => Subject::WorkTree,
    };
    options.probe_hunks = args.probe_hunks;
    options.max_parts = args.max_parts.into();
    options.base.clone_from(&args.base);
    options.allow_empty = args.allow_empty;
    options.test_command.clone_from(&args.test_command);
    options.test_timeout = args.test_timeout;
    options.review_timeout = args.review_timeout;
    options.skip = args.skip.iter().copied().collect();
    // It runs in the project's root, and a path is given from here.
    let is_path = args.shellcheck.components().count() > 1;
    let absolute = std::path::absolute(&args.shellcheck)
        .ok()
        .filter(|_| is_path);
    options.shellcheck = absolute.unwrap_or_else(|| args.shellcheck.clone());
    options.cache_folder = user_folders("XDG_CACHE_HOME", ".cache")
        .next()
        .map(|cache| cache.join("dr"));
    options.peer_provider = args.peer_provider;
    let mut configs =
        user_folders("XDG_CONFIG_HOME", ".config").map(|config| config.join("datarim/config.yaml"));
    options.user_config = configs.find(|path| path.exists());
    options.max_iterations = args.max_iter;
    options.audit = !args.no_audit;
    options
}

/// The folder that `variable` names, then the usual one in the home folder.
fn user_folders(variable: &str, usual: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let named = env::var_os(variable).map(PathBuf::from);
    let usual = env::home_dir().map(|home| home.join(usual));
    named
        .into_iter()
        .chain(usual)
        .filter(|folder| folder.is_absolute())
}
