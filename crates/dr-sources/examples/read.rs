//! Prints a source's text as quotes are checked against it, from the cache and local documents.
//!
//! `cargo run -p dr-sources --example read -- PROJECT file:sources/NAME`

use std::error::Error;
use std::io::Write;

use dr_agent::{Source, Sources};
use dr_sources::{ProjectSources, SourcesConfig};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [project, address] = arguments.as_slice() else {
        return Err("usage: read PROJECT ADDRESS".into());
    };
    let mut config = SourcesConfig::default();
    (config.offline, config.read_only) = (true, true);
    let sources = ProjectSources::open(&dr_store::Root::new(project)?, config)?;
    match sources.read(address).await {
        Source::Text(text) => Ok(writeln!(std::io::stdout(), "{text}")?),
        Source::Missing => Err("no such source".into()),
        Source::Unavailable(why) => Err(why.into()),
    }
}
