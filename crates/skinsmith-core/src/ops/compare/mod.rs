//! How one skin differs from its counterpart in another character, which may be of another format.

mod counterparts;

use std::collections::BTreeSet;

use super::copy::{JointMap, JointMatches, MatchJoints, MatchedBy};
use crate::geometry::Bounds;
use crate::matrices::{inverse, origin, scale};
use crate::names::NameError;
use crate::rig::{BindPose, Rigged};
use crate::{
    Edit, Influence, InfluenceIndex, JointIndex, Matrix, Normalization, PointIndex, Position, Row,
    Skin, Weights, limits,
};
use counterparts::Places;

/// Single precision, and the normalising that an exporter does in it, stay under this.
const SINGLE_PRECISION: f64 = 1e-6;
/// A weight is rounded, and then takes its share of what rounding did to the sum.
const STEPS_OF_ROUNDING: f64 = 2.0;
/// A joint has moved if it rests further off than this share of the skin's size, or turned by
/// as many radians.
const JOINT_MOVED: f64 = 1e-3;

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("The map names a joint that the first character lacks. {0}")]
    Map(#[from] NameError),
    #[error("The two versions of {0} have too many influences between them to compare.")]
    TooManyInfluences(String),
}

/// Both characters have been through `share_bind_pose`.
#[derive(Clone, Copy)]
pub struct Compare<'a> {
    pub character: &'a Rigged<'a>,
    pub skin: usize,
    pub other: &'a Rigged<'a>,
    pub other_skin: usize,
    /// Renames the other's joints.
    pub map: &'a JointMap,
    /// The most that two weights may differ. The default is the two formats' rounding.
    pub tolerance: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Compared {
    /// Whether points were paired by number, and not by position.
    pub is_by_index: bool,
    /// Whether the other was first moved, turned or scaled on to this one.
    pub is_aligned: bool,
    pub tolerance: f64,
    /// Between any two weights, within the tolerance or not. It is 1 against one that is not finite.
    pub largest: f64,
    /// The points whose weights or blend weights differ, ascending.
    pub differing: Vec<PointIndex>,
    /// The joints whose weights differ, those on most points first.
    pub joints: Vec<JointDifference>,
    /// The influences that only this skin has, and only the other. Only their weights count.
    pub lone_influences: [Vec<String>; 2],
    /// This character's name and the other's, for joints that only a label or a position matched.
    pub renamed: Vec<[String; 2]>,
    /// Joints with weight that were bound elsewhere, or at another angle.
    pub moved_joints: Vec<String>,
    /// Points that have the same number and another position.
    pub moved_points: usize,
    /// The points with no counterpart, of this skin and of the other.
    pub lone_points: [usize; 2],
    pub has_other_method: bool,
    /// The other's rows for the differing points, but for those with weight on a joint that this
    /// character lacks. They may use `added_influences`.
    pub edit: Edit,
    pub added_influences: Vec<Influence>,
}

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct JointDifference {
    pub name: String,
    pub points: usize,
    pub largest: f64,
}

impl Compared {
    pub fn is_same(&self) -> bool {
        self.differing.is_empty()
            && self.renamed.is_empty()
            && self.moved_joints.is_empty()
            && (self.moved_points, self.lone_points, self.has_other_method) == (0, [0, 0], false)
    }
}

/// The influences of both skins under one numbering: this skin's, then those that it could be
/// given, then those that its character lacks.
struct Columns {
    names: Vec<String>,
    /// For each of the other's influences.
    of_other: Vec<InfluenceIndex>,
    added: Vec<Influence>,
}

impl Compare<'_> {
    pub fn run(&self) -> Result<Compared, CompareError> {
        let (skin, other) = self.skins();
        if skin.influences.len() + other.influences.len() > limits::MAX_INFLUENCES {
            return Err(CompareError::TooManyInfluences(skin.shape.clone()));
        }
        let (source, target) =
            (&self.other.rig(&[self.other_skin]), &self.character.rig(&[self.skin]));
        // The whole character's, since a prop on one joint can't tell how the two are turned.
        let kin =
            self.other.skins.iter().filter(|it| source.group_of(it) == source.group_of(other));
        let mut is_bound_there = vec![false; self.other.skeleton.joints.len()];
        kin.flat_map(|it| &it.influences).for_each(|it| is_bound_there[it.joint.get()] = true);
        let joints = self.other.skeleton.indices().filter(|it| is_bound_there[it.get()]);
        let joints = &Vec::from_iter(joints);
        let matches =
            MatchJoints { source, joints, target, skin: Some(skin), map: self.map }.run()?;

        let columns = self.columns(&matches);
        let own = comparable(skin, other, &Vec::from_iter(skin.influence_indices()));
        let theirs = comparable(other, skin, &columns.of_other);
        let places = Places::new(skin, other, &matches.alignment);
        let gap = |a: PointIndex, b: PointIndex| {
            let blends = skin.blend_weights.get(a.get()).zip(other.blend_weights.get(b.get()));
            let blend = blends.map_or(0.0, |(&a, &b)| difference(a, b));
            differences(own.row(a), theirs.row(b)).map(|it| it.1).fold(blend, f64::max)
        };
        let pairs = places.pair(gap);

        let mut compared = Compared {
            is_by_index: pairs.is_by_index,
            is_aligned: places.is_aligned(),
            tolerance: self.tolerance.unwrap_or_else(|| rounding(skin, other)),
            moved_points: pairs.moved,
            lone_points: pairs.lone,
            has_other_method: skin.method != other.method && is_bound(skin) && is_bound(other),
            ..Compared::default()
        };
        self.compare_joints(&matches, &columns, &places, &mut compared);
        let mut joints = vec![JointDifference::default(); columns.names.len()];
        let known = skin.influences.len() + columns.added.len();
        for (point, partner, gap) in pairs.partners {
            compared.largest = compared.largest.max(gap);
            if gap <= compared.tolerance {
                continue;
            }
            let row = theirs.row(partner);
            for (column, gap) in
                differences(own.row(point), row).filter(|it| it.1 > compared.tolerance)
            {
                let joint = &mut joints[column.get()];
                (joint.points, joint.largest) = (joint.points + 1, joint.largest.max(gap));
            }
            compared.differing.push(point);
            if row.influences.iter().all(|column| column.get() < known) {
                compared.edit.push_sorted(point, row);
            }
        }
        let named = joints.into_iter().zip(columns.names).filter(|each| each.0.points > 0);
        compared.joints = named.map(|(joint, name)| JointDifference { name, ..joint }).collect();
        compared.joints.sort_by_key(|joint| std::cmp::Reverse(joint.points));
        Ok(Compared { added_influences: columns.added, ..compared })
    }

    fn skins(&self) -> (&Skin, &Skin) {
        (&self.character.skins[self.skin], &self.other.skins[self.other_skin])
    }

    fn columns(&self, matches: &JointMatches) -> Columns {
        let ((skin, other), skeleton) = (self.skins(), &self.character.skeleton);
        let pose = BindPose::of(self.character, skin);
        let matched = |it: &Influence| Some(matches.get(it.joint)?.0);
        let mut numbers = skin.influences_by_joint();
        let mut names: Vec<String> =
            skin.influences.iter().map(|it| skeleton[it.joint].name.clone()).collect();
        let mut next = |name: &String| {
            names.push(name.clone());
            InfluenceIndex::new(names.len() - 1)
        };
        let mut added = Vec::new();
        for joint in other.influences.iter().filter_map(matched) {
            numbers.entry(joint).or_insert_with(|| {
                let inverse_bind = pose.influence(joint).and_then(|it| it.inverse_bind);
                added.push(Influence { joint, locked: false, inverse_bind });
                next(&skeleton[joint].name)
            });
        }
        let column = |it: &Influence| match matched(it) {
            Some(joint) => numbers[&joint],
            None => next(&self.other.skeleton[it.joint].name),
        };
        let of_other = other.influences.iter().map(column).collect();
        Columns { names, of_other, added }
    }

    fn compare_joints(
        &self,
        matches: &JointMatches,
        columns: &Columns,
        places: &Places,
        compared: &mut Compared,
    ) {
        let (skin, other) = self.skins();
        let (own_names, more_names) = columns.names.split_at(skin.influences.len());
        let shared: BTreeSet<usize> = columns.of_other.iter().map(|it| it.get()).collect();
        let lone = own_names.iter().enumerate().filter(|it| !shared.contains(&it.0));
        compared.lone_influences = [lone.map(|it| it.1.clone()).collect(), more_names.to_vec()];

        let mut has_weight = vec![false; other.influences.len()];
        other.weights.rows().flat_map(Row::positive).for_each(|it| has_weight[it.0.get()] = true);
        let rests: Vec<Position> =
            skin.influences.iter().filter_map(rest).map(|it| origin(&it)).collect();
        let reach =
            JOINT_MOVED * Bounds::around(rests.iter().chain(skin.points.iter().flatten())).size();
        let used = other.influences.iter().zip(&columns.of_other).zip(has_weight).filter(|it| it.1);
        let mut bound = Vec::new();
        for ((theirs, column), _) in used {
            let name = &columns.names[column.get()];
            if is_guessed(matches, theirs.joint) {
                compared
                    .renamed
                    .push([name.clone(), self.other.skeleton[theirs.joint].name.clone()]);
            }
            let own = skin.influences.get(column.get()).and_then(rest);
            if let Some((own, theirs)) = own.zip(rest(theirs).map(|it| places.frame * it)) {
                let turn = (own - theirs).fixed_view::<3, 3>(0, 0).amax();
                let is_moved = (origin(&own) - origin(&theirs)).norm() > reach;
                bound.push((name, is_moved, turn > JOINT_MOVED * scale(&own)));
            }
        }
        // An exporter may give all joints other axes, which changes nothing.
        let has_same_axes = 2 * bound.iter().filter(|it| !it.2).count() >= bound.len();
        bound.retain(|&(_, is_moved, is_turned)| is_moved || (is_turned && has_same_axes));
        compared.moved_joints = bound.into_iter().map(|it| it.0.clone()).collect();
    }
}

fn is_guessed(matches: &JointMatches, joint: JointIndex) -> bool {
    matches!(matches.get(joint), Some((_, MatchedBy::Label | MatchedBy::Position)))
}

fn rest(influence: &Influence) -> Option<Matrix> {
    inverse(influence.inverse_bind.as_ref().ok()?)
}

/// Maya's exported weights say nothing of how the skin was bound.
fn is_bound(skin: &Skin) -> bool {
    skin.influences.iter().any(|it| it.inverse_bind.is_ok())
}

/// Two files that round alike would hold the same weight alike.
fn rounding(a: &Skin, b: &Skin) -> f64 {
    let step = if a.weight_step == b.weight_step { 0.0 } else { a.weight_step.max(b.weight_step) };
    SINGLE_PRECISION.max(STEPS_OF_ROUNDING * step)
}

/// The skin's rows on these columns, normalised if it alone does that as it deforms.
fn comparable(skin: &Skin, beside: &Skin, columns: &[InfluenceIndex]) -> Weights {
    let normalises =
        [skin, beside].map(|it| it.normalization == Normalization::Post) == [true, false];
    let mut rows = Weights::with_capacity(skin.weights.len(), skin.weights.entry_count());
    for row in skin.weights.rows() {
        let sum = if normalises && row.is_usable() { row.sum() } else { 1.0 };
        let held = row.entries().filter(|entry| entry.1 != 0.0);
        rows.push_row(held.map(|(influence, weight)| (columns[influence.get()], weight / sum)));
    }
    rows
}

/// For each influence of either row, how far apart its two weights are.
fn differences<'a>(a: Row<'a>, b: Row<'a>) -> impl Iterator<Item = (InfluenceIndex, f64)> + 'a {
    let only_in_b = b.influences.iter().filter(move |it| a.influences.binary_search(it).is_err());
    a.influences
        .iter()
        .chain(only_in_b)
        .map(move |&it| (it, difference(a.weight(it), b.weight(it))))
}

fn difference(a: f64, b: f64) -> f64 {
    match (a.is_finite(), b.is_finite()) {
        (true, true) => (a - b).abs().min(f64::MAX),
        (false, false) => 0.0,
        _ => 1.0,
    }
}
