//! A model that knows only what its prompt and its tools tell it.

use dr_testkit::{Answer, Request};
use serde_json::{Value, json};

/// What it makes up when a page gives no height.
const INVENTED: &str = "The tower stands 999 metres tall";

/// Fetches, writes its output and says so, as researcher or as adversary.
pub(crate) fn diligent(request: &Request) -> Answer {
    match task_of(request) {
        Some(_) => research(request),
        None => verify(request),
    }
}

pub(crate) fn task_of(request: &Request) -> Option<&str> {
    rest_of_line(&request.user, "# Research task ")
}

fn research(request: &Request) -> Answer {
    let task = rest_of_line(&request.user, "Find the height at ").unwrap();
    let url = task.split(' ').next().unwrap();
    match request.results.as_slice() {
        [] => fetch(url),
        [page] => {
            let quote = sentence(&page.text);
            let height = &quote["The tower stands ".len()..quote.len() - " tall".len()];
            let name = format!("Tower {}", url.rsplit('/').next().unwrap());
            let entry = json!({
                "name": name,
                "height": height,
                "sources": [url],
                "status": "COMPLETE",
                "provenance": {"height": {
                    "claim_text": format!("{name} is {height} tall"),
                    "source_url": url,
                    "source_quote": quote,
                    "extraction_method": "direct_quote",
                    "confidence_score": 0.9,
                }},
            });
            write(request, "Write to: ", &json!([entry]))
        }
        _ => Answer::text("Written."),
    }
}

fn verify(request: &Request) -> Answer {
    let (_, listed) = request.user.split_once("The claims:").unwrap();
    let listed = serde_json::Deserializer::from_str(&listed[listed.find('[').unwrap()..]);
    let claims: Vec<Value> = listed.into_iter().next().unwrap().unwrap();
    if let Some(claim) = claims.get(request.results.len()) {
        return fetch(claim["source_url"].as_str().unwrap());
    }
    if request.results.len() > claims.len() {
        return Answer::text("Written.");
    }
    let verdicts = claims.iter().zip(&request.results).map(|(claim, page)| {
        json!({
            "task_id": claim["task_id"],
            "entity": claim["entity"],
            "field_name": claim["field_name"],
            "claim_text": claim["claim_text"],
            "verdict": "confirmed",
            "adversary_evidence": sentence(&page.text),
            "confidence_delta": null,
        })
    });
    write(request, "Write your verdicts to: ", &verdicts.collect())
}

fn fetch(url: &str) -> Answer {
    Answer::tool("fetch", json!({"url": url}))
}

fn write(request: &Request, label: &str, output: &Value) -> Answer {
    let path = rest_of_line(&request.user, label).unwrap();
    request.write_file(path, &output.to_string())
}

fn sentence(page: &str) -> &str {
    let from = page.find("The tower stands").map(|at| &page[at..]);
    from.and_then(|from| from.split('.').next())
        .unwrap_or(INVENTED)
}

fn rest_of_line<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_once(label)?.1.lines().next()
}
