//! Where the tasks come from: flags, a file, a pipe or the person at the terminal.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use dr_agent::Interrupt;
use dr_cli::{Console, Exit, Failure};
use dr_store::{TEXT_LIMIT, Text};
use dr_tasks::{TaskList, TaskListError};

use crate::args::RunArgs;

pub(crate) async fn tasks(
    args: &RunArgs,
    console: &Console,
    interrupt: &Interrupt,
) -> Result<TaskList, Failure> {
    let list = match args.file.as_deref() {
        Some(path) if path == Path::new("-") => {
            let text = unless_interrupted(interrupt, read_stream(None, "stdin")).await??;
            TaskList::parse(&text, "stdin")
        }
        // A named pipe, or the shell's `<(...)`.
        Some(path) if path.exists() && !path.is_file() && !path.is_dir() => {
            let origin = path.display().to_string();
            let text = unless_interrupted(interrupt, read_stream(Some(path), &origin)).await??;
            TaskList::parse(&text, &origin)
        }
        Some(path) => TaskList::read(path),
        None if !args.tasks.is_empty() => TaskList::from_texts(&args.tasks),
        None if console.is_interactive() => {
            console.progress("Which tasks? Type one a line, then an empty line.");
            let mut lines = Vec::new();
            while let Some(line) = unless_interrupted(interrupt, console.ask(">")).await?
                && !line.trim().is_empty()
            {
                lines.push(line);
            }
            TaskList::from_texts(lines)
        }
        None => {
            return Err(Failure::bad_input(
                "no tasks: name a file, pass --task TEXT, or pass - to read standard input",
            ));
        }
    };
    if let Err(TaskListError::AllDone { warnings, .. }) = &list {
        warnings.iter().for_each(|text| console.warning(text));
    }
    let list = match (list, &args.file, args.tasks.as_slice()) {
        (Err(TaskListError::AllDone { .. }), _, more @ [_, ..]) => TaskList::from_texts(more),
        (Ok(list), Some(_), more @ [_, ..]) => {
            TaskList::from_texts(more).and_then(|more| list.followed_by(more))
        }
        (list, ..) => list,
    };
    list.map_err(|error| match error {
        TaskListError::AllDone { .. } => Failure::new(Exit::Done, error),
        error => Failure::bad_input(error),
    })
}

pub(crate) async fn unless_interrupted<T>(
    interrupt: &Interrupt,
    work: impl Future<Output = T>,
) -> Result<T, Failure> {
    tokio::select! {
        () = interrupt.raised() => Err(Failure::new(Exit::Interrupted, "interrupted")),
        done = work => Ok(done),
    }
}

async fn read_stream(path: Option<&Path>, origin: &str) -> Result<Text, Failure> {
    let path = path.map(Path::to_owned);
    let read = tokio::task::spawn_blocking(move || {
        let stream: Box<dyn Read> = match path {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin()),
        };
        let mut bytes = Vec::new();
        if stream.take(TEXT_LIMIT + 1).read_to_end(&mut bytes)? as u64 > TEXT_LIMIT {
            return Err(io::Error::other(
                "larger than the limit of 16 MiB; split it",
            ));
        }
        Text::decode(bytes).map_err(io::Error::other)
    });
    let text = read.await.unwrap_or_else(|error| Err(error.into()));
    text.map_err(|error| Failure::bad_input(format!("{origin}: {error}")))
}
