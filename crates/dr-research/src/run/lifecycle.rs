//! The beginning and the end of a run, which both read sources.

use dr_scoring::{Trust, all_claims};

use super::session::Session;
use super::standings::Standings;
use crate::quotes::unless_interrupted;
use crate::{ClaimChecker, Ending, Project, ProjectError, RunError, RunOptions, Runner, Summary};

/// Opens a session, and finds out which of the project's verdicts still stand.
pub(crate) async fn begin(
    runner: &Runner,
    project: &Project,
    options: &RunOptions,
) -> Result<Session, RunError> {
    let mut session = Session::open(runner, project, options)?;
    match check_claims(&mut session).await {
        Ok(()) => Ok(session),
        Err(error) => Err(session.abandon(error)),
    }
}

async fn check_claims(session: &mut Session) -> Result<(), RunError> {
    let (project, runner) = (&session.project, &session.runner);
    let mut checker = ClaimChecker::new(project, &*runner.sources).map_err(RunError::Stalled)?;
    checker.pins.collect();
    let (fields, mut standings) = (
        project.architecture().provenance_fields(),
        Standings::default(),
    );
    // A file that cannot be read is named when it is indexed.
    for file in project.data_files() {
        let Ok(data) = project.data(&file) else {
            continue;
        };
        let checking = checker.check_file(&data, |entry, checked| {
            for (stored, checked) in all_claims(&entry, fields).iter().zip(&checked) {
                standings.note(&file, stored, checked);
            }
        });
        if unless_interrupted(checking, &runner.interrupt)
            .await
            .is_err()
        {
            break;
        }
    }
    let pins = checker.pins.into_edit();
    session.index.standings = standings;
    Ok(pins.map_or(Ok(()), |edit| session.writer.record(vec![edit]))?)
}

/// Ends the run, however it went.
pub(crate) async fn finish(
    mut session: Session,
    result: Result<Ending, RunError>,
) -> Result<Summary, RunError> {
    let ending = match result {
        Ok(ending) => ending,
        Err(error) => return Err(session.abandon(error)),
    };
    session.record_ending(&ending)?;
    let mut trust = Trust::default();
    for file in session.project.data_files() {
        trust += tally(&session, &file).unwrap_or_default();
    }
    if let Ok(mut checker) = ClaimChecker::new(&session.project, &*session.runner.sources)
        && let Ok(Ok(cited)) =
            unless_interrupted(checker.check_memos(), &session.runner.interrupt).await
    {
        cited.iter().for_each(|it| trust.count_memo(it.grounding));
    }
    session.close(ending, trust)
}

fn tally(session: &Session, file: &str) -> Result<Trust, ProjectError> {
    let (data, mut trust) = (session.project.data(file)?, Trust::default());
    if let Some(error) = data
        .sidecar_error()
        .filter(|_| session.index.is_read && session.is_reviewable(file))
    {
        session.warn(format!("{error}; this run's verdicts on {file} are lost"));
    }
    for entry in data.entries() {
        for mut claim in all_claims(&entry?, session.project.architecture().provenance_fields()) {
            let record = data.record_for(&claim)?;
            let record = session.index.standings.apply(file, &mut claim, record);
            trust.count(&claim, record.as_ref());
        }
    }
    Ok(trust)
}
