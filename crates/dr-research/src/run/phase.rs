//! A phase from its beginning to its line in the changelog.

use std::num::NonZeroUsize;

use dr_changelog::Record;
use dr_planner::Graph;
use dr_roadmap::{PhaseId, PhaseStatus};

use super::driver::Driver;
use super::machine::Machine;
use super::session::Session;
use crate::writer::Edit;
use crate::{
    BatchStats, Ending, Event, PhaseSummary, ProjectError, RunError, StopCause, TaskCounts, layout,
};

/// Runs `phase` on `jobs` slots, or in sequence. Gives an ending if the phase was not completed.
pub(crate) async fn run_phase(
    session: &mut Session,
    phase: &PhaseId,
    jobs: Option<NonZeroUsize>,
) -> Result<Option<Ending>, RunError> {
    let mut driver = Driver::begin(session, phase, jobs)?;
    driver.drive().await?;
    let (ending, stats) = (driver.ending(), driver.stats);
    let ending = match ending {
        None => complete(session, phase, stats)?,
        early => early,
    };
    if ending.is_some() {
        // In case an agent has called the phase complete.
        session.writer.record(vec![Edit::SetPhase {
            phase: phase.clone(),
            status: PhaseStatus::InProgress,
        }])?;
    }
    Ok(ending)
}

/// Has the adversary judge every pending claim, and runs no task.
pub(crate) async fn review_pending(session: &mut Session) -> Result<Option<Ending>, RunError> {
    let no_tasks = Graph::builder()
        .build()
        .map_err(|error| RunError::Stalled(ProjectError::invalid(layout::TODO, error)))?;
    let mut driver = Driver::new(session, Machine::new(no_tasks.schedule(), None))?;
    driver.drive().await?;
    Ok(driver.ending())
}

fn complete(
    session: &mut Session,
    phase: &PhaseId,
    stats: BatchStats,
) -> Result<Option<Ending>, RunError> {
    session.reload()?;
    let TaskCounts { done, failed, open } = session.project.counts(phase);
    // Running them now would let an agent that keeps adding tasks keep the run going.
    if open > 0 {
        let message = format!(
            "phase {phase} gained open tasks during the run ({open}); run again to do them"
        );
        return Ok(Some(Ending::stopped(StopCause::NewTasks, message)));
    }
    let line = session.writer.line(Record::PhaseComplete {
        phase: phase.to_string(),
        done,
        failed,
    });
    let mut edits = vec![
        Edit::SetPhase {
            phase: phase.clone(),
            status: PhaseStatus::Complete,
        },
        line,
    ];
    if session.options.mode.auto_improves() {
        edits.push(Edit::Write {
            file: layout::IMPROVEMENT_DUE.into(),
            text: phase.to_string(),
        });
    }
    session.writer.record(edits)?;
    session.writer.flush()?;
    let parallel = session.options.mode.is_parallel().then_some(stats);
    let summary = PhaseSummary {
        phase: phase.clone(),
        done,
        failed,
        parallel,
    };
    session.summary.phases.push(summary.clone());
    session.emit(Event::PhaseEnded(summary));
    Ok(None)
}
