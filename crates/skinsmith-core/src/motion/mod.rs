//! Poses for a character that has no animation of its own to give.

mod range;
mod retarget;

pub use range::{range_of_motion, turned};
pub use retarget::{RetargetError, Retargeted, retarget};

use crate::rig::Rig;
use crate::{JointIndex, Matrix};

/// The joint's world matrix in the bind pose. Where that is not known it is NaN, which whoever
/// skins with the joint reports.
fn rest_or_nan(rig: &Rig, joint: JointIndex) -> Matrix {
    rig.rest(joint).copied().unwrap_or_else(|| Matrix::repeat(f64::NAN))
}
