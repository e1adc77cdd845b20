use std::os::unix::fs::symlink;
use std::time::Duration;

use clap::Parser;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Exit;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    agent: AgentArgs,
}

fn flags(line: &str) -> Result<AgentArgs, clap::Error> {
    Flags::try_parse_from(["test"].into_iter().chain(line.split_whitespace()))
        .map(|flags| flags.agent)
}

fn read(file: impl AsRef<[u8]>) -> Result<Config, Failure> {
    let [home, project] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let path = home.path().join("config.yaml");
    std::fs::write(&path, file).unwrap();
    Config::read(&path, project.path()).map_err(|mut failure| {
        failure.message = failure.message.replace(home.path().to_str().unwrap(), "~");
        failure
    })
}

fn with<T>(line: &str, variables: &str, file: &str, look: impl FnOnce(&Settings<'_>) -> T) -> T {
    look(&Settings {
        flags: &flags(line).unwrap(),
        environment: Environment::of(variables),
        config: read(file).unwrap(),
    })
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    for (line, variables, file, expected) in [
        ("", "", "", "none"),
        (
            "",
            "DR_RUNTIME= ANTHROPIC_API_KEY=k",
            "# nothing yet",
            "none",
        ),
        ("", "", "runtime: Codex", "codex"),
        ("", "", "agent_command: ./agent", "command"),
        ("--acp-command x", "DR_AGENT_COMMAND=x", "", "acp"),
        ("", "", "acp_command: x --acp", "acp"),
        ("", "", "base_url: http://localhost:1", "api"),
        (
            "",
            "",
            "{runtime: claude, base_url: 'http://localhost:1'}",
            "claude",
        ),
        ("", "DR_RUNTIME=API", "runtime: codex", "api"),
        ("", "DR_AGENT_COMMAND=x", "runtime: codex", "command"),
        ("", "DR_AGENT_COMMAND=x DR_RUNTIME=claude", "", "claude"),
        (
            "--runtime reader",
            "DR_RUNTIME=nonsense",
            "runtime: codex",
            "reader",
        ),
        ("--agent-command x", "DR_RUNTIME=claude", "", "command"),
        ("--base-url x", "DR_AGENT_COMMAND=x", "", "api"),
        (
            "--runtime claude --base-url x",
            "",
            "",
            "--base-url goes only with --runtime api",
        ),
        (
            "--runtime api --agent-command x",
            "",
            "",
            "--agent-command goes only with --runtime command",
        ),
        (
            "--agent-command x --base-url x",
            "",
            "",
            "--base-url goes only with --runtime api",
        ),
        (
            "",
            "DR_RUNTIME=gpt",
            "",
            r#"DR_RUNTIME: "gpt" is not one of claude, codex, api, command, reader, gemini, opencode, acp"#,
        ),
    ] {
        let named = match with(line, variables, file, |settings| settings.named_runtime()) {
            Ok(name) => name.map_or("none".into(), |name| name.to_string()),
            Err(failure) => failure.message,
        };
        assert_eq!(named, expected, "{line} | {variables} | {file}");
    }
    let command = |line, variables| {
        with(line, variables, "agent_command: file", |all| {
            all.agent_command().unwrap()
        })
    };
    assert_eq!(
        command("--agent-command flag", "DR_AGENT_COMMAND=variable"),
        "flag"
    );
    assert_eq!(command("", "DR_AGENT_COMMAND=variable"), "variable");
    assert_eq!(command("", ""), "file");
}

#[test]
fn a_program_can_override_the_runtime_and_one_model() {
    let given = flags("--base-url x --model peer=a --model b").unwrap();
    let changed = given
        .with_runtime(RuntimeName::Codex)
        .with_model(Role::Peer, "c");
    let settings = Settings {
        flags: &changed,
        environment: Environment::of(""),
        config: Config::default(),
    };
    assert_eq!(settings.named_runtime(), Ok(Some(RuntimeName::Codex)));
    let models = settings.models(RuntimeName::Codex);
    assert_eq!(
        [Role::Peer, Role::Tester].map(|role| models.get(role)),
        [Some("c"), Some("b")]
    );
}

#[test]
fn models_are_chosen_by_role() {
    let file = "runtime: claude\nmodel: all\nmodels: {Adversary: own}";
    for (line, runtime, expected) in [
        ("", RuntimeName::Claude, ["all", "own"]),
        ("--model flag", RuntimeName::Claude, ["flag", "flag"]),
        (
            "--model researcher=flag",
            RuntimeName::Claude,
            ["flag", "own"],
        ),
        (
            "--model adversary=one --model flag",
            RuntimeName::Claude,
            ["flag", "one"],
        ),
        ("", RuntimeName::Codex, ["", ""]),
    ] {
        let models = with(line, "", file, |settings| settings.models(runtime));
        let chosen = [Role::Researcher, Role::Adversary].map(|role| models.get(role).unwrap_or(""));
        assert_eq!(chosen, expected, "{line}");
    }
}

#[test]
fn caps_and_waits_come_from_flags_or_the_file() {
    let file = "max_cost: $2.50\nmax_tokens: 9\nrate_limit_wait: 90\nwait_for_reset: true";
    let limits = |line, file| {
        let (caps, waits) = with(line, "", file, |settings| {
            (settings.budget(), settings.rate_limits())
        });
        (
            caps.max_cost_usd,
            caps.max_tokens,
            waits.first_wait,
            waits.wait_for_reset,
        )
    };
    let seconds = Duration::from_secs;
    assert_eq!(limits("", ""), (None, None, seconds(60), false));
    assert_eq!(limits("", file), (Some(2.5), Some(9), seconds(90), true));
    assert_eq!(
        limits("--max-cost 1 --max-tokens 2 --rate-limit-wait 1m", file),
        (Some(1.0), Some(2), seconds(60), true)
    );
    for bad in [
        "--max-cost=-1",
        "--max-cost NaN",
        "--max-tokens 1.5",
        "--model boss=x",
        "--model peer=",
    ] {
        assert!(flags(bad).is_err(), "{bad}");
    }
}

/// Nothing is sent: these only build the address.
#[test]
fn the_server_follows_from_addresses_keys_and_models() {
    let both = "ANTHROPIC_API_KEY=a OPENAI_API_KEY=o";
    let local = "base_url: http://localhost:1";
    for (line, variables, file, expected) in [
        ("", both, "", "Anthropic https://api.anthropic.com/v1"),
        (
            "--model haiku",
            both,
            "",
            "Anthropic https://api.anthropic.com/v1",
        ),
        (
            "--model gpt-5",
            both,
            "",
            "OpenAi https://api.openai.com/v1",
        ),
        (
            "--api-format openai",
            both,
            "",
            "OpenAi https://api.openai.com/v1",
        ),
        (
            "",
            "OPENAI_API_KEY=o",
            "",
            "OpenAi https://api.openai.com/v1",
        ),
        (
            "",
            "OPENAI_BASE_URL=http://localhost:2",
            "",
            "OpenAi http://localhost:2/v1",
        ),
        (
            "--model glm",
            "ANTHROPIC_BASE_URL=http://localhost:2 ANTHROPIC_API_KEY=a OPENAI_API_KEY=o",
            "",
            "Anthropic http://localhost:2/v1",
        ),
        (
            "--base-url http://localhost:3",
            "ANTHROPIC_API_KEY=a OPENAI_BASE_URL=http://localhost:2",
            local,
            "OpenAi http://localhost:3/v1",
        ),
        (
            "--base-url http://localhost:3 --api-format anthropic",
            "",
            "",
            "Anthropic http://localhost:3/v1",
        ),
        (
            "--base-url https://api.anthropic.com",
            both,
            "",
            "Anthropic https://api.anthropic.com/v1",
        ),
        ("", both, local, "OpenAi http://localhost:1/v1"),
        (
            "",
            "OPENAI_BASE_URL=http://localhost:2",
            local,
            "OpenAi http://localhost:2/v1",
        ),
        (
            "--api-format anthropic",
            both,
            local,
            "Anthropic https://api.anthropic.com/v1",
        ),
        ("", "", "", "Stopped no key is set"),
        (
            "--api-format openai",
            "ANTHROPIC_API_KEY=a",
            "",
            "Stopped https://api.openai.com/v1 needs a key: set OPENAI_API_KEY",
        ),
        (
            "",
            "OPENAI_BASE_URL=localhost:1",
            "",
            "BadInput OPENAI_BASE_URL: the base URL is not an http",
        ),
    ] {
        let chosen = match with(line, variables, file, |settings| settings.endpoint()) {
            Ok(endpoint) => format!("{:?} {endpoint}", endpoint.format()),
            Err(failure) => format!("{:?} {failure}", failure.exit),
        };
        assert!(
            chosen.starts_with(expected),
            "{line} | {variables} | {file}: {chosen}"
        );
    }
}

#[test]
fn a_cap_on_cost_needs_the_price_of_every_model_in_use() {
    let file =
        "base_url: http://localhost:1\nprices: {big: {input: 2, output: 10}}\nmodels: {peer: free}";
    let refusal = |line, file| with(line, "", file, |settings| settings.api_runtime().err());
    assert_eq!(refusal("--max-cost 1 --model big", file), None);
    assert_eq!(refusal("--max-cost 1 --model peer=big", file), None);
    assert_eq!(refusal("--max-tokens 1", file), None);
    for (file, model) in [
        (file, "free"),
        ("base_url: http://localhost:1", "the model"),
    ] {
        let failure = refusal("--max-cost 1", file).unwrap();
        assert_eq!(failure.exit, Exit::BadInput);
        assert!(
            failure
                .message
                .starts_with(&format!("no price is set for {model},")),
            "{failure}"
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    for (bad, says) in [
        ("max_costs: 1", "max_costs"),
        ("runtime: gpt", "not one of claude"),
        ("max_cost: -1", "amount of dollars"),
        ("rate_limit_wait: soon", "a duration"),
        ("models: {boss: x}", "is not one of"),
        ("max_turns: 0", "nonzero"),
        ("prices: {m: {input: -1, output: 1}}", "0 or more"),
        ("version: 2", "only version 1"),
        ("model: again", "model"),
    ] {
        let failure = read(format!("model: m\n{bad}\n")).unwrap_err();
        assert_eq!(failure.exit, Exit::BadInput);
        let is_located =
            failure.message.starts_with("~/config.yaml: ") && failure.message.contains("line 2");
        assert!(is_located && failure.message.contains(says), "{failure}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let units = "\u{FEFF}version: 1\r\nmodel: modèle \r\nmodels:\r\n".encode_utf16();
    let config = read(units.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(config.model.unwrap().0, "modèle");
}

#[test]
fn a_file_inside_the_project_names_no_program_or_address() {
    let [home, project] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (inside, linked) = (
        project.path().join("config.yaml"),
        home.path().join("config.yaml"),
    );
    symlink(&inside, &linked).unwrap();
    for (file, is_allowed) in [
        ("model: m", true),
        ("agent_command: x", false),
        ("base_url: x", false),
    ] {
        std::fs::write(&inside, file).unwrap();
        for path in [&inside, &linked] {
            assert_eq!(
                Config::read(path, project.path()).is_ok(),
                is_allowed,
                "{file}"
            );
        }
    }
    let path = |variables| Config::path(&Environment::of(variables));
    assert_eq!(
        path("HOME=/h XDG_CONFIG_HOME=/x"),
        Some("/x/dr/config.yaml".into())
    );
    assert_eq!(
        path("HOME=/h XDG_CONFIG_HOME=."),
        Some("/h/.config/dr/config.yaml".into())
    );
    assert_eq!(path("HOME=."), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_cap_in_the_file_is_read_or_refused_but_never_lost(value in "[-$.0-9eaN \\[{]{0,4}[0-9]") {
        if let Ok(config) = read(format!("max_cost: {value}")) {
            prop_assert!(config.max_cost.is_some_and(|cost| cost.0.is_finite() && cost.0 >= 0.0));
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_sandbox_follows_the_flags_then_the_file_then_the_runtime() {
    for (line, file, by_default, expected) in [
        ("", "", true, true),
        ("", "", false, false),
        ("--sandbox", "sandbox: false", false, true),
        ("--no-sandbox", "", true, false),
        ("", "sandbox: false", true, false),
    ] {
        let sandbox = with(line, "", file, |settings| settings.sandbox(by_default));
        assert_eq!(sandbox.unwrap().is_some(), expected, "{line} {file}");
    }
    let sandbox = |line| with(line, "HOME=/", "writable: [~/dev]", |it| it.sandbox(true));
    let added = sandbox("--writable /proc").unwrap().unwrap();
    assert_eq!(added.writable(), ["/dev", "/proc"].map(Path::new));
    assert_eq!(
        sandbox("--writable /no/such").unwrap_err().exit,
        Exit::BadInput
    );
    assert!(flags("--pass-env A=b").is_err() && flags("--sandbox --no-sandbox").is_err());
}
