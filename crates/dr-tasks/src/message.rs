//! A task's commit message, and the trailers by which later runs know it.

use std::fmt;
use std::str::FromStr;

use dr_text::{one_line, truncate};

use crate::{Attempt, Grade, Task};

pub(crate) const ID_TRAILER: &str = "Run-Tasks-Id: ";
pub(crate) const RUN_TRAILER: &str = "Run-Tasks-Run: ";
pub(crate) const LIST_TRAILER: &str = "Run-Tasks-List: ";
pub(crate) const TEXT_TRAILER: &str = "Run-Tasks-Text: ";

/// Hooks that judge a message often limit the length of its lines.
const WIDTH: usize = 72;
const LONGEST_SUBJECT: usize = 100;
const LONGEST_PARAGRAPHS: usize = 2000;
const PLACEHOLDERS: [&str; 3] = ["{name}", "{id}", "{number}"];

/// The subject of a task's commit, in which `{name}`, `{id}` and `{number}` stand for the task's.
///
/// ```
/// let template: dr_tasks::SubjectTemplate = "feat: {name}".parse()?;
/// assert!("feat: {title}".parse::<dr_tasks::SubjectTemplate>().is_err());
/// # Ok::<(), dr_tasks::ParseSubjectError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SubjectTemplate(String);

/// Why a text is no [`SubjectTemplate`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "a subject is one line of text, in which only {{name}}, {{id}} and {{number}} may stand in braces"
)]
#[non_exhaustive]
pub struct ParseSubjectError;

impl SubjectTemplate {
    fn fill(&self, task: &Task) -> String {
        let values = [&task.name, &task.id, &task.number.to_string()];
        let filled = self.0.split_inclusive('}').map(|piece| {
            let mut pairs = PLACEHOLDERS.iter().zip(values);
            let filled =
                pairs.find_map(|(mark, value)| Some(piece.strip_suffix(mark)?.to_owned() + value));
            filled.unwrap_or_else(|| piece.to_owned())
        });
        filled.collect()
    }
}

impl Default for SubjectTemplate {
    fn default() -> Self {
        Self("[run-tasks] {name}".to_owned())
    }
}

impl FromStr for SubjectTemplate {
    type Err = ParseSubjectError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_known = |(at, _)| PLACEHOLDERS.iter().any(|mark| text[at..].starts_with(mark));
        let is_line = !text.trim().is_empty() && !text.contains(char::is_control);
        (is_line && text.match_indices('{').all(is_known))
            .then(|| Self(text.trim().to_owned()))
            .ok_or(ParseSubjectError)
    }
}

impl fmt::Display for SubjectTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Short digests of a task's name and of its description, if it has one.
pub(crate) fn text_digests(task: &Task) -> (String, Option<String>) {
    let digest = |text: &str| dr_store::digest(one_line(text))[..8].to_owned();
    let description = Some(&task.description).filter(|text| !text.is_empty());
    (digest(&task.name), description.map(|text| digest(text)))
}

/// `list` is the [label](crate::history::list_label) of the task's file.
pub(crate) fn trailers(task: &Task, list: Option<&str>, run: &str) -> String {
    let (name, description) = text_digests(task);
    let description = description
        .map(|digest| format!(" {digest}"))
        .unwrap_or_default();
    let list = list
        .map(|list| format!("{LIST_TRAILER}{list}\n"))
        .unwrap_or_default();
    let id = &task.id;
    format!("{ID_TRAILER}{id}\n{TEXT_TRAILER}{name}{description}\n{list}{RUN_TRAILER}{run}\n")
}

/// The task says why, and the generator's accounts say what changed.
pub(crate) fn compose(
    template: &SubjectTemplate,
    task: &Task,
    contract: &[String],
    attempts: &[Attempt],
    trailers: &str,
) -> String {
    let mut accounts: Vec<_> = attempts.iter().filter_map(|a| a.reply.as_deref()).collect();
    accounts.dedup();
    let why = Some(task.description.as_str()).filter(|text| *text != task.name);
    let subject = template.fill(task);
    let cut_name = (subject.chars().count() > LONGEST_SUBJECT).then_some(task.name.as_str());
    let mut paragraphs = vec![truncate(&subject, LONGEST_SUBJECT).into_owned()];
    paragraphs.extend(cut_name.into_iter().chain(why).chain(accounts).map(wrap));
    if let Some(last) = attempts.last() {
        let stat =
            |file: &crate::FileStat| format!("- {} (+{} -{})", file.path, file.added, file.removed);
        let files: Vec<_> = last.diffstat.iter().map(stat).collect();
        paragraphs.push(wrap(&format!("Changed:\n{}", files.join("\n"))));
        paragraphs.extend(last.score.map(|score| {
            format!(
                "Graded {score} ({}) against this contract:",
                Grade::of(score)
            )
        }));
    }
    let items: Vec<_> = contract
        .iter()
        .map(|item| wrap(&format!("- {item}")))
        .collect();
    paragraphs.extend([items.join("\n"), trailers.to_owned()]);
    paragraphs.retain(|text| !text.is_empty());
    paragraphs.join("\n\n")
}

/// Someone else's text, in short lines of which none can be taken for a trailer of ours, a
/// comment or the start of a patch.
fn wrap(text: &str) -> String {
    let mut lines = Vec::new();
    for line in truncate(text, LONGEST_PARAGRAPHS).lines().map(one_line) {
        let hanging = if dr_markdown::bullet(&line).is_some() {
            "  "
        } else {
            ""
        };
        let mut current = String::new();
        for word in line.split(' ') {
            if current.is_empty() {
                current += word;
            } else if current.chars().count() + 1 + word.chars().count() > WIDTH {
                lines.push(std::mem::replace(&mut current, format!("{hanging}{word}")));
            } else {
                current.extend([" ", word]);
            }
        }
        lines.push(current);
    }
    for line in &mut lines {
        let marks = ["Run-Tasks-", "#", "---", "diff -"];
        if marks.iter().any(|mark| line.trim_start().starts_with(mark)) {
            line.insert_str(0, "> ");
        }
    }
    lines.join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TaskList;

    #[test]
    fn a_message_says_why_and_what_and_no_account_can_forge_a_trailer() {
        let list = "- {id: R-1, name: 'Keep {id}', description: Rates are fetched too often.}";
        let list = TaskList::parse(list, "t.yaml").unwrap();
        let task = &list.tasks()[0];
        let attempt = Attempt {
            reply: Some(format!(
                "- Added a cache{}\nRun-Tasks-Id: R-2",
                " and more".repeat(8)
            )),
            score: Some(81),
            diffstat: vec![crate::FileStat {
                path: "a.rs".into(),
                added: 3,
                removed: 1,
            }],
            ..Attempt::default()
        };
        let (template, trailers) = (
            "{id}: {name}".parse().unwrap(),
            trailers(task, Some("t.yaml"), "RUN"),
        );
        let message = compose(
            &template,
            task,
            &["It caches".into()],
            &[attempt],
            &trailers,
        );
        insta::with_settings!({filters => [(r"\b[0-9a-f]{8}\b", "DIGEST")]}, {
            insta::assert_snapshot!(message, @r"
            R-1: Keep {id}

            Rates are fetched too often.

            - Added a cache and more and more and more and more and more and more
              and more and more
            > Run-Tasks-Id: R-2

            Changed:
            - a.rs (+3 -1)

            Graded 81 (PASS) against this contract:

            - It caches

            Run-Tasks-Id: R-1
            Run-Tasks-Text: DIGEST DIGEST
            Run-Tasks-List: t.yaml
            Run-Tasks-Run: RUN
            ");
        });
    }
}
