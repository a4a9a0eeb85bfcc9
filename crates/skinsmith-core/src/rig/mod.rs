//! What follows from a skeleton and the skins on it: which joints count, where they rest, and
//! which mirror which.

mod pairing;
mod position_pairing;
mod side_names;

use rustc_hash::FxHashSet;

pub use side_names::{SidedName, sided_name};

use crate::spatial::Bounds;
use crate::{
    Character, InfluenceIndex, JointIndex, Known, Matrix, Position, Side, Skeleton, Skin, Unknown,
    names,
};

/// A joint counts as central within this share of the skeleton's size from the plane.
const CENTRAL_SHARE: f64 = 0.01;
/// The same in centimetres, for a skeleton with no size.
const CENTRAL_DISTANCE: f64 = 1e-3;

/// How a joint takes part in skinning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An influence of some skin.
    Bound,
    /// Unbound, with a bound joint below it.
    Ancestor,
    /// An unbound joint with no joint below it, hanging from a bound joint or an ancestor.
    Stub,
    /// Any other joint in the same hierarchy.
    Relative,
    /// In a hierarchy that deforms nothing, such as a control rig.
    Unrelated,
}

pub struct Rig<'a> {
    pub skeleton: &'a Skeleton,
    roles: Vec<Role>,
    groups: Vec<usize>,
    rests: Vec<Option<Matrix>>,
    mirrors: Vec<Option<JointIndex>>,
    sides: Vec<Side>,
    central_distance: f64,
    /// 0, 1 or 2 for X, Y or Z.
    side_axis: usize,
}

impl<'a> Rig<'a> {
    /// The rig of the character's polygon meshes and of the `chosen` skins. Other skins are
    /// usually part of the control rig.
    pub fn new(character: &'a Character, chosen: &[usize]) -> Self {
        let skeleton = &character.skeleton;
        let skins =
            &character.meshes_and(chosen).map(|skin| &character.skins[skin]).collect::<Vec<_>>();
        let mut rig = Self {
            skeleton,
            roles: roles(skeleton, skins),
            groups: groups(skeleton, skins),
            rests: rests(skeleton, skins),
            mirrors: Vec::new(),
            sides: Vec::new(),
            central_distance: 0.0,
            side_axis: 0,
        };
        let positions: Vec<Position> =
            rig.covered().filter_map(|joint| rig.rest_position(joint)).collect();
        rig.central_distance =
            (Bounds::around(&positions).size() * CENTRAL_SHARE).max(CENTRAL_DISTANCE);
        // One pair can be chance, so it takes two to say that a character stands sideways.
        for (axis, least_pairs) in [(0, 1), (2, 2), (1, 2), (0, 0)] {
            rig.side_axis = axis;
            (rig.mirrors, rig.sides) = pairing::pair_joints(&rig);
            let span = |(left, right)| Some(rig.rest_position(left)? - rig.rest_position(right)?);
            if rig.pairs().filter_map(span).filter(|span| span.iamax() == axis).count()
                >= least_pairs
            {
                break;
            }
        }
        rig
    }

    /// Fails if the character's sides lie along another axis than X, so that nothing about it
    /// mirrors across the YZ plane.
    pub fn require_sides_along_x(&self) -> Known<()> {
        match self.side_axis {
            0 => Ok(()),
            axis => Err(Unknown::because(format!(
                "the character's sides lie along {}, not X",
                ["X", "Y", "Z"][axis]
            ))),
        }
    }

    /// The rest position, with the axis that the sides lie along as its X.
    fn sideways_position(&self, joint: JointIndex) -> Option<Position> {
        let mut position = self.rest_position(joint)?;
        position.coords.swap_rows(0, self.side_axis);
        Some(position)
    }

    pub fn role(&self, joint: JointIndex) -> Role {
        self.roles[joint.get()]
    }

    /// The joints that the skeleton checks cover: influences, their ancestors and their stubs.
    pub fn covered(&self) -> impl Iterator<Item = JointIndex> + Clone + '_ {
        self.skeleton.indices().filter(|&joint| self.covers(joint))
    }

    pub fn covers(&self, joint: JointIndex) -> bool {
        matches!(self.role(joint), Role::Bound | Role::Ancestor | Role::Stub)
    }

    /// For each joint, whether it is an influence of these skins, above one, or a stub of those.
    pub fn covered_by<'s>(&self, skins: impl Iterator<Item = &'s Skin>) -> Vec<bool> {
        let roles = roles(self.skeleton, &skins.collect::<Vec<_>>());
        let covered = |joint: JointIndex| match roles[joint.get()] {
            Role::Bound | Role::Ancestor => true,
            Role::Stub => self.role(joint) == Role::Stub,
            Role::Relative | Role::Unrelated => false,
        };
        self.skeleton.indices().map(covered).collect()
    }

    /// Every joint in a hierarchy that deforms something, bound or not.
    pub fn related(&self) -> impl DoubleEndedIterator<Item = JointIndex> + Clone + '_ {
        self.skeleton.indices().filter(|&joint| self.role(joint) != Role::Unrelated)
    }

    /// The bare names of the related joints.
    pub fn bare_names(&self) -> FxHashSet<&'a str> {
        self.related().map(|joint| names::bare(&self.skeleton[joint].path)).collect()
    }

    /// The same number for all joints of one character, in a scene that may hold several.
    pub fn group(&self, joint: JointIndex) -> usize {
        self.groups[joint.get()]
    }

    /// The world matrix in the bind pose. An unbound joint follows its parent there.
    pub fn rest(&self, joint: JointIndex) -> Option<&Matrix> {
        self.rests[joint.get()].as_ref()
    }

    pub fn rest_position(&self, joint: JointIndex) -> Option<Position> {
        self.rest(joint).map(origin)
    }

    /// Whether a joint rests near enough to the YZ plane to be meant as a centre joint.
    pub fn is_central(&self, joint: JointIndex) -> Option<bool> {
        Some(self.sideways_position(joint)?.x.abs() <= self.central_distance)
    }

    /// The sign of X on the character's left: 1, unless its joints say that it faces backwards.
    pub fn leftward(&self) -> f64 {
        let span = |(left, right)| Some(self.rest_position(left)?.x - self.rest_position(right)?.x);
        if self.pairs().filter_map(span).sum::<f64>() < 0.0 { -1.0 } else { 1.0 }
    }

    /// The joint on the other side, itself for a centre joint, and `None` for a one-sided joint.
    pub fn mirror(&self, joint: JointIndex) -> Option<JointIndex> {
        self.mirrors[joint.get()]
    }

    /// Left or Right for a paired joint, Center for its own mirror, and None otherwise.
    pub fn side(&self, joint: JointIndex) -> Side {
        self.sides[joint.get()]
    }

    /// Each pair once, the left joint first.
    pub fn pairs(&self) -> impl Iterator<Item = (JointIndex, JointIndex)> + '_ {
        let lefts = self.skeleton.indices().filter(|&joint| self.side(joint) == Side::Left);
        lefts.filter_map(|left| Some((left, self.mirror(left)?)))
    }

    /// For each influence of `from`, the influence of `to` that is its mirror image.
    pub fn mirrored_influences(&self, from: &Skin, to: &Skin) -> Vec<Option<InfluenceIndex>> {
        let columns = to.influences_by_joint();
        let mirrored = |influence| columns.get(&self.mirror(from.joint(influence))?).copied();
        from.influence_indices().map(mirrored).collect()
    }
}

/// Where a matrix puts the origin.
pub fn origin(matrix: &Matrix) -> Position {
    Position::new(matrix.m14, matrix.m24, matrix.m34)
}

/// The inverse, unless the matrix is singular or not finite.
pub fn inverse(matrix: &Matrix) -> Option<Matrix> {
    matrix.try_inverse().filter(|inverse| inverse.iter().all(|value| value.is_finite()))
}

fn roles(skeleton: &Skeleton, skins: &[&Skin]) -> Vec<Role> {
    let joints = &skeleton.joints;
    let mut roles = vec![Role::Unrelated; joints.len()];
    for influence in skins.iter().flat_map(|skin| &skin.influences) {
        roles[influence.joint.get()] = Role::Bound;
    }
    let mut is_leaf = vec![true; joints.len()];
    for (index, joint) in joints.iter().enumerate().rev() {
        let Some(parent) = joint.parent else { continue };
        is_leaf[parent.get()] = false;
        if roles[index] != Role::Unrelated && roles[parent.get()] == Role::Unrelated {
            roles[parent.get()] = Role::Ancestor;
        }
    }
    for (index, joint) in joints.iter().enumerate() {
        if let (Role::Unrelated, Some(parent)) = (roles[index], joint.parent) {
            roles[index] = match roles[parent.get()] {
                Role::Unrelated => Role::Unrelated,
                Role::Bound | Role::Ancestor if is_leaf[index] => Role::Stub,
                _ => Role::Relative,
            };
        }
    }
    roles
}

/// Joins joints that share a hierarchy or a skin.
fn groups(skeleton: &Skeleton, skins: &[&Skin]) -> Vec<usize> {
    let joints = &skeleton.joints;
    let mut sets = crate::disjoint::DisjointSets::new(joints.len());
    for (index, joint) in joints.iter().enumerate() {
        if let Some(parent) = joint.parent {
            sets.join(parent.get(), index);
        }
    }
    for pair in skins.iter().flat_map(|skin| skin.influences.windows(2)) {
        sets.join(pair[0].joint.get(), pair[1].joint.get());
    }
    (0..joints.len()).map(|joint| sets.root(joint)).collect()
}

fn rests(skeleton: &Skeleton, skins: &[&Skin]) -> Vec<Option<Matrix>> {
    let joints = &skeleton.joints;
    let mut rests: Vec<Option<Matrix>> = vec![None; joints.len()];
    for influence in skins.iter().flat_map(|skin| &skin.influences) {
        let rest = &mut rests[influence.joint.get()];
        *rest = rest.or_else(|| inverse(influence.inverse_bind.as_ref().ok()?));
    }
    for (index, joint) in joints.iter().enumerate() {
        let (None, Ok(world)) = (rests[index], &joint.world) else { continue };
        let carried = joint.parent.and_then(|parent| {
            let parent_world = joints[parent.get()].world.as_ref().ok()?;
            Some(rests[parent.get()]? * inverse(parent_world)? * world)
        });
        rests[index] =
            Some(carried.unwrap_or(*world)).filter(|rest| rest.iter().all(|v| v.is_finite()));
    }
    rests
}
