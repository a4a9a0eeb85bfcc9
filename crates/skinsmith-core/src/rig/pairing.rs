//! Which joint mirrors which: by label, then by name, then by position.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Rig, Role, position_pairing, sided_name};
use crate::{JointIndex, Side, names};

pub(super) struct Pairing {
    mirrors: Vec<Option<JointIndex>>,
    sides: Vec<Side>,
    /// False once a joint is paired, or when its label rules pairing out.
    open: Vec<bool>,
}

impl Pairing {
    pub(super) fn is_open(&self, joint: JointIndex) -> bool {
        self.open[joint.get()]
    }

    pub(super) fn mirror(&self, joint: JointIndex) -> Option<JointIndex> {
        self.mirrors[joint.get()]
    }

    /// The left and the right joint of the pair that this one is in.
    pub(super) fn pair_of(&self, joint: JointIndex) -> Option<[JointIndex; 2]> {
        let other = self.mirror(joint)?;
        Some(if self.sides[joint.get()] == Side::Left { [joint, other] } else { [other, joint] })
    }

    pub(super) fn link(&mut self, left: JointIndex, right: JointIndex) {
        self.set(left, Some(right), Side::Left);
        self.set(right, Some(left), Side::Right);
    }

    fn set(&mut self, joint: JointIndex, mirror: Option<JointIndex>, side: Side) {
        self.mirrors[joint.get()] = mirror;
        self.sides[joint.get()] = side;
        self.open[joint.get()] = false;
    }

    /// Pairs the open joints that share a key, wherever exactly one has each side. Joints of one
    /// character pair first, so that two characters in a scene don't make each other ambiguous.
    fn pair_by_key(&mut self, rig: &Rig, keys: &[(JointIndex, Side, String)]) {
        for within_group in [true, false] {
            let mut sharers: BTreeMap<_, Vec<(JointIndex, Side)>> = BTreeMap::new();
            for (joint, side, key) in keys.iter().filter(|key| self.is_open(key.0)) {
                let group = within_group.then(|| rig.group(*joint));
                sharers.entry((group, key)).or_default().push((*joint, *side));
            }
            for joints in sharers.values() {
                let sole = |wanted: Side| {
                    let on_side =
                        joints.iter().filter(move |each| each.1 == wanted).map(|each| each.0);
                    only(on_side.clone())
                        .or_else(|| only(on_side.filter(|&joint| rig.covers(joint))))
                };
                if let (Some(left), Some(right)) = (sole(Side::Left), sole(Side::Right)) {
                    self.link(left, right);
                }
            }
        }
    }
}

fn only(mut joints: impl Iterator<Item = JointIndex>) -> Option<JointIndex> {
    joints.next().filter(|_| joints.next().is_none())
}

/// Each joint's mirror and side, as [`Rig::mirror`] and [`Rig::side`] describe them.
pub(super) fn pair_joints(rig: &Rig) -> (Vec<Option<JointIndex>>, Vec<Side>) {
    let skeleton = rig.skeleton;
    let related = rig.related();
    let mut pairing = Pairing {
        mirrors: vec![None; skeleton.joints.len()],
        sides: vec![Side::None; skeleton.joints.len()],
        open: skeleton.indices().map(|joint| rig.role(joint) != Role::Unrelated).collect(),
    };

    let labels: Vec<_> = related
        .clone()
        .filter_map(|joint| {
            let label = &skeleton[joint].label;
            Some((joint, label.side, label.text()?.to_owned()))
        })
        .collect();
    pairing.pair_by_key(rig, &labels);
    let mut uses = FxHashMap::<_, usize>::default();
    for (joint, side, text) in &labels {
        *uses.entry((rig.group(*joint), side, text)).or_default() += 1;
    }
    for (joint, side, text) in &labels {
        // Center is also what a joint gets when no one sets its side.
        let is_meant =
            *side == Side::None || (*side == Side::Center && rig.is_central(*joint) != Some(false));
        if is_meant && uses[&(rig.group(*joint), side, text)] == 1 {
            pairing.open[joint.get()] = false;
        }
    }

    // The namespace stays in the key, and may itself hold the side, as in `L_arm:elbow`.
    let sided_names: Vec<_> = related
        .clone()
        .filter_map(|joint| {
            let name = sided_name(names::leaf(&skeleton[joint].path))?;
            Some((joint, name.side, name.key))
        })
        .collect();
    pairing.pair_by_key(rig, &sided_names);

    position_pairing::pair_by_position(rig, &mut pairing);

    // A joint above both members of a pair carries both sides, wherever it lies.
    let mut carries_both = vec![false; skeleton.joints.len()];
    for joint in related.rev() {
        let mirror = pairing.mirror(joint);
        if let Some(parent) = skeleton[joint].parent {
            let shares_parent = mirror.is_some_and(|other| skeleton[other].parent == Some(parent));
            carries_both[parent.get()] |= shares_parent || carries_both[joint.get()];
        }
        let label = &skeleton[joint].label;
        let has_no_side = || sided_name(names::bare(&skeleton[joint].path)).is_none();
        let is_central = rig.is_central(joint).unwrap_or_else(has_no_side);
        let says_center = label.text().is_some() && label.side == Side::Center;
        if mirror.is_none() && (is_central || says_center || carries_both[joint.get()]) {
            pairing.set(joint, Some(joint), Side::Center);
        }
    }
    (pairing.mirrors, pairing.sides)
}
