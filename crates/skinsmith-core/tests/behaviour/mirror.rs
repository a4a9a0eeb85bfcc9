use skinsmith_core::ops::mirror::*;
use skinsmith_core::rig::Rig;
use skinsmith_core::*;

use crate::support::*;

fn run(
    character: &Character,
    adjust: impl Fn(Mirror) -> Mirror,
) -> Result<(Character, Vec<Mirrored>), MirrorError> {
    let chosen: Vec<Chosen> = (0..character.skins.len()).map(|skin| (skin, None)).collect();
    let results = adjust(Mirror {
        character,
        rig: &Rig::new(character, &[]),
        chosen: &chosen,
        from: FromSide::Left,
        max_influences: None,
        ignore_locks: false,
        keep_unpaired: false,
        tolerances: &Tolerances::default(),
    })
    .run()?;
    let mut after = character.clone();
    results.iter().for_each(|result| after.skins[result.skin].apply(&result.edit));
    Ok((after, results))
}

fn mirror(character: &Character) -> (Character, Vec<Mirrored>) {
    run(character, |request| request).unwrap()
}

/// Two rows of points at these X positions, each column with its weights.
fn strip(columns: &[(f64, &[f64])]) -> Character {
    let rows: Vec<Pairs> =
        columns.iter().cycle().take(columns.len() * 2).map(|column| dense(column.1)).collect();
    let mut character = character(torso(), &rows);
    let (points, faces) = grid(&columns.iter().map(|column| column.0).collect::<Vec<_>>(), 2);
    place(&mut character.skins[0], &points, &faces);
    character
}

const SPINE: &[f64] = &[1.0];
const LEFT: &[f64] = &[0.1, 0.2, 0.0, 0.7];

#[test]
fn the_other_side_gets_mirrored_joints_and_the_centre_line_both() {
    let character = strip(&[(-1.0, SPINE), (0.0, &[0.6, 0.0, 0.0, 0.4]), (1.0, LEFT)]);
    let after = &mirror(&character).0.skins[0];
    assert_eq!(values(after, 0), [0.1, 0.2, 0.0, 0.0, 0.7]);
    assert_eq!(values(after, 1), [0.6, 0.0, 0.0, 0.2, 0.2]);
    assert_eq!(values(after, 2), values(&character.skins[0], 2));
    let from_right =
        run(&character, |request| Mirror { from: FromSide::Right, ..request }).unwrap().0;
    assert_eq!(values(&from_right.skins[0], 2), [1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_point_with_no_counterpart_blends_the_closest_surface() {
    let character =
        strip(&[(-2.0, SPINE), (-0.5, SPINE), (0.0, SPINE), (2.0, &[0.2, 0.0, 0.0, 0.8])]);
    let (after, results) = mirror(&character);
    assert_eq!((results[0].tally.by_position, results[0].tally.by_surface), (2, 2));
    assert_close(&values(&after.skins[0], 1), &[0.8, 0.0, 0.0, 0.0, 0.2], 1e-12);
}

#[test]
fn a_face_that_crosses_the_plane_blends_both_sides() {
    let arm: &[f64] = &[0.0, 0.0, 0.0, 1.0];
    let character = strip(&[(-4.0, SPINE), (-0.5, SPINE), (2.0, arm), (4.0, LEFT)]);
    let after = values(&mirror(&character).0.skins[0], 1);
    assert_close(&after, &[0.0, 0.0, 0.0, 0.375, 0.625], 1e-12);
}

#[test]
fn a_centre_line_that_wavers_is_still_the_centre_line() {
    let character = strip(&[(-1.0, SPINE), (-0.02, &[0.6, 0.0, 0.0, 0.4]), (1.0, LEFT)]);
    assert_eq!(values(&mirror(&character).0.skins[0], 1), [0.6, 0.0, 0.0, 0.2, 0.2]);
}

#[test]
fn a_broken_sum_is_mended_on_both_sides_and_not_spread() {
    let character = strip(&[(-1.0, SPINE), (1.0, &[0.25, 0.0, 0.0, 0.25])]);
    let after = &mirror(&character).0.skins[0];
    assert_eq!(values(after, 0), [0.5, 0.0, 0.0, 0.0, 0.5]);
    assert_eq!(values(after, 1), [0.5, 0.0, 0.0, 0.5, 0.0]);
}

#[test]
fn locks_and_the_cap_are_honoured() {
    let mut character = strip(&[(-1.0, &[0.5, 0.0, 0.5]), (0.0, SPINE), (1.0, LEFT)]);
    character.skins[0].maintained_cap = Some(2);
    assert_eq!(values(&mirror(&character).0.skins[0], 0), [0.1, 0.2, 0.0, 0.0, 0.7]);
    let capped =
        run(&character, |request| Mirror { max_influences: Some(2), ..request }).unwrap().0;
    assert_close(&values(&capped.skins[0], 0), &[0.0, 2.0 / 9.0, 0.0, 0.0, 7.0 / 9.0], 1e-15);
    assert_close(&values(&capped.skins[0], 2), &[0.0, 2.0 / 9.0, 0.0, 7.0 / 9.0, 0.0], 1e-15);
    character.skins[0].influences[2].locked = true;
    assert_close(
        &values(&mirror(&character).0.skins[0], 0),
        &[0.0, 1.0 / 9.0, 0.5, 0.0, 3.5 / 9.0],
        1e-15,
    );
}

#[test]
fn a_joint_with_no_mirror_is_named_before_anything_changes() {
    let mut character = strip(&[(-1.0, SPINE), (0.0, SPINE), (1.0, LEFT)]);
    character.skins[0].influences.pop();
    assert_eq!(
        run(&character, |request| request).unwrap_err(),
        MirrorError::Unpaired(vec!["L_arm (1.4 of weight on 2 vertices of body)".into()])
    );
    let forced = run(&character, |request| Mirror { keep_unpaired: true, ..request }).unwrap().0;
    assert_eq!(values(&forced.skins[0], 0), LEFT);
}

#[test]
fn a_mesh_with_no_other_half_keeps_its_weights() {
    let mut character = strip(&[(-1.0, SPINE), (0.0, SPINE), (1.0, SPINE)]);
    let sword = strip(&[(-9.0, &[0.0, 1.0]), (-8.0, &[0.0, 1.0])]).skins.remove(0);
    character.skins.push(Skin { paths: vec!["|sword".into()], ..sword });
    let results = mirror(&character).1;
    assert_eq!((results[1].edit.len(), results[1].unmatched.len()), (0, 4));
}

#[test]
fn a_mirror_that_can_match_nothing_fails() {
    let half = strip(&[(0.0, SPINE), (1.0, LEFT)]);
    let error = run(&half, |request| request).unwrap_err();
    assert_eq!(error, MirrorError::NothingMatched(vec!["body".into()]));
}

#[test]
fn a_neck_a_little_off_the_plane_is_its_own_mirror() {
    let mut joints = torso();
    joints.joints[2].world = Ok(Matrix::new_translation(&Vector::new(0.6, 20.0, 0.0)));
    let rows: Vec<Pairs> =
        [SPINE, SPINE, &[0.0, 0.0, 1.0]].repeat(2).into_iter().map(dense).collect();
    let (mut character, (points, faces)) = (character(joints, &rows), grid(&[-1.0, 0.0, 1.0], 2));
    place(&mut character.skins[0], &points, &faces);
    assert_eq!(values(&mirror(&character).0.skins[0], 0), [0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_wrong_weight_on_a_limb_that_was_bound_in_a_pose_is_mended() {
    const WRONG: usize = 2 * 13 + 1;
    let joints = skeleton(&[
        ("spine", [0.0, 0.0, 0.0]),
        ("L_arm", [6.0, 2.0, 0.0]),
        ("R_arm", [-6.0, 2.0, 6.0]),
        ("L_hip", [3.0, -5.0, 0.0]),
        ("R_hip", [-3.0, -5.0, 0.0]),
        ("L_foot", [3.0, -15.0, 2.0]),
        ("R_foot", [-3.0, -15.0, 2.0]),
    ]);
    let (mut points, faces) = grid(&Vec::from_iter((-6..=6).map(|x| f64::from(2 * x))), 5);
    let joint = |x: f64| u16::from(x.abs() > 5.0) + u16::from(x < -5.0);
    let mut rows = Vec::from_iter(points.iter().map(|at| vec![(joint(at[0]), 1.0)]));
    rows[WRONG] = vec![(0, 0.5), (2, 0.5)];
    points.iter_mut().filter(|at| at[0] < -5.0).for_each(|at| at[2] = 6.0);
    let mut character = character(joints, &rows);
    place(&mut character.skins[0], &points, &faces);
    let (after, results) = mirror(&character);
    assert_eq!((results[0].changed(), values(&after.skins[0], WRONG)[2]), (1, 1.0));
}

#[test]
fn lips_that_touch_do_not_swap() {
    for gap in [0.0, 1e-4, 0.02] {
        // Two strips meet at Y = 1, and the right side stands a little higher than the left.
        let (lower, faces) = grid(&[-2.0, -1.0, 0.0, 1.0, 2.0], 2);
        let upper = lower.iter().map(|&[x, y, z]| [x, y + 1.0 + gap, z]);
        let lifted = |[x, y, z]: [f64; 3]| [x, y + if x < 0.0 { gap } else { 0.0 }, z];
        let points: Vec<_> = lower.iter().copied().chain(upper).map(lifted).collect();
        let above = faces.iter().map(|face| face.iter().map(|point| point + 10).collect());
        let faces: Vec<Vec<u32>> = faces.iter().cloned().chain(above).collect();
        let joint = |point: usize| if point % 5 < 2 { 0 } else { 1 + point as u16 / 10 };
        let mut character =
            character(torso(), &Vec::from_iter((0..20).map(|it| vec![(joint(it), 1.0)])));
        place(&mut character.skins[0], &points, &faces);
        let after = &mirror(&character).0.skins[0];
        assert!((0..20).all(|point| values(after, point)[1 + point / 10] == 1.0), "{gap}");
    }
}

#[test]
fn mirroring_twice_is_mirroring_once_on_any_mesh() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut xs: Vec<f64> =
            (0..8).map(|_| f64::from(random.i8(-5..=5))).chain([-6.0, 6.0]).collect();
        xs.sort_by(f64::total_cmp);
        xs.dedup();
        let (points, faces) = grid(&xs, 3);
        let mut character = character(
            torso(),
            &Vec::from_iter(points.iter().map(|_| random_row(&mut random, 5, 4))),
        );
        place(&mut character.skins[0], &points, &faces);
        character.skins[0].maintained_cap = random.bool().then_some(3);
        character.skins[0].influences[random.usize(..5)].locked = random.bool();
        let (once, first) = mirror(&character);
        assert!(!first[0].edit.is_empty());
        assert!(mirror(&once).1[0].edit.is_empty(), "seed {seed}");
    }
}
