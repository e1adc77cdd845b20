//! Stands in for the embedded model in a build without it.

use std::sync::Arc;

use dr_agent::Sources;
use dr_check::Judge;
use dr_cli::Failure;
use dr_research::Team;

use crate::App;

const ABSENT: &str =
    "this dr-run was built without the reader; install it with its default features";

pub(crate) async fn team(_: &App, _: Arc<dyn Sources>) -> Result<Team, Failure> {
    Err(Failure::stopped(ABSENT))
}

pub(crate) async fn judge(_: &App) -> Result<Box<dyn Judge>, Failure> {
    Err(Failure::stopped(ABSENT))
}

pub(crate) async fn diagnose(_: &App) -> Result<String, String> {
    Err(ABSENT.into())
}
