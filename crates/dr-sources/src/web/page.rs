//! What a downloaded page says.

use std::collections::HashSet;

use dr_extract::{Document, Format, Html};
use dr_text::{one_line, truncate};
use url::Url;

use super::bot_check::is_bot_check;
use super::http::Answer;
use crate::address::follow;
use crate::conversions::Conversions;
use crate::threads::off_thread;
use crate::warnings::shown;

const MOST_LINKS: usize = 100;
const LONGEST_WORDS: usize = 80;
const LONGEST_LINK: usize = 300;
/// A page that says more than this is read, even if it also redirects.
const LONGEST_STUB: usize = 500;
pub(super) const BOT_CHECK: &str = "the site sent a bot check, or a page that needs JavaScript";
const NO_TEXT: &str = "the page has no text; it may need JavaScript";

pub(super) enum Page {
    Read(Box<Document>),
    Redirect(String),
}

pub(super) async fn read(
    url: &Url,
    answer: Answer,
    conversions: &Conversions,
) -> Result<Page, String> {
    let content_type = answer.header("content-type").map(str::to_ascii_lowercase);
    let bytes = answer.body.bytes;
    if let Some(format) = Format::of_download(&bytes, content_type.as_deref()) {
        let document = conversions.convert(&shown(url), bytes, format).await?;
        return Ok(Page::Read(Box::new(document)));
    }
    let url = url.clone();
    off_thread(move || read_text(&url, bytes, content_type.as_deref())).await?
}

fn read_text(url: &Url, bytes: Vec<u8>, content_type: Option<&str>) -> Result<Page, String> {
    let media_type = content_type.and_then(|header| header.split(';').next());
    let media_type = media_type.unwrap_or_default().trim();
    let text = dr_extract::decode(bytes, content_type, media_type != "text/plain");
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
        let mut plain = Html::default();
        plain.has_body = !text.trim().is_empty();
        plain.document = text.replace('\0', "").into();
        plain
    };
    match html.redirect {
        _ if is_bot_check(&html.document.text) => Err(BOT_CHECK.into()),
        Some(target) if html.document.text.len() <= LONGEST_STUB => Ok(Page::Redirect(target)),
        _ if !html.has_body => Err(NO_TEXT.into()),
        _ => Ok(Page::Read(Box::new(with_links(html, url)))),
    }
}

fn looks_like_html(start: &str) -> bool {
    let start = start.to_ascii_lowercase();
    start.starts_with("<!doctype html") || start.starts_with("<html")
}

/// Links follow the text, so that an agent can go on from a page and no quote runs into one.
fn with_links(html: Html, url: &Url) -> Document {
    let base = html.base.and_then(|base| url.join(&base).ok());
    let (base, mut document) = (base.as_ref().unwrap_or(url), html.document);
    let mut seen = HashSet::from([url.clone()]);
    let lines = document.links.iter().filter_map(|link| {
        let mut target = follow(base, &link.target).ok()?;
        target.set_fragment(None);
        let words = one_line(&truncate(
            document.text.get(link.words.clone())?,
            LONGEST_WORDS,
        ));
        let useful = !words.is_empty() && target.as_str().len() <= LONGEST_LINK;
        (useful && seen.insert(target.clone())).then(|| format!("\n- {words}: {target}"))
    });
    let links = lines.take(MOST_LINKS).collect::<String>();
    if !links.is_empty() {
        document.text.extend(["\n\nLinks on this page:", &links]);
    }
    document
}
