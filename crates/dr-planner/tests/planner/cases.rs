use dr_planner::{
    BuildError, Builder, Class, FinishError, Graph, Outcome, Recommendation, State, Task,
};

type Named = Task<&'static str>;

fn task(id: &'static str) -> Named {
    Task::new(id)
}

fn graph(tasks: impl IntoIterator<Item = Named>) -> Graph<&'static str> {
    Builder::from_iter(tasks).build().unwrap()
}

fn order(tasks: impl IntoIterator<Item = Named>) -> String {
    let mut schedule = graph(tasks).schedule();
    let mut order = String::new();
    while let Some(id) = schedule.start_next() {
        order.push_str(id);
        schedule.finish(&id, Outcome::Done).unwrap();
    }
    order
}

#[test]
fn every_open_task_has_a_class_and_a_reason() {
    let plan = graph([
        task("old").writes("notes.md").with_state(State::Done),
        task("alone")
            .writes("notes.md")
            .writes("notes.md")
            .needs("old"),
        task("north").writes("birds.json"),
        task("south").writes("birds.json"),
        task("coast").needs("south").after("north", "names it"),
        task("compare").after("north", "names it"),
        task("count").reads("birds.json"),
        task("ticked").needs("north").with_state(State::Done),
        task("follow").needs("ticked"),
        task("tidy").after_all_earlier("removes duplicates"),
    ])
    .plan();
    let rows: Vec<_> = plan
        .tasks
        .iter()
        .map(|row| format!("{:8} {:9} {}", row.id, row.class, row.reason))
        .collect();
    insta::assert_snapshot!(format!("{}\n{}", plan.recommendation, rows.join("\n")));
}

#[test]
fn the_recommendation_follows_the_strictest_class() {
    use Recommendation::*;
    for (tasks, expected) in [
        (vec![task("a"), task("b")], ParallelizeFully),
        (
            vec![task("a").writes("x"), task("b").writes("x")],
            ParallelizeWithMerge,
        ),
        (
            vec![task("a"), task("b").needs("a"), task("c").needs("a")],
            PartialParallel,
        ),
        (vec![task("a"), task("b").needs("a")], SequentialOnly),
        (vec![task("a")], SequentialOnly),
        (vec![], SequentialOnly),
    ] {
        assert_eq!(graph(tasks).plan().recommendation, expected);
        assert_eq!(expected.to_string().to_lowercase().parse(), Ok(expected));
    }
    assert_eq!(" risky ".parse(), Ok(Class::Risky));
    assert!(Class::Safe < Class::Risky && Class::Risky < Class::Blocking);
}

#[test]
fn errors_name_their_tasks() {
    let error = |tasks: Vec<Named>| Builder::from_iter(tasks).build().unwrap_err();
    let repeated = error(vec![task("a"), task("b"), task("a")]);
    assert!(matches!(
        repeated,
        BuildError::RepeatedId {
            id: "a",
            first: 0,
            second: 2,
            ..
        }
    ));
    let messages = [
        repeated.to_string(),
        error(vec![task("a").needs("z")]).to_string(),
        error(vec![task("a").needs("a")]).to_string(),
        error(vec![
            task("x").needs("c"),
            task("a").needs("b"),
            task("b").needs("c"),
            task("c").needs("a"),
        ])
        .to_string(),
        "FINE".parse::<Class>().unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_failure_skips_what_needs_it_and_not_what_comes_after_it() {
    let mut schedule = graph([
        task("a").with_state(State::Failed),
        task("b").needs("a"),
        task("c").needs("b"),
        task("d").after_all_earlier("tidies"),
    ])
    .schedule();
    let skips = schedule.take_initial_skips();
    let skips: Vec<_> = skips.iter().map(|skip| (skip.task, skip.because)).collect();
    assert_eq!(skips, [("b", "a"), ("c", "b")]);
    assert_eq!(schedule.take_initial_skips(), []);
    assert_eq!(schedule.start_next(), Some("d"));
}

#[test]
fn a_need_may_point_forward_and_inferred_order_gives_way_to_it() {
    assert_eq!(order([task("a").needs("c"), task("b"), task("c")]), "bca");
    assert_eq!(
        order([
            task("a").needs("c"),
            task("b"),
            task("c").after_all_earlier("")
        ]),
        "bca"
    );
    assert_eq!(
        order([task("a").writes("x").needs("b"), task("b").reads("x")]),
        "ba"
    );
    assert_eq!(
        order([task("a").reads("x").after("a", ""), task("b").writes("x")]),
        "ab"
    );
}

#[test]
fn only_a_running_task_can_finish() {
    let mut schedule = graph([task("a")]).schedule();
    assert_eq!(
        schedule.finish(&"z", Outcome::Done),
        Err(FinishError::UnknownId("z"))
    );
    assert_eq!(
        schedule.finish(&"a", Outcome::Done),
        Err(FinishError::NotRunning("a"))
    );
    schedule.start_next();
    assert_eq!(schedule.finish(&"a", Outcome::Done), Ok(vec![]));
    assert_eq!(
        schedule.finish(&"a", Outcome::Failed),
        Err(FinishError::NotRunning("a"))
    );
}

/// Laid out naively, these tasks would have over a billion edges, and recursion would overflow.
#[test]
fn long_chains_and_many_barriers_stay_small() {
    const COUNT: usize = 50_000;
    let tasks = (0..COUNT).map(|id| {
        let task = Task::new(id).reads("x").writes("x").after_all_earlier("");
        if id + 1 < COUNT {
            task.needs(id + 1)
        } else {
            task
        }
    });
    let graph = Builder::from_iter(tasks).build().unwrap();
    assert_eq!(graph.plan().recommendation, Recommendation::SequentialOnly);
    let mut schedule = graph.schedule();
    assert_eq!(schedule.start_next(), Some(COUNT - 1));
    assert_eq!(
        schedule
            .finish(&(COUNT - 1), Outcome::Failed)
            .unwrap()
            .len(),
        COUNT - 1
    );
    assert!(schedule.is_finished());
}
