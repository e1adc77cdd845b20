use insta::assert_snapshot;

use super::*;

#[test]
fn detection_takes_claude_then_codex_then_a_key() {
    let (machine, server) = (Machine::new(), saying("hello"));
    assert_snapshot!(machine.run(&[]), @"
    exit 3
    err: error: no agent was found. Any one of these will do:
    err:   install Claude Code (npm install -g @anthropic-ai/claude-code) or Codex (npm install -g @openai/codex)
    err:   set ANTHROPIC_API_KEY or OPENAI_API_KEY
    err:   pass --base-url URL for a local model server, or --agent-command CMD for a program of your own
    err:   use `dr-run --runtime reader`, which reads local documents and needs no agent
    ");
    let detected = || machine.transcript(&mut machine.with_key(&server, &[]));
    assert_eq!(
        detected(),
        "exit 0\nerr: Using the api runtime (http://server/v1).\n"
    );
    machine.install("codex", "9.1.0", "");
    assert_eq!(
        detected(),
        "exit 0\nerr: Using the codex runtime (version 9.1.0).\n"
    );
    machine.install("claude", "9.2.0", "");
    assert_eq!(
        detected(),
        "exit 0\nerr: Using the claude runtime (version 9.2.0).\n"
    );
}

#[test]
fn an_unusable_program_never_gives_way_to_a_billed_key() {
    let logged_out = r#"cat > /dev/null
echo '{"type":"assistant","error":"authentication_failed","message":{"content":[]}}'
echo '{"type":"result","subtype":"success","is_error":true,"terminal_reason":"api_error","result":"Not logged in"}'
exit 1"#;
    for (version, script, says) in [
        ("9.0.0", logged_out, "Not logged in"),
        ("0.1.0", "exit 0", "too old"),
    ] {
        let (machine, server) = (Machine::new(), saying("hello"));
        machine.install("claude", version, script);
        let text = machine.transcript(&mut machine.with_key(&server, &["hi"]));
        assert!(text.starts_with("exit 3") && text.contains(says), "{text}");
        assert!(server.requests().is_empty());
    }
}

#[test]
fn a_named_runtime_is_used_or_refused_and_no_other_is_looked_for() {
    let machine = Machine::new();
    machine.install("claude", "9.0.0 > \"$HOME/probed\"", "");
    assert_eq!(
        machine.run(&[
            "--agent-command",
            "echo $DR_MODEL",
            "--model",
            "generator=m",
            "hi"
        ]),
        "exit 0\nout: m\n"
    );
    for (args, exit, says) in [
        (&["--runtime", "codex"][..], 3, "codex is not installed"),
        (&["--runtime", "api"], 3, "no key is set"),
        (&["--runtime", "command"], 2, "needs --agent-command"),
        (&["--runtime", "reader"], 2, "this needs an agent"),
        (
            &["--agent-command", "cat", "--max-tokens", "5"],
            2,
            "does not report token use",
        ),
    ] {
        let text = machine.run(args);
        assert!(
            text.starts_with(&format!("exit {exit}")) && text.contains(says),
            "{text}"
        );
    }
    assert!(!machine.path("home/probed").exists());
}

#[test]
fn the_anthropic_key_is_not_sent_to_a_base_url() {
    let (machine, anthropic, local) = (Machine::new(), saying("far"), saying("near"));
    let mut command = machine.with_key(
        &anthropic,
        &["--base-url", &local.url(), "--model", "m", "hi"],
    );
    assert_eq!(machine.transcript(&mut command), "exit 0\nout: near\n");
    assert!(!format!("{:?}", local.requests()).contains(Sandbox::KEY));
}

#[test]
fn the_config_file_sets_up_the_api_runtime() {
    let machine = Machine::new();
    let server = ModelServer::in_turn([Answer::tool("list", serde_json::json!({}))]).unwrap();
    machine.configure("runtime: api\nmodels: {generator: opus}\nmax_turns: 2\nmax_output_tokens: 77\nmax_cost: 5\nprices: {opus: {input: 1, output: 1}}");
    let mut command = machine.with_key(&server, &["hi"]);
    command.env("ANTHROPIC_DEFAULT_OPUS_MODEL", "pinned");
    assert_eq!(
        machine.transcript(&mut command),
        "exit 1\nerr: error: the model gave no answer in 2 turns\n"
    );
    let request = &server.requests()[0];
    assert_eq!(
        (request.model.as_str(), request.body["max_tokens"].as_u64()),
        ("pinned", Some(77))
    );

    assert_snapshot!(machine.transcript(&mut machine.with_key(&server, &["--max-cost", "0", "hi"])), @"
    exit 3
    err: error: the cap of $0 is reached (0 tokens spent)
    ");
    assert_snapshot!(machine.run(&["--agent-command", "cat", "hi"]), @"
    exit 2
    err: error: the command runtime does not report cost, so a cap on it could not be kept (/home/.config/dr/config.yaml sets a cap)
    ");
}

#[test]
fn a_project_that_holds_the_config_file_gets_no_command_from_it() {
    let machine = Machine::new();
    machine.configure("agent_command: cat");
    assert_eq!(machine.run(&["hi"]), "exit 0\nout: hi\n");
    assert_snapshot!(machine.run(&["-C", "../home", "hi"]), @"
    exit 2
    err: error: /home/.config/dr/config.yaml is inside the project, so it may not set agent_command; remove that line and pass --agent-command, or work in another folder
    ");
}

#[test]
fn a_long_limit_stops_the_run_and_short_ones_are_waited_out() {
    let machine = Machine::new();
    let limit = || Answer::error(429, "slow down");
    let server = ModelServer::in_turn([
        limit(),
        Answer::text("hello"),
        limit().with_header("retry-after", "3600"),
    ])
    .unwrap();
    let run = || {
        machine.transcript(
            &mut machine.with_key(&server, &["--runtime=api", "--rate-limit-wait=10ms", "hi"]),
        )
    };
    assert_snapshot!(run() + &run(), @"
    exit 0
    out: hello
    err: warning: waiting 10ms: http://server/v1 answered 429: slow down
    exit 3
    err: error: rate limited for the next 1h (http://server/v1 answered 429: slow down)
    ");
}

#[test]
fn the_doctor_calls_no_model() {
    let (machine, server) = (Machine::new(), saying("hello"));
    machine.install("claude", "9.2.0", "");
    assert_snapshot!(machine.transcript(&mut machine.with_key(&server, &["--doctor"])), @r#"
    exit 0
    out: {"name":"claude","usable":true,"detail":"version 9.2.0; the login is checked at the first call"}
    out: {"name":"codex","usable":false,"detail":"codex is not installed; get it with `npm install -g @openai/codex`"}
    out: {"name":"api","usable":true,"detail":"http://server/v1 has no list of models, but it answers"}
    out: {"name":"command","usable":false,"detail":"no command is set; pass --agent-command CMD"}
    "#);
    assert!(server.requests().is_empty());
    machine.configure("runtime: [");
    assert!(
        machine
            .run(&["--doctor"])
            .contains(r#"{"name":"settings","usable":false"#)
    );
}
