//! FLAN-T5 on the CPU, with no runtime to install.
//!
//! [`Model::load`] reads a checkpoint's folder. [`Model::complete`] writes an answer, and
//! [`Model::weigh`] gives the probability of each of several.
//!
//! Weights are narrowed to 8 bits and packed as they are read. The vector instructions (AVX-512,
//! AVX2 or Neon) are chosen at run time, and the work is spread over rayon's threads.
//!
//! ```no_run
//! let model = dr_t5::Model::load("flan-t5-base".as_ref())?;
//! let never = || false;
//! let (answer, _probability) = model.complete("What is the capital of Peru?", &never)?;
//! let yes_and_no = model.weigh("Is ice cold?", &["yes", "no"], &never)?;
//! println!("{answer} {yes_and_no:?}");
//! # Ok::<(), dr_t5::Error>(())
//! ```

mod attention;
mod config;
mod error;
mod layers;
mod linear;
mod model;
mod network;
mod position;
mod tokenizer;
mod weights;

pub use error::Error;
pub use model::{CONFIG, Model, TOKENIZER, WEIGHTS};
