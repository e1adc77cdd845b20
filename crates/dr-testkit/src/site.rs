use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use crate::http::Server;
use crate::lock;

/// An HTTP response.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Page {
    pub(crate) status: u16,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: Vec<u8>,
}

impl Page {
    /// A page of this media type, with status 200.
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: 200,
            headers: vec![("content-type".into(), content_type.into())],
            body: body.into(),
        }
    }

    /// An HTML page.
    pub fn html(html: impl Into<String>) -> Self {
        Self::new("text/html; charset=utf-8", html.into())
    }

    /// A plain text page.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new("text/plain; charset=utf-8", text.into())
    }

    /// A temporary redirect.
    pub fn redirect(location: &str) -> Self {
        Self::text("")
            .with_status(302)
            .with_header("location", location)
    }

    /// Changes the status.
    pub fn with_status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }

    /// Adds a header.
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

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
