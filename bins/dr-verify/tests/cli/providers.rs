//! The five steps that choose the peer.

use serde_json::json;

use crate::project::Project;

const CONFIG: &str = "datarim/config.yaml";

fn peer(project: &Project, args: &str) -> String {
    let peer = &project.report(&format!("T-1 {args}"))["peer_review"];
    let calls = project.take_log("calls");
    let call = calls
        .iter()
        .find_map(|call| call.strip_prefix("peer ")?.split(' ').next());
    let said = ["provider", "mode", "source_layer"].map(|key| peer[key].as_str().unwrap_or("-"));
    format!("{} {}", said.join(" "), call.unwrap_or("not-called"))
}

#[test]
fn each_step_beats_the_next() {
    let project = Project::sound();
    assert_eq!(
        peer(&project, ""),
        "sonnet cross_claude_family fallback_subagent model=sonnet"
    );
    project.write(
        "../.config/datarim/config.yaml",
        "peer_review:\n  provider: opus\n",
    );
    project.write(CONFIG, "# Nothing yet.\n");
    assert_eq!(
        peer(&project, ""),
        "opus same_model_isolated per_user_config model=opus"
    );
    project.write(CONFIG, "peer_review:\n  provider: \"Haiku\" # cheap\n");
    assert_eq!(
        peer(&project, ""),
        "haiku cross_claude_family per_project_config model=haiku"
    );
    assert_eq!(
        peer(&project, "--peer-provider NONE"),
        "none - cli_flag not-called"
    );
    project
        .run("T-1 --peer-provider none")
        .expect(0, "skipped: the provider is none");
}

#[test]
fn any_spelling_of_the_key_is_read() {
    let project = Project::sound();
    for config in [
        "Peer_Review: {Provider: 'haiku'}\r\n",
        "peer_review.provider: haiku",
        "a: &a haiku\npeer_review:\n    provider: *a",
    ] {
        project.write(CONFIG, config);
        assert_eq!(
            project.report("T-1")["peer_review"]["provider"],
            "haiku",
            "{config}"
        );
    }
    project
        .write(CONFIG, "")
        .write(".dr-verify/config.yaml", "peer_review: {provider: opus}");
    assert_eq!(project.report("")["peer_review"]["provider"], "opus");
}

#[test]
fn a_provider_off_the_list_is_refused_before_any_call() {
    let project = Project::sound();
    project
        .run("T-1 --peer-provider deepseek")
        .expect(2, "sonnet, haiku, opus, none");
    project
        .run("T-1 --model peer=deepseek")
        .expect(2, "sonnet, haiku, opus, none");
    project
        .run("T-1 --model peer=opus --peer-provider haiku")
        .expect(2, "contradicts");
    for config in [
        "\u{FEFF}peer_review: {provider: deepseek}",
        "peer_review: {provider: [sonnet]}",
        "peer_review: deepseek",
        "peer_review: {provider: sonnet, Provider: deepseek}",
        "peer_review: {provider: sonnet",
    ] {
        project.write(CONFIG, config).run("T-1").expect(2, CONFIG);
        project.run("T-1 --floor-only").expect(2, CONFIG);
    }
    assert_eq!(project.take_log("calls"), [""; 0]);
}

#[test]
fn a_model_for_every_role_leaves_the_peer_alone() {
    let project = Project::sound();
    assert_eq!(
        project.report("T-1 --model other")["verdict"],
        json!("PASS")
    );
    let call = |role, model| format!("{role} model={model} task=T-1 read_only=1");
    let expected = [
        call("peer", "sonnet"),
        call("reviewer", "other"),
        call("security", "other"),
        call("tester", "other"),
    ];
    assert_eq!(project.take_log("calls"), expected);
}
