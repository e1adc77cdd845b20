//! Refusing pages whose drawing commands unpack too far or never end, before the library meets them.

use std::collections::HashMap;
use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use hayro_interpret::hayro_syntax::Filter;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, ObjectIdentifier, Stream};
use hayro_interpret::hayro_syntax::page::{Page, Resources};

use crate::error::PdfError;

const STREAM_LIMIT: u64 = 16 << 20;
/// The most that one round of deflate can shrink data by.
const BEST_RATIO: u64 = 1032;
const DEEPEST_FORM: usize = 50;

/// A form, and the resources that its commands name.
pub(super) type Form<'a> = (Stream<'a>, Resources<'a>);

#[derive(Default)]
pub(super) struct StreamGuard<'a> {
    boxless: Vec<Form<'a>>,
    /// The verdict on each form. One that is being looked at counts as damaged, which ends a loop.
    forms: HashMap<ObjectIdentifier, Result<(), PdfError>>,
}

impl<'a> StreamGuard<'a> {
    /// Returns the forms that lack a bounding box, which the library would pass over in silence.
    pub(super) fn check(&mut self, page: &Page<'a>) -> Result<Vec<Form<'a>>, PdfError> {
        self.boxless.clear();
        let parts = page.raw().get::<Array<'a>>(b"Contents");
        let parts = parts
            .iter()
            .flat_map(|parts| parts.filter_iter::<Stream<'a>>());
        let streams = Vec::from_iter(parts.chain(page.raw().get::<Stream<'a>>(b"Contents")));
        check_size(&streams)?;
        match page.page_stream() {
            Some(commands) => self.check_forms(commands, page.resources(), 0),
            None if streams.is_empty() => Ok(()),
            None => Err(PdfError::Damaged),
        }?;
        Ok(std::mem::take(&mut self.boxless))
    }

    fn check_forms(
        &mut self,
        commands: &[u8],
        resources: &Resources<'a>,
        depth: usize,
    ) -> Result<(), PdfError> {
        for at in memchr::memmem::find_iter(commands, b"Do") {
            let operand = commands[at.saturating_sub(128)..at].trim_ascii_end();
            let name =
                memchr::memrchr(b'/', operand).and_then(|slash| Name::new(&operand[slash + 1..]));
            let Some(form) = name.and_then(|name| resources.get_x_object(&name)) else {
                continue;
            };
            if form
                .dict()
                .get::<Name<'a>>(b"Subtype")
                .is_some_and(|kind| &*kind == b"Form")
            {
                if !self.forms.contains_key(&form.obj_id()) {
                    self.forms.insert(form.obj_id(), Err(PdfError::Damaged));
                    let verdict = self.check_form(&form, resources, depth);
                    self.forms.insert(form.obj_id(), verdict);
                }
                self.forms[&form.obj_id()].clone()?;
            }
        }
        Ok(())
    }

    fn check_form(
        &mut self,
        form: &Stream<'a>,
        outer: &Resources<'a>,
        depth: usize,
    ) -> Result<(), PdfError> {
        if depth > DEEPEST_FORM {
            return Err(PdfError::Damaged);
        }
        check_size(std::slice::from_ref(form))?;
        let own = form
            .dict()
            .get::<Dict<'a>>(b"Resources")
            .map(Resources::new);
        let resources = own.as_ref().unwrap_or(outer);
        if !form.dict().contains_key(b"BBox") {
            self.boxless.push((form.clone(), resources.clone()));
        }
        if resources.x_objects.is_empty() {
            return Ok(());
        }
        self.check_forms(
            &form.decoded_data().unwrap_or_default(),
            resources,
            depth + 1,
        )
    }
}

fn check_size<'a>(streams: &[Stream<'a>]) -> Result<(), PdfError> {
    let rounds = |stream: &Stream<'a>| {
        let filters = stream.filters();
        filters
            .iter()
            .take_while(|filter| matches!(filter, Filter::FlateDecode))
            .count()
            .min(8)
    };
    let at_worst = |stream: &Stream<'a>| {
        let ratio = BEST_RATIO.saturating_pow(rounds(stream) as u32);
        (stream.raw_data().len() as u64).saturating_mul(ratio)
    };
    if streams.iter().map(at_worst).fold(0, u64::saturating_add) <= STREAM_LIMIT {
        return Ok(());
    }
    let mut room = STREAM_LIMIT;
    for stream in streams {
        let packed = stream.raw_data();
        let mut reader: Box<dyn Read> = Box::new(&*packed);
        for _ in 0..rounds(stream) {
            reader = Box::new(ZlibDecoder::new(reader.take(STREAM_LIMIT + 1)));
        }
        let mut reader = reader.take(room + 1);
        // The library makes what it can of a damaged stream.
        let _ = io::copy(&mut reader, &mut io::sink());
        room = reader
            .limit()
            .checked_sub(1)
            .ok_or(PdfError::PagesTooLarge)?;
    }
    Ok(())
}
