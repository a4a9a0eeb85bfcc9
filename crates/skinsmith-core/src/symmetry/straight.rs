//! A symmetric pose for a character that was bound in mid-stride.

use nalgebra::{Matrix3, Rotation3};
use rayon::prelude::*;

use crate::matrices::origin;
use crate::rig::Rig;
use crate::skinning::carry;
use crate::surface::Cloud;
use crate::{JointIndex, Matrix, Position, Row, Side, Skin, Vector};

/// Two axes are the same one, turned by the pose, if their cosine is at least this.
const SAME_AXIS: f64 = 0.6;

/// For each joint, the move that squares it up to the plane if it is a centre joint, and poses it
/// as the left one is if it is a right one.
pub(super) struct Straightening(Vec<Matrix>);

impl Straightening {
    /// `None` if the joints are mirror images already.
    pub(super) fn new(cloud: &Cloud, rig: &Rig) -> Option<Self> {
        let mut influences = cloud.skins.iter().flat_map(|skin| &skin.influences);
        influences.find(|it| rig.body(it.joint).has_own_plane && rig.is_askew(it.joint))?;
        let mut moves = vec![Matrix::identity(); rig.skeleton.joints.len()];
        // The second pass has the left side's moves to copy.
        for joint in rig.related().chain(rig.related()) {
            let above = rig.skeleton[joint].parent.map_or(Matrix::identity(), |it| moves[it.get()]);
            moves[joint.get()] =
                own_move(rig, joint, &above, &moves).map_or(above, |own| own * above);
        }
        Some(Self(moves))
    }

    pub(super) fn points(&self, cloud: &Cloud) -> Vec<Position> {
        let moved = |point: u32| self.carry(cloud.position(point), cloud.row(point), |it| it);
        (0..cloud.points.len() as u32).into_par_iter().map(moved).collect()
    }

    /// Where a position goes under some weights, once `map` has renamed their joints.
    pub(super) fn carry(
        &self,
        at: &Position,
        (skin, row): (&Skin, Row),
        map: impl Fn(JointIndex) -> JointIndex,
    ) -> Position {
        let carried = row.positive().map(|(influence, weight)| {
            carry(&self.0[map(skin.joint(influence)).get()], at).coords * weight
        });
        if row.is_usable() { Position::from(carried.sum::<Vector>() / row.sum()) } else { *at }
    }
}

/// What a joint must do once the move of the joint `above` has carried it along.
fn own_move(rig: &Rig, joint: JointIndex, above: &Matrix, moves: &[Matrix]) -> Option<Matrix> {
    let (plane, now) = (rig.body(joint).plane, above * rig.rest(joint)?);
    let (turn, place) = match rig.side(joint) {
        Side::Center => {
            let cosines = axes(&now)?.transpose() * plane.normal;
            let (axis, cosine) =
                (axes(&now)?.column(cosines.iamax()).into_owned(), cosines[cosines.iamax()]);
            let turn = Rotation3::rotation_between(&(axis * cosine.signum()), &plane.normal)?;
            (turn.into_inner(), nalgebra::center(&origin(&now), &plane.reflect(&origin(&now))))
        }
        Side::Right => {
            let left = rig.mirror(joint)?;
            let model = moves[left.get()] * rig.rest(left)?;
            let (own, mut wanted) = (axes(&now)?, axes(&model)?);
            // Conventions differ in which of a mirrored joint's axes they reverse.
            let mut are_alike = true;
            for (mut axis, own) in wanted.column_iter_mut().zip(own.column_iter()) {
                let image = plane.reflect_vector(&axis.clone_owned());
                axis.copy_from(&(image * image.dot(&own).signum()));
                are_alike &= image.dot(&own).abs() >= SAME_AXIS;
            }
            let turn = if are_alike { wanted * own.transpose() } else { Matrix3::identity() };
            (turn, plane.reflect(&origin(&model)))
        }
        Side::Left | Side::None => return None,
    };
    Some(turn.to_homogeneous().append_translation(&(place.coords - turn * origin(&now).coords)))
}

/// Of unit length.
fn axes(matrix: &Matrix) -> Option<Matrix3<f64>> {
    let unit = |axis: usize| matrix.column(axis).xyz().try_normalize(0.0);
    Some(Matrix3::from_columns(&[unit(0)?, unit(1)?, unit(2)?]))
}
