use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::Tool;
use dr_text::{fence, one_line};
use serde_json::{Value, json};

use super::arguments::{count, required, text};
use super::passages::{Passages, Source, split};
use crate::address::local_path;
use crate::resolver::Resolver;
use crate::text_pool::PooledText;
use crate::threads::off_thread;

const MOST_PASSAGES: usize = 6;

#[derive(Debug)]
pub(super) struct Fetch(pub(super) Arc<Resolver>);

#[async_trait]
impl Tool for Fetch {
    fn name(&self) -> &str {
        "fetch"
    }

    fn description(&self) -> &str {
        include_str!("../../prompts/fetch.md").trim_end()
    }

    fn parameters(&self) -> Value {
        json!({
            "type": "object",
            "properties": {
                "url": {"type": "string", "description": "An http:// or https:// address, or file:sources/NAME"},
                "page": {"type": "integer", "minimum": 1, "description": "Which page of the text to return; 1 by default"},
                "find": {"type": "string", "description": "Words to look for in the whole text, in place of a page"},
            },
            "required": ["url"],
        })
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        let url = required(&arguments, "url")?;
        let page = count(&arguments, "page")?.unwrap_or(1);
        let words = text(&arguments, "find")?.map(one_line);
        let address = one_line(url);
        let source = match self.0.find(url).await {
            Ok(Some(source)) => source,
            Ok(None) if local_path(url).is_some() => {
                return Err(format!(
                    "{address} is not a document in sources/. No other file can be cited."
                ));
            }
            Ok(None) => return Err(format!("{address} does not exist. Do not cite it.")),
            Err(why) => return Err(format!("{address} could not be read: {}", one_line(&why))),
        };
        let page_bytes = self.0.config.tool_page_bytes;
        off_thread(move || match words {
            Some(words) => passages(address, source, &words, page_bytes),
            None => one_page(&address, &source.text()?, page, page_bytes),
        })
        .await?
    }
}

fn one_page(address: &str, source: &str, page: usize, page_bytes: usize) -> Result<String, String> {
    let pages = split(source, page_bytes);
    let last = pages.len();
    let text = pages.get(page - 1);
    let text = text.ok_or_else(|| format!("The last page of {address} is {last}."))?;
    let mut reply = format!(
        "{address}, page {page} of {last}:\n{}",
        fence(text.trim_end())
    );
    if page < last {
        reply += &format!("\nThe text goes on in page {}.", page + 1);
    }
    Ok(reply)
}

fn passages(
    address: String,
    text: PooledText,
    words: &str,
    page_bytes: usize,
) -> Result<String, String> {
    let nothing = format!("No passage of {address} has those words.");
    let name = String::new();
    let passages = Passages::new(
        vec![Source {
            address,
            name,
            text,
        }],
        page_bytes,
    )?;
    let found = passages.find(words, MOST_PASSAGES, MOST_PASSAGES)?;
    Ok(if found.is_empty() {
        nothing
    } else {
        found.join("\n\n")
    })
}
