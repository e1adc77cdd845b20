use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use crate::http::Server;
use crate::{Page, lock};

/// A web site on 127.0.0.1, up until dropped. A path with no page gives 404.
#[derive(Debug)]
pub struct Site {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    pages: HashMap<String, Page>,
    visits: Vec<String>,
}

impl Site {
    /// Serves each page at its path, such as `/about`. A query is ignored unless a path has it.
    ///
    /// # Errors
    ///
    /// If no loopback port can be had.
    pub fn start(pages: impl IntoIterator<Item = (impl Into<String>, Page)>) -> io::Result<Self> {
        let pages = pages.into_iter().map(|(path, page)| (path.into(), page));
        let state = Arc::new(Mutex::new(State {
            pages: pages.collect(),
            visits: Vec::new(),
        }));
        let shared = state.clone();
        let server = Server::start(move |request| {
            let mut state = lock(&shared);
            state.visits.push(request.target.clone());
            let exact = state.pages.get(&request.target);
            let page = exact.or_else(|| state.pages.get(request.path())).cloned();
            Some(page.unwrap_or_else(|| Page::text("Not found").with_status(404)))
        })?;
        Ok(Self { server, state })
    }

    /// Adds or replaces a page.
    pub fn set(&self, path: &str, page: Page) {
        lock(&self.state).pages.insert(path.into(), page);
    }

    /// The full address of `path`.
    pub fn url(&self, path: &str) -> String {
        self.server.url() + path
    }

    /// The paths asked for so far, with their queries, in order.
    pub fn visits(&self) -> Vec<String> {
        lock(&self.state).visits.clone()
    }
}
