//! Answers each prompt of a JSON list, and prints the answers and the time as JSON.
//!
//! `compare.py` runs this beside CTranslate2. Its arguments are the model's folder and the list.

#![allow(clippy::print_stdout)]

use std::error::Error;
use std::time::Instant;

use dr_t5::Model;
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let (Some(model), Some(prompts)) = (arguments.next(), arguments.next()) else {
        println!("skipped: this benchmark needs a model; run benches/compare.py");
        return Ok(());
    };
    let prompts: Vec<String> = serde_json::from_slice(&std::fs::read(prompts)?)?;
    let started = Instant::now();
    let model = Model::load(model.as_ref())?;
    let loading = started.elapsed().as_secs_f64();
    let mut answers = Vec::new();
    for prompt in prompts {
        let started = Instant::now();
        let (text, probability) = model.complete(&prompt, &|| false)?;
        let seconds = started.elapsed().as_secs_f64();
        answers.push(json!({"text": text, "probability": probability, "seconds": seconds}));
    }
    println!("{}", json!({"loading": loading, "answers": answers}));
    Ok(())
}
