use skinsmith_core::mirror::*;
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
fn locks_and_the_cap_are_honoured() {
    let mut character = strip(&[(-1.0, &[0.5, 0.0, 0.5]), (0.0, SPINE), (1.0, LEFT)]);
    character.skins[0].maintained_cap = Some(2);
    assert_close(
        &values(&mirror(&character).0.skins[0], 0),
        &[0.0, 2.0 / 9.0, 0.0, 0.0, 7.0 / 9.0],
        1e-15,
    );
    character.skins[0].influences[2].locked = true;
    assert_eq!(values(&mirror(&character).0.skins[0], 0), [0.0, 0.0, 0.5, 0.0, 0.5]);
}

#[test]
fn a_joint_with_no_mirror_is_named_before_anything_changes() {
    let mut character = strip(&[(-1.0, SPINE), (0.0, SPINE), (1.0, LEFT)]);
    character.skins[0].influences.pop();
    assert_eq!(
        run(&character, |request| request).unwrap_err(),
        MirrorError::Unpaired(vec!["L_arm".into()])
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
    assert_eq!((results[1].edit.len(), results[1].tally.unmatched), (0, 4));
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
