use std::ffi::OsString;
use std::time::Duration;

use crate::SearchBackend;

/// The options and limits of [`ProjectSources`](crate::ProjectSources).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourcesConfig {
    /// Use only local documents and the cache.
    pub offline: bool,
    /// Hosts that may be fetched even at a loopback, private or link-local address.
    ///
    /// Each is a name or an address, with or without a port: `wiki.internal`, `[::1]:8080`.
    pub allowed_hosts: Vec<String>,
    /// Where the `search` tool looks besides the local documents.
    pub search: Option<SearchBackend>,
    /// Never write to the project. Such an instance may be used while a run is going on.
    pub read_only: bool,
    /// The size at which a download is abandoned. The default is 10 MiB.
    pub max_page_bytes: usize,
    /// The size of the largest local document that is read. The default is 64 MiB.
    pub max_document_bytes: u64,
    /// The time for one page's download, redirects included, and again for a PDF's conversion.
    /// Waiting for a host's turn does not count. The default is 30 seconds.
    pub timeout: Duration,
    /// The least pause between two pages from one host. The default is half a second.
    pub host_delay: Duration,
    /// How much text one call of the `fetch` tool returns. The default is 20,000 bytes.
    pub tool_page_bytes: usize,
    /// A program, with its arguments, that reads a PDF on stdin and prints its text as UTF-8.
    ///
    /// It is killed after [`timeout`](Self::timeout), and on Linux held to 2 GiB of memory,
    /// neither of which can be done to a thread. It can be your own program calling
    /// [`pdf_to_text`](crate::pdf_to_text). If empty, as by default, a thread converts.
    pub pdf_command: Vec<OsString>,
}

impl Default for SourcesConfig {
    fn default() -> Self {
        Self {
            offline: false,
            allowed_hosts: Vec::new(),
            search: None,
            read_only: false,
            max_page_bytes: 10 << 20,
            max_document_bytes: 64 << 20,
            timeout: Duration::from_secs(30),
            host_delay: Duration::from_millis(500),
            tool_page_bytes: 20_000,
            pdf_command: Vec::new(),
        }
    }
}
