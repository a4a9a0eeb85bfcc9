//! Binding one more joint to a skin, whatever pose the skeleton is in.

use super::bind_pose::{SAME_PLACE, by_authority, carriers, inverse_binds, is_same};
use crate::matrices::{inverse, origin};
use crate::{Character, Influence, JointIndex, Known, Matrix, Skeleton, Skin, Unknown};

/// An influence for `joint` that keeps the skin where it is. See [`BindPose::influence`].
pub fn added_influence(character: &Character, skin: &Skin, joint: JointIndex) -> Known<Influence> {
    BindPose::of(character, skin).influence(joint)
}

/// Where the joints stood when one skin was bound, as far as any skin of the character tells.
///
/// Its matrices are in the same space as the skin's own, so [`Skin::to_shared_pose`] is in them.
pub struct BindPose<'a> {
    skeleton: &'a Skeleton,
    /// By joint.
    inverse_binds: Vec<Option<Matrix>>,
}

impl<'a> BindPose<'a> {
    /// `skin` need not be one of the character's, and may have no influences yet.
    pub fn of(character: &'a Character, skin: &Skin) -> Self {
        let mut pose = Self::present(&character.skeleton);
        pose.learn_from(skin);
        let others = character.meshes_and(&[]).filter(|&it| pose.can_learn(&character.skins[it]));
        for other in by_authority(character, others) {
            if pose.can_learn(&character.skins[other]) {
                pose.learn_from(&character.skins[other]);
            }
        }
        pose
    }

    /// Exporters bind every mesh to the whole skeleton, so most skins have nothing to add.
    fn can_learn(&self, skin: &Skin) -> bool {
        skin.influences.iter().any(|it| self.inverse_binds[it.joint.get()].is_none())
    }

    /// For binding in the pose that the skeleton has now.
    pub fn present(skeleton: &'a Skeleton) -> Self {
        Self { skeleton, inverse_binds: vec![None; skeleton.joints.len()] }
    }

    /// Takes the other joints of an earlier version of `skin`, if all that the two share agree.
    /// A skeleton that stands at rest is trusted instead, since a joint is often unbound to be moved.
    pub fn recall(&mut self, skin: &Skin, earlier: &[(JointIndex, Matrix)]) {
        let own = inverse_binds(skin);
        let carriers = carriers(&own, self.skeleton);
        let is_at_rest =
            carriers.len() == own.len() && carriers.iter().all(|it| is_same(&carriers[0], it));
        let agrees = |(joint, bind): &(JointIndex, Matrix)| {
            Some(is_same(&self.inverse_binds[joint.get()]?, bind))
        };
        let votes: Vec<bool> = earlier.iter().filter_map(agrees).collect();
        if !is_at_rest && !votes.is_empty() && !votes.contains(&false) {
            for &(joint, bind) in earlier {
                self.inverse_binds[joint.get()].get_or_insert(bind);
            }
        }
    }

    /// Takes the other joints of a skin that was bound in the same pose, wherever that stood.
    fn learn_from(&mut self, skin: &Skin) {
        let binds = inverse_binds(skin);
        let step = |(joint, bind): &(JointIndex, Matrix)| {
            let known = self.inverse_binds[joint.get()]?;
            Some(inverse(bind)? * known)
        };
        let steps: Vec<Matrix> = binds.iter().filter_map(step).collect();
        let step = steps.first().copied().unwrap_or_else(Matrix::identity);
        if steps.iter().all(|other| is_same(&step, other)) {
            let is_in_place = is_same(&step, &Matrix::identity());
            for (joint, bind) in binds {
                let bind = if is_in_place { bind } else { bind * step };
                self.inverse_binds[joint.get()].get_or_insert(bind);
            }
        }
    }

    /// A joint that some skin binds rests where that skin says. Any other carries the skin just as
    /// its nearest bound relative does now: one above it, or else one below. Where those
    /// below show that the joint has turned since the binding, one of them goes first.
    pub fn influence(&self, joint: JointIndex) -> Known<Influence> {
        let inverse_bind = match self.inverse_binds[joint.get()] {
            Some(known) => known,
            None => {
                self.by_present_pose(joint).or_else(|why| self.by_last_binding(joint).ok_or(why))?
            }
        };
        Ok(Influence { joint, locked: false, inverse_bind: Ok(inverse_bind) })
    }

    /// The joint's world matrix in this pose.
    pub fn world(&self, joint: JointIndex) -> Known<Matrix> {
        inverse(&self.influence(joint)?.inverse_bind?).ok_or_else(|| self.flat(joint))
    }

    fn by_present_pose(&self, joint: JointIndex) -> Known<Matrix> {
        let from_world =
            inverse(&self.skeleton[joint].world.clone()?).ok_or_else(|| self.flat(joint))?;
        Ok(from_world * self.carrier_near(joint)?)
    }

    /// Where a rig hides the pose, a joint that was once bound has a record of that. It is trusted
    /// if the same record of its nearest bound relative still agrees with the skin.
    fn by_last_binding(&self, joint: JointIndex) -> Option<Matrix> {
        let skeleton = self.skeleton;
        let below =
            skeleton.indices().filter(|&it| skeleton.ancestors(it).any(|above| above == joint));
        let bound = |it: JointIndex| Some((it, self.inverse_binds[it.get()]?));
        let (relative, bind) = skeleton.ancestors(joint).chain(below).find_map(bound)?;
        let agrees = is_same(&(skeleton[relative].last_bound? * bind), &Matrix::identity());
        inverse(&skeleton[joint].last_bound?).filter(|_| agrees)
    }

    fn flat(&self, joint: JointIndex) -> Unknown {
        Unknown::because(format!("{} is scaled to nothing", self.skeleton[joint].name))
    }

    fn carrier_near(&self, joint: JointIndex) -> Known<Matrix> {
        let skeleton = self.skeleton;
        let bound = |relative: JointIndex| Some((relative, self.inverse_binds[relative.get()]?));
        let below = |top: JointIndex| {
            let bound = skeleton.indices().filter_map(bound);
            bound.filter(move |each| skeleton.ancestors(each.0).any(|above| above == top))
        };
        let carrier = |(relative, bind): (JointIndex, Matrix)| -> Known<Matrix> {
            Ok(skeleton[relative].world.clone()? * bind)
        };
        let Some(above) = skeleton.ancestors(joint).find_map(bound) else {
            let mut tops = [joint].into_iter().chain(skeleton.ancestors(joint));
            return tops.find_map(|top| below(top).next()).map_or(Ok(Matrix::identity()), carrier);
        };
        let from_above = carrier(above)?;
        // A child's own turn leaves its origin where it was.
        let is_displaced = |&(child, bind): &(JointIndex, Matrix)| {
            let places = inverse(&bind).zip(skeleton[child].world.as_ref().ok());
            places.is_some_and(|(rest, now)| {
                (origin(&(from_above * rest)) - origin(now)).norm() > SAME_PLACE
            })
        };
        let mut children = below(joint).filter(|each| skeleton[each.0].parent == Some(joint));
        children.find(is_displaced).map_or(Ok(from_above), carrier)
    }
}
