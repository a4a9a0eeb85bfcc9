//! Each operation, from options to outcome, over a [`Host`] that Maya and files both implement.
//!
//! An outcome serialises to the JSON that users get, and displays as their plain text.

#![forbid(unsafe_code)]

mod error;
mod fix;
mod host;
mod influences;
mod info;
mod mirror;
mod profiles;
mod prune;
mod scope;
mod transfer;
mod validate;
mod vertices;

pub use error::Error;
pub use fix::{FixOptions, FixOutcome, fix};
pub use host::{FrameRange, Host, HostError, Selected, Selection};
pub use influences::{InfluencesOutcome, influence_names, influences};
pub use info::{InfoOutcome, info};
pub use mirror::{MirrorOptions, MirrorOutcome, mirror};
pub use profiles::{Catalogue, RuleOptions, catalogue, load_profile};
pub use prune::{
    DamageReport, Donor, PoseSource, PruneOptions, PruneOutcome, SkinPrune, prune, prune_and_keep,
};
pub use scope::{EditOptions, Scope};
pub use transfer::{TransferOptions, TransferOutcome, transfer};
pub use validate::{ValidateOptions, validate, validate_with};
pub use vertices::Vertices;

/// The version of every outcome's JSON.
const OUTCOME_VERSION: u32 = 1;
