//! The report as Markdown, to read in the morning and to post as a pull request's text.

use dr_text::{counted, fence, one_line, truncate};

use crate::error::some_of;
use crate::{
    Attempt, FileStat, Grade, Problem, Proof, Report, SavedKind, Status, TaskReport, TestRun,
};

const LISTED_FILES: usize = 30;
const LISTED_TASKS: usize = 50;
const QUOTED_LINES: usize = 15;

impl Report {
    /// The report as a Markdown document. No text of a user's or an agent's can add markup to it.
    pub fn to_markdown(&self) -> String {
        let (done, all) = (self.completed(), counted(self.tasks.len(), "task", "tasks"));
        let mut blocks = vec![format!(
            "# Run {}: {done} of {all} committed",
            text(&self.run)
        )];
        blocks.push(bullets(self.overview()));
        let (tried, others): (Vec<_>, Vec<_>) = self
            .tasks
            .iter()
            .partition(|task| task.last_attempt().is_some());
        blocks.extend(tried.into_iter().flat_map(section));

        let other = |task: &&TaskReport| format!("{}: {}", title(task), standing(task));
        let mut lines: Vec<_> = others.iter().take(LISTED_TASKS).map(other).collect();
        lines.extend(
            (others.len() > LISTED_TASKS)
                .then(|| format!("and {} more", others.len() - LISTED_TASKS)),
        );
        let saved = self
            .saved
            .iter()
            .filter(|saved| saved.kind != SavedKind::Work);
        let notes = saved
            .map(|saved| saved.to_string())
            .chain(self.warnings.iter().cloned());
        let failures = self.final_tests.iter().filter(|run| !run.passed());
        for (heading, body) in [
            ("Other tasks", bullets(lines)),
            (
                "Failed final tests",
                Vec::from_iter(failures.map(|run| tail(&format!("{}\n{run}", run.output))))
                    .join("\n\n"),
            ),
            ("Warnings", bullets(notes.map(|note| text(&note)).collect())),
        ] {
            blocks.extend((!body.is_empty()).then(|| format!("## {heading}\n\n{body}")));
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }

    fn overview(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.in_progress.then(|| "**In progress.**".to_owned()));
        lines.extend(
            self.stop
                .iter()
                .map(|stop| format!("**Stopped:** {}", text(&stop.to_string()))),
        );
        lines.extend(
            self.final_tests
                .iter()
                .map(|run| format!("Final tests: {}", tests(run))),
        );
        lines.extend(self.branch.iter().map(|branch| match &branch.not_merged {
            None => format!("Branch: {}, merged", code(&branch.name)),
            Some(why) => format!("Branch: {}, not merged: {}", code(&branch.name), text(why)),
        }));
        lines.extend(
            (!self.usage().is_empty())
                .then(|| format!("Spent in this run: {}", text(&self.usage().to_string()))),
        );
        let command = self.verify_command().filter(|_| !self.in_progress);
        lines.extend(
            command.map(|command| format!("To review the combined change: {}", code(&command))),
        );
        lines
    }
}

fn title(task: &TaskReport) -> String {
    format!("Task {}: {}", task.task.number, text(&task.task.name))
}

fn standing(task: &TaskReport) -> String {
    match (task.status, &task.commit) {
        (_, Some(commit)) => format!("committed as {commit:.7}"),
        (Status::Running, _) => format!(
            "running ({})",
            task.step.map(|s| s.to_string()).unwrap_or_default()
        ),
        (Status::Blocked, _) => format!("blocked by task {}", task.blocked_by.unwrap_or_default()),
        (status, _) => status.to_string().replace('_', " "),
    }
}

fn section(task: &TaskReport) -> Vec<String> {
    let Some(last) = task.last_attempt() else {
        return Vec::new();
    };
    let mut facts = vec![format!("Status: {}", standing(task))];
    let retried = if task.attempts.len() > 1 {
        ", on the retry"
    } else {
        ""
    };
    facts.extend(last.score.map(|score| {
        format!(
            "Score: {score} {}{retried}",
            text(Grade::of(score).as_str())
        )
    }));
    facts.extend(
        last.problems
            .iter()
            .map(|problem| format!("Failed check: {}", text(&problem.to_string()))),
    );
    facts.push(format!(
        "Tests: {}",
        last.tests.as_ref().map_or("none ran".into(), tests)
    ));
    facts.extend(last.proof.iter().map(|proof| match proof {
        Proof::Unproved => format!("Proof: **{proof}**"),
        proof => format!("Proof: {}", text(&proof.to_string())),
    }));
    facts.extend(
        last.allowed
            .iter()
            .map(|finding| format!("Allowed: {}", text(&finding.to_string()))),
    );
    if !last.ignored.is_empty() {
        facts.push(format!(
            "New, ignored by git, and in no commit: {}",
            text(&some_of(&last.ignored))
        ));
    }
    facts.extend(
        (!task.usage.is_empty()).then(|| format!("Spent: {}", text(&task.usage.to_string()))),
    );
    facts.extend(
        task.saved
            .iter()
            .map(|saved| format!("Its work is saved: {}", code(&format!("git show {saved}")))),
    );

    let description = Some(&task.task.description).filter(|text| **text != task.task.name);
    let mut blocks = vec![format!("## {}", title(task))];
    blocks.extend(
        description
            .filter(|it| !it.is_empty())
            .map(|it| format!("> Asked: {}", text(it))),
    );
    blocks.extend([bullets(facts), diffstat(&last.diffstat)]);
    blocks.extend(
        last.problems
            .iter()
            .filter_map(Problem::output)
            .filter(|it| !it.is_empty())
            .map(tail),
    );
    blocks.extend(["Contract:".to_owned(), contract(&task.contract, last)]);
    if !last.reservations.is_empty() {
        let reservations = last.reservations.iter().map(|one| text(one)).collect();
        blocks.extend([
            "The evaluator's reservations:".to_owned(),
            bullets(reservations),
        ]);
    } else if let remarks @ [_, ..] = &remarks(last)[..] {
        blocks.extend(["The evaluator said:".to_owned(), tail(&remarks.join("\n"))]);
    }
    blocks
}

/// The report of an evaluator that did not keep to the form, in which reservations may stand anywhere.
fn remarks(attempt: &Attempt) -> Vec<&str> {
    let is_prose = |line: &&str| {
        !line.trim().is_empty() && !line.contains("WORK_EVAL_SCORE=") && !line.starts_with("ITEM ")
    };
    attempt.evaluation.lines().filter(is_prose).collect()
}

fn contract(items: &[String], attempt: &Attempt) -> String {
    let line = |(number, item): (usize, &String)| {
        let verdict = attempt.items.iter().find(|verdict| verdict.item == number);
        let (mark, word) = match verdict {
            Some(verdict) if verdict.is_met => ('x', "met"),
            Some(_) => (' ', "**not met**"),
            None => (' ', "no verdict"),
        };
        let note = verdict
            .filter(|it| !it.note.is_empty())
            .map(|it| format!(": {}", text(&it.note)));
        format!(
            "[{mark}] {} ({word}{})",
            text(item),
            note.unwrap_or_default()
        )
    };
    bullets((1..).zip(items).map(line).collect())
}

fn diffstat(files: &[FileStat]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let line = |file: &FileStat| {
        format!(
            "{} | +{} -{}\n",
            one_line(&file.path),
            file.added,
            file.removed
        )
    };
    let lines: String = files.iter().take(LISTED_FILES).map(line).collect();
    let sum = |lines: fn(&FileStat) -> usize| files.iter().map(lines).sum::<usize>();
    let count = counted(files.len(), "file", "files");
    let total = format!(
        "{count} changed, +{} -{}",
        sum(|f| f.added),
        sum(|f| f.removed)
    );
    fence(&(lines + &total)).trim_end().to_owned()
}

fn tests(run: &TestRun) -> String {
    let before = if run.failed_before {
        ", and failed before the change too"
    } else {
        ""
    };
    format!(
        "{} {}{before}",
        code(&run.command),
        text(run.failure.as_deref().unwrap_or("passed"))
    )
}

fn bullets(lines: Vec<String>) -> String {
    Vec::from_iter(lines.iter().map(|line| format!("- {line}"))).join("\n")
}

fn tail(output: &str) -> String {
    let lines: Vec<_> = output
        .lines()
        .map(|line| truncate(&one_line(line), 500).into_owned())
        .collect();
    fence(&lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n"))
        .trim_end()
        .to_owned()
}

/// One line that shows as it was written.
fn text(text: &str) -> String {
    let mut escaped = String::new();
    let line = one_line(text);
    let mut previous = ' ';
    for c in truncate(&line, 1000).chars() {
        // An underscore within a word is no emphasis, and `@name` would notify someone.
        if "\\`*[]<>|~&#$".contains(c) || c == '_' && !previous.is_alphanumeric() {
            escaped.push('\\');
        }
        escaped.push(c);
        if c == '@' && !previous.is_alphanumeric() {
            escaped.push_str("&#8203;");
        }
        previous = c;
    }
    escaped
}

fn code(text: &str) -> String {
    let text = one_line(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (ticks, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{gap}{text}{gap}{ticks}")
}
