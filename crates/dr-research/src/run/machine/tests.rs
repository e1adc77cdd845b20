use std::collections::{HashMap, HashSet};

use dr_planner::Outcome::{Done, Failed};
use dr_planner::{Graph, Task};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

fn independent(tasks: usize, jobs: usize) -> Machine<usize> {
    let mut builder = Graph::builder();
    for id in 0..tasks {
        builder.push(Task::new(id));
    }
    Machine::new(builder.build().unwrap().schedule(), NonZeroUsize::new(jobs))
}

/// Ends these tasks, then gives in words all that the machine wants done.
fn after(machine: &mut Machine<usize>, ended: &[(usize, Outcome)]) -> String {
    for (id, outcome) in ended {
        machine.ended(id, *outcome);
    }
    let words = std::iter::from_fn(|| machine.next(false)).map(|step| match step {
        Step::Start(id) => id.to_string(),
        Step::Skip(skipped) => format!("skip {}", skipped.task),
        Step::Close(batch) => format!("close {}", batch.tasks.len()),
        Step::FallBack { failures } => format!("fall back {failures}"),
    });
    words.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_success_frees_its_slot_and_a_failure_holds_it_until_the_batch_closes() {
    let mut machine = independent(9, 3);
    assert_eq!(after(&mut machine, &[]), "0, 1, 2");
    assert_eq!(after(&mut machine, &[(0, Done)]), "3");
    assert_eq!(after(&mut machine, &[(1, Failed)]), "");
    assert_eq!(after(&mut machine, &[(2, Done)]), "close 3, 4, 5");
}

#[test]
fn after_a_fallback_running_tasks_finish_and_the_streak_starts_from_zero() {
    let mut machine = independent(20, 4);
    assert_eq!(after(&mut machine, &[]), "0, 1, 2, 3");
    assert_eq!(after(&mut machine, &[(0, Done)]), "4");
    let three_failures = [(1, Failed), (2, Failed), (3, Failed)];
    assert_eq!(after(&mut machine, &three_failures), "close 4, fall back 3");
    assert_eq!(after(&mut machine, &[(4, Failed)]), "close 1, 5");
    assert_eq!(after(&mut machine, &[(5, Failed)]), "6");
    assert_eq!(after(&mut machine, &[(6, Failed)]), "7");
    assert_eq!(after(&mut machine, &[(7, Failed)]), "close 3");
    assert!(machine.has_failed_too_often());
}

#[test]
fn two_jobs_fall_back_too() {
    let mut machine = independent(20, 2);
    assert_eq!(after(&mut machine, &[]), "0, 1");
    assert_eq!(
        after(&mut machine, &[(0, Failed), (1, Failed)]),
        "close 2, 2, 3"
    );
    assert_eq!(
        after(&mut machine, &[(2, Failed), (3, Failed)]),
        "close 2, fall back 4, 4"
    );
}

#[test]
fn a_review_holds_up_sequential_work_only() {
    assert_eq!(independent(2, 0).next(true), None);
    assert_eq!(independent(2, 2).next(true), Some(Step::Start(0)));
}

#[derive(Debug, Clone)]
struct Scripted {
    needs: Vec<Index>,
    after: Vec<Index>,
    after_all: bool,
    outcome: Outcome,
    turn: Index,
}

fn scripted() -> impl Strategy<Value = Scripted> {
    let edges = || prop::collection::vec(any::<Index>(), 0..2);
    let chance = prop::bool::weighted;
    (edges(), edges(), chance(0.1), chance(0.25), any::<Index>()).prop_map(
        |(needs, after, after_all, fails, turn)| Scripted {
            needs,
            after,
            after_all,
            outcome: if fails { Failed } else { Done },
            turn,
        },
    )
}

fn earlier(edges: &[Index], id: usize) -> Vec<usize> {
    edges
        .iter()
        .filter(|_| id > 0)
        .map(|edge| edge.index(id))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn every_run_keeps_order_and_limits_and_ends(
        tasks in prop::collection::vec(scripted(), 0..30),
        jobs in 0..7_usize,
        halt_at in 0..90_usize,
    ) {
        let mut builder = Graph::builder();
        for (id, task) in tasks.iter().enumerate() {
            let mut node = earlier(&task.needs, id).into_iter().fold(Task::new(id), Task::needs);
            node = earlier(&task.after, id).into_iter().fold(node, |node, other| node.after(other, ""));
            builder.push(if task.after_all { node.after_all_earlier("") } else { node });
        }
        let mut machine = Machine::new(builder.build().unwrap().schedule(), NonZeroUsize::new(jobs));
        let (mut running, mut ended) = (Vec::new(), HashMap::new());
        let (mut started, mut closed) = (HashSet::new(), HashSet::new());
        let (mut limit, mut halted) = (jobs.max(1), false);

        for turn in 0.. {
            prop_assert!(turn <= tasks.len(), "the run does not end");
            while let Some(step) = machine.next(false) {
                match step {
                    Step::Start(id) => {
                        let task = &tasks[id];
                        prop_assert!(started.insert(id) && !ended.contains_key(&id) && !halted);
                        prop_assert!(earlier(&task.needs, id).iter().all(|other| ended.get(other) == Some(&Done)));
                        prop_assert!(earlier(&task.after, id).iter().all(|other| ended.contains_key(other)));
                        prop_assert!(!task.after_all || (0..id).all(|other| ended.contains_key(&other)));
                        running.push(id);
                        prop_assert!(running.len() <= limit);
                    }
                    Step::Skip(Skipped { task, because, .. }) => {
                        prop_assert_eq!(ended.get(&because), Some(&Failed));
                        prop_assert!(!started.contains(&task) && ended.insert(task, Failed).is_none());
                    }
                    Step::Close(batch) => {
                        for (id, outcome) in batch.tasks {
                            prop_assert!(closed.insert(id));
                            prop_assert_eq!(outcome, Some(tasks[id].outcome));
                        }
                    }
                    Step::FallBack { .. } => limit = 1,
                }
            }
            if running.is_empty() {
                break;
            }
            let id = running.remove(tasks[turn].turn.index(running.len()));
            if turn == halt_at {
                halted = true;
                started.remove(&id);
                machine.abandoned(&id);
            } else {
                prop_assert!(ended.insert(id, tasks[id].outcome).is_none());
                machine.ended(&id, tasks[id].outcome);
            }
        }
        prop_assert_eq!(closed, started);
        prop_assert_eq!(machine.is_finished(), ended.len() == tasks.len());
        prop_assert!(machine.is_finished() || halted || machine.has_failed_too_often());
    }
}
