use std::sync::Arc;
use std::time::Duration;

use dr_agent::testing::MemorySources;
use dr_agent::{Answer, CallContext, Halt, Interrupt};
use dr_reader::{Completion, LanguageModel, ModelError, Reader, Stop};
use dr_research::{Adversary, Brief, Challenge, OutputFormat, Researcher};
use dr_roadmap::{Architecture, TaskKind};
use dr_scoring::{AdversarySchema, Claim, EntryRules, Grounding, Kind, Verdict, claims};
use serde_json::{Value, json};

use crate::Scripted;

const MILL: &str = "# Mill Bridge\n\nIt opened to traffic in **1932**.";
const SCHEMA: &str = r#"```json
{"type": "object", "required": ["name", "opened", "toll", "sources", "status"], "properties": {
  "opened": {"type": "integer", "description": "When did it open?"},
  "toll": {"type": "string", "description": "What is the toll?"}}}
```"#;

fn reader(model: impl LanguageModel + 'static) -> Reader {
    let texts = [
        (
            "file:sources/ferry.md",
            "# Ferry\n\nThe ferry first sailed in 1932.",
        ),
        ("file:sources/mill.md", MILL),
        ("file:sources/scan.pdf", " "),
    ];
    Reader::new(model, Arc::new(MemorySources::new(texts)))
}

fn scripted() -> Reader {
    reader(Scripted::default().on("When", "1932", 0.9))
}

fn brief(task: &str) -> Brief {
    let mut brief = Brief::new("P1.01".parse().unwrap(), task);
    brief.schemas = Architecture::parse(SCHEMA).unwrap().schemas().to_vec();
    brief
}

async fn research(reader: &Reader, brief: &Brief) -> Result<Answer, Halt> {
    reader.research(brief, &CallContext::default()).await
}

fn reply(answer: Result<Answer, Halt>) -> Value {
    match answer {
        Ok(Answer::Reply(reply)) => serde_json::from_str(&reply.text).unwrap(),
        other => panic!("no reply: {other:?}"),
    }
}

#[tokio::test]
async fn entries_and_verdicts_pass_the_loops_checks() {
    let brief = brief("Find the date of the bridge");
    let output = reply(research(&scripted(), &brief).await);
    let rules = EntryRules::new([brief.schemas[0].json_schema.clone()], ["opened", "toll"]);
    let accepted = rules.check(output, Kind::Collect, |_| false).unwrap();
    assert_eq!((accepted.entries.len(), accepted.warnings.len()), (1, 0));
    let entry = &accepted.entries[0];
    assert_eq!(
        json!([
            entry["name"],
            entry["opened"],
            entry["toll"],
            entry["status"]
        ]),
        json!(["Mill Bridge", 1932, "NOT_FOUND", "INCOMPLETE"])
    );

    let mut claims = claims(entry, rules.provenance_fields());
    assert_eq!(claims[0].claim_text, "Mill Bridge: When did it open? 1932");
    for url in ["file:sources/gone.md", "https://example.com/down"] {
        let mut claim = Claim::new("Mill Bridge", "toll", format!("Free, by {url}"));
        claim.source_url = url.into();
        claims.push(claim);
    }
    let challenge = Challenge::new(claims.clone());
    let verdicts = reply(
        scripted()
            .challenge(&challenge, &CallContext::default())
            .await,
    );
    let verdicts = AdversarySchema::default().read(&verdicts, &claims).unwrap();
    assert_eq!(verdicts.unanswered(), &claims[2..]);
    let records = verdicts.judge(|_, quote| {
        assert_eq!(quote, "It opened to traffic in **1932**.");
        Grounding::Quoted
    });
    let verdicts: Vec<_> = records.iter().map(|record| record.verdict()).collect();
    assert_eq!(verdicts, [Verdict::Confirmed, Verdict::Unverifiable]);
}

#[tokio::test]
async fn each_document_gets_an_entry_and_no_match_gets_none() {
    let all = reply(research(&scripted(), &brief("Read every document")).await);
    let statuses: Vec<_> = all
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry["status"])
        .collect();
    assert_eq!(statuses, ["INCOMPLETE", "INCOMPLETE", "INACCESSIBLE"]);

    let none = reply(research(&scripted(), &brief("Survey airports")).await);
    let accepted = EntryRules::default().check(none, Kind::Collect, |_| false);
    assert!(accepted.unwrap().nothing_found.is_some());
}

#[tokio::test]
async fn work_that_the_reader_cannot_do_fails_with_the_reason() {
    let changed = |change: fn(&mut Brief)| {
        let mut brief = brief("Read mill.md");
        change(&mut brief);
        brief
    };
    let empty = Reader::new(Scripted::default(), Arc::new(MemorySources::default()));
    let cases = [
        (
            scripted(),
            changed(|b| b.kind = TaskKind::Revise),
            "cannot revise",
        ),
        (
            scripted(),
            changed(|b| b.kind = TaskKind::Derive),
            "cannot derive",
        ),
        (
            scripted(),
            changed(|b| b.format = OutputFormat::Markdown),
            "Markdown",
        ),
        (scripted(), changed(|b| b.schemas.clear()), "needs a schema"),
        (
            scripted(),
            brief("Read sources/gone.md"),
            "no document at sources/gone.md",
        ),
        (scripted(), brief("Read scan.pdf"), "has no text"),
        (empty, brief("Read mill.md"), "there are none"),
    ];
    for (reader, brief, reason) in cases {
        let answer = research(&reader, &brief).await;
        assert!(
            matches!(&answer, Ok(Answer::Failed(why)) if why.contains(reason)),
            "{answer:?}"
        );
    }
}

/// Does what it is given to do, and then fails.
struct Failing<F>(F);

impl<F: Fn(Stop<'_>) + Send> LanguageModel for Failing<F> {
    fn complete(&self, _: &str, stop: Stop<'_>) -> Result<Completion, ModelError> {
        self.0(stop);
        Err(ModelError::Failed("out of order".into()))
    }

    fn weigh(&self, _: &str, _: &[&str], _: Stop<'_>) -> Result<Vec<f64>, ModelError> {
        Err(ModelError::Failed("out of order".into()))
    }
}

/// A reader whose model raises `started` and works until it is told to stop. The runtime waits
/// for it, so a test that never tells it does not end.
fn endless(started: Interrupt) -> Reader {
    reader(Failing(move |stop: Stop<'_>| {
        started.raise();
        while !stop() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }))
}

#[tokio::test]
async fn an_interrupt_stops_the_model_and_the_calls_that_wait_for_it() {
    let (context, brief) = (CallContext::default(), brief("Read mill.md"));
    let reader = endless(context.interrupt.clone());
    let ends = tokio::join!(
        reader.research(&brief, &context),
        reader.research(&brief, &context)
    );
    assert_eq!(ends, (Err(Halt::Interrupted), Err(Halt::Interrupted)));
}

#[tokio::test]
async fn a_timeout_stops_the_model() {
    let mut brief = brief("Read mill.md");
    brief.timeout = Duration::from_millis(50);
    assert_eq!(
        research(&endless(Interrupt::new()), &brief).await,
        Ok(Answer::TimedOut)
    );
}

#[tokio::test]
async fn a_broken_model_fails_no_task() {
    let answer = research(&reader(Failing(|_: Stop<'_>| {})), &brief("Read mill.md")).await;
    assert!(matches!(answer, Err(Halt::Unusable(_))), "{answer:?}");
}
