//! Reads characters from files, and writes edits back. One module for each format.

mod atomic;
mod destination;
mod document;
mod error;
mod exported;
mod fbx;
mod gltf;
mod ma;
mod saved;

pub use document::{Document, EXTENSIONS, PendingWrite};
pub use error::{Error, Problem};
pub use saved::save_weights;
