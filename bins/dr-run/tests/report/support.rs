use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const DATA: &str = "data/ports.json";
pub(crate) const SIDECAR: &str = "data/ports.adversary.json";
pub(crate) const MARKUP: &str =
    "</script><!--<img src=x onerror=alert(1)> [go](javascript:alert(1)) | x";
pub(crate) const MEMO: &str = "# Advice\n\nChoose **Northhaven**![ now](https://a.example/x.png), says [the town](https://town.example).\n\n## Steps\n\n1. Dredge\n   - [twice](javascript:alert(1))\n2. Build <img src=x>\n\n| Port | Rank |\n|---|---|\n| Northhaven | 1 |\n\n[S1]: https://elsewhere.example\n\n```\nunclosed";

const TODO: &str = "\
- [x] P1.01 | Survey the north coast. Output: data/ports.json
- [!] P1.02 | Survey the islands. Output: data/ports.json
- [ ] P1.03 | depends_on: P1.04 | Survey the estuary. Output: data/ports.json
- [ ] P1.04 | Survey the south coast. Output: data/ports.json
- [ ] P2.01 | Rank the ports. Output: data/ranking.json
";
const ARCHITECTURE: &str = r#"## Port schema

```json
{"name": "string (required)", "berths": "number", "cargo": "string", "operator": "string"}
```

provenance_fields: ["berths", "cargo"]
"#;
const REGISTER: &str = "# Harbour register

Northhaven was dredged last winter. It has **12 berths** on two
quays, and handles $1.2M of cargo a day.

Eastmere has 30 berths on paper. Only 9 berths remain in use. It handles $900K of cargo in summer.
";

/// A project, beside a scratch home. No agent is on its `PATH`, and no key in its environment.
pub(crate) struct Project(TempDir);

pub(crate) struct Ran {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// An entry whose claims are `(field, value, quote)`, all found in the register.
pub(crate) fn port(name: &str, claims: &[(&str, Value, &str)]) -> Value {
    let source = "file:sources/register.md";
    let mut entry =
        json!({"name": name, "status": "COMPLETE", "sources": [source], "task_id": "P1.01"});
    for (field, value, quote) in claims {
        entry[field] = value.clone();
        entry["provenance"][field] = json!({
            "claim_text": format!("The {field} of {name}"), "source_url": source,
            "source_quote": quote, "confidence_score": 0.8, "grounding": "quoted",
        });
    }
    entry
}

pub(crate) fn with(mut entry: Value, field: &str, value: impl Into<Value>) -> Value {
    entry[field] = value.into();
    entry
}

pub(crate) fn verdict(name: &str, field: &str, verdict: &str, evidence: Option<&str>) -> Value {
    json!({
        "field_name": field, "claim_text": format!("The {field} of {name}"), "verdict": verdict,
        "adversary_evidence": evidence, "evidence_verified": evidence.is_some(),
    })
}

impl Project {
    /// Three ports. C1 is confirmed, C2 pending, C3 in conflict with C1, C4 refuted, C5 weakened,
    /// and the quote of C6 is not in its source.
    pub(crate) fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("todo.md", TODO);
        project.write(
            ".research/PROJECT.md",
            "# Ports\n\n## Mission\n\nWhich port can take\nmore ships?\n",
        );
        project.write(
            ".research/ROADMAP.md",
            "## Phase 1: Survey\n\nStatus: IN_PROGRESS\n\n## Phase 2: Rank\n",
        );
        project.write(".research/ARCHITECTURE.md", ARCHITECTURE);
        project.write("sources/register.md", REGISTER);
        let north = port(
            "Northhaven",
            &[
                ("berths", json!(12), "It has 12 berths on two quays"),
                ("cargo", json!("$1.2M"), "handles $1.2M of cargo"),
            ],
        );
        let east = port(
            "Eastmere",
            &[
                ("berths", json!(30), "Eastmere has 30 berths"),
                ("cargo", json!("$900K"), "handles $900K of cargo"),
            ],
        );
        let again = port(
            "Port of Northhaven",
            &[("berths", json!(2), "on two quays")],
        );
        let mut west = port("Westfjörd", &[("berths", json!(4), "four berths")]);
        west["provenance"]["berths"]["grounding"] = "quote_not_found".into();
        project.write(
            DATA,
            json!([
                with(
                    with(north, "website", "https://northhaven.example"),
                    "operator",
                    "NOT_FOUND"
                ),
                with(east, "operator", "NOT_FOUND"),
                with(
                    with(again, "website", "www.northhaven.example/about"),
                    "operator",
                    "The town"
                ),
                with(west, "operator", "NOT_FOUND"),
            ]),
        );
        project.write(
            SIDECAR,
            json!([
                verdict("Northhaven", "berths", "confirmed", None),
                verdict(
                    "Eastmere",
                    "berths",
                    "refuted",
                    Some("Source states: 'Only 9 berths remain in use'")
                ),
                verdict("Eastmere", "cargo", "weakened", Some("of cargo in summer")),
            ]),
        );
        project
    }

    /// Adds an entry that has markup, a script link or a formula wherever text can go.
    pub(crate) fn add_markup(&self) {
        let mut entry = port(MARKUP, &[("cargo", json!("=1+1"), MARKUP)]);
        entry["provenance"]["cargo"]["source_url"] = "javascript:alert(1)".into();
        entry["sources"] = json!(["javascript:alert(1)", "https://a.example/\"><b>|x"]);
        entry["website"] = "javascript:alert(1)".into();
        for field in [MARKUP, "__proto__", "=2+2"] {
            entry[field] = MARKUP.into();
        }
        self.push(DATA, entry);
        self.push(
            SIDECAR,
            verdict(MARKUP, "cargo", "unverifiable", Some(MARKUP)),
        );
        self.write(".research/PROJECT.md", "# Ports `</title><img src=x>`\n");
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("project").join(file)
    }

    pub(crate) fn write(&self, file: &str, text: impl ToString) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text.to_string()).unwrap();
    }

    pub(crate) fn push(&self, file: &str, item: Value) {
        let mut items: Vec<Value> = serde_json::from_str(&self.read(file)).unwrap();
        items.push(item);
        self.write(file, Value::Array(items));
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                if path.is_dir() {
                    walk(&path, files);
                }
                files.insert(path.clone(), fs::read(path).unwrap_or_default());
            }
        }
        let mut files = BTreeMap::new();
        walk(&self.path(""), &mut files);
        files
    }

    #[track_caller]
    pub(crate) fn run(&self, args: &[&str], code: i32) -> Ran {
        let bin = self.0.path().join("bin");
        if fs::create_dir(&bin).is_ok() {
            for program in ["sh", "cat"] {
                std::os::unix::fs::symlink(Path::new("/bin").join(program), bin.join(program))
                    .unwrap();
            }
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_dr-run"));
        command
            .args(args)
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        let output = command
            .env_clear()
            .env("PATH", bin)
            .env("HOME", self.0.path())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{stdout}{stderr}");
        Ran { stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &[&str], code: i32) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat(), code).stdout).unwrap()
    }

    pub(crate) fn provenance(&self) -> Value {
        self.run(&["report", "--provenance"], 0);
        serde_json::from_str(&self.read("output/provenance.json")).unwrap()
    }

    /// Makes a report with a writer that gives these replies in turn.
    pub(crate) fn report_with(&self, replies: &[&str]) -> Value {
        for (reply, attempt) in replies.iter().zip(1..) {
            self.write(&format!("../reply-{attempt}"), reply);
        }
        let writer = r#"[ $DR_ROLE = judge ] && exec cat "$HOME/judgements"; cat > "$HOME/prompt-$DR_ATTEMPT"; echo "$DR_ROLE $DR_READ_ONLY" > "$HOME/call"; cat "$HOME/reply-$DR_ATTEMPT""#;
        self.json(&["report", "--agent-command", writer], 0)
    }
}
