//! One run: the session, the phases that it drives, and its calls to the researcher and adversary.
//!
//! `machine` decides what starts next and `driver` does it. `tasks` prepares each `researcher_call`
//! and records its work. Its claims wait in `pending_claims` until `reviews` makes an
//! `adversary_call` of them. Both kinds of call are a `resumable_call`, kept among the `receipts`.
//! `lifecycle` checks the stored claims as a run begins, and keeps what it finds as `standings`.

mod adversary_call;
mod call_output;
mod data_index;
mod driver;
mod indexing;
mod lifecycle;
mod machine;
mod pending_claims;
mod phase;
mod receipts;
mod researcher_call;
mod resumable_call;
mod reviews;
mod session;
mod standings;
mod tasks;
mod work;

pub(crate) use self::data_index::RefreshScope;
pub(crate) use self::indexing::index_data;
pub(crate) use self::lifecycle::{begin, finish};
pub(crate) use self::phase::{review_pending, run_phase};
pub(crate) use self::resumable_call::{Unfinished, pass_on_panic};
pub(crate) use self::session::Session;
pub(crate) use self::tasks::trial;
pub(crate) use self::work::Work;
