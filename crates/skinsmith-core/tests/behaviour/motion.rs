use nalgebra::Rotation3;
use skinsmith_core::motion::{RetargetError, Retargeted, range_of_motion, retarget};
use skinsmith_core::rig::Rig;
use skinsmith_core::*;

use crate::posing::*;
use crate::support::*;

#[track_caller]
fn assert_same(a: &Matrix, b: &Matrix) {
    assert!((a - b).amax() < 1e-9, "{a} is not {b}");
}

/// A file of animation with no skin, whose joints' world matrices have been through `change`.
fn play(
    on: &Character,
    poses: &[Pose],
    change: impl Fn(Matrix) -> Matrix,
    rename: fn(&str) -> String,
) -> Result<Retargeted, RetargetError> {
    let mut donor = Character { skeleton: on.skeleton.clone(), ..Character::default() };
    for joint in &mut donor.skeleton.joints {
        (joint.path, joint.world) = (rename(&joint.name), joint.world.clone().map(&change));
    }
    let mut poses = Poses { poses: poses.to_vec(), ..Poses::default() };
    poses
        .poses
        .iter_mut()
        .flat_map(|pose| &mut pose.worlds)
        .for_each(|world| *world = change(*world));
    retarget(&Rig::new(on, &[]), &Rig::new(&donor, &[]), &poses)
}

fn animated() -> (Character, Vec<Pose>) {
    let random = &mut fastrand::Rng::with_seed(4);
    let character = random_character(random, 9);
    let poses = random_poses(random, &character, 3);
    (character, poses)
}

#[test]
fn the_range_of_motion_is_its_own_mirror_image_and_turns_each_joint_six_ways() {
    let poses = range_of_motion(&Rig::new(&character(torso(), &[]), &[])).poses;
    let mirror = Matrix::new_nonuniform_scaling(&Vector::new(-1.0, 1.0, 1.0));
    for pair in poses.chunks(2) {
        for (joint, other) in [0, 1, 2, 4, 3].into_iter().enumerate() {
            assert_same(&(mirror * pair[0].worlds[joint] * mirror), &pair[1].worlds[other]);
        }
    }
    for joint in 1..5 {
        let turn = |pose: &Pose| {
            let local = pose.worlds[0].try_inverse().unwrap() * pose.worlds[joint];
            let turn = Rotation3::from_matrix_unchecked(local.fixed_view::<3, 3>(0, 0).into());
            <[f64; 3]>::from(turn.scaled_axis()).map(|angle| angle.to_degrees().round() as i32)
        };
        let mut turns: Vec<_> = poses.iter().step_by(2).map(turn).collect();
        turns.sort_unstable();
        assert_eq!(
            turns,
            [[-30, 0, 0], [0, -30, 0], [0, 0, -30], [0, 0, 30], [0, 30, 0], [30, 0, 0]]
        );
    }
}

#[test]
fn an_animation_plays_alike_through_namespaces_and_other_units() {
    let (character, poses) = animated();
    let scaled = |scale: f64| move |world: Matrix| Matrix::new_scaling(scale) * world;
    let longer = |world: Matrix| scaled(3.0)(world) * Matrix::new_scaling(1.0 / 3.0);
    let changes: [&dyn Fn(Matrix) -> Matrix; 3] = [&scaled(1.0), &scaled(0.01), &longer];
    for change in changes {
        let played = play(&character, &poses, change, |name| format!("|take:{name}")).unwrap();
        assert!(played.unmatched.is_empty());
        for (played, own) in played.poses.poses.iter().zip(&poses) {
            played.worlds.iter().zip(&own.worlds).for_each(|(a, b)| assert_same(a, b));
        }
    }
}

#[test]
fn a_joint_that_the_animation_lacks_follows_its_parent() {
    let (character, poses) = animated();
    let played = play(&character, &poses, |it| it, |name| name.replace("j8", "tail")).unwrap();
    assert_eq!(played.unmatched, [JointIndex(8)]);
    let (joints, worlds) = (&character.skeleton.joints, &played.poses.poses[0].worlds);
    let carry =
        |joint: usize| worlds[joint] * joints[joint].world.clone().unwrap().try_inverse().unwrap();
    assert_same(&carry(8), &carry(joints[8].parent.unwrap().get()));
}

#[test]
fn an_animation_of_another_skeleton_is_refused() {
    let (character, mut poses) = animated();
    let strangers = play(&character, &poses, |it| it, |name| format!("other_{name}"));
    assert_eq!(strangers.err(), Some(RetargetError::NoJointInCommon("j0".to_owned())));
    let other_axes = |world: Matrix| world * Matrix::new_rotation(Vector::new(0.0, 0.0, 2.0));
    let askew = play(&character, &poses, other_axes, str::to_owned);
    assert!(matches!(askew.err(), Some(RetargetError::OtherAxes(_))));
    poses[1].worlds[0] = Matrix::zeros();
    let collapsed = play(&character, &poses, |it| it, str::to_owned);
    assert!(
        matches!(collapsed.err(), Some(RetargetError::Singular { joint, .. }) if joint == "j0")
    );
}
