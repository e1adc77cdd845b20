//! Real processes, ended in every way.
#![cfg(test)]

use std::path::Path;
use std::time::Duration;

use dr_process::{Command, Ending, Interrupt, OUTPUT_LIMIT, Output};

const FOREVER: Duration = Duration::from_secs(300);

async fn run(command: Command) -> Output {
    command.run(b"", &Interrupt::new()).await.unwrap()
}

fn is_running(pid: &str) -> bool {
    let ps = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", pid.trim()])
        .output();
    let state = String::from_utf8(ps.unwrap().stdout).unwrap();
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

async fn line_in(file: &Path) -> String {
    loop {
        match std::fs::read_to_string(file) {
            Ok(text) if text.ends_with('\n') => return text,
            _ => tokio::time::sleep(Duration::from_millis(5)).await,
        }
    }
}

#[tokio::test]
async fn reports_the_code_the_signal_and_both_streams() {
    let output = run(Command::shell(r"printf 'a\377'; echo b >&2; exit 7")).await;
    assert_eq!(output.ending, Ending::Exited(7));
    assert_eq!(output.stdout.text(), "a\u{fffd}");
    assert_eq!(output.stderr.text(), "b\n");
    assert_eq!(
        run(Command::shell("kill -9 $$")).await.ending,
        Ending::Signalled(9)
    );
}

#[tokio::test]
async fn a_program_may_write_a_lot_before_it_reads_a_lot() {
    let command = Command::shell("head -c 1048576 /dev/zero >&2; head -c 1048576 /dev/zero; cat");
    let output = command
        .run(&vec![b'x'; 1 << 20], &Interrupt::new())
        .await
        .unwrap();
    assert_eq!(output.stdout.bytes().len(), 2 << 20);
}

#[tokio::test]
async fn a_program_may_ignore_its_input() {
    let output = Command::shell("echo done")
        .run(&vec![0; 1 << 20], &Interrupt::new())
        .await;
    assert_eq!(output.unwrap().stdout.text(), "done\n");
}

#[tokio::test]
async fn output_is_capped() {
    let output = run(Command::shell("head -c 20000000 /dev/zero")).await;
    assert_eq!(output.ending, Ending::Exited(0));
    assert_eq!(output.stdout.bytes().len(), OUTPUT_LIMIT);
    assert!(output.stdout.is_truncated());
}

#[tokio::test]
async fn a_background_child_goes_with_a_normal_end() {
    let output = run(Command::shell("sleep 300 & echo $!")).await;
    assert_eq!(output.ending, Ending::Exited(0));
    assert!(!is_running(&output.stdout.text()));
}

#[tokio::test]
async fn a_child_that_ignores_sigterm_goes_with_a_timeout() {
    let command = Command::shell("trap '' TERM; sleep 300 & echo $!; wait")
        .timeout(Duration::from_secs(1))
        .grace(Duration::from_millis(50));
    let output = run(command).await;
    assert_eq!(output.ending, Ending::TimedOut);
    assert!(!is_running(&output.stdout.text()));
}

#[tokio::test]
async fn the_grace_period_lets_a_program_clean_up() {
    let folder = tempfile::tempdir().unwrap();
    let command = Command::shell("trap 'echo tidy; exit' TERM; sleep 300 & echo >ready; wait");
    let interrupt = Interrupt::new();
    let (output, ()) = tokio::join!(command.current_dir(&folder).run(b"", &interrupt), async {
        line_in(&folder.path().join("ready")).await;
        interrupt.raise();
    });
    let output = output.unwrap();
    assert_eq!(output.ending, Ending::Interrupted);
    assert_eq!(output.stdout.text(), "tidy\n");
}

#[tokio::test]
async fn a_second_interrupt_skips_the_grace_period() {
    let folder = tempfile::tempdir().unwrap();
    let command = Command::shell("trap '' TERM; sleep 300 & echo $! >pid; wait").grace(FOREVER);
    let interrupt = Interrupt::new();
    let (output, pid) = tokio::join!(command.current_dir(&folder).run(b"", &interrupt), async {
        let pid = line_in(&folder.path().join("pid")).await;
        interrupt.raise();
        interrupt.raise();
        pid
    });
    assert_eq!(output.unwrap().ending, Ending::Interrupted);
    assert!(!is_running(&pid));
}

#[tokio::test]
async fn dropping_a_child_kills_its_family() {
    let folder = tempfile::tempdir().unwrap();
    let command = Command::shell("sleep 300 & echo $! >pid; wait").current_dir(&folder);
    let child = command.spawn().unwrap();
    let pid = line_in(&folder.path().join("pid")).await;
    drop(child);
    let gone = async {
        while is_running(&pid) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    assert!(tokio::time::timeout(FOREVER / 10, gone).await.is_ok());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_child_in_a_session_of_its_own_goes_too() {
    let folder = tempfile::tempdir().unwrap();
    let script = "setsid sh -c 'echo $$ >pid; sleep 300' & until [ -s pid ]; do :; done; cat pid";
    let output = run(Command::shell(script).current_dir(&folder)).await;
    assert!(!is_running(&output.stdout.text()));
}

#[tokio::test]
async fn the_children_of_a_living_owner_are_left_alone() {
    let mut child = Command::shell("echo up; sleep 300").spawn().unwrap();
    assert_eq!(dr_process::end_survivors(dr_process::owner_id()), 0);
    assert_eq!(dr_process::end_survivors("-1_0"), 0);
    child.stop(&Interrupt::new()).await;
}

#[tokio::test]
async fn endless_output_can_end_a_program() {
    let output = run(Command::shell("cat /dev/zero").stop_on_overflow()).await;
    assert!(output.stdout.is_truncated());
    let noisy = Command::shell("head -c 20000000 /dev/zero >&2").stop_on_overflow();
    assert_eq!(run(noisy).await.ending, Ending::Exited(0));
}

#[test]
fn a_scratch_folder_is_private_and_goes_when_dropped() {
    use std::os::unix::fs::PermissionsExt;

    let folder = dr_process::ScratchFolder::new().unwrap();
    let path = folder.path().to_owned();
    std::fs::write(path.join("facts"), "").unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(folder);
    assert!(!path.exists());
}
