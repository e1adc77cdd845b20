//! Finds the loops that the PDF library follows until its stack overflows, which nothing can catch.

use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, ObjectId};

const DEEPEST: usize = 32;
const MOST_FORMS: usize = 100_000;

/// `None` if the page is its own ancestor, or draws a form that draws itself.
pub(super) fn check<'a>(document: &'a Document, page: ObjectId) -> Option<()> {
    let parent = |node: &&'a Dictionary| dictionary(document, node, b"Parent");
    let family = std::iter::successors(document.get_dictionary(page).ok(), parent);
    let family: Vec<&Dictionary> = family.take(DEEPEST + 1).collect();
    if family.len() > DEEPEST {
        return None;
    }
    let resources = |node: &&'a Dictionary| dictionary(document, node, b"Resources");
    let Some(resources) = family.iter().find_map(resources) else {
        return Some(());
    };
    let mut walk = Walk {
        document,
        forms_left: MOST_FORMS,
    };
    walk.enter(resources, &|| document.get_page_content(page).ok(), 0)
}

struct Walk<'a> {
    document: &'a Document,
    forms_left: usize,
}

impl<'a> Walk<'a> {
    fn enter(
        &mut self,
        resources: &'a Dictionary,
        content: &dyn Fn() -> Option<Vec<u8>>,
        depth: usize,
    ) -> Option<()> {
        let document = self.document;
        let Some(forms) = dictionary(document, resources, b"XObject") else {
            return Some(());
        };
        self.forms_left = self.forms_left.checked_sub(1).filter(|_| depth < DEEPEST)?;
        for operation in Content::decode(&content()?).ok()?.operations {
            if operation.operator != "Do" {
                continue;
            }
            let name = operation.operands.first()?.as_name().ok()?;
            let form = forms.get_deref(name, document).and_then(Object::as_stream);
            let form = form.ok()?;
            let resources = dictionary(document, &form.dict, b"Resources").unwrap_or(resources);
            let content = || {
                let unpacked = form.filters().and_then(|_| form.decompressed_content());
                Some(unpacked.unwrap_or_else(|_| form.content.clone()))
            };
            self.enter(resources, &content, depth + 1)?;
        }
        Some(())
    }
}

fn dictionary<'a>(
    document: &'a Document,
    of: &'a Dictionary,
    key: &[u8],
) -> Option<&'a Dictionary> {
    of.get_deref(key, document).and_then(Object::as_dict).ok()
}
