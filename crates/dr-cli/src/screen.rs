use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use console::Term;
use indicatif::{ProgressDrawTarget, TermLike};

const FRAMES_A_SECOND: u8 = 20;

/// Standard error as a place for live lines, on which no write fails.
///
/// Every write to a terminal that has been closed does, and `indicatif` would panic at that.
#[derive(Debug)]
pub(crate) struct Screen {
    term: Term,
    is_gone: AtomicBool,
}

impl Screen {
    pub(crate) fn target() -> ProgressDrawTarget {
        let screen = Self {
            term: Term::buffered_stderr(),
            is_gone: AtomicBool::new(false),
        };
        ProgressDrawTarget::term_like_with_hz(Box::new(screen), FRAMES_A_SECOND)
    }

    fn draw(&self, step: impl FnOnce(&Term) -> io::Result<()>) -> io::Result<()> {
        match self.is_gone.load(Ordering::Relaxed) {
            true => Ok(()),
            false => step(&self.term),
        }
    }
}

/// Only `flush` reaches the terminal. The rest fill a buffer.
impl TermLike for Screen {
    fn width(&self) -> u16 {
        self.term.size().1
    }

    fn height(&self) -> u16 {
        self.term.size().0
    }

    fn move_cursor_up(&self, lines: usize) -> io::Result<()> {
        self.draw(|term| term.move_cursor_up(lines))
    }

    fn move_cursor_down(&self, lines: usize) -> io::Result<()> {
        self.draw(|term| term.move_cursor_down(lines))
    }

    fn move_cursor_right(&self, columns: usize) -> io::Result<()> {
        self.draw(|term| term.move_cursor_right(columns))
    }

    fn move_cursor_left(&self, columns: usize) -> io::Result<()> {
        self.draw(|term| term.move_cursor_left(columns))
    }

    fn write_line(&self, line: &str) -> io::Result<()> {
        self.draw(|term| term.write_line(line))
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.draw(|term| term.write_str(text))
    }

    fn clear_line(&self) -> io::Result<()> {
        self.draw(Term::clear_line)
    }

    fn flush(&self) -> io::Result<()> {
        // A failed flush keeps the buffer, which would grow for as long as the run lasts.
        if self.draw(Term::flush).is_err() {
            self.is_gone.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}
