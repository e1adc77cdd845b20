//! The few HTML tags in Markdown that bear on citations.

use crate::pattern::pattern;

pub(super) enum Piece<'a> {
    Text(&'a str),
    Open {
        name: String,
        href: Option<String>,
        is_hidden: bool,
    },
    Close(String),
}

/// The tags of `html` and the text between them. Comments are left out.
pub(super) fn pieces(html: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut from) = (Vec::new(), 0);
    let tags = pattern!(r"(?s)<!--.*?(?:-->|$)|<(/?)([A-Za-z][A-Za-z0-9]*)([^<>]*)>");
    for tag in tags.captures_iter(html) {
        pieces.push(Piece::Text(&html[from..tag.get_match().start()]));
        from = tag.get_match().end();
        let Some(name) = tag.get(2).map(|name| name.as_str().to_lowercase()) else {
            continue;
        };
        if !tag[1].is_empty() {
            pieces.push(Piece::Close(name));
            continue;
        }
        let href = pattern!(r#"(?i)\shref\s*=\s*["']?([^"'\s]+)"#).captures(&tag[3]);
        let hides = pattern!(r"(?i)display\s*:\s*none|\shidden(?:\s|=|$)").is_match(&tag[3]);
        let has_content =
            !tag[3].ends_with('/') && !matches!(&*name, "img" | "input" | "br" | "hr");
        pieces.push(Piece::Open {
            href: href.map(|href| href[1].replace("&amp;", "&")),
            is_hidden: has_content && (hides || matches!(&*name, "script" | "style")),
            name,
        });
    }
    pieces.push(Piece::Text(&html[from..]));
    pieces
}
