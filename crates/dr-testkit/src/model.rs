use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::http::Server;
use crate::{Answer, Page, Request, lock, wire};

/// A scripted model on 127.0.0.1, up until dropped. It streams when the request asks it to.
#[derive(Debug)]
pub struct ModelServer {
    server: Server,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ModelServer {
    /// Answers each request with what `script` returns. Requests that overlap run it at once.
    ///
    /// # Errors
    ///
    /// If no loopback port can be had.
    pub fn start(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> io::Result<Self> {
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let record = requests.clone();
        let server = Server::start(move |incoming| {
            // Codex tries a WebSocket first, and this status makes it move on at once.
            let status = if incoming.header("upgrade").is_some() {
                426
            } else {
                404
            };
            let Some(request) = wire::read(incoming) else {
                return Some(Page::new("application/json", "{}").with_status(status));
            };
            let number = {
                let mut record = lock(&record);
                record.push(request.clone());
                record.len()
            };
            wire::write(&request, script(&request), number)
        })?;
        Ok(Self { server, requests })
    }

    /// Gives these answers in turn, and then the last one for ever.
    ///
    /// # Errors
    ///
    /// If no loopback port can be had.
    pub fn in_turn(answers: impl IntoIterator<Item = Answer>) -> io::Result<Self> {
        let (answers, next) = (Vec::from_iter(answers), AtomicUsize::new(0));
        Self::start(move |_| {
            let answer = answers.get(next.fetch_add(1, Ordering::Relaxed));
            let answer = answer.or(answers.last()).cloned();
            answer.unwrap_or_else(|| Answer::error(400, "the script is empty"))
        })
    }

    /// The address, such as `http://127.0.0.1:4321`. OpenAI clients want `/v1` after it.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The requests so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.requests).clone()
    }
}
