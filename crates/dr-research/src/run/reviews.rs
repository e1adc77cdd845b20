//! The adversary's queue of calls, and putting its verdicts on record.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use dr_changelog::Record as Line;
use dr_scoring::{AdversarySchema, Claim, Record, Sidecar, Trust};
use dr_store::StoreError;
use serde_json::Value;

use super::adversary_call::AdversaryCall;
use super::indexing::{give_up_on_sidecar, refill_pending};
use super::machine::MOST_FAILURES;
use super::pending_claims::ClaimGroup;
use super::resumable_call::{CallResult, ResumableCall};
use super::session::Session;
use crate::writer::Edit;
use crate::{Challenge, Event, Lowest, Project, ProjectError, layout};

/// One call of a review.
pub(super) struct QueuedCall {
    review: usize,
    group: ClaimGroup,
    /// Empty until the call has its claims on disk.
    name: String,
}

/// The calls that are summed up together.
#[derive(Default)]
struct Review {
    calls_left: usize,
    tasks: BTreeSet<String>,
    tally: Trust,
    lowest: Option<Lowest>,
}

pub(super) struct Reviews {
    schema: AdversarySchema,
    waiting: VecDeque<QueuedCall>,
    open: HashMap<usize, Review>,
    pub(super) running: usize,
    failures_in_a_row: usize,
    /// The first review that is of no batch, but of what is left.
    first_sweep: Option<usize>,
}

impl Reviews {
    /// Begins with the calls that a killed run had finished and not yet recorded.
    pub(super) fn new(session: &mut Session, schema: AdversarySchema) -> Self {
        let mut reviews = Self {
            schema,
            waiting: VecDeque::new(),
            open: HashMap::new(),
            running: 0,
            failures_in_a_row: 0,
            first_sweep: None,
        };
        let mut resumed = Vec::new();
        for (name, keys) in session.receipts.take_adversary_calls() {
            match session.pending.take_exactly(keys) {
                Some(group) => resumed.push((name, group)),
                None => session
                    .receipts
                    .discard(session.receipts.adversary_call_files(&name)),
            }
        }
        reviews.enqueue(session, resumed);
        reviews
    }

    pub(super) fn is_busy(&self) -> bool {
        self.running > 0 || !self.waiting.is_empty()
    }

    pub(super) fn add(&mut self, session: &mut Session, groups: Vec<ClaimGroup>) {
        self.enqueue(
            session,
            groups
                .into_iter()
                .map(|group| (String::new(), group))
                .collect(),
        );
    }

    /// Sends what no batch has: older claims, and then those that got no verdict.
    ///
    /// There may be thousands, so this stops when time is up or the adversary keeps failing.
    pub(super) fn sweep(
        &mut self,
        session: &mut Session,
        is_out_of_time: bool,
    ) -> Result<(), StoreError> {
        if is_out_of_time || self.failures_in_a_row >= MOST_FAILURES {
            let first = self.first_sweep.unwrap_or(usize::MAX);
            while let Some(queued) = self.waiting.pop_back_if(|queued| queued.review >= first) {
                session.pending.put_back(&queued.group);
                self.conclude(session, queued, None)?;
            }
        } else if !self.is_busy() {
            self.first_sweep.get_or_insert(session.pending.reviews + 1);
            refill_pending(session)?;
            let groups = session.pending.take_rest();
            self.add(session, groups);
        }
        Ok(())
    }

    fn enqueue(&mut self, session: &mut Session, calls: Vec<(String, ClaimGroup)>) {
        if calls.is_empty() {
            return;
        }
        session.pending.reviews += 1;
        let review = session.pending.reviews;
        let claims = calls.iter().map(|(_, group)| group.claims.len()).sum();
        session.emit(Event::ReviewStarted {
            batch: review,
            claims,
        });
        self.open.insert(
            review,
            Review {
                calls_left: calls.len(),
                ..Review::default()
            },
        );
        self.waiting
            .extend(calls.into_iter().map(|(name, group)| QueuedCall {
                review,
                group,
                name,
            }));
    }

    pub(super) fn start_next(
        &mut self,
        session: &mut Session,
    ) -> Result<Option<(QueuedCall, AdversaryCall)>, StoreError> {
        let Some(mut queued) = self.waiting.pop_front() else {
            return Ok(None);
        };
        let (keys, claims): (Vec<_>, Vec<_>) = queued.group.claims.iter().cloned().unzip();
        let files: BTreeSet<_> = keys.iter().map(|key| key.file.clone()).collect();
        files.iter().for_each(|file| session.writer.guard(file));
        let attempt = 1 + u32::from(queued.group.is_second_time);
        if queued.name.is_empty() {
            queued.name = session.receipts.begin_adversary_call(keys, attempt)?;
        }
        let call = ResumableCall {
            may_ask_twice: attempt == 1,
            ..session.receipts.adversary_call(&queued.name)
        };
        let challenge = Challenge {
            questions: questions(&session.project, &claims),
            refutations: session.index.refutations.among(&claims),
            today: session.runner.today(),
            claims,
            files: files.into_iter().collect(),
            attempt,
            schema: format!("{:#}", self.schema.as_value()),
            write_to: call.output.clone(),
            timeout: session.options.adversary_timeout,
            correction: None,
        };
        self.running += 1;
        Ok(Some((
            queued,
            AdversaryCall {
                challenge,
                schema: self.schema.clone(),
                call,
            },
        )))
    }

    /// Takes a call's result. A halted call has none, and any receipt stays for the next run.
    pub(super) fn ended(
        &mut self,
        session: &mut Session,
        queued: QueuedCall,
        result: Option<CallResult<Vec<Record>>>,
    ) -> Result<(), StoreError> {
        self.running -= 1;
        let has_failed = result
            .as_ref()
            .is_none_or(|concluded| concluded.result.is_err());
        self.failures_in_a_row = if has_failed {
            self.failures_in_a_row + 1
        } else {
            0
        };
        self.conclude(session, queued, result)
    }

    fn conclude(
        &mut self,
        session: &mut Session,
        queued: QueuedCall,
        result: Option<CallResult<Vec<Record>>>,
    ) -> Result<(), StoreError> {
        let mut review = self.open.remove(&queued.review).unwrap_or_default();
        review.calls_left = review.calls_left.saturating_sub(1);
        let mut edits = Vec::new();
        let is_concluded = result.is_some();
        match result {
            Some(concluded) => {
                edits = take_verdicts(session, queued.group, concluded, &mut review)?
            }
            None => queued
                .group
                .claims
                .iter()
                .for_each(|(_, claim)| review.tally.count(claim, None)),
        }
        let is_over = review.calls_left == 0;
        if is_over && review.tally.reviewed() > 0 {
            let Trust {
                confirmed,
                weakened,
                refuted,
                unverifiable,
                ..
            } = review.tally;
            let (batch, tasks) = (queued.review, review.tasks.iter().cloned().collect());
            edits.push(session.writer.line(Line::AdversaryDone {
                batch,
                tasks,
                confirmed,
                weakened,
                refuted,
                unverifiable,
            }));
        }
        if !edits.is_empty() {
            session.writer.record(edits)?;
        }
        if is_concluded {
            session
                .writer
                .discard_after_flush(session.receipts.adversary_call_files(&queued.name));
        }
        if is_over {
            let (tally, lowest) = (review.tally.into(), review.lowest);
            session.emit(Event::ReviewEnded {
                batch: queued.review,
                tally,
                lowest,
            });
        } else {
            self.open.insert(queued.review, review);
        }
        Ok(())
    }
}

/// What the project's schemas ask of the fields of `claims`.
fn questions(project: &Project, claims: &[Claim]) -> BTreeMap<String, String> {
    let question = |field: &String| {
        let mut schemas = project.field_schemas(field);
        let question = schemas.find_map(|schema| schema.get("description")?.as_str())?;
        Some((field.clone(), question.to_owned()))
    };
    claims
        .iter()
        .filter_map(|claim| question(&claim.field_name))
        .collect()
}

/// Counts the verdicts of one call into `review`, and gives the edits that store them.
fn take_verdicts(
    session: &mut Session,
    group: ClaimGroup,
    concluded: CallResult<Vec<Record>>,
    review: &mut Review,
) -> Result<Vec<Edit>, StoreError> {
    let tasks: BTreeSet<_> = group
        .claims
        .iter()
        .filter_map(|(_, claim)| claim.task_id.clone())
        .collect();
    let mut edits = Vec::new();
    let verdicts: Sidecar = match concluded.result {
        Ok(records) => records.into_iter().collect(),
        Err(why) => {
            let reason = session.redact(&why);
            session.warn(format!(
                "the adversary failed, so its claims stay pending: {reason}"
            ));
            edits.push(session.writer.line(Line::AdversaryFailed {
                tasks: tasks.iter().cloned().collect(),
                reason,
            }));
            Sidecar::new()
        }
    };
    review.tasks.extend(tasks);

    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (key, claim) in group.claims {
        let record = verdicts.record_for(&claim);
        review.tally.count(&claim, record);
        let Some(record) = record else {
            if !group.is_second_time && !concluded.asked_twice {
                session.pending.unanswered(key);
            }
            continue;
        };
        let score = record.score_for(&claim);
        if review
            .lowest
            .as_ref()
            .is_none_or(|lowest| score < lowest.score)
        {
            review.lowest = Some(Lowest {
                claim_text: claim.claim_text.clone(),
                score,
            });
        }
        session.pending.judged(&key);
        session.index.standings.judged(&key);
        session.index.refutations.note(&claim, record);
        session.index.judged(&key.file, &claim, record);
        by_file
            .entry(key.file)
            .or_default()
            .push(Value::from(record.clone()));
    }
    for (data_file, records) in by_file {
        let file = layout::sidecar(&data_file);
        match session.project.root().resolve(&file) {
            Ok(path) if path.is_file() || !path.exists() => {
                edits.push(Edit::AppendVerdicts { file, records })
            }
            _ => give_up_on_sidecar(
                session,
                &data_file,
                &ProjectError::invalid(&file, "cannot be written"),
            )?,
        }
    }
    Ok(edits)
}
