use std::ffi::OsString;
use std::time::Duration;

use dr_extract::Converter;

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
    /// The time for one page's download, redirects included, and again for a document's
    /// conversion.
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
    /// [`pdf_to_text`](crate::pdf_to_text). If empty, as by default, PDFs go to the
    /// [`converter`](Self::converter) like other documents.
    pub pdf_command: Vec<OsString>,
    /// The worker process, OCR and cache for conversions. By default there are none, and a thread
    /// converts. [`timeout`](Self::timeout) takes the place of its own time limit.
    pub converter: Converter,
    /// An email or web address at which a site's keepers can reach you. It is sent in the
    /// `User-Agent`, as Wikimedia asks.
    pub contact: Option<String>,
    /// Fetches a cached page again if it is at least this old. By default none ever is.
    ///
    /// The old copy is kept aside. If the page is unavailable the old copy stands, with a warning.
    pub refetch_older_than: Option<Duration>,
}

impl SourcesConfig {
    /// The defaults, with [`Converter::for_this_program`] and the contact in `DR_CONTACT`.
    ///
    /// The program's `main` must start with [`serve_if_worker`](crate::serve_if_worker).
    pub fn for_this_program() -> Self {
        Self {
            converter: Converter::for_this_program(),
            contact: std::env::var("DR_CONTACT").ok(),
            ..Self::default()
        }
    }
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
            converter: Converter::default(),
            contact: None,
            refetch_older_than: None,
        }
    }
}
