//! Scores the reader and its second look on a folder of labelled documents.
//!
//! `cargo run --release --example evaluate -- FOLDER [SCHEMA]`
//!
//! `FOLDER` holds `sources/` and `truth.json`, as `docs/reader.md` describes. `SCHEMA` is a JSON
//! Schema that gives the fields their types and patterns; the default is `FOLDER/schema.json`.

#![allow(clippy::print_stdout)]

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use dr_reader::{Assertion, Document, Field, Finding, FlanT5, Hub, LanguageModel, Opinion};
use serde::Deserialize;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Truth {
    questions: BTreeMap<String, String>,
    /// For each document and field, the accepted answers.
    docs: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

/// How many claims were confirmed, weakened, refuted and unverifiable.
#[derive(Default)]
struct Verdicts([usize; 4]);

#[derive(Default)]
struct Score {
    fields: usize,
    right: usize,
    quotes_found: usize,
    on_true: Verdicts,
    on_false: Verdicts,
    reading: Duration,
    reviewing: Duration,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let folder = arguments.next().ok_or("usage: evaluate FOLDER [SCHEMA]")?;
    let schema = arguments.next();
    let truth: Truth = serde_json::from_str(&read(&folder.join("truth.json"))?)?;
    let schema = schema.or(Some(folder.join("schema.json")).filter(|path| path.exists()));
    let mut schema = match schema {
        Some(path) => serde_json::from_str(&read(&path)?)?,
        None => json!({}),
    };
    for (name, question) in &truth.questions {
        schema["properties"][name]["description"] = question.as_str().into();
    }
    let fields = Field::all_in(&schema)?;

    let model = FlanT5::load(Hub::from_env()?.fetch(|_| {}).await?)?;
    evaluate(&folder, &truth, &fields, &model)?.print();
    Ok(())
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn evaluate(
    folder: &Path,
    truth: &Truth,
    fields: &[Field],
    model: &dyn LanguageModel,
) -> Result<Score> {
    let open = |name: &String| -> Result<(Document, String)> {
        let text = read(&folder.join("sources").join(name))?;
        Ok((Document::new(format!("file:sources/{name}"), &*text), text))
    };
    let mut score = Score::default();
    for (name, labels) in &truth.docs {
        let (document, text) = open(name)?;
        let others = truth.docs.keys().filter(|other| *other != name);
        let others = others.map(|other| Ok(open(other)?.0));
        let others = others.collect::<Result<Vec<_>>>()?;
        for field in fields {
            let Some(accepted) = labels.get(&field.name()) else {
                continue;
            };
            let started = Instant::now();
            let finding = field.read(&document, model, &|| false)?;
            score.reading += started.elapsed();
            let right = is_right(finding.as_ref(), accepted);
            score.fields += 1;
            score.right += usize::from(right);
            let Some(Finding { value, quote, .. }) = finding else {
                if !right {
                    println!("missed  {name} {}: {accepted:?}", field.name());
                }
                continue;
            };
            score.quotes_found += usize::from(dr_text::find_quote(&text, &quote).is_some());

            let started = Instant::now();
            let claim = Assertion::answer(field.question(), value.clone()).with_quote(quote);
            let opinion = claim.review(&document, &others, model, &|| false)?;
            score.reviewing += started.elapsed();
            if !right || !matches!(opinion, Opinion::Confirmed(_)) {
                println!("{right:<7} {name} {}: {value}, {opinion:?}", field.name());
            }
            match right {
                true => score.on_true.count(&opinion),
                false => score.on_false.count(&opinion),
            }
        }
    }
    Ok(score)
}

/// A value is right if an accepted answer stands in it as whole words.
fn is_right(finding: Option<&Finding>, accepted: &[String]) -> bool {
    let value = match finding.map(|finding| &finding.value) {
        None => "NOT_FOUND".to_owned(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    let words = |text: &str| {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '.');
        let words = words.map(|word| word.trim_matches('.'));
        format!(" {} ", words.collect::<Vec<_>>().join(" "))
    };
    (accepted.iter()).any(|answer| words(&value).contains(&words(answer)))
}

impl Verdicts {
    fn count(&mut self, opinion: &Opinion) {
        self.0[match opinion {
            Opinion::Confirmed(_) => 0,
            Opinion::Weakened(_) => 1,
            Opinion::Refuted(_) => 2,
            _ => 3,
        }] += 1;
    }

    fn total(&self) -> usize {
        self.0.iter().sum()
    }

    fn describe(&self) -> String {
        let ([confirmed, weakened, refuted, unverifiable], total) = (self.0, self.total());
        let share = 100.0 * confirmed as f64 / total.max(1) as f64;
        format!(
            "{confirmed} of {total} confirmed ({share:.0}%), {weakened} weakened, \
             {refuted} refuted, {unverifiable} unverifiable"
        )
    }
}

impl Score {
    fn print(&self) {
        let claims = self.on_true.total() + self.on_false.total();
        let each = |time: Duration, count: usize| time.as_secs_f64() / count.max(1) as f64;
        println!();
        println!("fields right   {} of {}", self.right, self.fields);
        println!("false claims   {}", self.on_false.total());
        println!("quotes found   {} of {claims}", self.quotes_found);
        println!("on true ones   {}", self.on_true.describe());
        println!("on false ones  {}", self.on_false.describe());
        println!(
            "reading        {:.2} s a question",
            each(self.reading, self.fields)
        );
        println!(
            "second look    {:.2} s a claim",
            each(self.reviewing, claims)
        );
        match peak_memory() {
            Some(bytes) => println!("peak memory    {:.2} GB", bytes / 1e9),
            None => println!("peak memory    not measured on this system"),
        }
    }
}

fn peak_memory() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0)
}
