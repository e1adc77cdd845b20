use insta::assert_snapshot;
use rustix::process::{Pid, Signal, kill_process};

use super::*;

#[test]
fn folders_add_up_as_in_git() {
    let machine = Machine::new();
    std::fs::create_dir_all(machine.path("project/a/b")).unwrap();
    assert_eq!(
        machine.run(&[
            "-C",
            "a",
            "-C",
            "",
            "-C",
            "b",
            "--agent-command",
            "cat > prompt",
            "hi"
        ]),
        "exit 0\nout: \n"
    );
    assert_eq!(machine.file("a/b/prompt").unwrap(), "hi");
    assert_snapshot!(machine.run(&["-C", "nowhere"]), @"
    exit 2
    err: error: cannot change to nowhere: No such file or directory (os error 2)
    ");
}

#[test]
fn the_notify_command_gets_the_summary_and_cannot_fail_the_run() {
    let machine = Machine::new();
    assert_snapshot!(machine.run(&["--agent-command", "cat", "--notify", "cat > news; echo oops >&2; exit 7", "hi"]), @"
    exit 0
    out: hi
    err: warning: the --notify command exited with code 7. oops
    ");
    assert_eq!(machine.file("news").unwrap(), "{\"exit\":0}\n");
}

#[test]
fn a_signal_stops_the_agent_and_still_sends_the_news() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        if signal == Signal::HUP && is_under_nohup() {
            continue;
        }
        let machine = Machine::new();
        let agent = "trap 'echo > ended; exit' TERM; echo > began; sleep 300 & wait";
        let mut command =
            machine.command(&["--agent-command", agent, "--notify", "cat > news", "hi"]);
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| machine.file("began").is_some());
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert!(machine.file("ended").is_some());
        assert_eq!(machine.file("news").unwrap(), "{\"exit\":130}\n");
    }
}

#[test]
fn completions_name_the_flags_and_a_closed_pipe_is_no_error() {
    let machine = Machine::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(machine.run(&["--completions", shell]).contains("base-url"));
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        machine.transcript(machine.command(&["--completions", "bash"]).stdout(writer)),
        "exit 0\n"
    );
}

#[test]
fn an_error_cannot_steer_the_terminal() {
    let text = Machine::new().run(&["-C", "a\u{1b}[2J"]);
    assert!(text.contains("a\u{FFFD}[2J"), "{text}");
}

#[test]
fn ask_mode_needs_a_terminal() {
    assert_snapshot!(Machine::new().run(&["--ask", "--agent-command", "cat", "hi"]), @"
    exit 2
    err: error: the permission mode is `ask`, and there is no terminal to ask at; pass `auto` to run unattended
    ");
}

/// What the tests ignore, the program that they start does too.
fn is_under_nohup() -> bool {
    let status = Command::new("/bin/sh")
        .args(["-c", "kill -s HUP $$"])
        .status();
    status.unwrap().success()
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let machine = Machine::new();
    let agent = "kill -s HUP $PPID; sleep 0.2; echo done";
    let program = machine.command(&["--agent-command", agent, "hi"]);
    let mut nohup = Command::new("/usr/bin/nohup");
    nohup.arg(program.get_program()).args(program.get_args());
    nohup
        .current_dir(machine.path("project"))
        .stdin(Stdio::null());
    nohup.env_clear().env("PATH", machine.path("bin"));
    assert_eq!(machine.transcript(&mut nohup), "exit 0\nout: done\n");
}

#[test]
fn a_killed_run_leaves_nothing_in_the_temporary_folder() {
    let machine = Machine::new();
    let temporary = machine.path("a temp* folder");
    std::fs::create_dir_all(temporary.join("dr-another-run")).unwrap();
    let agent = r#"cat "$DR_INPUT" - > facts && kill -s KILL $PPID; sleep 300"#;
    let mut command = machine.command(&["--agent-command", agent, "hi"]);
    assert_eq!(
        command.env("TMPDIR", &temporary).status().unwrap().code(),
        None
    );
    assert_eq!(machine.file("facts").unwrap(), "{}hi");
    wait_until(|| std::fs::read_dir(&temporary).unwrap().count() == 1);
    assert!(temporary.join("dr-another-run").exists());
}

#[test]
fn an_interrupt_ends_the_wait_for_a_programs_version() {
    let machine = Machine::new();
    machine.install("claude", "$(kill -s INT $PPID; sleep 300)", "");
    assert!(machine.run(&["hi"]).starts_with("exit 130"));
}
