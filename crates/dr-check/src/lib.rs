//! Audits the citations of a report against their sources.
//!
//! 1. A [`Report`] finds each citation, and the words that it stands for: a [`Claim`].
//! 2. [`Audit::by_code`] reads the sources through any [`Sources`](dr_agent::Sources), and checks
//!    that they exist and hold each claim's quotations and figures.
//! 3. [`Audit::judge`] asks a [`Judge`] for the source's words behind each fact, and looks those up.
//!    [`AgentJudge`] is one for any agent runtime, and a [`Cache`] saves asking twice.
//!
//! Each claim ends as a [`Finding`] with an [`Outcome`]. [`Audit::to_json`] and [`page`] write them
//! out. The crate has no HTTP client and no model of its own.
//!
//! The feature `files` adds `Report::read` for PDF, HTML and office files, and `ReportSources`,
//! which reads the files that a report links to and saved copies of its pages.
//!
//! ```
//! use dr_agent::testing::MemorySources;
//! use dr_check::{Audit, Outcome, Report};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let report = Report::from_markdown(
//!     "The bridge opened in 1932. [1] It is 240 metres long. [1]\n\n[1] https://example.org/mill",
//! );
//! let page = "Mill Bridge, which is 420 metres long, opened in 1932.";
//! let sources = MemorySources::new([("https://example.org/mill", page)]);
//!
//! let audit = Audit::by_code(report.claims(), &sources).await;
//! let [opened, length] = audit.findings() else { unreachable!() };
//! assert_eq!(opened.outcome, Outcome::Unsure, "code alone passes nothing");
//! assert_eq!(length.outcome, Outcome::NotStated);
//! assert_eq!(length.evidence[0].quote, page);
//! # }
//! ```

mod agent;
mod audit;
mod batches;
mod cache;
mod case;
mod claim;
mod figures;
#[cfg(feature = "files")]
mod files;
mod finding;
mod judge;
mod page;
mod passages;
mod pattern;
mod question;
mod report;
mod sentences;
mod source;
mod terms;
mod verdict;

pub use agent::AgentJudge;
pub use audit::{Audit, Progress};
pub use cache::Cache;
pub use claim::{Claim, Reference, Uncited};
#[cfg(feature = "files")]
pub use files::{ReadError, ReportSources, SavedCopies};
pub use finding::{Evidence, Finding, Outcome};
pub use judge::{Fact, Judge, JudgeError, Judgement, Stance};
pub use page::{is_page, page};
pub use question::Question;
pub use report::Report;
pub use source::Quote;
pub use terms::overlap;
