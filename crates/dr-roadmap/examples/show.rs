//! Prints what is read from a project file, as JSON.
//!
//! `cargo run -p dr-roadmap --example show -- todo|roadmap|defaults|architecture FILE [ROADMAP]`
//!
//! With a roadmap after a task list, it prints the inferred facts too.

use std::{error::Error, fs, io::Write};

use dr_roadmap::{Architecture, Defaults, Roadmap, Todo, infer};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let read = fs::read_to_string;
    let value = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["todo", file] => json!(Todo::parse(&read(file)?)?),
        ["todo", file, roadmap] => {
            let todo = Todo::parse(&read(file)?)?;
            let facts = infer(&todo, &Roadmap::parse(&read(roadmap)?)?);
            json!(todo.tasks().iter().zip(facts).collect::<Vec<_>>())
        }
        ["roadmap", file] => json!(Roadmap::parse(&read(file)?)?),
        ["defaults", file] => json!(Defaults::parse(&read(file)?)?),
        ["architecture", file] => json!(Architecture::parse(&read(file)?)?),
        _ => return Err("usage: show todo|roadmap|defaults|architecture FILE [ROADMAP]".into()),
    };
    Ok(writeln!(std::io::stdout(), "{value:#}")?)
}
