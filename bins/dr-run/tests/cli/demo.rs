use crate::support::*;

#[test]
fn without_its_model_the_demo_says_so_and_can_be_resumed() {
    let scratch = Scratch::empty();
    for _ in 0..2 {
        assert!(
            scratch
                .run(&["demo", "--offline"])
                .exits(3)
                .stderr
                .contains("offline")
        );
    }
    assert_eq!(scratch.count("dr-demo/todo.md", "[ ]"), 5);
}

#[test]
fn the_demo_leaves_another_project_alone() {
    let project = Scratch::with_tasks(1);
    let before = project.files();
    project.run(&["demo", ".", "--offline"]).exits(2);
    assert_eq!(project.files(), before);
}
