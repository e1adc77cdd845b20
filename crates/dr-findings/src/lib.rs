//! The findings of a review, and the verdict that they add up to.
//!
//! Code and models both raise [`Finding`]s, and the same rules judge them:
//!
//! 1. [`Review::parse`] reads a model's reply, and sets aside what is malformed.
//! 2. An [`Examiner`] looks each finding's evidence up, corrects its line and gives it a
//!    [`Fingerprint`]. It reads files through your closure: this crate touches no file itself.
//! 3. An [`Assessment`] applies [`Waivers`], merges duplicates and gives the [`Verdict`].
//!
//! [`to_sarif`] and [`to_github_annotation`] show findings in CI, and [`JSON_SCHEMA`] describes
//! their JSON.
//!
//! ```
//! use dr_findings::{
//!     Assessment, Category, Evidence, Examiner, Finding, Layer, Severity, Verdict, Waivers,
//! };
//!
//! let claim = |severity, quote| {
//!     let evidence = Evidence::file_quote("deploy.sh:1".into(), quote);
//!     Finding::new(Layer::Dispatch, severity, Category::Safety, "may delete /", evidence)
//! };
//! let findings = [claim(Severity::Medium, "rm -rf $dir/"), claim(Severity::High, "sudo rm")];
//!
//! let mut examiner = Examiner::new(|_path, _revision| Some("set -e\nrm -rf $dir/\n".into()));
//! let examined = findings.map(|finding| examiner.examine(finding));
//! let assessment = Assessment::new(examined, &Waivers::new());
//!
//! assert_eq!(assessment.findings[0].finding.artifact_ref.to_string(), "deploy.sh:2");
//! assert_eq!(assessment.discarded.len(), 1); // The file has no `sudo rm`.
//! assert_eq!(assessment.verdict(), Verdict::Conditional);
//! ```

mod assessment;
mod code_quote;
mod duplicates;
mod examiner;
mod finding;
mod fingerprint;
mod github;
mod location;
mod names;
mod outcome;
mod printable;
mod reply;
mod sarif;

pub use assessment::{Assessment, Waivers};
pub use dr_words::ParseWordError;
pub use examiner::{Examiner, Revision};
pub use finding::{Evidence, Finding};
pub use fingerprint::{Fingerprint, ParseFingerprintError};
pub use github::to_github_annotation;
pub use location::Location;
pub use names::{
    Category, DiscardReason, EvidenceKind, Layer, PeerMode, ProviderSource, Severity, Verdict,
};
pub use outcome::{Discarded, Supported};
pub use printable::printable;
pub use reply::{Review, ReviewError};
pub use sarif::{SarifRun, to_sarif};

/// The JSON Schema (draft 2020-12) of a [`Supported`] finding.
pub const JSON_SCHEMA: &str = include_str!("../finding.schema.json");
