//! Smoothing.

use skinsmith_core::ops::prune::Prune;
use skinsmith_core::ops::smooth::*;
use skinsmith_core::rig::Rig;
use skinsmith_core::*;

use crate::support::*;

type Points = Option<Vec<(PointIndex, f64)>>;

fn try_smooth(
    character: &Character,
    points: Points,
    adjust: impl Fn(Smooth) -> Smooth,
) -> Result<Vec<Skin>, SmoothError> {
    let chosen: Vec<Chosen> = (0..character.skins.len()).map(|it| (it, points.clone())).collect();
    let results = adjust(Smooth {
        character,
        rig: &Rig::new(character, &[]),
        chosen: &chosen,
        iterations: 1,
        strength: 1.0,
        max_influences: None,
        ignore_locks: false,
        tolerances: &Tolerances::default(),
    })
    .run()?;
    Ok(results.iter().map(|it| edited(&character.skins[it.skin], &it.edit)).collect())
}

fn smooth(character: &Character) -> Skin {
    try_smooth(character, None, |it| it).unwrap().remove(0)
}

fn spaced(from: f64, to: f64, cells: u32) -> Vec<f64> {
    (0..=cells).map(|at| from + (to - from) * f64::from(at) / f64::from(cells)).collect()
}

/// A strip along X, on joint 0 where X is negative and on joint 1 beyond. The joints are so far
/// off that the blur's width is its greatest, a twentieth of the 40 between them.
fn blocky(xs: &[f64]) -> Character {
    let (points, faces) = grid(xs, 3);
    let row = |at: &[f64; 3]| vec![(u16::from(at[0] > 0.0), 1.0)];
    let joints = skeleton(&[("a", [-20.0, 0.0, 0.0]), ("b", [20.0, 0.0, 0.0])]);
    let mut character = character(joints, &points.iter().map(row).collect::<Vec<_>>());
    place(&mut character.skins[0], &points, &faces);
    character
}

/// The same with every face on points of its own.
fn shattered(character: &Character) -> (Character, Vec<u32>) {
    let (mut result, skin) = (character.clone(), &character.skins[0]);
    let (mesh, points) = (skin.mesh.as_ref().unwrap(), skin.points.as_ref().unwrap());
    let mut weights = Weights::default();
    mesh.corners.iter().for_each(|&it| weights.push_sorted(skin.weights.row(PointIndex(it))));
    let own = &mut result.skins[0];
    own.points = Ok(mesh.corners.iter().map(|&it| points[it as usize]).collect());
    own.mesh = Ok(Mesh { corners: (0..weights.len() as u32).collect(), ..mesh.clone() });
    own.weights = weights.into();
    (result, mesh.corners.clone())
}

#[test]
fn a_step_becomes_the_same_curve_at_any_density_and_triangulation() {
    // The normal distribution at -1.5, -0.5, 0.5 and 1.5 standard deviations.
    let expected = [(-3.0, 0.0668), (-1.0, 0.3085), (1.0, 0.6915), (3.0, 0.9332)];
    for cells in [33, 55, 231] {
        let xs = spaced(-11.0, 11.0, cells);
        let quads = blocky(&xs);
        let mut triangles = quads.clone();
        let mut random = fastrand::Rng::with_seed(1);
        let halves = quads.skins[0].mesh.as_ref().unwrap().faces().flat_map(|face| {
            let turn = random.usize(..2);
            [[0, 1, 2], [0, 2, 3]].map(|half| half.map(|corner| face[(corner + turn) % 4]))
        });
        triangles.skins[0].mesh = Ok(Mesh::from_faces(halves));
        for skin in [smooth(&quads), smooth(&triangles)] {
            for (x, weight) in expected {
                let point = xs.iter().position(|it| (it - x).abs() < 1e-9).unwrap() + xs.len();
                assert_close(&weights_of(&skin, point as u32), &[1.0 - weight, weight], 0.01);
            }
        }
    }
}

#[test]
fn split_seams_make_no_difference_within_a_mesh_or_between_two() {
    let xs = spaced(-11.0, 11.0, 11);
    let (whole, (split, corners)) = (smooth(&blocky(&xs)), shattered(&blocky(&xs)));
    let split = smooth(&split);
    for (copy, point) in (0..).zip(corners) {
        assert_close(&weights_of(&split, copy), &weights_of(&whole, point), 1e-3);
    }

    let mut halves = blocky(&xs[..7]);
    let paths = vec!["|other".to_owned()];
    halves.skins.push(Skin { paths, ..blocky(&xs[6..]).skins.remove(0) });
    let halves = try_smooth(&halves, None, |it| it).unwrap();
    assert_eq!(weights_of(&halves[0], 6), weights_of(&halves[1], 0));
    assert_close(&weights_of(&halves[1], 1), &weights_of(&whole, 7), 1e-3);
}

#[test]
fn a_mesh_that_lies_over_another_forms_no_seam_with_it() {
    let (mut layered, _) = shattered(&blocky(&spaced(-11.0, 11.0, 11)));
    let (alone, weights) = (smooth(&layered), layered.skins[0].weights.rows().map(|_| [(0, 1.0)]));
    let (paths, weights) = (vec!["|coat".to_owned()], Weights::from_rows(weights).into());
    layered.skins.push(Skin { paths, weights, ..layered.skins[0].clone() });
    assert_eq!(smooth(&layered).weights, alone.weights);
}

#[test]
fn lips_that_touch_keep_their_own_weights() {
    let (mut points, mut faces) = grid(&spaced(0.0, 4.0, 4), 3);
    points.extend(points.clone());
    faces.extend(faces.clone().iter().map(|face| face.iter().rev().map(|it| it + 15).collect()));
    let rows: Vec<Pairs> = (0..30).map(|point| vec![(point / 15, 1.0)]).collect();
    let mut lips = character(column(2), &rows);
    place(&mut lips.skins[0], &points, &faces);
    assert_eq!(smooth(&lips).weights, lips.skins[0].weights);
}

#[test]
fn only_the_selection_changes_and_by_its_falloff_and_the_strength() {
    let character = blocky(&spaced(-11.0, 11.0, 11));
    let gain = |share: f64, strength: f64| {
        let points = Some(vec![(PointIndex(17), share)]);
        let skin =
            try_smooth(&character, points, |it| Smooth { strength, ..it }).unwrap().remove(0);
        assert_eq!(character.skins[0].weights.difference(&skin.weights).len(), 1);
        weights_of(&skin, 17)[1]
    };
    assert!(gain(1.0, 1.0) > 0.09);
    assert_close(&[gain(0.5, 1.0), gain(1.0, 0.5)], &[gain(1.0, 1.0) / 2.0; 2], 1e-6);
    assert!(try_smooth(&character, None, |it| Smooth { strength: f64::NAN, ..it }).is_err());
    assert!(try_smooth(&character, None, |it| Smooth { iterations: 0, ..it }).is_err());
}

#[test]
fn sums_locks_and_the_cap_hold_whatever_the_weights() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (points, faces) = grid(&spaced(0.0, 5.0, 5), 6);
        let sum = if seed % 2 == 0 { 1.0 } else { 1.5 };
        let scaled = |row: Pairs| row.into_iter().map(|it| (it.0, it.1 * sum)).collect();
        let mut rows: Vec<Pairs> = (0..36).map(|_| scaled(random_row(&mut random, 5, 3))).collect();
        (rows[7], rows[20]) = (vec![], vec![(0, f64::NAN)]);
        let mut character = character(torso(), &rows);
        place(&mut character.skins[0], &points, &faces);
        character.skins[0].influences[1].locked = true;
        character.skins[0].maintained_cap = Some(3);
        let (before, after) = (&character.skins[0], smooth(&character));
        let edit = before.weights.difference(&after.weights);
        assert!(edit.len() > 10 && [7, 20].iter().all(|&it| edit.row(PointIndex(it)).is_none()));
        for (point, row) in edit.rows() {
            assert!(row.influence_count() <= 3 && !row.has_invalid_weight(0.0));
            assert_close(&[row.sum()], &[before.weights.row(point).sum()], 1e-9);
            assert_eq!(weights_of(&after, point.0)[1], weights_of(before, point.0)[1]);
        }
    }
}

#[test]
fn the_cap_leaves_smaller_steps_than_a_prune_afterwards() {
    let xs = spaced(-10.0, 10.0, 201);
    let mut character = blocky(&xs);
    let mut skeleton =
        skeleton(&[("a", [-20.0, 0.0, 0.0]), ("b", [0.0; 3]), ("c", [20.0, 0.0, 0.0])]);
    skeleton.joints[2].parent = Some(JointIndex(1));
    let band = |x: &f64| vec![(u16::from(*x > -2.0) + u16::from(*x > 2.0), 1.0)];
    let banded = skin("body", &skeleton, &xs.repeat(3).iter().map(band).collect::<Vec<_>>());
    let Skin { points, mesh, .. } = character.skins.remove(0);
    (character.skins, character.skeleton) = (vec![Skin { points, mesh, ..banded }], skeleton);
    let capped = try_smooth(&character, None, |it| Smooth { max_influences: Some(2), ..it });
    let (capped, whole) = (capped.unwrap().remove(0), smooth(&character));
    assert!(capped.weights.rows().all(|row| row.influence_count() <= 2));

    let (rig, tolerances) = (Rig::new(&character, &[]), Tolerances::default());
    let pruned = Prune::cap_only(&whole, &rig, 2, false, &tolerances).run().unwrap();
    // With b and c each turned by a small angle, a point at x rises by this times the angle.
    let rise = |skin: &Skin, at: u32| {
        let (weights, x) = (weights_of(skin, at), xs[at as usize]);
        weights[1] * x + weights[2] * (2.0 * x - 20.0)
    };
    let worst_step = |skin: &Skin| {
        (0..201).map(|at| (rise(skin, at) - rise(skin, at + 1)).abs()).fold(0.0, f64::max)
    };
    assert!(worst_step(&capped) < worst_step(&edited(&whole, &pruned.edit)));
}

#[test]
fn a_speck_beside_a_locked_weight_goes_to_meet_the_cap() {
    let (points, faces) = grid(&spaced(0.0, 4.0, 4), 3);
    let mut character = character(column(3), &vec![dense(&[0.5, 0.5 - 7e-7, 7e-7]); 15]);
    place(&mut character.skins[0], &points, &faces);
    character.skins[0].influences[0].locked = true;
    let skins = try_smooth(&character, None, |it| Smooth { max_influences: Some(2), ..it });
    assert!(skins.unwrap()[0].weights.rows().all(|row| row.influence_count() == 2));
}

#[test]
fn a_mesh_that_has_collapsed_to_a_point_is_left_alone() {
    let mut character = blocky(&spaced(-4.0, 4.0, 39));
    character.skins[0].points = Ok(vec![Position::origin(); 120]);
    assert_eq!(smooth(&character).weights, character.skins[0].weights);
}

#[test]
fn loose_faces_that_have_collapsed_to_a_point_form_no_seam() {
    let mut character = blocky(&spaced(-4.0, 4.0, 39));
    let faces = Vec::from_iter((0..39).map(|face| vec![3 * face, 3 * face + 1, 3 * face + 2]));
    let mut points = [[0.0; 3]; 120];
    points[119] = [1.0; 3];
    place(&mut character.skins[0], &points, &faces);
    let (before, after) = (&character.skins[0].weights, smooth(&character).weights);
    for point in [0, 116].map(PointIndex) {
        assert_eq!(after.row(point), before.row(point));
    }
}
