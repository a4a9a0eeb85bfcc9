//! One bind pose for each character.
//!
//! Each skin remembers where the joints stood when it was bound, and two skins of one character
//! may have been bound in different places or at different scales. Moving a skin's points, and
//! taking the same step back in its bind matrices, leaves its deformation as it is.

use std::cmp::Reverse;

use crate::matrices::{inverse, scale};
use crate::skinning::carry;
use crate::{Character, JointIndex, Matrix, Skeleton, Skin};

/// Matrices this close, in their axes and in centimetres, are the same but for rounding.
const SAME_AXES: f64 = 1e-3;
pub(super) const SAME_PLACE: f64 = 1e-2;
/// How many of a skin's joints are asked where it stood.
const MOST_ASKED: usize = 32;

/// Moves the polygon meshes and the `chosen` skins to where their character's largest skin was
/// bound, at the size that the skeleton has now. Call it once their points are loaded.
pub fn share_bind_pose(character: &mut Character, chosen: &[usize]) {
    for (skin, step, back) in steps(character, chosen) {
        let skin = &mut character.skins[skin];
        skin.to_shared_pose = step * skin.to_shared_pose;
        skin.points.iter_mut().flatten().for_each(|point| *point = carry(&step, point));
        let binds = skin.influences.iter_mut().flat_map(|each| &mut each.inverse_bind);
        binds.for_each(|inverse_bind| *inverse_bind *= back);
    }
}

/// What [`share_bind_pose`] would do to a skin's lengths.
pub fn shared_scale(character: &Character, skin: usize) -> f64 {
    let own = steps(character, &[skin]).into_iter().find(|step| step.0 == skin);
    own.map_or(1.0, |step| scale(&step.1))
}

/// Each skin that must move, with its step and the inverse.
fn steps(character: &Character, chosen: &[usize]) -> Vec<(usize, Matrix, Matrix)> {
    let mut rests: Vec<Option<Matrix>> = vec![None; character.skeleton.joints.len()];
    let mut steps = Vec::new();
    for skin in by_authority(character, character.meshes_and(chosen)) {
        let binds = inverse_binds(&character.skins[skin]);
        let step = step_to_shared(&binds, &rests, &character.skeleton);
        let back = inverse(&step).filter(|_| !is_same(&step, &Matrix::identity()));
        steps.extend(back.map(|back| (skin, step, back)));
        for (joint, bind) in binds {
            let shared = back.map_or(bind, |back| bind * back);
            rests[joint.get()] = rests[joint.get()].or_else(|| inverse(&shared));
        }
    }
    steps
}

/// The skins in the order in which they say where a joint rests: the most influences first, and
/// among equals one that is still where it was bound.
pub(super) fn by_authority(
    character: &Character,
    skins: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let mut skins: Vec<usize> = skins.collect();
    skins.sort_by_cached_key(|&index| {
        let skin = &character.skins[index];
        let carriers = carriers(&inverse_binds(skin), &character.skeleton);
        let at_rest = carriers.iter().filter(|it| is_same(it, &Matrix::identity())).count();
        Reverse((skin.influences.len(), at_rest))
    });
    skins
}

/// Those that are known, from the top of the hierarchy down.
pub(super) fn inverse_binds(skin: &Skin) -> Vec<(JointIndex, Matrix)> {
    let known =
        skin.influences.iter().filter_map(|it| Some((it.joint, it.inverse_bind.clone().ok()?)));
    let mut binds: Vec<_> = known.filter(|bind| scale(&bind.1).is_normal()).collect();
    binds.sort_by_key(|bind| bind.0);
    binds
}

/// Where each joint carries the skin in the present pose, if that is known.
pub(super) fn carriers(binds: &[(JointIndex, Matrix)], skeleton: &Skeleton) -> Vec<Matrix> {
    binds
        .iter()
        .filter_map(|(joint, bind)| Some(skeleton[*joint].world.as_ref().ok()? * bind))
        .collect()
}

fn step_to_shared(
    binds: &[(JointIndex, Matrix)],
    rests: &[Option<Matrix>],
    skeleton: &Skeleton,
) -> Matrix {
    let shared = binds.iter().filter_map(|(joint, bind)| Some(rests[joint.get()]? * bind));
    let steps: Vec<Matrix> = shared.take(MOST_ASKED).collect();
    let votes = |step: &&Matrix| steps.iter().filter(|other| is_same(step, other)).count();
    if steps.iter().any(|step| is_same(step, &Matrix::identity())) {
        // It was bound in the same place, though perhaps in another pose.
        return Matrix::identity();
    }
    if let Some(step) = steps.iter().rev().max_by_key(votes) {
        return *step;
    }

    let carriers = carriers(binds, skeleton);
    let mut scales: Vec<f64> = carriers.iter().map(scale).collect();
    scales.sort_by(f64::total_cmp);
    let resize = scales.get(scales.len() / 2).copied().unwrap_or(1.0);
    let is_resized = (resize - 1.0).abs() > SAME_AXES;
    // A skin on joints of its own, such as an eye, hangs from the rest of the character.
    let by_ancestor = binds.first().and_then(|(top, bind)| {
        let above = skeleton.ancestors(*top).find(|above| rests[above.get()].is_some())?;
        let unpose = rests[above.get()]? * inverse(skeleton[above].world.as_ref().ok()?)?;
        Some(unpose * skeleton[*top].world.as_ref().ok()? * bind)
    });
    let was_bound_as_posed = carriers.iter().all(|it| is_same(it, &Matrix::identity()));
    match by_ancestor {
        Some(step) if was_bound_as_posed || (scale(&step) - 1.0).abs() > SAME_AXES => step,
        _ if is_resized && by_ancestor.is_none() => Matrix::new_scaling(resize),
        _ => Matrix::identity(),
    }
}

pub(super) fn is_same(a: &Matrix, b: &Matrix) -> bool {
    let difference = a - b;
    difference.fixed_view::<3, 3>(0, 0).amax() <= SAME_AXES * scale(a)
        && difference.column(3).amax() <= SAME_PLACE
}
