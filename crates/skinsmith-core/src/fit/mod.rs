//! A prune that chooses each row's influences and weights to keep the deformation.
//!
//! The error of a row is its mean squared distance from the original point: over an animation,
//! and over small turns of every joint. Each row gets the subset of its own influences, and the
//! weights on them, with the least error.

mod row;
mod separation;
mod skin;
mod subsets;
mod trust;
mod twins;

use rayon::prelude::*;

use crate::prune::{Prune, Pruned};
use crate::rig::Rig;
use crate::spatial::{Bounds, mirrored};
use crate::{JointIndex, Pose, Position, Unknown};
use skin::SkinFit;
use twins::Job;

/// Joints are each other's mirror images within this share of the skeleton's size.
const MIRROR_SHARE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{shape} can't be fitted, because {cause}. Prune it without --fit.")]
pub struct FitError {
    pub shape: String,
    pub cause: Unknown,
}

/// A joint, and its part of a row's unlocked weight.
type Share = (JointIndex, f64);

/// Improves on plain prunes, each given with its request. All the requests share one rig.
///
/// The same rows change as in the plain prunes, and only those that were over the cap differ from
/// them. `animation` may be empty.
pub fn fit(prunes: &[(Prune, &Pruned)], animation: &[Pose]) -> Result<Vec<Pruned>, FitError> {
    let Some((first, _)) = prunes.first() else { return Ok(Vec::new()) };
    let true_mirrors = true_mirrors(first.rig);
    let prepare = |&(request, plain)| SkinFit::new(request, plain, &true_mirrors, animation);
    // Collected in two steps, so that the error is the first skin's on any number of threads.
    let skins: Vec<_> = prunes.par_iter().map(prepare).collect();
    let skins: Vec<SkinFit> = skins.into_iter().collect::<Result<_, _>>()?;
    let jobs: Vec<Job> = (skins.iter().enumerate())
        .flat_map(|(index, skin)| skin.rows.iter().map(move |row| (index, row.0)))
        .collect();
    let (leaders, trust) = rayon::join(
        || twins::leaders(&skins, &jobs),
        || if animation.is_empty() { 0.0 } else { trust::choose(&skins) },
    );

    let jobs_of = |skin: usize| {
        let first = jobs.partition_point(|job| job.0 < skin);
        first..first + skins[skin].rows.len()
    };
    let solve = |(index, skin): (usize, &SkinFit)| {
        let first = jobs_of(index).start;
        skin.solve(trust, |row| leaders[first + row].job as usize == first + row)
    };
    let solutions = Solutions::joined(skins.par_iter().enumerate().flat_map_iter(solve).collect());
    let assemble =
        |(index, skin): (usize, &SkinFit)| skin.assemble(&leaders[jobs_of(index)], &solutions);
    Ok(skins.par_iter().enumerate().map(assemble).collect())
}

/// For each joint, its mirror, if that also rests at the mirrored position.
fn true_mirrors(rig: &Rig) -> Vec<Option<JointIndex>> {
    let positions: Vec<Position> = rig.covered().filter_map(|it| rig.rest_position(it)).collect();
    let tolerance = Bounds::around(&positions).size() * MIRROR_SHARE;
    let true_mirror = |joint| {
        let mirror = rig.mirror(joint)?;
        let gap = mirrored(&rig.rest_position(joint)?) - rig.rest_position(mirror)?;
        (gap.norm() <= tolerance).then_some(mirror)
    };
    rig.skeleton.indices().map(true_mirror).collect()
}

/// The shares of consecutive jobs. A job that follows a twin has none.
struct Solutions {
    /// Where each job's shares start, and one more for the end of the last.
    ends: Vec<usize>,
    shares: Vec<Share>,
}

impl Solutions {
    fn new() -> Self {
        Self { ends: vec![0], shares: Vec::new() }
    }

    fn joined(parts: Vec<Self>) -> Self {
        let mut all = Self::new();
        for Self { ends, shares } in parts {
            all.ends.extend(ends[1..].iter().map(|end| all.shares.len() + end));
            all.shares.extend(shares);
        }
        all
    }

    fn of(&self, job: u32) -> &[Share] {
        &self.shares[self.ends[job as usize]..self.ends[job as usize + 1]]
    }
}
