//! The models that can be downloaded.

use dr_t5::{CONFIG, TOKENIZER, WEIGHTS};

/// One commit of a repository. Pinning it means that a cached model needs no request, and that
/// a mirror is not trusted for the checksums.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Snapshot<'a> {
    pub(super) repo: &'a str,
    pub(super) commit: &'a str,
    pub(super) files: &'a [Pinned<'a>],
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Pinned<'a> {
    pub(super) name: &'a str,
    pub(super) size: u64,
    pub(super) sha256: &'a str,
    /// The file's name under `blobs/`: its git id, or for a large file its SHA-256.
    pub(super) blob: &'a str,
}

pub(super) const FLAN_T5_BASE: Snapshot<'static> = Snapshot {
    repo: "google/flan-t5-base",
    commit: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    files: &[
        Pinned {
            name: CONFIG,
            size: 1_404,
            sha256: "7c1853dbfa0e4aac093eb109a358b6ab25fe86b7c15185a91322f0ed26f0f940",
            blob: "d41e16cd4cd58621695da4f94132f516d07251af",
        },
        Pinned {
            name: TOKENIZER,
            size: 2_424_064,
            sha256: "fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a",
            blob: "fc669fbad1a6a82119ca3e1fa75db33ee22ca47d",
        },
        Pinned {
            name: WEIGHTS,
            size: 990_345_061,
            sha256: "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8",
            blob: "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8",
        },
    ],
};

pub(super) const FLAN_T5_LARGE: Snapshot<'static> = Snapshot {
    repo: "google/flan-t5-large",
    commit: "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    files: &[
        Pinned {
            name: CONFIG,
            size: 662,
            sha256: "bfa5beeb5a4630a97f043f071b9b5d858c842604cff5db874680f33b56090c8c",
            blob: "52d6c53a0bc88c7d1fe251e9643ce8aaf1c13e2e",
        },
        Pinned {
            name: TOKENIZER,
            size: 2_424_064,
            sha256: "fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a",
            blob: "fc669fbad1a6a82119ca3e1fa75db33ee22ca47d",
        },
        Pinned {
            name: WEIGHTS,
            size: 3_132_668_804,
            sha256: "a9dd06ce490f139af36e9eb77dd3758b4fd07a08a73d5a1abe5ff2591e2d388e",
            blob: "a9dd06ce490f139af36e9eb77dd3758b4fd07a08a73d5a1abe5ff2591e2d388e",
        },
    ],
};
