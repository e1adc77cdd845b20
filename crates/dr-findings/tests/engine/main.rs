//! The engine, through its public API.
#![cfg(test)]

mod evidence;
mod formats;
mod properties;
mod replies;

use dr_findings::{Category, Evidence, Examiner, Finding, Layer, Severity, Supported};

fn claim(place: &str, quote: &str) -> Finding {
    let evidence = Evidence::file_quote(place.into(), quote);
    Finding::new(
        Layer::Dispatch,
        Severity::Medium,
        Category::Safety,
        "it is wrong",
        evidence,
    )
}

fn supported(finding: Finding, text: &str) -> Supported {
    Examiner::new(|_, _| Some(text.to_owned()))
        .examine(finding)
        .unwrap()
}
