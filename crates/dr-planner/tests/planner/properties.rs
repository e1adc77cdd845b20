use dr_planner::{BuildError, Class, Graph, Outcome, Recommendation, Skipped, State};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

use crate::model::{Spec, build, closure, has_edge, specs};

/// For each step of a run, which running task ends and whether it fails.
type Script = Vec<(Index, bool)>;

fn script() -> impl Strategy<Value = Script> {
    vec((any::<Index>(), proptest::bool::weighted(0.3)), 14)
}

/// Runs a graph, checking that each open task ends once, and is skipped only and always if a need
/// failed. `on_step` gets what the schedule offers, every task's state, and the running tasks.
fn run(
    specs: &[Spec],
    graph: &Graph<usize>,
    (jobs, script): (usize, Script),
    mut on_step: impl FnMut(Option<usize>, &[State], &[usize]),
) {
    let skip = |states: &mut [State], skips: Vec<Skipped<usize>>| {
        for Skipped { task, because, .. } in skips {
            assert!(specs[task].needs.contains(&because));
            assert_eq!(
                (states[task], states[because]),
                (State::Open, State::Failed)
            );
            states[task] = State::Failed;
        }
    };
    let mut states: Vec<_> = specs.iter().map(|spec| spec.state).collect();
    let mut schedule = graph.schedule();
    skip(&mut states, schedule.take_initial_skips());
    let mut running = Vec::new();
    for (pick, fails) in script {
        while running.len() < jobs {
            let has_ready = schedule.has_ready();
            let next = schedule.start_next();
            assert_eq!(has_ready, next.is_some());
            on_step(next, &states, &running);
            let Some(task) = next else { break };
            assert!(states[task] == State::Open && !running.contains(&task));
            assert!(
                specs[task]
                    .needs
                    .iter()
                    .all(|&need| states[need] == State::Done)
            );
            running.push(task);
        }
        assert_eq!(
            schedule.remaining(),
            states.iter().filter(|&&state| state == State::Open).count()
        );
        if running.is_empty() {
            break;
        }
        let task = running.remove(pick.index(running.len()));
        let outcome;
        (states[task], outcome) = if fails {
            (State::Failed, Outcome::Failed)
        } else {
            (State::Done, Outcome::Done)
        };
        skip(&mut states, schedule.finish(&task, outcome).unwrap());
    }
    assert!(schedule.is_finished() && !states.contains(&State::Open));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_earliest_task_whose_predecessors_have_ended_starts(specs in specs(false), jobs in 1..5_usize, script in script()) {
        let waits = closure(specs.len(), |a, b| has_edge(&specs, a, b));
        run(&specs, &build(&specs).unwrap(), (jobs, script), |next, states, running| {
            let open = || (0..specs.len()).filter(|&task| states[task] == State::Open);
            let is_ready = |task: &usize| !running.contains(task) && !open().any(|other| waits[*task][other]);
            assert_eq!(next, open().find(is_ready));
        });
    }

    #[test]
    fn only_a_cycle_of_needs_is_an_error_and_only_edges_on_a_cycle_give_way(
        specs in specs(true), jobs in 1..5_usize, script in script(),
    ) {
        let count = specs.len();
        let needs = closure(count, |a, b| specs[a].needs.contains(&b));
        let waits = closure(count, |a, b| has_edge(&specs, a, b));
        let built = build(&specs);
        prop_assert_eq!(built.is_err(), (0..count).any(|task| needs[task][task]));
        match built {
            Ok(graph) => run(&specs, &graph, (jobs, script), |next, states, _| {
                let Some(task) = next else { return };
                for other in (0..count).filter(|&other| has_edge(&specs, task, other)) {
                    assert!(states[other] != State::Open || waits[other][task]);
                }
            }),
            Err(BuildError::Cycle(cycle)) => {
                prop_assert_eq!(cycle.first(), cycle.iter().min());
                for (task, next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                    prop_assert!(specs[*task].needs.contains(next));
                }
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }

    #[test]
    fn classes_and_the_recommendation_follow_their_definitions(specs in specs(false)) {
        let waits = closure(specs.len(), |a, b| has_edge(&specs, a, b));
        let open: Vec<_> = (0..specs.len()).filter(|&task| specs[task].state == State::Open).collect();
        let class = |task: usize| {
            let shares = |other: usize| other != task && specs[task].writes.is_some() && specs[task].writes == specs[other].writes;
            if open.iter().any(|&other| waits[task][other]) {
                Class::Blocking
            } else if open.iter().any(|&other| shares(other)) {
                Class::Risky
            } else {
                Class::Safe
            }
        };
        let plan = build(&specs).unwrap().plan();
        let rows: Vec<_> = plan.tasks.iter().map(|row| (row.id, row.class)).collect();
        prop_assert_eq!(rows, open.iter().map(|&task| (task, class(task))).collect::<Vec<_>>());
        let can_overlap = open.iter().any(|&a| open.iter().any(|&b| b < a && !waits[a][b]));
        prop_assert_eq!(plan.recommendation == Recommendation::SequentialOnly, !can_overlap);
    }
}
