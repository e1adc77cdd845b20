//! Keeps the PDF library from unpacking a stream without bound.

use std::collections::HashMap;
use std::io::Read;

use flate2::read::DeflateDecoder;
use pdf_extract::{Document, Object, ObjectId, Stream, dictionary};

/// The most that one stream may unpack to, and all the drawing commands of one page.
pub(super) const MOST_BYTES: usize = 16 << 20;

/// The unpacked size of each stream, counted to just over [`MOST_BYTES`].
pub(super) struct Sizes(HashMap<ObjectId, usize>);

impl Sizes {
    /// Measures the streams of `document`, and takes out pictures and those that are too large.
    pub(super) fn prune(document: &mut Document) -> Self {
        let mut sizes = HashMap::new();
        document.objects.retain(|&id, object| {
            let Object::Stream(stream) = object else {
                return true;
            };
            let subtype = stream.dict.get(b"Subtype").and_then(Object::as_name);
            match subtype.unwrap_or_default() {
                // The library would unpack each picture and parse its pixels as drawing commands.
                b"Image" => stream.set_plain_content(Vec::new()),
                _ if *sizes.entry(id).or_insert(unpacked_size(stream)) <= MOST_BYTES => {}
                // A page that draws it then fails, and does not silently lose its words.
                b"Form" => return false,
                _ => stream.set_plain_content(Vec::new()),
            }
            true
        });
        Self(sizes)
    }

    pub(super) fn is_too_large(&self, document: &Document, page: ObjectId) -> bool {
        let streams = document.get_page_contents(page);
        let sizes = streams.iter().filter_map(|id| self.0.get(id));
        sizes.sum::<usize>() > MOST_BYTES
    }
}

/// A filter for loading, which is when streams that hold other objects are unpacked.
pub(super) fn unless_oversized(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    match object {
        Object::Stream(s) if s.dict.has_type(b"ObjStm") && unpacked_size(s) > MOST_BYTES => None,
        // The library keeps its own of any stream, so none is copied.
        Object::Stream(_) => Some((id, Object::Null)),
        other => Some((id, other.clone())),
    }
}

fn unpacked_size(stream: &Stream) -> usize {
    let mut unpacked: Option<Vec<u8>> = None;
    for filter in stream.filters().unwrap_or_default() {
        let packed = unpacked.as_deref().unwrap_or(&stream.content);
        let mut bytes = Vec::new();
        if filter == b"FlateDecode" {
            // Like the library, this passes over zlib's header and keeps what precedes an error.
            let decoder = DeflateDecoder::new(packed.get(2..).unwrap_or_default());
            let _ = decoder.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
        } else {
            let step = dictionary! { "Filter" => Object::Name(filter.to_vec()) };
            let step = Stream::new(step, packed.to_vec());
            bytes = step.decompressed_content().unwrap_or(step.content);
        }
        if unpacked.insert(bytes).len() > MOST_BYTES {
            break;
        }
    }
    unpacked.map_or(stream.content.len(), |bytes| bytes.len())
}
