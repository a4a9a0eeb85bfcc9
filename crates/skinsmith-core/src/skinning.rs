//! Linear blend skinning.

use rayon::prelude::*;

use crate::{
    JointIndex, Known, Matrix, Normalization, PointIndex, Position, Row, Skeleton, Skin, Vector,
};

/// For each influence, the matrix that takes a bind-pose point to where that joint carries it.
pub fn skinning_matrices(
    skin: &Skin,
    world_of: impl Fn(JointIndex) -> Known<Matrix>,
) -> Known<Vec<Matrix>> {
    skin.influences
        .iter()
        .map(|influence| Ok(world_of(influence.joint)? * influence.inverse_bind.clone()?))
        .collect()
}

/// The weighted sum of where each influence carries the point. The row is used as it is, so a
/// short sum pulls the point towards the origin.
#[inline]
pub fn blend(row: Row<'_>, matrices: &[Matrix], point: &Position) -> Vector {
    row.entries()
        .map(|(influence, weight)| carry(&matrices[influence.get()], point).coords * weight)
        .sum()
}

/// An affine matrix applied to a point.
#[inline]
pub fn carry(matrix: &Matrix, point: &Position) -> Position {
    Position::from((matrix * point.to_homogeneous()).xyz())
}

/// The skin's points in world space under [`skinning_matrices`]. Points that the cluster doesn't
/// deform, or that have no weight, stay where they were bound.
pub fn posed_points(skin: &Skin, matrices: &[Matrix]) -> Known<Vec<Position>> {
    let points = skin.points.as_ref().map_err(Clone::clone)?;
    let pose = |(index, point): (usize, &Position)| {
        let row = skin.weights.row(PointIndex::new(index));
        if row.influence_count() == 0 {
            return *point;
        }
        let scale = if skin.normalization == Normalization::Post { row.sum() } else { 1.0 };
        Position::from(blend(row, matrices, point) / scale)
    };
    Ok(points.par_iter().enumerate().with_min_len(4096).map(pose).collect())
}

/// The skin's points in world space in the skeleton's current pose.
pub fn current_points(skin: &Skin, skeleton: &Skeleton) -> Known<Vec<Position>> {
    posed_points(skin, &skinning_matrices(skin, |joint| skeleton[joint].world.clone())?)
}
