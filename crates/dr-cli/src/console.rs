use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use console::Style;
use dr_agent::Interrupt;
use dr_text::one_line;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use tokio::task::JoinHandle;

use crate::screen::Screen;
use crate::show_duration;

const TICK: Duration = Duration::from_millis(120);

/// What a piece of text means, which decides its colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tone {
    /// Went well.
    Good,
    /// Deserves a look.
    Doubtful,
    /// Went wrong.
    Bad,
    /// Stands out.
    Strong,
    /// Stays in the background.
    Faint,
}

impl Tone {
    /// `text` for standard output: coloured if that is a terminal and `NO_COLOR` is not set.
    pub fn result(self, text: impl Display) -> String {
        self.style().for_stdout().apply_to(text).to_string()
    }

    /// As [`result`](Self::result), for standard error.
    pub fn progress(self, text: impl Display) -> String {
        self.style().for_stderr().apply_to(text).to_string()
    }

    fn style(self) -> Style {
        match self {
            Self::Good => Style::new().green(),
            Self::Doubtful => Style::new().yellow(),
            Self::Bad => Style::new().red().bold(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dim(),
        }
    }
}

/// The program's two streams: results on stdout; progress, warnings and errors on stderr.
///
/// A terminal also gets live lines below the text. A closed pipe is ignored. Clones share the
/// display. Pass text from files and models through [`dr_text::one_line`] before printing it as
/// a result or progress; everything else here does so itself.
#[derive(Debug, Clone)]
pub struct Console {
    /// `None` when stderr is not a terminal.
    live: Option<MultiProgress>,
    /// What Ctrl+C at this console raises.
    pub(crate) interrupt: Interrupt,
    lines: Arc<Mutex<LiveLines>>,
    /// While a question is on the screen, the lines that wait for its answer.
    held: Arc<Mutex<HeldLines>>,
    /// A read that outlived its question. Left alone, it would swallow the next answer.
    reading: Arc<tokio::sync::Mutex<Option<JoinHandle<Option<String>>>>>,
}

type HeldLines = Option<Vec<(Stream, String)>>;

#[derive(Debug, Clone, Copy)]
enum Stream {
    Result,
    Progress,
}

#[derive(Debug, Default)]
struct LiveLines {
    activities: HashMap<String, ProgressBar>,
    status: Option<ProgressBar>,
}

impl Console {
    pub(crate) fn new(interrupt: Interrupt) -> Self {
        let is_live = !ProgressDrawTarget::stderr().is_hidden();
        Self {
            live: is_live.then(|| MultiProgress::with_draw_target(Screen::target())),
            interrupt,
            lines: Arc::default(),
            held: Arc::default(),
            reading: Arc::default(),
        }
    }

    /// Whether someone is there to answer a question.
    pub fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Prints a line of the result.
    pub fn result(&self, line: impl Display) {
        self.print(Stream::Result, line);
    }

    /// Prints `value` as one line of JSON.
    pub fn json(&self, value: &impl Serialize) {
        match serde_json::to_string(value) {
            Ok(line) => self.result(line),
            Err(error) => self.warning(format!("could not write JSON: {error}")),
        }
    }

    /// Prints a line of progress.
    pub fn progress(&self, line: impl Display) {
        self.print(Stream::Progress, line);
    }

    /// Prints a warning.
    pub fn warning(&self, message: impl Display) {
        let label = Tone::Doubtful.progress("warning:");
        self.progress(format_args!("{label} {}", printable(message)));
    }

    /// Warns that a rate limit has begun a `wait`, with what the service said.
    pub fn rate_limited(&self, message: &str, wait: Duration) {
        let (wait, message) = (show_duration(wait), one_line(message));
        self.warning(format_args!("rate limited, waiting {wait}: {message}"));
    }

    /// Prints an error.
    pub fn error(&self, message: impl Display) {
        let label = Tone::Bad.progress("error:");
        self.progress(format_args!("{label} {}", printable(message)));
    }

    /// Shows a live line, with its elapsed time, until [`end_activity`](Self::end_activity).
    pub fn begin_activity(&self, name: &str, detail: &str) {
        let Some(live) = &self.live else { return };
        let mut lines = self.lines();
        let bar = spinner("{spinner:.cyan} {prefix:.bold} {elapsed:>3.dim} {wide_msg}")
            .with_prefix(dr_text::one_line(name))
            .with_message(dr_text::one_line(detail));
        let bar = live.insert_from_back(usize::from(lines.status.is_some()), bar);
        bar.enable_steady_tick(TICK);
        if let Some(replaced) = lines.activities.insert(name.to_owned(), bar) {
            replaced.finish_and_clear();
        }
    }

    /// Takes away the live line called `name`.
    pub fn end_activity(&self, name: &str) {
        if let Some(bar) = self.lines().activities.remove(name) {
            bar.finish_and_clear();
        }
    }

    /// Sets the last live line, which also shows the time since it first appeared.
    pub fn set_status(&self, status: impl Display) {
        let Some(live) = &self.live else { return };
        let mut lines = self.lines();
        let bar = lines.status.get_or_insert_with(|| {
            let bar = live.add(spinner("{elapsed_precise:.dim} {wide_msg:.dim}"));
            bar.enable_steady_tick(TICK);
            bar
        });
        bar.set_message(dr_text::one_line(&status.to_string()));
    }

    /// Shows a download of `total` bytes: a bar on a terminal, a line for each tenth in a pipe.
    pub fn download(&self, name: &str, total: u64) -> Download {
        let template =
            "{prefix:.bold} {wide_bar:.cyan/dim} {bytes}/{total_bytes} {bytes_per_sec} {eta}";
        let bar = spinner(template).with_prefix(format!("Downloading {}", dr_text::one_line(name)));
        bar.set_length(total);
        Download {
            bar: self.live.iter().fold(bar, |bar, live| live.add(bar)),
            console: self.clone(),
            total,
        }
    }

    /// Takes away every live line.
    pub fn clear(&self) {
        let LiveLines { activities, status } = std::mem::take(&mut *self.lines());
        for bar in activities.into_values().chain(status) {
            bar.finish_and_clear();
        }
    }

    /// Asks `question` and waits for a line. `None` means that the input has ended.
    ///
    /// Questions are put one at a time, and other output waits until each is answered.
    pub async fn ask(&self, question: &str) -> Option<String> {
        let was_interactive = self.is_interactive();
        let mut reading = self.reading.lock().await;
        // What was typed for an abandoned question is no answer to this one.
        reading.take_if(|read| read.is_finished());
        let mut open = OpenQuestion::show(self, question);
        let read = reading.get_or_insert_with(|| {
            tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok())
        });
        let answer = read.await.ok().flatten();
        *reading = None;
        open.is_answered = answer.is_some();
        // A closed terminal ends the input before its SIGHUP comes, and that is no refusal.
        if answer.is_none() && was_interactive && !self.is_interactive() {
            if !self.interrupt.is_raised() {
                self.interrupt.raise();
            }
            // Lets a caller that watches the interrupt see it first.
            tokio::task::yield_now().await;
        }
        answer
    }

    /// Prints what has waited for an answer, and holds back nothing more.
    pub(crate) fn release(&self) {
        let held = self.held().take();
        for (stream, line) in held.into_iter().flatten() {
            self.print(stream, line);
        }
    }

    fn print(&self, stream: Stream, line: impl Display) {
        let line = line.to_string();
        if let Some(held) = &mut *self.held() {
            return held.push((stream, line));
        }
        // One write, so that lines from two threads cannot interleave.
        let line = line + "\n";
        let write = || match stream {
            Stream::Result => drop(io::stdout().write_all(line.as_bytes())),
            Stream::Progress => drop(io::stderr().write_all(line.as_bytes())),
        };
        match &self.live {
            Some(live) => live.suspend(write),
            None => write(),
        }
    }

    fn held(&self) -> MutexGuard<'_, HeldLines> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lines(&self) -> MutexGuard<'_, LiveLines> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps everything else off the screen while it exists.
struct OpenQuestion<'a> {
    console: &'a Console,
    is_answered: bool,
}

impl<'a> OpenQuestion<'a> {
    fn show(console: &'a Console, question: &str) -> Self {
        console.held().get_or_insert_default();
        if let Some(live) = &console.live {
            let _ = live.clear();
            live.set_draw_target(ProgressDrawTarget::hidden());
        }
        let _ = write!(io::stderr(), "{question} ");
        Self {
            console,
            is_answered: false,
        }
    }
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if !self.is_answered {
            let _ = writeln!(io::stderr());
        }
        if let Some(live) = &self.console.live {
            live.set_draw_target(Screen::target());
        }
        self.console.release();
    }
}

/// A download's progress, shown until this is dropped.
#[derive(Debug)]
pub struct Download {
    bar: ProgressBar,
    console: Console,
    total: u64,
}

impl Download {
    /// Says that `done` bytes have arrived.
    pub fn set(&self, done: u64) {
        let tenth = |bytes: u64| bytes.saturating_mul(10).checked_div(self.total);
        if self.console.live.is_none()
            && let Some(reached) = tenth(done).filter(|&now| Some(now) > tenth(self.bar.position()))
        {
            let size = indicatif::HumanBytes(self.total);
            self.console
                .progress(format_args!("{}: {reached}0% of {size}", self.bar.prefix()));
        }
        self.bar.set_position(done);
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn spinner(template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::hidden().with_style(style)
}

/// Keeps a message's lines and their indents, and nothing that could steer the terminal.
fn printable(message: impl Display) -> String {
    let shown = |c: char| {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            '\u{FFFD}'
        } else {
            c
        }
    };
    message.to_string().chars().map(shown).collect()
}
