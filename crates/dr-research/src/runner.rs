//! What a run works with: its team, sources, clock, disk and listeners.

use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, EventSink, Interrupt, Sources, SystemClock};
use dr_store::{Disk, OsDisk};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::{Event, Team};

/// Runs projects with one team. Cheap to clone.
#[derive(Clone)]
pub struct Runner {
    pub(crate) team: Team,
    pub(crate) sources: Arc<dyn Sources>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) events: Arc<dyn EventSink<Event>>,
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) interrupt: Interrupt,
}

impl Runner {
    /// A runner that checks quotes against `sources`, on the real clock and disk, telling no one.
    pub fn new(team: Team, sources: Arc<dyn Sources>) -> Self {
        Self {
            team,
            sources,
            clock: Arc::new(SystemClock::new()),
            events: Arc::new(|_: &Event| {}),
            disk: Arc::new(OsDisk),
            interrupt: Interrupt::new(),
        }
    }

    /// Takes timestamps and the time limit from `clock`.
    #[must_use]
    pub fn with_clock(self, clock: Arc<dyn Clock>) -> Self {
        Self { clock, ..self }
    }

    /// Tells `events` what happens.
    #[must_use]
    pub fn with_events(self, events: Arc<dyn EventSink<Event>>) -> Self {
        Self { events, ..self }
    }

    /// Writes through `disk`.
    #[must_use]
    pub fn with_disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    /// Cancels its calls and ends the run in good order once `interrupt` is raised.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    pub(crate) fn today(&self) -> Date {
        TimeZone::UTC.to_datetime(self.clock.now()).date()
    }

    pub(crate) fn now(&self) -> String {
        entry_time(&*self.clock)
    }
}

/// The time as entries store it. It is always of one length, so it sorts as text.
pub(crate) fn entry_time(clock: &dyn Clock) -> String {
    format!("{:.3}", clock.now())
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").finish_non_exhaustive()
    }
}
