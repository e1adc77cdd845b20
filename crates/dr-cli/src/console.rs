use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use console::Style;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

const TICK: Duration = Duration::from_millis(120);

/// What a piece of text means, which decides its colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    lines: Arc<Mutex<LiveLines>>,
}

#[derive(Debug, Default)]
struct LiveLines {
    activities: HashMap<String, ProgressBar>,
    status: Option<ProgressBar>,
}

impl Console {
    pub(crate) fn new() -> Self {
        let live = MultiProgress::new();
        Self {
            live: (!live.is_hidden()).then_some(live),
            lines: Arc::default(),
        }
    }

    /// Whether someone is there to answer a question.
    pub fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Prints a line of the result.
    pub fn result(&self, line: impl Display) {
        self.print(io::stdout(), line);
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
        self.print(io::stderr(), line);
    }

    /// Prints a warning.
    pub fn warning(&self, message: impl Display) {
        let label = Tone::Doubtful.progress("warning:");
        self.progress(format_args!("{label} {}", printable(message)));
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
    pub async fn ask(&self, question: &str) -> Option<String> {
        let _hidden = self.live.as_ref().map(Hidden::new);
        let _ = write!(io::stderr(), "{question} ");
        let read = tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok());
        read.await.ok().flatten()
    }

    fn print(&self, mut stream: impl Write, line: impl Display) {
        // One write, so that lines from two threads cannot interleave.
        let mut write = || drop(stream.write_all(format!("{line}\n").as_bytes()));
        match &self.live {
            Some(live) => live.suspend(write),
            None => write(),
        }
    }

    fn lines(&self) -> MutexGuard<'_, LiveLines> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps the live lines off the screen while it exists.
struct Hidden<'a>(&'a MultiProgress);

impl<'a> Hidden<'a> {
    fn new(live: &'a MultiProgress) -> Self {
        let _ = live.clear();
        live.set_draw_target(ProgressDrawTarget::hidden());
        Self(live)
    }
}

impl Drop for Hidden<'_> {
    fn drop(&mut self) {
        self.0.set_draw_target(ProgressDrawTarget::stderr());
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
