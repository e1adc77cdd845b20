use std::os::unix::fs::symlink;
use std::sync::{Arc, Mutex};

use dr_agent::{Approval, ApprovalRequest, Approver, Tool, async_trait};
use tokio::sync::Barrier;

use super::*;

fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": content}))
}

fn edit(old: &str, new: &str) -> (&'static str, Value) {
    ("edit", json!({"path": "a.txt", "old": old, "new": new}))
}

fn shell(command: &str) -> (&'static str, Value) {
    ("shell", json!({"command": command}))
}

/// Answers only once so many calls are under way.
#[derive(Debug)]
struct Fetch(Barrier);

#[async_trait]
impl Tool for Fetch {
    fn name(&self) -> &str {
        "fetch"
    }

    fn description(&self) -> &str {
        "Fetch a page."
    }

    fn parameters(&self) -> Value {
        json!({"type": "object", "properties": {"url": {"type": "string"}}})
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        self.0.wait().await;
        arguments["url"]
            .as_str()
            .map(|url| format!("text of {url}"))
            .ok_or("no url".into())
    }
}

#[tokio::test]
async fn access_decides_which_tools_are_offered() {
    for format in FORMATS {
        for (access, offered) in [
            (Access::ReadOnly, "read grep list fetch"),
            (
                Access::Output("/out.json".into()),
                "read grep list write edit fetch",
            ),
            (Access::Folder, "read grep list write edit shell fetch"),
        ] {
            let mut scene = Scene::using(
                format,
                access,
                &[("fetch", json!({"url": "a"})), ("fetch", json!({}))],
            );
            scene.call.tools.push(Arc::new(Fetch(Barrier::new(2))));
            scene.run().await.unwrap();
            assert_eq!(scene.server.requests()[0].tools.join(" "), offered);
            assert_eq!(scene.results(), ["text of a", "Error: no url"]);
        }
    }
}

#[tokio::test]
async fn a_read_only_role_changes_nothing() {
    for format in FORMATS {
        let scene = Scene::using(
            format,
            Access::ReadOnly,
            &[write("b.txt", "x"), edit("a", "b"), shell("rm a.txt")],
        );
        scene.put("a.txt", "a");
        assert_eq!(
            scene.run().await.unwrap().denied_tools,
            ["edit", "shell", "write"]
        );
        assert_eq!(
            (scene.file("a.txt"), scene.file("b.txt")),
            (Some("a".into()), None)
        );
    }
}

#[tokio::test]
async fn a_role_with_an_output_writes_only_that() {
    let calls = [
        (
            "write",
            json!({"path": "./data/../data/out.json", "content": {"a": 1}}),
        ),
        write("todo.md", "x"),
        shell("echo x > todo.md"),
    ];
    let mut scene = Scene::new(
        ApiFormat::Anthropic,
        [Answer::tools(calls), Answer::text("")],
    );
    scene.call.access = Access::Output(scene.path("data/out.json"));
    assert_eq!(scene.run().await.unwrap().denied_tools, ["shell", "write"]);
    assert_eq!(scene.file("data/out.json").unwrap(), "{\n  \"a\": 1\n}\n");
    assert_eq!(scene.file("todo.md"), None);

    let mut scene = Scene::using(
        ApiFormat::OpenAi,
        Access::ReadOnly,
        &[write("out.json", "x")],
    );
    scene.call.access = Access::Output(scene.path("out.json"));
    symlink("todo.md", scene.path("out.json")).unwrap();
    assert_eq!(scene.run().await.unwrap().denied_tools, ["write"]);
    assert_eq!(scene.file("todo.md"), None);
}

#[tokio::test]
async fn file_tools_stay_in_the_folder_and_out_of_git() {
    let paths = ["../private", "up/private", "link", ".git/config"];
    let attempts = paths.into_iter().flat_map(|path| {
        let arguments =
            json!({"path": path, "pattern": "", "content": "x", "old": "hidden", "new": "x"});
        ["read", "grep", "list", "write", "edit"].map(|tool| (tool, arguments.clone()))
    });
    let calls: Vec<_> = [("grep", json!({"pattern": "hidden"}))]
        .into_iter()
        .chain(attempts)
        .collect();
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.put("../private", "hidden");
    scene.put(".git/config", "hidden");
    symlink(scene.outside.path(), scene.path("up")).unwrap();
    symlink("../private", scene.path("link")).unwrap();
    scene.run().await.unwrap();

    let results = scene.results();
    assert_eq!((results.len(), results[0].as_str()), (21, "(nothing)"));
    for result in &results[1..] {
        assert!(
            result.ends_with("outside the project") || result.ends_with("inside .git"),
            "{result}"
        );
    }
    assert!(
        paths
            .iter()
            .all(|path| scene.file(path).unwrap() == "hidden")
    );
}

#[tokio::test]
async fn looking_around() {
    let checks = [
        ("list", json!({}), ".gitignore\nsrc/\ntop.rs\n"),
        ("list", json!({"glob": "*.rs"}), "src/a.rs\ntop.rs\n"),
        (
            "list",
            json!({"path": "src", "glob": "src/*.md"}),
            "src/b.md\n",
        ),
        (
            "grep",
            json!({"pattern": "(?i)TWO"}),
            "src/a.rs:2:two\nsrc/b.md:1:Two\n",
        ),
        (
            "grep",
            json!({"pattern": "wo", "glob": "*.md", "path": null}),
            "src/b.md:1:Two\n",
        ),
        (
            "grep",
            json!({"pattern": "one", "path": "src/a.rs"}),
            "src/a.rs:1:one\n",
        ),
        (
            "read",
            json!({"path": "src/a.rs"}),
            "1\tone\n2\ttwo\n3\tthree\n",
        ),
        (
            "read",
            json!({"path": "src/a.rs", "offset": 2, "limit": 1}),
            "2\ttwo\n[The file has 3 lines. Read on with offset 3.]",
        ),
        ("read", json!({"path": "top.rs"}), "(nothing)"),
        (
            "read",
            json!({"path": "src/a.rs", "offset": 9}),
            "Error: the file ends at line 3",
        ),
        (
            "write",
            json!({"path": "x"}),
            "Error: bad arguments: missing field `content`",
        ),
        (
            "dance",
            json!({}),
            "Error: there is no tool called \"dance\"",
        ),
    ];
    let calls = checks.clone().map(|(tool, arguments, _)| (tool, arguments));
    let scene = Scene::using(ApiFormat::Anthropic, Access::Folder, &calls);
    for (name, content) in [
        ("../.gitignore", "*\n"),
        (".git/HEAD", "two"),
        (".gitignore", "target\n"),
        ("target/c.rs", "two"),
        ("src/a.rs", "one\r\ntwo\r\nthree"),
        ("src/b.md", "Two"),
        ("src/c.bin", "two\0"),
        ("top.rs", ""),
    ] {
        scene.put(name, content);
    }
    scene.run().await.unwrap();
    assert_eq!(scene.results(), checks.map(|check| check.2));
}

#[tokio::test]
async fn long_results_come_in_pages_that_say_so() {
    let calls = [
        ("read", json!({"path": "a.txt"})),
        ("grep", json!({"pattern": "語"})),
        shell("cat a.txt; echo the end >&2; exit 3"),
    ];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.put("a.txt", "語語語\n".repeat(50_000));
    scene.run().await.unwrap();
    let notes = [
        "Read on with offset",
        "There is more",
        "the end\n[The command exited with code 3.]",
    ];
    assert_eq!(scene.results().len(), notes.len());
    for (result, note) in scene.results().iter().zip(notes) {
        assert!(result.len() < 31_000 && result.contains(note), "{note}");
    }
}

#[tokio::test]
async fn edits_are_exact_in_order_and_keep_the_files_form() {
    let calls = [
        edit("x", "y"),
        edit("missing", "y"),
        edit("one\nx", "1\n2\nx"),
        (
            "edit",
            json!({"path": "a.txt", "old": "x", "new": "z", "all": true}),
        ),
        ("read", json!({"path": "a.txt", "offset": 3})),
        write("b.txt", "new\nlines\n"),
    ];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.put("a.txt", "\u{FEFF}one\r\nx\r\nx");
    scene.put("b.txt", "old\r\n");
    scene.run().await.unwrap();
    let results = scene.results();
    assert_says(&results[0], "occurs 2 times");
    assert_says(&results[1], "is not in the file");
    assert_eq!(results[4], "3\tz\n4\tz\n");
    assert_eq!(scene.file("a.txt").unwrap(), "\u{FEFF}1\r\n2\r\nz\r\nz");
    assert_eq!(scene.file("b.txt").unwrap(), "new\r\nlines\r\n");
}

#[tokio::test]
async fn a_slow_command_ends_at_its_own_limit_or_the_calls() {
    let calls = [(
        "shell",
        json!({"command": "sleep 300", "timeout_seconds": 1}),
    )];
    let scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &calls);
    scene.run().await.unwrap();
    assert_says(&scene.results()[0], "[The command timed out.]");

    let mut scene = Scene::using(ApiFormat::OpenAi, Access::Folder, &[shell("sleep 300")]);
    scene.call.timeout = std::time::Duration::from_millis(300);
    assert_eq!(scene.run().await, Err(CallError::TimedOut));
}

struct Answers(Mutex<Vec<Approval>>, Mutex<Vec<String>>);

#[async_trait]
impl Approver for Answers {
    async fn approve(&self, request: &ApprovalRequest) -> Approval {
        self.1.lock().unwrap().push(format!(
            "{}: {}",
            request.tool.as_ref().unwrap(),
            request.detail
        ));
        self.0.lock().unwrap().remove(0)
    }
}

#[tokio::test]
async fn each_change_command_and_fetch_is_put_to_the_user() {
    let calls = [
        write("a.txt", "a"),
        write("b.txt", "b"),
        ("read", json!({"path": "a.txt"})),
        write("../c.txt", "c"),
        shell("echo 1 > n"),
        shell("echo 2 >> n"),
        ("fetch", json!({"url": "a"})),
    ];
    let mut scene = Scene::using(ApiFormat::Anthropic, Access::Folder, &calls);
    scene.call.tools.push(Arc::new(Fetch(Barrier::new(1))));
    let answers = vec![
        Approval::Once,
        Approval::Deny,
        Approval::Always,
        Approval::Deny,
    ];
    let user = Arc::new(Answers(answers.into(), Mutex::default()));
    scene.context = scene.context.with_approver(user.clone());

    assert_eq!(scene.run().await.unwrap().denied_tools, ["fetch", "write"]);
    let asked = [
        "write: a.txt\na",
        "write: b.txt\nb",
        "shell: echo 1 > n",
        r#"fetch: {"url":"a"}"#,
    ];
    assert_eq!(*user.1.lock().unwrap(), asked);
    assert_eq!(
        ["a.txt", "b.txt", "n"].map(|name| scene.file(name)),
        [Some("a".into()), None, Some("1\n2\n".into())]
    );
}
