//! What a downloaded page says.

use std::collections::HashSet;

use url::Url;

use super::http::Answer;
use crate::SourcesConfig;
use crate::extract::{self, Html, is_bot_check};

const MOST_LINKS: usize = 100;
const LONGEST_LINK: usize = 300;
/// A page that says more than this is read, even if it also redirects.
const LONGEST_STUB: usize = 500;
const PDF_MARK: &[u8] = b"%PDF-";
/// Viewers allow this much before the mark, such as the stray output of a script.
const PDF_MARK_WITHIN: usize = 1024;
pub(super) const BOT_CHECK: &str = "the site sent a bot check, or a page that needs JavaScript";
const NO_TEXT: &str = "the page has no text; it may need JavaScript";

pub(super) enum Page {
    Text(String),
    Redirect(String),
}

pub(super) async fn read(
    url: &Url,
    answer: Answer,
    config: &SourcesConfig,
) -> Result<Page, String> {
    let content_type = answer.header("content-type").map(str::to_ascii_lowercase);
    let bytes = answer.body.bytes;
    // Servers label PDFs in many ways, and send error pages under a PDF's label.
    let is_labelled = content_type
        .as_ref()
        .is_some_and(|kind| kind.contains("pdf"));
    let mut start = bytes.windows(PDF_MARK.len()).take(PDF_MARK_WITHIN);
    if bytes.trim_ascii_start().starts_with(PDF_MARK)
        || (is_labelled && start.any(|mark| mark == PDF_MARK))
    {
        return extract::pdf(bytes, config).await.map(Page::Text);
    }
    let url = url.clone();
    extract::off_thread(move || read_text(&url, bytes, content_type.as_deref())).await?
}

fn read_text(url: &Url, bytes: Vec<u8>, content_type: Option<&str>) -> Result<Page, String> {
    let media_type = content_type.and_then(|header| header.split(';').next());
    let media_type = media_type.unwrap_or_default().trim();
    let text = extract::decode(bytes, content_type, media_type != "text/plain");
    let start: String = text.trim_start().chars().take(1024).collect();
    let is_html = media_type.contains("html") || looks_like_html(&start);
    let is_text = ["text/", "json", "xml"].map(|kind| media_type.contains(kind));
    let is_binary = |c: char| c.is_control() && !c.is_whitespace() && c != '\u{1B}';
    if start.contains('\0') || (!is_html && is_text == [false; 3] && start.contains(is_binary)) {
        return Err(format!(
            "not HTML, PDF or text (its type is {media_type:?})"
        ));
    }
    let html = if is_html {
        Html::parse(&text)
    } else {
        Html {
            has_body: !text.trim().is_empty(),
            text: text.replace('\0', ""),
            ..Html::default()
        }
    };
    match html.redirect {
        _ if is_bot_check(&html.text) => Err(BOT_CHECK.into()),
        Some(target) if html.text.len() <= LONGEST_STUB => Ok(Page::Redirect(target)),
        _ if !html.has_body => Err(NO_TEXT.into()),
        _ => Ok(Page::Text(with_links(html, url))),
    }
}

fn looks_like_html(start: &str) -> bool {
    let start = start.to_ascii_lowercase();
    start.starts_with("<!doctype html") || start.starts_with("<html")
}

/// Links follow the text, so that an agent can go on from a page and no quote runs into one.
fn with_links(html: Html, url: &Url) -> String {
    let base = html.base.and_then(|base| url.join(&base).ok());
    let base = base.as_ref().unwrap_or(url);
    let mut seen = HashSet::from([url.clone()]);
    let lines = html.links.iter().filter_map(|(words, target)| {
        let mut target = super::follow(base, target).ok()?;
        target.set_fragment(None);
        let useful = !words.is_empty() && target.as_str().len() <= LONGEST_LINK;
        (useful && seen.insert(target.clone())).then(|| format!("\n- {words}: {target}"))
    });
    match lines.take(MOST_LINKS).collect::<String>() {
        links if links.is_empty() => html.text,
        links => format!("{}\n\nLinks on this page:{links}", html.text),
    }
}
