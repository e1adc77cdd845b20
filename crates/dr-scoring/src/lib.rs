//! Entry checks, adversary verdicts, survival and trust scores.
//!
//! A research entry is a [`serde_json::Value`], and goes through four steps:
//!
//! 1. [`EntryRules::check`] accepts or rejects a task's output. [`stamp`] overwrites what a model
//!    may not decide, and [`revise`] works out what a revising task changes.
//! 2. [`claims`] lists what an entry asserts, for an adversary to attack.
//! 3. [`AdversarySchema::read`] matches the adversary's reply to those claims, and
//!    [`Verdicts::judge`] turns it into [`Record`]s, downgrading what its evidence does not bear out.
//! 4. A [`Sidecar`] finds the record of each claim, and [`Trust`] adds them up.
//!
//! Later, a [`CheckedClaim`] says whether a verdict still stands against the sources, [`carry_over`]
//! keeps corrections and earlier values when an entry is replaced, and [`Bases`] marks the
//! conclusions that rest on what has changed.
//!
//! Nothing here reads a source. Quotes are looked for by closures, and the URLs that a closure
//! will be asked about are listed beforehand, so they can be loaded asynchronously.
//!
//! ```
//! use dr_scoring::{AdversarySchema, EntryRules, Grounding, Kind, Sidecar, Trust, claims, stamp};
//! use serde_json::json;
//!
//! let page = "The bridge opened in 1932. Some records say 1933.";
//! let find = |_url: &str, quote: &str| match page.contains(quote) {
//!     true => Grounding::Quoted,
//!     false => Grounding::QuoteNotFound,
//! };
//!
//! let rules = EntryRules::new([json!({"required": ["name"]})], ["opened"]);
//! let output = json!([{
//!     "name": "Mill Bridge", "opened": 1932,
//!     "status": "COMPLETE", "sources": ["file:sources/bridges.md"],
//!     "provenance": {"opened": {
//!         "claim_text": "Mill Bridge opened in 1932", "confidence_score": 0.9,
//!         "source_url": "file:sources/bridges.md", "source_quote": "opened in 1932",
//!     }},
//! }]);
//! let mut entry = rules.check(output, Kind::Collect, |_| false)?.entries.remove(0);
//! stamp(&mut entry, "P1.01", find);
//! let claims = claims(&entry, rules.provenance_fields());
//!
//! let reply = json!([{
//!     "task_id": "P1.01", "field_name": "opened", "claim_text": "Mill Bridge opened in 1932",
//!     "verdict": "weakened", "adversary_evidence": "Some records say 1933",
//! }]);
//! let verdicts = AdversarySchema::default().read(&reply, &claims)?;
//! assert_eq!(verdicts.urls(), ["file:sources/bridges.md"]);
//! let sidecar: Sidecar = verdicts.judge(find).into_iter().collect();
//!
//! let trust = Trust::of(&claims, &sidecar);
//! assert_eq!((trust.weakened, trust.quotes_found, trust.score()), (1, 1, Some(0.6)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adversary;
mod bases;
mod checked;
mod citation;
mod claim;
mod digest;
mod dropped;
mod envelope;
mod failure;
mod grounding;
mod history;
mod identity;
mod judge;
mod marker;
mod matching;
mod name;
mod output;
mod record;
mod refutations;
mod revise;
mod rules;
mod schema;
mod score;
mod sidecar;
mod stamp;
mod support;
mod text;
mod trust;

pub use dr_words::ParseWordError;

pub use crate::{
    adversary::{AdversarySchema, DEFAULT_ADVERSARY_SCHEMA, ReplyError},
    bases::{Bases, Doubt, DoubtCause},
    checked::{CheckedClaim, Lapse, StoredClaim},
    citation::{check_markdown, cites_source},
    claim::{Claim, all_claims, claims},
    dropped::{DropReason, Dropped},
    envelope::{Citation, cited_urls, entry_urls, field_value},
    failure::{CheckError, EntryRef, Failure, Warning},
    grounding::Grounding,
    history::{
        FieldCorrection, Superseded, carry_over, correction, is_bookkeeping, is_corrected,
        keep_unchanged, superseded,
    },
    identity::Identity,
    judge::Verdicts,
    marker::Marker,
    name::{entry_name, name_key},
    output::{Accepted, Kind, NothingFound, Removal},
    record::{Downgrade, EvidenceVerified, Fact, Record, RecordError},
    refutations::Refutations,
    revise::{Existing, Replacement, Revision, revise, revise_anyway},
    rules::EntryRules,
    schema::SchemaError,
    score::{DEFAULT_CONFIDENCE, DEFAULT_DELTA, Verdict},
    sidecar::{Sidecar, SidecarIndex},
    stamp::{looked_in, mark_revised, stamp, stamp_gaps, stamp_sources},
    trust::Trust,
};
