//! A prune that chooses each row's influences and weights to keep the deformation.
//!
//! The error of a row is its mean squared distance from the original point: over an animation,
//! and over small turns of every joint. Each row gets the subset of its own influences, and the
//! weights on them, with the least error.

mod row;
mod separation;
mod subsets;
mod twins;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::prune::{Prune, Pruned};
use crate::rig::Rig;
use crate::spatial::{Bounds, mirrored};
use crate::{
    Edit, Entry, InfluenceIndex, JointIndex, Known, PointIndex, Pose, Position, Row, Unknown,
    skinning,
};
use row::RowFitter;
use separation::Motion;
use twins::{Job, Leader};

/// Joints are each other's mirror images within this share of the skeleton's size.
const MIRROR_SHARE: f64 = 0.01;
/// Rows that a thread takes at a time.
const GRAIN: usize = 512;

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
    let skins: Vec<SkinFit> = (prunes.iter())
        .map(|&(request, plain)| SkinFit::new(request, plain, &true_mirrors, animation))
        .collect::<Result<_, _>>()?;
    let jobs: Vec<Job> = (skins.iter().enumerate())
        .flat_map(|(index, skin)| skin.rows_to_fit().map(move |(point, _)| (index, point)))
        .collect();
    let leaders = twins::leaders(&skins, &jobs);

    let mut solutions = Solutions { ends: vec![0], shares: Vec::new() };
    let mut fitted = Vec::new();
    for (index, skin) in skins.iter().enumerate() {
        let first = jobs.partition_point(|job| job.0 < index);
        let own = first..jobs.partition_point(|job| job.0 <= index);
        let leads = |job: usize| leaders[first + job].job as usize == first + job;
        solutions.extend(skin, animation, &jobs[own.clone()], leads);
        fitted.push(skin.assemble(&leaders[own], &solutions));
    }
    Ok(fitted)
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

/// The shares of every job so far. A job that follows a twin has none.
struct Solutions {
    ends: Vec<usize>,
    shares: Vec<Share>,
}

impl Solutions {
    /// Fits those of one skin's jobs that lead.
    fn extend(
        &mut self,
        skin: &SkinFit,
        animation: &[Pose],
        jobs: &[Job],
        leads: impl Fn(usize) -> bool + Sync,
    ) {
        let motion = Motion::new(skin.request.skin, skin.request.rig, animation);
        let fit_chunk = |fitter: &mut RowFitter, (chunk, jobs): (usize, &[Job])| {
            let (mut ends, mut shares) = (Vec::with_capacity(jobs.len()), Vec::new());
            let rows = skin.plain.edit.rows_from(jobs[0].1).filter(|row| skin.is_over_cap(row.0));
            for (job, (point, plain)) in (chunk * GRAIN..).zip(rows.take(jobs.len())) {
                if leads(job) {
                    fitter.fit(skin, &motion, point, plain, &mut shares);
                    if shares.len() == ends.last().copied().unwrap_or(0) {
                        skin.plain_shares(plain, &mut shares);
                    }
                }
                ends.push(shares.len());
            }
            (ends, shares)
        };
        let chunks = jobs.par_chunks(GRAIN).enumerate().map_init(RowFitter::default, fit_chunk);
        for (ends, shares) in chunks.collect::<Vec<_>>() {
            self.ends.extend(ends.iter().map(|end| self.shares.len() + end));
            self.shares.extend(shares);
        }
    }

    fn of(&self, job: u32) -> &[Share] {
        &self.shares[self.ends[job as usize]..self.ends[job as usize + 1]]
    }
}

/// An unlocked influence of a row.
#[derive(Clone, Copy)]
struct FreeWeight {
    influence: InfluenceIndex,
    joint: JointIndex,
    /// Its part of the row's unlocked weight, before and after the plain prune.
    share: f64,
    plain_share: f64,
}

/// What a row's locked weights leave for the others.
struct Room {
    slots: usize,
    weight: f64,
}

/// One skin's part in a fit.
struct SkinFit<'a> {
    request: Prune<'a>,
    plain: &'a Pruned,
    /// Empty if there is no row to fit.
    positions: &'a [Position],
    true_mirrors: &'a [Option<JointIndex>],
    locked: Vec<bool>,
}

impl<'a> SkinFit<'a> {
    fn new(
        request: Prune<'a>,
        plain: &'a Pruned,
        true_mirrors: &'a [Option<JointIndex>],
        animation: &[Pose],
    ) -> Result<Self, FitError> {
        let skin = request.skin;
        let positions = skin.points.as_deref().unwrap_or_default();
        let fit = Self { request, plain, positions, true_mirrors, locked: request.locks() };
        fit.check(animation).map_err(|cause| FitError { shape: skin.shape.clone(), cause })?;
        Ok(fit)
    }

    /// Makes sure that the rows to fit have points, and joints with a place in every pose.
    fn check(&self, animation: &[Pose]) -> Known<()> {
        let Prune { skin, rig, .. } = self.request;
        let mut is_used = vec![false; skin.influences.len()];
        for (point, _) in self.rows_to_fit() {
            let position = skin.points.as_ref().map_err(Clone::clone)?[point.get()];
            if !position.iter().all(|value| value.is_finite()) {
                return Err(Unknown::because(format!("point {} is not finite", point.0)));
            }
            skin.weights.row(point).positive().for_each(|entry| is_used[entry.0.get()] = true);
        }
        for (influence, _) in skin.influences.iter().zip(is_used).filter(|each| each.1) {
            if crate::rig::inverse(influence.inverse_bind.as_ref().map_err(Clone::clone)?).is_none()
            {
                let joint = &rig.skeleton[influence.joint].name;
                return Err(Unknown::because(format!("the bind matrix of {joint} has no inverse")));
            }
            for pose in animation {
                skinning::in_pose(influence, rig.skeleton, pose)?;
            }
        }
        Ok(())
    }

    fn is_over_cap(&self, point: PointIndex) -> bool {
        let cap = self.request.max_influences;
        cap > 0 && self.request.skin.weights.row(point).influence_count() > cap
    }

    /// The rows that the plain prune brought under the cap, as it left them.
    fn rows_to_fit(&self) -> impl Iterator<Item = (PointIndex, Row<'a>)> {
        self.plain.edit.rows().filter(|row| self.is_over_cap(row.0))
    }

    fn position(&self, point: PointIndex) -> &Position {
        &self.positions[point.get()]
    }

    fn weights<'r>(&self, row: Row<'r>, locked: bool) -> impl Iterator<Item = Entry> + Clone {
        row.positive().filter(move |entry| self.locked[entry.0.get()] == locked)
    }

    /// Puts the point's unlocked weights in `free`.
    fn split(&self, point: PointIndex, free: &mut Vec<FreeWeight>) -> Room {
        let skin = self.request.skin;
        let row = skin.weights.row(point);
        let sum: f64 = self.weights(row, false).map(|entry| entry.1).sum();
        free.clear();
        free.extend(self.weights(row, false).map(|(influence, weight)| FreeWeight {
            influence,
            joint: skin.joint(influence),
            share: weight / sum,
            plain_share: 0.0,
        }));
        self.room(row)
    }

    fn room(&self, row: Row) -> Room {
        let whole = Room { slots: self.request.max_influences, weight: 1.0 };
        self.weights(row, true).fold(whole, |room, (_, weight)| Room {
            slots: room.slots.saturating_sub(1),
            weight: room.weight - weight,
        })
    }

    fn plain_shares(&self, plain: Row, shares: &mut Vec<Share>) {
        let (skin, room) = (self.request.skin, self.room(plain));
        let share = |(influence, weight): Entry| (skin.joint(influence), weight / room.weight);
        shares.extend(self.weights(plain, false).map(share));
    }

    /// The plain prune, with the leaders' solutions in place of its rows.
    fn assemble(&self, leaders: &[Leader], solutions: &Solutions) -> Pruned {
        let influences = self.request.skin.influences_by_joint();
        let mut leaders = leaders.iter();
        let (mut edit, mut row) = (Edit::default(), Vec::new());
        for (point, plain) in self.plain.edit.rows() {
            let leader = self.is_over_cap(point).then(|| leaders.next()).flatten();
            let copy = |leader: &Leader| {
                self.fill(
                    &mut row,
                    plain,
                    solutions.of(leader.job),
                    leader.is_mirrored,
                    &influences,
                )
            };
            match leader.and_then(copy) {
                Some(()) => edit.push(point, row.iter().copied()),
                None => edit.push_sorted(point, plain),
            }
        }
        self.plain.with_rows(&self.request, edit)
    }

    /// Makes `row` of the plain row's locked weights and `shares`. It fails if a twin's shares
    /// can't be had here, such as on a joint that this skin lacks.
    fn fill(
        &self,
        row: &mut Vec<Entry>,
        plain: Row,
        shares: &[Share],
        is_mirrored: bool,
        influences: &FxHashMap<JointIndex, InfluenceIndex>,
    ) -> Option<()> {
        let weight = self.room(plain).weight;
        let sum: f64 = shares.iter().map(|share| share.1).sum();
        row.clear();
        row.extend(self.weights(plain, true));
        for &(joint, share) in shares {
            let joint = if is_mirrored { self.request.rig.mirror(joint)? } else { joint };
            let influence = *influences.get(&joint).filter(|it| !self.locked[it.get()])?;
            row.push((influence, share / sum * weight));
        }
        row.sort_unstable_by_key(|entry| entry.0);
        (sum > 0.0 && weight > 0.0).then_some(())
    }
}
