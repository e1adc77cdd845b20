//! What is printed at the end of a run, and for `--dry-run`.

use std::collections::{BTreeMap, HashMap};

use dr_agent::Usage;
use dr_cli::Tone;
use dr_tasks::{
    Attempt, Grade, MAX_TASKS_PER_RUN, Plan, Problem, Proof, Report, Saved, SavedKind, Status,
    Stop, Task, TaskList, TaskReport,
};
use dr_text::{counted, one_line, truncate};

use crate::table::{cell, table};

const NOTHING: &str = "—";
const QUOTED_LINES: usize = 12;
const LISTED_FILES: usize = 5;
const WORTH_LEARNING_FROM: usize = 3;

pub(crate) fn report(report: &Report) -> String {
    let header = ["#", "Task", "Generator", "Evaluator", "Status", "Commit"];
    let rows: Vec<_> = report.tasks.iter().map(row).collect();
    let others = report.saved.iter().filter(|s| s.kind != SavedKind::Work);
    let sections = [
        vec![table(header, &rows)],
        report.tasks.iter().flat_map(notes).collect(),
        others.map(saved).collect(),
        final_tests(report),
        stop(report),
        totals(report),
    ];
    paragraphs(&sections)
}

fn paragraphs(sections: &[Vec<String>]) -> String {
    let filled = sections.iter().filter(|lines| !lines.is_empty());
    Vec::from_iter(filled.map(|lines| lines.join("\n"))).join("\n\n")
}

fn row(report: &TaskReport) -> [String; 6] {
    let generator = match report.attempts.last() {
        None => NOTHING,
        Some(last) => match last.problems.first() {
            Some(Problem::GeneratorTimedOut) => "Timed out",
            Some(Problem::GeneratorCrashed(_)) => "Crashed",
            Some(Problem::NoChange) => "No change",
            _ => "Done",
        },
    };
    let first_score = report.attempts.iter().find_map(|attempt| attempt.score);
    [
        report.task.number.to_string(),
        cell(&report.task.name),
        generator.to_owned(),
        first_score.map_or(NOTHING.into(), graded),
        tone(report.status).result(status(report)),
        (report.commit.as_ref()).map_or(NOTHING.into(), |commit| format!("{commit:.7}")),
    ]
}

fn graded(score: u8) -> String {
    format!("{score} {}", Grade::of(score))
}

pub(crate) fn status(report: &TaskReport) -> String {
    let retry = if report.attempts.len() > 1 {
        "Retry+"
    } else {
        ""
    };
    let status = match report.status {
        Status::Committed => "Committed",
        Status::Rejected => "Skipped",
        Status::Conflict => "Conflict",
        Status::Stopped => "Stopped",
        Status::SetAside => "Set aside",
        Status::Blocked => &format!("Blocked by {}", report.blocked_by.unwrap_or_default()),
        Status::AlreadyCommitted => "Already committed",
        Status::FailedEarlier => "Failed earlier",
        _ => "Not run",
    };
    format!("{retry}{status}")
}

pub(crate) fn tone(status: Status) -> Tone {
    match status {
        Status::Committed | Status::AlreadyCommitted => Tone::Good,
        Status::Rejected | Status::Conflict | Status::FailedEarlier => Tone::Bad,
        _ => Tone::Doubtful,
    }
}

/// An attempt's score and problems, on one line.
pub(crate) fn verdict(attempt: &Attempt) -> String {
    let score = attempt.score.map_or("not graded".into(), graded);
    let problems = attempt.problems.iter().map(Problem::to_string);
    one_line(&Vec::from_iter([score].into_iter().chain(problems)).join("; "))
}

/// What the row leaves out: how a retry went, why a task failed, and where its work is.
fn notes(report: &TaskReport) -> Vec<String> {
    let mut lines = Vec::new();
    let label = format!("Task {}", report.task.number);
    match (report.status, report.attempts.as_slice()) {
        (Status::Committed, [_]) => {}
        (_, [only]) => lines.push(format!("{label}: {}", verdict(only))),
        (_, [first, .., last]) => {
            lines.push(format!("{label}: {}", verdict(first)));
            lines.push(format!("  On retry: {}", verdict(last)));
        }
        (Status::FailedEarlier, _) => {
            lines.push(format!(
                "{label} failed earlier; --retry-failed runs it again"
            ));
        }
        _ if report.saved.is_some() => lines.push(format!("{label} was stopped")),
        _ => {}
    }
    if let (None, Some(last)) = (&report.commit, report.attempts.last()) {
        for output in last.problems.iter().filter_map(Problem::output) {
            lines.extend(quote("Its output ends:", output));
        }
        for problem in &last.problems {
            if let Problem::Integrity(findings) = problem {
                let quotes = findings
                    .iter()
                    .map(|one| format!("{}: {}\n", one.place, one.quote));
                lines.extend(quote(
                    "If this was meant, name the rule under `accept:`",
                    &String::from_iter(quotes),
                ));
            }
        }
        if last.problems.contains(&Problem::NoChange) {
            let reply = last.reply.as_deref().unwrap_or_default();
            lines.extend(quote("The generator said:", reply));
        } else if last.score.is_some_and(|s| Grade::of(s) != Grade::Pass) {
            let is_prose = |line: &&str| !line.contains("WORK_EVAL_SCORE=");
            let prose: Vec<_> = last.evaluation.lines().filter(is_prose).collect();
            lines.extend(quote("The evaluator said:", &prose.join("\n")));
        }
        if !last.denied_tools.is_empty() {
            let tools = one_line(&last.denied_tools.join(", "));
            lines.push(format!("  The generator was refused these tools: {tools}"));
        }
    }
    if let (Status::Committed, Some(last)) = (report.status, report.attempts.last())
        && !last.ignored.is_empty()
    {
        lines.push(one_line(&format!(
            "{label} made files that git ignores, so its tests had them and its commit does not: {}",
            some_files(&last.ignored)
        )));
    }
    if let (Status::Committed, Some(last)) = (report.status, report.attempts.last())
        && let Some(proof @ (Proof::Unproved | Proof::CouldNotProve(_))) = &last.proof
    {
        lines.push(one_line(&format!("{label}: {proof}")));
    }
    let saved = report.saved.iter();
    lines.extend(saved.map(|saved| format!("  Its work is saved: git show {}", one_line(saved))));
    lines
}

fn quote(title: &str, text: &str) -> Vec<String> {
    let lines: Vec<_> = text
        .lines()
        .map(one_line)
        .filter(|l| !l.is_empty())
        .collect();
    let cut = lines.len().saturating_sub(QUOTED_LINES);
    let title = (!lines.is_empty()).then(|| format!("  {title}"));
    let quoted = (lines[cut..].iter()).map(|line| format!("    > {}", truncate(line, 500)));
    let gap = (cut > 0).then(|| "    > …".to_owned());
    title.into_iter().chain(gap).chain(quoted).collect()
}

pub(crate) fn saved(saved: &Saved) -> String {
    one_line(&saved.to_string())
}

fn some_files(files: &[String]) -> String {
    let (named, more) = files.split_at(files.len().min(LISTED_FILES));
    match more.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

fn final_tests(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for run in &report.final_tests {
        let tone = if run.passed() { Tone::Good } else { Tone::Bad };
        lines.push(format!(
            "Final tests: {}",
            tone.result(one_line(&run.to_string()))
        ));
        if !run.passed() {
            lines.extend(quote("Its output ends:", &run.output));
        }
    }
    lines
}

fn stop(report: &Report) -> Vec<String> {
    let Some(stop) = &report.stop else {
        return Vec::new();
    };
    let is_open = |task: &&TaskReport| {
        matches!(
            task.status,
            Status::NotRun | Status::Stopped | Status::SetAside
        )
    };
    let open: Vec<_> = report.tasks.iter().filter(is_open).collect();
    let total = report.tasks.len();
    let mut lines = vec![Tone::Doubtful.result(match stop {
        Stop::Gate(score) => {
            let waiting = |task: &&TaskReport| task.attempts.is_empty() && task.commit.is_none();
            let reached = total - report.tasks.iter().filter(waiting).count();
            format!(
                "Quality gate triggered (score: {score}). Halting after task {reached} of {total}."
            )
        }
        stop => format!("Stopped: {}", truncate(&one_line(&stop.to_string()), 500)),
    })];
    if !open.is_empty() {
        lines.push("Not executed (run again to resume):".into());
        lines.extend(open.iter().map(|open| listed(&open.task)));
    }
    lines
}

pub(crate) fn listed(task: &Task) -> String {
    format!("  {}. {}", task.number, task.name)
}

fn totals(report: &Report) -> Vec<String> {
    let mut lines = vec![Tone::Strong.result(format!(
        "{}/{} tasks completed, {} made, {} needed",
        report.completed(),
        report.tasks.len(),
        counted(report.commits(), "commit", "commits"),
        counted(report.retries(), "retry", "retries"),
    ))];
    let mut by_role = BTreeMap::<_, Usage>::new();
    for spend in &report.spend {
        *by_role.entry(spend.role).or_default() += spend.usage;
    }
    if !by_role.is_empty() {
        let roles = by_role
            .iter()
            .map(|(role, usage)| format!("{role} {usage}"));
        let roles = Vec::from_iter(roles).join("; ");
        lines.push(format!("Spent: {} ({roles})", report.usage()));
    }
    if let Some(branch) = &report.branch {
        let name = &branch.name;
        lines.push(match &branch.not_merged {
            None => format!("Your checkout is fast-forwarded to the branch {name}."),
            Some(why) => format!("The commits are on the branch {name}. To take them: git merge {name}\nThat was not done for you: {}", one_line(why)),
        });
    }
    if let Some(command) = report.verify_command() {
        lines.push("The full report, to read or post: run-tasks status".into());
        lines.push(format!("To review the combined change: {command}"));
    }
    if report.commits() >= WORTH_LEARNING_FROM || matches!(report.stop, Some(Stop::Gate(_))) {
        lines.push("Run `run-tasks learn` to keep the lessons of this run.".into());
    }
    lines.push(match report.completed() {
        0 => "Nothing was pushed.".into(),
        _ => "Nothing was pushed. Review the commits, then push them yourself.".into(),
    });
    lines
}

pub(crate) fn plan(plan: &Plan, list: &TaskList) -> String {
    let numbers: HashMap<_, _> = list.tasks().iter().map(|t| (&t.id, t.number)).collect();
    let or = |text: String, empty: &str| cell(if text.is_empty() { empty } else { &text });
    let row = |task: &Task| {
        let needs = task.depends_on.iter().filter_map(|id| numbers.get(id));
        [
            task.number.to_string(),
            cell(&task.name),
            or(task.scope.join(", "), "entire project"),
            or(task.tests.clone().unwrap_or_default(), NOTHING),
            or(
                Vec::from_iter(needs.map(usize::to_string)).join(", "),
                NOTHING,
            ),
        ]
    };
    let rows: Vec<_> = plan.tasks.iter().map(row).collect();
    let header = ["#", "Task", "Scope", "Tests", "After"];
    let other = |other: &TaskReport| match other.status {
        Status::NotRun => format!(
            "{} (over the limit of {MAX_TASKS_PER_RUN})",
            listed(&other.task)
        ),
        _ => format!("{} ({})", listed(&other.task), status(other).to_lowercase()),
    };
    let title = (!plan.others.is_empty()).then(|| "Would not run:".to_owned());
    let allow = Some(list.allow().join(", ")).filter(|allow| !allow.is_empty());
    let shared = [
        allow.map(|allow| format!("Every scope also allows: {}", one_line(&allow))),
        (list.setup()).map(|setup| format!("Setup, in worktrees: {}", one_line(setup))),
        (list.final_tests()).map(|tests| format!("Final tests: {}", one_line(tests))),
    ];
    let count = counted(plan.tasks.len(), "task", "tasks");
    paragraphs(&[
        Vec::from_iter((!rows.is_empty()).then(|| table(header, &rows))),
        shared.into_iter().flatten().collect(),
        title
            .into_iter()
            .chain(plan.others.iter().map(other))
            .collect(),
        vec![format!("{count} would run. Nothing was changed.")],
    ])
}
