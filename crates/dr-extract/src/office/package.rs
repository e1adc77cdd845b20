//! The zip archive of an office file, and how its parts refer to each other.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::result::ZipError;

use super::xml::Xml;
use crate::error::OfficeError;

/// For all the parts that are read. Pictures are never unpacked.
const UNPACKED_LIMIT: u64 = 256 << 20;
/// The container of Office 2003, in which later versions also wrap an encrypted file.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const ENCRYPTED_STREAM: &[u8] = b"E\0n\0c\0r\0y\0p\0t\0";

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, since programs differ in that.
    indices: HashMap<String, usize>,
    room: u64,
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, OfficeError> {
        if bytes.starts_with(COMPOUND_FILE) {
            return Err(match memchr::memmem::find(bytes, ENCRYPTED_STREAM) {
                Some(_) => OfficeError::NeedsPassword,
                None => OfficeError::OldFormat,
            });
        }
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| match bytes {
            [b'P', b'K', 3, 4, ..] => OfficeError::CutOff,
            _ => OfficeError::Damaged,
        })?;
        let names = archive.file_names().enumerate();
        let indices = names
            .filter_map(|(index, name)| Some((key(&name.ok()?), index)))
            .collect();
        Ok(Self {
            archive,
            indices,
            room: UNPACKED_LIMIT,
        })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.indices.contains_key(&key(name))
    }

    pub(super) fn part(&mut self, name: &str) -> Result<String, OfficeError> {
        let index = *self.indices.get(&key(name)).ok_or(OfficeError::Damaged)?;
        let file = self.archive.by_index(index).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => OfficeError::NeedsPassword,
            _ => OfficeError::Damaged,
        })?;
        let size = file.size();
        self.room = self
            .room
            .checked_sub(size)
            .ok_or(OfficeError::UnpacksTooFar)?;
        let mut bytes = Vec::with_capacity(size as usize + 1);
        match file.take(size + 1).read_to_end(&mut bytes) {
            Ok(read) if read as u64 == size => Ok(crate::charset::decode(bytes, None, true)),
            _ => Err(OfficeError::Damaged),
        }
    }

    /// Empty if there is no such part.
    pub(super) fn optional_part(&mut self, name: &str) -> Result<String, OfficeError> {
        if self.has(name) {
            self.part(name)
        } else {
            Ok(String::new())
        }
    }

    /// What the part `name` refers to. The package itself has the empty name.
    pub(super) fn relations(&mut self, name: &str) -> Result<Relations, OfficeError> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let list = self.optional_part(&format!("{folder}/_rels/{file}.rels"))?;
        let (mut xml, mut relations) = (Xml::new(&list), Relations::default());
        while let Some(element) = xml.next_element()? {
            let [Some(id), Some(kind), Some(target)] =
                ["Id", "Type", "Target"].map(|key| element.get(key))
            else {
                continue;
            };
            let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
            let target = if kind == "hyperlink" {
                target
            } else {
                resolve(folder, &target)
            };
            relations.by_id.insert(id, relations.all.len());
            relations.all.push((kind, target));
        }
        Ok(relations)
    }
}

fn key(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy();
    name.replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

fn resolve(folder: &str, target: &str) -> String {
    let from = if target.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in from.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The kind and the target of each reference of a part: an address, or another part's name.
#[derive(Debug, Default)]
pub(super) struct Relations {
    all: Vec<(String, String)>,
    by_id: HashMap<String, usize>,
}

impl Relations {
    pub(super) fn target(&self, id: &str) -> Option<&str> {
        Some(&self.all[*self.by_id.get(id)?].1)
    }

    pub(super) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &str> {
        let of_kind = self.all.iter().filter(move |(own, _)| own == kind);
        of_kind.map(|(_, target)| target.as_str())
    }

    /// The name of the only part of a kind, which is `usual` in a package that does not say.
    pub(super) fn only<'a>(&'a self, kind: &str, usual: &'a str) -> &'a str {
        self.of_kind(kind).next().unwrap_or(usual)
    }
}
