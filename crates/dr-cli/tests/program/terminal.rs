use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use serde_json::json;

use super::*;

/// A program on a pseudo-terminal.
struct Terminal {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn run(mut command: Command) -> Self {
        let (child, keyboard) = spawn_on_terminal(&mut command);
        let screen = Arc::<Mutex<Vec<u8>>>::default();
        let (mut source, sink) = (keyboard.try_clone().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(read @ 1..) = source.read(&mut chunk) {
                sink.lock().unwrap().extend(&chunk[..read]);
            }
        });
        Self {
            child,
            keyboard,
            screen,
        }
    }

    fn screen(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned()
    }

    fn questions(&self) -> usize {
        self.screen().matches("[n] no").count()
    }

    fn answer(&mut self, question: usize, keys: &str) {
        wait_until(|| self.questions() >= question);
        assert_eq!(self.questions(), question);
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    fn exit(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A model that runs each line of its prompt as a command.
fn obedient() -> ModelServer {
    let server =
        ModelServer::start(
            |request| match request.user.lines().nth(request.results.len()) {
                Some(command) => Answer::tool("shell", json!({"command": command})),
                None => Answer::text("finished"),
            },
        );
    server.unwrap()
}

fn asking(machine: &Machine, server: &ModelServer, prompts: &[&str]) -> Command {
    machine.with_key(server, &[&["--runtime=api", "--ask"], prompts].concat())
}

#[test]
fn once_deny_and_always_each_mean_what_they_say() {
    let (machine, server) = (Machine::new(), obedient());
    let prompt = "echo 1 >> ran\necho 2 >> ran\necho 3 >> ran\necho 4 >> ran";
    let mut terminal = Terminal::run(asking(&machine, &server, &[prompt]));
    for (question, keys) in (1..).zip(["y\n", "perhaps\n", "N\n", "a\n"]) {
        terminal.answer(question, keys);
    }
    assert_eq!(terminal.exit(), Some(0));
    assert_eq!(machine.file("ran").unwrap(), "1\n3\n4\n");
    assert!(terminal.screen().contains(": echo 2 >> ran"));
}

#[test]
fn parallel_agents_ask_one_at_a_time_and_nothing_is_printed_over_a_question() {
    let machine = Machine::new();
    let go = machine.path("go");
    let server =
        ModelServer::start(
            move |request| match (request.user.trim(), request.results.len()) {
                ("quiet", _) => {
                    wait_until(|| go.exists());
                    Answer::text("from the quiet one")
                }
                (command, 0) => Answer::tool("shell", json!({"command": command})),
                _ => Answer::text("finished"),
            },
        );
    let server = server.unwrap();
    let mut terminal = Terminal::run(asking(
        &machine,
        &server,
        &["echo a >> ran", "echo b >> ran", "quiet"],
    ));
    wait_until(|| terminal.questions() == 1 && server.requests().len() == 3);
    std::fs::write(machine.path("go"), "").unwrap();
    let run = std::fs::read_dir(machine.path("project/logs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let logs = || {
        std::fs::read_dir(&run)
            .unwrap()
            .map(|log| std::fs::read_to_string(log.unwrap().path()).unwrap())
    };
    wait_until(|| logs().any(|log| log.contains("from the quiet one")));

    terminal.answer(1, "y\n");
    terminal.answer(2, "n\n");
    assert_eq!(terminal.exit(), Some(0));
    assert_eq!(machine.file("ran").unwrap().len(), 2);
    wait_until(|| terminal.screen().contains("from the quiet one"));
    let screen = terminal.screen();
    assert!(screen.contains("no: y\r\n"), "{screen:?}");
}

#[test]
fn the_end_of_input_denies_and_an_interrupt_ends_a_question() {
    let (machine, server) = (Machine::new(), obedient());
    let mut terminal = Terminal::run(asking(&machine, &server, &["echo > ran\necho > ran"]));
    terminal.answer(1, "\u{4}");
    wait_until(|| terminal.questions() == 2);
    kill_process(Pid::from_child(&terminal.child), Signal::INT).unwrap();
    assert_eq!(terminal.exit(), Some(130));
    assert_eq!(machine.file("ran"), None);
}

#[test]
fn a_runtime_without_a_hook_is_approved_call_by_call() {
    let machine = Machine::new();
    let mut terminal =
        Terminal::run(machine.command(&["--ask", "--agent-command", "echo > ran", "hi"]));
    terminal.answer(1, "n\n");
    let screen = terminal.screen();
    assert!(
        screen.contains("is ready to start. The command runtime cannot ask about each action.")
    );
    assert!(screen.contains("[n] no, stop the run:"), "{screen}");
    assert_eq!(terminal.exit(), Some(3));
    assert_eq!(machine.file("ran"), None);
}

#[test]
fn a_terminal_shows_agents_and_spend_in_colour_unless_told_not_to() {
    for no_color in [false, true] {
        let machine = Machine::new();
        let server = ModelServer::start(|request| match request.user.trim() {
            "slow" => Answer::hang(),
            _ => Answer::text("done"),
        });
        let server = server.unwrap();
        machine.configure("prices: {sonnet: {input: 1000, output: 0}}");
        let mut command = machine.with_key(&server, &["--runtime=api", "slow", "quick"]);
        command.envs(no_color.then_some(("NO_COLOR", "1")));
        let terminal = Terminal::run(command);
        wait_until(|| {
            ["slow", "1100 tokens, $1.00"]
                .iter()
                .all(|shown| terminal.screen().contains(shown))
        });
        assert_eq!(terminal.screen().contains("\u{1b}[1m"), !no_color);
    }
}

#[test]
fn commands_do_not_inherit_keys() {
    let (machine, server) = (Machine::new(), obedient());
    let prompt = "echo $ANTHROPIC_API_KEY$OTHER_TOKEN$COPY$TOKEN_LIMIT > seen";
    let mut command = asking(&machine, &server, &[prompt]);
    command.envs([
        ("OTHER_TOKEN", "dummy"),
        ("COPY", Sandbox::KEY),
        ("TOKEN_LIMIT", "5"),
    ]);
    let mut terminal = Terminal::run(command);
    terminal.answer(1, "y\n");
    assert_eq!(terminal.exit(), Some(0));
    assert_eq!(machine.file("seen").unwrap(), "5\n");
}

/// The program, and the other end of its terminal.
fn spawn_on_terminal(command: &mut Command) -> (Child, File) {
    let keyboard = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&keyboard)
        .and_then(|()| pty::unlockpt(&keyboard))
        .unwrap();
    let name = pty::ptsname(&keyboard, []).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let side = || rustix::fs::open(&name, flags, Mode::empty()).unwrap();
    command
        .stdin(side())
        .stdout(side())
        .stderr(side())
        .env("TERM", "xterm");
    (command.spawn().unwrap(), keyboard)
}

#[test]
fn a_run_can_go_on_or_stop_in_good_order_once_its_terminal_has_closed() {
    for (last_step, code) in [("echo done", 0), ("kill $PPID; sleep 300", 130)] {
        let machine = Machine::new();
        let agent = format!("until [ -e closed ]; do sleep 0.05; done; {last_step}");
        let mut command =
            machine.command(&["--agent-command", &agent, "--notify=cat > news", "hi"]);
        let (mut child, mut keyboard) = spawn_on_terminal(&mut command);
        keyboard.read_exact(&mut [0]).unwrap();
        drop(keyboard);
        std::fs::write(machine.path("project/closed"), "").unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(code));
        assert_eq!(
            machine.file("news").unwrap(),
            format!("{{\"exit\":{code}}}\n")
        );
    }
}

#[test]
fn closing_the_terminal_at_a_question_interrupts_and_is_no_refusal() {
    let machine = Machine::new();
    let args = ["--ask", "--agent-command=cat", "--notify=cat > news", "hi"];
    let (mut child, keyboard) = spawn_on_terminal(&mut machine.command(&args));
    let mut pieces = BufReader::new(keyboard).split(b':');
    assert!(pieces.any(|piece| piece.unwrap().ends_with(b"stop the run")));
    drop(pieces);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(machine.file("news").unwrap(), "{\"exit\":130}\n");
}
