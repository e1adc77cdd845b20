use dr_agent::{CallContext, Dispatcher, Role};
use dr_text::fence;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{Knowledge, KnowledgeError, Lesson, Project, Relation, Report, Stop};

const MOST_LESSONS: usize = 20;
const RELATED: usize = 3;

/// Has the learner propose lessons from a run. Nothing is stored: see [`Knowledge::learn`].
///
/// # Errors
///
/// If the learner gives no usable answer.
pub async fn propose_lessons(
    project: &Project,
    report: &Report,
    knowledge: &Knowledge,
    dispatcher: &Dispatcher,
    context: &CallContext,
) -> Result<Vec<Lesson>, Stop> {
    let tried = report.tasks.iter().filter(|task| !task.attempts.is_empty());
    let tried: Vec<_> = tried.collect();
    let topics: Vec<_> = tried.iter().map(|tried| tried.task.name.as_str()).collect();
    let hits = knowledge.search(&topics.join(" "), MOST_LESSONS);
    let known: Vec<_> = hits.iter().map(|hit| hit.node.to_string()).collect();
    let run = json!({"tasks": tried, "final_tests": report.final_tests, "stop": report.stop});
    let prompt = format!(
        include_str!("../prompts/learner.md"),
        run = fence(&format!("{run:#}")),
        known = fence(&known.join("\n")),
    );
    let mut call = dispatcher.prepare(Role::Learner, prompt, project.folder_in(&project.git));
    call.input = json!({"run": run, "known": known});
    let answer = dispatcher.ask(call, context, parse).await?;
    let mut lessons = answer.map_err(|why| Stop::Broken(format!("no lessons: {why}")))?;
    lessons.truncate(MOST_LESSONS);
    for lesson in &mut lessons {
        lesson.content = dispatcher
            .redactor()
            .redact(lesson.content.trim())
            .into_owned();
    }
    let is_known = |lesson: &Lesson| {
        knowledge
            .nodes()
            .iter()
            .any(|n| n.content == lesson.content)
    };
    lessons.retain(|lesson| !lesson.content.is_empty() && !is_known(lesson));
    Ok(lessons)
}

fn parse(reply: &str) -> Result<Vec<Lesson>, String> {
    let is_answer = |value: &Value| match value {
        Value::Array(items) => items.iter().all(Value::is_object),
        other => other.get("lessons").is_some(),
    };
    let value = dr_text::extract_json_where(reply, is_answer).map_err(|e| e.to_string())?;
    let lessons = value.get("lessons").unwrap_or(&value).clone();
    serde_json::from_value(lessons).map_err(|error| error.to_string())
}

impl Knowledge {
    /// [Adds](Self::add) `lesson`, links it to the nodes most like it, and gives its id.
    ///
    /// # Errors
    ///
    /// As [`add`](Self::add).
    pub fn learn(&mut self, lesson: &Lesson, now: Timestamp) -> Result<String, KnowledgeError> {
        let id = self.add(lesson, now)?;
        let query = format!("{} {}", lesson.content, lesson.keywords.join(" "));
        let hits = self.search(&query, RELATED + 1);
        let best = hits.first().map_or(1.0, |hit| hit.score);
        let others = hits.iter().filter(|h| h.via.is_none() && h.node.id != id);
        let weight = |score: f64| ((score / best * 100.0).round() / 100.0).clamp(0.01, 1.0);
        let related: Vec<_> = (others.map(|h| (h.node.id.clone(), weight(h.score)))).collect();
        for (other, weight) in related {
            self.link(&id, &other, Relation::Semantic, weight)?;
        }
        Ok(id)
    }
}
