//! Scores the embedded judge on labelled claims.
//!
//! `cargo run --release --example support -- CLAIMS [ANSWERS]`
//!
//! `CLAIMS` is in WiCE's format: on each line a `claim`, the sentences of its source as `evidence`,
//! and a `label`, which is `supported` or anything else. The model's answers are kept in the file
//! `ANSWERS`, so that other weights and thresholds can be tried without running it again.

#![allow(clippy::print_stdout)]

use std::collections::HashMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::time::Instant;

use dr_agent::CallContext;
use dr_agent::testing::MemorySources;
use dr_check::{Audit, Claim, Outcome, overlap};
use dr_reader::{Completion, FlanT5, Hub, LanguageModel, ModelError, ReaderJudge, Stop};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Labelled {
    claim: String,
    evidence: Vec<String>,
    label: String,
}

struct Row {
    is_supported: bool,
    outcome: Outcome,
    score: f64,
    overlap: f64,
}

struct Remembering {
    model: FlanT5,
    known: HashMap<String, Vec<f64>>,
    file: Option<File>,
}

impl LanguageModel for Remembering {
    fn complete(&self, prompt: &str, stop: Stop<'_>) -> Result<Completion, ModelError> {
        self.model.complete(prompt, stop)
    }

    fn weigh(
        &self,
        prompt: &str,
        answers: &[&str],
        stop: Stop<'_>,
    ) -> Result<Vec<f64>, ModelError> {
        if let Some(weights) = self.known.get(prompt) {
            return Ok(weights.clone());
        }
        let weights = self.model.weigh(prompt, answers, stop)?;
        if let Some(mut file) = self.file.as_ref() {
            let written = writeln!(file, "{}", json!([prompt, weights]));
            written.map_err(|error| ModelError::Failed(error.to_string()))?;
        }
        Ok(weights)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let claims = fs::read_to_string(arguments.next().ok_or("usage: support CLAIMS [ANSWERS]")?)?;
    let hub = Hub::from_env()?.for_judge();
    let mut model = Remembering {
        model: FlanT5::load(hub.fetch(drop).await?)?,
        known: HashMap::new(),
        file: None,
    };
    if let Some(path) = arguments.next() {
        model.file = Some(File::options().create(true).append(true).open(&path)?);
        let lines = fs::read_to_string(path)?;
        let known = lines
            .lines()
            .map(serde_json::from_str::<(String, Vec<f64>)>);
        model.known = known.collect::<Result<_, _>>()?;
    }
    let judge = ReaderJudge::new(model, hub.model());

    let (mut rows, started) = (Vec::new(), Instant::now());
    for line in claims.lines() {
        let Labelled {
            claim,
            evidence,
            label,
        } = serde_json::from_str(line)?;
        let text = evidence.join("\n");
        let sources = MemorySources::new([("source", &*text)]);
        let mut audit = Audit::by_code(&[Claim::new(&claim, ["source"])], &sources).await;
        audit
            .judge(&judge, None, &CallContext::default(), drop)
            .await;
        if let Some(failure) = audit.failures().first() {
            return Err(failure.clone().into());
        }
        rows.extend(audit.findings().iter().map(|finding| Row {
            is_supported: label == "supported",
            outcome: finding.outcome,
            score: finding.support_score.unwrap_or(0.0),
            overlap: overlap(&claim, &text),
        }));
    }
    print("odd lines", &Vec::from_iter(rows.iter().step_by(2)));
    print(
        "even lines",
        &Vec::from_iter(rows.iter().skip(1).step_by(2)),
    );
    print("all", &Vec::from_iter(&rows));
    println!(
        "{:.2} s a claim",
        started.elapsed().as_secs_f64() / rows.len() as f64
    );
    Ok(())
}

fn print(name: &str, rows: &[&Row]) {
    let (right, wrong): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.is_supported);
    let auc = |score: fn(&Row) -> f64| {
        let pairs = right
            .iter()
            .flat_map(|a| wrong.iter().map(move |b| score(a).total_cmp(&score(b))));
        let won: f64 = pairs.map(|order| f64::from(order as i8 + 1) / 2.0).sum();
        won / (right.len() * wrong.len()) as f64
    };
    let passed = |rows: &[&Row]| {
        rows.iter()
            .filter(|it| it.outcome == Outcome::Supported)
            .count()
    };
    let flagged = |rows: &[&Row]| rows.iter().filter(|it| it.outcome.is_fault()).count();
    println!(
        "{name}: {} supported claims, {} others",
        right.len(),
        wrong.len()
    );
    println!(
        "  AUC             {:.3}, and of word overlap {:.3}",
        auc(|it| it.score),
        auc(|it| it.overlap)
    );
    println!(
        "  said supported  {} supported claims, {} others",
        passed(&right),
        passed(&wrong)
    );
    println!(
        "  flagged         {} supported claims, {} others",
        flagged(&right),
        flagged(&wrong)
    );
}
