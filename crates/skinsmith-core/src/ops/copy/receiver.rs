//! Making the source's weights the target's own: on its joints, and within its locks and cap.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::suggestions::{suggestions, weighted_joints};
use super::{Copied, CopyError, CopyWeights, JointMatches, Matching, Target, Unmatched, Wanted};
use crate::base::blocks::in_blocks;
use crate::ops::capping::{fitted, over_cap};
use crate::ops::prune::Prune;
use crate::rig::{BindPose, Rig};
use crate::rows::{Blend, RowPruner, Scratch, TIE};
use crate::{
    Character, Edit, Entry, Influence, InfluenceIndex, Joint, JointIndex, PointIndex, Skin, Weights,
};

/// A joint that has no match, and no weight above this, stops nothing.
const NOTHING_AT_STAKE: f64 = 1e-6;

pub(super) struct Offer<'a> {
    pub sources: &'a [&'a Skin],
    /// The joints that the wanted rows are on.
    pub joints: &'a [JointIndex],
    pub matching: Matching,
    pub wanted: Wanted,
    /// Whether a shape with no skin is bound as the skeleton stands now.
    pub is_present_pose: bool,
}

/// What one of the source's joints has to give.
#[derive(Clone, Copy, Default)]
struct Stake {
    largest: f64,
    total: f64,
    points: usize,
}

/// The new rows, with no cap. The counts are as in [`Copied`].
#[derive(Default)]
struct Settled {
    edit: Edit,
    held: usize,
    holders: BTreeSet<JointIndex>,
    blocked: usize,
    invalid: usize,
}

struct Receiver<'a> {
    request: &'a CopyWeights<'a>,
    target: &'a Skin,
    offer: &'a Offer<'a>,
    /// The target's members that are to change, and how much.
    points: Vec<(PointIndex, f64)>,
}

pub(super) fn receive(
    request: &CopyWeights,
    target: &Skin,
    matches: &JointMatches,
    offer: Offer,
) -> Result<Copied, CopyError> {
    let mut points: Vec<(PointIndex, f64)> = match (request.points, request.target) {
        (Some(points), Target::Skin(_)) => points.to_vec(),
        _ => (0..target.weights.len()).map(|point| (PointIndex::new(point), 1.0)).collect(),
    };
    points.retain(|&(point, share)| share > 0.0 && target.is_member(point));
    let receiver = Receiver { request, target, offer: &offer, points };
    let stakes = receiver.stakes();
    receiver.require_matches(matches, &stakes)?;

    let givers = offer.joints.iter().zip(&stakes).filter(|each| each.1.points > 0);
    let joints: Vec<_> =
        givers.filter_map(|(&from, _)| matches.get(from).map(|(to, by)| (from, to, by))).collect();
    let mut skin = receiver.with_influences(matches, joints.iter().map(|each| each.1))?;
    let influences = skin.influences_by_joint();
    let taker = |&joint: &JointIndex| influences.get(&matches.get(joint)?.0).copied();
    let takers: Vec<Option<InfluenceIndex>> = offer.joints.iter().map(taker).collect();
    let bound;
    let rig = match request.target {
        Target::Skin(own) if skin.influences.len() == target.influences.len() => {
            request.character.rig(&[own])
        }
        _ => {
            bound = joints_alone(request.character, &skin);
            Cow::Owned(Rig::new(&bound, &[]))
        }
    };

    let Settled { edit, held, holders, blocked, invalid } = receiver.settle(&skin, &rig, &takers);
    skin.weights = Arc::new(skin.weights.edited(&edit));
    let (cap, room) = (receiver.cap(), receiver.room());
    let capped = receiver.meet_cap(&mut skin, &rig, &edit, cap);
    let added_influences = keep_used_influences(&mut skin, target.influences.len());
    let is_chosen =
        |point: &PointIndex| receiver.points.binary_search_by_key(point, |it| it.0).is_ok();
    Ok(Copied {
        target: request.target,
        matching: offer.matching,
        from: offer.sources.iter().map(|source| source.shape.clone()).collect(),
        added_influences,
        edit: target.weights.difference(&skin.weights),
        blend_weights: receiver.blend_weights(),
        joints,
        idle_rules: matches.idle_rules.clone(),
        points: receiver.points.len(),
        inferred: offer.wanted.inferred.iter().copied().filter(is_chosen).collect(),
        capped,
        cap,
        outgrown: room
            .filter(|&it| request.max_influences.is_none() && skin.weights.longest_row() > it),
        held,
        holders: holders.into_iter().collect(),
        blocked,
        invalid,
    })
}

impl Receiver<'_> {
    fn stakes(&self) -> Vec<Stake> {
        let mut stakes = vec![Stake::default(); self.offer.joints.len()];
        for &(point, _) in &self.points {
            for (column, weight) in self.offer.wanted.rows.row(point).entries() {
                let stake = &mut stakes[column.get()];
                stake.largest = stake.largest.max(weight);
                stake.total += weight;
                stake.points += 1;
            }
        }
        stakes
    }

    fn require_matches(&self, matches: &JointMatches, stakes: &[Stake]) -> Result<(), CopyError> {
        let mut lacking: Vec<_> = self.offer.joints.iter().copied().zip(stakes).collect();
        lacking.retain(|it| matches.get(it.0).is_none());
        if lacking.iter().all(|it| it.1.largest <= NOTHING_AT_STAKE) {
            return Ok(());
        }
        // Once the map has moved the source, its other joints may have weight to give too.
        let CopyWeights { source, character, .. } = self.request;
        let has_weight = weighted_joints(&source.skeleton, self.offer.sources.iter().copied());
        lacking.retain(|it| has_weight[it.0.get()]);
        let open: Vec<JointIndex> = lacking.iter().map(|it| it.0).collect();
        lacking.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
        if !has_skeleton(character) {
            return Err(CopyError::NoSkeleton { shape: self.target.shape.clone() });
        }
        let suggestions = suggestions(matches, &open, character);
        let unmatched = |(joint, stake): (JointIndex, &Stake)| Unmatched {
            joint: source.skeleton[joint].name.clone(),
            points: stake.points,
            suggestion: suggestions.get(&joint).map(|&it| character.skeleton[it].name.clone()),
        };
        let joints = lacking.into_iter().map(unmatched).collect();
        Err(CopyError::Unmatched { shape: self.target.shape.clone(), joints })
    }

    /// The target, without its faces, bound to these joints too.
    fn with_influences(
        &self,
        matches: &JointMatches,
        joints: impl Iterator<Item = JointIndex>,
    ) -> Result<Skin, CopyError> {
        let (character, target) = (self.request.character, self.target);
        let mut lacking: Vec<_> = joints.filter(|&it| target.influence_of(it).is_none()).collect();
        lacking.sort_unstable();
        lacking.dedup();
        let mut pose = match self.offer.is_present_pose {
            true => BindPose::present(&character.skeleton),
            false => BindPose::of(character, target),
        };
        if self.offer.matching == Matching::Index {
            let bind =
                |it: &Influence| Some((matches.get(it.joint)?.0, it.inverse_bind.clone().ok()?));
            pose.recall(
                target,
                &Vec::from_iter(self.offer.sources[0].influences.iter().filter_map(bind)),
            );
        }
        let mut skin = Skin {
            weights: target.weights.clone(),
            points: target.points.clone(),
            normalization: target.normalization,
            ..Skin::new(&target.shape, target.influences.clone(), Weights::default())
        };
        for joint in lacking {
            skin.influences.push(pose.influence(joint).map_err(|reason| CopyError::CantBind {
                shape: target.shape.clone(),
                joint: character.skeleton[joint].name.clone(),
                reason,
            })?);
        }
        Ok(skin)
    }

    fn settle(&self, skin: &Skin, rig: &Rig, takers: &[Option<InfluenceIndex>]) -> Settled {
        let pruner =
            RowPruner::new(skin, rig, 0, self.request.ignore_locks, self.request.tolerances);
        let blocks = in_blocks(self.points.len(), |span| {
            let mut done = Settled::default();
            let (mut blend, mut scratch) = (Blend::default(), Scratch::default());
            let (mut entries, mut mapped) = (Vec::<Entry>::new(), Weights::default());
            for &(point, share) in &self.points[span] {
                let offered = self.offer.wanted.rows.row(point).entries();
                entries.clear();
                entries.extend(offered.filter_map(|it| Some((takers[it.0.get()]?, it.1))));
                let (wanted, before) = (mapped.only_row(&entries), skin.weights.row(point));
                let is_whole = share >= 1.0 || !before.is_usable();
                if !wanted.sum().is_finite() {
                    done.invalid += 1;
                } else if is_whole
                    && self.offer.wanted.is_exact
                    && pruner.keeps_locks(point, wanted)
                {
                    done.edit.push_sorted(point, wanted);
                } else {
                    let is_held = |it: &&InfluenceIndex| {
                        pruner.is_locked(**it)
                            && (wanted.weight(**it) - before.weight(**it)).abs() > TIE
                    };
                    let holders = wanted.influences.iter().chain(before.influences).filter(is_held);
                    done.held += usize::from(holders.clone().next().is_some());
                    done.holders.extend(holders.map(|&it| skin.joint(it)));
                    blend.clear();
                    blend.add_own(wanted, share);
                    if !is_whole {
                        blend.add_own(before, 1.0 - share);
                    }
                    match pruner.replace(usize::MAX, point, blend.row(), &mut scratch) {
                        Some(_) => done.edit.push_sorted(point, scratch.row()),
                        None => done.blocked += 1,
                    }
                }
            }
            done
        });
        blocks.into_iter().fold(Settled::default(), |mut all, block| {
            all.edit.append(block.edit);
            all.holders.extend(block.holders);
            all.held += block.held;
            all.blocked += block.blocked;
            all.invalid += block.invalid;
            all
        })
    }

    /// The most influences that the file takes on a point without asking more of its readers.
    fn room(&self) -> Option<usize> {
        let (character, usual) = (self.request.character, self.request.character.usual_cap?);
        let longest = character.longest_row();
        Some(longest.max(1).next_multiple_of(usual))
    }

    fn cap(&self) -> usize {
        match (self.request.max_influences, self.target.maintained_cap) {
            (Some(cap), _) => cap,
            _ if self.offer.wanted.is_exact => 0,
            (None, Some(cap @ 1..)) => cap,
            _ => {
                let longest = self.offer.sources.iter().map(|it| it.weights.longest_row()).max();
                longest.unwrap_or(0).min(self.room().unwrap_or(usize::MAX))
            }
        }
    }

    /// Cuts the new rows down with the fit, and says how many.
    fn meet_cap(&self, skin: &mut Skin, rig: &Rig, new_rows: &Edit, cap: usize) -> usize {
        let CopyWeights { ignore_locks, tolerances, .. } = *self.request;
        let over = over_cap(new_rows, cap);
        if over.is_empty() {
            return 0;
        }
        let prune = Prune {
            points: Some(&over),
            ..Prune::cap_only(skin, rig, cap, ignore_locks, tolerances)
        };
        let edit = fitted(&[prune]).remove(0);
        skin.apply(&edit);
        edit.len()
    }

    fn blend_weights(&self) -> Vec<(PointIndex, f64)> {
        let changed = |&(point, share): &(PointIndex, f64)| {
            let before = *self.target.blend_weights.get(point.get())?;
            let wanted = *self.offer.wanted.blend_weights.get(point.get())?;
            let after = if share >= 1.0 { wanted } else { before + share * (wanted - before) };
            (after != before).then_some((point, after))
        };
        self.points.iter().filter_map(changed).collect()
    }
}

/// A file with no skin may list all its nodes as joints, even its meshes and the groups above them.
fn has_skeleton(character: &Character) -> bool {
    let holds_mesh = |joint: &Joint| {
        let paths = character.unskinned.iter().flat_map(|shape| &shape.paths);
        let mut rests = paths.filter_map(|path| path.strip_prefix(&joint.path));
        rests.any(|rest| rest.is_empty() || rest.starts_with('|'))
    };
    !character.skins.is_empty()
        || character.skeleton.joints.iter().any(|it| it.is_joint && !holds_mesh(it))
}

/// The character's skeleton and influences, with those of one more skin, and no weights or points.
fn joints_alone(character: &Character, skin: &Skin) -> Character {
    let meshes = character.meshes_and(&[]).map(|index| &character.skins[index]);
    let bare = |skin: &Skin| Skin::new("", skin.influences.clone(), Weights::default());
    Character {
        skeleton: character.skeleton.clone(),
        skins: [skin].into_iter().chain(meshes).map(bare).collect(),
        ..Character::default()
    }
}

/// The influences after the first `own` that have weight. The rows are renumbered to suit.
fn keep_used_influences(skin: &mut Skin, own: usize) -> Vec<Influence> {
    let mut is_used: Vec<bool> = (0..skin.influences.len()).map(|index| index < own).collect();
    skin.weights.rows().flat_map(|row| row.influences).for_each(|it| is_used[it.get()] = true);
    let kept: Vec<InfluenceIndex> =
        skin.influence_indices().filter(|it| is_used[it.get()]).collect();
    if kept.len() < skin.influences.len() {
        let number = |old| InfluenceIndex::new(kept.partition_point(|&it| it < old));
        let mut weights = Weights::default();
        for row in skin.weights.rows() {
            weights.push_row(row.entries().map(|(old, weight)| (number(old), weight)));
        }
        skin.weights = Arc::new(weights);
    }
    kept[own..].iter().map(|it| skin.influences[it.get()].clone()).collect()
}
