//! Each operation, from options to outcome, over a [`Host`] that Maya and files both implement.

#![forbid(unsafe_code)]

mod host;

pub use host::{FrameRange, Host, HostError, Selected, Selection};
