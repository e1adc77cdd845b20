use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::Tool;
use dr_text::{fence, truncate};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::arguments::{count, required, text};
use super::passages::{Passages, Source};
use crate::SearchBackend;
use crate::once_map::OnceMap;
use crate::resolver::Resolver;
use crate::threads::off_thread;
use crate::web::LazyClient;

const USUAL_RESULTS: usize = 5;
const MOST_RESULTS: usize = 10;
/// So that one long document does not crowd out the rest.
const MOST_OF_ONE_DOCUMENT: usize = 2;
const SNIPPET_CHARS: usize = 500;
const MOST_ANSWERS: usize = 1024;

#[derive(Debug)]
pub(super) struct Search {
    resolver: Arc<Resolver>,
    description: String,
    has_documents: bool,
    backend: Option<SearchBackend>,
    passages: OnceCell<Arc<Passages>>,
    client: LazyClient,
    /// Parallel tasks often ask the same thing, and each search may cost money.
    answers: OnceMap<Vec<String>>,
}

impl Search {
    /// `None` if there is nothing to search, so that an agent turns to its own search at once.
    pub(super) fn new(resolver: &Arc<Resolver>) -> Option<Self> {
        let has_documents = !resolver.documents.addresses().is_empty();
        let config = &resolver.config;
        let backend = config.search.clone().filter(|_| !config.offline);
        let places = match (has_documents, &backend) {
            (true, Some(_)) => "the project's local documents and the web",
            (true, None) => "the project's local documents, but not the web,",
            (false, Some(_)) => "the web",
            (false, None) => return None,
        };
        let description = include_str!("../../prompts/search.md").trim_end();
        Some(Self {
            resolver: resolver.clone(),
            description: description.replace("{places}", places),
            has_documents,
            backend,
            passages: OnceCell::new(),
            client: LazyClient::default(),
            answers: OnceMap::of_at_most(MOST_ANSWERS),
        })
    }

    fn scopes(&self) -> &'static [&'static str] {
        match (self.has_documents, &self.backend) {
            (true, Some(_)) => &["all", "local", "web"],
            (true, None) => &["all", "local"],
            (false, _) => &["all", "web"],
        }
    }

    async fn read_documents(&self) -> Result<Arc<Passages>, String> {
        let mut sources = Vec::new();
        for address in self.resolver.documents.addresses() {
            // One that cannot be read becomes a warning to the user.
            if let Ok(Some(text)) = self.resolver.find(&address).await {
                let name = address.trim_start_matches("file:sources/");
                let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem).into();
                sources.push(Source {
                    address,
                    name,
                    text,
                });
            }
        }
        let page_bytes = self.resolver.config.tool_page_bytes;
        let passages = off_thread(move || Passages::new(sources, page_bytes)?.indexed());
        passages.await?.map(Arc::new)
    }

    async fn local(&self, query: &str, most: usize) -> Result<Vec<String>, String> {
        let passages = self.passages.get_or_try_init(|| self.read_documents());
        let (passages, query) = (passages.await?.clone(), query.to_owned());
        off_thread(move || passages.find(&query, most, MOST_OF_ONE_DOCUMENT)).await?
    }

    async fn web(
        &self,
        backend: &SearchBackend,
        query: &str,
        most: usize,
    ) -> Result<Vec<String>, String> {
        let search = async {
            let timeout = self.resolver.config.timeout;
            let hits = backend.search(&self.client, query, most, timeout).await;
            let hits = hits.map_err(|error| format!("web search failed: {error}"));
            let hits = hits.inspect_err(|why| self.resolver.warnings.add(why))?;
            Ok(Vec::from_iter(hits.iter().map(|hit| {
                let title = truncate(&hit.title, SNIPPET_CHARS);
                let snippet = truncate(&hit.snippet, SNIPPET_CHARS);
                fence(&format!("{}\n{title}\n{snippet}", hit.url))
            })))
        };
        self.answers.get(&format!("{most} {query}"), search).await
    }
}

#[async_trait]
impl Tool for Search {
    fn name(&self) -> &str {
        "search"
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn parameters(&self) -> Value {
        json!({
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "A few keywords"},
                "scope": {"type": "string", "enum": self.scopes(), "description": "Where to look; all by default"},
                "max_results": {"type": "integer", "minimum": 1, "maximum": MOST_RESULTS, "description": "How many results from each place"},
            },
            "required": ["query"],
        })
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        let query = required(&arguments, "query")?;
        let most = count(&arguments, "max_results")?;
        let most = most.unwrap_or(USUAL_RESULTS).min(MOST_RESULTS);
        let scope = text(&arguments, "scope")?.unwrap_or("all");
        if !self.scopes().contains(&scope) {
            let scopes = self.scopes().join(", ");
            return Err(format!("In this project, `scope` is one of: {scopes}."));
        }
        let mut places = Vec::new();
        if self.has_documents && scope != "web" {
            places.push(("Local documents", self.local(query, most).await));
        }
        if let Some(backend) = self.backend.as_ref().filter(|_| scope != "local") {
            places.push(("The web", self.web(backend, query, most).await));
        }
        let any_answered = places.iter().any(|(_, results)| results.is_ok());
        let sections = places.into_iter().map(|(place, results)| match results {
            Ok(results) if results.is_empty() => format!("{place}: no results."),
            Ok(results) => format!("{place}:\n\n{}", results.join("\n\n")),
            Err(why) => format!("{place}: {why}"),
        });
        let reply = Vec::from_iter(sections).join("\n\n");
        if any_answered { Ok(reply) } else { Err(reply) }
    }
}
