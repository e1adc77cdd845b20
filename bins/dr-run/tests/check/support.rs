//! A report, the site that it cites, and a model that judges by a few rules.

use std::fs;
use std::path::PathBuf;

use dr_testkit::{Answer, ModelServer, Page, Request, Sandbox, Site};
use serde_json::{Value, json};

pub(crate) const API: [&str; 4] = ["--api-format", "anthropic", "--model", "scripted"];
const MILL: &str = "<title>Mill Bridge</title><p>The bridge opened to traffic in 1932. It is 420 metres long.</p>\
    <p>It has always been painted red. The mayor called it “a fine day for the town”.</p>";
const BOT_CHECK: &str = "<html><head><title>Just a moment...</title></head><body>\
    <p>Checking your browser. Enable JavaScript and cookies to continue.</p></body></html>";
/// A word of a claim, and what the judge says of it.
const RULES: [(&str, &str, &str); 4] = [
    ("1932", "supported", "opened to traffic in 1932"),
    ("240", "supported", "It is 420 metres long"),
    ("green", "contradicted", "always been painted red"),
    ("parade", "supported", "a parade marked the opening"),
];

fn judge(request: &Request) -> Answer {
    let claims = request
        .user
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let answer = |claim: Value| {
        let text = claim["claim"].as_str()?;
        let fact = match RULES.iter().find(|rule| text.contains(rule.0)) {
            Some((_, stance, quote)) => json!({"fact": text, "stance": stance, "quotes": [quote]}),
            None => json!({"fact": text, "stance": "not_stated"}),
        };
        Some(json!({"id": claim["id"], "facts": [fact]}))
    };
    Answer::text(json!({"claims": Vec::from_iter(claims.filter_map(answer))}).to_string())
}

pub(crate) struct Desk {
    pub(crate) site: Site,
    model: ModelServer,
    sandbox: Sandbox,
}

impl Desk {
    pub(crate) fn new(report: &str) -> Self {
        let model = ModelServer::start(judge).unwrap();
        let pages = [("/mill", MILL), ("/copy", MILL), ("/walled", BOT_CHECK)];
        let desk = Self {
            site: Site::start(pages.map(|(path, html)| (path, Page::html(html)))).unwrap(),
            sandbox: Sandbox::new(&model).unwrap(),
            model,
        };
        desk.write("report.md", report);
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.sandbox.home().join("desk").join(name)
    }

    /// `SITE` stands for the site's address.
    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text.replace("SITE", &self.site.url(""))).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// How often the model was asked to judge.
    pub(crate) fn calls(&self) -> usize {
        let requests = self.model.requests();
        requests
            .iter()
            .filter(|it| it.user.contains("# Claims"))
            .count()
    }

    /// Checks `report`, and gives what was printed to standard output and to standard error.
    #[track_caller]
    pub(crate) fn check(&self, report: &str, flags: &[&str], code: i32) -> (String, String) {
        let output = (self.sandbox.command(env!("CARGO_BIN_EXE_dr-run")))
            .current_dir(self.path(""))
            .args(["check", report, "--allow-host", "127.0.0.1"])
            .args(flags)
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(code), "{stdout}{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub(crate) fn run(&self, flags: &[&str], code: i32) -> (String, String) {
        self.check("report.md", flags, code)
    }

    #[track_caller]
    pub(crate) fn json(&self, flags: &[&str], code: i32) -> Value {
        serde_json::from_str(&self.run(&[flags, &["--json"]].concat(), code).0).unwrap()
    }
}

pub(crate) fn outcomes(json: &Value) -> Vec<&str> {
    let claims = json["claims"].as_array().unwrap().iter();
    claims
        .map(|claim| claim["outcome"].as_str().unwrap())
        .collect()
}
