//! What follows from a skeleton and the skins on it: which joints count, where they rest, and
//! which mirror which.

mod added_influence;
mod bind_pose;
mod body;
mod body_parts;
mod pairing;
mod position_pairing;
mod rigged;
mod side_names;

use rustc_hash::{FxHashMap, FxHashSet};

pub use added_influence::{BindPose, added_influence};
pub use bind_pose::{share_bind_pose, shared_scale};
pub use body::Body;
pub(crate) use body_parts::{BodyPart, body_parts};
pub use rigged::Rigged;
pub use side_names::{SidedName, sided_name};

use crate::base::disjoint::DisjointSets;
use crate::geometry::Plane;
use crate::matrices::{inverse, origin};
use crate::{
    Character, InfluenceIndex, JointIndex, Known, Matrix, Position, Side, Skeleton, Skin, Unknown,
    names,
};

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

#[derive(Clone)]
pub struct Rig<'a> {
    pub skeleton: &'a Skeleton,
    roles: Vec<Role>,
    groups: Vec<usize>,
    rests: Vec<Option<Matrix>>,
    mirrors: Vec<Option<JointIndex>>,
    sides: Vec<Side>,
    depths: Vec<u32>,
    /// By group.
    bodies: FxHashMap<usize, Body>,
}

impl<'a> Rig<'a> {
    /// The rig of the character's polygon meshes and of the `chosen` skins. Other skins are
    /// usually part of the control rig.
    pub fn new(character: &'a Character, chosen: &[usize]) -> Self {
        Self::across(None, character, chosen)
    }

    /// As [`Self::new`]. Every character mirrors across the `forced` plane, if there is one.
    pub fn across(forced: Option<Plane>, character: &'a Character, chosen: &[usize]) -> Self {
        let skeleton = &character.skeleton;
        let skins = bind_pose::by_authority(character, character.meshes_and(chosen));
        let skins = &skins.into_iter().map(|skin| &character.skins[skin]).collect::<Vec<_>>();
        let mut depths: Vec<u32> = Vec::new();
        for joint in &skeleton.joints {
            depths.push(joint.parent.map_or(0, |parent| depths[parent.get()] + 1));
        }
        let mut rig = Self {
            skeleton,
            roles: roles(skeleton, skins),
            groups: (0..skeleton.joints.len()).collect(),
            rests: rests(skeleton, skins),
            mirrors: Vec::new(),
            sides: Vec::new(),
            depths,
            bodies: FxHashMap::default(),
        };
        let bones = skeleton.indices().filter_map(|joint| Some([skeleton[joint].parent?, joint]));
        let neighbours = skins.iter().flat_map(|skin| skin.influences.windows(2));
        let links: Vec<_> = bones.chain(neighbours.map(|it| [it[0].joint, it[1].joint])).collect();
        rig.join_groups(&links);
        pairing::pair_joints(&mut rig, forced);
        rig
    }

    fn join_groups(&mut self, links: &[[JointIndex; 2]]) {
        let mut sets = DisjointSets::new(self.groups.len());
        links.iter().for_each(|&[a, b]| sets.join(self.group(a), self.group(b)));
        self.groups.iter_mut().for_each(|group| *group = sets.root(*group));
    }

    /// Fails if a character's sides lie along another axis than X, so that nothing about it
    /// mirrors across the YZ plane.
    pub fn require_sides_along_x(&self) -> Known<()> {
        match self.bodies.values().map(|body| body.plane.normal.iamax()).max().unwrap_or(0) {
            0 => Ok(()),
            axis => Err(Unknown::because(format!(
                "the character's sides lie along {}, not X",
                ["X", "Y", "Z"][axis]
            ))),
        }
    }

    /// The character that a joint belongs to.
    pub fn body(&self, joint: JointIndex) -> Body {
        self.bodies.get(&self.group(joint)).copied().unwrap_or_default()
    }

    pub fn body_of(&self, skin: &Skin) -> Body {
        skin.influences.first().map(|first| self.body(first.joint)).unwrap_or_default()
    }

    /// The [group](Self::group) of a skin's joints, if it has any.
    pub fn group_of(&self, skin: &Skin) -> Option<usize> {
        skin.influences.first().map(|first| self.group(first.joint))
    }

    /// The rest position in the [frame](Plane::frame) of the joint's character.
    pub fn centred_position(&self, joint: JointIndex) -> Option<Position> {
        Some(self.body(joint).plane.frame() * self.rest_position(joint)?)
    }

    /// How many joints lie above it.
    fn depth(&self, joint: JointIndex) -> u32 {
        self.depths[joint.get()]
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

    /// The same number for all joints of one character, in a scene that may hold several: those
    /// that share a hierarchy or a skin, or mirror each other.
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

    /// Whether a joint rests near enough to its character's plane to be meant as a centre joint.
    pub fn is_central(&self, joint: JointIndex) -> Option<bool> {
        let body = self.body(joint);
        Some(body.plane.side(&self.rest_position(joint)?).abs() <= body.central_distance())
    }

    /// Whether a joint rests far from its mirror's image, as one that was bound in a pose does.
    pub fn is_askew(&self, joint: JointIndex) -> bool {
        let (body, other) =
            (self.body(joint), self.mirror(joint).and_then(|it| self.rest_position(it)));
        let places = self.rest_position(joint).zip(other);
        places.is_some_and(|it| body.plane.gap(&it.into()) > body.size * body::MIRRORED_SHARE)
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

fn rests(skeleton: &Skeleton, skins: &[&Skin]) -> Vec<Option<Matrix>> {
    let joints = &skeleton.joints;
    let mut rests: Vec<Option<Matrix>> = vec![None; joints.len()];
    for influence in skins.iter().flat_map(|skin| &skin.influences) {
        let rest = &mut rests[influence.joint.get()];
        *rest = rest.or_else(|| inverse(influence.inverse_bind.as_ref().ok()?));
    }
    for (index, joint) in joints.iter().enumerate() {
        if rests[index].is_some() {
            continue;
        }
        let Ok(world) = &joint.world else {
            // A rig hides the pose, but both joints may remember an earlier binding.
            rests[index] = joint.parent.and_then(|parent| {
                let above = inverse(joints[parent.get()].last_bound.as_ref()?)?;
                Some(rests[parent.get()]? * above * joint.last_bound?)
            });
            continue;
        };
        let carried = joint.parent.and_then(|parent| {
            let parent_world = joints[parent.get()].world.as_ref().ok()?;
            Some(rests[parent.get()]? * inverse(parent_world)? * world)
        });
        rests[index] =
            Some(carried.unwrap_or(*world)).filter(|rest| rest.iter().all(|v| v.is_finite()));
    }
    rests
}
